package io.kylinmr.spi.storage;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.rewrite.CuboidRewrite;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.BuildSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Some blocks of a ready segment, for one mapper to read. */
public record StoredBlocks(
    String segmentId, String table, List<MeasureGroup> groups, List<Span> spans, long bytes) {
  /** So a mapper reads about as many cells as one of the flat table makes. */
  private static final long BYTES_PER_MAPPER_ROW = 32;

  /**
   * The blocks whose row keys, in hex, are from {@code start} up to but not including {@code stop}.
   */
  public record Span(String start, String stop, long bytes) {
    private static Span of(byte[] start, byte[] stop, long bytes) {
      return new Span(HexFormat.of().formatHex(start), HexFormat.of().formatHex(stop), bytes);
    }
  }

  /** All that must be read of a segment to make the cuboids of {@code wanted}. */
  public static List<StoredBlocks> toMake(
      CubeDefinition wanted,
      Segment segment,
      SegmentFiles files,
      CuboidReader storage,
      Settings settings)
      throws IOException {
    return ofCuboids(
        CuboidRewrite.sources(files, wanted).keySet(), segment, files, storage, settings);
  }

  private static List<StoredBlocks> ofCuboids(
      Collection<Long> cuboids,
      Segment segment,
      SegmentFiles files,
      CuboidReader storage,
      Settings settings)
      throws IOException {
    long mapperBytes = BYTES_PER_MAPPER_ROW * settings.get(BuildSettings.MAPPER_ROWS);
    SegmentPlan plan = files.plan();
    Map<Long, CuboidTotals> totals = files.totals();
    List<MeasureGroup> groups = files.definition().measureGroups();
    String table = requireNonNull(segment.contents()).table();
    List<Span> spans = new ArrayList<>();
    for (CuboidShard shard : plan.shardsOf(cuboids)) {
      long cuboidBytes = requireNonNull(totals.get(shard.cuboid())).bytes();
      // However many shards a large cuboid has, one of them may hold nearly all of it.
      if (cuboidBytes > mapperBytes) {
        spans.addAll(cut(shard, storage.summaries(table, shard), groups.size(), mapperBytes));
      } else {
        spans.add(
            Span.of(
                shard.prefix(), shard.end(), cuboidBytes / plan.cuboid(shard.cuboid()).shards()));
      }
    }
    List<StoredBlocks> parts = new ArrayList<>();
    int first = 0;
    long bytes = 0;
    for (int end = 1; end <= spans.size(); end++) {
      bytes += spans.get(end - 1).bytes();
      if (bytes >= mapperBytes || end == spans.size()) {
        parts.add(new StoredBlocks(segment.id(), table, groups, spans.subList(first, end), bytes));
        first = end;
        bytes = 0;
      }
    }
    return parts;
  }

  /** The rows that a segment keeps. Each part is a whole run, or cells with RAW measures. */
  public static List<StoredBlocks> ofRows(
      Segment segment, SegmentFiles files, CuboidReader storage, Settings settings)
      throws IOException {
    CubeDefinition own = files.definition();
    if (own.keptRows() == null) {
      List<Long> base = files.totals().isEmpty() ? List.of() : List.of(own.cuboids().base());
      return ofCuboids(base, segment, files, storage, settings);
    }
    String table = requireNonNull(segment.contents()).table();
    return files.rowRuns().stream()
        .map(run -> Span.of(run.location().prefix(), run.location().end(), run.bytes()))
        .map(run -> new StoredBlocks(segment.id(), table, List.of(), List.of(run), run.bytes()))
        .toList();
  }

  private static List<Span> cut(
      CuboidShard shard, List<BlockSummary> blocks, int groups, long spanBytes) {
    List<Span> spans = new ArrayList<>();
    byte[] start = shard.prefix();
    long bytes = 0;
    for (BlockSummary block : blocks) {
      if (bytes >= spanBytes) {
        spans.add(Span.of(start, block.rowKey(), bytes));
        start = block.rowKey();
        bytes = 0;
      }
      bytes += block.keyBytes() + IntStream.range(0, groups).mapToLong(block::groupBytes).sum();
    }
    spans.add(Span.of(start, shard.end(), bytes));
    return spans;
  }
}
