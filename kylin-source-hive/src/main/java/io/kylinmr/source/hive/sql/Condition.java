package io.kylinmr.source.hive.sql;

import static java.util.stream.Collectors.joining;

import io.kylinmr.metadata.model.ColumnRef;
import java.util.List;

/** A SQL condition that is safe to put beside others with AND, and the columns that it reads. */
public record Condition(String sql, List<ColumnRef> columns) {
  public static String all(List<Condition> conditions) {
    return conditions.stream().map(Condition::sql).collect(joining(" AND "));
  }

  public boolean readsOnly(String alias) {
    return columns.stream().allMatch(column -> column.alias().equals(alias));
  }
}
