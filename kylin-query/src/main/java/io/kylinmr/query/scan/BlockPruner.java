package io.kylinmr.query.scan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.BoundType;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.primitives.Ints;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeyLayout;
import io.kylinmr.cube.plan.ShardHash;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.runtime.CalciteValues;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.scan.CubeScan.Condition;
import io.kylinmr.query.scan.ValueRanges.Point;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/**
 * Turns a scan's conditions into the ids that can pass them in one segment, and so into blocks to
 * read.
 */
final class BlockPruner {
  /** Trying every value of a larger column would cost more than testing the cells that are left. */
  private static final int MOST_VALUES_TRIED = 1 << 18;

  private static final int MOST_VALUES_HASHED = 1000;

  private final OpenSegment segment;
  private final long cuboid;
  private final Expressions expressions;
  private final Map<Integer, IdSet> idsByField = new TreeMap<>();
  private final List<Condition> undecided = new ArrayList<>();
  private final List<BlockSummary> blocks;

  BlockPruner(
      OpenSegment segment,
      long cuboid,
      List<Condition> conditions,
      Expressions expressions,
      boolean enabled) {
    this.segment = segment;
    this.cuboid = cuboid;
    this.expressions = expressions;
    List<List<BlockSummary>> shards = segment.summaries(cuboid);
    List<BlockSummary> all =
        shards.size() == 1 ? shards.get(0) : Lists.newArrayList(Iterables.concat(shards));
    if (!enabled || all.isEmpty() || conditions.isEmpty()) {
      undecided.addAll(conditions);
      blocks = all;
      return;
    }
    Map<ColumnRef, List<Condition>> byHost = new LinkedHashMap<>();
    for (Condition condition : conditions) {
      byHost.computeIfAbsent(condition.host(), host -> new ArrayList<>()).add(condition);
    }
    byHost.forEach((host, tests) -> decide(segment.positionOf(host), tests, all));
    int[] indexes = shards.size() == 1 ? new int[1] : shards().toArray();
    List<BlockSummary> passed = passing(shards, shards, indexes);
    blocks =
        areWorthFiltering(passed, all)
            ? passing(shards, segment.summariesWithFilters(cuboid), indexes)
            : passed;
  }

  /** The blocks of some shards whose twins in {@code judged} may have cells that pass. */
  private List<BlockSummary> passing(
      List<List<BlockSummary>> shards, List<List<BlockSummary>> judged, int[] indexes) {
    int[] fields = Ints.toArray(idsByField.keySet());
    IdSet[] ids = idsByField.values().toArray(IdSet[]::new);
    List<BlockSummary> passed = new ArrayList<>();
    for (int shard : indexes) {
      expressions.checkBudget();
      List<BlockSummary> twins = judged.get(shard);
      for (int block = 0; block < twins.size(); block++) {
        int test = 0;
        while (test < fields.length && ids[test].mayBeIn(twins.get(block), fields[test])) {
          test++;
        }
        if (test == fields.length) {
          passed.add(shards.get(shard).get(block));
        }
      }
    }
    return passed;
  }

  /** A large cuboid's filters are read only where the blocks that they might skip are larger. */
  private boolean areWorthFiltering(List<BlockSummary> passed, List<BlockSummary> all) {
    long balance = 0;
    for (BlockSummary block : passed) {
      boolean open =
          block.hasLostFilters()
              && idsByField.entrySet().stream()
                  .anyMatch(
                      ids ->
                          ids.getKey() > 0
                              && !ids.getValue()
                                  .hasAll(block.min(ids.getKey()), block.max(ids.getKey())));
      balance += open ? block.keyBytes() + block.groupBytes(0) : 0;
    }
    for (int block = 0; block < all.size() && balance > 0; block++) {
      balance -= all.get(block).filterBytes();
    }
    return balance > 0;
  }

  List<BlockSummary> blocks() {
    return blocks;
  }

  /** The conditions that ids do not settle, which must be tested on values. */
  List<Condition> undecided() {
    return undecided;
  }

  /** The cells of a block whose ids pass. */
  Cells filter(Cells cells, BlockSummary block) {
    KeyLayout layout = segment.schema().key(cuboid).layout();
    @Nullable IdSet[] wanted = new IdSet[layout.fieldCount()];
    int tested = 0;
    for (Map.Entry<Integer, IdSet> test : idsByField.entrySet()) {
      int field = test.getKey();
      if (!test.getValue().hasAll(block.min(field), block.max(field))) {
        wanted[field] = test.getValue();
        tested = field + 1;
      }
    }
    if (tested == 0) {
      return cells;
    }
    int[] kept = BlockSearch.passing(layout, cells.keys(), Arrays.copyOf(wanted, tested));
    return kept.length == cells.size() ? cells : cells.select(kept);
  }

  private IntStream shards() {
    int count = segment.plan().cuboid(cuboid).shards();
    ColumnRef shardBy = segment.definition().shardBy();
    List<IdSet> ids =
        shardBy == null
            ? List.of()
            : Arrays.stream(segment.fieldsOf(segment.positionOf(shardBy), cuboid))
                .mapToObj(field -> idsByField.getOrDefault(field, everything()))
                .toList();
    if (count == 1
        || ids.isEmpty()
        || ids.stream()
                .mapToDouble(set -> (double) set.size())
                .reduce(1, (left, right) -> left * right)
            > MOST_VALUES_HASHED) {
      return IntStream.range(0, count);
    }
    LongStream hashes = LongStream.of(0);
    for (IdSet field : ids) {
      hashes = hashes.flatMap(hash -> field.ids().map(id -> ShardHash.add(hash, id)));
    }
    return hashes.mapToInt(hash -> ShardHash.index(hash, count)).distinct().sorted();
  }

  private static IdSet everything() {
    IdSet.Builder all = new IdSet.Builder();
    all.add(0, Long.MAX_VALUE);
    return all.build();
  }

  private void decide(int position, List<Condition> tests, List<BlockSummary> all) {
    int[] fields = segment.fieldsOf(position, cuboid);
    List<Condition> rest = new ArrayList<>();
    List<ValueRanges> searchable = new ArrayList<>();
    RelDataType type = null;
    for (Condition test : tests) {
      if (test.ranges() != null && test.inputs().get(0).source() instanceof ColumnSource.Key) {
        searchable.add(test.ranges());
        type = test.inputs().get(0).type();
      } else {
        rest.add(test);
      }
    }
    ValueRanges ranges = ValueRanges.allOf(searchable).orElse(null);
    if (fields.length > 1) {
      undecided.addAll(tests);
      if (ranges != null) {
        narrowText(position, fields, ranges);
      }
      return;
    }
    long first = Long.MAX_VALUE;
    long end = 0;
    for (BlockSummary block : all) {
      first = Math.min(first, block.min(fields[0]));
      end = Math.max(end, block.max(fields[0]) + 1);
    }
    IdSet.Builder ids = new IdSet.Builder();
    if (ranges == null) {
      ids.add(first, end);
    } else {
      try {
        search(position, ranges, requireNonNull(type), first, end, ids);
      } catch (UnanswerableException tooFine) {
        // That timestamp may be only in rows that a rule hides.
        undecided.addAll(tests);
        return;
      }
    }
    idsByField.put(fields[0], rest.isEmpty() ? ids.build() : tryEach(position, ids.build(), rest));
  }

  /** Ids sort as their values do, so each end of a range is one binary search. */
  private void search(
      int position, ValueRanges ranges, RelDataType type, long first, long end, IdSet.Builder ids) {
    LongFunction<@Nullable Object> decoder = segment.decoder(position);

    LongFunction<Point> points =
        id -> Point.of(requireNonNull(CalciteValues.of(decoder.apply(id), type)));
    long start = decoder.apply(first) == null ? first + 1 : first;
    if (ranges.nulls()) {
      ids.add(first, start);
    }
    for (Range<Point> range : ranges.values().asRanges()) {
      long from = start;
      long to = end;
      if (range.hasLowerBound()) {
        boolean closed = range.lowerBoundType() == BoundType.CLOSED;
        from = range.lowerEndpoint().searchIn(points, start, end, closed);
      }
      if (range.hasUpperBound()) {
        boolean open = range.upperBoundType() == BoundType.OPEN;
        to = range.upperEndpoint().searchIn(points, start, end, open);
      }
      ids.add(from, to);
    }
  }

  private IdSet tryEach(int position, IdSet candidates, List<Condition> conditions) {
    if (candidates.size()
        > Math.min(MOST_VALUES_TRIED, 4 * segment.cellsOf(cuboid) + MOST_VALUES_HASHED)) {
      undecided.addAll(conditions);
      return candidates;
    }
    CellReader reader =
        new CellReader(segment, segment.definition().bitOf(segment.columnAt(position)), List.of());
    Cells cells = new Cells(new long[][] {candidates.ids().toArray()}, List.of());
    List<BooleanSupplier> tests =
        conditions.stream().map(condition -> reader.test(condition, expressions)).toList();
    IdSet.Builder passed = new IdSet.Builder();
    try {
      for (int cell = 0; cell < cells.size(); cell++) {
        reader.moveTo(cells, cell);
        if (tests.stream().allMatch(BooleanSupplier::getAsBoolean)) {
          passed.add(cells.keys()[0][cell], cells.keys()[0][cell] + 1);
        }
      }
    } catch (RuntimeException e) {
      expressions.checkBudget();
      // The value that failed, say by dividing by zero, may be in no row that the query reaches.
      undecided.addAll(conditions);
      return candidates;
    }
    return passed.build();
  }

  /** A text of several fields can equal some constants only if each field is one of theirs. */
  private void narrowText(int position, int[] fields, ValueRanges ranges) {
    DataType type = segment.columnAt(position).type();
    Set<Range<Point>> all = ranges.values().asRanges();
    Predicate<Range<Point>> isConstant =
        range -> range.hasLowerBound() && range.equals(Range.singleton(range.lowerEndpoint()));
    if (!type.isText() || ranges.nulls() || !all.stream().allMatch(isConstant)) {
      return;
    }
    List<long[][]> encoded = new ArrayList<>();
    for (Range<Point> range : all) {
      try {
        ColumnVector text = ColumnVector.of(type, range.lowerEndpoint().text());
        encoded.add(segment.codecOf(position).encode(text, 1));
      } catch (InvalidInputException longerThanAnyValue) {
        // No row has it, so it adds no ids.
      }
    }
    for (int i = 0; i < fields.length; i++) {
      int field = i;
      IdSet.Builder ids = new IdSet.Builder();
      encoded.stream()
          .mapToLong(id -> id[field][0])
          .sorted()
          .distinct()
          .forEach(id -> ids.add(id, id + 1));
      idsByField.put(fields[i], ids.build());
    }
  }
}
