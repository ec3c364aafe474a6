package io.kylinmr.service.build;

import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.source.StreamSource;
import io.kylinmr.spi.stream.MissingMessagesException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides the offsets that a request to build means. */
record OffsetChoice(DeclaredCube declared, Cube cube, StreamSource.Bounds bounds) {
  /** Empty if the request only continues the cube, and there is nothing new. */
  Optional<OffsetRange> toBuild(
      BuildRequest request, Map<Integer, Long> starts, Map<Integer, Long> ends) {
    OffsetSums sums = OffsetSums.of(request);
    boolean continues = request.start() == null && starts.isEmpty();
    TopicOffsets start = continues ? next() : given("start", sums.start(), starts);
    if (continues) {
      checkNotGrowing();
      if (!request.force()) {
        MissingMessagesException.check(table(), start, bounds);
      }
    }
    TopicOffsets end =
        sums.end() == Long.MAX_VALUE ? latestAfter(start) : given("end", sums.end(), ends);
    if (continues && (start.reaches(end) || start.sum() == end.sum())) {
      // No segment could record the loss, so even a forced build must tell it.
      MissingMessagesException.checkNotCutBack(table(), start, bounds);
      return Optional.empty();
    }
    OffsetRange offsets = new OffsetRange(start, end.withEpochs(bounds.latest().epochs()));
    if (!request.force()) {
      MissingMessagesException.check(table(), offsets, bounds);
    }
    return Optional.of(offsets);
  }

  /** Where the next build starts. */
  TopicOffsets next() {
    return new StreamSegments(cube).end().orElseGet(this::first);
  }

  private TopicOffsets first() {
    TopicOffsets first = bounds.earliest();
    for (Map.Entry<Integer, Long> given : declared.firstOffsets().entrySet()) {
      if (!hasOffset(given.getKey(), given.getValue())) {
        throw new InvalidInputException(
            "The partition_offset_start of cube '%s' is %s, but the topic ends at %s. Correct that field, or remove it."
                .formatted(cube.name(), declared.firstOffsets(), bounds.latest()));
      }
      first = first.with(given.getKey(), given.getValue());
    }
    return first;
  }

  private boolean hasOffset(int partition, long offset) {
    return partition >= 0
        && partition < bounds.latest().offsets().size()
        && offset >= 0
        && offset <= bounds.latest().of(partition);
  }

  /** Were a later segment ready first, the hole before it would get every query refused. */
  private void checkNotGrowing() {
    Optional<Segment> growing = new StreamSegments(cube).growing();
    if (growing.isPresent()) {
      throw new ConflictException(
          "Cannot build cube '%s': job %s holds %s, which come first. Wait for that job, or resume or cancel it."
              .formatted(cube.name(), growing.get().jobId(), growing.get().extent()));
    }
  }

  private TopicOffsets latestAfter(TopicOffsets start) {
    return start.isOfSameTopic(bounds.latest())
        ? start.orLater(bounds.latest())
        : bounds.latest().withBase(start.sum());
  }

  /** A sum does not say how it is made up, unless the cube or the topic has such a position. */
  private TopicOffsets given(String which, long sum, Map<Integer, Long> offsets) {
    if (offsets.isEmpty()) {
      return knownPositions()
          .filter(known -> known.sum() == sum)
          .findFirst()
          .orElseThrow(
              () ->
                  new InvalidInputException(
                          "No segment of cube '%s' starts or ends at the offset %d. Give a number from a segment's name, or each partition's offset."
                              .formatted(cube.name(), sum))
                      .at(which));
    }
    TopicOffsets position =
        new TopicOffsets(
            bounds.latest().topicId(),
            Collections.nCopies(bounds.latest().offsets().size(), 0L),
            base());
    for (Map.Entry<Integer, Long> given : offsets.entrySet()) {
      if (given.getValue() == null || !hasOffset(given.getKey(), given.getValue())) {
        throw new InvalidInputException(
            "The %s offsets %s are not in the topic of %s, which ends at %s. Give others."
                .formatted(which, offsets, table(), bounds.latest()));
      }
      position = position.with(given.getKey(), given.getValue());
    }
    if (position.sum() != sum) {
      throw new InvalidInputException(
          "The %s is %d, but its partitions' offsets give %d. Make them agree."
              .formatted(which, sum, position.sum()));
    }
    return position;
  }

  /** That of the present topic. */
  private long base() {
    Optional<TopicOffsets> end = new StreamSegments(cube).end();
    return end.map(at -> at.isOfSameTopic(bounds.latest()) ? at.base() : at.sum()).orElse(0L);
  }

  /** The likeliest first: one sum may have stood for different positions. */
  private Stream<TopicOffsets> knownPositions() {
    List<Extent> extents = new ArrayList<>();
    cube.segments().forEach(segment -> extents.add(segment.extent()));
    extents.addAll(cube.history().removedOffsets().all());
    extents.addAll(new StreamSegments(cube).missing());
    Stream<TopicOffsets> ofTopic =
        Stream.of(bounds.earliest(), bounds.latest()).map(at -> at.withBase(base()));
    Stream<TopicOffsets> earlier =
        ends(cube.history().retired().stream().map(old -> old.segment().extent()).toList())
            .filter(at -> at.isOfSameTopic(bounds.latest()) && at.base() == base());
    return Stream.of(ends(extents), ofTopic, earlier).flatMap(positions -> positions);
  }

  private static Stream<TopicOffsets> ends(List<Extent> extents) {
    return Extent.offsets(extents).stream().flatMap(it -> Stream.of(it.start(), it.end()));
  }

  private TableName table() {
    return declared.definition().model().fact().name();
  }
}
