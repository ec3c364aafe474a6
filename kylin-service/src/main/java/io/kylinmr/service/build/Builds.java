package io.kylinmr.service.build;

import io.kylinmr.build.SegmentBuild;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.job.Job;
import io.kylinmr.job.Status;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.StreamSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Turns requests for rows from the source into jobs. */
public record Builds(SegmentJobs jobs, Function<Table, Optional<StreamSource>> streamSources) {
  /** It gets the requests for a cube whose fact table is a stream. */
  public StreamBuilds streams() {
    return new StreamBuilds(jobs, streamSources);
  }

  /**
   * Rounds a bound down to the partition format, as Kylin does, unless a segment ends or starts
   * there.
   */
  public long truncateLikeKylin(String cube, long bound) throws IOException {
    if (streams().isStream(cube)) {
      throw new InvalidInputException(
          "Cube '%s' reads a stream, so its segments go by offsets, not by times. Call build2."
              .formatted(cube));
    }
    DeclaredCube declared = jobs.definitions().cube(cube);
    Partitioning partitioning = declared.definition().model().partitioning();
    if (partitioning == null
        || Segment.ranges(jobs.stateOf(declared).segments()).stream()
            .anyMatch(range -> range.start() == bound || range.end() == bound)) {
      return bound;
    }
    // Checked first, or epoch seconds would pass for a day in January 1970.
    return TimeGranularity.inKylin(partitioning)
        .floor(Times.parse(Long.toString(bound), jobs.clock()));
  }

  /** Queues a new job, or refuses. */
  public Job submit(BuildRequest request) throws IOException {
    return streams().isStream(request.cube())
        ? streams().submit(request, Map.of(), Map.of())
        : submitTimes(request);
  }

  private synchronized Job submitTimes(BuildRequest request) throws IOException {
    SegmentJobs.Order order = jobs.order(Operation.Kind.BUILD, request);
    Cube cube = jobs.stateOf(order.cube());
    Extent extent =
        jobs.ranges(request, order.cube())
            .toBuild(cube)
            .orElseThrow(
                () ->
                    new ConflictException(
                        "Cube '%s' has nothing to build before that end. To rebuild a range, give its start."
                            .formatted(cube.name())));
    return jobs.submit(order, extent, cube);
  }

  /**
   * Like {@link #submit}, but safe to repeat. If the request has no start and its range is already
   * taken, returns the job that is still building it, or nothing.
   *
   * @throws ConflictException if that job has failed or is paused, which a repeat must not hide
   */
  public Optional<Job> submitIfNeeded(BuildRequest request) throws IOException {
    return streams().isStream(request.cube())
        ? streams().submitIfNeeded(request)
        : submitTimesIfNeeded(request);
  }

  private synchronized Optional<Job> submitTimesIfNeeded(BuildRequest request) throws IOException {
    SegmentJobs.Order order = jobs.order(Operation.Kind.BUILD, request);
    Cube cube = jobs.stateOf(order.cube());
    Optional<Extent> range = jobs.ranges(request, order.cube()).toBuild(cube);
    if (range.isPresent()) {
      // A cube without a partition column is always built whole, so a repeat finds its range held.
      Optional<Job> whole =
          range.get().equals(Untimed.WHOLE)
              ? buildsIn(cube, Untimed.WHOLE).stream()
                  .filter(job -> job.status().isActive())
                  .findFirst()
              : Optional.empty();
      return whole.isPresent() ? whole : Optional.of(jobs.submit(order, range.get(), cube));
    }
    long end =
        request.end() == null
            ? Times.today(jobs.clock())
            : Times.parse(request.end(), jobs.clock());
    List<Job> unfinished = buildsIn(cube, new TimeRange(Long.MIN_VALUE, end));
    for (Job job : unfinished) {
      if (job.status() == Status.ERROR || job.status() == Status.STOPPED) {
        throw new ConflictException(
            "%s of cube '%s' is not built: its job %s %s. Resume or cancel that job."
                .formatted(
                    SegmentBuild.from(job.request()).extent(),
                    cube.name(),
                    job.id(),
                    job.status() == Status.ERROR ? "has failed" : "is paused"));
      }
    }
    return unfinished.stream().reduce((earlier, later) -> later);
  }

  /** The unfinished builds in a range. Merges and refreshes are left out, as they add no time. */
  private List<Job> buildsIn(Cube cube, Extent extent) throws IOException {
    List<Job> found = new ArrayList<>();
    for (Segment segment : cube.segments()) {
      if (!segment.isReady() && segment.extent().overlaps(extent)) {
        Job job = jobs.jobOf(segment);
        if (SegmentBuild.from(job.request()).kind() == Operation.Kind.BUILD) {
          found.add(job);
        }
      }
    }
    return found;
  }

  /**
   * Builds whatever the cube lacks of a range, cut at each {@code every} from its start. Returns
   * all jobs that this range waits for, earlier ones too.
   */
  public synchronized List<Job> backfill(BuildRequest request, String every) throws IOException {
    if (streams().isStream(request.cube())) {
      throw new InvalidInputException(
              "Cube '%s' reads a stream, so its segments go by offsets, not by lengths of time. Build it in one piece."
                  .formatted(request.cube()))
          .at("every");
    }
    SegmentLength length = SegmentLength.parse(every);
    SegmentJobs.Order order = jobs.order(Operation.Kind.BUILD, request);
    Cube cube = jobs.stateOf(order.cube());
    List<TimeRange> pieces = jobs.ranges(request, order.cube()).cut(length, cube);
    if (pieces.isEmpty()) {
      return List.of();
    }
    List<Job> all = buildsIn(cube, TimeRange.joined(pieces).get(0));
    all.addAll(submitAll(order, BuildRanges.unbuilt(pieces, cube), cube));
    return all;
  }

  /** A job for each hole between segments. */
  public List<Job> fillHoles(BuildRequest request) throws IOException {
    return streams().isStream(request.cube()) ? streams().fillHoles(request) : fillTimes(request);
  }

  private synchronized List<Job> fillTimes(BuildRequest request) throws IOException {
    SegmentJobs.Order order = jobs.order(Operation.Kind.BUILD, request);
    Cube cube = jobs.stateOf(order.cube());
    return submitAll(order, cube.holes(), cube);
  }

  /** Rebuilds the segments that overlap the request's range, as one segment. */
  public Job refresh(BuildRequest request) throws IOException {
    return streams().isStream(request.cube()) ? streams().refresh(request) : refreshTimes(request);
  }

  private synchronized Job refreshTimes(BuildRequest request) throws IOException {
    SegmentJobs.Order order = jobs.order(Operation.Kind.REFRESH, request);
    Cube cube = jobs.stateOf(order.cube());
    if (order.cube().definition().model().partitioning() != null
        && request.start() == null
        && request.end() == null) {
      throw new InvalidInputException(
          "Say what to refresh of cube '%s', with a start, an end or both. `refresh %1$s --stale` takes what has changed."
              .formatted(cube.name()));
    }
    Extent asked = jobs.ranges(request, order.cube()).toSelect();
    List<Segment> touched =
        cube.readySegments().stream().filter(ready -> ready.extent().overlaps(asked)).toList();
    if (touched.isEmpty()) {
      throw new ConflictException(
          "Cube '%s' has no ready segment in that range to refresh. Build the range instead."
              .formatted(cube.name()));
    }
    return jobs.submit(order, asked instanceof TimeRange ? Segment.span(touched) : asked, cube);
  }

  private List<Job> submitAll(SegmentJobs.Order order, List<TimeRange> ranges, Cube seen)
      throws IOException {
    List<Job> submitted = new ArrayList<>();
    for (TimeRange range : ranges) {
      submitted.add(jobs.submit(order.with(SegmentJobs.BACKFILL), range, seen));
    }
    return submitted;
  }
}
