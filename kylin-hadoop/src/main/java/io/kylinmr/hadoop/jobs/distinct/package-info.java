/**
 * The fact-distinct-columns job: one pass over the flat table that finds the values of every key
 * column, counts every cuboid and samples the row keys. Reducers share the counters, and the
 * columns' values by a hash.
 */
@NullMarked
package io.kylinmr.hadoop.jobs.distinct;

import org.jspecify.annotations.NullMarked;
