package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.runtime.Operators;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SqlFunctionList;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexFieldCollation;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.rex.RexWindowBound;
import org.apache.calcite.rex.RexWindowBounds;
import org.apache.calcite.rex.RexWindowExclusion;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Splits a projection that has window functions in two: what it reads, which is all that a cube has
 * to supply, and the rest.
 *
 * <p>The rest is rewritten to use only windows that Calcite gets right. Calcite loses keys that are
 * constant, ignores DISTINCT, lets sums wrap round, deals NTILE's spare rows unevenly, reads values
 * outside the frame, measures a RANGE only upwards and in the key's own unit, and has no
 * PERCENT_RANK or CUME_DIST.
 */
final class WindowInputs extends RexShuttle {
  private record Frame(
      List<RexNode> partition,
      List<RexFieldCollation> order,
      RexWindowBound lower,
      RexWindowBound upper,
      boolean rows) {
    Frame fromStartTo(RexWindowBound end, boolean byRows) {
      return new Frame(partition, order, RexWindowBounds.UNBOUNDED_PRECEDING, end, byRows);
    }
  }

  /** The cap on a ROWS offset: more than any window has, yet too small to overflow an int. */
  private static final BigDecimal FARTHEST_ROW = BigDecimal.valueOf(1 << 30);

  private final Rex rex;
  private final List<RexNode> inputs = new ArrayList<>();

  WindowInputs(Rex rex) {
    this.rex = rex;
  }

  /** The columns that the expressions visited so far now refer to. */
  List<RexNode> inputs() {
    return inputs.isEmpty() ? List.of(rex.literal(true)) : inputs;
  }

  @Override
  public RexNode visitInputRef(RexInputRef column) {
    return input(column);
  }

  @Override
  public RexNode visitOver(RexOver over) {
    if (over.ignoreNulls()) {
      throw unsupported("IGNORE NULLS");
    }
    return rex.retype(rewrite(over, frameOf(over.getWindow())), over.getType());
  }

  private RexNode rewrite(RexOver over, Frame frame) {
    SqlAggFunction function = over.getAggOperator();
    List<RexNode> operands = over.getOperands();
    Frame whole = frame.fromStartTo(RexWindowBounds.UNBOUNDED_FOLLOWING, false);
    Frame peers = frame.fromStartTo(RexWindowBounds.CURRENT_ROW, false);
    if (over.isDistinct()
        && !over.isA(Set.of(SqlKind.COUNT, SqlKind.SUM, SqlKind.SUM0, SqlKind.MIN, SqlKind.MAX))) {
      throw unsupported("DISTINCT in " + function.getName());
    }
    if (over.isA(Set.of(SqlKind.LAG, SqlKind.LEAD, SqlKind.NTH_VALUE, SqlKind.NTILE))
        && operands.stream()
            .skip(over.isA(SqlKind.NTILE) ? 0 : 1)
            .limit(1)
            .anyMatch(rows -> rows.getType().isNullable())) {
      throw unsupported("a number of rows that may be NULL");
    } else if (over.isA(SqlKind.NTH_VALUE) && RexUtil.containsInputRef(operands.get(1))) {
      throw unsupported("a column as the n of NTH_VALUE");
    } else if (SqlFunctionList.measureOf(function) != null) {
      throw new UnanswerableException(
          function.getName()
              + " needs a cube's measure, so it cannot have a window. Use it with GROUP BY.");
    } else if (Statistics.has(function)) {
      return statistic(over, frame);
    }
    return switch (function.getKind()) {
      case SUM, SUM0 -> sum(over, frame);
      case LISTAGG -> listing(over, frame);
      case COUNT ->
          over.isDistinct() || function.equals(SqlStdOperatorTable.APPROX_COUNT_DISTINCT)
              ? count(
                  Operators.COUNT_DISTINCT, List.of(input(Operators.tuple(rex, operands))), frame)
              : count(function, arguments(operands), frame);
      case NTILE ->
          rex.call(
              Operators.TILE,
              count(
                  SqlStdOperatorTable.ROW_NUMBER,
                  List.of(),
                  frame.fromStartTo(RexWindowBounds.CURRENT_ROW, true)),
              rowsIn(whole),
              rex.cast(operands.get(0).accept(this), rex.count(0).getType()));
      case PERCENT_RANK ->
          rex.call(
              Operators.SHARE,
              lessOne(count(SqlStdOperatorTable.RANK, List.of(), peers)),
              lessOne(rowsIn(whole)));
      case CUME_DIST -> rex.call(Operators.SHARE, rowsIn(peers), rowsIn(whole));
      case NTH_VALUE ->
          rex.ifElse(
              rex.call(
                  SqlStdOperatorTable.GREATER_THAN_OR_EQUAL,
                  rowsIn(frame),
                  operands.get(1).accept(this)),
              call(rex.types().nullable(over.getType()), function, arguments(operands), frame),
              rex.builder().makeNullLiteral(over.getType()));
      case FIRST_VALUE, LAST_VALUE ->
          frame.lower().isFollowing() || frame.upper().isPreceding()
              ? edgeBeside(over, frame)
              : call(over.getType(), function, arguments(operands), frame);
      case LAG, LEAD -> call(over.getType(), function, arguments(withIntOffset(operands)), frame);
      default -> call(over.getType(), function, arguments(operands), frame);
    };
  }

  /** Calcite's code does not compile with an offset of a wider type. */
  private List<RexNode> withIntOffset(List<RexNode> operands) {
    List<RexNode> narrowed = new ArrayList<>(operands);
    if (operands.size() > 1) {
      narrowed.set(1, rex.cast(operands.get(1), rex.types().createSqlType(SqlTypeName.INTEGER)));
    }
    return narrowed;
  }

  /** The first or last value of ROWS that leave out the current one, and so may be none. */
  private RexNode edgeBeside(RexOver over, Frame frame) {
    boolean before = frame.upper().isPreceding();
    RelDataType type = rex.types().nullable(over.getType());
    RexNode value = input(over.getOperands().get(0));
    Frame toCurrent =
        new Frame(
            frame.partition(),
            frame.order(),
            before ? frame.lower() : RexWindowBounds.CURRENT_ROW,
            before ? RexWindowBounds.CURRENT_ROW : frame.upper(),
            true);
    RexNode distance = requireNonNull((before ? frame.upper() : frame.lower()).getOffset());
    RexNode edge =
        before == over.isA(SqlKind.FIRST_VALUE)
            ? call(type, over.getAggOperator(), List.of(value), toCurrent)
            : call(
                type,
                before ? SqlStdOperatorTable.LAG : SqlStdOperatorTable.LEAD,
                List.of(value, distance),
                toCurrent);
    return rex.onlyIf(
        rex.call(SqlStdOperatorTable.GREATER_THAN, rowsIn(frame), rex.count(0)), edge);
  }

  private RexNode sum(RexOver over, Frame frame) {
    RexNode widened = input(rex.widen(over.getOperands().get(0)));
    SqlAggFunction function = over.isDistinct() ? Operators.SUM_DISTINCT : over.getAggOperator();
    RexNode sum = call(rex.types().nullable(widened.getType()), function, List.of(widened), frame);
    return over.getType().isNullable() ? sum : rex.orZero(sum);
  }

  private RexNode statistic(RexOver over, Frame frame) {
    Statistics ours =
        Statistics.of(over.getAggOperator(), over.getOperands(), false, rex.count(1), rex);
    RelDataType type = rex.types().nullable(ours.arguments().get(0).getType());
    return call(type, ours.function(), ours.arguments().stream().map(this::input).toList(), frame);
  }

  private RexNode listing(RexOver over, Frame frame) {
    List<RexNode> all = new ArrayList<>(over.getOperands());
    all.addAll(Operators.restOfListing(rex, over.getOperands(), false));
    return call(
        rex.types().nullable(SqlTypeName.VARCHAR),
        Operators.LISTING,
        all.stream().map(this::input).toList(),
        frame);
  }

  private RexNode lessOne(RexNode count) {
    return rex.call(SqlStdOperatorTable.MINUS, count, rex.count(1));
  }

  private RexNode rowsIn(Frame frame) {
    return count(SqlStdOperatorTable.COUNT, List.of(), frame);
  }

  private RexNode count(SqlAggFunction function, List<RexNode> arguments, Frame frame) {
    return call(rex.types().createSqlType(SqlTypeName.BIGINT), function, arguments, frame);
  }

  private RexNode call(
      RelDataType type, SqlAggFunction function, List<RexNode> arguments, Frame frame) {
    return rex.builder()
        .makeOver(
            type,
            function,
            arguments,
            frame.partition(),
            ImmutableList.copyOf(frame.order()),
            frame.lower(),
            frame.upper(),
            RexWindowExclusion.EXCLUDE_NO_OTHER,
            frame.rows(),
            true,
            false,
            false,
            false);
  }

  private Frame frameOf(RexWindow window) {
    List<RexNode> partition = window.partitionKeys.stream().map(this::input).toList();
    RexWindowBound lower = window.getLowerBound();
    RexWindowBound upper = window.getUpperBound();
    if (window.isRows() || (lower.getOffset() == null && upper.getOffset() == null)) {
      return new Frame(
          partition,
          window.orderKeys.stream()
              .map(key -> new RexFieldCollation(input(key.left), key.right))
              .toList(),
          withinInt(lower),
          withinInt(upper),
          window.isRows());
    }
    if (lower.isFollowing() || upper.isPreceding()) {
      throw unsupported("a RANGE that leaves out the current row");
    }
    RexFieldCollation key = window.orderKeys.get(0);
    RelDataType type = key.left.getType();
    int scale = SqlTypeUtil.isDecimal(type) ? type.getScale() : 0;
    RexNode position =
        rex.call(
            Operators.POSITION,
            SqlTypeUtil.isDate(type)
                ? rex.cast(key.left, rex.types().nullable(SqlTypeName.TIMESTAMP))
                : key.left,
            rex.integer(scale),
            rex.literal(key.getDirection().isDescending()),
            rex.literal(nullsFirst(key)));
    return new Frame(
        partition,
        List.of(new RexFieldCollation(input(position), Set.of())),
        scaled(lower, scale),
        scaled(upper, scale),
        false);
  }

  private RexWindowBound withinInt(RexWindowBound bound) {
    if (bound.getOffset() == null) {
      return bound;
    }
    if (!(bound.getOffset() instanceof RexLiteral rows) || rows.isNull()) {
      throw new UnanswerableException(
          "A window's ROWS must be counted by a plain number, as in 2 PRECEDING.");
    }
    BigDecimal count = requireNonNull(rows.getValueAs(BigDecimal.class)).min(FARTHEST_ROW);
    return withOffset(bound, rex.builder().makeExactLiteral(count));
  }

  private static RexWindowBound withOffset(RexWindowBound bound, RexNode offset) {
    return bound.isPreceding()
        ? RexWindowBounds.preceding(offset)
        : RexWindowBounds.following(offset);
  }

  private static boolean nullsFirst(RexFieldCollation key) {
    return key.getNullDirection() == RelFieldCollation.NullDirection.UNSPECIFIED
        ? key.getDirection().isDescending()
        : key.getNullDirection() == RelFieldCollation.NullDirection.FIRST;
  }

  private RexWindowBound scaled(RexWindowBound bound, int scale) {
    if (bound.getOffset() == null) {
      return bound;
    }
    if (!(bound.getOffset() instanceof RexLiteral literal)
        || literal.getType().getSqlTypeName().getFamily() == SqlTypeFamily.INTERVAL_YEAR_MONTH) {
      throw unsupported("a RANGE of months or years, or of no constant length");
    }
    BigDecimal length = new BigDecimal(requireNonNull(literal.getValue4()).toString());
    return withOffset(bound, rex.builder().makeApproxLiteral(length.movePointRight(scale)));
  }

  private static UnanswerableException unsupported(String what) {
    return new UnanswerableException(
        "A window function cannot have %s. Write it with ROWS, or as a join.".formatted(what));
  }

  private List<RexNode> arguments(List<RexNode> operands) {
    return operands.stream()
        .map(operand -> operand instanceof RexLiteral ? operand : input(operand))
        .toList();
  }

  private RexNode input(RexNode expression) {
    if (!inputs.contains(expression)) {
      inputs.add(expression);
    }
    return new RexInputRef(inputs.indexOf(expression), expression.getType());
  }
}
