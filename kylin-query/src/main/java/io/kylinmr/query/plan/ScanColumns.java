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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
  private final SpelledColumns spelled;
  private final @Nullable Measure top;
  private final Rex rex;
  private final SqlTypes types;
  private final int width;
  private final List<Field> measureFields;
  private final Map<Integer, ColumnRef> computedAt;
  private final @Nullable Part part;

  /** Matching goes on as if the cube had these, so that a refusal can name them all. */
  private final Lacks lacks;

  ScanColumns(CubeView view, JoinQuery query, boolean kept, @Nullable Measure top) {
    this.view = view;
    this.top = top;
    rex = query.rex();
    types = rex.types();
    width = query.graph().width();
    sources = new ColumnSources(view, kept, top);
    spelled = new SpelledColumns(view);
    measureFields = new ArrayList<>();
    computedAt = new HashMap<>();
    part = null;
    lacks = new Lacks();
    ColumnSources cells = kept || top != null ? new ColumnSources(view, false, null) : sources;
    List<ColumnRef> aggregated =
        query.aggregated().stream().flatMap(one -> view.star().columnsIn(one).stream()).toList();
    if (kept) {
      view.cube().rowColumns().stream()
          .filter(column -> !aggregated.contains(column))
          .forEach(column -> sources.followCells(column, cells));
    }
    spelled.all().stream()
        .filter(column -> !(isMeasured(column) && aggregated.containsAll(column.inputs())))
        .forEach(column -> sources.followInputs(column, cells));
  }

  private ScanColumns(Part part) {
    this.part = part;
    view = part.whole().view;
    top = part.whole().top;
    rex = part.whole().rex;
    types = rex.types();
    width = part.whole().width;
    sources = part.whole().sources;
    spelled = part.whole().spelled;
    measureFields = part.whole().measureFields;
    computedAt = part.whole().computedAt;
    lacks = part.whole().lacks;
  }

  private boolean isMeasured(ColumnRef column) {
    return view.cube().measures().stream().anyMatch(measure -> measure.columns().contains(column));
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

  /**
   * Settles IS NULL where it is the same for all rows, which includes that of a COALESCE. It also
   * puts the computed columns that the scan has in place of their expressions.
   */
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
            List<ColumnRef> computed = spelled.of(call);
            if (part != null && part.isNull() && computed.contains(part.column())) {
              return rex.builder().makeNullLiteral(call.getType());
            }
            for (ColumnRef column : computed) {
              if (sources.of(column).isPresent()) {
                return spelled.rewrote(call, inPlaceOf(call, column));
              }
            }
            RexCall inner = (RexCall) super.visitCall(call);
            // One that is measured must stay a call, to be found again.
            return part != null
                ? settled(inner)
                : spelled.rewrote(call, computed.isEmpty() ? settled(inner) : inner);
          }
        });
  }

  /** A computed column in an expression's own type, which for text and times needs no cast. */
  private RexNode inPlaceOf(RexNode expression, ColumnRef column) {
    RelDataType own = types.nullable(expression.getType());
    RelDataType stored = column.type().isNumeric() ? types.of(column.type()) : own;
    RexInputRef field = add(new Field(sources.of(column).orElseThrow(), stored));
    computedAt.put(field.getIndex(), column);
    return rex.cast(field, own);
  }

  /** Conditions that together are a computed column become one. */
  List<RexNode> regrouped(List<RexNode> conditions) {
    return spelled.regrouped(conditions, column -> sources.of(column).isPresent(), rex);
  }

  /** The column that a measure would need for an expression. Empty if there can be none. */
  Optional<ColumnRef> possibleColumnOf(RexNode expression) {
    return top == null ? spelled.possible(expression) : Optional.empty();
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

  /** Null for a measure, and for a column of another leaf. */
  @Nullable ColumnRef columnAt(int index) {
    return index < width ? view.star().columnAt(index) : computedAt.get(index);
  }

  /** The model's column, or the cube's computed one, that an expression is; otherwise null. */
  @Nullable ColumnRef columnOf(RexNode expression) {
    if (Rex.uncast(expression) instanceof RexInputRef column) {
      return columnAt(column.getIndex());
    }
    return Stream.of(expression, Rex.uncast(expression))
        .flatMap(it -> spelled.of(it).stream())
        .findFirst()
        .orElse(null);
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
        || sources.of(column).filter(ColumnSource.Lookup.class::isInstance).isPresent()
        || (sources.of(column).isEmpty() && sources.hasChangedInputsOf(column));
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
    if (top != null) {
      return kind == Measure.Kind.SUM && isOver(top, columns)
          ? Optional.of(add(top, top.groupBy().size(), typeOf(kind, top)))
          : Optional.empty();
    }
    return view.measures(kind)
        .filter(measure -> isOfPart(columns))
        .filter(measure -> isOver(measure, columns))
        .max(Comparator.comparingInt(Measure::size))
        .map(measure -> add(measure, 0, typeOf(kind, measure)));
  }

  private static boolean isOver(Measure measure, List<ColumnRef> columns) {
    return measure.columns().stream().allMatch(own -> columns.stream().anyMatch(own::hasValuesOf))
        && columns.stream().allMatch(it -> measure.columns().stream().anyMatch(it::hasValuesOf));
  }

  /** Whether a measure of these columns comes from just the rows that are meant. */
  private boolean isOfPart(List<ColumnRef> columns) {
    return part == null || (!part.isNull() && columns.equals(List.of(part.column())));
  }

  private RelDataType typeOf(Measure.Kind kind, Measure measure) {
    RelDataType input = types.of(measure.columns().get(0).type());
    return switch (kind) {
      case COUNT -> types.nullable(SqlTypeName.BIGINT);
      case SUM -> types.total(input);
      case MIN, MAX -> input;
      default -> types.nullable(SqlTypeName.ANY);
    };
  }

  /** Notes a measure that the cube lacks, and gives a column that stands in for it. */
  RexNode lacking(Measure.Kind kind, List<ColumnRef> columns) {
    String text = textOf(kind, columns);
    boolean counts = kind.name().contains("COUNT");
    if (!isOfPart(columns)) {
      throw onlyOfPart(requireNonNull(part));
    } else if (!counts && !columns.get(0).type().isNumeric()) {
      throw new CubeMismatch("has no dimension " + nameOf(columns.get(0)));
    }
    lacks.measures.add(text);
    Measure missing = new Measure(text, kind, columns, null, List.of(), 0);
    return add(missing, 0, typeOf(kind, missing));
  }

  /** A measure as a definition spells it. */
  String textOf(Measure.Kind kind, List<ColumnRef> columns) {
    String names =
        columns.isEmpty() ? "*" : columns.stream().map(this::nameOf).collect(joining(", "));
    return switch (kind) {
      case EXACT_COUNT_DISTINCT -> "COUNT(DISTINCT %s)".formatted(names);
      case APPROXIMATE_COUNT_DISTINCT -> "APPROX_COUNT_DISTINCT(%s)".formatted(names);
      case PERCENTILE -> "PERCENTILE_APPROX(%s)".formatted(names);
      default -> "%s(%s)".formatted(kind, names);
    };
  }

  private RexNode add(Measure measure, int entry, RelDataType type) {
    return add(new Field(new ColumnSource.Stored(measure, entry), type));
  }

  private RexInputRef add(Field field) {
    if (!measureFields.contains(field)) {
      measureFields.add(field);
    }
    return new RexInputRef(width + measureFields.indexOf(field), field.type());
  }
}
