package io.kylinmr.build;

import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.segment.BuildMethod;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.statistics.Statistics;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.RowRange;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.engine.DistinctColumns;
import io.kylinmr.spi.engine.SourceRows;
import io.kylinmr.spi.source.DirectReading;
import io.kylinmr.spi.source.FactCopy;
import io.kylinmr.spi.source.FactRows;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.source.Lookups;
import io.kylinmr.spi.source.Source;
import java.io.Closeable;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * The steps before cubing: the flat table, distinct columns, dictionaries, snapshots and the plan.
 */
record PreparationSteps(BuildState build, CubeRepository cubes, Clock clock) {
  private static final Json<Reading> READING = new Json<>("reading", 1, Reading.class);
  private static final String READING_FILE = "reading.json";
  private static final String AS_JOINED_FILE = "snapshots-as-joined";

  /** Every mapper holds the lookups that it joins, beside its memory budget. */
  private static final long MOST_JOINED_BYTES = 200 << 20;

  private static final long INDEX_BYTES_PER_KEY_VALUE = 40;

  /** When the snapshots were taken. */
  private record Reading(long at) {}

  void createFlatTable(StepContext context) throws IOException, InterruptedException {
    if (readsInOneStep()) {
      context.skip("a database is read in one step, with the distinct columns");
    } else {
      prepareRows(context);
    }
  }

  private boolean readsInOneStep() {
    return build.source().readsInOneStep(build.definition().model());
  }

  private void prepareRows(StepContext context) throws IOException, InterruptedException {
    build.startAfresh();
    Source source = build.source().withOneListing();
    build.files().writeDefinition(source.withoutMissingColumns(build.definition()));
    new TimeZoneGuard(source.versions(), build.workspace())
        .check(cubes.get(build.definition().name()), build.request(), context);
    // Before any row is read, so that a change during the build makes the segment stale.
    SourceStamp stamp = source.stamp(build.flatTable(), context);
    if (Drift.appliesTo(build.definition().model()) && RowRange.choosesByTime(stamp.extent())) {
      stamp = stamp.with(Drift.tally(source.changes(), build.flatTable()));
    }
    build.files().writeStamps(List.of(stamp));
    if (stream().applies()) {
      build.saveDirectReading(stream().plan(cubes.get(build.definition().name()), context));
      if (!takeSnapshots(source, MOST_JOINED_BYTES, context)) {
        throw new InvalidInputException(
            "The lookups of cube '%s' take over %d MB, the most that can be joined to a stream. Give the model smaller ones, or fewer of their columns."
                .formatted(build.definition().name(), MOST_JOINED_BYTES >> 20));
      }
      return;
    }
    Optional<DirectReading> direct =
        source.planDirectReading(build.flatTable(), build.work(), context);
    Optional<FactCopy> copy =
        direct.isPresent() ? Optional.empty() : build.source().planFactCopy(build.flatTable());
    if (copy.isPresent()) {
      copy.get().prepareLookups(context);
    }
    if (copy.isPresent() && takeSnapshots(source, MOST_JOINED_BYTES, context)) {
      build.saveDirectReading(copy.get().make(build.work(), context));
    } else if (direct.isPresent() && takeSnapshots(source, MOST_JOINED_BYTES, context)) {
      build.saveDirectReading(direct.get());
      context.info("flat_table", "none");
      context.log("No flat table is needed: the build reads the source itself.");
    } else {
      accept(build.source().createFlatTable(build.flatTable(), context), context);
    }
  }

  private void accept(FlatTableCounts counts, StepContext context) throws IOException {
    context.info("rows", counts.rows());
    context.info("bytes", counts.bytes());
    context.info("fact_rows", counts.factRows());
    counts.droppedByJoin().forEach((alias, rows) -> context.info("dropped_by_" + alias, rows));
    LostRows.sentences(build.definition().model(), counts).forEach(context::warn);
    // The job holds the range, so the segments that it would replace cannot change after this.
    SegmentBuild asked = build.request();
    if (!asked.force()) {
      cubes
          .get(build.definition().name())
          .checkReplacement(asked.kind(), asked.extent(), counts.rows(), counts.factRows());
    }
    build.segment().saveCounts(counts);
  }

  void redistribute(StepContext context) throws IOException, InterruptedException {
    if (build.directReading().isPresent()) {
      context.skip("there is no flat table");
    } else {
      build.source().redistribute(build.flatTable(), context);
    }
  }

  void materializeLookupViews(StepContext context) throws IOException, InterruptedException {
    if (build.directReading().isPresent()) {
      context.skip("the lookups have been read");
    } else {
      build.source().materializeLookupViews(build.flatTable(), context);
    }
  }

  /** No transaction outlives the step, so a job that is resumed reads all from a new state. */
  void extractDistinctColumns(StepContext context) throws IOException, InterruptedException {
    if (readsInOneStep()) {
      try (Closeable ignored = build.source().freeze(build.flatTable())) {
        prepareRows(context);
        if (build.directReading().isEmpty() && takeSnapshotsAfterJoins(context)) {
          build.work().write(AS_JOINED_FILE, new byte[0]);
        }
        if (build.directReading().isPresent()
            && build.definition().model().fact().sourceType() == SourceType.JDBC) {
          // Its tasks have yet to read the database.
          extractPrepared(context);
          return;
        }
      }
    }
    extractPrepared(context);
  }

  private void extractPrepared(StepContext context) throws IOException, InterruptedException {
    DistinctColumns columns = build.distinctColumns();
    DirectReading direct = build.directReading().orElse(null);
    if (direct != null) {
      boolean streamed = stream().applies();
      FactRows facts =
          streamed ? stream().factRows() : build.source().factRows(build.flatTable(), build.work());
      Map<String, Long> counters = columns.extract(SourceRows.direct(facts, direct), context);
      FlatTableCounts counts =
          FlatTableCounts.ofJoins(
              build.definition().model(), columns.rows(), direct.bytes(), counters);
      if (streamed) {
        counts = stream().accept(cubes.get(build.definition().name()), counts, context);
      }
      accept(counts, context);
      return;
    }
    FlatTableCounts made = build.counts();
    columns.extract(SourceRows.flat(build.source().flatRows(build.flatTable()), made), context);
    if (columns.rows() != made.rows()) {
      throw new InvalidInputException(
          "The flat table was made with %d rows, but %d were read from it. Resume the job to make it again."
              .formatted(made.rows(), columns.rows()));
    }
  }

  /** Gives up, and says so, as soon as a mapper would need over {@code mostBytes} to join them. */
  boolean takeSnapshots(Source source, long mostBytes, StepContext context)
      throws IOException, InterruptedException {
    build.work().writeJson(READING_FILE, READING, new Reading(clock.millis()));
    long bytes = 0;
    for (Map.Entry<Table, List<Join>> lookup :
        build.files().definition().model().lookups().entrySet()) {
      Snapshot snapshot = Lookups.read(source, build.flatTable(), lookup.getKey());
      bytes += snapshot.dataBytes();
      for (Join join : lookup.getValue()) {
        bytes += INDEX_BYTES_PER_KEY_VALUE * snapshot.rowCount() * join.primaryKey().size();
      }
      if (bytes > mostBytes) {
        return false;
      }
      lookup.getValue().forEach(join -> Lookups.checkUniqueKeys(snapshot, join));
      build.files().writeSnapshot(lookup.getKey(), snapshot);
      context.log("Snapshot of %s: %d rows".formatted(lookup.getKey().name(), snapshot.rowCount()));
    }
    return true;
  }

  void buildDictionaries(StepContext context) throws IOException, InterruptedException {
    // A build that read the source itself has joined the snapshots, so those must stay.
    boolean asJoined =
        build.directReading().isPresent()
            || (readsInOneStep()
                ? build.work().exists(AS_JOINED_FILE)
                : takeSnapshotsAfterJoins(context));
    build.distinctColumns().saveColumns();
    new ExpiryGuard(build.source().changes(), build.workspace()::files)
        .check(
            cubes.get(build.definition().name()),
            build.request(),
            build.settings(),
            build.counts().rows(),
            build.counts().factRows());
    handOverLookups(asJoined);
  }

  /** Says whether the source is still as it was before it joined the lookups. */
  private boolean takeSnapshotsAfterJoins(StepContext context)
      throws IOException, InterruptedException {
    takeSnapshots(build.source().withOneListing(), Long.MAX_VALUE, context);
    Model model = build.definition().model();
    if (model.lookups().isEmpty()) {
      return true;
    }
    List<SourceStamp> before = build.files().stamps();
    SourceStamp now = build.source().stamp(build.flatTable(), context);
    if (model.joins().stream().allMatch(join -> join.kind() == Join.Kind.LOOKUP)) {
      FlatTableCounts counts = build.counts();
      long factRows = counts.factRows();
      // Only the snapshot of an unchanged lookup shows that the join met no key twice.
      if (!model.joins().stream().allMatch(join -> isUnchanged(join.alias(), before, now))) {
        factRows =
            Math.min(
                factRows,
                build.source().countFactRows(build.flatTable(), context).orElse(factRows));
      }
      long added = counts.factRows() + counts.addedByJoins() - factRows;
      if (added > 0) {
        throw new InvalidInputException(
            "The joins made %d more rows than the fact table has, so a table changed while it was being read. Resume the job to read them again."
                .formatted(added));
      }
    }
    return before.stream().map(then -> then.with(List.of())).toList().equals(List.of(now));
  }

  private static boolean isUnchanged(String alias, List<SourceStamp> before, SourceStamp now) {
    SourceStamp.OfTable files = now.tables().get(alias);
    return files != null
        && before.stream().anyMatch(then -> files.equals(then.tables().get(alias)));
  }

  private void handOverLookups(boolean asJoined) throws IOException {
    if (build.definition().model().lookups().isEmpty()) {
      return;
    }
    try (Lease lease = cubes.lease()) {
      Cube cube = lease.get(build.definition().name());
      build.handover(readAt(), cube).toBuilt(cube.coveredBy(build.request().extent()), asJoined);
    }
  }

  void storeTail(StepContext context) throws IOException {
    TailSteps tail = new TailSteps(build);
    if (!build.definition().model().lookups().isEmpty()) {
      handOverLookups(true);
      tail.traceLookups(cubes.get(build.definition().name()));
    }
    tail.store(context);
  }

  long readAt() throws IOException {
    return build.work().readJson(READING_FILE, READING).at();
  }

  void saveStatistics(StepContext context) throws IOException {
    plan(build, build.distinctColumns().statistics(), context);
  }

  static void plan(BuildState build, Statistics statistics, StepContext context)
      throws IOException {
    SegmentPlan plan = SegmentPlan.of(build.files().schema(), statistics, build.settings());
    build.files().writeStatistics(statistics);
    build.files().writePlan(plan);
    context.info("algorithm", plan.algorithm().label());
    context.info(
        "estimated_cells",
        plan.cuboids().values().stream().mapToLong(SegmentPlan.CuboidPlan::rows).sum());
    context.info(
        "estimated_bytes",
        plan.cuboids().values().stream().mapToLong(SegmentPlan.CuboidPlan::bytes).sum());
    context.info("mapper_overlap", String.format(Locale.ROOT, "%.2f", statistics.mapperOverlap()));
  }

  Publication.Origin origin() throws IOException {
    return new Publication.Origin(
        BuildMethod.of(build.files().plan().algorithm()),
        readAt(),
        build.distinctColumns().bytes(),
        List.of(),
        stream().messages());
  }

  private StreamSteps stream() {
    return new StreamSteps(build);
  }
}
