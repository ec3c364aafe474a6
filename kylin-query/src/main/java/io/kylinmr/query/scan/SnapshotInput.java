package io.kylinmr.query.scan;

import io.kylinmr.query.runtime.CalciteValues;
import io.kylinmr.query.runtime.Input;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** Some columns of a lookup table, from one cube's latest snapshot. */
public record SnapshotInput(
    String cube, LatestLookup lookup, List<String> columns, List<RelDataType> types)
    implements Input {
  @Override
  public Iterator<@Nullable Object[]> iterator() {
    LookupRows rows = lookup.rows();
    List<List<@Nullable Object>> values = columns.stream().map(rows::column).toList();
    return IntStream.range(0, rows.size())
        .<@Nullable Object[]>mapToObj(
            row ->
                IntStream.range(0, types.size())
                    .mapToObj(i -> CalciteValues.of(values.get(i).get(row), types.get(i)))
                    .toArray())
        .iterator();
  }

  @Override
  public boolean isApproximate(int column) {
    return false;
  }

  @Override
  public List<String> explain() {
    return List.of(
        "Snapshot of %s, taken for segment %s of cube %s"
            .formatted(lookup.table().name(), lookup.segment().name(), cube));
  }
}
