package io.kylinmr.query.scan;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.kylinmr.query.runtime.CalciteValues;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.sql.Rex;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/**
 * The values of one column for which a condition is true. It needs no compiling, and maps to ids by
 * search.
 */
public record ValueRanges(RangeSet<Point> values, boolean nulls) {
  /** A value in Calcite's form, ordered: an exact number, day or millisecond, or else text. */
  public record Point(BigDecimal number, String text) implements Comparable<Point> {
    public static Point of(Object value) {
      if (value instanceof String text) {
        return new Point(BigDecimal.ZERO, text);
      }
      return new Point(
          value instanceof BigDecimal exact
              ? exact
              : BigDecimal.valueOf(((Number) value).longValue()),
          "");
    }

    /**
     * The first number from {@code start} to before {@code end} whose point is above this one, or
     * {@code orEqual} to it; {@code end} if there is none. The points must rise.
     */
    public long searchIn(LongFunction<Point> points, long start, long end, boolean orEqual) {
      long low = start;
      long high = end;
      while (low < high) {
        long middle = low + (high - low) / 2;
        if (points.apply(middle).compareTo(this) >= (orEqual ? 0 : 1)) {
          high = middle;
        } else {
          low = middle + 1;
        }
      }
      return low;
    }

    @Override
    public int compareTo(Point other) {
      int order = number.compareTo(other.number);
      return order != 0 ? order : text.compareTo(other.text);
    }
  }

  /** Null unless the condition, which has one column, only compares it with constants. */
  public static @Nullable ValueRanges of(RexNode condition, Expressions constants) {
    if (!(condition instanceof RexCall call)) {
      return null;
    }
    List<RexNode> operands = call.getOperands();
    return switch (call.getKind()) {
      case AND, OR -> combine(call, constants);
      case NOT ->
          operands.get(0) instanceof RexCall equals && equals.isA(SqlKind.EQUALS)
              ? compare(
                  SqlKind.NOT_EQUALS,
                  equals.getOperands().get(0),
                  equals.getOperands().get(1),
                  constants)
              : null;
      case IS_NULL ->
          isColumn(operands.get(0)) ? new ValueRanges(ImmutableRangeSet.of(), true) : null;
      case IS_NOT_NULL ->
          isColumn(operands.get(0))
              ? new ValueRanges(ImmutableRangeSet.of(Range.all()), false)
              : null;
      case EQUALS, NOT_EQUALS, LESS_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL ->
          isColumn(operands.get(0))
              ? compare(call.getKind(), operands.get(0), operands.get(1), constants)
              : compare(call.getKind().reverse(), operands.get(1), operands.get(0), constants);
      default -> null;
    };
  }

  private static @Nullable ValueRanges combine(RexCall call, Expressions constants) {
    List<ValueRanges> parts = new ArrayList<>();
    for (RexNode operand : call.getOperands()) {
      ValueRanges part = of(operand, constants);
      if (part == null) {
        return null;
      }
      parts.add(part);
    }
    return combine(parts, call.isA(SqlKind.AND));
  }

  private static ValueRanges combine(List<ValueRanges> parts, boolean all) {
    // What passes an AND is what fails none of its parts.
    RangeSet<Point> union = TreeRangeSet.create();
    boolean nulls = false;
    for (ValueRanges part : parts) {
      union.addAll(all ? part.values.complement() : part.values);
      nulls |= part.nulls != all;
    }
    return new ValueRanges(
        ImmutableRangeSet.copyOf(all ? union.complement() : union), nulls != all);
  }

  /** The values that pass every one of some conditions. Empty if there are no conditions. */
  public static Optional<ValueRanges> allOf(List<ValueRanges> parts) {
    if (parts.size() == 2 && parts.get(1).values.asRanges().size() == 1) {
      // Most often they are the two ends of one range, which need no complements.
      RangeSet<Point> both = parts.get(0).values.subRangeSet(parts.get(1).values.span());
      boolean nulls = parts.get(0).nulls && parts.get(1).nulls;
      return Optional.of(new ValueRanges(ImmutableRangeSet.copyOf(both), nulls));
    }
    return parts.size() < 2 ? parts.stream().findFirst() : Optional.of(combine(parts, true));
  }

  private static @Nullable ValueRanges compare(
      SqlKind kind, RexNode column, RexNode constant, Expressions constants) {
    if (!isColumn(column)
        || !Rex.columnsOf(constant).isEmpty()
        || !CalciteValues.compareAlike(column.getType(), constant.getType())) {
      return null;
    }
    Object value = constants.evaluate(constant);
    if (value == null) {
      return new ValueRanges(ImmutableRangeSet.of(), false);
    }
    // From the surrogates up, Java's order of text is not that of the dictionaries.
    if (value instanceof String text && text.chars().anyMatch(c -> c >= Character.MIN_SURROGATE)) {
      return null;
    }
    Point point = Point.of(value);
    ImmutableRangeSet<Point> values =
        ImmutableRangeSet.of(
            switch (kind) {
              case LESS_THAN -> Range.lessThan(point);
              case LESS_THAN_OR_EQUAL -> Range.atMost(point);
              case GREATER_THAN -> Range.greaterThan(point);
              case GREATER_THAN_OR_EQUAL -> Range.atLeast(point);
              default -> Range.singleton(point);
            });
    return new ValueRanges(kind == SqlKind.NOT_EQUALS ? values.complement() : values, false);
  }

  private static boolean isColumn(RexNode node) {
    if (node instanceof RexCall cast && RexUtil.isLosslessCast(cast)) {
      return CalciteValues.compareAlike(cast.getType(), cast.getOperands().get(0).getType())
          && isColumn(cast.getOperands().get(0));
    }
    return node instanceof RexInputRef
        && CalciteValues.compareAlike(node.getType(), node.getType());
  }

  public boolean contains(@Nullable Object value) {
    return value == null ? nulls : values.contains(Point.of(value));
  }

  public boolean implies(ValueRanges other) {
    return other.values.enclosesAll(values) && (other.nulls || !nulls);
  }
}
