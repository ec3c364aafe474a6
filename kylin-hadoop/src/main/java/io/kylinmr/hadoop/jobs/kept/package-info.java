/**
 * The jobs of kept rows. In a build, the distinct-columns mappers sort and encode them, since they
 * have the values at hand, and a small job copies their blocks into files for storage. A merge
 * reads the stored ones and sorts them again. Neither needs a shuffle.
 */
@NullMarked
package io.kylinmr.hadoop.jobs.kept;

import org.jspecify.annotations.NullMarked;
