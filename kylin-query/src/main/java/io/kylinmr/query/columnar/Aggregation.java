package io.kylinmr.query.columnar;

import io.kylinmr.query.columnar.Vector.Coded;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * GROUP BY. Large batches are grouped where they are made, which also sorts them. The sorted runs
 * are then cut at the same keys, so that each range of keys is a task of its own.
 *
 * @param input has the keys, then a column for each total
 */
record Aggregation(Operator input, int keys, List<Total> totals) implements Operator {
  /** Runs are merged early once they take what this many batches do, or else as memory demands. */
  private static final int BATCHES_HELD = 40;

  /** Merging takes about three times what the runs do, and other queries need room too. */
  private static final int SHARES_OF_MEMORY = 5;

  private static final int SAMPLES_PER_RANGE = 16;

  @Override
  public Iterator<Task<Batch>> open(Run run) {
    HeldRows loose = new HeldRows(run);
    HeldRows runs = new HeldRows(run);
    long looseLimit = run.batchBytes();
    long runsLimit =
        Math.min(BATCHES_HELD * run.batchBytes(), run.budget().capacity() / SHARES_OF_MEMORY);
    Iterator<Batch> batches =
        run.batches(input.then((batch, same) -> isRun(batch, run) ? group(batch, run) : batch));
    while (batches.hasNext()) {
      Batch batch = batches.next();
      (isRun(batch, run) ? runs : loose).add(batch);
      // Waiting until the rows have multiplied keeps the cost of grouping them again linear.
      if (loose.bytes() >= looseLimit) {
        groupLoose(loose, runs, run);
        looseLimit = Math.max(run.batchBytes(), 2 * loose.bytes());
      }
      if (runs.bytes() >= runsLimit) {
        HeldRows merged = runs;
        runs = HeldRows.of(same -> merge(merged.batches(), run), run);
        merged.clear();
        runsLimit = Math.max(runsLimit, runs.bytes() * 5 / 2);
      }
    }
    if (loose.rows() > 0) {
      runs.add(loose.replace(all -> group(all, run)));
      loose.clear();
    } else if (runs.rows() == 0 && keys == 0) {
      runs.add(Batch.nulls(1, totals.stream().map(Total::type).toList()));
    }
    return run.releasing(runs.bytes(), merge(runs.batches(), run));
  }

  private static boolean isRun(Batch batch, Run run) {
    return batch.size() > Math.max(1, run.batchRows() / 4);
  }

  private void groupLoose(HeldRows loose, HeldRows runs, Run run) {
    Batch grouped = loose.replace(all -> group(all, run));
    if (isRun(grouped, run)) {
      loose.clear();
      runs.add(grouped);
    }
  }

  /** One row for each key, in ascending order. */
  private Batch group(Batch batch, Run run) {
    List<Coded> coded = new ArrayList<>();
    for (int key = 0; key < keys; key++) {
      coded.add(Recoding.coded(batch.column(key), run));
    }
    Groups groups = Groups.of(coded, batch.size(), run);
    Batch distinct = new Batch(batch.size(), List.copyOf(coded));
    List<Vector> values = new ArrayList<>(batch.columns().subList(keys, keys + totals.size()));
    if (groups.changeNothing()) {
      return distinct.with(values);
    }
    for (int i = 0; i < values.size(); i++) {
      run.check();
      values.set(i, totals.get(i).of(values.get(i), groups, run));
    }
    return distinct.select(groups.members()).with(values);
  }

  private Iterator<Task<Batch>> merge(List<Batch> given, Run run) {
    if (given.size() <= 1) {
      return given.isEmpty()
          ? Collections.emptyIterator()
          : run.split(given.get(0).size(), given.get(0)::slice);
    }
    List<List<Vector>> columns =
        given.stream().<List<Vector>>map(one -> new ArrayList<>(one.columns())).toList();
    for (int key = 0; key < keys; key++) {
      List<Coded> aligned = Recoding.align(Batch.columnOf(given, key), run);
      for (int i = 0; i < given.size(); i++) {
        columns.get(i).set(key, aligned.get(i));
      }
    }
    List<Batch> runs = columns.stream().map(one -> new Batch(one.get(0).size(), one)).toList();
    Batch cuts = cuts(runs, run);
    return IntStream.rangeClosed(0, cuts.size())
        .mapToObj(range -> new Task<>(true, () -> mergeRange(runs, cuts, range, run)))
        .iterator();
  }

  /** Ascending keys, between which the runs have about a batch of rows together. */
  private Batch cuts(List<Batch> runs, Run run) {
    int step = Math.max(1, run.batchRows() / SAMPLES_PER_RANGE);
    List<Batch> samples = new ArrayList<>();
    for (Batch one : runs) {
      Batch keysAlone = new Batch(one.size(), one.columns().subList(0, keys));
      samples.add(keysAlone.select(multiples(step, 0, one.size())));
    }
    Batch sample = Batch.concat(samples, run);
    List<Keys.Order> ascending = IntStream.range(0, keys).mapToObj(Keys.Order::ascending).toList();
    return sample
        .select(Keys.sort(sample, ascending, run))
        .select(multiples(SAMPLES_PER_RANGE, SAMPLES_PER_RANGE, sample.size()));
  }

  private static int[] multiples(int step, int first, int end) {
    return IntStream.iterate(first, i -> i < end, i -> i + step).toArray();
  }

  private Batch mergeRange(List<Batch> runs, Batch cuts, int range, Run run) {
    List<Batch> slices = new ArrayList<>();
    for (Batch one : runs) {
      int from = range == 0 ? 0 : lowerBound(one, cuts, range - 1);
      int to = range == cuts.size() ? one.size() : lowerBound(one, cuts, range);
      if (from < to) {
        slices.add(one.slice(from, to));
      }
    }
    if (slices.size() <= 1) {
      return slices.isEmpty() ? Batch.empty() : slices.get(0);
    }
    return group(Batch.concat(slices, run), run);
  }

  /** The first row of a run whose key is not below a cut. */
  private int lowerBound(Batch sorted, Batch cuts, int cut) {
    int low = 0;
    int high = sorted.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      int order = 0;
      for (int key = 0; key < keys && order == 0; key++) {
        order =
            Long.compare(
                ((Coded) sorted.column(key)).codes[middle], ((Coded) cuts.column(key)).codes[cut]);
      }
      if (order < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
