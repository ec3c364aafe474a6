/**
 * A database's tables as a source. All reading is in read-only transactions. Where the database can
 * share one's snapshot, tasks read ranges of the fact table under it; elsewhere the server reads
 * all of a build's tables in one. No exception of a driver leaves this package, as it may quote the
 * URL.
 */
@NullMarked
package io.kylinmr.source.jdbc;

import org.jspecify.annotations.NullMarked;
