package io.kylinmr.cube.measure;

import com.google.common.primitives.Longs;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.cell.Recoder;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.dict.bytes.ByteWriter;
import it.unimi.dsi.fastutil.doubles.DoubleArrays;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Each cell's keys and sums, in key order. They are cells themselves, so the cube's own kernel
 * merges them. A cell is cut to its capacity only for storage, so what it keeps is exact, and the
 * same by any algorithm, unless it had too many keys even to work with.
 *
 * <pre>
 * stored = packed key counts, bytes of a bit set, each word of the keys packed, the sums as a SUM column, then bounds
 * bits   = for each cell whether it has lost keys; for each whether it lost them early; for each whether it has bounds
 * bounds = for each cell that has them: the bits of its rest as a varint, and those of its keys' slacks packed
 * </pre>
 *
 * A cell that lost keys at its end needs no bounds, as none was larger than its smallest. Release
 * 0.1.0 wrote none at all, and ignores them.
 */
final class TopNColumn implements MeasureColumn {
  private static final int MAX_KEYS_WHILE_BUILDING = 1 << 20;
  private static final long LOST_AT_THE_END = 1;

  /** Keys were dropped before all the cell's rows were in, so the kept sums may be incomplete. */
  private static final long LOST_EARLY = 2;

  private final TopNType type;
  private final int[] offsets;

  /** For each cell, 0 or how it has lost keys. */
  private final long[] losses;

  private final Cells entries;

  /** Null if no cell has lost keys, as in nearly all of a build. */
  private final @Nullable TopBounds bounds;

  TopNColumn(
      TopNType type, int[] offsets, long[] losses, Cells entries, @Nullable TopBounds bounds) {
    this.type = type;
    this.offsets = offsets;
    this.losses = losses;
    this.entries = entries;
    this.bounds = bounds;
  }

  static TopNColumn read(TopNType type, ByteReader in, int cells) {
    int[] offsets = Offsets.read(in, cells);
    BitSet lost = BitSet.valueOf(in.readBytes());
    long[] losses = new long[cells];
    lost.stream().forEach(bit -> losses[bit % cells] = bit < cells ? LOST_AT_THE_END : LOST_EARLY);
    long[][] keys = new long[type.groupBy().layout().wordCount()][];
    Arrays.setAll(keys, word -> in.readPacked(offsets[cells]));
    Cells entries = new Cells(keys, List.of(type.sum().read(in, offsets[cells])));
    if (lost.isEmpty()) {
      return new TopNColumn(type, offsets, losses, entries, null);
    }
    TopBounds bounds = TopBounds.ofCompleteLists(cells, entries.size());
    for (int cell = 0; cell < cells; cell++) {
      if (lost.get(2 * cells + cell)) {
        bounds.read(cell, offsets, in);
      } else if (losses[cell] == LOST_EARLY) {
        bounds.setUnknown(cell, offsets);
      } else if (losses[cell] == LOST_AT_THE_END) {
        bounds.rest[cell] = mostOf(entries, smallest(entries, offsets[cell], offsets[cell + 1]), 0);
      }
    }
    return new TopNColumn(type, offsets, losses, entries, bounds);
  }

  private static int smallest(Cells entries, int from, int to) {
    SumColumn sums = (SumColumn) entries.measure(0);
    return IntStream.range(from, to)
        .reduce(
            (one, other) -> Double.compare(sums.rankOf(one), sums.rankOf(other)) <= 0 ? one : other)
        .orElseThrow();
  }

  private static double mostOf(Cells entries, int entry, double slack) {
    return TopLoss.mostOf((Number) entries.measure(0).get(entry), slack);
  }

  private TopBounds bounds() {
    return bounds != null ? bounds : TopBounds.ofCompleteLists(losses.length, entries.size());
  }

  /** Translates the keys. More rows may now be merged in, so every loss counts as early. */
  TopNColumn recodedFor(TopNType other, Recoder recoder) {
    return new TopNColumn(
        other,
        offsets,
        Arrays.stream(losses).map(loss -> loss == 0 ? 0 : LOST_EARLY).toArray(),
        entries.withKeys(recoder.keys(entries.keys(), type.groupBy(), other.groupBy())),
        bounds);
  }

  @Override
  public void write(int from, int to, ByteWriter out) {
    if (anyOver(MAX_KEYS_WHILE_BUILDING, from, to)) {
      slice(from, to).trimmed(MAX_KEYS_WHILE_BUILDING, LOST_EARLY).write(0, to - from, out);
      return;
    }
    Offsets.write(offsets, from, to, out);
    BitSet lost = new BitSet();
    for (int cell = from; cell < to; cell++) {
      lost.set(cell - from, losses[cell] != 0);
      lost.set(to - from + cell - from, losses[cell] == LOST_EARLY);
      lost.set(2 * (to - from) + cell - from, losses[cell] == LOST_EARLY);
    }
    out.writeBytes(lost.toByteArray());
    for (long[] words : entries.keys()) {
      out.writePacked(words, offsets[from], offsets[to]);
    }
    entries.measure(0).write(offsets[from], offsets[to], out);
    for (int cell = from; cell < to; cell++) {
      if (losses[cell] == LOST_EARLY) {
        bounds().write(cell, offsets, out);
      }
    }
  }

  @Override
  public Optional<MeasureColumn> abridge(int from, int to) {
    if (!anyOver(type.capacity(), from, to)) {
      return Optional.empty();
    }
    // Whether a cell counts as having lost keys early must not depend on how its rows were split.
    return Optional.of(
        slice(from, to)
            .trimmed(MAX_KEYS_WHILE_BUILDING, LOST_EARLY)
            .trimmed(type.capacity(), LOST_AT_THE_END));
  }

  private boolean anyOver(int capacity, int from, int to) {
    return IntStream.range(from, to).anyMatch(cell -> keysIn(cell) > capacity);
  }

  private TopNColumn trimmed(int capacity, long loss) {
    int cells = offsets.length - 1;
    BitSet dropped = new BitSet();
    long[] nowLost = losses.clone();
    TopBounds before = bounds();
    double[] rest = before.rest.clone();
    int[] counts = new int[cells + 1];
    for (int cell = 0; cell < cells; cell++) {
      counts[cell + 1] = Math.min(keysIn(cell), capacity);
      if (keysIn(cell) > capacity) {
        nowLost[cell] = Math.max(nowLost[cell], loss);
        rest[cell] = Math.max(rest[cell], dropSmallest(cell, capacity, before.slack, dropped));
      }
    }
    int kept = entries.size() - dropped.cardinality();
    TopBounds after = TopBounds.ofCompleteLists(cells, kept);
    System.arraycopy(rest, 0, after.rest, 0, cells);
    int[] places = new int[entries.size()];
    int nextKept = 0;
    int nextDropped = kept;
    for (int entry = 0; entry < places.length; entry++) {
      places[entry] = dropped.get(entry) ? nextDropped++ : nextKept++;
      if (places[entry] < kept) {
        after.slack[places[entry]] = before.slack[entry];
      }
    }
    return new TopNColumn(
        type,
        Offsets.accumulate(counts),
        nowLost,
        entries.regroup(places, places.length).slice(0, kept),
        after);
  }

  /** Marks the entries beyond the capacity, and returns an upper bound on any one's sum. */
  private double dropSmallest(int cell, int capacity, double[] slack, BitSet dropped) {
    int start = offsets[cell];
    int count = keysIn(cell);
    SumColumn sums = (SumColumn) entries.measure(0);
    double[] ranks = IntStream.range(start, start + count).mapToDouble(sums::rankOf).toArray();
    int[] order = IntStream.range(0, count).toArray();
    DoubleArrays.radixSortIndirect(order, ranks, true);
    double most = mostOf(entries, start + order[count - capacity - 1], 0);
    for (int i = 0; i < count - capacity; i++) {
      int entry = start + order[i];
      dropped.set(entry);
      if (slack[entry] > 0) {
        most = Math.max(most, mostOf(entries, entry, slack[entry]));
      }
    }
    return most;
  }

  @Override
  public MeasureColumn aggregate(int[] groups, int groupCount) {
    int words = entries.keys().length;
    int keyBits = type.groupBy().layout().bitCount();
    // The group goes in front of the key: in the same word where both fit, as that sorts faster.
    boolean shared = words == 1 && keyBits <= Integer.SIZE;
    int shift = shared ? keyBits : 0;
    long[] front = shared ? entries.keys()[0].clone() : new long[entries.size()];
    for (int cell = 0; cell < groups.length; cell++) {
      for (int entry = offsets[cell]; entry < offsets[cell + 1]; entry++) {
        front[entry] |= (long) groups[cell] << shift;
      }
    }
    long[][] keys = new long[shared ? 1 : words + 1][];
    Arrays.setAll(keys, word -> word == 0 ? front : entries.keys()[word - 1]);
    Cells merged = entries.withKeys(keys).aggregate();

    int[] counts = new int[groupCount + 1];
    long[] mergedFront = merged.keys()[0];
    for (int entry = 0; entry < mergedFront.length; entry++) {
      counts[(int) (mergedFront[entry] >>> shift) + 1]++;
      mergedFront[entry] &= (1L << shift) - 1;
    }

    TopNColumn sum =
        new TopNColumn(
            type,
            Offsets.accumulate(counts),
            new long[groupCount],
            merged.withKeys(Arrays.copyOfRange(merged.keys(), keys.length - words, keys.length)),
            null);
    return bounds == null ? sum : withLosses(sum, groups, bounds);
  }

  /** Carries these cells' losses and bounds over to their groups in {@code sum}. */
  private TopNColumn withLosses(TopNColumn sum, int[] groups, TopBounds own) {
    int groupCount = sum.losses.length;
    long[] lost = NarrowArithmetic.max(losses, groups, groupCount);
    int[] members = new int[groupCount];
    Arrays.stream(groups).forEach(group -> members[group]++);
    int[] byGroup = IntStream.range(0, groups.length).toArray();
    IntArrays.radixSortIndirect(byGroup, groups, true);
    TopBounds united = TopBounds.ofCompleteLists(groupCount, sum.entries.size());
    int first = 0;
    for (int group = 0; group < groupCount; group++) {
      if (lost[group] != 0) {
        lost[group] = members[group] > 1 ? LOST_EARLY : lost[group];
        unite(Arrays.copyOfRange(byGroup, first, first + members[group]), own, sum, group, united);
      }
      first += members[group];
    }
    return new TopNColumn(type, sum.offsets, lost, sum.entries, united);
  }

  private void unite(int[] cells, TopBounds own, TopNColumn sum, int group, TopBounds united) {
    int start = sum.offsets[group];
    TopLoss all = new TopLoss();
    TopLoss[] naming =
        Stream.generate(TopLoss::new).limit(sum.keysIn(group)).toArray(TopLoss[]::new);
    for (int cell : cells) {
      if (losses[cell] != 0) {
        all.add(own.rest[cell]);
        for (int entry = offsets[cell]; entry < offsets[cell + 1]; entry++) {
          int place = sum.entries.lowerBound(start, sum.offsets[group + 1], entries, entry);
          naming[place - start].add(own.rest[cell]);
          united.slack[place] += own.slack[entry];
        }
      }
    }
    united.rest[group] = all.rest();
    for (int i = 0; i < naming.length; i++) {
      united.slack[start + i] = all.slackOf(naming[i], united.slack[start + i]);
    }
  }

  @Override
  public void checkFinal(int from, int to) {
    entries.measure(0).checkFinal(offsets[from], offsets[to]);
  }

  @Override
  public TopNColumn slice(int from, int to) {
    return new TopNColumn(
        type,
        Offsets.slice(offsets, from, to),
        Arrays.copyOfRange(losses, from, to),
        entries.slice(offsets[from], offsets[to]),
        bounds == null ? null : bounds.slice(from, to, offsets));
  }

  @Override
  public MeasureColumn select(int[] cells) {
    int[] chosen = Offsets.entriesOf(offsets, cells);

    return new TopNColumn(
        type,
        Offsets.select(offsets, cells),
        Cells.select(losses, cells),
        entries.select(chosen),
        bounds == null ? null : bounds.select(cells, chosen));
  }

  @Override
  public MeasureColumn concat(List<MeasureColumn> parts) {
    List<TopNColumn> columns = parts.stream().map(TopNColumn.class::cast).toList();
    return new TopNColumn(
        type,
        Offsets.concat(columns.stream().map(column -> column.offsets).toList()),
        Longs.concat(columns.stream().map(column -> column.losses).toArray(long[][]::new)),
        Cells.concat(columns.stream().map(column -> column.entries).toList()),
        columns.stream().allMatch(column -> column.bounds == null)
            ? null
            : TopBounds.concat(columns.stream().map(TopNColumn::bounds).toList()));
  }

  @Override
  public long memoryBytes(int from, int to) {
    return (long) (Integer.BYTES + Long.BYTES) * (to - from)
        + entries.memoryBytes(offsets[from], offsets[to])
        + (bounds == null ? 0 : (long) Double.BYTES * (to - from + offsets[to] - offsets[from]));
  }

  @Override
  public boolean agrees(int cell, MeasureColumn other, int otherCell) {
    TopNColumn theirs = (TopNColumn) other;
    if (losses[cell] != theirs.losses[otherCell] || losses[cell] == LOST_EARLY) {
      // Which keys such a cell keeps depends on how its rows were split.
      TopTotals own = (TopTotals) get(cell);
      TopTotals others = (TopTotals) theirs.get(otherCell);
      return losses[cell] == LOST_EARLY
          && theirs.losses[otherCell] != 0
          && own.allowsExactSumsOf(others)
          && others.allowsExactSumsOf(own);
    }
    int distance = theirs.offsets[otherCell] - offsets[cell];
    return keysIn(cell) == theirs.keysIn(otherCell)
        && IntStream.range(offsets[cell], offsets[cell + 1])
            .allMatch(
                entry ->
                    entries.compareKey(entry, theirs.entries, entry + distance) == 0
                        && entries
                            .measure(0)
                            .agrees(entry, theirs.entries.measure(0), entry + distance));
  }

  @Override
  public Object get(int cell) {
    Map<List<@Nullable Object>, @Nullable Object> totals = new LinkedHashMap<>();
    Map<List<@Nullable Object>, Double> slack = new HashMap<>();
    for (int entry = offsets[cell]; entry < offsets[cell + 1]; entry++) {
      List<@Nullable Object> key = type.groupBy().decode(entries.keys(), entry);
      totals.put(key, entries.measure(0).get(entry));
      if (bounds != null && bounds.slack[entry] > 0) {
        slack.put(key, bounds.slack[entry]);
      }
    }
    return bounds == null ? new TopTotals(totals) : new TopTotals(totals, bounds.rest[cell], slack);
  }

  private int keysIn(int cell) {
    return offsets[cell + 1] - offsets[cell];
  }
}
