package io.kylinmr.spi.source;

import io.kylinmr.cube.stored.BadMessage;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.type.RowBatch;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Gives one thread a topic's committed messages as rows, each once. An interrupt stops it. */
public interface MessageReader extends Closeable {
  /**
   * All the messages between the previous batch's offsets and its own. Each is a row or is bad.
   *
   * @param rows the reader's one batch, filled again. It has {@link StreamSource#columnsOf}, with
   *     the cube's null strings as NULL. The caller may drop rows from it
   * @param reached also moves past offsets without a message. It keeps the base of the start
   */
  record Batch(RowBatch rows, List<BadMessage> bad, TopicOffsets reached) {}

  /**
   * Returns as soon as there is any message, and otherwise after this time without one.
   *
   * <p>It throws a {@code MissingMessagesException} rather than skip what the topic no longer has.
   */
  Batch poll(Duration wait) throws IOException, InterruptedException;

  /** The message of a row, by its place in the last batch as that was given. */
  BadMessage asBad(int row, String reason);

  /** How many of the last batch's messages, bad ones too, lie before a position. */
  int countBefore(TopicOffsets position);
}
