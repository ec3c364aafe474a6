package io.kylinmr.source.hive;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.temporal.JulianFields;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes Parquet files with the library that Hive and Spark use. */
final class ParquetWriters {
  private ParquetWriters() {}

  /** A row has a value for each field, in its physical type. A nested field has a list. */
  static void write(
      Path file,
      String fields,
      List<? extends List<?>> rows,
      UnaryOperator<ExampleParquetWriter.Builder> layout)
      throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message m { " + fields + " }");
    Files.createDirectories(file.getParent());
    try (ParquetWriter<Group> writer =
        layout
            .apply(ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(schema))
            .build()) {
      for (List<?> row : rows) {
        Group group = new SimpleGroup(schema);
        for (int i = 0; i < row.size(); i++) {
          add(group, i, row.get(i));
        }
        writer.write(group);
      }
    }
  }

  private static void add(Group group, int field, Object value) {
    if (value instanceof Boolean flag) {
      group.add(field, flag);
    } else if (value instanceof Integer number) {
      group.add(field, number);
    } else if (value instanceof Long number) {
      group.add(field, number);
    } else if (value instanceof Float number) {
      group.add(field, number);
    } else if (value instanceof Double number) {
      group.add(field, number);
    } else if (value instanceof String text) {
      group.add(field, text);
    } else if (value instanceof byte[] bytes) {
      group.add(field, Binary.fromConstantByteArray(bytes));
    } else if (value instanceof LocalDateTime time) {
      int day = (int) time.getLong(JulianFields.JULIAN_DAY);
      group.add(field, new NanoTime(day, time.toLocalTime().toNanoOfDay()));
    } else if (value instanceof List<?> nested) {
      Group inner = group.addGroup(field);
      for (int i = 0; i < nested.size(); i++) {
        add(inner, i, nested.get(i));
      }
    }
  }

  /** A decimal's unscaled value in a fixed number of bytes. */
  static byte[] fixed(BigInteger unscaled, int width) {
    byte[] least = unscaled.toByteArray();
    byte[] bytes = new byte[width];
    Arrays.fill(bytes, (byte) (unscaled.signum() < 0 ? -1 : 0));
    System.arraycopy(least, 0, bytes, width - least.length, least.length);
    return bytes;
  }

  /** Makes a footer say what another writer's would. */
  static void editFooter(Path file, Consumer<FileMetaData> edit) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    int size = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - 8);
    int start = bytes.length - 8 - size;
    FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(bytes, start, size));
    edit.accept(footer);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(bytes, 0, start);
    Util.writeFileMetaData(footer, out);
    out.write(
        ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(out.size() - start).array());
    out.write("PAR1".getBytes(US_ASCII));
    Files.write(file, out.toByteArray());
  }
}
