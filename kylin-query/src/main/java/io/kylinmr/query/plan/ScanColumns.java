package io.kylinmr.query.plan;

import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.query.scan.ColumnSource;
import io.kylinmr.query.scan.CubeLookups;
import io.kylinmr.query.scan.CubeScan.Field;
import io.kylinmr.query.scan.OpenSegment;
import io.kylinmr.query.sql.SqlTypes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * What one way of scanning a cube offers a query: its dimensions, and its measures as further
 * columns of the block.
 */
final class ScanColumns {
  private final CubeDefinition cube;
  private final Star star;
  private final List<OpenSegment> segments;
  private final ColumnSources sources;
  private final @Nullable Measure top;
  private final SqlTypes types;
  private final int width;
  private final List<Field> measureFields = new ArrayList<>();

  ScanColumns(
      CubeDefinition cube,
      Star star,
      List<OpenSegment> segments,
      CubeLookups lookups,
      boolean withRawValues,
      @Nullable Measure top,
      SqlTypes types,
      int width) {
    this.cube = cube;
    this.star = star;
    this.segments = segments;
    this.top = top;
    this.types = types;
    this.width = width;
    sources = new ColumnSources(cube, segments, lookups, withRawValues, top);
  }

  /** Whether an expression has one value in each row of the scan. */
  boolean isKnown(RexNode expression) {
    return unknownColumns(expression).isEmpty();
  }

  List<ColumnRef> unknownColumns(RexNode expression) {
    return JoinGraph.columnsOf(expression).asList().stream()
        .flatMap(index -> Stream.ofNullable(star.columnAt(index)))
        .filter(column -> !has(column))
        .toList();
  }

  boolean has(ColumnRef column) {
    return sources.of(column).isPresent();
  }

  /** The model's column that an expression is, or null if it is anything else. */
  @Nullable ColumnRef columnOf(RexNode expression) {
    return JoinGraph.uncast(expression) instanceof RexInputRef column
        ? star.columnAt(column.getIndex())
        : null;
  }

  /** Whether a condition that every row met when it was built must be tested all the same. */
  boolean mayNoLongerHold(RexNode condition) {
    return isKnown(condition)
        && JoinGraph.columnsOf(condition).asList().stream()
            .flatMap(index -> Stream.ofNullable(star.columnAt(index)))
            .anyMatch(sources::mayHaveChanged);
  }

  boolean alwaysMatches(Join join) {
    return sources.alwaysMatches(join);
  }

  /** False only where the builds saw the column without NULLs, and no snapshot can bring any. */
  boolean mayBeNull(ColumnRef column) {
    return mayHaveHadNulls(column)
        || sources.of(column).filter(ColumnSource.Lookup.class::isInstance).isPresent();
  }

  /**
   * The same for counting. A stored sum is as it was built, and an average needs a count to match.
   */
  boolean mayHaveNulls(ColumnRef column) {
    boolean summed =
        cube.measures().stream()
            .anyMatch(
                measure ->
                    measure.kind() == Measure.Kind.SUM && measure.columns().contains(column));
    return summed ? mayHaveHadNulls(column) : mayBeNull(column);
  }

  private boolean mayHaveHadNulls(ColumnRef column) {
    return !cube.flatColumns().contains(column)
        || segments.stream().anyMatch(segment -> segment.hasNulls(column));
  }

  /** The field for one of the block's columns, or null if it belongs to another leaf. */
  @Nullable Field field(int index) {
    if (index >= width) {
      return measureFields.get(index - width);
    }
    ColumnRef column = star.columnAt(index);
    return column == null
        ? null
        : new Field(
            sources
                .of(column)
                .orElseThrow(() -> new CubeMismatch("has no dimension " + nameOf(column))),
            types.of(column.type()));
  }

  /** As the user would write it in a query of the fact table. */
  String nameOf(ColumnRef column) {
    return column.alias().equals(cube.model().factAlias()) ? column.name() : column.toString();
  }

  Measure rowCounter() {
    return cube.measures().stream().filter(Measure::countsRows).findFirst().orElseThrow();
  }

  /** The number of source rows behind a row of the scan. */
  RexNode rowCount() {
    if (top != null) {
      throw new CubeMismatch("has no count of rows for each key of " + top.name());
    }
    return add(rowCounter(), 0, types.nullable(SqlTypeName.BIGINT));
  }

  /** The measure of this kind over just these columns, in any order. */
  Optional<RexNode> measure(Measure.Kind kind, List<ColumnRef> columns) {
    RelDataType input = types.of(columns.get(0).type());
    if (top != null) {
      return kind == Measure.Kind.SUM && top.columns().equals(columns)
          ? Optional.of(add(top, top.groupBy().size(), types.total(input)))
          : Optional.empty();
    }
    RelDataType type =
        switch (kind) {
          case COUNT -> types.nullable(SqlTypeName.BIGINT);
          case SUM -> types.total(input);
          case MIN, MAX -> input;
          default -> types.nullable(SqlTypeName.ANY);
        };
    return cube.measures().stream()
        .filter(
            measure ->
                measure.kind() == kind && Set.copyOf(measure.columns()).equals(Set.copyOf(columns)))
        .max(Comparator.comparingInt(Measure::size))
        .map(measure -> add(measure, 0, type));
  }

  CubeMismatch lacks(String function, List<ColumnRef> columns) {
    return new CubeMismatch(
        "has no measure %s(%s)"
            .formatted(function, columns.stream().map(this::nameOf).collect(joining(", "))));
  }

  private RexNode add(Measure measure, int part, RelDataType type) {
    Field field = new Field(new ColumnSource.Stored(measure, part), type);
    if (!measureFields.contains(field)) {
      measureFields.add(field);
    }
    return new RexInputRef(width + measureFields.indexOf(field), type);
  }
}
