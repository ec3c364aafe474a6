package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;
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
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * What one way of scanning a cube offers a query: its dimensions, and its measures as further
 * columns of the join graph.
 */
final class ScanColumns {

  /** Of each cell, only the rows in which a measured column is NULL, or only the others. */
  private record Part(ScanColumns whole, ColumnRef column, boolean isNull) {}

  private final CubeView view;
  private final ColumnSources sources;
  private final @Nullable Measure top;
  private final Rex rex;
  private final SqlTypes types;
  private final int width;
  private final List<Field> measureFields;
  private final @Nullable Part part;

  /** Matching goes on as if the cube had these, so that a refusal can name them all. */
  private final Lacks lacks;

  ScanColumns(CubeView view, JoinQuery query, boolean withRawValues, @Nullable Measure top) {
    this.view = view;
    this.top = top;
    rex = query.rex();
    types = rex.types();
    width = query.graph().width();
    sources = new ColumnSources(view, withRawValues, top);
    measureFields = new ArrayList<>();
    part = null;
    lacks = new Lacks();
  }

  private ScanColumns(Part part) {
    this.part = part;
    view = part.whole().view;
    top = part.whole().top;
    rex = part.whole().rex;
    types = rex.types();
    width = part.whole().width;
    sources = part.whole().sources;
    measureFields = part.whole().measureFields;
    lacks = part.whole().lacks;
  }

  /** The column, if an expression tests one that is no dimension for NULL. */
  @Nullable ColumnRef nullTested(RexNode test) {
    return test.isA(SqlKind.IS_NULL) || test.isA(SqlKind.IS_NOT_NULL)
        ? unknownColumnOf(((RexCall) test).getOperands().get(0))
        : null;
  }

  private @Nullable ColumnRef unknownColumnOf(RexNode expression) {
    return isKnown(expression) ? null : columnOf(expression);
  }

  /** What is known of those of a cell's rows in which a column is NULL, or else has a value. */
  ScanColumns where(ColumnRef column, boolean isNull) {
    if (part != null) {
      throw onlyOfPart(part);
    }
    return new ScanColumns(new Part(this, column, isNull));
  }

  private CubeMismatch onlyOfPart(Part known) {
    return new CubeMismatch(
        "cannot tell what other columns hold where %s is NULL".formatted(nameOf(known.column())));
  }

  /** Whether a cell has any of the rows that {@link #where} chose. */
  RexNode hasRows() {
    List<ColumnRef> column = List.of(requireNonNull(part).column());
    return Stream.of(Measure.Kind.SUM, Measure.Kind.MIN, Measure.Kind.MAX)
        .flatMap(kind -> measure(kind, column).stream())
        .findFirst()
        .map(rex::isNotNull)
        .orElseGet(() -> rex.call(SqlStdOperatorTable.GREATER_THAN, rowCount(), rex.count(0)));
  }

  /** Settles IS NULL where it is the same for all rows, which includes that of a COALESCE. */
  RexNode withKnownNulls(RexNode expression) {
    return expression.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef column) {
            return part != null && part.isNull() && part.column().equals(columnOf(column))
                ? rex.builder().makeNullLiteral(column.getType())
                : column;
          }

          @Override
          public RexNode visitCall(RexCall call) {
            return settled((RexCall) super.visitCall(call));
          }
        });
  }

  private RexNode settled(RexCall call) {
    List<RexNode> operands = call.getOperands();
    if (call.isA(SqlKind.IS_NULL) || call.isA(SqlKind.IS_NOT_NULL)) {
      ColumnRef tested = columnOf(operands.get(0));
      boolean isNull = RexUtil.isNull(operands.get(0));
      if (isNull || (tested != null && !mayBeNull(tested))) {
        return rex.literal(call.isA(SqlKind.IS_NULL) == isNull);
      }
    }
    return call.isA(SqlKind.CASE) && operands.get(0).isAlwaysTrue()
        ? rex.cast(operands.get(1), call.getType())
        : call;
  }

  /** Notes the expression's columns that the cube lacks as dimensions. */
  void needDimensions(RexNode expression) {
    unknownColumns(expression).forEach(column -> lacks.dimensions.add(nameOf(column)));
  }

  /**
   * Empty if the work meets a {@link CubeMismatch}. What it lacked on the way is then forgotten.
   */
  <T> Optional<T> attempt(Supplier<T> work) {
    Set<String> before = Set.copyOf(lacks.measures);
    try {
      return Optional.of(work.get());
    } catch (CubeMismatch mismatch) {
      lacks.measures.retainAll(before);
      return Optional.empty();
    }
  }

  /** Throws a {@link CubeMismatch} with all that was needed of the cube in vain. */
  void checkNothingLacks() {
    if (!lacks.isEmpty()) {
      throw new CubeMismatch(lacks);
    }
  }

  /** Whether an expression has one value in each row of the scan. */
  boolean isKnown(RexNode expression) {
    return unknownColumns(expression).isEmpty();
  }

  List<ColumnRef> unknownColumns(RexNode expression) {
    return view.star().columnsIn(expression).stream().filter(column -> !has(column)).toList();
  }

  boolean has(ColumnRef column) {
    return sources.of(column).isPresent() || lacks.dimensions.contains(nameOf(column));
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
    if (part != null && part.column().equals(column)) {
      return part.isNull();
    }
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
    return (summed && part == null) ? mayHaveHadNulls(column) : mayBeNull(column);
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
    if (!has(column)) {
      lacks.dimensions.add(nameOf(column));
    }
    ColumnSource source = sources.of(column).orElseGet(() -> new ColumnSource.Key(column));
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
    } else if (part != null) {
      List<ColumnRef> column = List.of(part.column());
      RexNode present =
          part.whole()
              .measure(Measure.Kind.COUNT, column)
              .orElseGet(() -> part.whole().lacking(Measure.Kind.COUNT, column));
      return part.isNull()
          ? rex.call(SqlStdOperatorTable.MINUS, part.whole().rowCount(), present)
          : present;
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
    return view.measures(kind)
        .filter(measure -> isOfPart(columns))
        .filter(measure -> Set.copyOf(measure.columns()).equals(Set.copyOf(columns)))
        .max(Comparator.comparingInt(Measure::size))
        .map(measure -> add(measure, 0, typeOf(kind, input)));
  }

  /** Whether a measure of these columns comes from just the rows that are meant. */
  private boolean isOfPart(List<ColumnRef> columns) {
    return part == null || (!part.isNull() && columns.equals(List.of(part.column())));
  }

  private RelDataType typeOf(Measure.Kind kind, RelDataType input) {
    return switch (kind) {
      case COUNT -> types.nullable(SqlTypeName.BIGINT);
      case SUM -> types.total(input);
      case MIN, MAX -> input;
      default -> types.nullable(SqlTypeName.ANY);
    };
  }

  /** Notes a measure that the cube lacks, and gives a column that stands in for it. */
  RexNode lacking(Measure.Kind kind, List<ColumnRef> columns) {
    String names = columns.stream().map(this::nameOf).collect(joining(", "));
    String text =
        switch (kind) {
          case EXACT_COUNT_DISTINCT -> "COUNT(DISTINCT %s)".formatted(names);
          case APPROXIMATE_COUNT_DISTINCT -> "APPROX_COUNT_DISTINCT(%s)".formatted(names);
          case PERCENTILE -> "PERCENTILE_APPROX(%s)".formatted(names);
          default -> "%s(%s)".formatted(kind, names);
        };
    boolean counts = kind.name().contains("COUNT");
    if (!isOfPart(columns)) {
      throw onlyOfPart(requireNonNull(part));
    } else if (!counts && !columns.get(0).type().isNumeric()) {
      throw new CubeMismatch("has no dimension " + names);
    }
    lacks.measures.add(text);
    Measure missing = new Measure(text, kind, columns, null, List.of(), 0);
    return add(missing, 0, typeOf(kind, types.of(columns.get(0).type())));
  }

  private RexNode add(Measure measure, int entry, RelDataType type) {
    Field field = new Field(new ColumnSource.Stored(measure, entry), type);
    if (!measureFields.contains(field)) {
      measureFields.add(field);
    }
    return new RexInputRef(width + measureFields.indexOf(field), type);
  }
}
