package io.kylinmr.cube.definition;

import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What a cube keeps of each of its rows.
 *
 * @param columns those whose values are stored
 * @param sortedBy one or more of them, in a definition that can be built
 * @param fromSnapshots the lookups' columns that were asked for, and are found through a foreign
 *     key as a derived dimension is
 */
public record KeptRows(
    List<ColumnRef> columns, List<ColumnRef> sortedBy, List<ColumnRef> fromSnapshots) {
  public KeptRows {
    columns = List.copyOf(columns);
    sortedBy = List.copyOf(sortedBy);
    fromSnapshots = List.copyOf(fromSnapshots);
  }

  /**
   * Keeps a cube's dimensions, what its RAW measures need, and {@code asked}. Rows must agree with
   * cells, so a lookup's column is stored if the cells have it as it was built, and otherwise only
   * if no foreign key leads to it.
   *
   * @param sortedBy are kept too; if there are none, the row key stands in
   */
  public static KeptRows of(CubeDefinition cube, List<ColumnRef> asked, List<ColumnRef> sortedBy) {
    Set<ColumnRef> all = new LinkedHashSet<>(cube.rowKeyColumns());
    all.addAll(cube.rawColumns());
    all.addAll(asked);
    all.addAll(sortedBy);
    List<ColumnRef> inCells = cube.valueColumns();
    if (!asked.isEmpty()) {
      // These could be read by row anyway, but with the latest snapshot's values.
      all.addAll(inCells.stream().filter(it -> needsSnapshot(it, all, cube.model())).toList());
    }
    Predicate<ColumnRef> stored =
        column -> inCells.contains(column) || !isInSnapshot(column, all, cube.model());
    List<ColumnRef> order = sortedBy.stream().distinct().filter(stored).toList();
    return new KeptRows(
        all.stream().filter(stored).toList(),
        order.isEmpty() ? cube.rowKeyColumns() : order,
        all.stream().filter(stored.negate()).toList());
  }

  /** Whether a column follows from those that are known, by way of some lookup. */
  private static boolean needsSnapshot(ColumnRef column, Set<ColumnRef> known, Model model) {
    return column.inputs().stream().anyMatch(it -> isInSnapshot(it, known, model))
        && column.inputs().stream()
            .allMatch(it -> known.contains(it) || isInSnapshot(it, known, model));
  }

  /** Whether a column is a lookup's, whose row can be found from the columns that are known. */
  public static boolean isInSnapshot(ColumnRef column, Collection<ColumnRef> known, Model model) {
    return !column.isComputed()
        && model
            .join(column.alias())
            .filter(join -> join.kind() == Join.Kind.LOOKUP)
            .filter(
                join ->
                    join.foreignKey().stream()
                        .allMatch(key -> known.contains(key) || isInSnapshot(key, known, model)))
            .isPresent();
  }
}
