package io.kylinmr.dict;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Utf8;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import it.unimi.dsi.fastutil.bytes.ByteArrays;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Values of one type, none NULL, as sortable bytes end to end in one array. */
public final class ValueList {
  private static final int MAX_BYTES = 2_000_000_000;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private final DataType type;
  private final DataType.Layout layout;
  private byte[] bytes;
  private int[] starts;
  private int size;

  public ValueList(DataType type) {
    this(type, 8, 64);
  }

  ValueList(DataType type, int valueCapacity, long byteCapacity) {
    checkFits(byteCapacity);
    this.type = type;
    this.layout = type.layout();
    bytes = new byte[(int) byteCapacity];
    starts = new int[valueCapacity + 1];
  }

  static ValueList concat(List<ValueList> parts) {
    ValueList all =
        new ValueList(
            parts.get(0).type,
            parts.stream().mapToInt(ValueList::size).sum(),
            parts.stream().mapToLong(part -> part.starts[part.size]).sum());
    for (ValueList part : parts) {
      for (int index = 0; index < part.size; index++) {
        all.addFrom(part, index);
      }
    }
    return all;
  }

  /** Reads the count, then for each value the length shared with the one before, and the rest. */
  public static ValueList read(DataType type, ByteReader in) {
    int count = in.readCount();
    ValueList values = new ValueList(type, count, count);
    int previous = 0;
    for (int left = count; left > 0; left--) {
      int shared = in.readCount();
      int rest = in.readCount();
      int start = values.append(shared + rest);
      System.arraycopy(values.bytes, previous, values.bytes, start, shared);
      in.readInto(values.bytes, start + shared, rest);
      previous = start;
    }
    values.bytes = Arrays.copyOf(values.bytes, Math.max(1, values.starts[values.size]));
    return values;
  }

  public void write(ByteWriter out) {
    write(0, size, out);
  }

  /** Writes some of the values as a list of their own. */
  public void write(int from, int to, ByteWriter out) {
    out.writeVarint((long) to - from);
    for (int i = from; i < to; i++) {
      writeAfter(i == from ? null : this, i - 1, i, out);
    }
  }

  /** Writes one value, less what it shares with the one before it, which may be in another list. */
  void writeAfter(@Nullable ValueList before, int previous, int index, ByteWriter out) {
    int shared =
        before == null
            ? 0
            : Arrays.mismatch(
                before.bytes,
                before.starts[previous],
                before.starts[previous + 1],
                bytes,
                starts[index],
                starts[index + 1]);
    shared = shared < 0 ? lengthOf(index) : shared;
    out.writeVarint(shared);
    out.writeBytes(bytes, starts[index] + shared, lengthOf(index) - shared);
  }

  public DataType type() {
    return type;
  }

  public int size() {
    return size;
  }

  public long memoryBytes() {
    return memoryBytes(0, size);
  }

  /** Where a run from this value ends, so that it is within both bounds or is one value. */
  public int endOfRun(int from, int maxValues, long maxBytes) {
    int end = Math.min(size, from + 1);
    while (end < size && end - from < maxValues && memoryBytes(from, end + 1) <= maxBytes) {
      end++;
    }
    return end;
  }

  long memoryBytes(int from, int to) {
    return starts[to] - starts[from] + (long) Integer.BYTES * (to - from);
  }

  /** Holds a place with no bytes, which must not be read as a value. */
  void addGap() {
    append(0);
  }

  void addFrom(ValueList other, int index) {
    int start = append(other.lengthOf(index));
    System.arraycopy(other.bytes, other.starts[index], bytes, start, other.lengthOf(index));
  }

  public void add(ColumnVector column, int row) {
    if (layout == DataType.Layout.BYTES) {
      int start = append(column.length()[row]);
      System.arraycopy(
          column.bytes()[row], column.start()[row], bytes, start, column.length()[row]);
    } else if (layout == DataType.Layout.LONG) {
      int start = append(Long.BYTES);
      LONGS.set(bytes, start, column.low()[row] ^ Long.MIN_VALUE);
    } else {
      int start = append(2 * Long.BYTES);
      LONGS.set(bytes, start, column.high()[row] ^ Long.MIN_VALUE);
      LONGS.set(bytes, start + Long.BYTES, column.low()[row]);
    }
  }

  /** Puts a value into a row of a vector, which may then share this list's bytes. */
  public void copyTo(int index, ColumnVector column, int row) {
    column.nulls()[row] = false;
    if (layout == DataType.Layout.BYTES) {
      column.bytes()[row] = bytes;
      column.start()[row] = starts[index];
      column.length()[row] = lengthOf(index);
    } else if (layout == DataType.Layout.LONG) {
      column.low()[row] = wordOf(index, 0) ^ Long.MIN_VALUE;
    } else {
      column.high()[row] = wordOf(index, 0) ^ Long.MIN_VALUE;
      column.low()[row] = wordOf(index, 1);
    }
  }

  public Object get(int index) {
    ColumnVector one = new ColumnVector(type, 1);
    copyTo(index, one, 0);
    return requireNonNull(one.get(0));
  }

  boolean matches(int index, ColumnVector column, int row) {
    if (layout == DataType.Layout.BYTES) {
      int length = column.length()[row];
      return length == lengthOf(index)
          && equal(bytes, starts[index], column.bytes()[row], column.start()[row], length);
    }
    return layout == DataType.Layout.LONG
        ? (wordOf(index, 0) ^ Long.MIN_VALUE) == column.low()[row]
        : (wordOf(index, 0) ^ Long.MIN_VALUE) == column.high()[row]
            && wordOf(index, 1) == column.low()[row];
  }

  /** Most keys are a word or two long, for which the library's way is slow to start. */
  private static boolean equal(byte[] left, int from, byte[] right, int start, int length) {
    int last = length - Long.BYTES;
    if (last < 0 || last > Long.BYTES) {
      return Arrays.equals(left, from, from + length, right, start, start + length);
    }
    return (long) LONGS.get(left, from) == (long) LONGS.get(right, start)
        && (long) LONGS.get(left, from + last) == (long) LONGS.get(right, start + last);
  }

  /** Compares one value with one of any list of the same type, in that type's order. */
  public int compare(int index, ValueList other, int otherIndex) {
    return Arrays.compareUnsigned(
        bytes,
        starts[index],
        starts[index + 1],
        other.bytes,
        other.starts[otherIndex],
        other.starts[otherIndex + 1]);
  }

  /** Broken UTF-8 reads as U+FFFD, and UTF-16 puts U+E000 to U+FFFF after all higher characters. */
  boolean sortsAsUtf16() {
    boolean ascii = true;
    boolean fromE000 = false;
    boolean aboveFfff = false;
    for (int i = 0; i < starts[size]; i++) {
      if (bytes[i] < 0) {
        ascii = false;
        fromE000 |= (bytes[i] & 0xFE) == 0xEE;
        aboveFfff |= (bytes[i] & 0xFF) >= 0xF0;
      }
    }
    return ascii
        || (!(fromE000 && aboveFfff)
            && IntStream.range(0, size)
                .allMatch(i -> Utf8.isWellFormed(bytes, starts[i], lengthOf(i))));
  }

  public ValueList sorted() {
    return select(ValueSorter.order(this));
  }

  /** Seven bytes of a value, padded with zeros, then how many it really has there. */
  long pieceOf(int index, int skipped) {
    int length = Math.max(0, Math.min(ValueSorter.PIECE_BYTES, lengthOf(index) - skipped));
    long piece = 0;
    for (int i = 0; i < ValueSorter.PIECE_BYTES; i++) {
      piece = piece << Byte.SIZE | (i < length ? bytes[starts[index] + skipped + i] & 0xFF : 0);
    }
    return piece << 3 | length;
  }

  /** Whether the value ends within this piece of it. */
  static boolean isShort(long piece) {
    return (piece & 0b111) < ValueSorter.PIECE_BYTES;
  }

  /** These values, in this order. A negative index gives a gap. */
  public ValueList select(int[] indexes) {
    long length = 0;
    for (int index : indexes) {
      length += index < 0 ? 0 : lengthOf(index);
    }
    ValueList selected = new ValueList(type, indexes.length, length);
    for (int index : indexes) {
      if (index < 0) {
        selected.addGap();
      } else {
        selected.addFrom(this, index);
      }
    }
    return selected;
  }

  /** Any byte, for an empty value. */
  byte firstByte(int index) {
    return bytes[Math.min(starts[index], bytes.length - 1)];
  }

  int lengthOf(int index) {
    return starts[index + 1] - starts[index];
  }

  private long wordOf(int index, int word) {
    return (long) LONGS.get(bytes, starts[index] + word * Long.BYTES);
  }

  /** Makes room for one more value, and returns where it starts. */
  private int append(int length) {
    int start = starts[size];
    checkFits((long) start + length);
    bytes = ByteArrays.grow(bytes, start + length, start);
    starts = IntArrays.grow(starts, size + 2);
    starts[++size] = start + length;
    return start;
  }

  static void checkFits(long length) {
    if (length > MAX_BYTES) {
      throw new InvalidInputException(
          "A column's values take more than 2 GB, the most that a dictionary or a snapshot holds."
              + " Give it the encoding fixed_length:N or integer:N, or build a shorter range.");
    }
  }
}
