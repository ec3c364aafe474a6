package io.kylinmr.advisor.estimate;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.model.ColumnRef;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** Turns cuboid ids into sets of columns, and back. */
public final class RowKeys {
  private RowKeys() {}

  /** In row-key order. */
  public static List<ColumnRef> columnsOf(CubeDefinition cube, long cuboid) {
    return Arrays.stream(cube.cuboids().columnsOf(cuboid))
        .mapToObj(position -> cube.rowKey().get(position).column())
        .toList();
  }

  public static List<ColumnRef> columnsOf(CubeDefinition cube) {
    return columnsOf(cube, cube.cuboids().base());
  }

  public static long idOf(CubeDefinition cube, Collection<ColumnRef> columns) {
    return columns.stream().mapToLong(cube::bitOf).reduce(0, (one, other) -> one | other);
  }
}
