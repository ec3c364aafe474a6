package io.kylinmr.bench;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.segment.Segment;
import io.kylinmr.job.Job;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.security.Caller;
import java.io.IOException;
import java.util.Map;

/** Asks for jobs and waits for them, in an installation in this process. */
final class BenchJobs {
  private BenchJobs() {}

  static BuildRequest wholeOf(String cube) {
    return new BuildRequest(cube, null, null, false, Map.of(), Caller.NAME);
  }

  static void await(Kylin kylin, Job submitted) throws IOException, InterruptedException {
    Job job = kylin.jobs().await(submitted.id());
    if (job.failure() != null) {
      throw new IOException(job.failure().message());
    }
  }

  static Segment.Contents build(Kylin kylin, String cube) throws IOException, InterruptedException {
    await(kylin, kylin.builds().submit(wholeOf(cube)));
    return onlySegment(kylin, cube);
  }

  static Segment.Contents optimize(Kylin kylin, String cube)
      throws IOException, InterruptedException {
    await(kylin, kylin.optimizations().submit(wholeOf(cube)).orElseThrow());
    return onlySegment(kylin, cube);
  }

  private static Segment.Contents onlySegment(Kylin kylin, String cube) throws IOException {
    return requireNonNull(kylin.cubes().get(cube).readySegments().get(0).contents());
  }
}
