package io.kylinmr.query.plan;

import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.query.scan.ColumnSource;
import io.kylinmr.query.scan.CubeScan.Field;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SqlTypes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * What one way of scanning a cube offers a query: its dimensions, and its measures as further
 * columns of the join graph.
 */
final class ScanColumns {
  private final CubeView view;
  private final ColumnSources sources;
  private final @Nullable Measure top;
  private final SqlTypes types;
  private final int width;
  private final List<Field> measureFields = new ArrayList<>();

  ScanColumns(CubeView view, JoinQuery query, boolean withRawValues, @Nullable Measure top) {
    this.view = view;
    this.top = top;
    types = query.rex().types();
    width = query.graph().width();
    sources = new ColumnSources(view, withRawValues, top);
  }

  /** Whether an expression has one value in each row of the scan. */
  boolean isKnown(RexNode expression) {
    return unknownColumns(expression).isEmpty();
  }

  List<ColumnRef> unknownColumns(RexNode expression) {
    return view.star().columnsIn(expression).stream().filter(column -> !has(column)).toList();
  }

  boolean has(ColumnRef column) {
    return sources.of(column).isPresent();
  }

  /** The model's column that an expression is, or null if it is anything else. */
  @Nullable ColumnRef columnOf(RexNode expression) {
    return Rex.uncast(expression) instanceof RexInputRef column
        ? view.star().columnAt(column.getIndex())
        : null;
  }

  /** Whether a condition that every row met when it was built must be tested all the same. */
  boolean mayNoLongerHold(RexNode condition) {
    return isKnown(condition)
        && view.star().columnsIn(condition).stream().anyMatch(sources::mayHaveChanged);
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
   * Like {@link #mayBeNull}, for counts. A summed column is counted as it was built, so that the
   * count of an average matches its stored sum.
   */
  boolean mayHaveNulls(ColumnRef column) {
    boolean summed =
        view.measures(Measure.Kind.SUM).anyMatch(sum -> sum.columns().contains(column));
    return summed ? mayHaveHadNulls(column) : mayBeNull(column);
  }

  private boolean mayHaveHadNulls(ColumnRef column) {
    return !view.cube().flatColumns().contains(column) || view.hasNulls(column);
  }

  /** The field for one of the join graph's columns, or null if it belongs to another leaf. */
  @Nullable Field field(int index) {
    if (index >= width) {
      return measureFields.get(index - width);
    }
    ColumnRef column = view.star().columnAt(index);
    if (column == null) {
      return null;
    }
    ColumnSource source =
        sources
            .of(column)
            .orElseThrow(() -> new CubeMismatch("has no dimension " + nameOf(column)));
    return new Field(source, types.of(column.type()));
  }

  /** As the user would write it in a query of the fact table. */
  String nameOf(ColumnRef column) {
    return column.alias().equals(view.cube().model().factAlias())
        ? column.name()
        : column.toString();
  }

  Measure rowCounter() {
    return view.cube().measures().stream().filter(Measure::countsRows).findFirst().orElseThrow();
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
    return view.measures(kind)
        .filter(measure -> Set.copyOf(measure.columns()).equals(Set.copyOf(columns)))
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
