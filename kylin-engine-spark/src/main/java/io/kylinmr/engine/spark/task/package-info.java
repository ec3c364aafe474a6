/** Runs a job's mappers and reducers in Spark's tasks, among the server's own libraries. */
@NullMarked
package io.kylinmr.engine.spark.task;

import org.jspecify.annotations.NullMarked;
