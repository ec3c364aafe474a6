package io.kylinmr.cube.cell;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.cube.encoding.DictionaryCodec;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Translates one segment's ids to those of a segment that has all its values. For one thread. */
public final class Recoder {
  private final Map<List<ColumnCodec>, IdMap> maps = new HashMap<>();

  /** Keys of {@code to}, whose columns are among those of {@code from}, in any order. */
  public long[][] keys(long[][] keys, KeySchema from, KeySchema to) {
    int count = keys[0].length;
    List<long[]> fields = new ArrayList<>();
    for (KeySchema.Part wanted : to.parts()) {
      KeySchema.Part stored =
          from.parts().stream()
              .filter(part -> part.column().isNamedAs(wanted.column()))
              .findFirst()
              .orElseThrow();
      long[][] ids =
          Arrays.stream(from.fieldsOf(List.of(stored.column())))
              .mapToObj(field -> from.layout().unpack(keys, field))
              .toArray(long[][]::new);
      Collections.addAll(fields, between(stored.codec(), wanted.codec()).apply(ids));
    }
    return to.layout().pack(fields, count);
  }

  /** Translates dictionary positions. Both dictionaries are sorted, so the order is kept. */
  public int[] places(int[] places, DictionaryCodec from, DictionaryCodec to) {
    IdMap map = between(from, to);
    int fromFirst = from.domain().firstId();
    int toFirst = to.domain().firstId();
    int[] moved = new int[places.length];
    Arrays.setAll(moved, i -> (int) map.apply(places[i] + fromFirst) - toFirst);
    return moved;
  }

  private IdMap between(ColumnCodec from, ColumnCodec to) {
    return maps.computeIfAbsent(List.of(from, to), pair -> new IdMap(from, to));
  }

  /** Maps one column's ids in one segment to the ids of the same values in another. */
  private static final class IdMap {
    private final ColumnCodec from;
    private final ColumnCodec to;

    /**
     * For each field, what every id of a dictionary becomes. Other ids are worked out one by one.
     */
    private final long @Nullable [][] table;

    IdMap(ColumnCodec from, ColumnCodec to) {
      this.from = from;
      this.to = to;
      table =
          from instanceof DictionaryCodec codec
              ? throughValues(
                  new long[][] {
                    LongStream.range(
                            0, (long) codec.dictionary().get().size() + codec.domain().firstId())
                        .toArray()
                  })
              : null;
    }

    /** Takes and gives an array for each field. */
    long[][] apply(long[][] ids) {
      if (table == null) {
        return throughValues(ids);
      }
      long[] old = ids[0];
      long[][] moved = new long[table.length][old.length];
      for (int field = 0; field < table.length; field++) {
        for (int cell = 0; cell < old.length; cell++) {
          moved[field][cell] = table[field][(int) old[cell]];
        }
      }
      return moved;
    }

    /** From one dictionary to another. */
    long apply(int id) {
      return requireNonNull(table)[0][id];
    }

    private long[][] throughValues(long[][] ids) {
      int count = ids[0].length;
      long[][] moved = new long[to.fieldBits().length][count];
      ColumnVector values =
          new ColumnVector(to.column().type(), Math.min(count, RowBatch.CAPACITY));
      long[] id = new long[ids.length];
      for (int start = 0; start < count; start += RowBatch.CAPACITY) {
        int rows = Math.min(RowBatch.CAPACITY, count - start);
        for (int row = 0; row < rows; row++) {
          for (int field = 0; field < id.length; field++) {
            id[field] = ids[field][start + row];
          }
          from.decode(id, values, row);
        }
        long[][] encoded = to.encode(values, rows);
        for (int field = 0; field < moved.length; field++) {
          System.arraycopy(encoded[field], 0, moved[field], start, rows);
        }
      }
      return moved;
    }
  }
}
