/** Plans to read tables' text and ORC files without a flat table, where that gives Hive's rows. */
@NullMarked
package io.kylinmr.source.hive.direct;

import org.jspecify.annotations.NullMarked;
