/**
 * Decodes the top-level columns of Parquet files into vectors, with the values that Hive 4's row
 * reader gives. The library's own readers go a value at a time and are slow to set up for each
 * file, so only its Thrift records and its decoder of deltas are used.
 */
@NullMarked
package io.kylinmr.source.files.parquet;

import org.jspecify.annotations.NullMarked;
