package io.kylinmr.cube.segment;

import java.util.List;
import java.util.stream.Collectors;

/** Keeps auto-merge or retention from doing again what an operator has undone or cancelled. */
public record Hold(Reason reason, List<Segment.Ref> segments) {
  /** Every reason stops auto-merge. RETENTION_UNDONE also stops retention. */
  public enum Reason {
    MERGE_CANCELLED,
    MERGE_UNDONE,
    RETENTION_UNDONE
  }

  /** A merge's hold lasts while all its segments are ready. Retention's applies to each alone. */
  boolean covers(Segment segment, List<Segment> ready) {
    return segments.contains(segment.ref())
        && (reason == Reason.RETENTION_UNDONE || areAllAmong(ready));
  }

  boolean canApplyTo(List<Segment> stored) {
    return reason == Reason.RETENTION_UNDONE
        ? stored.stream().map(Segment::ref).anyMatch(segments::contains)
        : areAllAmong(stored);
  }

  private boolean areAllAmong(List<Segment> others) {
    return others.stream().map(Segment::ref).collect(Collectors.toSet()).containsAll(segments);
  }
}
