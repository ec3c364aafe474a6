package io.kylinmr.spi.source;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.TableName;
import java.util.ArrayList;
import java.util.List;

/**
 * The joined rows of one segment.
 *
 * @param id a UUID that names the tables made for it
 * @param columns what batches hold, in this order and with these types. None is computed
 * @param extent ignored where the model has no partition column
 * @param nullStrings texts to read as NULL, in the flat table and in lookups alike
 * @param clusterBy the columns by which to redistribute rows
 * @param computed what a cube works out from the columns. A message on which one fails is no row
 */
public record FlatTable(
    String id,
    Model model,
    List<ColumnRef> columns,
    Extent extent,
    List<String> nullStrings,
    List<ColumnRef> clusterBy,
    Settings settings,
    List<ColumnRef> computed) {

  /** A join's keys keep their values, or what the join matched could not be found again. */
  public List<String> nullStringsOf(TableName table, String column) {
    return model.isJoinKey(table, column) ? List.of() : nullStrings;
  }

  /** The selected columns, and those by which rows are joined and chosen. */
  public static List<ColumnRef> columnsRead(Model model, List<ColumnRef> selected) {
    List<ColumnRef> used = new ArrayList<>(ColumnRef.inputsOf(selected));
    for (Join join : model.joins()) {
      used.addAll(join.foreignKey());
      used.addAll(join.primaryKey());
    }
    if (model.partitioning() != null) {
      used.addAll(model.partitioning().columns());
    }
    Filter.ifReadable(model).ifPresent(filter -> used.addAll(filter.columns()));
    return used;
  }

  /** The columns without which a cube cannot be built. */
  public static List<ColumnRef> columnsNeeded(CubeDefinition cube) {
    List<ColumnRef> columns = columnsRead(cube.model(), cube.flatColumns());
    cube.derived().forEach(derived -> columns.add(derived.column()));
    return columns;
  }

  /** The same for other columns, perhaps of another model. */
  public FlatTable with(Model other, List<ColumnRef> others) {
    return new FlatTable(
        id,
        other,
        others,
        extent,
        nullStrings,
        List.of(),
        settings,
        computed.stream().filter(one -> others.containsAll(one.inputs())).toList());
  }

  /** The same for other rows. */
  public FlatTable over(Extent other) {
    return new FlatTable(id, model, columns, other, nullStrings, clusterBy, settings, computed);
  }

  public static FlatTable of(String id, CubeDefinition cube, Extent extent, Settings settings) {
    // Rows that share a cell then share a mapper, which can group them.
    List<ColumnRef> clusterBy = ColumnRef.inputsOf(cube.rowKeyColumns());
    return new FlatTable(
        id,
        cube.model(),
        cube.sourceColumns(),
        extent,
        cube.nullStrings(),
        clusterBy,
        settings,
        cube.flatColumns().stream().filter(ColumnRef::isComputed).toList());
  }
}
