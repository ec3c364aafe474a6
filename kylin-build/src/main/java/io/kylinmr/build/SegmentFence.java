package io.kylinmr.build;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.SchedulerMembership;
import java.io.IOException;
import java.util.UUID;

/**
 * Moves a job to a new segment id. Neither HDFS, Hive nor HBase can refuse a writer that has lost
 * its lease, but all that a job writes there is named by this id. The reservation moves in a swap
 * of the document that publishing also swaps, so the old run has published by then, or never will.
 */
public record SegmentFence(CubeRepository cubes) implements SchedulerMembership.Fence {
  @Override
  public JobRequest fenceOff(JobRequest request) throws IOException {
    String old = SegmentBuild.from(request).segmentId();
    // Derived, so that whoever repeats this after a crash finds the same one.
    String next = UUID.nameUUIDFromBytes(old.getBytes(UTF_8)).toString();
    Cube moved = cubes.update(request.subject(), cube -> move(cube, old, next));
    return moved.segment(next).isPresent() ? SegmentBuild.withSegment(request, next) : request;
  }

  private static Cube move(Cube cube, String old, String next) {
    return cube.segment(old)
        .filter(held -> !held.isReady())
        .map(held -> new Segment(next, held.extent(), held.jobId(), held.createdAt(), null))
        .map(cube.release(old)::reserve)
        .orElse(cube);
  }
}
