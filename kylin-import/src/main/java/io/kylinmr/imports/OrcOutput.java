package io.kylinmr.imports;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.hive.HiveTypes;
import io.kylinmr.hive.files.FileHistory;
import io.kylinmr.metadata.table.Column;
import java.io.Closeable;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DateColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.jspecify.annotations.Nullable;

/** Writes typed rows as an ORC file, in UTC and the proleptic calendar so that no value shifts. */
final class OrcOutput implements Closeable {
  private static final int MAX_BATCH_BYTES = 8 << 20;

  private final Writer writer;
  private final VectorizedRowBatch batch;
  private long batchBytes;

  OrcOutput(Path path, List<Column> columns, Configuration conf) throws IOException {
    this(path, schemaOf(columns), conf);
  }

  OrcOutput(Path path, TypeDescription schema, Configuration conf) throws IOException {
    batch = schema.createRowBatch();
    for (ColumnVector vector : batch.cols) {
      if (vector instanceof DateColumnVector dates) {
        dates.setUsingProlepticCalendar(true);
      } else if (vector instanceof TimestampColumnVector timestamps) {
        timestamps.setUsingProlepticCalendar(true);
        timestamps.setIsUTC(true);
      }
    }
    batch.reset();
    writer =
        OrcFile.createWriter(
            path,
            OrcFile.writerOptions(conf)
                .setSchema(schema)
                .compress(CompressionKind.SNAPPY)
                .useUTCTimestamp(true)
                .setProlepticGregorian(true));
  }

  private static TypeDescription schemaOf(List<Column> columns) {
    TypeDescription schema = TypeDescription.createStruct();
    for (int i = 0; i < columns.size(); i++) {
      // Readers match names of this form to the table's columns by position.
      schema.addField(
          "_col" + i, TypeDescription.fromString(HiveTypes.toHive(columns.get(i).type())));
    }
    return schema;
  }

  void add(List<@Nullable Object> values) throws IOException {
    for (int i = 0; i < values.size(); i++) {
      set(batch.cols[i], batch.size, values.get(i));
    }
    endRow();
  }

  /** Copies a row that {@code OrcFolder.open} gave, from a file of the same schema. */
  void add(VectorizedRowBatch from, int row) throws IOException {
    for (int i = 0; i < batch.cols.length; i++) {
      batch.cols[i].setElement(batch.size, row, from.cols[i]);
      if (batch.cols[i] instanceof BytesColumnVector texts && !texts.isNull[batch.size]) {
        batchBytes += texts.length[batch.size];
      }
    }
    endRow();
  }

  void record(FileHistory history) {
    history.writeTo(writer);
  }

  private void endRow() throws IOException {
    batch.size++;
    if (batch.size == batch.getMaxSize() || batchBytes > MAX_BATCH_BYTES) {
      flush();
    }
  }

  private void set(ColumnVector vector, int row, @Nullable Object value) {
    if (value == null) {
      vector.noNulls = false;
      vector.isNull[row] = true;
    } else if (vector instanceof BytesColumnVector texts) {
      byte[] bytes = value instanceof String text ? text.getBytes(UTF_8) : (byte[]) value;
      texts.setRef(row, bytes, 0, bytes.length);
      batchBytes += bytes.length;
    } else if (vector instanceof DateColumnVector dates) {
      dates.vector[row] = ((LocalDate) value).toEpochDay();
    } else if (vector instanceof LongColumnVector longs) {
      longs.vector[row] = value instanceof Boolean truth ? (truth ? 1 : 0) : (Long) value;
    } else if (vector instanceof DoubleColumnVector doubles) {
      doubles.vector[row] = (Double) value;
    } else if (vector instanceof DecimalColumnVector decimals) {
      decimals.vector[row].set(HiveDecimal.create((BigDecimal) value));
    } else {
      Instant instant = ((LocalDateTime) value).toInstant(ZoneOffset.UTC);
      ((TimestampColumnVector) vector).set(row, Timestamp.from(instant));
    }
  }

  private void flush() throws IOException {
    if (batch.size > 0) {
      writer.addRowBatch(batch);
    }
    batch.reset();
    batchBytes = 0;
  }

  @Override
  public void close() throws IOException {
    try (writer) {
      flush();
    }
  }
}
