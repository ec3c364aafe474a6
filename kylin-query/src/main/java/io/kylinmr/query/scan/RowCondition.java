package io.kylinmr.query.scan;

import io.kylinmr.query.columnar.RowFilter;
import java.util.List;

/** A condition on kept rows, which is worked out from the values of its inputs. */
record RowCondition(List<CubeScan.Field> inputs, RowFilter filter) {}
