package io.kylinmr.source.files;

import com.google.common.collect.Maps;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.task.SplitReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/** Reads the rows of some pieces of files that are in a scan's range. */
public final class TableReader implements SplitReader.Records<RowBatch> {

  private final FileScan scan;
  private final @Nullable BooleanSupplier sampled;
  private final List<FilePiece> pieces;
  private final TaskAttemptContext task;
  private final RowBatch batch;
  private final @Nullable IntPredicate inRange;
  private final int[] kept = new int[RowBatch.CAPACITY];
  private int current;
  private @Nullable ColumnReader file;

  /** {@code sampled} is asked whether each row is in a sample. Null reads them all. */
  public TableReader(
      FileScan scan,
      List<FilePiece> pieces,
      Configuration conf,
      @Nullable BooleanSupplier sampled) {
    this.sampled = sampled;
    this.scan = scan;
    this.pieces = pieces;
    task = new HadoopTask(conf).attempt();
    batch = new RowBatch(scan.fields().stream().map(FileScan.Field::type).toList());
    RangeFilter range = scan.range();
    inRange = range == null ? null : range.over(batch.column(scan.indexOf(range.column())));
  }

  /** It has the scan's fields, and is filled again by each {@link #next}. */
  public RowBatch batch() {
    return batch;
  }

  /** The range may leave a batch with no rows. */
  @Override
  public @Nullable RowBatch next() throws IOException {
    for (; current < pieces.size(); current++) {
      FilePiece piece = pieces.get(current);
      if (file == null) {
        piece.checkUnchanged(task.getConfiguration());
        file = open(piece);
        setPartition(piece);
      }
      batch.setSize(file.next());
      if (batch.size() > 0) {
        unmarkPartition();

        // Lines of text are sampled earlier, which saves parsing the others.
        if (sampled != null && scan.text() == null) {
          BooleanSupplier test = sampled;
          keep(row -> test.getAsBoolean());
        }
        if (inRange != null) {
          keep(inRange);
        }
        for (int index = 0; index < batch.columnCount(); index++) {
          batch.column(index).nullify(scan.fields().get(index).nullStrings(), batch.size());
        }
        return batch;
      }
      close();
      piece.checkUnchanged(task.getConfiguration());
    }
    return null;
  }

  private ColumnReader open(FilePiece piece) throws IOException {
    Map<Integer, FileScan.Field> stored = new TreeMap<>();
    scan.fields().stream()
        .filter(field -> !field.partition())
        .forEach(field -> stored.put(field.position(), field));
    FileScan.TextFormat text = scan.text();
    if (text == null) {
      return new OrcColumnReader(
          piece.split(),
          new TreeMap<>(Maps.transformValues(stored, this::vectorOf)),
          this::narrow,
          task.getConfiguration());
    }
    return new TextColumnReader(
        piece.split(),
        text.separator(),
        new TreeMap<>(
            Maps.transformValues(
                stored, field -> new TextColumn(field, text.nullText(), vectorOf(field)))),
        sampled == null ? () -> true : sampled,
        task);
  }

  private ColumnVector vectorOf(FileScan.Field field) {
    return batch.column(scan.indexOf(field.name()));
  }

  private void narrow(TypeDescription schema, Reader.Options options) {
    RangeFilter range = scan.range();
    if (range != null) {
      FileScan.Field field = scan.fields().get(scan.indexOf(range.column()));
      if (!field.partition()) {
        range.narrow(field.type(), schema.getFieldNames().get(field.position()), options);
      }
    }
  }

  /** Every row has the same value, so moving rows about leaves these vectors right. */
  private void setPartition(FilePiece piece) {
    for (FileScan.Field field : scan.fields()) {
      if (field.partition()) {
        Object value =
            FileScan.parse(field.type(), piece.partition().get(field.position())).orElseThrow();
        ColumnVector vector = vectorOf(field);
        IntStream.range(0, RowBatch.CAPACITY).forEach(row -> vector.set(row, value));
      }
    }
  }

  /** A partition's value is set only once, but a null string may have marked it since. */
  private void unmarkPartition() {
    for (int index = 0; index < batch.columnCount(); index++) {
      if (scan.fields().get(index).partition()) {
        Arrays.fill(batch.column(index).nulls(), false);
      }
    }
  }

  private void keep(IntPredicate wanted) {
    int count = 0;
    for (int row = 0; row < batch.size(); row++) {
      if (wanted.test(row)) {
        kept[count++] = row;
      }
    }
    batch.keep(kept, count);
  }

  @Override
  public float progress() throws IOException {
    return (current + (file == null ? 0 : file.progress())) / Math.max(1, pieces.size());
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
      file = null;
    }
  }
}
