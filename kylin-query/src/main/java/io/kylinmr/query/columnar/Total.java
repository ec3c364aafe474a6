package io.kylinmr.query.columnar;

import io.kylinmr.cube.measure.MeasureState;
import io.kylinmr.cube.measure.NarrowArithmetic;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.query.columnar.Vector.Coded;
import java.math.BigDecimal;
import java.util.Arrays;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** An aggregate that skips NULLs, and whose results can be added up again as its values were. */
record Total(Kind kind, RelDataType type) {
  enum Kind {
    SUM,
    MIN,
    MAX,
    /** Of measures' states. */
    MERGE
  }

  Vector of(Vector values, Groups groups, Run run) {
    if (kind == Kind.MIN || kind == Kind.MAX) {
      Coded coded = Recoding.coded(values, run);
      return new Coded(
          kind == Kind.MIN
              ? NarrowArithmetic.min(coded.codes, groups.ofRow, groups.count)
              : NarrowArithmetic.max(coded.codes, groups.ofRow, groups.count),
          coded.coding);
    } else if (values instanceof Coded coded && coded.coding instanceof NumberCoding number) {
      long[] sums =
          number.isExact()
              ? NarrowArithmetic.sum(coded.codes, true, groups.ofRow, groups.count)
              : sumDoubles(coded.codes, groups);
      if (sums != null) {
        return new Coded(sums, number);
      }
    }
    return Vectors.of(boxed(values, groups, run), type);
  }

  private static long[] sumDoubles(long[] codes, Groups groups) {
    double[] sums = new double[groups.count];
    long[] result = new long[groups.count];
    Arrays.fill(result, Vector.NULL);
    for (int row = 0; row < codes.length; row++) {
      if (codes[row] != Vector.NULL) {
        sums[groups.ofRow[row]] += ColumnVector.fromSortableBits(codes[row]);
        result[groups.ofRow[row]] = 0;
      }
    }
    Arrays.setAll(result, i -> result[i] == 0 ? ColumnVector.sortableBits(sums[i]) : Vector.NULL);
    return result;
  }

  private static @Nullable Object[] boxed(Vector values, Groups groups, Run run) {
    @Nullable Object[] totals = new Object[groups.count];
    boolean[] copied = new boolean[groups.count];
    for (int row = 0; row < values.size(); row++) {
      run.budget().countRow();
      int group = groups.ofRow[row];
      Object value = values.get(row);
      Object total = totals[group];
      if (value == null || total == null) {
        totals[group] = value == null ? total : value;
      } else if (total instanceof MeasureState state) {
        MeasureState own = copied[group] ? state : state.copy();
        own.add((MeasureState) value);
        totals[group] = own;
        copied[group] = true;
      } else if (total instanceof BigDecimal exact) {
        totals[group] = exact.add((BigDecimal) value);
      } else if (total instanceof Long whole) {
        totals[group] = Math.addExact(whole, (Long) value);
      } else {
        totals[group] = ((Number) total).doubleValue() + ((Number) value).doubleValue();
      }
    }
    return totals;
  }
}
