/** A cluster's Hive: its metastore service, its warehouse on HDFS, and jobs on YARN. */
@NullMarked
package io.kylinmr.hive.cluster;

import org.jspecify.annotations.NullMarked;
