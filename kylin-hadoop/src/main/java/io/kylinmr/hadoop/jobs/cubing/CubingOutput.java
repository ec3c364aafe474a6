package io.kylinmr.hadoop.jobs.cubing;

import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.plan.Algorithm;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Where one segment's cubing jobs leave their files, and what is there. */
public record CubingOutput(
    CubeDefinition definition, SegmentPlan plan, long sourceRows, HadoopFolder work) {
  HadoopFolder level(int level) {
    return work.child("level-" + level);
  }

  /** Of a job that makes every cuboid. */
  public HadoopFolder whole() {
    return work.child("in-memory");
  }

  HadoopFolder gathered() {
    return work.child("gathered");
  }

  /** The folders of the planned algorithm. */
  List<HadoopFolder> cubed() {
    return plan.algorithm() == Algorithm.LAYER
        ? IntStream.range(0, definition.cuboids().layers().size()).mapToObj(this::level).toList()
        : List.of(whole());
  }

  /** Whether the cubing reducers left only working files, from which storage's must be made. */
  public boolean needsGathering() throws IOException {
    return sourceRows > 0 && CuboidFiles.loadableBytesMade(cubed()) == 0;
  }

  private List<HadoopFolder> finished() throws IOException {
    return needsGathering() ? List.of(gathered()) : cubed();
  }

  /** The totals of every cuboid, as storage will hold it. */
  public Map<Long, CuboidTotals> totals() throws IOException {
    return checkedTotals(finished(), definition.cuboids().ids());
  }

  /** Whether all that gathering reads is there. */
  public boolean isReadyToGather() throws IOException {
    return needsGathering() && !CuboidFiles.totals(cubed()).isEmpty();
  }

  /** The folders of the files for storage. */
  public List<HadoopFolder> loadable() throws IOException {
    return finished().stream().map(CuboidFiles::loadableIn).toList();
  }

  /**
   * Whether those hold every cuboid, in all the bytes that were made of it. A power cut may shorten
   * a file.
   */
  public boolean isLoadable() throws IOException {
    List<HadoopFolder> finished = finished();
    long found = 0;
    for (HadoopFolder folder : finished) {
      found += CuboidFiles.loadableIn(folder).bytes();
    }
    Map<Long, CuboidTotals> totals = CuboidFiles.totals(finished);
    return found == CuboidFiles.loadableBytesMade(finished)
        && definition.cuboids().ids().stream()
            .allMatch(cuboid -> rowsOf(cuboid, totals) == sourceRows);
  }

  private static long rowsOf(long cuboid, Map<Long, CuboidTotals> totals) {
    return totals.getOrDefault(cuboid, CuboidTotals.NONE).sourceRows();
  }

  /** A job that lost or doubled any rows, yet reported success, stops here. */
  Map<Long, CuboidTotals> checkedTotals(List<HadoopFolder> folders, List<Long> cuboids)
      throws IOException {
    Map<Long, CuboidTotals> totals = CuboidFiles.totals(folders);
    for (long cuboid : cuboids) {
      long counted = rowsOf(cuboid, totals);
      if (counted != sourceRows) {
        throw new InvalidInputException(
            "Cuboid %s accounts for %d rows, but there are %d: working files, or the segments being merged, were lost or changed. Resume the job, or refresh the range."
                .formatted(definition.cuboids().label(cuboid), counted, sourceRows));
      }
    }
    return totals;
  }
}
