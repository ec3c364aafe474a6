/**
 * The build engine that runs on a site's own Spark. This package is the server's side: it starts
 * {@code spark-submit}, and hands the driver one job after another. It uses no class of Spark.
 */
@NullMarked
package io.kylinmr.engine.spark;

import org.jspecify.annotations.NullMarked;
