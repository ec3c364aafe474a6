package io.kylinmr.query.scan;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.query.runtime.Expressions;
import java.util.ArrayList;
import java.util.List;

/**
 * A planned read of a cube: the cuboid and the blocks that each segment gives.
 *
 * @param segments those of the cube's {@code segmentCount} segments that the query's range touches
 * @param unbuilt the parts of the query's range that the cube has no segment for
 * @param expressions evaluates at the time at which the query was planned
 */
public record CubeInput(
    String cube,
    CubeScan scan,
    List<SegmentScan> segments,
    int segmentCount,
    List<TimeRange> unbuilt,
    Expressions expressions)
    implements PlanInput {
  @Override
  public CubeScanner open(CubeCache cache) {
    return new CubeScanner(this, cache);
  }

  @Override
  public List<String> explain() {
    List<String> lines = new ArrayList<>(List.of("Cube " + cube));
    segments.stream().map(CubeInput::describeCuboid).distinct().forEach(lines::add);
    int read = segmentsWithBlocks();
    int blocks = segments.stream().mapToInt(segment -> segment.blocks().size()).sum();
    lines.add("  Measures: " + scan.measures().stream().map(Measure::name).collect(joining(", ")));
    lines.add("  Segments: %d read, %d skipped".formatted(read, segmentCount - read));
    lines.add("  Blocks to be read: %d, with %d cells".formatted(blocks, cellCount()));
    lines.addAll(explain(unbuilt));
    return lines;
  }

  static List<String> explain(List<TimeRange> unbuilt) {
    List<String> lines = new ArrayList<>();
    for (TimeRange range : unbuilt) {
      boolean endless = range.end() == Long.MAX_VALUE;
      lines.add("  Not built: " + (endless ? "from " + TimeRange.format(range.start()) : range));
    }
    return lines;
  }

  private static String describeCuboid(SegmentScan scan) {
    if (scan.segment().isOfTail()) {
      return "  Live tail, in memory";
    }
    String label = scan.segment().definition().cuboids().label(scan.cuboid());
    return "  Cuboid %s: %s".formatted(label, Joiner.on(", ").join(scan.storedColumns()));
  }

  int segmentsWithBlocks() {
    return (int) segments.stream().filter(segment -> !segment.blocks().isEmpty()).count();
  }

  long cellCount() {
    long cells = 0;
    for (SegmentScan segment : segments) {
      for (BlockSummary block : segment.blocks()) {
        cells += block.cells();
      }
    }
    return cells;
  }
}
