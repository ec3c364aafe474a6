package io.kylinmr.spi.source;

/**
 * A plan to read the source's own files, in place of a flat table.
 *
 * @param rows an estimate, which is 0 only if there are none
 * @param bytes the size of the files
 */
public record DirectReading(long rows, long bytes) {}
