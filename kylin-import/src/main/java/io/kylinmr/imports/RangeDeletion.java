package io.kylinmr.imports;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.files.DataFile;
import io.kylinmr.hive.files.FileHistory;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.source.files.OrcFolder;
import java.io.IOException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DateColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.jspecify.annotations.Nullable;

/**
 * Stages the removal of a range's rows: each file that has any gives way to a copy without them.
 */
record RangeDeletion(HiveTable table, RangeColumn column, Staging staging) {
  /** Returns the number of rows that go. */
  long from(DataFile file) throws IOException {
    try (Reader orc = OrcFolder.open(file.status().getPath(), conf())) {
      long rows = orc.getNumberOfRows() == 0 ? 0 : count(orc, file);
      if (rows > 0) {
        staging.remove(file.name());
        if (rows < orc.getNumberOfRows()) {
          copyTheRest(orc, file);
        }
      }
      return rows;
    }
  }

  /** Reads only the one column. */
  private long count(Reader orc, DataFile file) throws IOException {
    TypeDescription schema = orc.getSchema();
    int position = column.position();
    if (!OrcFolder.hasColumnAt(schema, position, column.name())
        || !schema.getChildren().get(position).toString().equals(fields().get(position).type())) {
      throw new ConflictException(
          "The file %s of %s was written before %s was added or changed in Hive. Replace the whole table."
              .formatted(file.name(), table.name(), column.name()));
    }
    boolean[] included = new boolean[schema.getMaximumId() + 1];
    included[0] = true;
    included[schema.getChildren().get(position).getId()] = true;
    long rows = 0;
    VectorizedRowBatch batch = schema.createRowBatch();
    try (RecordReader stripes = orc.rows(orc.options().include(included))) {
      while (stripes.nextBatch(batch)) {
        for (int row = 0; row < batch.size; row++) {
          rows += isInRange(batch, row) ? 1 : 0;
        }
      }
    }
    return rows;
  }

  private void copyTheRest(Reader orc, DataFile file) throws IOException {
    Path cut = staging.scratch(UUID.randomUUID().toString());
    Path rest = staging.add(DuplicateFiles.nameOfRest(file, conf()));
    VectorizedRowBatch batch = orc.getSchema().createRowBatch();
    try (OrcOutput kept = new OrcOutput(rest, orc.getSchema(), conf())) {
      // The removed rows are written too, so that ORC works out their minimums and maximums.
      try (OrcOutput gone = new OrcOutput(cut, orc.getSchema(), conf());
          RecordReader stripes = orc.rows()) {
        while (stripes.nextBatch(batch)) {
          for (int row = 0; row < batch.size; row++) {
            (isInRange(batch, row) ? gone : kept).add(batch, row);
          }
        }
      }
      DataFile gone = new DataFile(cut.getName(), cut.getFileSystem(conf()).getFileStatus(cut));
      kept.record(FileHistory.of(file, fields(), conf()).without(gone, fields(), conf()));
    }
    cut.getFileSystem(conf()).delete(cut, false);
  }

  private Configuration conf() {
    return staging.conf();
  }

  private List<HiveTable.Field> fields() {
    return table.columns();
  }

  private boolean isInRange(VectorizedRowBatch batch, int row) {
    ColumnVector vector = batch.cols[column.position()];
    return column.isInRange(valueOf(vector, vector.isRepeating ? 0 : row));
  }

  private static @Nullable Object valueOf(ColumnVector vector, int row) {
    if (!vector.noNulls && vector.isNull[row]) {
      return null;
    } else if (vector instanceof DateColumnVector dates) {
      return LocalDate.ofEpochDay(dates.vector[row]);
    } else if (vector instanceof TimestampColumnVector times) {
      return LocalDateTime.ofEpochSecond(
          Math.floorDiv(times.time[row], 1000), times.nanos[row], ZoneOffset.UTC);
    } else if (vector instanceof BytesColumnVector texts) {
      return texts.length[row] == 0
          ? ""
          : new String(texts.vector[row], texts.start[row], texts.length[row], UTF_8);
    }
    return ((LongColumnVector) vector).vector[row];
  }
}
