package io.kylinmr.service.build;

import com.google.common.collect.Lists;
import io.kylinmr.build.Backlog;
import io.kylinmr.build.CatchUp;
import io.kylinmr.build.Drift;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.job.Job;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.source.FlatTable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Takes in late and undated rows for a build that has no new time to add. */
public record LateRows(SegmentJobs jobs, CubeRepository cubes, Backlog backlog) {

  /** Submits one job, for the last extent that is due. It also builds the earlier ones. */
  public Optional<Job> submit(BuildRequest request) throws IOException, InterruptedException {
    SegmentJobs.Order order = jobs.order(Operation.Kind.REFRESH, request);
    Settings settings = order.cube().settings().overriddenBy(order.settings());
    try (Lease lease = cubes.lease()) {
      Cube cube = lease.get(order.cube().definition().name());
      if (cube.datedSegments().isEmpty()) {
        return Optional.empty();
      }
      FlatTable table =
          FlatTable.of(lease.newId(), order.cube().definition(), Untimed.UNDATED, settings);
      List<Extent> due =
          Drift.appliesTo(table.model())
              ? new Drift(backlog, cube, table, jobs.clock().millis()).due()
              : Lists.transform(
                  backlog.of(
                      cube,
                      table,
                      settings.get(SegmentSettings.LATE_DAYS),
                      StepContext.unwatched()),
                  Backlog.Due::extent);
      Optional<Extent> last =
          due.stream()
              .filter(extent -> cube.jobOn(extent).isEmpty())
              .reduce((earlier, later) -> later);
      return last.isEmpty()
          ? Optional.empty()
          : Optional.of(jobs.submit(order.with(CatchUp.WITH_LATE_ROWS), last.get(), cube));
    }
  }
}
