package io.kylinmr.cube.tail;

import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cell.Aggregator;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.encoding.DictionaryBudget;
import io.kylinmr.cube.encoding.DistinctValues;
import io.kylinmr.cube.expression.ComputedColumns;
import io.kylinmr.cube.join.LookupJoins;
import io.kylinmr.cube.rows.SavedRowReader;
import io.kylinmr.cube.rows.SavedRowWriter;
import io.kylinmr.cube.segment.EventTimes;
import io.kylinmr.cube.segment.Messages;
import io.kylinmr.cube.stored.BadMessage;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Cubes one reader's messages into a segment at each cut, by a build's steps: it joins and filters
 * them, saves the rows while it collects their values, and then encodes and groups them. For one
 * thread, and of no further use after a failure.
 */
public final class TailCuber {
  /** About what one column of one row takes in a cell. */
  private static final int BYTES_PER_VALUE = 12;

  private final TailRecipe recipe;
  private final CubeDefinition definition;
  private final List<String> factColumns;
  private final List<ColumnRef> flatColumns;
  private final int[] keyPlaces;
  private final ComputedColumns computed;
  private final Function<RowBatch, EventTimes> timesOf;
  private @Nullable LookupJoins joins;
  private Pending pending;

  /** The messages since the last cut. */
  private final class Pending {
    final List<DistinctValues> distinct =
        definition.keyColumns().stream()
            .map(key -> new DistinctValues(key, definition.model().partitioning()))
            .toList();
    final SavedRowWriter saver = new SavedRowWriter(definition, distinct);
    final List<byte[]> saved = new ArrayList<>();
    final TailRows.@Nullable Writer kept =
        definition.keptRows() == null ? null : new TailRows.Writer(recipe, flatColumns);
    TailCounts counts = TailCounts.NONE;
    long bytes;
  }

  /** {@code factColumns} name the columns of the reader's batch. */
  public TailCuber(TailRecipe recipe, List<String> factColumns) {
    this.recipe = recipe;
    this.factColumns = factColumns;
    definition = recipe.definition();
    flatColumns = definition.flatColumns();
    keyPlaces =
        definition.keyColumns().stream()
            .mapToInt(key -> flatColumns.indexOf(key.column()))
            .toArray();
    computed = new ComputedColumns(flatColumns);
    timesOf = EventTimes.finder(EventTimes.partitioningOf(definition.model()), factColumns);
    pending = new Pending();
  }

  /**
   * Joins and saves some messages.
   *
   * @param facts the same batch in every call. It loses the rows that do not pass
   * @param asBad gives the message of a row on which a formula fails, for a reason
   */
  public void add(
      RowBatch facts, List<BadMessage> unreadable, BiFunction<Integer, String, BadMessage> asBad)
      throws IOException {
    List<BadMessage> bad = new ArrayList<>(unreadable);
    EventTimes times = facts.size() == 0 ? EventTimes.NONE : timesOf.apply(facts);
    Map<String, Long> counters = new HashMap<>();
    Set<String> withNulls = new HashSet<>();
    if (facts.size() > 0) {
      if (joins == null) {
        joins = new LookupJoins(recipe.joins(), factColumns, facts);
      }
      RowBatch rows =
          joins.join(counters::put, computed, (reason, row) -> bad.add(asBad.apply(row, reason)));
      if (rows.size() > 0) {
        save(rows, withNulls);
      }
    }
    Map<String, Long> dropped = new HashMap<>();
    List<Join> all = definition.model().joins();
    for (int join = 0; join < all.size(); join++) {
      dropped.put(all.get(join).alias(), counters.getOrDefault(LookupJoins.droppedBy(join), 0L));
    }
    long factRows = counters.getOrDefault(LookupJoins.FACT_ROWS, 0L);
    Messages messages = new Messages(times, bad.size(), 0);
    pending.counts =
        pending.counts.plus(
            new TailCounts(factRows, facts.size(), dropped, withNulls, messages, bad));
  }

  private void save(RowBatch rows, Set<String> withNulls) throws IOException {
    for (int key = 0; key < keyPlaces.length; key++) {
      pending.distinct.get(key).add(rows.column(keyPlaces[key]), rows.size());
    }
    pending.saved.add(pending.saver.write(rows));
    if (pending.kept != null) {
      pending.kept.add(rows);
    }
    for (int column = 0; column < flatColumns.size(); column++) {
      if (rows.column(column).hasNulls(rows.size())) {
        withNulls.add(flatColumns.get(column).identity());
      }
      pending.bytes += textBytes(rows.column(column), rows.size());
    }
    pending.bytes +=
        (long) BYTES_PER_VALUE * rows.size() * (flatColumns.size() + definition.measures().size());
  }

  private static long textBytes(ColumnVector column, int rows) {
    int[] lengths = column.length();
    boolean[] nulls = column.nulls();
    long bytes = 0;
    for (int row = 0; row < Math.min(rows, lengths.length); row++) {
      bytes += nulls[row] ? 0 : lengths[row];
    }
    return bytes;
  }

  /** About the most that the next segment takes, as it would if no two rows had one cell. */
  public long pendingBytes() {
    return pending.bytes;
  }

  /** Makes a segment of all that was added since the last cut, which these offsets must hold. */
  public TailSegment cut(OffsetRange offsets) throws IOException {
    Pending done = pending;
    pending = new Pending();
    DictionaryBudget budget = DictionaryBudget.inServer();
    CellSchema schema =
        new CellSchema(
            definition, done.distinct.stream().map(values -> values.toCodec(budget)).toList());
    List<Cells> base = new ArrayList<>();
    Aggregator groups = new Aggregator(Long.MAX_VALUE / 2, base::add);
    SavedRowReader reader = new SavedRowReader(schema);
    for (byte[] rows : done.saved) {
      reader.read(rows, "The rows of a live tail");
      groups.add(schema.fromRows(reader.batch()));
    }
    groups.flush();
    return new TailSegment(
        recipe,
        offsets,
        done.counts,
        schema,
        base.isEmpty() ? null : base.get(0),
        done.kept == null ? TailRows.NONE : done.kept.finish());
  }
}
