package io.kylinmr.cube.join;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.expression.Evaluator;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.dict.SnapshotIndex;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.ColumnVector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The columns to give, a snapshot and an index for each join, and any filter. Many threads may
 * share it.
 */
public final class JoinPlan {
  record Lookup(Join join, Snapshot snapshot, SnapshotIndex index) {}

  private final List<Lookup> lookups = new ArrayList<>();
  private final List<ColumnRef> flatColumns;
  private final Model model;
  private final @Nullable Formula filter;
  private final List<String> nullStrings;

  /**
   * @param filter what the joined rows must meet; null for nothing
   * @param nullStrings texts of the fact rows to take for NULL
   */
  public JoinPlan(
      List<ColumnRef> flatColumns,
      Model model,
      @Nullable Formula filter,
      List<String> nullStrings,
      Function<Join, Snapshot> snapshots) {
    this.flatColumns = flatColumns;
    this.model = model;
    this.filter = filter;
    this.nullStrings = nullStrings;
    for (Join join : model.joins()) {
      Snapshot snapshot = snapshots.apply(join);
      List<String> key = join.primaryKey().stream().map(ColumnRef::name).toList();
      lookups.add(new Lookup(join, snapshot, new SnapshotIndex(snapshot, key)));
    }
  }

  public static JoinPlan of(SegmentFiles segment, @Nullable Formula filter) throws IOException {
    CubeDefinition definition = segment.definition();
    Model model = definition.model();
    Map<TableName, Snapshot> snapshots = new HashMap<>();
    for (Table lookup : model.lookups().keySet()) {
      snapshots.put(
          lookup.name(),
          segment
              .snapshot(lookup)
              .withSharedValues(definition.sourceColumns().stream().map(ColumnRef::name).toList()));
    }
    return new JoinPlan(
        definition.sourceColumns(),
        model,
        filter,
        definition.nullStrings(),
        join -> requireNonNull(snapshots.get(join.table().name())));
  }

  List<ColumnRef> flatColumns() {
    return flatColumns;
  }

  /** A join's keys keep their values. */
  List<String> nullStringsOf(String factColumn) {
    return model.isJoinKey(model.fact().name(), factColumn) ? List.of() : nullStrings;
  }

  /** A thread's own evaluator of the filter, if there is one. */
  @Nullable Evaluator filter(Function<ColumnRef, ColumnVector> columns) {
    return filter == null ? null : new Evaluator(filter, columns, () -> Filter.failedOnRow(model));
  }

  /** In the order of the joins. */
  List<Lookup> lookups() {
    return lookups;
  }
}
