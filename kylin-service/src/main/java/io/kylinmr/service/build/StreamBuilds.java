package io.kylinmr.service.build;

import io.kylinmr.build.SegmentBuild;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.ShownMessages;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.job.Job;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.Interrupts;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.StreamSource;
import io.kylinmr.spi.stream.MissingMessagesException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Turns requests for a stream's messages into jobs. A request's start and end are {@link
 * OffsetSums}. It holds no lock while it asks a broker: of two that want the same offsets, the
 * reservation refuses one.
 *
 * @param sources gives the source of a table that is a stream
 */
public record StreamBuilds(SegmentJobs jobs, Function<Table, Optional<StreamSource>> sources) {
  public boolean isStream(String cube) throws IOException {
    return sources.apply(factOf(jobs.definitions().cube(cube))).isPresent();
  }

  public void checkIsStream(String cube) throws IOException {
    if (!isStream(cube)) {
      throw new InvalidInputException(
          "Cube '%s' has no offsets or messages, since its fact table is no stream."
              .formatted(cube));
    }
  }

  /** What the cube's topic has now, and any cuts before the cube's end. */
  public StreamSource.Bounds bounds(String cube) throws IOException {
    checkIsStream(cube);
    DeclaredCube declared = jobs.definitions().cube(cube);
    return bounds(factOf(declared), new StreamSegments(jobs.stateOf(declared)).end());
  }

  private StreamSource.Bounds bounds(Table fact, Optional<TopicOffsets> read) throws IOException {
    try {
      return sources.apply(fact).orElseThrow().bounds(fact, read);
    } catch (InterruptedException e) {
      throw Interrupts.asIoException("Stopped while asking for the offsets of " + fact.name());
    }
  }

  /** Where the cube's ready segments end, or else where its first is to start. */
  public TopicOffsets start(String cube) throws IOException {
    DeclaredCube declared = jobs.definitions().cube(cube);
    Cube state = jobs.stateOf(declared);
    Optional<TopicOffsets> end = new StreamSegments(state).end();
    return end.isPresent() ? end.get() : new OffsetChoice(declared, state, bounds(cube)).next();
  }

  /** Builds exactly these offsets, which must go on from the cube's last, ready or not. */
  public Job submit(BuildRequest request, OffsetRange offsets, Map<String, String> parameters)
      throws IOException {
    SegmentJobs.Order order = jobs.order(Operation.Kind.BUILD, request).with(parameters);
    Cube cube = jobs.stateOf(order.cube());
    if (new StreamSegments(cube).end().isPresent()
        && !new StreamSegments(cube).end().orElseThrow().isAt(offsets.start())
        && cube.segments().stream()
            .noneMatch(one -> one.isStreamed() && one.offsets().end().isAt(offsets.start()))) {
      throw new ConflictException(
          "Cannot build %s of cube '%s': its segments do not end there. Look at them, and try again."
              .formatted(offsets, cube.name()));
    }
    return submitNew(order, offsets, cube);
  }

  /**
   * Builds the request's offsets, by default all that are new, or those that a live tail has shown.
   *
   * @param starts by partition; empty unless the request's start must add up from them
   * @param ends likewise
   */
  public Job submit(BuildRequest request, Map<Integer, Long> starts, Map<Integer, Long> ends)
      throws IOException {
    return submitIfAny(request, starts, ends)
        .orElseThrow(
            () ->
                new ConflictException(
                    "Cube '%s' has nothing to build: its topic has no new messages."
                        .formatted(request.cube())));
  }

  /** Safe to repeat: gives the job that is reading the new messages already, or nothing. */
  Optional<Job> submitIfNeeded(BuildRequest request) throws IOException {
    Optional<Segment> growing = new StreamSegments(stateOf(request)).growing();
    if (request.start() == null && growing.isPresent()) {
      Job job = jobs.jobOf(growing.get());
      if (job.status().isActive()) {
        return Optional.of(job);
      }
    }
    return submitIfAny(request, Map.of(), Map.of());
  }

  private Optional<Job> submitIfAny(
      BuildRequest request, Map<Integer, Long> starts, Map<Integer, Long> ends) throws IOException {
    SegmentJobs.Order order = jobs.order(Operation.Kind.BUILD, request);
    // Read before the bounds, so that none of its segments ends past them.
    Cube cube = jobs.stateOf(order.cube());
    ShownMessages shown = shownAfter(order.cube(), cube, request.force()).orElse(null);
    if (shown != null
        && request.start() == null
        && starts.isEmpty()
        && OffsetSums.of(request).end() == Long.MAX_VALUE) {
      // Only a job of exactly these offsets can check their count, and take them from the tail.
      Map<String, String> count = Map.of(SegmentBuild.TAIL_MESSAGES, Long.toString(shown.count()));
      return Optional.of(submitNew(order.with(count), shown.offsets(), cube));
    }
    OffsetChoice choice = new OffsetChoice(order.cube(), cube, bounds(request.cube()));
    Optional<OffsetRange> offsets = choice.toBuild(request, starts, ends);
    if (shown != null && offsets.filter(shown.offsets()::overlaps).isPresent()) {
      throw new ConflictException(
          "Cannot build %s of cube '%s': its live tail has some of them. Run `build` without a start or an end, or stop the stream."
              .formatted(offsets.get(), cube.name()));
    }
    return offsets.isEmpty()
        ? Optional.empty()
        : Optional.of(submitNew(order, offsets.get(), cube));
  }

  /**
   * What answers have had after the cube's end, unless those offsets are other messages' now.
   *
   * @param force leaves them out too if some are dropped, since that is counted by offsets
   */
  public Optional<ShownMessages> shownAfter(DeclaredCube declared, Cube cube, boolean force)
      throws IOException {
    Optional<ShownMessages> stored = jobs.cubes().shown(cube.name()).get();
    ShownMessages shown =
        stored
            .flatMap(all -> new StreamSegments(cube).end().flatMap(end -> all.from(end, cube)))
            .orElse(null);
    if (shown == null) {
      return Optional.empty();
    }
    StreamSource.Bounds bounds = bounds(factOf(declared), Optional.of(shown.end()));
    return shown.end().isOfSameTopic(bounds.latest())
            && bounds.cutBefore(shown.end()).isEmpty()
            && (!force || shown.start().reaches(bounds.earliest()))
        ? Optional.of(shown)
        : Optional.empty();
  }

  private Job submitNew(SegmentJobs.Order order, OffsetRange offsets, Cube cube)
      throws IOException {

    for (Segment ready : cube.readySegments()) {
      if (!ready.isStreamed()) {
        throw new ConflictException(
            "Cube '%s' has segments from before its fact table was a stream. Disable and purge it first."
                .formatted(cube.name()));
      } else if (ready.extent().overlaps(offsets)) {
        throw new ConflictException(
            "Cannot build %s of cube '%s': its segment %s has some of them. To read those again, run `refresh %2$s --start %d --end %d`."
                .formatted(
                    offsets,
                    cube.name(),
                    ready.name(),
                    ready.offsets().start().sum(),
                    ready.offsets().end().sum()));
      }
    }
    return jobs.submit(order, offsets, cube);
  }

  /** A job for each hole, but not for one whose messages are gone, unless that is forced. */
  List<Job> fillHoles(BuildRequest request) throws IOException {
    SegmentJobs.Order order = jobs.order(Operation.Kind.BUILD, request);
    Cube cube = jobs.stateOf(order.cube());
    StreamSource.Bounds bounds = bounds(request.cube());
    List<Job> submitted = new ArrayList<>();
    for (OffsetRange hole : new StreamSegments(cube).holes()) {
      if (request.force() || bounds.partOf(hole).filter(it -> it.contains(hole)).isPresent()) {
        submitted.add(submitNew(order, hole, cube));
      }
    }
    return submitted;
  }

  /** Rebuilds the segments that have any of the request's offsets, as one segment. */
  Job refresh(BuildRequest request) throws IOException {
    SegmentJobs.Order order = jobs.order(Operation.Kind.REFRESH, request);
    Cube cube = jobs.stateOf(order.cube());
    if (request.start() == null && request.end() == null) {
      throw new InvalidInputException(
          "Say which offsets of cube '%s' to refresh, with a start, an end or both."
              .formatted(cube.name()));
    }
    List<Segment> touched =
        new StreamSegments(cube).ready().stream().filter(OffsetSums.of(request)::touches).toList();
    if (touched.isEmpty()) {
      throw new ConflictException(
          "Cube '%s' has no ready segment with those offsets. `segments %1$s` lists them."
              .formatted(cube.name()));
    }
    OffsetRange offsets = OffsetSums.unbrokenSpan(cube, touched, "refresh");
    if (!request.force()) {
      MissingMessagesException.checkRebuild(cube.name(), offsets, touched, bounds(cube.name()));
    }
    return jobs.submit(order, offsets, cube);
  }

  private Cube stateOf(BuildRequest request) throws IOException {
    return jobs.stateOf(jobs.definitions().cube(request.cube()));
  }

  private static Table factOf(DeclaredCube cube) {
    return cube.definition().model().fact();
  }
}
