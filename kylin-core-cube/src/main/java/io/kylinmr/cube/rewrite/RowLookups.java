package io.kylinmr.cube.rewrite;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.lookup.LookupsInCells;
import io.kylinmr.cube.stored.Folder;
import io.kylinmr.cube.stored.LookupTrace;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.dict.SnapshotIndex;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The cube's one version of the lookups that kept rows are joined to: the latest snapshots with the
 * former rows. Queries have been answered from those, so a new dimension changes no answer. Safe
 * for many threads.
 *
 * @param byAlias only the columns that are needed of each
 */
public record RowLookups(Map<String, Indexed> byAlias) {
  /** A lookup's rows, by its join's key. */
  public record Indexed(Snapshot rows, SnapshotIndex index) {}

  /**
   * Leaves them in a job's folder, and returns the new segment's trace.
   *
   * @param trace what it has from the stored segment
   * @param asBuilt gives {@link LookupsInCells#columnsOf} the stored segment
   */
  public static LookupTrace write(
      RowOrigins origins,
      CubeSnapshots cube,
      LookupTrace trace,
      Function<Join, Set<String>> asBuilt,
      Folder work)
      throws IOException {
    Map<String, Long> digests = new HashMap<>(trace.digests());
    Set<String> withNulls = new TreeSet<>(trace.columnsWithNulls());
    for (Join join : origins.joins()) {
      CubeSnapshots.Holder newest = cube.newest(join.table().name()).orElseThrow();
      Table needed = neededOf(join, origins);
      for (Column column : needed.columns()) {
        if (!newest.table().holds(column)) {
          throw new InvalidInputException(
              "The latest snapshot of %s lacks the column %s, so the kept rows cannot get it. Refresh the range."
                  .formatted(needed.name(), column.name()));
        }
      }
      Snapshot latest = newest.snapshot();
      Snapshot rows = latest.as(needed);
      Map<String, Long> current = LookupsInCells.digests(join, rows);
      Snapshot former = cube.formerRows(newest, latest, List.of(join));
      rows.addRows(former, IntStream.range(0, former.rowCount()).toArray());
      work.write(fileOf(join), rows.toFile());
      for (ColumnRef column : origins.columnsOf(join)) {
        String name = column.toString();
        Long before = digests.put(name, requireNonNull(current.get(name)));
        // The cells then have two versions of it, so the segment stays stale.
        if (asBuilt.apply(join).contains(name) && !Objects.equals(before, current.get(name))) {
          digests.remove(name);
        }
        if (rows.hasNulls(column.name())) {
          withNulls.add(name);
        }
      }
    }
    return new LookupTrace(trace.supersedes(), List.copyOf(withNulls), digests);
  }

  public static RowLookups read(RowOrigins origins, Folder work) throws IOException {
    Map<String, Indexed> byAlias = new HashMap<>();
    for (Join join : origins.joins()) {
      String file = fileOf(join);
      Snapshot rows =
          Snapshot.fromFile(neededOf(join, origins), work.read(file), work.describe(file));
      byAlias.put(
          join.alias(), new Indexed(rows, new SnapshotIndex(rows, namesOf(join.primaryKey()))));
    }
    return new RowLookups(byAlias);
  }

  private static Table neededOf(Join join, RowOrigins origins) {
    List<String> key = namesOf(join.primaryKey());
    List<String> others = namesOf(origins.columnsOf(join));
    return join.table().keeping(it -> key.contains(it.name()) || others.contains(it.name()));
  }

  private static List<String> namesOf(List<ColumnRef> columns) {
    return columns.stream().map(ColumnRef::name).toList();
  }

  private static String fileOf(Join join) {
    return "lookup-" + join.alias() + ".bin";
  }
}
