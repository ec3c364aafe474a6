package io.kylinmr.cube.lookup;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.stored.LookupTrace;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What a segment's cells took from its lookups, which no later snapshot can change. */
public final class LookupsInCells {
  private LookupsInCells() {}

  /**
   * The columns of a joined table, as ALIAS.COLUMN, in which a change calls for a rebuild. There
   * are none where it only gives derived values.
   *
   * @param droppedByJoin the segment's counts, as a row that was dropped may have a match by now
   */
  public static Set<String> columnsOf(
      Join join, CubeDefinition cube, Map<String, Long> droppedByJoin) {
    Model model = cube.model();
    List<ColumnRef> used =
        new ArrayList<>(cube.keyColumns().stream().map(KeyColumn::column).toList());
    cube.measures().forEach(measure -> used.addAll(measure.columns()));
    used.addAll(cube.rowColumns());
    Partitioning partitioning = model.partitioning();
    if (partitioning != null) {
      used.addAll(partitioning.dateColumns());
      Stream.ofNullable(partitioning.timeColumn()).forEach(used::add);
    }
    for (Join child : model.joins()) {
      if (child.foreignKey().get(0).alias().equals(join.alias())
          && (child.kind() == Join.Kind.FACT || !columnsOf(child, cube, droppedByJoin).isEmpty())) {
        used.addAll(child.foreignKey());
      }
    }
    if (droppedByJoin.getOrDefault(join.alias(), 0L) > 0) {
      used.addAll(join.primaryKey());
    }
    Filter.ifReadable(model).ifPresent(filter -> used.addAll(filter.columns()));
    Set<String> columns = new TreeSet<>();
    ColumnRef.inputsOf(used).stream()
        .filter(column -> column.alias().equals(join.alias()))
        .forEach(column -> columns.add(column.toString()));
    return columns;
  }

  /** The digest of each of the snapshot's columns, by ALIAS.COLUMN. */
  public static Map<String, Long> digests(Join join, Snapshot snapshot) {
    Map<String, Long> digests = new HashMap<>();
    snapshot
        .digests(join.primaryKey().stream().map(ColumnRef::name).toList())
        .forEach((column, digest) -> digests.put(nameOf(join, column), digest));
    return digests;
  }

  /**
   * The digests of the columns that are known to have been the same for all of a segment's cells.
   */
  public static Map<String, Long> builtFrom(SegmentFiles files) throws IOException {
    return files.lookupTrace().map(LookupTrace::digests).orElse(Map.of());
  }

  /** Of cells that are joined to these snapshots, one for each of the model's lookups. */
  public static LookupTrace traceOf(Model model, Map<Table, Snapshot> snapshots) {
    List<String> withNulls = new ArrayList<>();
    Map<String, Long> digests = new HashMap<>();
    model
        .lookups()
        .forEach(
            (table, joins) -> {
              Snapshot snapshot = requireNonNull(snapshots.get(table));
              withNulls.addAll(columnsWithNulls(joins, snapshot));
              joins.forEach(join -> digests.putAll(digests(join, snapshot)));
            });
    return new LookupTrace(List.of(), withNulls, digests);
  }

  /** A segment of release 0.1.0 has no trace, and only its own snapshots to go by. */
  public static List<String> columnsWithNulls(SegmentFiles files) throws IOException {
    Optional<LookupTrace> trace = files.lookupTrace();
    if (trace.isPresent()) {
      return trace.get().columnsWithNulls();
    }
    List<String> columns = new ArrayList<>();
    for (List<Join> joins : files.definition().model().lookups().values()) {
      columns.addAll(columnsWithNulls(joins, files.snapshot(joins.get(0).table())));
      columns.addAll(columnsWithNulls(joins, files.formerRows(joins.get(0).table())));
    }
    return columns;
  }

  static List<String> columnsWithNulls(List<Join> joins, Snapshot snapshot) {
    return snapshot.table().columns().stream()
        .map(Column::name)
        .filter(snapshot::hasNulls)
        .flatMap(column -> joins.stream().map(join -> nameOf(join, column)))
        .toList();
  }

  /** The column's name in a {@link LookupTrace}. */
  public static String nameOf(Join join, String column) {
    return join.alias() + "." + column;
  }
}
