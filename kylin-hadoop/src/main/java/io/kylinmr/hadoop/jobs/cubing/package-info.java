/**
 * The cubing jobs. Mappers shuffle blocks under the row key of their first cell; reducers merge
 * them into <em>cuboid files</em>: sequence files of finished blocks, in storage order.
 */
@NullMarked
package io.kylinmr.hadoop.jobs.cubing;

import org.jspecify.annotations.NullMarked;
