package io.kylinmr.cli.output;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.kylinmr.api.SegmentRange;
import io.kylinmr.api.SegmentResponse;
import io.kylinmr.api.SegmentsResponse.Checked;
import io.kylinmr.cli.output.Rows.Quantity;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Segments in columns and in words. */
public final class SegmentView {
  private static final int MOST_LISTED = 5;
  private static final Quantity BLANK = new Quantity(0, "");

  private record Line(SegmentRange range, List<Object> cells) {}

  private SegmentView() {}

  public static Rows rows(List<Checked> segments, List<SegmentRange> holes) {
    List<Line> lines = new ArrayList<>();
    segments.forEach(each -> lines.add(new Line(each.segment().extent(), cells(each))));
    for (SegmentRange hole : holes) {
      lines.add(new Line(hole, List.of("", hole.text(), "HOLE", BLANK, BLANK, BLANK, "", "")));
    }
    lines.sort(Comparator.comparingLong(line -> position(line.range())));
    Rows rows = new Rows("segment", "range", "status", "rows", "cells", "size", "job", "note");
    lines.forEach(line -> rows.add(line.cells().toArray()));
    return rows;
  }

  /** The first few of some ranges. */
  public static String ranges(List<SegmentRange> ranges) {
    return ranges.stream()
            .sorted(Comparator.comparingLong(SegmentView::position))
            .limit(MOST_LISTED)
            .map(SegmentRange::text)
            .collect(joining(", "))
        + (ranges.size() > MOST_LISTED ? " and " + (ranges.size() - MOST_LISTED) + " more" : "");
  }

  private static long position(SegmentRange range) {
    return range.name().equals("UNDATED")
        ? Long.MAX_VALUE
        : requireNonNullElse(range.offsetStart(), range.start());
  }

  private static List<Object> cells(Checked checked) {
    SegmentResponse segment = checked.segment();
    SegmentResponse.Stored stored = segment.storedOrEmpty();
    List<String> marks = new ArrayList<>();
    if ("rewritable".equals(checked.definition())) {
      marks.add("outdated: optimize rewrites it");
    } else if ("needs_kept_rows".equals(checked.definition())) {
      marks.add("outdated: optimize rebuilds it from its kept rows");
    } else if ("needs_source".equals(checked.definition())) {
      marks.add("outdated: optimize rebuilds it from the source");
    }
    if (checked.stale() != null) {
      checked.stale().forEach(reason -> marks.add("stale: " + reason));
    }

    if ("ERROR".equals(checked.jobStatus())) {
      marks.add("its job has failed");
    } else if ("STOPPED".equals(checked.jobStatus())) {
      marks.add("its job is paused");
    }
    stored
        .droppedByJoin()
        .forEach(
            (alias, rows) -> {
              if (rows > 0) {
                marks.add("the join to %s dropped %s".formatted(alias, Units.count(rows, "row")));
              }
            });
    SegmentResponse.Messages messages = stored.messages();
    if (messages != null) {
      marks.addAll(notesOn(messages, segment.extent()));
    }
    if (!stored.gaps().isEmpty()) {
      marks.add("never built: " + ranges(stored.gaps()));
    }
    return List.of(
        segment.extent().name(),
        segment.extent().text(),
        segment.status(),
        Quantity.count(segment.inputRecords()),
        Quantity.count(stored.cells()),
        Quantity.bytes(stored.sizeBytes()),
        segment.lastBuildJobId(),
        String.join("; ", marks));
  }

  private static List<String> notesOn(SegmentResponse.Messages messages, SegmentRange range) {
    List<String> notes = new ArrayList<>();
    if (range.end() < Long.MAX_VALUE) {
      notes.add("times [%s, %s)".formatted(eventTime(range.start()), eventTime(range.end())));
    }
    if (messages.bad() > 0) {
      notes.add(Units.count(messages.bad(), "bad message"));
    }
    if (messages.lostOffsets() > 0) {
      notes.add(Units.count(messages.lostOffsets(), "offset") + " dropped before the build");
    }
    return notes;
  }

  /** Partition times have no zone. */
  private static String eventTime(long millis) {
    return Instant.ofEpochMilli(millis)
        .toString()
        .replaceFirst("(T00:00:00)?Z", "")
        .replace('T', ' ');
  }
}
