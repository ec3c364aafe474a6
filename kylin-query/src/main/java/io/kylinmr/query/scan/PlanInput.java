package io.kylinmr.query.scan;

import io.kylinmr.query.columnar.Operator;
import java.util.List;

/** A leaf of a plan: what to read of a cube or a lookup table. It is immutable. */
public interface PlanInput {
  /** Its rows for one execution. */
  Operator open(CubeCache cache);

  /** What it will read, for EXPLAIN. */
  List<String> explain();
}
