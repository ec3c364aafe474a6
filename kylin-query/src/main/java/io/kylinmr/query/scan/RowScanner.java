package io.kylinmr.query.scan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Maps;
import io.kylinmr.cube.kept.Chunk;
import io.kylinmr.cube.kept.ColumnIndex;
import io.kylinmr.cube.kept.SegmentRows;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.columnar.Batch;
import io.kylinmr.query.columnar.Operator;
import io.kylinmr.query.columnar.Run;
import io.kylinmr.query.columnar.Task;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One execution of a {@link RowsInput}, with its counters. A task takes a few row groups. It reads
 * the columns that it tests, and the others only for the groups in which some rows pass.
 */
public final class RowScanner implements Operator {
  /** Limits a task's memory where rows are wide. */
  private static final long MOST_VALUES_IN_A_TASK = 1 << 20;

  /** The rows' values, and the same end to end. */
  private static final int BYTES_PER_VALUE = 2 * Long.BYTES;

  /** What a decoded value is taken to need, before any has been read. */
  private static final int CACHED_BYTES_PER_VALUE = 3;

  private final RowsInput input;
  private final CubeCache cache;
  private final List<ColumnRef> columns;
  private final List<ColumnRef> ofOthers;
  private final List<ColumnRef> ofFields;

  /** False for a scan that would only push everything else out of the cache. */
  private final boolean caches;

  private final LongAdder bytesRead = new LongAdder();
  private long groupsRead;
  private long rowsRead;

  RowScanner(RowsInput input, CubeCache cache) {
    this.input = input;
    this.cache = cache;
    columns = input.columns();
    ofOthers =
        columnsOf(input.conditions.others().stream().flatMap(other -> other.inputs().stream()));
    ofFields = columnsOf(input.scan.fields().stream());
    caches = CACHED_BYTES_PER_VALUE * input.rows * columns.size() <= cache.blockBudget();
  }

  private static List<ColumnRef> columnsOf(Stream<CubeScan.Field> fields) {
    return fields.flatMap(field -> field.source().hosts()).distinct().toList();
  }

  @Override
  public Iterator<Task<Batch>> open(Run run) {
    long most =
        Math.min(
            run.batchRows(),
            MOST_VALUES_IN_A_TASK / Math.max(columns.size(), input.scan.fields().size()));
    Iterator<RowsInput.Groups> segments = input.groups.iterator();
    return new AbstractIterator<>() {
      private RowsInput.@Nullable Groups segment;
      private int next;

      /** Often only a few rows are wanted, so the first task has one group, and no other runs. */
      private boolean first = true;

      @Override
      protected @Nullable Task<Batch> computeNext() {
        if (segment == null || next == segment.numbers().size()) {
          if (!segments.hasNext()) {
            return endOfData();
          }
          segment = segments.next();
          next = 0;
        }
        KeptSegment kept = segment.segment();
        int from = next;
        long rows = 0;
        do {
          rows += kept.rowsIn(segment.numbers().getInt(next++));
        } while (!first
            && next < segment.numbers().size()
            && rows + kept.rowsIn(segment.numbers().getInt(next)) <= most);
        IntList groups = segment.numbers().subList(from, next);
        groupsRead += groups.size();
        rowsRead += rows;
        boolean large = !first && input.rows > run.batchRows();
        first = false;
        return new Task<>(large, () -> new Reading(kept, groups, run).batch());
      }
    };
  }

  /** One task, whose memory is counted until it has made its batch. */
  private final class Reading {
    private final KeptSegment segment;
    private final List<RowGroup> groups = new ArrayList<>();
    private final Run run;
    private final Map<ColumnRef, ColumnIndex> indexes = new HashMap<>();
    private long reserved;

    Reading(KeptSegment segment, IntList numbers, Run run) {
      this.segment = segment;
      this.run = run;
      for (int number : numbers) {
        groups.add(new RowGroup(this::index, number, segment.rowsIn(number), input.rows));
      }
    }

    Batch batch() {
      try {
        filter();
        load(group -> ofFields.stream());
        List<CubeScan.Field> fields = input.scan.fields();
        List<Batch> batches = new ArrayList<>();
        for (RowGroup group : groups) {
          reserve((long) BYTES_PER_VALUE * group.size() * fields.size());
          batches.add(group.batch(fields));
        }
        return batches.isEmpty() ? Batch.empty() : Batch.concat(batches, run);
      } finally {

        run.budget().release(reserved);
      }
    }

    private void filter() {
      List<ColumnTest> tests = new ArrayList<>(input.conditions.tests());
      // Other threads change the shares meanwhile.
      Map<ColumnTest, Double> shares = Maps.toMap(tests, ColumnTest::sharePassed);
      tests.sort(Comparator.comparing(test -> requireNonNull(shares.get(test))));
      Map<RowGroup, List<ColumnTest>> open =
          Maps.toMap(
              groups,
              group ->
                  tests.stream()
                      .filter(
                          test ->
                              test.judge(index(test.column()), group.number())
                                  != ColumnTest.Verdict.ALL)
                      .toList());
      load(group -> requireNonNull(open.get(group)).stream().map(ColumnTest::column).distinct());
      open.forEach((group, own) -> apply(own, false, group));
      load(group -> ofOthers.stream());
      for (RowGroup group : groups) {
        run.budget().check();
        input.conditions.others().forEach(condition -> group.keep(condition, run));
        apply(requireNonNull(open.get(group)), true, group);
      }
    }

    private void apply(List<ColumnTest> tests, boolean last, RowGroup group) {
      for (ColumnTest test : tests) {
        if (group.size() > 0 && input.conditions.comesLast(test) == last) {
          test.apply(group, run);
        }
      }
    }

    private ColumnIndex index(ColumnRef column) {
      return indexes.computeIfAbsent(column, segment::index);
    }

    private void reserve(long bytes) {
      reserved += bytes;
      run.budget().reserve(bytes);
    }

    /** Drops the groups that have no rows left, and gives the others these columns. */
    private void load(Function<RowGroup, Stream<ColumnRef>> wanted) {
      run.budget().check();
      groups.removeIf(group -> group.size() == 0);
      List<SegmentRows.Part> parts = new ArrayList<>();
      List<Consumer<Chunk>> takers = new ArrayList<>();
      for (RowGroup group : groups) {
        for (ColumnRef column : wanted.apply(group).filter(one -> !group.has(one)).toList()) {
          ColumnIndex index = index(column);
          run.budget().countBytes(index.storedBytes(group.number()));
          bytesRead.add(index.storedBytes(group.number()));
          reserve(index.decodedBytes(group.number()));
          parts.add(new SegmentRows.Part(index, group.number()));
          takers.add(chunk -> group.add(column, chunk));
        }
      }
      Iterator<Chunk> chunks = cache.read(segment, parts, caches).iterator();
      takers.forEach(taker -> taker.accept(chunks.next()));
    }
  }

  /** What has been read so far. */
  public QueryResult.Scan report() {
    return input.report(groupsRead, rowsRead, bytesRead.sum());
  }
}
