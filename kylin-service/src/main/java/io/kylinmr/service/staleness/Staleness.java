package io.kylinmr.service.staleness;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.kylinmr.build.SegmentBuild;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.job.Job;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.build.SegmentJobs;
import io.kylinmr.service.table.SchemaChanges;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.source.SourceCatalog;
import io.kylinmr.spi.source.SourceVersions;
import io.kylinmr.spi.source.SourceVersions.Change;
import io.kylinmr.spi.source.StreamSource;
import io.kylinmr.spi.stream.MissingMessagesException;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the segments whose source has changed since they were built, and refreshes them. */
public final class Staleness {
  /** The parameter of a job that says what has changed in the source. */
  public static final String REASON = "reason";

  private static final Logger LOG = LoggerFactory.getLogger(Staleness.class);

  /**
   * What a comparison with the source found.
   *
   * @param changes by segment id; empty for a fresh segment, and missing where it is unknown
   * @param expired the ids of the stale segments that only a forced refresh takes
   * @param notes what could not be checked, which snapshots are behind, and where Hive's schema no
   *     longer fits
   */
  public record Report(
      Map<String, List<String>> changes, Set<String> expired, List<String> notes) {}

  private final Catalog catalog;
  private final CubeRepository cubes;
  private final Workspace workspace;
  private final SourceCatalog tables;
  private final Source source;
  private final SegmentJobs jobs;
  private final LookupChanges lookups;
  private final LookupRefreshes lookupRefreshes;

  public Staleness(
      Catalog catalog,
      CubeRepository cubes,
      Workspace workspace,
      SourceCatalog tables,
      Source source,
      SegmentJobs jobs) {
    this.catalog = catalog;
    this.cubes = cubes;
    this.workspace = workspace;
    this.tables = tables;
    this.source = source;
    this.jobs = jobs;
    lookups = new LookupChanges(source, workspace);
    lookupRefreshes = new LookupRefreshes(jobs, workspace.definitions());
  }

  /**
   * A failure of the source becomes a note, not an exception. The caller holds a lease on {@code
   * cube}.
   */
  public Report report(DeclaredCube declared, Cube cube) throws InterruptedException {
    Set<String> notes = new LinkedHashSet<>();
    Map<String, List<String>> changes = Map.of();
    Set<String> expired = Set.of();
    // A cube that was never built is no reason to start Hive.
    if (!cube.segments().isEmpty()) {
      try (Lease lease = cubes.lease()) {
        notes.addAll(incompatibleColumns(declared));
        StalenessCheck check = check(declared, cube, lease, notes::add).run(false);
        Map<String, List<Change>> all = withDropped(check.changes(), declared, cube);
        changes = Maps.transformValues(all, found -> Lists.transform(found, Change::sentence));
        expired =
            Maps.filterValues(all, found -> found.stream().anyMatch(Change::losesRows)).keySet();
        for (TableName table : check.behind()) {
          notes.add(
              "%s has changed since the cube's latest snapshot. The next build takes a new one, and so does `refresh-lookup %s`."
                  .formatted(table, cube.name()));
        }
      } catch (IOException | RuntimeException e) {
        // Hive reports a file system that is down as an unchecked exception.
        LOG.warn("Cannot check the source of cube '{}'", cube.name(), e);
        notes.add("Cannot tell which segments are stale. " + e.getMessage());
      }
    }
    return new Report(changes, expired, List.copyOf(notes));
  }

  /** Adds to each stale segment of a stream whether a refresh would lose messages. */
  private Map<String, List<Change>> withDropped(
      Map<String, List<Change>> changes, DeclaredCube declared, Cube cube)
      throws IOException, InterruptedException {
    Table fact = declared.definition().model().fact();
    Optional<StreamSource> stream = source.stream(fact);
    if (stream.isEmpty() || changes.values().stream().allMatch(List::isEmpty)) {
      return changes;
    }
    StreamSource.Bounds bounds = stream.get().bounds(fact);
    Map<String, List<Change>> all = new HashMap<>(changes);
    for (Segment segment : new StreamSegments(cube).ready()) {
      List<Change> found = new ArrayList<>(changes.getOrDefault(segment.id(), List.of()));
      if (!found.isEmpty()
          && !MissingMessagesException.canRebuild(segment.offsets(), List.of(segment), bounds)) {
        found.add(new Change("the topic no longer has all its messages", true));
        all.put(segment.id(), found);
      }
    }
    return all;
  }

  private List<String> incompatibleColumns(DeclaredCube declared)
      throws IOException, InterruptedException {
    SchemaChanges schema = new SchemaChanges(catalog, declared.project());
    Model model = declared.definition().model();
    List<String> notes = new ArrayList<>();
    for (Table table : model.aliases().stream().map(model::table).distinct().toList()) {
      notes.addAll(schema.incompatibleColumns(table, tables));
    }
    return notes;
  }

  private StalenessCheck check(
      DeclaredCube declared, Cube cube, Lease lease, Consumer<String> failures) {
    SourceVersions stamps = source.versions();
    return new StalenessCheck(
        cube.readySegments(),
        workspace,
        stamps,
        lookups.new Comparison(declared, stamps, lease),
        failures);
  }

  /** Takes new snapshots, changed or not. {@code table} must be one of the lookups. */
  public Job refreshLookup(BuildRequest request, @Nullable String table) throws IOException {
    return lookupRefreshes.submit(request, table);
  }

  /**
   * A job for each stale segment, which may be one that is already reading its range again. Only
   * force takes one whose partitions have expired in Hive, as the cube may have the last copy of
   * their rows. Where nothing is rebuilt and a snapshot is behind, the one job takes new snapshots.
   *
   * @param factsOnly whether changed lookups are ignored
   * @throws ConflictException before any job starts, if a table cannot be checked or another kind
   *     of job holds a stale segment
   */
  public synchronized List<Job> refresh(BuildRequest request, boolean factsOnly)
      throws IOException, InterruptedException {
    SegmentJobs.Order order = jobs.order(Operation.Kind.REFRESH, request);
    String name = order.cube().definition().name();
    Cube cube;
    StalenessCheck check;
    Set<String> obstacles = new LinkedHashSet<>();
    try (Lease lease = cubes.lease()) {
      cube = lease.get(name);
      if (cube.readySegments().isEmpty()) {
        return List.of();
      }
      check = check(order.cube(), cube, lease, obstacles::add).run(factsOnly);
    }
    Map<String, List<Change>> changes = withDropped(check.changes(), order.cube(), cube);
    Map<String, Job> all = new LinkedHashMap<>();
    Map<Segment, String> free = new LinkedHashMap<>();
    for (Segment segment : cube.readySegments()) {
      List<Change> found = changes.getOrDefault(segment.id(), List.of());
      if (found.isEmpty() || (!request.force() && found.stream().anyMatch(Change::losesRows))) {
        continue;
      }
      Optional<Segment> holder = cube.jobOn(segment.extent());
      if (holder.isEmpty()) {
        free.put(segment, String.join("; ", Lists.transform(found, Change::sentence)));
        continue;
      }
      Job job = jobs.jobOf(holder.get());
      Operation.Kind kind = SegmentBuild.from(job.request()).kind();
      if (kind == Operation.Kind.BUILD || kind == Operation.Kind.REFRESH) {
        all.put(job.id(), job);
      } else {
        obstacles.add(
            "%s is stale, but the %s job %s holds it. Wait for that job, or resume or cancel it."
                .formatted(segment.extent(), kind.label(), job.id()));
      }
    }
    if (!obstacles.isEmpty()) {
      throw new ConflictException(
          "Nothing of cube '%s' was refreshed:\n  %s"
              .formatted(name, String.join("\n  ", obstacles)));
    }
    for (Map.Entry<Segment, String> stale : free.entrySet()) {
      Map<String, String> parameters = new HashMap<>(SegmentJobs.BACKFILL);
      parameters.put(REASON, stale.getValue());
      Job job = jobs.submit(order.with(parameters), stale.getKey().extent(), cube);
      all.put(job.id(), job);
    }
    if (all.isEmpty() && !check.behind().isEmpty()) {
      return List.of(takeSnapshots(request, cube, check.behind()));
    }
    return List.copyOf(all.values());
  }

  private Job takeSnapshots(BuildRequest request, Cube cube, Set<TableName> changed)
      throws IOException {
    for (Segment building :
        cube.segments().stream().filter(segment -> !segment.isReady()).toList()) {
      Job job = jobs.jobOf(building);
      if (SegmentBuild.from(job.request()).kind() == Operation.Kind.REFRESH_LOOKUP) {
        return job;
      }
    }
    String reason = changed.stream().map(table -> table + " has changed").collect(joining("; "));
    return lookupRefreshes.submit(
        jobs.order(Operation.Kind.REFRESH_LOOKUP, request).with(Map.of(REASON, reason)), cube);
  }
}
