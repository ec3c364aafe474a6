/** Finds the segments and snapshots whose source has changed, and refreshes them. */
@NullMarked
package io.kylinmr.service.staleness;

import org.jspecify.annotations.NullMarked;
