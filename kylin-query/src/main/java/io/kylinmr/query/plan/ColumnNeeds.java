package io.kylinmr.query.plan;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.api.QueryPart;
import io.kylinmr.query.api.QueryPart.Wanted;
import io.kylinmr.query.filter.Computations;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SqlFunctionList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Works out which dimensions and measures a cube needs to answer a join graph. It mirrors {@link
 * CellAggregates} and {@link CellTotals}. An expression that they cannot take apart is a measure as
 * it stands, and what no measure can give becomes a dimension.
 */
final class ColumnNeeds {
  private static final Set<SqlKind> MONOTONE =
      Set.of(SqlKind.PLUS, SqlKind.MINUS, SqlKind.TIMES, SqlKind.MINUS_PREFIX, SqlKind.CAST);

  /** These fail on some values of their last operand. */
  private static final Set<String> PARTIAL =
      Set.of(
          "/", "%", "MOD", "LN", "LOG10", "LOG2", "SQRT", "ASIN", "ACOS", "COT", "POWER",
          "TO_DATE");

  /** A CASE may make dimensions of columns with so few combinations. They serve any constants. */
  private static final double FEW_VALUES = 32;

  private final StarJoin star;
  private final Computations computations;
  private final QueryPart.Traits traits;
  private final Set<ColumnRef> dimensions = new LinkedHashSet<>();
  private final Set<ColumnRef> filtered = new LinkedHashSet<>();
  private final Set<Wanted> measures = new LinkedHashSet<>();

  private boolean singleRows;

  ColumnNeeds(StarJoin star, QueryPart.Traits traits, Computations computations) {
    this.computations = computations;
    this.star = star;
    this.traits = traits;
  }

  QueryPart.Needs with(List<QueryPart> rest) {
    Set<ColumnRef> columns = new LinkedHashSet<>(dimensions);
    measures.forEach(measure -> columns.addAll(measure.column().inputs()));
    return new QueryPart.Needs(dimensions, filtered, measures, columns, singleRows, rest);
  }

  /** Values that are wanted for each row. */
  void rows(List<RexNode> values) {
    values.forEach(this::dimensions);
    singleRows = true;
  }

  void dimensions(RexNode expression) {
    dimensions.addAll(star.columnsIn(expression));
  }

  void condition(RexNode condition) {
    dimensions(condition);
    if (Rex.columnsOf(condition).cardinality() == 1) {
      filtered.addAll(star.columnsIn(condition));
    }
  }

  void aggregate(AggregateCall call, List<RexNode> inputs) {
    if (call.hasFilter()) {
      dimensions(inputs.get(call.filterArg));
    }
    call.getCollation().getKeys().forEach(key -> dimensions(inputs.get(key)));
    List<RexNode> arguments = call.getArgList().stream().map(inputs::get).toList();
    if (arguments.isEmpty()) {
      return;
    }
    arguments.stream().skip(1).forEach(this::dimensions);
    List<Measure.Kind> kinds = kindsFor(call);
    if (kinds.isEmpty()) {
      dimensions(arguments.get(0));
      singleRows |=
          !call.isDistinct()
              && !CellAggregates.IGNORE_REPEATS.contains(call.getAggregation().getKind());
    }
    kinds.forEach(kind -> measure(kind, arguments.get(0)));
  }

  private static List<Measure.Kind> kindsFor(AggregateCall call) {
    SqlAggFunction function = call.getAggregation();
    Measure.Kind only = SqlFunctionList.measureOf(function);
    if (only != null) {
      return List.of(only);
    } else if (call.isDistinct()) {
      return function.getKind() == SqlKind.COUNT && call.getArgList().size() == 1
          ? List.of(Measure.Kind.EXACT_COUNT_DISTINCT)
          : List.of();
    }
    return switch (function.getKind()) {
      case COUNT -> List.of(Measure.Kind.COUNT);
      case SUM, SUM0 -> List.of(Measure.Kind.SUM);
      case AVG -> List.of(Measure.Kind.SUM, Measure.Kind.COUNT);
      case MIN -> List.of(Measure.Kind.MIN);
      case MAX -> List.of(Measure.Kind.MAX);
      case STDDEV_POP, STDDEV_SAMP, VAR_POP, VAR_SAMP -> List.of(Measure.Kind.STDDEV_SUM);
      default -> List.of();
    };
  }

  private void measure(Measure.Kind kind, RexNode expression) {
    RexNode plain = Rex.uncast(expression);
    boolean counts = kind == Measure.Kind.COUNT || kind == Measure.Kind.EXACT_COUNT_DISTINCT;
    List<ColumnRef> columns = star.columnsIn(plain);
    if (columns.isEmpty()) {
      return;
    }
    if (plain instanceof RexInputRef && (counts || columns.get(0).type().isNumeric())) {
      measures.add(new Wanted(kind, columns.get(0)));
    } else if (!(plain instanceof RexCall call)) {
      dimensions(plain);
    } else if (!takesApart(kind, call) && whole(kind, call, counts)) {
      return;
    } else if (call.isA(SqlKind.CASE)) {
      choice(kind, call);
    } else if (!arithmetic(kind, call) && !whole(kind, call, counts)) {
      dimensions(call);
    }
  }

  /** Whether measures of its operands would do, with no more dimensions or only tiny ones. */
  private boolean takesApart(Measure.Kind kind, RexCall call) {
    List<RexNode> operands = call.getOperands();
    if (!call.isA(SqlKind.CASE)) {
      return operands.stream().filter(operand -> !newColumns(operand).isEmpty()).count() <= 1
          && !(call.isA(SqlKind.DIVIDE) && !newColumns(operands.get(1)).isEmpty());
    }
    double combinations =
        IntStream.range(0, operands.size())
            .filter(i -> RexUtil.isCasePredicate(call, i))
            .boxed()
            .flatMap(i -> newColumns(operands.get(i)).stream())
            .distinct()
            .mapToDouble(traits::cardinality)
            .reduce(1, (one, other) -> one * other);
    return (isAdditive(kind) && isDefaulted(call))
        || (combinations <= FEW_VALUES && isSeparable(kind, call));
  }

  /** Makes a measure of the expression as it stands, if a build can work it out for every row. */
  private boolean whole(Measure.Kind kind, RexCall call, boolean counts) {
    boolean known = newColumns(call).isEmpty() && (isAdditive(kind) || isExtreme(kind));
    if (known
        || mayFail(call, ImmutableBitSet.of())
        || !(counts || SqlTypeUtil.isNumeric(call.getType()))) {
      return false;
    }
    Optional<ColumnRef> column = computations.columnFor(call, star::columnAt, star.model());
    column.ifPresent(computed -> measures.add(new Wanted(kind, computed)));
    return column.isPresent();
  }

  /**
   * A query's WHERE may keep a zero or bad text from an expression, but a build would meet it. An
   * earlier condition on the operand's columns, as NULLIF has, is taken to be the guard.
   *
   * @param tested the columns of such conditions
   */
  private static boolean mayFail(RexNode expression, ImmutableBitSet tested) {
    if (!(expression instanceof RexCall call) || call.getOperands().isEmpty()) {
      return false;
    }
    RexNode last = call.getOperands().get(call.getOperands().size() - 1);
    boolean partial =
        call.isA(SqlKind.CAST)
            ? SqlTypeUtil.isCharacter(last.getType()) && !SqlTypeUtil.isCharacter(call.getType())
            : PARTIAL.contains(call.getOperator().getName());
    if (partial && !tested.union(testedIn(last)).contains(Rex.columnsOf(last))) {
      return true;
    }
    ImmutableBitSet guards = tested;
    for (int i = 0; i < call.getOperands().size(); i++) {
      if (mayFail(call.getOperands().get(i), guards)) {
        return true;
      }
      guards = guards.union(testedBy(call, i));
    }
    return false;
  }

  private static ImmutableBitSet testedIn(RexNode expression) {
    return Rex.uncast(expression) instanceof RexCall call
        ? IntStream.range(0, call.getOperands().size())
            .mapToObj(i -> testedBy(call, i))
            .reduce(ImmutableBitSet.of(), ImmutableBitSet::union)
        : ImmutableBitSet.of();
  }

  /** The columns of an operand that decides whether later ones count. A test for NULL lets 0 by. */
  private static ImmutableBitSet testedBy(RexCall call, int operand) {
    boolean decides =
        call.isA(SqlKind.CASE)
            ? RexUtil.isCasePredicate(call, operand)
            : call.isA(Set.of(SqlKind.AND, SqlKind.OR));
    return decides
        ? Rex.columnsOf(
            RelOptUtil.conjunctions(call.getOperands().get(operand)).stream()
                .filter(test -> !test.isA(Set.of(SqlKind.IS_NULL, SqlKind.IS_NOT_NULL)))
                .toList())
        : ImmutableBitSet.of();
  }

  private List<ColumnRef> newColumns(RexNode expression) {
    return star.columnsIn(expression).stream()
        .filter(column -> !dimensions.contains(column))
        .toList();
  }

  /** A sketch is merged whole, so its branches can only be one column or NULL. */
  private static boolean isSeparable(Measure.Kind kind, RexCall choice) {
    return isAdditive(kind)
        || isExtreme(kind)
        || CellTotals.nonNullBranches(choice).stream().distinct().count() == 1;
  }

  private void choice(Measure.Kind kind, RexCall call) {
    List<RexNode> operands = call.getOperands();
    if (isAdditive(kind) && isDefaulted(call)) {
      measure(kind, operands.get(1));
      measure(Measure.Kind.COUNT, operands.get(1));
      return;
    }
    boolean separable = isSeparable(kind, call);
    for (int i = 0; i < operands.size(); i++) {
      if (RexUtil.isCasePredicate(call, i) || !separable) {
        dimensions(operands.get(i));
      } else {
        measure(kind, operands.get(i));
      }
    }
  }

  /** COALESCE(column, constant), as Calcite writes it. */
  private static boolean isDefaulted(RexCall call) {
    List<RexNode> operands = call.getOperands();
    return operands.size() == 3
        && operands.get(0).isA(SqlKind.IS_NOT_NULL)
        && Rex.uncast(((RexCall) operands.get(0)).getOperands().get(0))
            instanceof RexInputRef tested
        && Rex.uncast(operands.get(1)) instanceof RexInputRef value
        && tested.getIndex() == value.getIndex()
        && operands.get(2) instanceof RexLiteral fallback
        && !fallback.isNull();
  }

  /** False if the call cannot be worked out from measures of its operands. */
  private boolean arithmetic(Measure.Kind kind, RexCall call) {
    RexNode left = call.getOperands().get(0);
    RexNode right = call.getOperands().get(call.getOperands().size() - 1);
    if (!SqlTypeUtil.isNumeric(call.getType()) || !SqlTypeUtil.isNumeric(left.getType())) {
      return false;
    }
    if (isExtreme(kind)) {
      List<RexNode> varying =
          call.getOperands().stream()
              .filter(operand -> !(Rex.uncast(operand) instanceof RexLiteral))
              .toList();
      boolean monotone =
          varying.size() == 1
              && (call.isA(MONOTONE) || (call.isA(SqlKind.DIVIDE) && varying.contains(left)));
      if (monotone) {
        measure(Measure.Kind.MIN, varying.get(0));
        measure(Measure.Kind.MAX, varying.get(0));
      }
      return monotone;
    }
    if (!isAdditive(kind)) {
      return false;
    }
    switch (call.getKind()) {
      case MINUS_PREFIX, PLUS_PREFIX -> measure(kind, left);
      case CAST -> {
        if (!CellTotals.keepsValue(call)) {
          return false;
        }
        measure(kind, left);
      }
      case PLUS, MINUS -> addition(kind, left, right);
      case TIMES -> measure(kind, measuredSide(left, right));
      case DIVIDE -> {
        dimensions(right);
        if (SqlTypeUtil.isIntType(call.getType())) {
          return false;
        }
        measure(kind, left);
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  private void addition(Measure.Kind kind, RexNode left, RexNode right) {
    boolean anyNulls =
        Stream.concat(star.columnsIn(left).stream(), star.columnsIn(right).stream())
            .anyMatch(traits::hasNulls);
    if (anyNulls || cost(left) == 0 || cost(right) == 0) {
      RexNode measured = measuredSide(left, right);
      measure(kind, measured);
      measure(Measure.Kind.COUNT, measured);
    } else {
      measure(kind, left);
      measure(kind, right);
    }
  }

  /** Makes dimensions of the side that has fewer values, and returns the other. */
  private RexNode measuredSide(RexNode left, RexNode right) {
    boolean leftIsCheaper = cost(left) < cost(right);
    dimensions(leftIsCheaper ? left : right);
    return leftIsCheaper ? right : left;
  }

  private double cost(RexNode expression) {
    return newColumns(expression).stream()
        .mapToDouble(column -> Math.log1p(traits.cardinality(column)))
        .sum();
  }

  private static boolean isAdditive(Measure.Kind kind) {
    return kind == Measure.Kind.SUM || kind == Measure.Kind.COUNT;
  }

  private static boolean isExtreme(Measure.Kind kind) {
    return kind == Measure.Kind.MIN || kind == Measure.Kind.MAX;
  }
}
