/**
 * Reads text, ORC and Parquet files into row batches, a column at a time. It needs no running Hive.
 */
@NullMarked
package io.kylinmr.source.files;

import org.jspecify.annotations.NullMarked;
