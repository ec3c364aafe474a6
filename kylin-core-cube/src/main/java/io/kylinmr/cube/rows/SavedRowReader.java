package io.kylinmr.cube.rows;

import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.encoding.DictionaryCodec;
import io.kylinmr.dict.ValueList;
import io.kylinmr.dict.ValueSet;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Reads one mapper's saved rows. Each of its values is looked up in the segment's dictionary once,
 * however many rows have it.
 */
public final class SavedRowReader {
  private final RowBatch batch;
  private final List<Numbered> numbered = new ArrayList<>();
  private final List<Integer> plain;
  private final long[] flags = new long[RowBatch.CAPACITY];

  public SavedRowReader(CellSchema schema) {
    CubeDefinition definition = schema.definition();
    List<ColumnRef> flat = definition.flatColumns();
    SavedColumns columns = SavedColumns.of(definition);
    batch = new RowBatch(flat.stream().map(ColumnRef::type).toList());
    plain = columns.plain();
    for (int key : columns.numbered()) {
      DictionaryCodec codec = (DictionaryCodec) schema.codecs().get(key);
      numbered.add(new Numbered(codec, batch.column(flat.indexOf(codec.column()))));
    }
  }

  /** The rows that were last read. */
  public RowBatch batch() {
    return batch;
  }

  /** {@code source} says in errors where the record came from. */
  public void read(byte[] saved, String source) throws IOException {
    ByteReader in = new ByteReader(saved);
    Json.checkVersion(source, in.readCount(), SavedColumns.VERSION);
    int rows = in.readCount();
    for (Numbered column : numbered) {
      column.read(in, rows);
    }
    for (int column : plain) {
      readValues(in, batch.column(column), rows);
    }
    batch.setSize(rows);
  }

  private void readValues(ByteReader in, ColumnVector column, int rows) {
    boolean[] nulls = column.nulls();
    Arrays.fill(nulls, false);
    if (in.readFlag()) {
      in.readPacked(flags, rows);
      for (int row = 0; row < rows; row++) {
        nulls[row] = flags[row] != 0;
      }
    }
    if (column.type().layout() == DataType.Layout.BYTES) {
      for (int row = 0; row < rows; row++) {
        if (!nulls[row]) {
          column.bytes()[row] = in.readBytes();
          column.length()[row] = column.bytes()[row].length;
        }
      }
      return;
    }
    in.readPacked(column.low(), rows);
    if (column.type().layout() == DataType.Layout.WIDE) {
      in.readPacked(column.high(), rows);
    }
  }

  private static final class Numbered {
    private final DictionaryCodec codec;
    private final ColumnVector fresh;
    private final long[] places;

    /** At each of the mapper's numbers plus one, its place in the dictionary. */
    private final IntArrayList known = IntArrayList.of(ValueSet.ABSENT);

    Numbered(DictionaryCodec codec, ColumnVector column) {
      this.codec = codec;
      fresh = new ColumnVector(column.type(), RowBatch.CAPACITY);
      places = column.withDictionaryIndexes();
    }

    void read(ByteReader in, int rows) {
      if (in.readFlag()) {
        known.size(1);
      }
      ValueList values = ValueList.read(fresh.type(), in);
      if (values.size() > 0) {
        for (int value = 0; value < values.size(); value++) {
          values.copyTo(value, fresh, value);
        }
        for (long place : codec.placesOf(fresh, values.size())) {
          known.add((int) place);
        }
      }
      in.readPacked(places, rows);
      int[] table = known.elements();
      for (int row = 0; row < rows; row++) {
        places[row] = table[(int) places[row] + 1];
      }
    }
  }
}
