package io.kylinmr.query.scan;

import io.kylinmr.query.runtime.QueryBudget;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A leaf of a plan: what to read of a cube or a lookup table. It is immutable. */
public interface PlanInput {
  /** Its rows for one execution, in Calcite's forms. They can be read more than once. */
  Iterable<@Nullable Object[]> open(CubeCache cache, QueryBudget budget);

  /** What it will read, for EXPLAIN. */
  List<String> explain();
}
