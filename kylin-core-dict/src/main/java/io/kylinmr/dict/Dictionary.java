package io.kylinmr.dict;

import com.google.common.base.Suppliers;
import io.kylinmr.dict.bytes.BinaryFormat;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** A column's distinct values, numbered from 0 in the type's order. Safe for many threads. */
public final class Dictionary {
  static final BinaryFormat FORMAT = new BinaryFormat("dictionary", 1);

  private final ValueList sorted;
  private final Supplier<ValueSet> index;
  private final Supplier<Boolean> sortsAsUtf16;

  Dictionary(ValueList sorted) {
    this.sorted = sorted;
    this.sortsAsUtf16 = Suppliers.memoize(sorted::sortsAsUtf16);
    this.index = Suppliers.memoize(() -> ValueSet.over(sorted));
  }

  public static Dictionary of(ValueSet values) {
    return new Dictionary(values.values().sorted());
  }

  /** Of values that are in order, and all differ. */
  public static Dictionary ofSorted(ValueList values) {
    return new Dictionary(values);
  }

  /** Of values that may repeat. It fills {@code ids} with the id of each. */
  public static Dictionary of(ValueList values, long[] ids) {
    int[] order = ValueSorter.order(values);
    int distinct = 0;
    for (int index : order) {
      if (distinct == 0 || values.compare(order[distinct - 1], values, index) != 0) {
        order[distinct++] = index;
      }
      ids[index] = distinct - 1L;
    }
    return new Dictionary(values.select(Arrays.copyOf(order, distinct)));
  }

  public static Dictionary fromFile(DataType type, byte[] file, String source) throws IOException {
    return new Dictionary(ValueList.read(type, FORMAT.read(file, source)));
  }

  public void writeTo(OutputStream file) throws IOException {
    DictionaryWriter.merge(List.of(new DictionaryWriter.Part(size(), () -> sorted)), file);
  }

  public int size() {
    return sorted.size();
  }

  /** Without the index, which only {@link #find} makes. */
  public long memoryBytes() {
    return sorted.memoryBytes();
  }

  /** Puts a value into a row of a vector, which may then share this dictionary's bytes. */
  public void copyTo(int id, ColumnVector column, int row) {
    sorted.copyTo(id, column, row);
  }

  /** Nobody may add to them. */
  public ValueList values() {
    return sorted;
  }

  /** Fills {@code ids} with each row's id, or {@link ValueSet#ABSENT}. */
  public void find(ColumnVector column, int rows, long[] ids) {
    index.get().find(column, rows, ids);
  }

  /** Whether these texts, as Java strings, still all differ and are still in order. */
  public boolean sortsAsUtf16() {
    return sortsAsUtf16.get();
  }
}
