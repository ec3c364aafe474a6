package io.kylinmr.source.files;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.files.parquet.ParquetReader;
import io.kylinmr.source.files.parquet.TableColumn;
import io.kylinmr.spi.task.SplitReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.IntPredicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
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
  private final FileSystems systems;
  private final RowBatch batch;
  private final FileScan.@Nullable Field rangeField;
  private final @Nullable IntPredicate inRange;
  private final @Nullable ParquetReader parquet;
  private final Map<FileScan.Field, ColumnVector> vectors = new HashMap<>();
  private final Map<FileScan.Field, TableColumn> parquetColumns = new HashMap<>();

  /** The fields that have one value in the whole piece, and whether it is NULL. */
  private final Map<FileScan.Field, Boolean> constants = new HashMap<>();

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
    systems = new FileSystems(conf);
    batch = new RowBatch(scan.fields().stream().map(FileScan.Field::type).toList());
    scan.fields().forEach(field -> vectors.put(field, batch.column(scan.indexOf(field.name()))));
    RangeFilter range = scan.range();
    rangeField = range == null ? null : scan.fields().get(scan.indexOf(range.column()));
    inRange = range == null ? null : range.over(batch.column(scan.indexOf(range.column())));
    parquet = scan.parquet() == null ? null : new ParquetReader(scan.parquet());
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
        if (!setConstants(piece)) {
          continue;
        }
        piece.checkUnchanged(systems);
        file = open(piece);
      }
      batch.setSize(file.next());
      if (batch.size() > 0) {
        finishBatch();
        return batch;
      }
      close();
      piece.checkUnchanged(systems);
    }
    return null;
  }

  /**
   * Sets a partition's values, and NULL for the columns that it lacks. Moving rows about leaves
   * such vectors right. Says whether the piece can have rows in the range.
   */
  private boolean setConstants(FilePiece piece) {
    constants.clear();
    vectors.forEach(
        (field, vector) -> {
          if (field.partition()) {
            String text = piece.partition().get(field.position());
            vector.set(0, HiveValues.ofPartition(text, field.hiveType(), field.type()));
          } else if (piece.columns() != null && field.position() >= piece.columns()) {
            vector.set(0, null);
          } else {
            return;
          }
          OrcColumns.repeatFirstRow(vector, RowBatch.CAPACITY);
          constants.put(field, vector.nulls()[0]);
        });
    boolean wanted = inRange == null || !constants.containsKey(rangeField) || inRange.test(0);
    constants.replaceAll(
        (field, wasNull) -> {
          vectorOf(field).nullify(field.nullStrings(), 1);
          return vectorOf(field).nulls()[0];
        });
    return wanted;
  }

  private void finishBatch() {
    // Lines of text are sampled earlier, which saves parsing the others.
    if (sampled != null && scan.text() == null) {
      BooleanSupplier test = sampled;
      keep(row -> test.getAsBoolean());
    }
    if (inRange != null && !constants.containsKey(rangeField)) {
      keep(inRange);
    }
    vectors.forEach(
        (field, vector) -> {
          Boolean isNull = constants.get(field);
          if (isNull == null) {
            vector.nullify(field.nullStrings(), batch.size());
          } else {
            // Whoever took the last batch may have marked some of its rows.
            Arrays.fill(vector.nulls(), isNull);
          }
        });
  }

  private ColumnReader open(FilePiece piece) throws IOException {
    Map<Integer, FileScan.Field> stored = new TreeMap<>();
    for (FileScan.Field field : Sets.difference(vectors.keySet(), constants.keySet())) {
      stored.put(field.position(), field);
    }
    FileScan.TextFormat text = scan.text();
    if (text != null) {
      return new TextColumnReader(
          piece.split(),
          text.separator(),
          new TreeMap<>(
              Maps.transformValues(
                  stored, field -> new TextColumn(field, text.nullText(), vectorOf(field)))),
          sampled == null ? () -> true : sampled,
          task);
    }
    Path path = new Path(piece.path());
    if (parquet == null) {
      return new OrcColumnReader(
          OrcFolder.open(systems.of(path), path, piece.fileLength(), task.getConfiguration()),
          piece.split(),
          new TreeMap<>(Maps.transformValues(stored, this::vectorOf)),
          this::narrow);
    }
    Map<TableColumn, ColumnVector> columns = new LinkedHashMap<>();
    for (FileScan.Field field : stored.values()) {
      columns.put(
          parquetColumns.computeIfAbsent(field, FileScan.Field::inParquet), vectorOf(field));
    }
    parquet.open(systems.of(path), path, piece.fileLength(), piece.start(), piece.end(), columns);
    return new ParquetPiece(parquet);
  }

  private record ParquetPiece(ParquetReader reader) implements ColumnReader {
    @Override
    public int next() throws IOException {
      return reader.next();
    }

    @Override
    public float progress() {
      return reader.progress();
    }

    @Override
    public void close() throws IOException {
      reader.closeFile();
    }
  }

  private ColumnVector vectorOf(FileScan.Field field) {
    return requireNonNull(vectors.get(field));
  }

  private void narrow(TypeDescription schema, Reader.Options options) {
    RangeFilter range = scan.range();
    List<String> names = schema.getFieldNames();
    if (range != null
        && rangeField != null
        && !rangeField.partition()
        && rangeField.position() < names.size()) {
      range.narrow(rangeField.type(), names.get(rangeField.position()), options);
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
