package io.kylinmr.bench;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.job.Job;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.security.Caller;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;

/** The benchmark's cube, partitioned by when its items were shipped. */
record PartitionedCube(Kylin kylin) {
  private static final String NAME = BenchCube.NAME;
  private static final String USER = Caller.NAME;

  /** {@code format} is how the rows write that time. */
  void define(Path rows, String format) throws IOException, InterruptedException {
    new BenchCube(Workload.TALL, rows)
        .define(
            kylin,
            ", \"partition_desc\": {\"partition_date_column\": \"shipped\", \"partition_date_format\": \"%s\"}"
                .formatted(format));
  }

  static BuildRequest range(LocalDate start, LocalDate end) {
    return new BuildRequest(NAME, start.toString(), end.toString(), false, Map.of(), USER);
  }

  /** Builds only the segments that it lacks. */
  void backfill(BuildRequest range, String every) throws IOException, InterruptedException {
    for (Job job : kylin.builds().backfill(range, every)) {
      BenchJobs.await(kylin, job);
    }
  }

  List<Segment> segments() throws IOException {
    return kylin.cubes().get(NAME).readySegments();
  }

  Totals totalsOfLast() throws IOException {
    return StoredCells.totals(kylin, requireNonNull(Iterables.getLast(segments())));
  }

  void deleteLast() throws IOException {
    String last = requireNonNull(Iterables.getLast(segments())).id();
    kylin.admin().change(NAME, USER, cube -> cube.delete(last, true));
  }

  void rollBack() throws IOException {
    kylin.admin().rollback(NAME, null, USER);
  }
}
