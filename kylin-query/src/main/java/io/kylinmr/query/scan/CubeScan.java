package io.kylinmr.query.scan;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * What to read of a cube.
 *
 * @param expandBy the measure whose entries become rows; for {@link Rows#CELLS}, the count of rows
 * @param ranking null unless the query wants only the largest sums of a TOP_N
 * @param wanted null unless kept rows are read for an aggregate that measures could give
 */
public record CubeScan(
    Rows rows,
    Measure expandBy,
    List<Field> fields,
    List<Condition> conditions,
    @Nullable Ranking ranking,
    @Nullable Wanted wanted) {
  public CubeScan(
      Rows rows,
      Measure expandBy,
      List<Field> fields,
      List<Condition> conditions,
      @Nullable Ranking ranking) {
    this(rows, expandBy, fields, conditions, ranking, null);
  }

  /** What a cuboid would need to answer. The measures are spelled as a definition has them. */
  public record Wanted(List<ColumnRef> dimensions, List<String> measures) {}

  /** What a row of the scan stands for. */
  public enum Rows {
    /** Some cells with the same values. The same values may come again in another row. */
    CELLS,
    /** One source row, by repeating its cell. */
    SOURCE_ROWS,
    /** One source row, from those that the cube keeps beside its cuboids. */
    KEPT_ROWS,
    /** One entry of a TOP_N cell. */
    TOP_ENTRIES
  }

  /**
   * A query that filters and groups a TOP_N's entries, and takes the groups with the largest sums.
   *
   * @param mayApproximate whether an answer that the lists do not prove will do
   * @param conditions over the fields, as are {@code groups}; those that the scan does not test
   */
  public record Ranking(
      long count,
      boolean nullsFirst,
      boolean mayApproximate,
      List<RexNode> conditions,
      List<RexNode> groups) {}

  /** A column, and the type in which Calcite wants it. */
  public record Field(ColumnSource source, RelDataType type) {}

  /**
   * A test that depends on one row-key column alone, or on any kept columns.
   *
   * @param host that column, or the first of them
   * @param expression over {@code inputs}
   * @param ranges the same test of its only input, where it is that simple
   */
  public record Condition(
      ColumnRef host, List<Field> inputs, RexNode expression, @Nullable ValueRanges ranges) {}

  public List<RelDataType> types() {
    return fields.stream().map(Field::type).toList();
  }

  /** The measures to read, each once. */
  List<Measure> measures() {
    return Stream.concat(
            rows == Rows.CELLS ? Stream.empty() : Stream.of(expandBy),
            fields.stream().flatMap(field -> field.source().measures()))
        .distinct()
        .toList();
  }

  /** The row-key columns that its fields and conditions come from, with repeats. */
  public Stream<ColumnRef> hosts() {
    return Stream.concat(
        fields.stream().flatMap(field -> field.source().hosts()),
        conditions.stream()
            .flatMap(test -> test.inputs().stream())
            .flatMap(input -> input.source().hosts()));
  }

  /** Whether it reads a measure that may be approximate. */
  public boolean usesSketch() {
    Set<Measure.Kind> sketches =
        Set.of(
            Measure.Kind.APPROXIMATE_COUNT_DISTINCT, Measure.Kind.PERCENTILE, Measure.Kind.TOP_N);
    return measures().stream().anyMatch(measure -> sketches.contains(measure.kind()));
  }
}
