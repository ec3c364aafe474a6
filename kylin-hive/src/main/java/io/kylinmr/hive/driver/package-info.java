/**
 * Hive's own compiler and driver, run inside this process with no HiveServer2 and no child process.
 * Where the metastore is and where the jobs run is left to the two runtimes.
 */
@NullMarked
package io.kylinmr.hive.driver;

import org.jspecify.annotations.NullMarked;
