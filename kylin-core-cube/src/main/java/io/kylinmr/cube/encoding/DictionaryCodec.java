package io.kylinmr.cube.encoding;

import io.kylinmr.dict.Dictionary;
import io.kylinmr.dict.ValueSet;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.ColumnVector;
import java.util.Arrays;
import java.util.function.Supplier;

/** Ids are places in the segment's dictionary. */
public record DictionaryCodec(
    ColumnRef column, ColumnDomain domain, Supplier<Dictionary> dictionary) implements ColumnCodec {
  @Override
  public int[] fieldBits() {
    return new int[] {ColumnDomain.bitsFor(domain.max() + domain.firstId())};
  }

  @Override
  public long[][] encode(ColumnVector values, int rows) {
    long[] ids = placesOf(values, rows);
    int firstId = domain.firstId();
    for (int row = 0; row < rows; row++) {
      ids[row] += firstId;
    }
    return new long[][] {ids};
  }

  /** Each row's place in the dictionary, or {@link ValueSet#ABSENT} for a NULL. */
  public long[] placesOf(ColumnVector values, int rows) {
    long[] known = values.dictionaryIndexes();
    if (known != null) {
      return Arrays.copyOf(known, rows);
    }
    long[] places = new long[rows];
    dictionary.get().find(values, rows, places);
    for (int row = 0; row < rows; row++) {
      if (places[row] == ValueSet.ABSENT && !(domain.hasNulls() && values.nulls()[row])) {
        throw ColumnDomain.lacks(column, values, row);
      }
    }
    return places;
  }

  @Override
  public void decode(long[] fields, ColumnVector into, int row) {
    int id = (int) fields[0] - domain.firstId();
    into.nulls()[row] = id < 0;
    if (id >= 0) {
      dictionary.get().copyTo(id, into, row);
    }
  }
}
