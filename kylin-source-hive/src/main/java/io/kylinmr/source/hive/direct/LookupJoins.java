package io.kylinmr.source.hive.direct;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.dict.SnapshotIndex;
import io.kylinmr.engine.source.DirectReading;
import io.kylinmr.engine.task.TaskEnvironment;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Joins batches of fact rows to their lookups' snapshots, giving the flat table's rows. */
final class LookupJoins {
  private final Lookups lookups;
  private final RowBatch facts;
  private final List<Joined> joins = new ArrayList<>();
  private final List<Supplied> supplied = new ArrayList<>();
  private final RowBatch flat;
  private final int[] kept = new int[RowBatch.CAPACITY];

  /** A join, and for each row of the batch the snapshot's row that it found, or -1. */
  private record Joined(
      Join join, Snapshot snapshot, SnapshotIndex index, List<Supplied> key, IntBuffer found) {
    int[] rows() {
      return found.array();
    }
  }

  /** A vector of a column: the fact batch's own, or one to fill from a join's rows. */
  private record Supplied(ColumnVector vector, @Nullable Joined from, int position) {
    ColumnVector filled(int rows) {
      if (from != null) {
        from.snapshot().copyTo(position, from.rows(), rows, vector);
      }
      return vector;
    }
  }

  /** What the tasks of one process share. */
  private static final class Lookups {
    private final CubeDefinition definition;
    private final Map<TableName, Snapshot> snapshots = new HashMap<>();
    private final List<SnapshotIndex> indexes = new ArrayList<>();

    Lookups(SegmentFiles segment) throws IOException {
      definition = segment.definition();
      for (Table lookup : definition.model().lookups().keySet()) {
        snapshots.put(lookup.name(), segment.snapshot(lookup));
      }
      for (Join join : definition.model().joins()) {
        indexes.add(
            new SnapshotIndex(
                snapshotOf(join), join.primaryKey().stream().map(ColumnRef::name).toList()));
      }
    }

    Snapshot snapshotOf(Join join) {
      return requireNonNull(snapshots.get(join.table().name()));
    }
  }

  /** {@code facts} is the batch that the scan's reader fills. */
  LookupJoins(TaskEnvironment task, FileScan scan, RowBatch facts) throws IOException {
    this.facts = facts;
    lookups = task.shared(Lookups.class, () -> new Lookups(task.segment()));
    for (Join join : lookups.definition.model().joins()) {
      joins.add(
          new Joined(
              join,
              lookups.snapshotOf(join),
              lookups.indexes.get(joins.size()),
              join.foreignKey().stream().map(column -> supply(column, scan)).toList(),
              IntBuffer.allocate(RowBatch.CAPACITY)));
    }
    lookups.definition.flatColumns().forEach(column -> supplied.add(supply(column, scan)));
    flat = RowBatch.of(supplied.stream().map(Supplied::vector).toList());
  }

  private Supplied supply(ColumnRef column, FileScan scan) {
    if (column.alias().equals(lookups.definition.model().factAlias())) {
      return new Supplied(facts.column(scan.indexOf(column.name())), null, 0);
    }
    Joined from =
        joins.stream()
            .filter(joined -> joined.join().alias().equals(column.alias()))
            .findFirst()
            .orElseThrow();
    Table table = from.snapshot().table();
    return new Supplied(
        new ColumnVector(column.type(), RowBatch.CAPACITY),
        from,
        table.columns().indexOf(table.column(column.name()).orElseThrow()));
  }

  /** It has the flat columns, and is filled again by each {@link #join}. */
  RowBatch flat() {
    return flat;
  }

  /** Joins the facts' present rows, and adds to the counters that {@link DirectReading} names. */
  void join(ObjLongConsumer<String> counters) {
    counters.accept(DirectReading.FACT_ROWS, facts.size());
    for (int place = 0; place < joins.size(); place++) {
      Joined joined = joins.get(place);
      int rows = facts.size();
      joined
          .index()
          .find(joined.key().stream().map(key -> key.filled(rows)).toList(), rows, joined.rows());
      if (joined.join().type() == Join.Type.INNER) {
        keepMatches(place);
        counters.accept(DirectReading.droppedBy(place), (long) rows - facts.size());
      }
    }
    supplied.forEach(column -> column.filled(facts.size()));
    flat.setSize(facts.size());
  }

  private void keepMatches(int place) {
    int[] found = joins.get(place).rows();
    int count = 0;
    for (int row = 0; row < facts.size(); row++) {
      if (found[row] >= 0) {
        kept[count++] = row;
      }
    }
    if (count < facts.size()) {
      facts.keep(kept, count);
      for (Joined earlier : joins.subList(0, place + 1)) {
        for (int row = 0; row < count; row++) {
          earlier.rows()[row] = earlier.rows()[kept[row]];
        }
      }
    }
  }
}
