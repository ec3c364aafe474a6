package io.kylinmr.imports;

import com.google.common.base.Throwables;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.List;
import java.util.Set;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ColumnReadStore;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Streams some columns of a Parquet file, with one row group in memory at a time. */
final class ParquetRows implements Closeable {
  private static final long MAX_GROUP_BYTES = Runtime.getRuntime().maxMemory() / 4;
  private static final Set<CompressionCodecName> MISSING_CODECS =
      Set.of(CompressionCodecName.BROTLI, CompressionCodecName.LZO);

  private final SourceFile file;
  private final List<ParquetField> fields;
  private final MessageType wanted;
  private final ParquetFileReader reader;
  private List<ColumnReader> columns = List.of();
  private int nextGroup;
  private long leftInGroup;

  ParquetRows(SourceFile file, List<ParquetField> fields) throws IOException {
    this.file = file;
    this.fields = fields;
    wanted = new MessageType("wanted", fields.stream().<Type>map(ParquetField::stored).toList());
    reader = open(file);
    reader.setRequestedSchema(wanted);
  }

  static FileMetaData footerOf(SourceFile file) throws IOException {
    try (ParquetFileReader reader = open(file)) {
      return reader.getFileMetaData();
    }
  }

  private static ParquetFileReader open(SourceFile file) throws IOException {
    try {
      return ParquetFileReader.open(
          new LocalInputFile(file.path()),
          ParquetReadOptions.builder()
              .withCodecFactory(new ParquetCodecs())
              .usePageChecksumVerification()
              .build());
    } catch (IOException | RuntimeException e) {
      throw unreadable(file, e);
    }
  }

  /** Sets a value for each field, as its decoder gives it. False at the end. */
  boolean next(List<@Nullable Object> values) throws IOException {
    try {
      while (leftInGroup == 0) {
        if (nextGroup == reader.getRowGroups().size()) {
          return false;
        }
        readGroup(nextGroup++);
      }
      for (int i = 0; i < columns.size(); i++) {
        ColumnReader column = columns.get(i);
        boolean present =
            column.getCurrentDefinitionLevel() == column.getDescriptor().getMaxDefinitionLevel();
        values.set(i, present ? fields.get(i).decoder().apply(column) : null);
        column.consume();
      }
      leftInGroup--;
      return true;
    } catch (InvalidInputException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw unreadable(file, e);
    }
  }

  private void readGroup(int index) throws IOException {
    BlockMetaData group = reader.getRowGroups().get(index);
    check(group);
    columns = List.of();
    leftInGroup = group.getRowCount();
    if (leftInGroup > 0) {
      ColumnReadStore store =
          new ColumnReadStoreImpl(
              reader.readRowGroup(index),
              new DummyRecordConverter(wanted).getRootConverter(),
              wanted,
              reader.getFileMetaData().getCreatedBy());
      columns = wanted.getColumns().stream().map(store::getColumnReader).toList();
    }
  }

  private void check(BlockMetaData group) throws IOException {
    long bytes = 0;
    for (ColumnChunkMetaData chunk : group.getColumns()) {
      if (!wanted.containsPath(chunk.getPath().toArray())) {
        continue;
      }
      if (MISSING_CODECS.contains(chunk.getCodec())) {
        throw file.error(
            "is compressed with %s. Write it again with snappy, gzip or zstd."
                .formatted(chunk.getCodec()));
      }
      if (chunk.getValueCount() != group.getRowCount() || group.getRowCount() < 0) {
        throw new IOException(
            "%d values in %d rows".formatted(chunk.getValueCount(), group.getRowCount()));
      }
      bytes += chunk.getTotalSize();
    }
    if (bytes > MAX_GROUP_BYTES) {
      throw file.error(
          "has a row group of %d MB, and the limit is %d MB, a quarter of the server's heap. Write it again with smaller row groups."
              .formatted(bytes >> 20, MAX_GROUP_BYTES >> 20));
    }
  }

  /** The library meets bad bytes with exceptions of every kind. */
  private static InvalidInputException unreadable(SourceFile file, Exception failure)
      throws ClosedByInterruptException {
    Throwables.throwIfInstanceOf(failure, ClosedByInterruptException.class);
    return new InvalidInputException(
        file.name()
            + " cannot be read as Parquet: it is cut short, damaged or encrypted. Copy or write it again.",
        failure);
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }
}
