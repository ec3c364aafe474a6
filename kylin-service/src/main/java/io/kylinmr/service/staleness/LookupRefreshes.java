package io.kylinmr.service.staleness;

import com.google.common.collect.Lists;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.job.Job;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.build.SegmentJobs;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Starts the job that takes new snapshots of a cube's lookups, and reads no facts. */
record LookupRefreshes(SegmentJobs jobs, SegmentDefinitions stored) {

  /** Like a build, it takes all the lookups, so {@code table} need only be one of them. */
  Job submit(BuildRequest request, @Nullable String table) throws IOException {
    SegmentJobs.Order order = jobs.order(Operation.Kind.REFRESH_LOOKUP, request);
    Model model = order.cube().definition().model();
    List<TableName> lookups = model.lookups().keySet().stream().map(Table::name).toList();
    if (lookups.isEmpty()) {
      throw new InvalidInputException(
          "Cube '%s' has no lookup table, so it has no snapshot to refresh."
              .formatted(request.cube()));
    }
    if (table != null && !lookups.contains(TableName.parse(table))) {
      throw new InvalidInputException(
          "%s is not a lookup of cube '%s'. Name one of %s."
              .formatted(table, request.cube(), lookups));
    }
    return submit(order, jobs.stateOf(order.cube()));
  }

  Job submit(SegmentJobs.Order order, Cube cube) throws IOException {
    Set<Table> tables =
        cube.readySegments().stream()
            .max(Comparator.comparingLong(CubeSnapshots::readAt))
            .map(this::lookupsOf)
            .filter(held -> !held.isEmpty())
            .orElseThrow(
                () ->
                    new ConflictException(
                        "Cube '%s' has no segment with a snapshot to refresh. Build one first."
                            .formatted(cube.name())));
    // Any segment with the same lookup columns can hold the snapshots. Prefer the newest, which
    // retention drops last, and avoid the undated one, which builds need.
    List<Segment> candidates =
        Lists.reverse(cube.readySegments()).stream()
            .filter(segment -> lookupsOf(segment).equals(tables))
            .sorted(Comparator.comparing(segment -> segment.extent() == Untimed.UNDATED))
            .toList();
    Segment holder =
        candidates.stream()
            .filter(segment -> cube.jobOn(segment.extent()).isEmpty())
            .findFirst()
            .orElse(candidates.get(0));
    return jobs.submit(order, holder.extent(), cube);
  }

  private Set<Table> lookupsOf(Segment segment) {
    return stored.of(segment).model().lookups().keySet();
  }
}
