package io.kylinmr.spi.source;

import io.kylinmr.metadata.type.ColumnVector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some of the rows that a build would read. Each fact row has the same chance, wherever it lies,
 * and the same table gives the same sample.
 *
 * @param rows boxed as {@link ColumnVector} has them
 * @param fraction that chance
 */
public record SourceSample(List<List<@Nullable Object>> rows, double fraction) {}
