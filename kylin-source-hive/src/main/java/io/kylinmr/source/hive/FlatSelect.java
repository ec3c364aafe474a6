package io.kylinmr.source.hive;

import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSql;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The rows that a cube is made of, as a plain SELECT for people to read and run. */
public final class FlatSelect {
  private FlatSelect() {}

  /**
   * It covers all time, so the variables of a filter stay as they were written. So does a filter
   * that Hive reads as a query does.
   */
  public static String of(CubeDefinition cube, FilterWriter writer) {
    Model model = cube.model();
    return select(
        model,
        cube.flatColumns(),
        !cube.queryRules() || Filter.hasVariables(model)
            ? model.filter()
            : Filter.of(model).conditions().stream()
                .map(
                    condition ->
                        writer.write(
                            model,
                            condition,
                            column ->
                                ColumnSql.withoutNulls(
                                    ColumnSql.name(column),
                                    FilterSql.nullStringsOf(model, column, cube.nullStrings()))))
                .collect(joining(" AND ")));
  }

  /** The rows of some ranges, chosen as their builds choose them. Hive tells the columns' types. */
  public static String of(Hive hive, CubeDefinition cube, List<Extent> extents, FilterWriter writer)
      throws IOException, InterruptedException {
    Model model = cube.model();
    Partitioning partitioning = model.partitioning();
    if (partitioning == null) {
      return of(cube, writer);
    }
    SourceTables sources = SourceTables.describe(hive, model);
    sources.check(partitioning.columns());
    sources.check(Filter.of(model).columns());
    return select(
        model,
        cube.flatColumns(),
        extents.stream()
            .map(
                extent ->
                    Stream.concat(
                            Stream.of(RangeCondition.of(partitioning, extent, sources::type)),
                            FilterSql.of(model, extent, cube.nullStrings(), sources, writer)
                                .stream())
                        .map(Condition::sql)
                        .collect(joining(" AND ", "(", ")")))
            .collect(joining("\nOR ")));
  }

  private static String select(Model model, List<ColumnRef> columns, String condition) {
    List<String> lines = new ArrayList<>(List.of("SELECT"));
    lines.add(columns.stream().map(FlatSelect::selected).collect(joining(",\n")));
    lines.add(from(model, FlatSelect::on));
    if (!condition.isEmpty()) {
      lines.add("WHERE " + condition);
    }
    return String.join("\n", lines);
  }

  static String from(Model model, Function<Join, String> on) {
    StringBuilder sql = new StringBuilder("FROM " + table(model, model.factAlias()));
    for (Join join : model.joins()) {
      sql.append(
          "\n%s JOIN %s ON %s".formatted(join.type(), table(model, join.alias()), on.apply(join)));
    }
    return sql.toString();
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
