package io.kylinmr.spi.stream;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.source.StreamSource;

/** A topic no longer has messages that were still to be read. */
public final class MissingMessagesException extends InvalidInputException {
  private static final long serialVersionUID = 1;

  private static final String WAY_OUT =
      " To go on without them, cancel any failed job of the cube and build it with --force. To start over, disable and purge the cube.";

  private MissingMessagesException(String cause) {
    super(cause + WAY_OUT);
  }

  public static MissingMessagesException madeAnew(TableName table) {
    return new MissingMessagesException(
        "The topic of %s has been deleted and made anew, so any messages of the old one that were not yet read are gone."
            .formatted(table));
  }

  /** {@code wanted} is before the partition's earliest offset, or past its latest. */
  public static MissingMessagesException dropped(TableName table, int partition, long wanted) {
    return new MissingMessagesException(
        "The topic of %s has dropped messages that were still to be read: partition %d no longer has offset %d."
            .formatted(table, partition, wanted));
  }

  /** Throws one unless reading can go on from this position. */
  public static void check(TableName table, TopicOffsets from, StreamSource.Bounds bounds) {
    if (!from.isOfSameTopic(bounds.latest())) {
      throw madeAnew(table);
    }
    for (int partition = 0; partition < bounds.latest().offsets().size(); partition++) {
      if (from.of(partition) < bounds.earliest().of(partition)) {
        throw dropped(table, partition, from.of(partition));
      }
    }
  }
}
