package io.kylinmr.cube.measure;

import org.jspecify.annotations.Nullable;

/**
 * One cell of an EXTENDED_COLUMN measure.
 *
 * @param single whether all the cell's rows have one value, NULL counting as a value; if not,
 *     {@code value} is null
 */
public record ExtendedColumnValue(@Nullable Object value, boolean single) {}
