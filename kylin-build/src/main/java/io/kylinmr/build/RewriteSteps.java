package io.kylinmr.build;

import io.kylinmr.cube.rewrite.SegmentUnion;
import io.kylinmr.cube.rewrite.StoredWorkload;
import io.kylinmr.cube.segment.BuildMethod;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.job.StepContext;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.storage.StoredBlocks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The steps that make a segment of stored ones. Its job holds their range, so they stay. */
record RewriteSteps(BuildState build, List<Segment> inputs, CubeRepository cubes) {

  void mergeDictionaries(StepContext context) throws IOException {
    takeOver(context);
    union().mergeDictionaries();
  }

  /** Writes what the new segment has from its inputs, whatever its cells are made of. */
  void takeOver(StepContext context) throws IOException {
    build.startAfresh();
    SegmentUnion union = union();
    try (Lease lease = cubes.lease()) {
      union.mergeSnapshots(
          build.definition(), lease.get(build.definition().name()).readySegments());
    }
    union.keepStamps();
    union.keepBadMessages();
    build
        .segment()
        .saveCounts(
            new FlatTableCounts(
                union.total(Segment.Contents::sourceRows),
                0,
                union.total(Segment.Contents::factRows),
                union.total(Segment.Contents::addedByJoins),
                union.droppedByJoin(build.definition())));
    inputs.forEach(input -> context.log("Takes in segment " + input.name()));
    context.info("rows", build.counts().rows());
  }

  void plan(StepContext context) throws IOException {
    union().plan(build.settings());
    context.info("regions", build.files().plan().regions());
  }

  void mergeCells(StepContext context) throws IOException, InterruptedException {

    if (build.counts().rows() == 0) {
      context.skip("the range has no rows");
    } else {
      SegmentStore storage = build.parts().store();
      List<StoredBlocks> parts = new ArrayList<>();
      StoredWorkload work = new StoredWorkload(build.files().schema(), storage);
      for (Segment input : inputs) {
        SegmentFiles files = build.workspace().files(input.id());
        parts.addAll(
            StoredBlocks.toMake(build.definition(), input, files, storage, build.settings()));
        work.add(input, files);
      }
      build.cubing().merge(parts, work.workload(), context);
    }
    union().writeStatistics(build.cubing().totals());
  }

  void mergeRows(StepContext context) throws IOException, InterruptedException {
    build.rowKeeping().merge(storedRows(), context);
  }

  List<StoredBlocks> storedRows() throws IOException {
    List<StoredBlocks> parts = new ArrayList<>();
    for (Segment input : inputs) {
      SegmentFiles files = build.workspace().files(input.id());
      parts.addAll(StoredBlocks.ofRows(input, files, build.parts().store(), build.settings()));
    }
    return parts;
  }

  Publication.Origin origin() {
    SegmentUnion union = union();
    return new Publication.Origin(
        build.request().kind() == Operation.Kind.MERGE ? BuildMethod.MERGE : BuildMethod.OPTIMIZE,
        union.readAt(),
        union.total(Segment.Contents::sourceBytes),
        union.gaps(),
        union.messages());
  }

  SegmentUnion union() {
    return new SegmentUnion(inputs, build.workspace()::files, build.files());
  }
}
