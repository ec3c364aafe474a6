package io.kylinmr.source.files.parquet;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.kylinmr.metadata.type.DataType;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;
import org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/** An open Parquet file, and what its footer says of a table's columns. */
public final class ParquetFile implements Closeable {
  private static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);
  private static final int TRAILER_BYTES = Integer.BYTES + MAGIC.length;
  private static final int USUAL_FOOTER_BYTES = 1 << 14;
  private static final int SMALL_FILE_BYTES = 1 << 20;

  /** The file is no Parquet file, or is cut short, damaged or encrypted. */
  public static final class MalformedException extends IOException {
    private static final long serialVersionUID = 1;

    MalformedException(Path file, Exception cause) {
      super(file + " is not a whole Parquet file", cause);
    }
  }

  /** A row group that has rows. It stands for the bytes up to the next one's, so none overlap. */
  public record Group(RowGroup described, long start, long end) {
    public long rows() {
      return described.num_rows;
    }

    ColumnMetaData chunk(StoredColumn column) {
      return described.columns.get(column.leaf()).meta_data;
    }
  }

  private final FSDataInputStream in;
  private final long length;
  private final ParquetRules rules;
  private final FileMetaData footer;
  private final Map<String, String> metadata = new HashMap<>();
  private final List<StoredColumn> columns = new ArrayList<>();
  private final Map<String, StoredColumn> byName = new HashMap<>();
  private final List<Group> groups = new ArrayList<>();
  private ByteBuffer tail = ByteBuffer.allocate(0);

  /** Opens it to look at its footer. */
  public static ParquetFile open(FileSystem fs, Path path, long length, ParquetRules rules)
      throws IOException {
    return open(fs, path, length, rules, USUAL_FOOTER_BYTES);
  }

  /** A small file takes one read, for its footer and its rows alike. */
  static ParquetFile openForRows(FileSystem fs, Path path, long length, ParquetRules rules)
      throws IOException {
    return open(
        fs,
        path,
        length,
        rules,
        length <= SMALL_FILE_BYTES ? SMALL_FILE_BYTES : USUAL_FOOTER_BYTES);
  }

  private static ParquetFile open(
      FileSystem fs, Path path, long length, ParquetRules rules, int tailBytes) throws IOException {
    // Every read is by position, and passes the stream's buffer by.
    FSDataInputStream in = fs.open(path, 1);
    try {
      return new ParquetFile(in, length, rules, (int) Math.min(length, tailBytes));
    } catch (IOException e) {
      in.close();
      throw e;
    } catch (RuntimeException e) {
      in.close();
      throw new MalformedException(path, e);
    }
  }

  private ParquetFile(FSDataInputStream in, long length, ParquetRules rules, int tailBytes)
      throws IOException {
    this.in = in;
    this.length = length;
    this.rules = rules;
    tail = read(length - tailBytes, tailBytes);
    footer = readFooter();
    for (KeyValue entry :
        footer.isSetKey_value_metadata() ? footer.key_value_metadata : List.<KeyValue>of()) {
      metadata.put(entry.key, entry.value);
    }
    findColumns();
    findGroups();
  }

  private FileMetaData readFooter() throws IOException {
    ByteBuffer trailer = read(length - TRAILER_BYTES, TRAILER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    int size = trailer.getInt();
    if (!trailer.equals(ByteBuffer.wrap(MAGIC))) {
      throw new ParquetDecodingException("no mark at the end");
    }
    ByteBuffer bytes = read(length - TRAILER_BYTES - size, size);
    try {
      return Util.readFileMetaData(
          new ByteArrayInputStream(bytes.array(), bytes.arrayOffset(), size));
    } catch (IOException e) {
      throw new ParquetDecodingException("no footer", e);
    }
  }

  /** The schema lists a tree from its root down, and each leaf has a chunk. */
  private void findColumns() {
    int leaves = 0;
    int belowTop = 0;
    for (SchemaElement element : footer.schema.subList(1, footer.schema.size())) {
      if (belowTop == 0) {
        StoredColumn column = StoredColumn.of(element, leaves);
        columns.add(column);
        // Of two names that differ only in case, Hive takes the later.
        byName.put(element.name.toUpperCase(Locale.ROOT), column);
      } else {
        belowTop--;
      }
      belowTop += element.isSetType() ? 0 : element.num_children;
      leaves += element.isSetType() ? 1 : 0;
    }
  }

  private void findGroups() {
    List<RowGroup> filled = new ArrayList<>(footer.row_groups);
    filled.removeIf(group -> group.num_rows == 0);
    filled.sort(Comparator.comparingLong(ParquetFile::startOf));
    for (int i = 0; i < filled.size(); i++) {
      long start = startOf(filled.get(i));
      long end = i + 1 < filled.size() ? startOf(filled.get(i + 1)) : length;
      if (start < 0 || start >= end || filled.get(i).num_rows < 0) {
        throw new ParquetDecodingException("a row group is out of place");
      }
      groups.add(new Group(filled.get(i), start, end));
    }
  }

  private static long startOf(RowGroup group) {
    return startOf(group.columns.get(0).meta_data);
  }

  /** Some writers give 0 for a dictionary that is not there. */
  static long startOf(ColumnMetaData chunk) {
    long dictionary = chunk.dictionary_page_offset;
    return dictionary > 0 && dictionary < chunk.data_page_offset
        ? dictionary
        : chunk.data_page_offset;
  }

  long after(long position) {
    return length - position;
  }

  ByteBuffer read(long position, int count) throws IOException {
    if (position < 0 || count < 0 || count > after(position)) {
      throw new ParquetDecodingException("a part lies outside the file");
    }
    if (after(position) <= tail.capacity()) {
      return tail.slice(tail.capacity() - (int) after(position), count);
    }
    byte[] bytes = new byte[count];
    in.readFully(position, bytes);
    return ByteBuffer.wrap(bytes);
  }

  public List<Group> groups() {
    return groups;
  }

  /** Null if the column was added to the table after the file was written. */
  @Nullable StoredColumn find(TableColumn column) {
    if (rules.byPosition()) {
      return column.position() < columns.size() ? columns.get(column.position()) : null;
    }
    return byName.get(column.name().toUpperCase(Locale.ROOT));
  }

  /** Why a column cannot be read here, as what the file "has"; empty if it can. */
  public Optional<String> obstacleTo(TableColumn column) {
    StoredColumn stored = find(column);
    if (stored == null) {
      return Optional.empty();
    }
    try {
      if (Conversion.of(stored, column, this).isEmpty()) {
        return Optional.of("%s in a type that only Hive converts".formatted(column.name()));
      }
    } catch (DateTimeException e) {
      return Optional.of("an unknown time zone");
    }
    for (Group group : groups) {
      List<ColumnChunk> chunks = group.described().columns;
      ColumnChunk chunk = stored.leaf() < chunks.size() ? chunks.get(stored.leaf()) : null;
      if (chunk == null || !isWhole(chunk, group)) {
        return Optional.of("%s encrypted or incomplete".formatted(column.name()));
      } else if (!PageCodecs.has(chunk.meta_data.codec)) {
        return Optional.of("the codec " + chunk.meta_data.codec);
      } else if (chunk.meta_data.encodings.contains(Encoding.DELTA_BYTE_ARRAY)
          && writer().matches("parquet-mr( version 1\\.[0-7]\\..*)?")) {
        return Optional.of("pages that an early writer made depend on each other");
      }
    }
    return Optional.empty();
  }

  private static boolean isWhole(ColumnChunk chunk, Group group) {
    return chunk.isSetMeta_data()
        && !chunk.isSetCrypto_metadata()
        && chunk.meta_data.num_values == group.rows();
  }

  /**
   * The file's scale, if it keeps a decimal in integers and at another scale than the table's. Hive
   * puts the point of those where the table has it, and so gives other numbers.
   */
  public Optional<Integer> scaleThatHiveIgnores(TableColumn column) {
    return Optional.ofNullable(find(column))
        .filter(stored -> stored.kind() == StoredColumn.Kind.DECIMAL && stored.isInteger())
        .map(stored -> stored.annotation().scale())
        .filter(
            scale ->
                column.type().kind() == DataType.Kind.DECIMAL && scale != column.type().scale());
  }

  /** Whether the column's values depend on the zone in which Hive runs. */
  public boolean takesReadersZone(TableColumn column) {
    StoredColumn stored = find(column);
    return stored != null
        && !column.type().isNumeric()
        && Timestamps.takesReadersZone(stored, this);
  }

  ParquetRules rules() {
    return rules;
  }

  String writer() {
    return footer.isSetCreated_by() ? footer.created_by : "";
  }

  @Nullable String metadata(String key) {
    return metadata.get(key);
  }

  boolean hasProlepticDates() {
    String said = metadata("writer.date.proleptic");
    return said == null ? rules.prolepticDates() : Boolean.parseBoolean(said);
  }

  /** Whether the writer says that the column's bounds are in the order of its type. */
  boolean ordersByType(StoredColumn column) {
    return column.leaf() < footer.getColumn_ordersSize()
        && footer.column_orders.get(column.leaf()).isSetTYPE_ORDER();
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
