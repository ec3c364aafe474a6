package io.kylinmr.build.verify;

import static java.util.Objects.requireNonNull;

import io.kylinmr.build.BuildParts;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceTotals;
import io.kylinmr.spi.source.StreamSource;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Checks each segment cell by cell, and then the cube's totals against plain SQL over the whole
 * source. The first chooses rows as a build does, so only the second sees rows that builds miss.
 */
public record CubeVerifier(BuildParts parts, SourceTotals source) {
  /** One reading of the source. The extent only gives the variables of a filter their values. */
  private record Pass(CubeDefinition definition, Extent extent) {
    static Pass of(CubeDefinition definition, Extent extent) {
      return new Pass(definition, Filter.hasVariables(definition.model()) ? extent : Untimed.WHOLE);
    }
  }

  /**
   * A verdict on each ready segment, of which there must be one, and then on rows that are in none.
   *
   * @param scratchIds names for working tables and files
   */
  public List<Verdict> verify(DeclaredCube declared, Cube cube, Supplier<String> scratchIds)
      throws IOException, InterruptedException {
    List<Segment> ready = cube.readySegments();
    Optional<StreamSource> stream = parts.source().stream(declared.definition().model().fact());
    if (stream.isPresent() && ready.get(0).isStreamed()) {
      return new StreamVerifier(parts, source, declared, cube).verify(stream.get(), scratchIds);
    }
    UnbuiltRows unbuilt = new UnbuiltRows(cube, declared.settings());
    Map<Pass, TotalsByExtent> byPass = new HashMap<>();
    List<Verdict> verdicts = new ArrayList<>();
    for (Segment segment : ready) {
      Verification cells =
          new SegmentVerifier(parts)
              .verify(declared, segment, segment.extent(), ready, scratchIds.get());
      Pass pass = Pass.of(parts.workspace().files(segment.id()).definition(), segment.extent());
      TotalsByExtent byExtent = byPass.get(pass);
      if (byExtent == null) {
        byExtent = read(pass, declared, unbuilt, scratchIds);
        byPass.put(pass, byExtent);
      }
      Totals plain = byExtent.totalsOf(segment);
      verdicts.add(
          new Verdict(
              Verdict.Place.SEGMENT,
              segment.extent(),
              plain.rows(),
              cells.with(storedTotals(parts, segment).differencesFrom(plain))));
    }
    Segment newest =
        Collections.max(
            ready, Comparator.comparingLong(it -> requireNonNull(it.contents()).builtAt()));
    Pass all = Pass.of(parts.workspace().files(newest.id()).definition(), Untimed.WHOLE);
    TotalsByExtent ofAll = byPass.get(all);
    verdicts.addAll(
        unbuilt.verdictsOn(ofAll != null ? ofAll : read(all, declared, unbuilt, scratchIds)));
    return verdicts;
  }

  private TotalsByExtent read(
      Pass pass, DeclaredCube declared, UnbuiltRows unbuilt, Supplier<String> scratchIds)
      throws IOException, InterruptedException {
    List<Measure> measures = Totals.measuresOf(pass.definition());
    TotalsByExtent byExtent = unbuilt.newTotals(measures);
    String id = scratchIds.get();
    try {
      // Should this process die, cleanup finds the folder without asking Hive.
      parts.workspace().workFolder(id).write("verify", new byte[0]);
      source.read(
          FlatTable.of(id, pass.definition(), pass.extent(), declared.settings()),
          measures,
          byExtent::add);
    } finally {
      parts.workspace().workFolder(id).delete();
    }
    return byExtent;
  }

  /** Adds up the cells of the smallest cuboid. */
  static Totals storedTotals(BuildParts parts, Segment segment) throws IOException {
    SegmentFiles files = parts.workspace().files(segment.id());
    CubeDefinition definition = files.definition();
    List<Measure> measures = Totals.measuresOf(definition);
    int[] positions = measures.stream().mapToInt(definition.measures()::indexOf).toArray();
    SegmentPlan plan = files.plan();
    long smallest =
        Collections.min(
            plan.cuboids().keySet(), Comparator.comparingLong(id -> plan.cuboid(id).rows()));
    BlockCodec codec = new BlockCodec(files.schema());
    String table = requireNonNull(segment.contents()).table();
    Totals totals = new Totals(measures);
    for (CuboidShard shard : plan.shardsOf(List.of(smallest))) {
      try (CuboidReader.Blocks blocks =
          parts.store().read(table, shard, definition.measureGroups())) {
        for (CellCursor cell = new CellCursor(codec, blocks::next);
            cell.isIn(shard);
            cell.advance()) {
          List<@Nullable BigDecimal> values = new ArrayList<>();
          for (int position : positions) {
            Object value = cell.cells().measure(position).get(cell.index());
            values.add(
                value instanceof Long whole ? BigDecimal.valueOf(whole) : (BigDecimal) value);
          }
          totals.add(values);
        }
      }
    }
    return totals;
  }
}
