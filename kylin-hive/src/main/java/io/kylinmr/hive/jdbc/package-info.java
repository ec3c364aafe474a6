/**
 * A cluster's HiveServer2, which runs statements in place of the compiler in this process. Tables
 * are still described by the metastore, and read from their files.
 */
@NullMarked
package io.kylinmr.hive.jdbc;

import org.jspecify.annotations.NullMarked;
