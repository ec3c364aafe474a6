package io.kylinmr.query.scan;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.kept.Chunk;
import io.kylinmr.cube.kept.ColumnIndex;
import io.kylinmr.cube.kept.Numbers;
import io.kylinmr.dict.Dictionary;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.columnar.Batch;
import io.kylinmr.query.columnar.Run;
import io.kylinmr.query.columnar.Vector;
import io.kylinmr.query.columnar.Vectors;
import io.kylinmr.query.scan.CubeScan.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Those rows of one row group that have passed so far, and its chunks. For one thread. */
final class RowGroup {
  private final Function<ColumnRef, ColumnIndex> indexes;
  private final int number;
  private final int rowCount;

  /** The rows that the whole scan may read. */
  private final long scanRows;

  private final Map<ColumnRef, Chunk> chunks = new HashMap<>();

  /** The first {@link #size} have passed. While that is all of them, it is not made. */
  private int @Nullable [] rows;

  private int size;

  RowGroup(Function<ColumnRef, ColumnIndex> indexes, int number, int rowCount, long scanRows) {
    this.indexes = indexes;
    this.number = number;
    this.rowCount = rowCount;
    this.scanRows = scanRows;
    size = rowCount;
  }

  int number() {
    return number;
  }

  int size() {
    return size;
  }

  boolean has(ColumnRef column) {
    return chunks.containsKey(column);
  }

  void add(ColumnRef column, Chunk chunk) {
    chunks.put(column, chunk);
  }

  Chunk chunk(ColumnRef column) {
    return requireNonNull(chunks.get(column));
  }

  private int[] rows() {
    if (rows == null) {
      rows = new int[rowCount];
      for (int row = 0; row < rowCount; row++) {
        rows[row] = row;
      }
    }
    return rows;
  }

  private long[] gather(Numbers numbers, long[] into) {
    if (size == rowCount) {
      numbers.copyTo(0, size, into);
    } else {
      numbers.gather(rows(), size, into);
    }
    return into;
  }

  void keep(ColumnRef column, CodeSet codes, boolean nullsPass) {
    Chunk chunk = chunk(column);
    boolean[] nulls = chunk.nulls();
    int[] open = rows();
    if (nulls != null) {
      int kept = 0;
      for (int i = 0; i < size; i++) {
        int row = open[i];
        open[kept] = row;
        boolean passes =
            nulls[row]
                ? nullsPass
                : !nullsPass || codes.hasAny(chunk.low().get(row), chunk.low().get(row));
        kept += passes ? 1 : 0;
      }
      size = kept;
    }
    if (nulls == null || !nullsPass) {
      size = codes.keep(gather(chunk.low(), new long[size]), open, size);
    }
  }

  void keepFingerprints(ColumnRef column, CodeSet wanted) {
    long[] fingerprints = new long[size];
    Fingerprints.of(values(new ColumnSource.Key(column)), size, fingerprints);
    size = wanted.keep(fingerprints, rows(), size);
  }

  void keep(RowCondition condition, Run run) {
    if (size == 0) {
      return;
    }
    List<Vector> inputs = condition.inputs().stream().map(input -> vector(input, true)).toList();
    int[] passed = condition.filter().passing(new Batch(size, inputs), run);
    int[] open = rows();
    for (int i = 0; i < passed.length; i++) {
      open[i] = open[passed[i]];
    }
    size = passed.length;
  }

  Batch batch(List<Field> fields) {
    return new Batch(size, fields.stream().map(field -> vector(field, false)).toList());
  }

  /** Texts that are only {@code tested} are not worth sorting into a dictionary. */
  private Vector vector(Field field, boolean tested) {
    ColumnSource source = field.source();
    if (source instanceof ColumnSource.Stored) {
      // The count of rows, which stands in where the query reads no column.
      return Vectors.repeat(1L, size, field.type());
    } else if (source instanceof ColumnSource.Lookup lookup) {
      return lookup.table().vector(lookup, keyOf(lookup), size, field.type(), scanRows);
    }
    ColumnRef column = ((ColumnSource.Key) source).column();
    Chunk chunk = chunk(column);
    Dictionary dictionary = chunk.dictionary();
    if (column.type().isText() && dictionary != null && dictionary.sortsAsUtf16()) {
      return Vectors.of(codes(chunk, -1), 0, dictionary);
    } else if (Vectors.areCodes(column.type(), field.type()) && !hasTheCodeOfNull(column)) {
      return Vectors.ofCodes(codes(chunk, Vector.NULL), field.type());
    }
    ColumnVector values = values(source);
    return tested && column.type().isText()
        ? Vectors.boxing(values::get, size, field.type())
        : Vectors.of(values, size, field.type());
  }

  private boolean hasTheCodeOfNull(ColumnRef column) {
    return indexes.apply(column).min().low()[number] == Vector.NULL;
  }

  private long[] codes(Chunk chunk, long ofNull) {
    long[] codes = gather(chunk.low(), new long[size]);
    boolean[] nulls = chunk.nulls();
    if (nulls != null) {
      int[] open = rows();
      for (int i = 0; i < size; i++) {
        codes[i] = nulls[open[i]] ? ofNull : codes[i];
      }
    }
    return codes;
  }

  private List<ColumnVector> keyOf(ColumnSource.Lookup lookup) {
    return lookup.key().stream().map(this::values).toList();
  }

  private ColumnVector values(ColumnSource source) {
    if (source instanceof ColumnSource.Lookup lookup) {
      return lookup.table().values(lookup.join(), lookup.column(), keyOf(lookup), size);
    }
    ColumnRef column = ((ColumnSource.Key) source).column();
    Chunk chunk = chunk(column);
    ColumnVector values = new ColumnVector(column.type(), size);
    if (column.type().layout() == DataType.Layout.BYTES || chunk.nulls() != null) {
      int[] open = rows();
      for (int i = 0; i < size; i++) {
        chunk.copyTo(open[i], values, i);
      }
      return values;
    }
    gather(chunk.low(), values.low());
    if (column.type().layout() == DataType.Layout.WIDE) {
      gather(chunk.high(), values.high());
    }
    return values;
  }
}
