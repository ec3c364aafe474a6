package io.kylinmr.cube.encoding;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.definition.Encoding;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.encoding.ColumnDomain.Form;
import io.kylinmr.dict.Dictionary;
import io.kylinmr.dict.DictionaryWriter;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.dict.ValueList;
import io.kylinmr.dict.ValueSet;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what one key column holds, and refuses values that its encoding cannot hold. Mappers add
 * rows, each reducer merges one hash partition of their values, and the partitions are joined.
 */
public final class DistinctValues {
  /** A record is copied several times on its way, so long values go a few at a time. */
  public static final int PIECE_BYTES = 1 << 20;

  private static final int VALUES_PER_PIECE = 4096;

  /** Gives in turn the records that were drained of one part. */
  @FunctionalInterface
  public interface Records {
    byte[] next() throws IOException;
  }

  private final KeyColumn key;
  private final Form form;
  private final EncodingLimits limits;
  private ValueSet distinct;

  /** The number that {@link #distinct} gave each row of the last batch. */
  private final long[] numbers = new long[RowBatch.CAPACITY];

  /** How many values {@link #distinct} had before the last batch. */
  private int known;

  private boolean hasNulls;

  /** The bounds of the numbers, or of the texts' lengths. */
  private long min = Long.MAX_VALUE;

  private long max = Long.MIN_VALUE;

  public DistinctValues(KeyColumn key) {
    this(key, null);
  }

  /** With the model's partitioning, it also takes the values that make a row undated. */
  public DistinctValues(KeyColumn key, @Nullable Partitioning partitioning) {
    this.key = key;
    form = Form.of(key);
    limits = new EncodingLimits(key, partitioning);
    distinct = new ValueSet(key.column().type());
  }

  public void add(ColumnVector values, int rows) {
    Fingerprints.of(values, rows, numbers);
    add(values, rows, numbers);
  }

  /** The same, where the caller has the rows' fingerprints already. */
  public void add(ColumnVector values, int rows, long[] fingerprints) {
    boolean[] nulls = values.nulls();
    hasNulls = hasNulls || values.hasNulls(rows);
    if (form == Form.DICTIONARY) {
      known = distinct.values().size();
      distinct.add(values, rows, fingerprints, numbers);
      if (key.encoding().kind() != Encoding.Kind.DICT) {
        IntStream.range(known, distinct.values().size())
            .forEach(i -> limits.check(distinct.values().get(i)));
      }
      return;
    }
    long[] whole = RangeCodec.numbersOf(values);
    for (int row = 0; row < rows; row++) {
      if (!nulls[row]) {
        long number = form == Form.TEXT ? values.length()[row] : whole[row];
        // A value between two that fit fits too, so only new extremes need the slow check.
        if (number < min || number > max || isMalformed(values, row)) {
          limits.check(requireNonNull(values.get(row)));
          min = Math.min(min, number);
          max = Math.max(max, number);
        }
      }
    }
  }

  /** Whether it numbers the values, as it does those of a dictionary. */
  public boolean hasNumbers() {
    return form == Form.DICTIONARY;
  }

  /** The number of each row of the last batch, or -1 for NULL. Nobody may change the array. */
  public long[] numbers() {
    return numbers;
  }

  /** Whether the numbers of the batches before the last no longer hold. */
  public boolean startedAfresh() {
    return known == 0;
  }

  /** Writes the last batch of a dictionary column: its new values, then each row's number. */
  public void writeNumbers(int rows, ByteWriter out) {
    out.writeFlag(startedAfresh());
    distinct.values().write(known, distinct.values().size(), out);
    out.writePacked(numbers, 0, rows);
  }

  /** Adds what a stored segment has. Its ids are a dictionary's, or of this column's own form. */
  public void addStored(ColumnCodec stored, DictionaryBudget budget) {
    hasNulls |= stored.domain().hasNulls();
    if (!(stored instanceof DictionaryCodec codec)) {
      min = Math.min(min, stored.domain().min());
      max = Math.max(max, stored.domain().max());
      return;
    }
    Dictionary dictionary = codec.dictionary().get();
    ColumnVector values = new ColumnVector(key.column().type(), RowBatch.CAPACITY);

    for (int start = 0; start < dictionary.size(); start += RowBatch.CAPACITY) {
      int rows = Math.min(RowBatch.CAPACITY, dictionary.size() - start);
      for (int row = 0; row < rows; row++) {
        dictionary.copyTo(start + row, values, row);
      }
      add(values, rows);
      budget.check(key, distinct.values());
    }
  }

  private boolean isMalformed(ColumnVector values, int row) {
    if (key.encoding().kind() == Encoding.Kind.FIXED_LENGTH_HEX) {
      for (int i = 0; i < values.length()[row]; i++) {
        if (!HexFormat.isHexDigit(values.bytes()[row][values.start()[row] + i])) {
          return true;
        }
      }
    }
    return key.encoding().kind() == Encoding.Kind.TIME && values.low()[row] != 0;
  }

  public long memoryBytes() {
    return distinct.memoryBytes();
  }

  /**
   * Gives what it has found to {@link #merge}, and forgets the values. Each of the {@code parts}
   * gets one record, or several of up to {@code maxBytes}, with its number.
   */
  public void drain(int parts, long maxBytes, ObjIntConsumer<byte[]> records) {
    ByteWriter out = new ByteWriter();
    List<ValueList> partitions = distinct.split(parts);
    distinct = new ValueSet(key.column().type());
    for (int part = 0; part < parts; part++) {
      ValueList values = partitions.get(part);
      int start = 0;
      do {
        int end = values.endOfRun(start, Integer.MAX_VALUE, maxBytes);
        writeBounds(out);
        values.write(start, end, out);
        records.accept(out.drain(), part);
        start = end;
      } while (start < values.size());
    }
  }

  public void merge(byte[] drained, DictionaryBudget budget) {
    ByteReader in = new ByteReader(drained);
    mergeBounds(in);
    distinct.addAll(ValueList.read(key.column().type(), in));
    budget.check(key, distinct.values());
  }

  /**
   * Writes all the values for {@link #join}, and forgets them: the bounds and the count, then the
   * sorted values in pieces.
   */
  public void drainSorted(Consumer<byte[]> records) {
    ValueList values = distinct.values();
    distinct = new ValueSet(key.column().type());
    values = values.sorted();
    ByteWriter out = new ByteWriter();
    writeBounds(out);
    out.writeVarint(values.size());
    records.accept(out.drain());
    int start = 0;
    while (start < values.size()) {
      int end = values.endOfRun(start, VALUES_PER_PIECE, PIECE_BYTES);
      values.write(start, end, out);
      records.accept(out.drain());
      start = end;
    }
  }

  /** The column that these parts make. Their values are read only as its dictionary is written. */
  public static ColumnValues join(KeyColumn key, List<Records> sorted, DictionaryBudget budget)
      throws IOException {
    DistinctValues bounds = new DistinctValues(key);
    List<DictionaryWriter.Part> parts = new ArrayList<>();
    for (Records part : sorted) {
      ByteReader in = new ByteReader(part.next());
      bounds.mergeBounds(in);
      parts.add(
          new DictionaryWriter.Part(
              in.readCount(),
              () ->
                  budget.take(
                      key, ValueList.read(key.column().type(), new ByteReader(part.next())))));
    }
    return new ColumnValues(
        bounds.domain(DictionaryWriter.sizeOf(parts)), file -> DictionaryWriter.merge(parts, file));
  }

  /** Sorts the distinct values into a dictionary, where the column has one, and forgets them. */
  public ColumnValues finish(DictionaryBudget budget) {
    Dictionary dictionary = takeDictionary(budget);
    return new ColumnValues(domain(dictionary.size()), dictionary::writeTo);
  }

  /** The same, for a dictionary that stays in memory. */
  public ColumnCodec toCodec(DictionaryBudget budget) {
    Dictionary dictionary = takeDictionary(budget);
    return domain(dictionary.size()).codec(key.column(), () -> dictionary);
  }

  private Dictionary takeDictionary(DictionaryBudget budget) {
    budget.take(key, distinct.values());
    Dictionary dictionary = Dictionary.of(distinct);
    distinct = new ValueSet(key.column().type());
    return dictionary;
  }

  private ColumnDomain domain(int dictionarySize) {
    if (form == Form.DICTIONARY) {
      return new ColumnDomain(form, hasNulls, 0, Math.max(0, dictionarySize - 1));
    }
    boolean empty = min > max;
    return new ColumnDomain(form, hasNulls, empty || form == Form.TEXT ? 0 : min, empty ? 0 : max);
  }

  private void writeBounds(ByteWriter out) {
    out.writeFlag(hasNulls);
    out.writeSigned(min);
    out.writeSigned(max);
  }

  private void mergeBounds(ByteReader in) {
    hasNulls |= in.readFlag();
    min = Math.min(min, in.readSigned());
    max = Math.max(max, in.readSigned());
  }
}
