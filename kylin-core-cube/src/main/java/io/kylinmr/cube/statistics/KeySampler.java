package io.kylinmr.cube.statistics;

import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.dict.NullableValues;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.RowBatch;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.util.ArrayList;
import java.util.List;

/**
 * Samples the distinct row keys of a mapper's rows. A mapper sends one cell for a key, however many
 * rows have it, so the mappers' samples together are spread as the reducers' work is.
 */
public final class KeySampler {
  private static final long MIN_KEYS = 1 << 12;
  private static final long MAX_KEYS = 1 << 17;
  private static final long ROWS_PER_KEY = 64;

  /** Only keys of very long texts reach this, and their sample is then of the first rows. */
  private static final long MAX_BYTES = 32 << 20;

  private final int[] flatIndexes;
  private final long threshold;
  private final long seed;
  private final LongSet seen = new LongOpenHashSet();
  private final int[] chosen = new int[RowBatch.CAPACITY];
  private final List<List<NullableValues>> batches = new ArrayList<>();
  private long bytes;

  /**
   * {@code allRows} are those of all the mappers. Every attempt of a mapper takes the same keys.
   */
  public KeySampler(CubeDefinition definition, long allRows, int mapper) {
    flatIndexes = flatIndexes(definition);
    double wanted = (double) Math.min(MAX_KEYS, Math.max(MIN_KEYS, allRows / ROWS_PER_KEY));
    threshold = (long) (wanted / (double) allRows * 0x1p63);
    seed = Fingerprints.mix(mapper);
  }

  private static int[] flatIndexes(CubeDefinition definition) {
    return definition.rowKeyColumns().stream()
        .mapToInt(definition.flatColumns()::indexOf)
        .toArray();
  }

  /** {@code hashes} has a hash of each row's key. */
  public void add(RowBatch rows, long[] hashes) {
    int count = 0;
    for (int row = 0; row < rows.size(); row++) {
      if ((Fingerprints.mix(hashes[row] ^ seed) >>> 1) <= threshold && seen.add(hashes[row])) {
        chosen[count++] = row;
      }
    }
    if (count > 0 && bytes < MAX_BYTES) {
      List<NullableValues> columns = new ArrayList<>();
      for (int column : flatIndexes) {
        columns.add(NullableValues.of(rows.column(column), count, i -> chosen[i]));
      }
      batches.add(columns);
      bytes += columns.stream().mapToLong(values -> values.memoryBytes(0, values.size())).sum();
    }
  }

  /**
   * The keys as values, since they have no ids yet: a list for each column, or no bytes for no
   * keys.
   */
  public byte[] toBytes() {
    ByteWriter out = new ByteWriter();
    for (int i = 0; i < flatIndexes.length && !batches.isEmpty(); i++) {
      int column = i;
      NullableValues.concat(batches.stream().map(batch -> batch.get(column)).toList()).write(out);
    }
    return out.drain();
  }

  /** A sample that {@link #toBytes} gave, as cells of the base cuboid that have no measures. */
  public static List<Cells> read(CellSchema schema, byte[] sample) {
    if (sample.length == 0) {
      return List.of();
    }
    CubeDefinition definition = schema.definition();
    ByteReader in = new ByteReader(sample);
    List<NullableValues> columns =
        definition.rowKey().stream()
            .map(key -> NullableValues.read(key.column().type(), in))
            .toList();
    int[] flatIndexes = flatIndexes(definition);
    RowBatch rows = new RowBatch(definition.flatColumns().stream().map(ColumnRef::type).toList());
    List<Cells> keys = new ArrayList<>();
    for (int start = 0; start < columns.get(0).size(); start += RowBatch.CAPACITY) {
      rows.setSize(Math.min(RowBatch.CAPACITY, columns.get(0).size() - start));
      for (int column = 0; column < flatIndexes.length; column++) {
        for (int row = 0; row < rows.size(); row++) {
          columns.get(column).copyTo(start + row, rows.column(flatIndexes[column]), row);
        }
      }
      keys.add(new Cells(schema.key(definition.cuboids().base()).encode(rows), List.of()));
    }
    return keys;
  }
}
