package io.kylinmr.build.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.kylinmr.cube.expression.ComputedColumns;
import io.kylinmr.cube.join.JoinPlan;
import io.kylinmr.cube.join.LookupJoins;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.RowRange;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.source.Lookups;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.source.TableScan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes a flat table's rows of its fact rows in this process, on one thread. */
final class JoinedRows {
  private final FlatTable table;
  private final TableScan scan;
  private final List<ColumnRef> joined;
  private final JoinPlan plan;
  private final Consumer<RowBatch> rangeOfFacts;
  private final Consumer<RowBatch> rangeOfJoined;
  private final Map<String, Long> counters = new HashMap<>();
  private long rows;

  /** Reads what it needs of the lookups. */
  JoinedRows(Source source, FlatTable table, FilterWriter filters)
      throws IOException, InterruptedException {
    this.table = table;
    Model model = table.model();
    Formula filter = JoinRules.checkedFilter(table, filters);
    scan = TableScan.ofFacts(table);
    Partitioning late = model.isPartitionedByFact() ? null : model.partitioning();
    joined =
        Stream.concat(
                table.columns().stream(), late == null ? Stream.empty() : late.columns().stream())
            .distinct()
            .toList();
    rangeOfFacts = model.fact().isInHive() ? exactAlready -> {} : scan.newRangeFilter();
    rangeOfJoined = RowRange.of(late, table.extent(), joined::indexOf);
    List<ColumnRef> read = FlatTable.columnsRead(model, table.columns());
    Map<Join, Snapshot> snapshots = new HashMap<>();
    for (Map.Entry<Table, List<Join>> lookup : model.lookups().entrySet()) {
      Set<String> names =
          read.stream()
              .filter(column -> model.table(column.alias()).equals(lookup.getKey()))
              .map(ColumnRef::name)
              .collect(toSet());
      Snapshot snapshot =
          Lookups.read(
              source, table, lookup.getKey().keeping(column -> names.contains(column.name())));
      for (Join join : lookup.getValue()) {
        Lookups.checkUniqueKeys(snapshot, join);
        snapshots.put(join, snapshot);
      }
    }
    plan =
        new JoinPlan(
            joined,
            model,
            filter,
            table.nullStrings(),
            join -> requireNonNull(snapshots.get(join)));
  }

  TableScan scan() {
    return scan;
  }

  /** Takes the batches of {@link #scan}, and passes on the flat table's, which are never empty. */
  Consumer<RowBatch> into(Consumer<RowBatch> flat) {
    return new Consumer<>() {
      private final ComputedColumns computed =
          new ComputedColumns(Stream.concat(joined.stream(), table.computed().stream()).toList());
      private @Nullable RowBatch bound;
      private @Nullable LookupJoins joins;

      @Override
      public void accept(RowBatch facts) {
        if (joins == null || !facts.equals(bound)) {
          bound = facts;
          joins = new LookupJoins(plan, scan.names(), facts);
        }
        rangeOfFacts.accept(facts);
        ObjLongConsumer<String> counting = (name, count) -> counters.merge(name, count, Long::sum);
        if (table.extent() instanceof OffsetRange) {
          joins.join(counting, computed, (reason, badMessage) -> {});
        } else {
          joins.join(counting);
        }
        RowBatch all = joins.flat();
        rangeOfJoined.accept(all);
        RowBatch wanted =
            RowBatch.of(
                table.columns().stream()
                    .map(column -> all.column(joined.indexOf(column)))
                    .toList());
        wanted.setSize(all.size());
        rows += all.size();
        if (all.size() > 0) {
          flat.accept(wanted);
        }
      }
    };
  }

  FlatTableCounts counts(long bytes) {
    return FlatTableCounts.ofJoins(table.model(), rows, bytes, counters);
  }

  static List<@Nullable Object> rowOf(RowBatch batch, int row) {
    List<@Nullable Object> values = new ArrayList<>(batch.columnCount());
    for (int column = 0; column < batch.columnCount(); column++) {
      values.add(batch.column(column).get(row));
    }
    return values;
  }
}
