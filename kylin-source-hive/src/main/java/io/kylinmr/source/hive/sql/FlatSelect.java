package io.kylinmr.source.hive.sql;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Streams;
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

/** The rows that a cube is made of, as a plain SELECT for people to read and run. */
public final class FlatSelect {
  private FlatSelect() {}

  /**
   * The rows of all time. A filter stays as it was written if it has variables, or if the cube's
   * filter follows Hive's rules and not those of queries.
   */
  public static String of(CubeDefinition cube, FilterWriter writer) {
    Model model = cube.model();
    if (!cube.queryRules() || Filter.hasVariables(model)) {
      return select(model, cube.sourceColumns(), model.filter());
    }
    Function<ColumnRef, String> values =
        column ->
            ColumnSql.withoutNulls(
                ColumnSql.name(column), FilterSql.nullStringsOf(model, column, cube.nullStrings()));
    String filter =
        Filter.of(model).conditions().stream()
            .map(condition -> writer.write(model, condition, values))
            .collect(joining(" AND "));
    return select(model, cube.sourceColumns(), filter);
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
    List<String> ranges = new ArrayList<>();
    for (Extent extent : extents) {
      List<Condition> conditions = new ArrayList<>();
      conditions.add(RangeCondition.of(partitioning, extent, sources::type));
      conditions.addAll(FilterSql.of(model, extent, cube.nullStrings(), sources, writer));
      ranges.add("(" + Condition.all(conditions) + ")");
    }
    return select(model, cube.sourceColumns(), String.join("\nOR ", ranges));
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

  public static String from(Model model, Function<Join, String> on) {
    StringBuilder sql = new StringBuilder("FROM " + ColumnSql.table(model, model.factAlias()));
    for (Join join : model.joins()) {
      sql.append(
          "\n%s JOIN %s ON %s"
              .formatted(join.type(), ColumnSql.table(model, join.alias()), on.apply(join)));
    }
    return sql.toString();
  }

  private static String selected(ColumnRef column) {
    return "  %s AS %s"
        .formatted(
            ColumnSql.name(column), HiveSql.identifier(column.alias() + "_" + column.name()));
  }

  private static String on(Join join) {
    return Streams.zip(
            join.foreignKey().stream(),
            join.primaryKey().stream(),
            (foreign, primary) -> ColumnSql.name(foreign) + " = " + ColumnSql.name(primary))
        .collect(joining(" AND "));
  }
}
