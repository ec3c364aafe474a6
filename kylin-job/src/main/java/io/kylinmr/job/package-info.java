/**
 * Durable chains of steps, and the scheduler that runs them. Nothing here knows of cubes.
 *
 * <p>{@link Scheduler} is the entry point, and a {@link JobPlanner} gives it each job's steps.
 * Inside, {@code JobStore} keeps the jobs and the queue, {@code Dispatcher} picks what to run,
 * {@code JobExecutor} gives each {@code JobRun} a thread, {@code JobFinalizer} cleans up after a
 * job, and {@code JobRecovery} takes over from dead servers.
 */
@NullMarked
package io.kylinmr.job;

import org.jspecify.annotations.NullMarked;
