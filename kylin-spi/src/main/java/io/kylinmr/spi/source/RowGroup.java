package io.kylinmr.spi.source;

import io.kylinmr.metadata.model.Extent;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The totals of the source rows that share a partition value.
 *
 * @param extent the time that the value stands for, such as a day; or undated, or whole
 * @param totals one for each measure that was asked for
 */
public record RowGroup(Extent extent, List<@Nullable BigDecimal> totals) {}
