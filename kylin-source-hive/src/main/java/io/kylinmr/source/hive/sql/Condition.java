package io.kylinmr.source.hive.sql;

import static java.util.stream.Collectors.joining;

import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import java.util.List;

/** A SQL condition that is safe to put beside others with AND, and the columns that it reads. */
public record Condition(String sql, List<ColumnRef> columns) {
  public static String all(List<Condition> conditions) {
    return conditions.stream().map(Condition::sql).collect(joining(" AND "));
  }

  /**
   * Whether a part of the filter goes before the joins, where partitions are skipped by it and the
   * rows that it rejects are not counted. One that can fail does not, since Hive would then prune
   * nothing.
   */
  public boolean prunesPartitions(Model model, SourceTables sources) {
    return !columns.isEmpty()
        && !sql.contains("ASSERT_TRUE(")
        && readsOnly(model.factAlias())
        && columns.stream().allMatch(column -> sources.field(column).partition());
  }

  public boolean readsOnly(String alias) {
    return columns.stream().allMatch(column -> column.alias().equals(alias));
  }
}
