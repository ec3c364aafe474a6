package io.kylinmr.api;

import java.util.List;

/**
 * The messages of a cube's stream that could not be read.
 *
 * @param count all of them, also those that are not kept or not on this page
 * @param messages those of the latest segment first
 */
public record BadMessagesResponse(long count, List<Message> messages) {
  /** {@code excerpt} is the message's beginning. */
  public record Message(
      String segment, int partition, long offset, String reason, String excerpt) {}
}
