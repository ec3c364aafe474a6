package io.kylinmr.build.verify;

import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.cell.KeySchema;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.encoding.Values;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Compares stored cells with expected ones, key by key and measure by measure. */
record CellComparison(CellSchema schema, Findings findings) {
  void compare(CuboidShard location, CellCursor stored, CellCursor expected) throws IOException {
    while (stored.isIn(location) || expected.isIn(location)) {
      int order;
      if (stored.isIn(location) && expected.isIn(location)) {
        order = stored.cells().compareKey(stored.index(), expected.cells(), expected.index());
      } else {
        order = stored.isIn(location) ? -1 : 1;
      }
      if (order < 0) {
        findings.differ(
            () -> where(location, stored) + ": stored, but the source has no such rows.");
      } else if (order > 0) {
        findings.differ(() -> where(location, expected) + ": in the source, but not stored.");
      } else {
        compareMeasures(location, stored, expected);
      }
      if (order <= 0) {
        findings.countCell();
        stored.advance();
      }
      if (order >= 0) {
        expected.advance();
      }
    }
  }

  private void compareMeasures(CuboidShard location, CellCursor stored, CellCursor expected) {
    for (int measure = 0; measure < schema.measures().size(); measure++) {
      MeasureColumn has = stored.cells().measure(measure);
      MeasureColumn wanted = expected.cells().measure(measure);
      if (!has.agrees(stored.index(), wanted, expected.index())) {
        String name = schema.definition().measures().get(measure).name();
        findings.differ(
            () ->
                "%s: %s %s."
                    .formatted(
                        where(location, stored),
                        name,
                        contrast(
                            Values.show(has.get(stored.index())),
                            Values.show(wanted.get(expected.index())))));
      }
    }
  }

  /** Different values may give the same count, median or variance. */
  private static String contrast(String has, String wanted) {
    return has.equals(wanted)
        ? "holds other values than the source"
        : "is " + has + ", but the source gives " + wanted;
  }

  private String where(CuboidShard location, CellCursor cell) {
    KeySchema key = schema.key(location.cuboid());
    List<@Nullable Object> values = key.decode(cell.cells().keys(), cell.index());
    return IntStream.range(0, values.size())
        .mapToObj(i -> key.columns().get(i) + " = " + Values.show(values.get(i)))
        .collect(
            joining(
                ", ",
                "Cuboid " + schema.definition().cuboids().label(location.cuboid()) + " at ",
                ""));
  }
}
