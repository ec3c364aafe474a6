package io.kylinmr.build;

import com.google.common.base.Verify;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.statistics.Statistics;
import io.kylinmr.cube.stored.LookupTrace;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.cube.tail.TailBlocks;
import io.kylinmr.cube.tail.TailCounts;
import io.kylinmr.cube.tail.TailFile;
import io.kylinmr.job.Step;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.spi.BuildSettings;
import io.kylinmr.spi.storage.SegmentTable;
import io.kylinmr.spi.stream.SavedTails;
import io.kylinmr.spi.stream.TailExchange;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes a hand-over's segment of the live tail itself, where the topic has lost some of it. */
record TailSteps(BuildState build) {
  private static final String TAKEN = "tail-taken";

  /** A server that holds the tail looks for a request twice a second. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** Empty if no server holds or has saved the {@code shown} messages under this definition. */
  Optional<TailCounts> take(long shown, StepContext context)
      throws IOException, InterruptedException {
    SavedTails saved = new SavedTails(build.workspace().tailFolder(build.definition().name()));
    exchange().copyFrom(saved.of((OffsetRange) build.request().extent(), build.definition()));
    context.log("The topic has lost some of these messages, so the job asks for the live tail.");
    if (!exchange().request(PATIENCE)) {
      return Optional.empty();
    }
    TailFile.Summary tail = summary();
    if (!tail.definition().equals(SegmentFiles.fingerprint(build.definition()))
        || tail.counts().allMessages() < shown) {
      return Optional.empty();
    }
    build.work().write(TAKEN, new byte[0]);
    context.info("taken_from", "the live tail");
    return Optional.of(tail.counts());
  }

  /**
   * The same steps. Once the tail is taken, {@code instead} runs as the last, and no other does.
   */
  List<Step> unlessTaken(List<Step> steps, Step.Action instead) {
    if (build.request().tailMessages() == null) {
      return steps;
    }
    Step.Action skip = context -> context.skip("the segment is taken from the live tail");
    return IntStream.range(0, steps.size())
        .mapToObj(i -> unlessTaken(steps.get(i), i == steps.size() - 1 ? instead : skip))
        .toList();
  }

  private Step unlessTaken(Step step, Step.Action instead) {
    return new Step(
        step.name(),
        context -> (build.work().exists(TAKEN) ? instead : step.action()).run(context));
  }

  /** The segment has the job's new snapshots, but its cells were joined to the tail's. */
  void traceLookups(Cube cube) throws IOException {
    SegmentFiles files = build.files();
    LookupTrace own = files.lookupTrace().orElseThrow();
    LookupTrace joined = summary().lookups();
    files.writeLookupTrace(
        new LookupTrace(
            own.supersedes(),
            union(own.columnsWithNulls(), joined.columnsWithNulls()),
            joined.digests()));
    if (!own.digests().equals(joined.digests()) && !cube.readySegments().isEmpty()) {
      // Only a stamp that differs from the source gets the digests compared.
      Segment newest =
          Collections.max(cube.readySegments(), Comparator.comparingLong(CubeSnapshots::readAt));
      List<SourceStamp> earlier = build.workspace().files(newest.id()).stamps();
      files.writeStamps(union(earlier, files.stamps()));
    }
  }

  /** Writes the segment's other files, and its table. */
  void store(StepContext context) throws IOException {
    SegmentFiles files = build.files();
    TailCounts counts = summary().counts();
    TailBlocks blocks;
    try (TailFile tail = exchange().open()) {
      blocks = tail.unpackInto(files);
    }
    List<ColumnRef> flat = build.definition().flatColumns();
    List<Integer> withNulls =
        IntStream.range(0, flat.size())
            .filter(column -> counts.columnsWithNulls().contains(flat.get(column).identity()))
            .boxed()
            .toList();
    int precision = build.distinctColumns().statistics().precision();
    PreparationSteps.plan(
        build,
        new Statistics(counts.rows(), precision, 100, 1, 1, blocks.countCells(), withNulls),
        context);

    build
        .parts()
        .store()
        .copyIn(
            SegmentTable.of(build.segmentId(), files, build.settings()),
            blocks.inStorageOrder(
                files.plan(), build.settings().get(BuildSettings.CELLS_PER_BLOCK)),
            build.work().child("tail-cells"));
    for (long cuboid : files.plan().cuboids().keySet()) {
      long rows = blocks.totals().getOrDefault(cuboid, CuboidTotals.NONE).sourceRows();
      Verify.verify(rows == counts.rows(), "A cuboid has %s of %s rows", rows, counts.rows());
    }
    files.writeTotals(blocks.totals());
  }

  static <T> List<T> union(List<T> some, List<T> others) {
    return Stream.concat(some.stream(), others.stream()).distinct().toList();
  }

  private TailFile.Summary summary() throws IOException {
    try (TailFile tail = exchange().open()) {
      return tail.summary();
    }
  }

  private TailExchange exchange() {
    return new TailExchange(build.work());
  }
}
