package io.kylinmr.query.scan;

import com.google.common.collect.BoundType;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import io.kylinmr.dict.Dictionaries;
import io.kylinmr.dict.Dictionary;
import io.kylinmr.query.scan.ValueRanges.Point;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/** Some of the longs that a kept column is stored as: numbers, days, or places in a dictionary. */
final class CodeSet {
  private static final long LARGEST_BITMAP = 1 << 26;
  private static final BigDecimal LOWEST = BigDecimal.valueOf(Long.MIN_VALUE);
  private static final BigDecimal HIGHEST = BigDecimal.valueOf(Long.MAX_VALUE);

  /** Gives the first code whose value is above a point, or {@code orEqual} to it. */
  private interface Order {
    BigDecimal firstFrom(Point point, boolean orEqual);
  }

  // The ends of ascending ranges, both inclusive.
  private final long[] firsts;
  private final long[] lasts;

  /** A bit for each code from the first on, where there are several ranges close together. */
  private final long[] bitmap;

  private CodeSet(LongArrayList firsts, LongArrayList lasts) {
    this.firsts = firsts.toLongArray();
    this.lasts = lasts.toLongArray();
    boolean dense = firsts.size() > 1 && Long.compareUnsigned(span(), LARGEST_BITMAP) < 0;
    bitmap = new long[dense ? (int) (span() / Long.SIZE + 1) : 0];
    for (int range = 0; dense && range < this.firsts.length; range++) {
      for (long i = this.firsts[range] - this.firsts[0];
          i <= this.lasts[range] - this.firsts[0];
          i++) {
        bitmap[(int) (i >>> 6)] |= 1L << i;
      }
    }
  }

  /** It sorts the array. */
  static CodeSet of(long[] codes) {
    Arrays.sort(codes);
    LongArrayList firsts = new LongArrayList();
    LongArrayList lasts = new LongArrayList();
    for (long code : codes) {
      if (!lasts.isEmpty() && (code == lasts.topLong() || code - 1 == lasts.topLong())) {
        lasts.popLong();
      } else {
        firsts.add(code);
      }
      lasts.add(code);
    }
    return new CodeSet(firsts, lasts);
  }

  /** Of days, or of numbers with so many decimal places. */
  static CodeSet ofNumbers(RangeSet<Point> values, int scale) {
    return of(
        values,
        (point, orEqual) -> {
          BigDecimal code = point.number().movePointRight(scale);
          return orEqual
              ? code.setScale(0, RoundingMode.CEILING)
              : code.setScale(0, RoundingMode.FLOOR).add(BigDecimal.ONE);
        });
  }

  /** Of a dictionary that sorts as Java's strings do. */
  static CodeSet ofTexts(RangeSet<Point> values, Dictionary dictionary) {
    LongFunction<Point> points = id -> Point.of(Dictionaries.valueOf(dictionary, (int) id));
    return of(
        values,
        (point, orEqual) ->
            BigDecimal.valueOf(point.searchIn(points, 0, dictionary.size(), orEqual)));
  }

  private static CodeSet of(RangeSet<Point> values, Order order) {
    LongArrayList firsts = new LongArrayList();
    LongArrayList lasts = new LongArrayList();
    for (Range<Point> range : values.asRanges()) {
      BigDecimal first =
          range.hasLowerBound()
              ? order.firstFrom(range.lowerEndpoint(), range.lowerBoundType() == BoundType.CLOSED)
              : LOWEST;
      BigDecimal last =
          range.hasUpperBound()
              ? order
                  .firstFrom(range.upperEndpoint(), range.upperBoundType() == BoundType.OPEN)
                  .subtract(BigDecimal.ONE)
              : HIGHEST;
      if (first.max(LOWEST).compareTo(last.min(HIGHEST)) <= 0) {
        firsts.add(first.max(LOWEST).longValueExact());
        lasts.add(last.min(HIGHEST).longValueExact());
      }
    }
    return new CodeSet(firsts, lasts);
  }

  private long span() {
    return lasts[lasts.length - 1] - firsts[0];
  }

  boolean isEmpty() {
    return firsts.length == 0;
  }

  /** The first range that does not end below a code. */
  private int rangeFrom(long code) {
    int found = Arrays.binarySearch(lasts, code);
    return found >= 0 ? found : -found - 1;
  }

  boolean hasAny(long min, long max) {
    int range = rangeFrom(min);
    return range < firsts.length && firsts[range] <= max;
  }

  boolean hasAll(long min, long max) {
    int range = rangeFrom(max);
    return range < firsts.length && firsts[range] <= min;
  }

  /** Its codes, unless there are more than so many. */
  Optional<long[]> few(int most) {
    LongArrayList codes = new LongArrayList();
    for (int range = 0; range < firsts.length; range++) {
      if (Long.compareUnsigned(lasts[range] - firsts[range], most - codes.size()) >= 0) {
        return Optional.empty();
      }
      LongStream.rangeClosed(firsts[range], lasts[range]).forEach(codes::add);
    }
    return Optional.of(codes.toLongArray());
  }

  /** Moves to the front those of the rows whose codes it has, and returns how many they are. */
  int keep(long[] codes, int[] rows, int count) {
    int kept = 0;
    if (firsts.length != 1 && bitmap.length == 0) {
      for (int i = 0; i < count; i++) {
        rows[kept] = rows[i];
        kept += hasAny(codes[i], codes[i]) ? 1 : 0;
      }
      return kept;
    }
    // Without a branch, which would be mispredicted as often as rows pass.
    long first = firsts[0];
    long span = span();
    if (bitmap.length == 0) {
      for (int i = 0; i < count; i++) {
        rows[kept] = rows[i];
        kept += (int) within(codes[i] - first, span);
      }
      return kept;
    }
    for (int i = 0; i < count; i++) {
      long within = within(codes[i] - first, span);
      long bit = (codes[i] - first) & -within;
      rows[kept] = rows[i];
      kept += (int) (bitmap[(int) (bit >>> 6)] >>> bit & within);
    }
    return kept;
  }

  /** 1 if an unsigned distance is no more than another, and else 0. */
  private static long within(long distance, long span) {
    return ~((~span & distance) | (~(span ^ distance) & (span - distance))) >>> 63;
  }
}
