package io.kylinmr.cube.block;

import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeyLayout;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.OmittedColumn;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;

/** Turns sorted cells into a block, and back. Only decoding is safe for many threads. */
public final class BlockCodec {
  private final CellSchema schema;
  private final ByteWriter part = new ByteWriter();
  private final ByteWriter column = new ByteWriter();

  public BlockCodec(CellSchema schema) {
    this.schema = schema;
  }

  /**
   * Encodes one or more cells.
   *
   * @param finished whether this block is for storage: it then has its fields' bounds and filters,
   *     by which queries skip it, and its totals must fit their types
   */
  public Block encode(CuboidShard location, Cells cells, int from, int to, boolean finished) {
    List<byte[]> parts = new ArrayList<>();
    boolean abridged = false;
    part.writeVarint(Block.VERSION);
    writeKeys(cells.keys(), from, to, part);
    parts.add(part.drain());
    for (MeasureGroup group : schema.definition().measureGroups()) {
      part.writeVarint(Block.VERSION);
      for (int measure : group.measures()) {
        if (finished) {
          cells.measure(measure).checkFinal(from, to);
        }
        Optional<MeasureColumn> less =
            finished ? cells.measure(measure).abridge(from, to) : Optional.empty();
        less.ifPresentOrElse(
            kept -> kept.write(0, to - from, column),
            () -> cells.measure(measure).write(from, to, column));
        abridged |= less.isPresent();
        part.writeBytes(column.drain());
      }
      parts.add(part.drain());
    }
    KeyLayout layout = schema.key(location.cuboid()).layout();
    int fields = finished ? layout.fieldCount() : 0;
    long[] bounds = new long[2 * fields];
    List<IdFilter> filters = new ArrayList<>();
    for (int field = 0; field < fields; field++) {
      long[] own = layout.bounds(cells.keys(), field, from, to);
      System.arraycopy(own, 0, bounds, 2 * field, 2);
      filters.add(IdFilter.of(layout, cells.keys(), field, from, to, own));
    }
    parts.add(0, BlockSummary.write(to - from, parts, bounds, filters));
    return new Block(
        rowKey(location, cells, to - 1),
        parts,
        abridged ? () -> encode(location, cells, from, to, false) : null);
  }

  /** The row key of a block that would end with this cell. */
  public byte[] rowKey(CuboidShard location, Cells cells, int cell) {
    return location.rowKey(schema.key(location.cuboid()).layout().toBytes(cells.keys(), cell));
  }

  public Cells decode(Block block) {
    int count = block.cellCount();
    MeasureColumn[] measures = new MeasureColumn[schema.measures().size()];
    List<MeasureGroup> groups = schema.definition().measureGroups();
    for (int group = 0; group < groups.size(); group++) {
      decodeMeasures(groups.get(group), block.measureGroups().get(group), count, measure -> true)
          .forEach((measure, decoded) -> measures[measure] = decoded);
    }
    return new Cells(decodeKeys(block.location().cuboid(), block.keys(), count), List.of(measures));
  }

  public long[][] decodeKeys(long cuboid, byte[] keys, int count) {
    ByteReader in = Block.open(keys);
    long[][] words = new long[schema.key(cuboid).layout().wordCount()][];
    long[] first = new long[count];
    long previous = 0;
    for (int cell = 0; cell < count; cell++) {
      previous += in.readVarint();
      first[cell] = previous;
    }
    Arrays.setAll(words, word -> word == 0 ? first : in.readPacked(count));
    return words;
  }

  /** The wanted measures of one group's part, by their places in the cube. */
  public Map<Integer, MeasureColumn> decodeMeasures(
      MeasureGroup group, byte[] groupPart, int count, IntPredicate wanted) {
    ByteReader columns = Block.open(groupPart);
    Map<Integer, MeasureColumn> decoded = new HashMap<>();
    for (int measure : group.measures()) {
      byte[] bytes = columns.readBytes();
      if (wanted.test(measure)) {
        decoded.put(
            measure,
            bytes.length == 0
                ? new OmittedColumn()
                : schema.measures().get(measure).read(new ByteReader(bytes), count));
      }
    }
    return decoded;
  }

  /** The first word is stored as varint differences, and each other word packed. */
  private static void writeKeys(long[][] keys, int from, int to, ByteWriter out) {
    long previous = 0;
    long[] first = keys[0];
    for (int cell = from; cell < to; cell++) {
      out.writeVarint(first[cell] - previous);
      previous = first[cell];
    }
    for (int word = 1; word < keys.length; word++) {
      out.writePacked(keys[word], from, to);
    }
  }
}
