package io.kylinmr.query.runtime;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Sets;
import io.kylinmr.cube.encoding.Values;
import io.kylinmr.cube.measure.MeasureState;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.api.UnanswerableException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.linq4j.function.Strict;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** What generated code calls. {@link Operators} names each of these to Calcite. */
public final class Builtins {
  private static final double LARGEST_EXACT_PLACE = 0x1p52;
  private static final int MAX_DIGITS = 1000;

  private Builtins() {}

  /** Java would also take its own literals, such as 1d, 2f and 0x1p3. */
  @Strict
  public static String plainNumber(String text) {
    if (CharMatcher.anyOf("dDfFxX").matchesAnyOf(text.replace("Infinity", ""))) {
      throw new NumberFormatException("For input string: \"" + text + "\"");
    }
    return text;
  }

  /** A number such as 1e999999999 is short to write, and takes minutes to round. */
  @Strict
  public static String shortNumber(String text) {
    String number = text.trim();
    if (number.length() > MAX_DIGITS
        || (CharMatcher.anyOf("eE").matchesAnyOf(number)
            && Math.abs((long) new BigDecimal(number).scale()) > MAX_DIGITS)) {
      throw new NumberFormatException("a number of more than %d digits".formatted(MAX_DIGITS));
    }
    return number;
  }

  /** The places of ROUND and TRUNCATE. More than these change no number, yet take long. */
  @Strict
  public static int places(long places) {
    return (int) Math.max(-MAX_DIGITS, Math.min(MAX_DIGITS, places));
  }

  /** Rounds a half to the even number. */
  @Strict
  public static double rint(double value) {
    return Math.rint(value);
  }

  /** Merges measure states. */
  public static final class Merge {
    private Merge() {}

    public static @Nullable Object init() {
      return null;
    }

    public static Object add(@Nullable Object merged, Object state) {
      if (merged == null) {
        return ((MeasureState) state).copy();
      }
      ((MeasureState) merged).add((MeasureState) state);
      return merged;
    }

    public static @Nullable Object result(@Nullable Object merged) {
      return merged;
    }
  }

  /** COUNT(DISTINCT) as a plain aggregate, which needs none of Calcite's rewrites into joins. */
  public static final class CountDistinct {
    private CountDistinct() {}

    public static Set<Object> init() {
      return new HashSet<>();
    }

    public static Set<Object> add(Set<Object> seen, Object value) {
      seen.add(value);
      return seen;
    }

    public static long result(Set<Object> seen) {
      return seen.size();
    }
  }

  /** The values themselves, which stand in for a measure's state. */
  public static final class DistinctValues {
    private DistinctValues() {}

    public static Set<Object> init() {
      return CountDistinct.init();
    }

    public static Set<Object> add(Set<Object> seen, Object value) {
      return CountDistinct.add(seen, value);
    }

    public static Object result(Set<Object> seen) {
      return seen;
    }
  }

  /** SUM(DISTINCT) of decimals or doubles, likewise. */
  public static final class SumDistinct {
    private SumDistinct() {}

    public static Set<Object> init() {
      return CountDistinct.init();
    }

    public static Set<Object> add(Set<Object> seen, Object value) {
      return CountDistinct.add(seen, value);
    }

    public static @Nullable Object result(Set<Object> seen) {
      return seen.stream()
          .reduce(
              (left, right) ->
                  left instanceof BigDecimal exact
                      ? exact.add((BigDecimal) right)
                      : (Object) ((Double) left + (Double) right))
          .orElse(null);
    }
  }

  /** Two values as one, for COUNT(DISTINCT a, b); NULL if either is. */
  public static @Nullable Object pair(@Nullable Object left, @Nullable Object right) {
    return left == null || right == null ? null : List.of(left, right);
  }

  public static long distinctCount(@Nullable Object state) {
    if (state instanceof Set<?> values) {
      return values.size();
    }
    return state == null ? 0 : ((MeasureState.Distinct) state).count();
  }

  public static @Nullable Object intersect(@Nullable Object left, @Nullable Object right) {
    if (left instanceof Set<?> one && right instanceof Set<?> other) {
      return Sets.intersection(one, other).immutableCopy();
    }
    return left == null || right == null
        ? null
        : ((MeasureState.DistinctValues) left).intersect((MeasureState.DistinctValues) right);
  }

  public static @Nullable Double quantile(@Nullable Object state, double fraction) {
    return state == null ? null : ((MeasureState.Quantiles) state).quantile(fraction);
  }

  public static @Nullable Double variance(@Nullable Object state, boolean ofSample) {
    return state == null ? null : ((MeasureState.Variance) state).variance(ofSample);
  }

  /** Calcite's own keeps only 16 digits. */
  public static @Nullable BigDecimal divide(
      @Nullable BigDecimal dividend, @Nullable BigDecimal divisor, int scale) {
    return dividend == null || divisor == null
        ? null
        : dividend.divide(divisor, scale, RoundingMode.HALF_UP);
  }

  /** Groups and joins compare by {@code equals}, to which 1.5 is not 1.50. */
  @Strict
  public static BigDecimal oneScale(BigDecimal value, int scale) {
    return value.setScale(scale, RoundingMode.HALF_UP);
  }

  /** SQL has no negative zero, which would otherwise be a group of its own. */
  @Strict
  public static double oneZero(double value) {
    return value + 0.0;
  }

  /** Calcite's own writes 0.5 as .5. */
  @Strict
  public static String decimalText(BigDecimal value, int scale) {
    return oneScale(value, scale).toPlainString();
  }

  /** Calcite's own writes zero as 0E0. */
  @Strict
  public static String doubleText(double value) {
    return Double.toString(value);
  }

  /** Calcite's own drops the milliseconds. */
  @Strict
  public static String timestampText(long millis) {
    return Values.show(CalciteValues.timeOf(millis));
  }

  @Strict
  public static String intervalText(long interval, String type) {
    return IntervalFunctions.text(interval, SqlTypeName.valueOf(type));
  }

  /** NTILE of a row, from 1. The first tiles take one spare row each. */
  public static long tile(long row, long rows, long tiles) {
    if (tiles < 1) {
      throw new InvalidInputException(
          "NTILE needs at least 1 tile, but was given %d.".formatted(tiles));
    }
    long size = rows / tiles;
    long inLarger = rows % tiles * (size + 1);
    return 1
        + (row <= inLarger ? (row - 1) / (size + 1) : rows % tiles + (row - 1 - inLarger) / size);
  }

  public static double share(long part, long whole) {
    return whole == 0 ? 0 : (double) part / whole;
  }

  /** Places a window's key on a rising line, in units of its last digit, with NULLs at one end. */
  public static double position(
      @Nullable Object key, int scale, boolean descending, boolean nullsFirst) {
    if (key == null) {
      return nullsFirst ? -Double.MAX_VALUE : Double.MAX_VALUE;
    }
    double place =
        (key instanceof BigDecimal exact ? exact.movePointRight(scale) : (Number) key)
            .doubleValue();
    if (!(key instanceof Double) && Math.abs(place) > LARGEST_EXACT_PLACE) {
      throw new UnanswerableException(
          "The value %s has too many digits for a window's RANGE. Divide it first.".formatted(key));
    }
    return oneZero(descending ? -place : place);
  }

  /** A row of values with one more, in a form that is equal wherever SQL finds them so. */
  public static Object append(@Nullable Object row, @Nullable Object value) {
    List<@Nullable Object> longer =
        row == null ? new ArrayList<>() : new ArrayList<>((List<?>) row);
    if (value instanceof BigDecimal exact) {
      longer.add(exact.stripTrailingZeros());
    } else if (value instanceof Number whole) {
      longer.add(BigDecimal.valueOf(whole.longValue()).stripTrailingZeros());
    } else {
      longer.add(value);
    }
    return longer;
  }

  /** SQL's IN, of rows from {@link #append}: unknown if only NULLs keep a row from matching. */
  public static @Nullable Boolean isAmong(Object row, Object rows) {
    List<?> values = (List<?>) row;
    if (!values.contains(null)) {
      return ((Set<?>) rows).contains(row);
    }
    for (Object other : (Set<?>) rows) {
      if (IntStream.range(0, values.size())
          .allMatch(i -> values.get(i) == null || values.get(i).equals(((List<?>) other).get(i)))) {
        return null;
      }
    }
    return false;
  }

  public static @Nullable Object valueFor(Object row, Object valuesByRow) {
    return ((Map<?, ?>) valuesByRow).get(row);
  }
}
