package io.kylinmr.source.hive;

import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hive.Hive;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.hive.direct.DirectPlanner;
import io.kylinmr.source.hive.direct.NeedsHiveException;
import io.kylinmr.source.hive.sql.SourceTables;
import io.kylinmr.spi.source.DirectReading;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.source.RowSource;
import io.kylinmr.spi.source.SourceCatalog;
import io.kylinmr.spi.source.TableScan;
import io.kylinmr.spi.task.TaskInput;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Hive's fact rows, for a model that joins them to another source's lookups. */
public record HiveRows(HiveSource source) implements RowSource {
  private static final String COPIED = "facts-in-hive";

  /** Gives exactly the scan's range. */
  @Override
  public void read(TableScan scan, Consumer<RowBatch> batches)
      throws IOException, InterruptedException {
    FlatTable table = alone(scan);
    Hive hive = source.hive();
    try {
      DirectPlanner planner = new DirectPlanner(hive, table);
      planner.read(
          planner.facts(SourceTables.checked(hive, table), source.filters()).input(), batches);
    } catch (NeedsHiveException e) {
      source.createFlatTable(table, StepContext.unwatched());
      HadoopTask.read(source.flatRows(table), hive.configuration(), batches);
    }
  }

  @Override
  public Optional<DirectReading> planFacts(TableScan scan, SharedFolder work, StepContext context)
      throws IOException, InterruptedException {
    Optional<DirectReading> direct = source.planDirectReading(alone(scan), work, context);
    if (direct.isPresent()) {
      return direct;
    }
    FlatTableCounts copy = source.createFlatTable(alone(scan), context);
    work.write(COPIED, new byte[0]);
    return Optional.of(new DirectReading(copy.rows(), copy.bytes(), null));
  }

  @Override
  public TaskInput<RowBatch> facts(TableScan scan, SharedFolder work)
      throws IOException, InterruptedException {
    return work.exists(COPIED)
        ? source.flatRows(alone(scan))
        : source.factRows(alone(scan), work).input();
  }

  @Override
  public List<SourceCatalog.IncompatibleColumn> incompatibleColumns(Table declared)
      throws IOException, InterruptedException {
    return new HiveCatalog(source.hive(), source.filters()).incompatibleColumns(declared);
  }

  /** The flat table of a model that has only the scan. */
  private static FlatTable alone(TableScan scan) {
    Partitioning partitioning = scan.partitioning();
    String alias = partitioning == null ? "FACT" : partitioning.dateColumns().get(0).alias();
    Model model =
        new Model(
            scan.table().name().name(), alias, scan.table(), List.of(), "", false, partitioning);
    return new FlatTable(
        scan.id(),
        model,
        model.columns(),
        scan.extent(),
        List.of(),
        List.of(),
        scan.settings(),
        List.of());
  }
}
