package io.kylinmr.cube.measure;

import org.jspecify.annotations.Nullable;

/**
 * One cell of a measure that is more than a number, in a form that merges with cells of any
 * segment. A state that a column hands out may be shared, so only copies are added to.
 */
public interface MeasureState {
  MeasureState copy();

  /** Takes in a state of the same measure, and leaves that one as it was. */
  void add(MeasureState other);

  /** Roughly, for a query's memory budget. */
  long memoryBytes();

  /** The state of both kinds of COUNT_DISTINCT. */
  interface Distinct extends MeasureState {
    long count();
  }

  /** The state of exact COUNT_DISTINCT. */
  interface DistinctValues extends Distinct {
    DistinctValues intersect(DistinctValues other);
  }

  /** The state of PERCENTILE_APPROX. */
  interface Quantiles extends MeasureState {
    /** Null where there were no values. */
    @Nullable Double quantile(double fraction);
  }

  /** The state of STDDEV_SUM. */
  interface Variance extends MeasureState {
    /** Null where there were no values, or for a sample only one. */
    @Nullable Double variance(boolean ofSample);
  }
}
