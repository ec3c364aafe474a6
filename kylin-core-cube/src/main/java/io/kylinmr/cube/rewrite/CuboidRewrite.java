package io.kylinmr.cube.rewrite;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.OmittedColumn;
import io.kylinmr.cube.cell.Recoder;
import io.kylinmr.cube.cubing.BlockCuber;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.cubing.ShuffleWriter;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.stored.SegmentFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Makes every cuboid of a new segment from one stored segment's, under the new segment's ids. */
public final class CuboidRewrite {
  private final CellSchema from;
  private final CellSchema to;
  private final int[] measureSources;
  private final Recoder recoder = new Recoder();

  private CuboidRewrite(CellSchema from, CellSchema to) {
    this.from = from;
    this.to = to;
    measureSources =
        to.definition().measures().stream()
            .mapToInt(
                measure ->
                    measure.kind() == Measure.Kind.RAW ? -1 : from.definition().indexOf(measure))
            .toArray();
  }

  /** Takes the stored blocks of the cuboids that {@link #sources} names. */
  public static BlockCuber cuber(
      SegmentFiles stored, CellSchema to, long budgetBytes, ShuffleWriter out) throws IOException {
    CellSchema from = stored.schema();
    return new BlockCuber(
        from,
        sources(stored, to.definition()),
        new CuboidRewrite(from, to)::rewrite,
        budgetBytes,
        out);
  }

  /**
   * For each stored cuboid that must be read, the wanted ones that it is the smallest source of.
   */
  public static Map<Long, List<Long>> sources(SegmentFiles stored, CubeDefinition wanted)
      throws IOException {
    CubeDefinition old = stored.definition();
    Map<Long, CuboidTotals> totals = stored.totals();
    if (totals.isEmpty()) {
      return Map.of();
    }
    List<Long> bySize =
        old.cuboids().ids().stream()
            .sorted(Comparator.comparingLong(id -> requireNonNull(totals.get(id)).cells()))
            .toList();
    long[] bits = wanted.rowKey().stream().mapToLong(key -> old.bitOf(key.column())).toArray();
    Map<Long, List<Long>> sources = new TreeMap<>();
    for (long cuboid : wanted.cuboids().ids()) {
      long needed = Arrays.stream(wanted.cuboids().columnsOf(cuboid)).mapToLong(i -> bits[i]).sum();
      long source =
          totals.containsKey(needed)
              ? needed
              : bySize.stream().filter(id -> (id & needed) == needed).findFirst().orElseThrow();
      sources.computeIfAbsent(source, same -> new ArrayList<>()).add(cuboid);
    }
    return sources;
  }

  private Cells rewrite(Cells cells, long source, long cuboid) {
    CubeDefinition wanted = to.definition();
    List<MeasureColumn> measures =
        IntStream.range(0, measureSources.length)
            .mapToObj(
                m ->
                    wanted.keeps(cuboid, wanted.measures().get(m))
                        ? to.measures().get(m).adopt(cells.measure(measureSources[m]), recoder)
                        : new OmittedColumn())
            .toList();
    return new Cells(recoder.keys(cells.keys(), from.key(source), to.key(cuboid)), measures)
        .aggregate();
  }
}
