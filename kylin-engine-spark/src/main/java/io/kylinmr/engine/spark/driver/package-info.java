/**
 * The Spark application. Spark's class loader gets this package alone, so it may use only Spark and
 * the JDK. All our other classes and libraries are in a loader of their own, behind {@link
 * io.kylinmr.engine.spark.driver.JobTasks}.
 */
@NullMarked
package io.kylinmr.engine.spark.driver;

import org.jspecify.annotations.NullMarked;
