package io.kylinmr.cube.expression;

import io.kylinmr.metadata.type.ColumnVector;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Compares values that are stored alike. */
final class Comparisons {
  /** The first bytes of the characters from U+E000 to U+FFFF are this and the next. */
  private static final int ABOVE_SURROGATES = 0xEE;

  private Comparisons() {}

  static IntPredicate compare(String sign, ColumnVector left, ColumnVector right) {
    boolean less = sign.contains("<");
    boolean equal = sign.contains("=");
    boolean greater = sign.contains(">");
    IntBinaryOperator order = order(left, right);
    return row -> {
      int found = order.applyAsInt(row, row);
      return found == 0 ? equal : found < 0 ? less : greater;
    };
  }

  static IntPredicate in(ColumnVector values, List<String> constants) {
    ColumnVector list = new ColumnVector(values.type(), constants.size());
    int[] sorted = IntStream.range(0, constants.size()).toArray();
    for (int place : sorted) {
      list.set(place, Casts.constant(values.type(), constants.get(place)));
    }
    IntArrays.quickSort(sorted, order(list, list)::applyAsInt);
    IntBinaryOperator order = order(values, list);
    return row -> {
      int low = 0;
      int high = sorted.length;
      while (low < high) {
        int middle = (low + high) >>> 1;
        int found = order.applyAsInt(row, sorted[middle]);
        if (found == 0) {
          return true;
        } else if (found < 0) {
          high = middle;
        } else {
          low = middle + 1;
        }
      }
      return false;
    };
  }

  /** Of a row of the left and a row of the right. */
  private static IntBinaryOperator order(ColumnVector left, ColumnVector right) {
    return switch (left.type().layout()) {
      case LONG -> (mine, theirs) -> Long.compare(left.low()[mine], right.low()[theirs]);
      case WIDE ->
          (mine, theirs) ->
              left.high()[mine] == right.high()[theirs]
                  ? Long.compareUnsigned(left.low()[mine], right.low()[theirs])
                  : Long.compare(left.high()[mine], right.high()[theirs]);
      case BYTES -> (mine, theirs) -> orderOfTexts(left, mine, right, theirs);
    };
  }

  private static int orderOfTexts(ColumnVector left, int mine, ColumnVector right, int theirs) {
    byte[] one = left.bytes()[mine];
    byte[] other = right.bytes()[theirs];
    int start = left.start()[mine];
    int otherStart = right.start()[theirs];
    int shared = Math.min(left.length()[mine], right.length()[theirs]);
    int at = Arrays.mismatch(one, start, start + shared, other, otherStart, otherStart + shared);
    return at < 0
        ? left.length()[mine] - right.length()[theirs]
        : rank(one[start + at]) - rank(other[otherStart + at]);
  }

  /** Text sorts by UTF-16 code units, which put emoji before U+E000. */
  private static int rank(byte part) {
    int value = Byte.toUnsignedInt(part);
    return (value & ~1) == ABOVE_SURROGATES ? value + (1 << Byte.SIZE) : value;
  }
}
