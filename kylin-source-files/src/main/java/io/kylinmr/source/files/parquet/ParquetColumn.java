package io.kylinmr.source.files.parquet;

import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import java.util.Arrays;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/**
 * Fills one vector from one chunk after another. Values are converted into a list, which is the
 * chunk's dictionary or else the batch's own, and rows are then picked from that. Each list ends
 * with a NULL, so that picking takes no branch.
 */
final class ParquetColumn {
  private static final DataType BINARY = DataType.of(DataType.Kind.BINARY);

  private record Chunk(ChunkInput input, StoredColumn stored, Conversion conversion) {}

  private final TableColumn column;
  private final ColumnVector vector;
  private final ColumnVector numbers = new ColumnVector(DataType.BIGINT, RowBatch.CAPACITY);
  private final ColumnVector bytes = new ColumnVector(BINARY, RowBatch.CAPACITY);
  private final ColumnVector plain;
  private final int[] levels = new int[RowBatch.CAPACITY];
  private final int[] picks = new int[RowBatch.CAPACITY];
  private @Nullable Chunk chunk;
  private @Nullable ColumnVector dictionary;
  private @Nullable RunDecoder levelRuns;
  private @Nullable RunDecoder ids;
  private @Nullable ValueDecoder values;
  private @Nullable Page page;
  private Encoding encoding = Encoding.PLAIN;
  private int leftInPage;

  ParquetColumn(TableColumn column, ColumnVector vector) {
    this.column = column;
    this.vector = vector;
    plain = newList(RowBatch.CAPACITY);
  }

  private ColumnVector newList(int size) {
    ColumnVector list = new ColumnVector(vector.type(), size + 1);
    list.nulls()[size] = true;
    return list;
  }

  void start(ParquetFile file, ParquetFile.Group group) {
    StoredColumn stored = file.find(column);
    chunk =
        stored == null
            ? null
            : new Chunk(
                new ChunkInput(file, group.chunk(stored)),
                stored,
                Conversion.of(stored, column, file).orElseThrow());
    dictionary = null;
    leftInPage = 0;
  }

  void read(int rows) {
    if (chunk == null) {
      Arrays.fill(vector.nulls(), 0, rows, true);
      return;
    }
    for (int done = 0; done < rows; ) {
      while (leftInPage <= 0) {
        nextPage(chunk);
      }
      int count = Math.min(leftInPage, rows - done);
      int present = readLevels(count);
      ColumnVector list = present == 0 ? plain : readValues(chunk, present);
      if (present < count) {
        spread(present, count, list.nulls().length - 1);
      }
      pick(list, done, count);
      leftInPage -= count;
      done += count;
    }
  }

  private void nextPage(Chunk from) {
    PageHeader header = from.input().nextHeader();
    Page body = from.input().body(header);
    boolean optional = from.stored().isOptional();
    switch (header.type) {
      case DICTIONARY_PAGE -> readDictionary(from, body, header.dictionary_page_header.num_values);
      case DATA_PAGE -> {
        DataPageHeader first = header.data_page_header;
        levelRuns = optional ? levelsOf(first, body) : null;
        encoding = first.encoding;
        leftInPage = first.num_values;
      }
      case DATA_PAGE_V2 -> {
        DataPageHeaderV2 second = header.data_page_header_v2;
        body.take(second.repetition_levels_byte_length);
        Page runs = body.slice(second.definition_levels_byte_length);
        levelRuns = optional ? new RunDecoder(runs, 1) : null;
        encoding = second.encoding;
        leftInPage = second.num_values;
      }
      case INDEX_PAGE -> {}
    }
    // A page of NULLs may lack even the start of its values, so their decoder is made when needed.
    page = body;
    ids = null;
    values = null;
  }

  private static RunDecoder levelsOf(DataPageHeader header, Page body) {
    return switch (header.definition_level_encoding) {
      case RLE -> new RunDecoder(body.slice(body.nextInt()), 1);
      case BIT_PACKED -> RunDecoder.ofBitPacked(body, header.num_values);
      default ->
          throw new ParquetDecodingException("levels in " + header.definition_level_encoding);
    };
  }

  private void readDictionary(Chunk from, Page body, int size) {
    if (size > (long) body.remaining() * Byte.SIZE) {
      throw new ParquetDecodingException("a dictionary is longer than its page");
    }
    ColumnVector raw = from.stored().isInBytes() ? bytes : numbers;
    raw = size <= RowBatch.CAPACITY ? raw : new ColumnVector(raw.type(), size);
    ValueDecoder.of(Encoding.PLAIN, from.stored(), body, size).read(raw, size);
    dictionary = newList(size);
    from.conversion().apply(raw, dictionary, size);
  }

  /** Returns how many of the rows have a value. */
  private int readLevels(int count) {
    if (levelRuns == null || levelRuns.skipIfAll(1, count)) {
      return count;
    }
    levelRuns.read(levels, count);
    int present = 0;
    for (int row = 0; row < count; row++) {
      present += levels[row];
    }
    return present;
  }

  /** Leaves in {@code picks} where each value is in the list that it returns. */
  private ColumnVector readValues(Chunk from, int count) {
    Page body = requireNonNull(page);
    if (encoding == Encoding.PLAIN_DICTIONARY || encoding == Encoding.RLE_DICTIONARY) {
      ColumnVector list = requireNonNull(dictionary, "a dictionary is missing");
      ids = ids == null ? new RunDecoder(body, body.nextByte()) : ids;
      ids.read(picks, count);
      checkIds(count, list.nulls().length - 1);
      return list;
    }
    ColumnVector raw = from.stored().isInBytes() ? bytes : numbers;
    values = values == null ? ValueDecoder.of(encoding, from.stored(), body, leftInPage) : values;
    values.read(raw, count);
    Arrays.fill(plain.nulls(), 0, count, false);
    from.conversion().apply(raw, plain, count);
    for (int i = 0; i < count; i++) {
      picks[i] = i;
    }
    return plain;
  }

  private void checkIds(int count, int size) {
    int signs = 0;
    for (int i = 0; i < count; i++) {
      signs |= size - 1 - picks[i];
    }
    if (signs < 0) {
      throw new ParquetDecodingException("an id is not in its dictionary");
    }
  }

  /** Moves each pick to its row, from the last one back. */
  private void spread(int present, int count, int ofNull) {
    for (int row = count - 1, next = present; row >= 0; row--) {
      next -= levels[row];
      picks[row] = levels[row] == 0 ? ofNull : picks[next];
    }
  }

  private void pick(ColumnVector list, int at, int count) {
    boolean[] from = list.nulls();
    boolean[] to = vector.nulls();
    for (int i = 0; i < count; i++) {
      to[at + i] = from[picks[i]];
    }
    if (vector.type().layout() == DataType.Layout.BYTES) {
      pickBytes(list, at, count);
    } else {
      pick(list.low(), vector.low(), at, count);
    }
    if (vector.high().length > 0) {
      pick(list.high(), vector.high(), at, count);
    }
  }

  private void pick(long[] from, long[] to, int at, int count) {
    for (int i = 0; i < count; i++) {
      to[at + i] = from[picks[i]];
    }
  }

  private void pickBytes(ColumnVector list, int at, int count) {
    for (int i = 0; i < count; i++) {
      vector.bytes()[at + i] = list.bytes()[picks[i]];
      vector.start()[at + i] = list.start()[picks[i]];
      vector.length()[at + i] = list.length()[picks[i]];
    }
  }
}
