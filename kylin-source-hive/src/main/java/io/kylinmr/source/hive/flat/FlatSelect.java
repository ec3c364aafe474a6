package io.kylinmr.source.hive.flat;

import static java.util.stream.Collectors.joining;

import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.source.hive.Hive;
import io.kylinmr.source.hive.HiveSql;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rows that a cube is made of, as a plain SELECT for people to read and run. */
public final class FlatSelect {
  private FlatSelect() {}

  /** It covers all time, so the variables of a filter stay as they were written. */
  public static String of(Model model, List<ColumnRef> columns) {
    return select(model, columns, model.filter());
  }

  /** The rows of some ranges, chosen as their builds choose them. Hive tells the columns' types. */
  public static String of(Hive hive, Model model, List<ColumnRef> columns, List<Extent> extents)
      throws IOException, InterruptedException {
    Partitioning partitioning = model.partitioning();
    if (partitioning == null) {
      return of(model, columns);
    }
    SourceTables sources = SourceTables.describe(hive, model);
    sources.check(partitioning.columns());
    return select(
        model,
        columns,
        extents.stream()
            .map(
                extent ->
                    Stream.concat(
                            Stream.of(RangeCondition.of(partitioning, extent, sources::type)),
                            FilterParser.parse(model, extent).stream())
                        .map(Condition::sql)
                        .collect(joining(" AND ", "(", ")")))
            .collect(joining("\nOR ")));
  }

  private static String select(Model model, List<ColumnRef> columns, String condition) {
    List<String> lines = new ArrayList<>(List.of("SELECT"));
    lines.add(columns.stream().map(FlatSelect::selected).collect(joining(",\n")));
    lines.add("FROM " + table(model, model.factAlias()));
    for (Join join : model.joins()) {
      lines.add("%s JOIN %s ON %s".formatted(join.type(), table(model, join.alias()), on(join)));
    }
    if (!condition.isEmpty()) {
      lines.add("WHERE " + condition);
    }
    return String.join("\n", lines);
  }

  private static String selected(ColumnRef column) {
    return "  %s AS %s"
        .formatted(
            ColumnSql.name(column), HiveSql.identifier(column.alias() + "_" + column.name()));
  }

  private static String table(Model model, String alias) {
    return HiveSql.table(model.table(alias).name()) + " " + HiveSql.identifier(alias);
  }

  private static String on(Join join) {
    return IntStream.range(0, join.primaryKey().size())
        .mapToObj(
            key ->
                ColumnSql.name(join.foreignKey().get(key))
                    + " = "
                    + ColumnSql.name(join.primaryKey().get(key)))
        .collect(joining(" AND "));
  }
}
