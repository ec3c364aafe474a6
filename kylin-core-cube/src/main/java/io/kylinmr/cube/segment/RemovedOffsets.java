package io.kylinmr.cube.segment;

import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TimeRange;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The offsets that a cube gave up on purpose, and that are therefore no holes.
 *
 * @param deleted by a user. After the last segment, the next build reads them again
 * @param deletedSegments those that had the deleted offsets, for their rows' times
 * @param expired by retention. No build comes back to them unless it is asked to
 * @param expiredTimes those of the rows that expired
 */
public record RemovedOffsets(
    List<OffsetRange> deleted,
    List<Segment.Ref> deletedSegments,
    List<OffsetRange> expired,
    @Nullable TimeRange expiredTimes) {
  public static final RemovedOffsets NONE =
      new RemovedOffsets(List.of(), List.of(), List.of(), null);

  public RemovedOffsets {
    deleted = List.copyOf(deleted);
    deletedSegments = List.copyOf(deletedSegments);
    expired = List.copyOf(expired);
  }

  public List<OffsetRange> all() {
    return plus(deleted, expired);
  }

  RemovedOffsets after(Operation operation) {
    return switch (operation.kind()) {
      case DELETE ->
          new RemovedOffsets(
              plus(deleted, rangesOf(operation.retired())),
              Stream.concat(deletedSegments.stream(), operation.retired().stream())
                  .filter(gone -> gone.extent() instanceof OffsetRange)
                  .toList(),
              expired,
              expiredTimes);
      case RETENTION ->
          new RemovedOffsets(
              deleted,
              deletedSegments,
              plus(expired, rangesOf(operation.retired())),
              timesWith(operation.retired()));
      case PURGE, DROP -> NONE;
      default -> this;
    };
  }

  private @Nullable TimeRange timesWith(List<Segment.Ref> retired) {
    return retired.stream()
        .map(segment -> new EventTimes(segment.times(), false))
        .reduce(new EventTimes(expiredTimes, false), EventTimes::plus)
        .span();
  }

  /**
   * What was built again would be a hole if that build were rolled back. Deleted offsets that the
   * build crosses, as in another topic, are forgotten too: they lie between no two segments.
   */
  RemovedOffsets without(List<Segment.Ref> built) {
    if (deleted.isEmpty()) {
      return this;
    }
    List<OffsetRange> ranges = rangesOf(built);
    List<OffsetRange> still =
        deleted.stream()
            .flatMap(range -> range.minus(ranges).stream())
            .filter(left -> ranges.stream().allMatch(range -> areInLine(left, range)))
            .toList();
    return new RemovedOffsets(
        still,
        deletedSegments.stream()
            .filter(gone -> still.stream().anyMatch(gone.extent()::overlaps))
            .toList(),
        expired,
        expiredTimes);
  }

  private static boolean areInLine(OffsetRange one, OffsetRange other) {
    return !one.overlaps(other)
        && (one.start().reaches(other.start()) || other.start().reaches(one.start()));
  }

  private static List<OffsetRange> plus(List<OffsetRange> some, List<OffsetRange> others) {
    return OffsetRange.joined(Stream.concat(some.stream(), others.stream()).toList());
  }

  private static List<OffsetRange> rangesOf(List<Segment.Ref> segments) {
    return Extent.offsets(segments.stream().map(Segment.Ref::extent).toList());
  }
}
