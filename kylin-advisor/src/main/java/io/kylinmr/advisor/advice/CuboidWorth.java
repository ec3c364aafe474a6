package io.kylinmr.advisor.advice;

import io.kylinmr.advisor.estimate.UnitCosts;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.metadata.model.ColumnRef;
import java.util.Collection;
import java.util.Set;

/** When a cuboid is worth its bytes, beside reading the rows themselves. */
public record CuboidWorth(RowSample sample) {
  private static final double INSTANT_SHARE = 0.01;
  private static final double WORTHWHILE_SHARE = 0.25;

  /** Whether it is a block, or a hundredth of the rows. */
  public boolean isInstant(Collection<ColumnRef> columns) {
    return isWithin(columns, INSTANT_SHARE);
  }

  /** Whether it at least spares a query three quarters of the rows. */
  public boolean isWorthwhile(Collection<ColumnRef> columns) {
    return isWithin(columns, WORTHWHILE_SHARE);
  }

  /** Whether more columns leave a cuboid instant, or at most double it. */
  public boolean growsLittle(Set<ColumnRef> before, Set<ColumnRef> after) {
    return isInstant(after) || sample.distinct(after) <= 2 * sample.distinct(before);
  }

  private boolean isWithin(Collection<ColumnRef> columns, double share) {
    return sample.distinct(columns) <= Math.max(UnitCosts.BLOCK_CELLS, share * sample.sourceRows());
  }
}
