package io.kylinmr.advisor.sample;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.cube.expression.ComputedColumns;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.query.api.QueryPart;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows drawn independently and with equal chances from a flat table. Safe for many threads. */
public final class RowSample implements QueryPart.Traits {
  private static final long ODD = 0x9E3779B97F4A7C15L;

  private final List<ColumnRef> names;

  /** The names, and then the expressions that were worked out later. */
  private final List<ColumnRef> places;

  private final List<SampledColumn> columns;
  private final int size;
  private final double sourceRows;
  private final boolean whole;

  private final Map<BitSet, Frequencies> counted = new HashMap<>();
  private final long[] hashes;
  private final long[] slots;
  private final int[] repeats;

  /**
   * @param rows boxed as {@link ColumnVector} has them
   * @param fraction the chance that each of the table's rows had
   */
  public RowSample(List<ColumnRef> names, List<List<@Nullable Object>> rows, double fraction) {
    this.names = List.copyOf(names);
    columns =
        IntStream.range(0, names.size())
            .mapToObj(index -> SampledColumn.of(rows, index))
            .collect(Collectors.toCollection(ArrayList::new));
    places = new ArrayList<>(names);
    size = rows.size();
    sourceRows = size / fraction;
    whole = fraction == 1;
    hashes = new long[size];
    slots = new long[Integer.highestOneBit(size + 1) * 4];
    repeats = new int[slots.length];
  }

  public List<ColumnRef> columns() {
    return names;
  }

  /** Of one that was drawn, or that is computed from those. */
  public synchronized SampledColumn column(ColumnRef name) {
    return columns.get(indexOf(name));
  }

  /** False for an expression that fails on one of the rows, as a build then would. */
  public boolean computes(ColumnRef name) {
    try {
      column(name);
      return true;
    } catch (InvalidInputException failsOnARow) {
      return false;
    }
  }

  public int size() {
    return size;
  }

  public double sourceRows() {
    return sourceRows;
  }

  /** Whether it has every row. */
  public boolean isWhole() {
    return whole;
  }

  /** A column's values in the whole table: text by its length, and others as eight bytes. */
  public double bytes(ColumnRef name) {
    if (name.type().layout() != DataType.Layout.BYTES) {
      return Long.BYTES * sourceRows;
    }
    SampledColumn column = column(name);
    double bytes = 0;
    for (int id = 0; id < column.counts().length; id++) {
      Object value = column.values().get(id);
      int length =
          value instanceof ByteBuffer binary
              ? binary.remaining()
              : Objects.toString(value, "").getBytes(UTF_8).length;
      bytes += (double) length * column.counts()[id];
    }
    return bytes * sourceRows / Math.max(1, size);
  }

  @Override
  public double cardinality(ColumnRef column) {
    return extrapolate(List.of(column));
  }

  @Override
  public boolean hasNulls(ColumnRef column) {
    return column(column).hasNulls();
  }

  /** The combinations of these columns' values in the sample. */
  public int seen(Collection<ColumnRef> some) {
    return frequencies(some).keys();
  }

  /** The same in the whole table, as an estimate. */
  public double distinct(Collection<ColumnRef> some) {
    double product = some.stream().mapToDouble(this::cardinality).reduce(1, (a, b) -> a * b);
    return Math.min(product, extrapolate(some));
  }

  private double extrapolate(Collection<ColumnRef> some) {
    return frequencies(some).keysIn(sourceRows / Math.max(1, size));
  }

  /** A key that two of the rows have. One with a NULL joins nothing, so it may repeat. */
  public Optional<List<@Nullable Object>> repeatedKey(List<ColumnRef> key) {
    List<SampledColumn> read = key.stream().map(this::column).toList();
    Set<List<@Nullable Object>> met = new HashSet<>();
    for (int row = 0; row < size; row++) {
      List<@Nullable Object> values = new ArrayList<>();
      for (SampledColumn column : read) {
        values.add(column.values().get(column.ids()[row]));
      }
      if (!values.contains(null) && !met.add(values)) {
        return Optional.of(values);
      }
    }
    return Optional.empty();
  }

  /** All rows, with these columns. */
  public List<RowBatch> batches(List<ColumnRef> wanted) {
    List<SampledColumn> read = wanted.stream().map(this::column).toList();
    List<RowBatch> batches = new ArrayList<>();
    for (int start = 0; start < size; start += RowBatch.CAPACITY) {
      RowBatch batch = new RowBatch(wanted.stream().map(ColumnRef::type).toList());
      batch.setSize(Math.min(RowBatch.CAPACITY, size - start));
      for (int index = 0; index < read.size(); index++) {
        SampledColumn column = read.get(index);
        for (int row = 0; row < batch.size(); row++) {
          batch.column(index).set(row, column.values().get(column.ids()[start + row]));
        }
      }
      batches.add(batch);
    }
    return batches;
  }

  private synchronized Frequencies frequencies(Collection<ColumnRef> some) {
    BitSet key = new BitSet();
    some.forEach(column -> key.set(indexOf(column)));
    return counted.computeIfAbsent(key, this::count);
  }

  private Frequencies count(BitSet key) {
    Arrays.fill(hashes, 0);
    key.stream().forEach(index -> mixIn(columns.get(index).ids()));
    Arrays.fill(repeats, 0);
    int shift = Long.numberOfLeadingZeros(slots.length - 1L);
    // How many keys have come at least once, twice, three and four times.
    int[] atLeast = new int[6];
    for (long hash : hashes) {
      int slot = (int) (hash >>> shift);
      while (repeats[slot] != 0 && slots[slot] != hash) {
        slot = (slot + 1) & (slots.length - 1);
      }
      slots[slot] = hash;
      atLeast[Math.min(5, ++repeats[slot])]++;
    }
    return new Frequencies(
        atLeast[1], atLeast[1] - atLeast[2], atLeast[2] - atLeast[3], atLeast[3] - atLeast[4]);
  }

  private void mixIn(int[] ids) {
    for (int row = 0; row < ids.length; row++) {
      hashes[row] = (Long.rotateLeft(hashes[row], 29) + ids[row]) * ODD;
    }
  }

  private int indexOf(ColumnRef name) {
    if (!places.contains(name)) {
      checkArgument(name.isComputed(), "%s was not sampled", name);
      ComputedColumns computer = new ComputedColumns(List.of(name));
      List<List<@Nullable Object>> rows = new ArrayList<>();
      for (RowBatch batch : batches(name.inputs())) {
        ColumnVector values = computer.of(batch).column(0);
        for (int row = 0; row < batch.size(); row++) {
          rows.add(Collections.singletonList(values.get(row)));
        }
      }
      columns.add(SampledColumn.of(rows, 0));
      places.add(name);
    }
    return places.indexOf(name);
  }
}
