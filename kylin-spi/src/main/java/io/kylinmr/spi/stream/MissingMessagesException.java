package io.kylinmr.spi.stream;

import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.source.StreamSource;
import java.util.List;

/** A topic no longer has messages that were still to be read. */
public final class MissingMessagesException extends InvalidInputException {
  private static final long serialVersionUID = 1;

  private static final String WAY_OUT =
      " To go on without them, cancel any failed job of the cube and run `build` with `--force`. To start over, disable and purge the cube.";

  private MissingMessagesException(String message) {
    super(message);
  }

  public static MissingMessagesException madeAnew(TableName table) {
    return new MissingMessagesException(
        "The topic of %s has been deleted and made anew, so any messages of the old one that were not yet read are gone."
                .formatted(table)
            + WAY_OUT);
  }

  /** {@code wanted} is before the partition's earliest offset, or past its latest. */
  public static MissingMessagesException dropped(TableName table, int partition, long wanted) {
    return new MissingMessagesException(
        "The topic of %s has dropped messages that were still to be read: partition %d no longer has offset %d."
                .formatted(table, partition, wanted)
            + WAY_OUT);
  }

  /** A topic lacks so many of the messages that a live tail has shown. */
  public static MissingMessagesException shown(TableName table, long lacking) {
    return new MissingMessagesException(
        ("The topic of %s no longer has %,d of the messages that answers have had, as after compaction."
                    + " If the cube's definition has just changed, change it back until the tail is handed over.")
                .formatted(table, lacking)
            + WAY_OUT);
  }

  /** A live stream had read a partition up to {@code reached} when it was cut to {@code kept}. */
  public static MissingMessagesException cutUnderStream(
      TableName table, int partition, long kept, long reached) {
    return new MissingMessagesException(
        ("The topic of %s has been cut back: partition %d went back to offset %d, but the cube has read it up to %d, so the new messages with those offsets would be passed by."
                + " To count them, stop the stream, remove any segments that reach past offset %3$d with `delete-segment`, and start it again."
                + " To keep those segments, run `build` with `--force` instead of removing them.")
            .formatted(table, partition, kept, reached));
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
    checkNotCutBack(table, from, bounds);
  }

  /** Throws one if a partition went back before this position, as when a broker lost its disk. */
  public static void checkNotCutBack(
      TableName table, TopicOffsets from, StreamSource.Bounds bounds) {
    for (int partition = 0; partition < from.offsets().size(); partition++) {
      long reused = bounds.shortOf(from, partition);
      if (reused > 0) {
        throw new MissingMessagesException(
            ("The topic of %s has been cut back: partition %d went back to offset %d, but the cube has read it up to %d, so its next %,d messages from there would be passed by."
                    + " To count them, remove the segments that reach past offset %3$d with `delete-segment`, and build again."
                    + " To go on without them, run `build` with `--force` when the topic has other new messages.")
                .formatted(
                    table, partition, from.of(partition) - reused, from.of(partition), reused));
      }
    }
  }

  /** Throws one unless the topic has all of a range. */
  public static void check(TableName table, OffsetRange range, StreamSource.Bounds bounds) {
    if (!range.start().isOfSameTopic(bounds.latest())) {
      throw madeAnew(table);
    }
    for (int partition = 0; partition < range.end().offsets().size(); partition++) {
      long start = range.start().of(partition);
      long end = range.end().of(partition);
      if (start < end && start < bounds.earliest().of(partition)) {
        throw dropped(table, partition, start);
      } else if (start < end && end > bounds.latest().of(partition)) {
        throw dropped(table, partition, end - 1);
      }
    }
  }

  /** Whether the topic still has all the offsets that some segments have read of their extent. */
  public static boolean canRebuild(
      OffsetRange extent, List<Segment> replaced, StreamSource.Bounds bounds) {
    long lost = replaced.stream().mapToLong(old -> old.messages().lost()).sum();
    return bounds.partOf(extent).map(OffsetRange::length).orElse(0L) >= extent.length() - lost;
  }

  public static void checkRebuild(
      String cube, OffsetRange extent, List<Segment> replaced, StreamSource.Bounds bounds) {
    if (!canRebuild(extent, replaced, bounds)) {
      throw inRebuild(cube, extent, "The topic no longer has all those offsets");
    }
  }

  public static MissingMessagesException inRebuild(String cube, OffsetRange extent, String cause) {
    return new MissingMessagesException(
        "Rebuilding %s of cube '%s' would lose rows. %s. To keep them, cancel any such job; to rebuild from what is left, then start it with `--force`."
            .formatted(extent, cube, cause));
  }
}
