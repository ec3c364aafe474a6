package io.kylinmr.spi.task;

import java.util.List;

/**
 * One task's part of a {@link TaskInput}.
 *
 * @param descriptor says to the input's reader what to read
 * @param hosts those that have the data on their own disks
 */
public record Split(String descriptor, long bytes, List<String> hosts) {}
