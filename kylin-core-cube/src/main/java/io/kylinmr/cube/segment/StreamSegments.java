package io.kylinmr.cube.segment;

import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TopicOffsets;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A cube's segments that are named by offsets, and what follows from them. */
public record StreamSegments(Cube cube) {
  /** In the order of their offsets. */
  public List<Segment> ready() {
    return cube.segments().stream().filter(one -> one.isStreamed() && one.isReady()).toList();
  }

  /** How far the cube has read: the next build, or a live tail, starts here. */
  public Optional<TopicOffsets> end() {
    return Stream.concat(
            ready().stream().map(Segment::offsets),
            cube.history().removedOffsets().expired().stream())
        .map(OffsetRange::end)
        .max(Comparator.comparingLong(TopicOffsets::sum));
  }

  /** The segment that a job is building past the {@link #end}. */
  public Optional<Segment> growing() {
    long end = end().map(TopicOffsets::sum).orElse(-1L);
    return cube.segments().stream()
        .filter(one -> one.isStreamed() && one.offsets().end().sum() > end)
        .findFirst();
  }

  /** The offsets between its ready segments that are not built, and were not given up. */
  public List<OffsetRange> missing() {
    List<Segment> ready = ready();
    if (ready.isEmpty()) {
      return List.of();
    }
    List<OffsetRange> had = ready.stream().map(Segment::offsets).toList();
    List<OffsetRange> removed = cube.history().removedOffsets().all();
    return new OffsetRange(had.get(0).start(), end().orElseThrow())
        .minus(Stream.concat(had.stream(), removed.stream()).toList());
  }

  /** Those of the {@link #missing} offsets that no job is building. */
  public List<OffsetRange> holes() {
    List<OffsetRange> held =
        cube.segments().stream().filter(Segment::isStreamed).map(Segment::offsets).toList();
    return missing().stream().flatMap(gap -> gap.minus(held).stream()).toList();
  }
}
