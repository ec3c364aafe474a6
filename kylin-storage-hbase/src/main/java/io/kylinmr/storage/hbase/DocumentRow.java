package io.kylinmr.storage.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.store.Checksums;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * One metadata document as an HBase row, under its key in UTF-8. A write sets all the columns at
 * once, so a reader never sees parts of two versions.
 *
 * <pre>
 * d:head    the version (8 bytes), the count of parts (4), and the CRC-32C of the key and both (4)
 * d:writes  a random id (8) for each of the latest writes, the newest first
 * d:0, d:1  the content in UTF-8, gzipped, and cut into parts of 1 MB
 * </pre>
 *
 * <p>No parts means deleted. A delete of HBase's would also hide a write of the same millisecond,
 * so parts that are no longer needed are emptied, and the head keeps counting versions. Only a row
 * that has long had no parts is removed.
 */
record DocumentRow(String table, String key, long version, int parts, Result cells) {
  private static final byte[] FAMILY = Bytes.toBytes("d");
  private static final byte[] HEAD = Bytes.toBytes("head");
  private static final byte[] WRITES = Bytes.toBytes("writes");
  static final int WRITES_KEPT = 64;

  private static final int PART_BYTES = 1 << 20;

  /** Half of what HBase takes in one request. */
  private static final int MAX_PARTS = 128;

  /** {@code cells} has the head, if the row exists, and whichever other columns were asked for. */
  static DocumentRow of(String table, String key, Result cells) throws IOException {
    if (cells.isEmpty()) {
      return new DocumentRow(table, key, MetadataStore.ABSENT, 0, cells);
    }
    byte[] head = Objects.requireNonNullElse(cells.getValue(FAMILY, HEAD), new byte[0]);
    byte[] padded = Arrays.copyOf(head, Long.BYTES + Integer.BYTES);
    DocumentRow row =
        new DocumentRow(table, key, Bytes.toLong(padded), Bytes.toInt(padded, Long.BYTES), cells);
    if (!Arrays.equals(head, row.head(row.version, row.parts))) {
      throw row.damaged(null);
    }
    return row;
  }

  static String describe(String table, String key) {
    return "The row '%s' of the HBase table %s".formatted(key, table);
  }

  private IOException damaged(@Nullable IOException cause) {
    return new IOException(describe(table, key) + " is damaged. Restore a backup.", cause);
  }

  boolean exists() {
    return parts > 0;
  }

  String content() throws IOException {
    List<InputStream> packed = new ArrayList<>();
    for (int part = 0; part < parts; part++) {
      packed.add(new ByteArrayInputStream(valueOf(columnOf(part))));
    }
    try (InputStream in =
        new GZIPInputStream(new SequenceInputStream(Collections.enumeration(packed)))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw damaged(e);
    }
  }

  /** Whether the write with this id is among the latest. */
  boolean remembers(long writeId) {
    byte[] writes = valueOf(WRITES);
    return IntStream.range(0, writes.length / Long.BYTES)
        .anyMatch(i -> Bytes.toLong(writes, i * Long.BYTES) == writeId);
  }

  /** When the row was last written, by HBase's clock. */
  long writtenAt() {
    return cells.getColumnLatestCell(FAMILY, HEAD).getTimestamp();
  }

  /** Removes the row, if it is still as it was read. That hides no later write. */
  CheckAndMutate removal() {
    return unchanged().build(new Delete(Bytes.toBytes(key)).addFamily(FAMILY, writtenAt()));
  }

  /** Writes a later version, if the row is still as it was read. Null content deletes it. */
  CheckAndMutate replacement(@Nullable String content, long next, long writeId) throws IOException {
    byte[] packed = content == null ? new byte[0] : pack(content);
    int newParts = (packed.length + PART_BYTES - 1) / PART_BYTES;
    if (newParts > MAX_PARTS) {
      throw new InvalidInputException(
          "The metadata document '%s' would pass %d MB, compressed. Remove what is no longer used."
              .formatted(key, MAX_PARTS));
    }
    byte[] writes = Bytes.add(Bytes.toBytes(writeId), valueOf(WRITES));
    Put put =
        new Put(Bytes.toBytes(key))
            .addColumn(FAMILY, HEAD, head(next, newParts))
            .addColumn(
                FAMILY,
                WRITES,
                Arrays.copyOf(writes, Math.min(writes.length, WRITES_KEPT * Long.BYTES)));
    for (int part = 0; part < Math.max(parts, newParts); part++) {
      int from = Math.min(packed.length, part * PART_BYTES);
      int to = Math.min(packed.length, from + PART_BYTES);
      put.addColumn(FAMILY, columnOf(part), Arrays.copyOfRange(packed, from, to));
    }
    return unchanged().build(put);
  }

  private CheckAndMutate.Builder unchanged() {
    CheckAndMutate.Builder check = CheckAndMutate.newBuilder(Bytes.toBytes(key));
    return version == MetadataStore.ABSENT
        ? check.ifNotExists(FAMILY, HEAD)
        : check.ifEquals(FAMILY, HEAD, head(version, parts));
  }

  private byte[] valueOf(byte[] column) {
    return Objects.requireNonNullElse(cells.getValue(FAMILY, column), new byte[0]);
  }

  private byte[] head(long ofVersion, int ofParts) {
    byte[] counts = Bytes.add(Bytes.toBytes(ofVersion), Bytes.toBytes(ofParts));
    return Bytes.add(counts, Bytes.toBytes(Checksums.of(Bytes.toBytes(key), counts)));
  }

  private static byte[] columnOf(int part) {
    return Bytes.toBytes(Integer.toString(part));
  }

  private static byte[] pack(String content) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(content.getBytes(UTF_8));
    }
    return packed.toByteArray();
  }

  static byte[] family() {
    return FAMILY.clone();
  }

  static byte[] headColumn() {
    return HEAD.clone();
  }

  static byte[] writesColumn() {
    return WRITES.clone();
  }
}
