/** Runs MapReduce jobs, hands their tasks what they need, and brings a failed task's cause back. */
@NullMarked
package io.kylinmr.engine.mr.task;

import org.jspecify.annotations.NullMarked;
