package io.kylinmr.server.service;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.MultimapBuilder;
import io.kylinmr.cube.catalog.Catalog;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.engine.build.SegmentBuild;
import io.kylinmr.engine.workspace.Workspace;
import io.kylinmr.job.Job;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.source.hive.Hive;
import io.kylinmr.source.hive.flat.HiveStamps;
import io.kylinmr.source.hive.flat.HiveStamps.Change;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the segments whose source has changed since they were built, and refreshes them. */
public final class Staleness {
  /** The parameter of a job that says what has changed in the source. */
  public static final String REASON = "reason";

  private static final Logger LOG = LoggerFactory.getLogger(Staleness.class);

  /**
   * What a look at the source found.
   *
   * @param changes by segment id; empty for a fresh segment, and missing where it is unknown
   * @param notes what could not be checked, and where Hive's schema no longer fits
   */
  public record Report(Map<String, List<String>> changes, List<String> notes) {}

  /**
   * Segments whose facts have changed, whatever their lookups have done. Both sets have ids.
   *
   * @param lostPartitions those among them whose rows a rebuild would lose
   */
  public record ChangedFacts(Set<String> changed, Set<String> lostPartitions) {}

  private final Catalog catalog;
  private final CubeRepository cubes;
  private final Workspace workspace;
  private final Hive hive;
  private final SegmentJobs jobs;

  public Staleness(
      Catalog catalog, CubeRepository cubes, Workspace workspace, Hive hive, SegmentJobs jobs) {
    this.catalog = catalog;
    this.cubes = cubes;
    this.workspace = workspace;
    this.hive = hive;
    this.jobs = jobs;
  }

  /** Answers whatever state Hive is in. The caller holds a lease on {@code cube}. */
  public Report report(DeclaredCube declared, Cube cube) throws InterruptedException {
    Set<String> notes = new LinkedHashSet<>();
    Map<String, List<String>> changes = Map.of();
    // A cube that was never built is no reason to start Hive.
    if (!cube.segments().isEmpty()) {
      try {
        notes.addAll(misfits(declared));
        changes =
            Maps.transformValues(
                changes(cube.readySegments(), HiveStamps::aliases, notes::add),
                found -> Lists.transform(found, Change::sentence));
      } catch (IOException | RuntimeException e) {
        // Hive reports a file system that is down as an unchecked exception.
        LOG.warn("Cannot check the source of cube '{}'", cube.name(), e);
        notes.add("Cannot tell which segments are stale. " + e.getMessage());
      }
    }
    return new Report(changes, List.copyOf(notes));
  }

  private List<String> misfits(DeclaredCube declared) throws IOException, InterruptedException {
    SchemaChanges schema = new SchemaChanges(catalog, declared.project());
    Model model = declared.definition().model();
    List<String> notes = new ArrayList<>();
    for (Table table : HiveStamps.aliases(model).stream().map(model::table).distinct().toList()) {
      hive.describe(table.name()).ifPresent(real -> notes.addAll(schema.misfits(table, real)));
    }
    return notes;
  }

  /**
   * Looks at the fact table, and at joined tables of kind FACT. The caller holds a lease on these
   * ready segments. A table that cannot be checked counts as unchanged, and {@code failures} hears
   * of it.
   */
  public ChangedFacts changedFacts(List<Segment> segments, Consumer<String> failures)
      throws IOException, InterruptedException {
    Map<String, List<Change>> changes = changes(segments, Staleness::factAliases, failures);
    return new ChangedFacts(
        Maps.filterValues(changes, found -> !found.isEmpty()).keySet(),
        Maps.filterValues(changes, found -> found.stream().anyMatch(Change::losesRows)).keySet());
  }

  /** Takes new snapshots, changed or not. {@code table} must be one of the lookups. */
  public Job refreshLookup(BuildRequest request, @Nullable String table) throws IOException {
    return new LookupRefreshes(jobs, workspace.definitions()).submit(request, table);
  }

  private static List<String> factAliases(Model model) {
    return HiveStamps.aliases(model).stream()
        .filter(
            alias -> model.join(alias).filter(join -> join.kind() == Join.Kind.LOOKUP).isEmpty())
        .toList();
  }

  /** Tells {@code failures} of each table that cannot be checked, and goes on with the others. */
  private Map<String, List<Change>> changes(
      List<Segment> segments, Function<Model, List<String>> aliases, Consumer<String> failures)
      throws IOException, InterruptedException {
    ListMultimap<Model, Segment> byModel = MultimapBuilder.hashKeys().arrayListValues().build();
    ListMultimap<Segment, SourceStamp> stamps =
        MultimapBuilder.hashKeys().arrayListValues().build();
    Set<Segment> unknown = new HashSet<>();
    for (Segment segment : segments) {
      byModel.put(workspace.definitions().of(segment).model(), segment);
      stamps.putAll(segment, workspace.files(segment.id()).stamps());
      List<Extent> stamped = stamps.get(segment).stream().map(SourceStamp::extent).toList();
      if (!(segment.isDated() ? TimeRange.joined(Extent.times(stamped)) : stamped)
          .equals(segment.built())) {
        unknown.add(segment);
      }
    }
    HiveStamps source = new HiveStamps(hive);
    ListMultimap<Segment, Change> found = MultimapBuilder.hashKeys().arrayListValues().build();
    for (Model model : byModel.keySet()) {
      List<SourceStamp> all =
          byModel.get(model).stream().flatMap(segment -> stamps.get(segment).stream()).toList();
      for (String alias : aliases.apply(model)) {
        Map<SourceStamp, List<Change>> changes = Map.of();
        try {
          changes = source.changes(model, alias, all);
        } catch (IOException | UserException e) {
          failures.accept(
              "Cannot tell whether %s has changed. %s"
                  .formatted(model.table(alias).name(), e.getMessage()));
        }
        for (Segment segment : byModel.get(model)) {
          for (SourceStamp stamp : stamps.get(segment)) {
            found.putAll(segment, changes.getOrDefault(stamp, List.of()));
            if (!changes.containsKey(stamp)) {
              unknown.add(segment);
            }
          }
        }
      }
    }
    return segments.stream()
        .filter(segment -> found.containsKey(segment) || !unknown.contains(segment))
        .collect(
            Collectors.toMap(
                Segment::id, segment -> found.get(segment).stream().distinct().toList()));
  }

  /**
   * A job for each stale segment, which may be one that is already reading its range again. Only
   * force takes one whose partitions have expired in Hive, as the cube may have the last copy of
   * their rows.
   *
   * @throws ConflictException before any job starts, if a table cannot be checked or another kind
   *     of job holds a stale segment
   */
  public synchronized List<Job> refresh(BuildRequest request)
      throws IOException, InterruptedException {
    SegmentJobs.Order order = jobs.order(Operation.Kind.REFRESH, request);
    String name = order.cube().definition().name();
    Cube cube;
    Map<String, List<Change>> changes;
    Set<String> obstacles = new LinkedHashSet<>();
    try (Lease lease = cubes.lease()) {
      cube = lease.get(name);
      changes =
          cube.readySegments().isEmpty()
              ? Map.of()
              : changes(cube.readySegments(), HiveStamps::aliases, obstacles::add);
    }
    Map<String, Job> all = new LinkedHashMap<>();
    List<Segment> free = new ArrayList<>();
    for (Segment segment : cube.readySegments()) {
      List<Change> found = changes.getOrDefault(segment.id(), List.of());
      if (found.isEmpty() || (!request.force() && found.stream().anyMatch(Change::losesRows))) {
        continue;
      }
      Optional<Segment> holder = cube.jobOn(segment.extent());
      if (holder.isEmpty()) {
        free.add(segment);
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
    for (Segment segment : free) {
      Job job = jobs.submit(order.with(SegmentJobs.ONE_OF_MANY), segment.extent(), cube);
      all.put(job.id(), job);
    }
    return List.copyOf(all.values());
  }
}
