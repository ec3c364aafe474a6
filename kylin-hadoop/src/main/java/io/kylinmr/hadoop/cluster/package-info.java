/**
 * HDFS and YARN, as a site's configuration files describe them. Nothing is installed on the nodes:
 * jobs bring their jars and their JVM options. Every application is tagged with its owner and its
 * attempt, so a later server can find it without having stored its id.
 */
@NullMarked
package io.kylinmr.hadoop.cluster;

import org.jspecify.annotations.NullMarked;
