package io.kylinmr.query.columnar;

import com.google.common.collect.Lists;
import io.kylinmr.dict.Dictionaries;
import io.kylinmr.dict.Dictionary;
import io.kylinmr.query.columnar.Vector.Coded;
import io.kylinmr.query.runtime.QueryBudget;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.calcite.runtime.Utilities;
import org.jspecify.annotations.Nullable;

/**
 * Gives vectors one coding, as those of several segments need. The work follows the distinct values
 * that the vectors use, not the sizes of their dictionaries.
 */
final class Recoding {
  /**
   * The vectors that have one coding.
   *
   * @param distinct in ascending order, at least the values that they use
   * @param places gives each of the vectors' rows its place in {@code distinct}
   */
  private record Use(List<Integer> parts, Coded distinct, List<Supplier<int[]>> places) {}

  /** A dictionary, and for each of some uses, the ids that its distinct values have there. */
  private record Merged(Dictionary dictionary, List<int[]> ids) {}

  private Recoding() {}

  static Coded coded(Vector vector, Run run) {
    return vector instanceof Coded coded ? coded : align(List.of(vector), run).get(0);
  }

  static List<Coded> align(List<? extends Vector> vectors, Run run) {
    List<Coded> parts = new ArrayList<>();
    Map<Coding, List<Integer>> byCoding = new LinkedHashMap<>();
    for (Vector vector : vectors) {
      Coded part = vector instanceof Coded coded ? coded : listed(vector, run);
      byCoding.computeIfAbsent(part.coding, coding -> new ArrayList<>()).add(parts.size());
      parts.add(part);
    }
    if (byCoding.size() == 1) {
      return parts;
    }
    long rows = parts.stream().mapToLong(Coded::size).sum();
    return run.working(rows * Keys.WORKING_BYTES, () -> recode(parts, byCoding, rows, run));
  }

  /** The same values, in a coding of their own that has few others. */
  static Coded compact(Coded vector, Run run) {
    return recode(List.of(vector), Map.of(vector.coding, List.of(0)), vector.size(), run).get(0);
  }

  private static List<Coded> recode(
      List<Coded> parts, Map<Coding, List<Integer>> byCoding, long rows, Run run) {
    List<Use> uses = run.each(List.copyOf(byCoding.values()), rows, some -> use(some, parts, run));
    List<Coded> values =
        byCoding.keySet().stream().allMatch(Coding.Texts.class::isInstance)
            ? byUnion(uses, rows, run)
            : byValue(uses, run);
    Map<Integer, Supplier<Coded>> recoded = new TreeMap<>();
    for (int i = 0; i < uses.size(); i++) {
      Coded own = values.get(i);
      Iterator<Supplier<int[]>> places = uses.get(i).places().iterator();
      for (int part : uses.get(i).parts()) {
        Supplier<int[]> ofPart = places.next();
        recoded.put(part, () -> own.select(ofPart.get()));
      }
    }
    return run.each(List.copyOf(recoded.values()), rows, Supplier::get);
  }

  private static Use use(List<Integer> some, List<Coded> parts, Run run) {
    List<Coded> own = some.stream().map(parts::get).toList();
    List<Supplier<int[]>> places = new ArrayList<>();
    // With this many rows, finding out which values they use costs more than taking them all.
    if (own.get(0).coding instanceof Coding.Texts texts
        && own.stream().mapToLong(Coded::size).sum() > texts.dictionary().size() / 2) {
      own.forEach(part -> places.add(() -> idsOf(part)));
      return new Use(
          some, new Coded(LongStream.range(0, texts.dictionary().size()).toArray(), texts), places);
    }
    Coded all = Vectors.concat(own);
    Groups groups = Groups.of(List.of(all), all.size(), run);
    int end = 0;
    for (Coded part : own) {
      int start = end;
      end += part.size();
      places.add(() -> Arrays.copyOfRange(groups.ofRow, start, start + part.size()));
    }
    return new Use(some, all.select(groups.members()), places);
  }

  /** A dictionary's ids, with -1 for NULL. */
  private static int[] idsOf(Coded part) {
    int[] ids = new int[part.size()];
    for (int row = 0; row < ids.length; row++) {
      ids[row] = part.codes[row] == Vector.NULL ? -1 : (int) part.codes[row];
    }
    return ids;
  }

  /** Each use's distinct values, as ids of the union of their dictionaries. */
  private static List<Coded> byUnion(List<Use> uses, long rows, Run run) {
    List<Merged> level = run.each(uses, rows, use -> subset(use.distinct()));
    while (level.size() > 1) {
      level = run.each(Lists.partition(level, 2), rows, Recoding::union);
    }
    Merged all = level.get(0);
    if (!all.dictionary().sortsAsUtf16()) {
      return byValue(uses, run);
    }
    Coding coding = Coding.Texts.owning(all.dictionary());
    List<Coded> values = new ArrayList<>();
    for (int[] ids : all.ids()) {
      long[] codes = new long[uses.get(values.size()).distinct().size()];
      int nulls = codes.length - ids.length;
      Arrays.setAll(codes, i -> i < nulls ? Vector.NULL : ids[i - nulls]);
      values.add(new Coded(codes, coding));
    }
    return values;
  }

  private static Merged subset(Coded distinct) {
    int nulls = distinct.size() > 0 && distinct.codes[0] == Vector.NULL ? 1 : 0;
    int[] ids = new int[distinct.size() - nulls];
    Arrays.setAll(ids, i -> (int) distinct.codes[nulls + i]);
    Dictionary used = Dictionaries.subset(((Coding.Texts) distinct.coding).dictionary(), ids);
    Arrays.setAll(ids, i -> i);
    return new Merged(used, List.of(ids));
  }

  private static Merged union(List<Merged> pair) {
    if (pair.size() == 1) {
      return pair.get(0);
    }
    int[][] moved =
        pair.stream().map(side -> new int[side.dictionary().size()]).toArray(int[][]::new);
    Dictionary both =
        Dictionaries.union(pair.get(0).dictionary(), moved[0], pair.get(1).dictionary(), moved[1]);
    List<int[]> all = new ArrayList<>();
    for (int side = 0; side < 2; side++) {
      for (int[] ids : pair.get(side).ids()) {
        for (int i = 0; i < ids.length; i++) {
          ids[i] = moved[side][ids[i]];
        }
        all.add(ids);
      }
    }
    return new Merged(both, all);
  }

  /** The same for any codings, by boxing each distinct value once. */
  private static List<Coded> byValue(List<Use> uses, Run run) {
    List<@Nullable Object> boxed = new ArrayList<>();
    long bytes = 0;
    for (Use use : uses) {
      for (int row = 0; row < use.distinct().size(); row++) {
        Object value = use.distinct().get(row);
        bytes += run.reserve(QueryBudget.sizeOf(value));
        boxed.add(value);
      }
    }
    Coded all = listed(new Vector.Boxed(boxed.toArray()), run);
    run.release(bytes);
    List<Coded> values = new ArrayList<>();
    int start = 0;
    for (Use use : uses) {
      values.add(all.slice(start, start + use.distinct().size()));
      start += use.distinct().size();
    }
    return values;
  }

  private static Coded listed(Vector vector, Run run) {
    Object2IntOpenHashMap<Object> places = new Object2IntOpenHashMap<>();
    for (int row = 0; row < vector.size(); row++) {
      run.budget().countRow();
      Object value = vector.get(row);
      if (value != null) {
        places.put(value, 0);
      }
    }
    Object[] sorted = places.keySet().toArray();
    Arrays.sort(sorted, (left, right) -> compare(left, right, run));
    int count = 0;
    for (Object value : sorted) {
      // Decimals of different scales are equal without being the same.
      if (count == 0 || compare(sorted[count - 1], value, run) != 0) {
        sorted[count++] = value;
      }
      places.put(value, count - 1);
    }
    long[] codes = new long[vector.size()];
    Arrays.setAll(
        codes, row -> vector.get(row) == null ? Vector.NULL : places.getInt(vector.get(row)));
    return new Coded(codes, new Coding.Listed(Arrays.copyOf(sorted, count)));
  }

  private static int compare(Object left, Object right, Run run) {
    run.budget().countRow();
    return Utilities.compare((Comparable<?>) left, (Comparable<?>) right);
  }
}
