/** Writes the Hive SQL that selects a model's rows, once its tables have been checked. */
@NullMarked
package io.kylinmr.source.hive.sql;

import org.jspecify.annotations.NullMarked;
