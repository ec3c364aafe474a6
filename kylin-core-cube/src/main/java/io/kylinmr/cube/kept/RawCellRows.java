package io.kylinmr.cube.kept;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.cube.encoding.ColumnDomain;
import io.kylinmr.cube.measure.MeasureTypes;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.DataType;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Reads a segment that has {@link RawCells}. Each block of its base cuboid is a row group. */
final class RawCellRows implements SegmentRows {
  private static final int DECODED_BYTES_PER_ROW = 16;

  /** No text has this byte. */
  private static final byte HIGHEST = (byte) 0xFF;

  private final CellSchema schema;
  private final String table;
  private final CuboidReader storage;
  private final List<BlockSummary> blocks = new ArrayList<>();
  private final IntArrayList rows = new IntArrayList();

  /** It reads the cuboid's counts, since no summary says how many rows a block has. */
  RawCellRows(SegmentFiles files, CubeDefinition own, String table, CuboidReader storage)
      throws IOException {
    this.table = table;
    this.storage = storage;
    schema = new CellSchema(own, files.codecs(own));
    int counter = Iterables.indexOf(own.measures(), Measure::countsRows);
    MeasureGroup group =
        requireNonNull(Iterables.find(own.measureGroups(), it -> it.measures().contains(counter)));
    BlockCodec codec = new BlockCodec(schema);
    for (CuboidShard shard : files.plan().shardsOf(List.of(own.cuboids().base()))) {
      try (CuboidReader.Blocks stored = storage.read(table, shard, List.of(group))) {
        for (Block block = stored.next(); block != null; block = stored.next()) {
          int cells = block.cellCount();
          MeasureColumn counts =
              codec
                  .decodeMeasures(group, block.measureGroups().get(0), cells, m -> m == counter)
                  .get(counter);
          blocks.add(block.summary().withoutFilters());
          rows.add(Math.toIntExact(MeasureTypes.countRows(requireNonNull(counts), 0, cells)));
        }
      }
    }
  }

  @Override
  public int groupCount() {
    return blocks.size();
  }

  @Override
  public int rowsIn(int group) {
    return rows.getInt(group);
  }

  @Override
  public ColumnIndex index(ColumnRef wanted) throws IOException {
    CubeDefinition own = schema.definition();
    ColumnRef column = requireNonNull(Iterables.find(own.rowColumns(), wanted::isNamedAs));
    int[] fields = schema.key(own.cuboids().base()).fieldsOf(List.of(column));
    ColumnIndex index = new ColumnIndex(column, blocks.size());
    for (int group = 0; group < blocks.size(); group++) {
      BlockSummary block = blocks.get(group);
      boolean hasNulls = true;
      if (fields.length == 1 && schema.codec(column).domain().form() != ColumnDomain.Form.TEXT) {
        ColumnCodec codec = schema.codec(column);
        int firstId = codec.domain().firstId();
        long max = block.max(fields[0]);
        long min = Math.min(max, Math.max(firstId, block.min(fields[0])));
        codec.decode(new long[] {min}, index.min(), group);
        codec.decode(new long[] {max}, index.max(), group);
        hasNulls = block.min(fields[0]) < firstId;
      } else {
        setWidestBounds(index, group);
      }
      long bytes =
          IntStream.range(0, own.measureGroups().size()).mapToLong(block::groupBytes).sum();
      index.add(
          new ColumnIndex.Entry(
              hasNulls,
              (block.keyBytes() + bytes) / own.rowColumns().size(),
              0,
              (long) DECODED_BYTES_PER_ROW * rowsIn(group)));
    }
    return index;
  }

  /** These are no values of most types, but they compare as any do. */
  private static void setWidestBounds(ColumnIndex index, int group) {
    DataType.Layout layout = index.column().type().layout();
    if (layout == DataType.Layout.BYTES) {
      byte[] highest = new byte[Long.SIZE];
      Arrays.fill(highest, HIGHEST);
      index.min().bytes()[group] = highest;
      index.max().bytes()[group] = highest;
      index.max().length()[group] = highest.length;
    } else if (layout == DataType.Layout.WIDE) {
      index.min().high()[group] = Long.MIN_VALUE;
      index.max().high()[group] = Long.MAX_VALUE;
    } else {
      index.min().low()[group] = Long.MIN_VALUE;
      index.max().low()[group] = Long.MAX_VALUE;
    }
  }

  @Override
  public List<ValueFilter> filters(ColumnIndex column) {
    return Collections.nCopies(blocks.size(), ValueFilter.NONE);
  }

  @Override
  public List<Chunk> read(List<Part> parts) throws IOException {
    Chunk[] chunks = new Chunk[parts.size()];
    for (int group : parts.stream().mapToInt(Part::group).distinct().toArray()) {
      List<byte[]> rowKey = List.of(blocks.get(group).rowKey());
      RawCells cells =
          new RawCells(
              schema, storage.fetch(table, rowKey, schema.definition().measureGroups()).get(0));
      for (int i = 0; i < chunks.length; i++) {
        if (parts.get(i).group() == group) {
          chunks[i] = cells.chunk(parts.get(i).column().column());
        }
      }
    }
    return List.of(chunks);
  }
}
