package io.kylinmr.cube.segment;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The cells of one extent. A segment never changes once it is ready.
 *
 * @param id a UUID, from which the names of its files and its table follow
 * @param contents null while it is being built
 */
public record Segment(
    String id, Extent extent, String jobId, long createdAt, @Nullable Contents contents) {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("uuuuMMddHHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

  /**
   * What a build made.
   *
   * @param definition the fingerprint of the definition that it was built with
   * @param table where its cells are stored
   * @param readAt when its snapshots were taken; a merge keeps that of its newest input
   * @param sourceRows rows of the flat table
   * @param factRows rows of the fact table in range, before joins
   * @param addedByJoins the extra rows made by joins that matched a row more than once
   * @param droppedByJoin for the alias of each inner join, the rows that were lost there
   * @param gaps times within its range that were never built, which a forced merge closed over
   * @param messages null unless the segment is of a stream
   */
  public record Contents(
      String definition,
      String table,
      BuildMethod algorithm,
      long builtAt,
      long readAt,
      long sourceRows,
      long sourceBytes,
      long factRows,
      long addedByJoins,
      Map<String, Long> droppedByJoin,
      long cells,
      long bytes,
      List<TimeRange> gaps,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Messages messages) {}

  /**
   * What history remembers of a segment, also after its data is gone.
   *
   * @param times those of a stream's rows
   */
  public record Ref(
      String id,
      Extent extent,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable TimeRange times) {
    public Ref(String id, Extent extent) {
      this(id, extent, null);
    }
  }

  /** Kylin's name for a segment of this extent, where it has one. */
  public static String nameOf(Extent extent) {
    if (extent instanceof OffsetRange offsets) {
      return offsets.start().sum() + "_" + offsets.end().sum();
    }
    if (extent instanceof Untimed untimed) {
      return untimed == Untimed.WHOLE ? "FULL_BUILD" : untimed.name();
    }
    return STAMP.format(Instant.ofEpochMilli(extent.bounds().start()))
        + "_"
        + STAMP.format(Instant.ofEpochMilli(extent.bounds().end()));
  }

  public String name() {
    return nameOf(extent);
  }

  /** Describes a failure to read its files or its table, so that the user knows what to rebuild. */
  public IOException unreadable(IOException cause) {
    String reason = Objects.toString(cause.getMessage(), "").lines().findFirst().orElse("");
    return new IOException(
        "Segment %s (%s), with the id %s, cannot be read. If this lasts, %s. %s: %s"
            .formatted(
                name(),
                extent,
                id,
                extent == Untimed.UNDATED ? "delete it and build the cube" : "refresh its range",
                cause.getClass().getSimpleName(),
                reason),
        cause);
  }

  public boolean isReady() {
    return contents != null;
  }

  /** The same ready segment, with its cells in another table. */
  public Segment storedIn(String table) {
    Contents made = requireNonNull(contents);
    return new Segment(
        id,
        extent,
        jobId,
        createdAt,
        new Contents(
            made.definition(),
            table,
            made.algorithm(),
            made.builtAt(),
            made.readAt(),
            made.sourceRows(),
            made.sourceBytes(),
            made.factRows(),
            made.addedByJoins(),
            made.droppedByJoin(),
            made.cells(),
            made.bytes(),
            made.gaps(),
            made.messages()));
  }

  public Ref ref() {
    return new Ref(id, extent, isStreamed() && isReady() ? messages().times().span() : null);
  }

  static List<Ref> refs(List<Segment> segments) {
    return segments.stream().map(Segment::ref).toList();
  }

  /** The extents whose rows a ready segment has: its own, less any gaps. */
  public List<Extent> built() {
    List<TimeRange> gaps = requireNonNull(contents).gaps();
    return gaps.isEmpty() ? List.of(extent) : List.copyOf(range().minus(gaps));
  }

  public boolean isDated() {
    return extent instanceof TimeRange;
  }

  /** The extent of one that {@link #isDated}. */
  public TimeRange range() {
    return extent.time().orElseThrow();
  }

  public boolean isStreamed() {
    return extent instanceof OffsetRange;
  }

  /** The extent of one that {@link #isStreamed}. */
  public OffsetRange offsets() {
    return (OffsetRange) extent;
  }

  /** Of a ready one that {@link #isStreamed}. */
  public Messages messages() {
    return requireNonNull(requireNonNull(contents).messages());
  }

  /** The ranges of the dated ones among some segments. */
  public static List<TimeRange> ranges(List<Segment> segments) {
    return segments.stream().filter(Segment::isDated).map(Segment::range).toList();
  }

  /** From the start of the first of some dated segments, in order, to the end of the last. */
  public static TimeRange span(List<Segment> segments) {
    return new TimeRange(
        segments.get(0).range().start(), segments.get(segments.size() - 1).range().end());
  }
}
