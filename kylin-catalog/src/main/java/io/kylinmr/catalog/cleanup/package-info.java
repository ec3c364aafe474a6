/** Finds and deletes what no segment, history, reader or job can reach. */
@NullMarked
package io.kylinmr.catalog.cleanup;

import org.jspecify.annotations.NullMarked;
