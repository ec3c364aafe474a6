package io.kylinmr.spi.source;

import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.RowRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Some columns and rows of one table.
 *
 * @param id that of the build, or of the other work, that it is a part of
 * @param table with only the wanted columns. Batches hold them in this order and in these types
 * @param partitioning null unless the rows have a time, in some of these columns
 * @param extent the wanted rows
 * @param limit reading may stop after this many rows
 */
public record TableScan(
    String id,
    Table table,
    @Nullable Partitioning partitioning,
    Extent extent,
    long limit,
    Settings settings) {
  public static TableScan ofAll(String id, Table table, Settings settings) {
    return new TableScan(id, table, null, Untimed.WHOLE, Long.MAX_VALUE, settings);
  }

  /** What a flat table needs of its fact table. If a lookup gives rows their time, that is all. */
  public static TableScan ofFacts(FlatTable flat) {
    Model model = flat.model();
    boolean timed = model.isPartitionedByFact();
    return new TableScan(
        flat.id(),
        model.fact().withColumns(StreamSource.columnsOf(flat)),
        timed ? model.partitioning() : null,
        timed || !RowRange.choosesByTime(flat.extent()) ? flat.extent() : Untimed.WHOLE,
        Long.MAX_VALUE,
        flat.settings());
  }

  public TableScan over(Extent other) {
    return new TableScan(id, table, partitioning, other, limit, settings);
  }

  public TableScan limitedTo(long rows) {
    return new TableScan(id, table, partitioning, extent, rows, settings);
  }

  public List<String> names() {
    return table.columns().stream().map(Column::name).toList();
  }

  public RowBatch newBatch() {
    return new RowBatch(table.columns().stream().map(Column::type).toList());
  }

  /** Drops a batch's rows that are outside a range of time, or that are not the undated ones. */
  public Consumer<RowBatch> newRangeFilter() {
    return RowRange.of(partitioning, extent, column -> names().indexOf(column.name()));
  }
}
