/**
 * The kinds of measure. Each is a {@link io.kylinmr.cube.cell.MeasureType} and a {@link
 * io.kylinmr.cube.cell.MeasureColumn}, and has one line in {@link
 * io.kylinmr.cube.measure.MeasureTypes}. NULL inputs are ignored, as in SQL.
 */
@NullMarked
package io.kylinmr.cube.measure;

import org.jspecify.annotations.NullMarked;
