package io.kylinmr.query.testing;

import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.expression.ComputedColumns;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.type.DataType;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What Hive would make of a model's rows in one range, and what each join did to them. */
record FlatRows(
    List<List<Object>> rows, long factRows, long addedByJoins, Map<String, Long> droppedByJoin) {
  private static final long FILTERED = -1;

  /** The model's filter must be SQL that DuckDB reads too. */
  static FlatRows of(DuckDb source, CubeDefinition cube, Extent range) throws SQLException {
    Model model = cube.model();
    String from = DuckDb.name(model.fact().name()) + " \"" + model.factAlias() + "\"";
    Partitioning partitioning = model.partitioning();
    String inRange = partitioning == null ? "TRUE" : inRange(partitioning, range);
    boolean rangeOfFact =
        partitioning == null || partitioning.dateColumns().get(0).alias().equals(model.factAlias());
    String where = rangeOfFact ? " WHERE " + inRange : "";
    long factRows = (Long) source.rows("SELECT COUNT(*) FROM " + from + where).get(0).get(0);

    List<Join> inner = model.joins().stream().filter(j -> j.type() == Join.Type.INNER).toList();
    String fate =
        "CASE %s WHEN %s AND (%s) THEN 0 ELSE %d END"
            .formatted(
                IntStream.range(0, inner.size())
                    .mapToObj(i -> "WHEN NOT " + matched(inner.get(i)) + " THEN " + (i + 1))
                    .collect(joining(" ")),
                inRange,
                model.filter().isEmpty() ? "TRUE" : model.filter(),
                FILTERED);
    String columns = cube.sourceColumns().stream().map(FlatRows::name).collect(joining(", "));
    List<List<Object>> joined =
        source.rows(
            "SELECT %s, %s FROM %s%s%s".formatted(fate, columns, from, joins(model), where));

    Map<String, Long> dropped = new LinkedHashMap<>();
    for (Join join : inner) {
      Long lostHere = inner.indexOf(join) + 1L;
      dropped.put(join.alias(), joined.stream().filter(row -> row.get(0).equals(lostHere)).count());
    }
    return new FlatRows(
        new ComputedColumns(cube.flatColumns())
            .of(
                joined.stream()
                    .filter(row -> row.get(0).equals(0L))
                    .map(row -> row.subList(1, row.size()))
                    .toList()),
        factRows,
        joined.size() - factRows,
        dropped);
  }

  /** All are left joins, so that a lost row is seen; it is not multiplied afterwards. */
  private static String joins(Model model) {
    StringBuilder sql = new StringBuilder();
    StringBuilder stillThere = new StringBuilder();
    for (Join join : model.joins()) {
      sql.append(
              " LEFT JOIN %s \"%s\" ON ".formatted(DuckDb.name(join.table().name()), join.alias()))
          .append(
              IntStream.range(0, join.primaryKey().size())
                  .mapToObj(
                      i -> name(join.foreignKey().get(i)) + " = " + name(join.primaryKey().get(i)))
                  .collect(joining(" AND ")))
          .append(join.kind() == Join.Kind.FACT ? stillThere : "");
      if (join.type() == Join.Type.INNER) {
        stillThere.append(" AND ").append(matched(join));
      }
    }
    return sql.toString();
  }

  private static String matched(Join join) {
    return "(" + name(join.primaryKey().get(0)) + " IS NOT NULL)";
  }

  private static String inRange(Partitioning partitioning, Extent extent) {

    String millis = dateMillis(partitioning);
    if (partitioning.timeColumn() != null) {
      millis +=
          " + epoch_ms(%s::TIME)"
              .formatted(parsed(partitioning.timeColumn(), partitioning.timeFormat()));
    }
    return extent instanceof TimeRange range
        ? "%s >= %d AND %1$s < %d".formatted(millis, range.start(), range.end())
        : "(" + millis + ") IS NULL";
  }

  private static String dateMillis(Partitioning partitioning) {
    List<ColumnRef> columns = partitioning.dateColumns();
    if (columns.size() > 1) {
      return columns.stream()
          .map(column -> name(column) + "::INT")
          .collect(joining(", ", "epoch_ms(make_date(", "))"));
    }
    ColumnRef column = columns.get(0);
    String format = partitioning.dateFormat();
    DataType.Kind kind = column.type().kind();
    if (kind == DataType.Kind.DATE || kind == DataType.Kind.TIMESTAMP) {
      return "epoch_ms(" + name(column) + ")";
    }
    return format.isEmpty() || (kind == DataType.Kind.BIGINT && !format.startsWith("yyyyMMdd"))
        ? name(column)
        : "epoch_ms(" + parsed(column, format) + ")";
  }

  private static String parsed(ColumnRef column, String pattern) {
    return "try_strptime(%s::VARCHAR, '%s')"
        .formatted(
            name(column),
            pattern
                .replace("yyyy", "%Y")
                .replace("mm", "\0")
                .replace("MM", "%m")
                .replace("\0", "%M")
                .replace("dd", "%d")
                .replace("HH", "%H")
                .replace("ss", "%S"));
  }

  private static String name(ColumnRef column) {
    return "\"%s\".\"%s\"".formatted(column.alias(), column.name());
  }
}
