package io.kylinmr.query.scan;

import io.kylinmr.dict.Snapshot;
import io.kylinmr.query.columnar.Operator;
import io.kylinmr.query.columnar.RowInput;
import io.kylinmr.query.runtime.CalciteValues;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/** Some columns of a lookup table, from one cube's latest snapshot. */
public record SnapshotInput(
    String cube, LatestLookup lookup, List<String> columns, List<RelDataType> types)
    implements PlanInput {
  @Override
  public Operator open(CubeCache cache) {
    return new RowInput(
        () -> {
          Snapshot rows = lookup.rows();
          return IntStream.range(0, rows.rowCount()).mapToObj(rowReader(rows)).iterator();
        },
        types);
  }

  private IntFunction<@Nullable Object[]> rowReader(Snapshot rows) {
    int[] positions = columns.stream().mapToInt(rows::positionOf).toArray();
    return row -> {
      @Nullable Object[] read = new Object[types.size()];
      Arrays.setAll(read, i -> CalciteValues.of(rows.get(positions[i], row), types.get(i)));
      return read;
    };
  }

  @Override
  public List<String> explain() {
    return List.of(
        "Snapshot of %s, taken for segment %s of cube %s"
            .formatted(lookup.table().name(), lookup.segment().name(), cube));
  }
}
