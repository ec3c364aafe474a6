/** Runs jobs, hands their tasks what they need, and brings a failed task's cause back. */
@NullMarked
package io.kylinmr.hadoop.jobs.task;

import org.jspecify.annotations.NullMarked;
