package io.kylinmr.server.service;

import io.kylinmr.build.SegmentBuild;
import io.kylinmr.cube.segment.BuildMethod;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.job.JobPlan;
import io.kylinmr.job.JobPlanner;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.Step;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Makes segments of the cube {@code c} that hold only their days of the month. */
final class DayListPlanner implements JobPlanner {
  final Map<String, List<Integer>> tables = new ConcurrentHashMap<>();
  volatile boolean holdsBack;
  volatile boolean isHeld;
  private final CubeRepository cubes;

  DayListPlanner(CubeRepository cubes) {
    this.cubes = cubes;
  }

  /** What a query of these segments would find. */
  List<Integer> daysOf(List<Segment> segments) {
    return segments.stream()
        .flatMap(segment -> tables.getOrDefault(segment.id(), List.of(-1)).stream())
        .toList();
  }

  @Override
  public JobPlan plan(JobRequest request) {
    SegmentBuild build = SegmentBuild.from(request);
    return new JobPlan(
        "",
        List.of(
            new Step("Create", context -> tables.put(build.segmentId(), List.of())),
            new Step("Load", context -> load(build)),
            new Step("Publish", context -> publish(build)),
            new Step("Tidy", context -> {})));
  }

  @Override
  public void discard(JobRequest request) throws IOException {
    SegmentBuild build = SegmentBuild.from(request);
    String id = build.segmentId();
    if (cubes
        .update("c", cube -> build.automatic() ? cube.releaseAutoMerge(id) : cube.release(id))
        .segment(id)
        .isEmpty()) {
      tables.remove(id);
    }
  }

  private void load(SegmentBuild build) throws IOException, InterruptedException {
    try {
      while (holdsBack) {
        isHeld = true;
        Thread.sleep(1);
      }
    } finally {
      isHeld = false;
    }
    tables.put(
        build.segmentId(),
        build.kind() == Operation.Kind.MERGE
            ? daysOf(cubes.get("c").coveredBy(build.extent()))
            : List.of(
                Instant.ofEpochMilli(build.extent().bounds().start())
                    .atZone(ZoneOffset.UTC)
                    .getDayOfMonth()));
  }

  private void publish(SegmentBuild build) throws IOException {
    Segment.Contents contents =
        new Segment.Contents(
            "", "", BuildMethod.INMEM, 0, 0, 1, 0, 1, 0, Map.of(), 1, 1, List.of(), null);
    cubes.update(
        "c",
        cube -> cube.publish(build.segmentId(), contents, build.kind(), "ADMIN").withEnabled(true));
  }
}
