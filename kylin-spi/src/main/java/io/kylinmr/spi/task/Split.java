package io.kylinmr.spi.task;

import java.util.List;

/**
 * One task's part of an {@link TaskInput}.
 *
 * @param text says to the input's reader what to read
 * @param hosts those that have the data on their own disks
 */
public record Split(String text, long bytes, List<String> hosts) {}
