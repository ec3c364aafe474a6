package io.kylinmr.build.verify;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DerivedColumn;
import io.kylinmr.cube.encoding.Values;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.Lookups;
import io.kylinmr.spi.source.Source;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Compares a cube's derived values with their lookups. They are in its latest snapshots, not in
 * cells. A key that has left a lookup keeps its value by design, and one that is new has none yet,
 * so neither is a difference.
 */
record DerivedComparison(
    Source source, FlatTable flat, CubeSnapshots snapshots, Findings findings) {
  /** Takes only the lookups whose latest snapshot is this segment's, so each is compared once. */
  void compare(CubeDefinition cube, Segment segment) throws IOException, InterruptedException {
    for (Join join : cube.model().joins()) {
      List<String> derived =
          Stream.concat(
                  cube.derived().stream().map(DerivedColumn::column),
                  Stream.ofNullable(cube.keptRows()).flatMap(kept -> kept.fromSnapshots().stream()))
              .filter(column -> column.alias().equals(join.alias()))
              .map(ColumnRef::name)
              .toList();
      CubeSnapshots.Holder newest =
          derived.isEmpty() ? null : snapshots.newest(join.table().name()).orElse(null);
      if (newest != null && newest.segment().equals(segment)) {
        compare(join, derived, newest);
      }
    }
  }

  private void compare(Join join, List<String> derived, CubeSnapshots.Holder newest)
      throws IOException, InterruptedException {
    List<String> key = join.primaryKey().stream().map(ColumnRef::name).toList();
    List<String> columns =
        Stream.concat(key.stream(), derived.stream())
            .distinct()
            .filter(name -> newest.table().column(name).isPresent())
            .toList();
    if (!columns.containsAll(key)) {
      return;
    }
    Table compared = newest.table().keeping(column -> columns.contains(column.name()));
    Snapshot stored = newest.snapshot().as(compared);
    Snapshot former = snapshots.formerRows(newest, stored, List.of(join));
    stored.addRows(former, IntStream.range(0, former.rowCount()).toArray());
    Snapshot now = Lookups.read(source, flat, compared);
    Set<Integer> left =
        Arrays.stream(stored.rowsMissingFrom(now, key)).boxed().collect(Collectors.toSet());
    for (int row : stored.rowsMissingFrom(now, columns)) {
      if (!left.contains(row) && !stored.row(row, key).contains(null)) {
        findings.differ(
            () ->
                "The snapshot of %s has (%s) = %s, but the source now has other values for that key. Refresh the lookup."
                    .formatted(
                        compared.name(),
                        String.join(", ", columns),
                        Values.show(stored.row(row, columns))));
      }
    }
  }
}
