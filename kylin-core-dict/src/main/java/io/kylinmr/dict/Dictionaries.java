package io.kylinmr.dict;

import io.kylinmr.metadata.type.ColumnVector;

/** Makes the short-lived dictionaries of a query, without boxing a value. */
public final class Dictionaries {
  private Dictionaries() {}

  /** Of some rows' values. It fills {@code ids} with each row's, or {@link ValueSet#ABSENT}. */
  public static Dictionary of(ColumnVector column, long[] ids) {
    ValueSet set = new ValueSet(column.type());
    Fingerprints.of(column, ids.length, ids);
    set.add(column, ids.length, ids, ids);
    int[] order = ValueSorter.order(set.values());
    int[] places = new int[order.length];
    for (int place = 0; place < order.length; place++) {
      places[order[place]] = place;
    }
    for (int row = 0; row < ids.length; row++) {
      ids[row] = ids[row] == ValueSet.ABSENT ? ValueSet.ABSENT : places[(int) ids[row]];
    }
    return new Dictionary(set.values().select(order));
  }

  /** Of the values with these ids, which must ascend. */
  public static Dictionary subset(Dictionary whole, int[] ids) {
    return ids.length == whole.size() ? whole : new Dictionary(whole.values().select(ids));
  }

  /** Of the values of both. It fills the arrays with what each one's ids become. */
  public static Dictionary union(Dictionary left, int[] leftIds, Dictionary right, int[] rightIds) {
    ValueList first = left.values();
    ValueList second = right.values();
    ValueList both =
        new ValueList(
            first.type(),
            Math.max(first.size(), second.size()),
            Math.max(first.memoryBytes(), second.memoryBytes()));
    int i = 0;
    int j = 0;
    while (i < first.size() || j < second.size()) {
      int order = i == first.size() ? 1 : j == second.size() ? -1 : first.compare(i, second, j);
      int id = both.size();
      both.addFrom(order <= 0 ? first : second, order <= 0 ? i : j);
      if (order <= 0) {
        leftIds[i++] = id;
      }
      if (order >= 0) {
        rightIds[j++] = id;
      }
    }
    return new Dictionary(both);
  }

  /** In the boxed form of a {@link ColumnVector}. */
  public static Object valueOf(Dictionary dictionary, int id) {
    return dictionary.values().get(id);
  }
}
