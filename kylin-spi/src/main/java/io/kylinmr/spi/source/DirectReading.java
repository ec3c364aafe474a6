package io.kylinmr.spi.source;

import io.kylinmr.metadata.model.Formula;
import org.jspecify.annotations.Nullable;

/**
 * A plan to read the source's own files, in place of a flat table.
 *
 * @param rows an estimate, which is 0 only if there are none
 * @param bytes the size of the files
 * @param filter what the joined rows must meet; null if the files need no filter
 */
public record DirectReading(long rows, long bytes, @Nullable Formula filter) {}
