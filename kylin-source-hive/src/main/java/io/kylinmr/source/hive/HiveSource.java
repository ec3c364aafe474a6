package io.kylinmr.source.hive;

import static java.util.stream.Collectors.joining;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.hive.HiveSql;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.files.FileCheck;
import io.kylinmr.hive.files.ListedHive;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.JoinKeys;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.files.OrcFolder;
import io.kylinmr.source.hive.direct.DirectInput;
import io.kylinmr.source.hive.direct.DirectPlanner;
import io.kylinmr.source.hive.direct.NeedsHiveException;
import io.kylinmr.source.hive.sql.FilterSql;
import io.kylinmr.source.hive.sql.FlatTableQuery;
import io.kylinmr.source.hive.sql.SourceTables;
import io.kylinmr.source.hive.stamp.HiveStamps;
import io.kylinmr.spi.source.DirectReading;
import io.kylinmr.spi.source.FactCopy;
import io.kylinmr.spi.source.FactRows;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.source.Lookups;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.source.SourceChanges;
import io.kylinmr.spi.source.SourceVersions;
import io.kylinmr.spi.task.TaskInput;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.io.CombineHiveInputFormat;
import org.jspecify.annotations.Nullable;

/** Gives a build its rows from Hive, through a flat table or straight from the tables' files. */
public record HiveSource(Hive hive, String installationId, FilterWriter filters) implements Source {
  private static final long BYTES_PER_EVEN_FILE = 128 << 20;

  /** Rewriting every row pays only if it divides the number of files by this. */
  private static final int FILES_SAVED_FACTOR = 32;

  @Override
  public Optional<DirectReading> planDirectReading(
      FlatTable table, SharedFolder work, StepContext context)
      throws IOException, InterruptedException {
    try {
      return Optional.of(new DirectPlanner(hive, table).plan(work, filters));
    } catch (NeedsHiveException e) {
      context.log("Hive makes a flat table, because %s.".formatted(e.getMessage()));
      return Optional.empty();
    }
  }

  @Override
  public Optional<FactCopy> planFactCopy(FlatTable table) throws IOException, InterruptedException {
    try {
      // Without joins, the flat table is no dearer than a copy.
      return table.model().joins().isEmpty()
          ? Optional.empty()
          : Optional.of(new HiveFactCopy(this, table));
    } catch (NeedsHiveException e) {
      return Optional.empty();
    }
  }

  @Override
  public FlatTableCounts createFlatTable(FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    Hive step = forStep(table, context);
    FlatTableQuery query = FlatTableQuery.plan(step, table, filters);
    WorkTables work = new WorkTables(step, installationId, table);
    String sql = query.insert(work.flat(), work.lost());
    context.info("flat_table", work.flat().toString());
    context.log(sql);
    for (Map.Entry<Join, String> check : query.findRepeatedKeys().entrySet()) {
      List<List<@Nullable String>> repeated = step.run(check.getValue(), query.settings()).rows();
      if (!repeated.isEmpty()) {
        throw Lookups.repeatedKey(check.getKey(), repeated.get(0));
      }
    }
    work.createDatabase();
    WorkTables.dropAll(hive, table.id(), table.settings(), false);
    work.create(work.flat(), work.flatColumns());
    if (query.canLoseRows()) {
      work.create(work.lost(), query.lostColumns());
    }
    new FileCheck(hive, query::reads).checkInputsOf(sql, query.settings());
    FilterSql.run(step, table.model(), sql, query.settings());

    return count(step, query, work);
  }

  private FlatTableCounts count(Hive step, FlatTableQuery query, WorkTables work)
      throws IOException, InterruptedException {
    OrcFolder flat = work.footers(work.flat());
    OrcFolder lost = query.canLoseRows() ? work.footers(work.lost()) : new OrcFolder(List.of());
    Map<String, Long> droppedByJoin = new LinkedHashMap<>();
    for (int join = 0; join < query.innerJoins().size(); join++) {
      droppedByJoin.put(query.innerJoins().get(join).alias(), lost.valuesIn(join));
    }
    long joinedRows = flat.rows() + lost.rows();
    // Counted apart from the join, so that it shows any rows that the join repeated.
    long factRows =
        query.mayRepeatRows()
            ? Math.min(joinedRows, query.counts(step, query.countFactRows()).get(0))
            : joinedRows;
    return new FlatTableCounts(
        flat.rows(), flat.bytes(), factRows, joinedRows - factRows, droppedByJoin);
  }

  @Override
  public OptionalLong countFactRows(FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    Hive step = forStep(table, context);
    FlatTableQuery query = FlatTableQuery.plan(step, table, filters);
    return query.mayRepeatRows()
        ? OptionalLong.empty()
        : OptionalLong.of(query.counts(step, query.countFactRows()).get(0));
  }

  /** Combines small files, each of which is slow to open. Large ones split by stripe. */
  @Override
  public void redistribute(FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    if (!table.settings().get(HiveSettings.REDISTRIBUTE)) {
      context.skip(HiveSettings.REDISTRIBUTE.key() + " is false.");
      return;
    }
    Hive step = forStep(table, context);
    WorkTables work = new WorkTables(step, installationId, table);
    OrcFolder flat = work.footers(work.flat());
    long evenFiles = flat.bytes() / BYTES_PER_EVEN_FILE + 1;
    if (flat.files().size() < evenFiles * FILES_SAVED_FACTOR) {
      context.skip("The flat table's files already split evenly.");
      return;
    }
    List<Column> columns = work.flatColumns();
    boolean anyKey = table.columns().stream().anyMatch(table.clusterBy()::contains);
    String sql =
        "INSERT OVERWRITE TABLE %s SELECT * FROM %s DISTRIBUTE BY %s"
            .formatted(
                HiveSql.table(work.even()),
                HiveSql.table(work.flat()),
                IntStream.range(0, columns.size())
                    .filter(i -> !anyKey || table.clusterBy().contains(table.columns().get(i)))
                    .mapToObj(i -> HiveSql.identifier(columns.get(i).name()))
                    .collect(joining(", ")));
    context.log(sql);
    work.drop(work.even());
    work.create(work.even(), columns);
    step.run(
        sql,
        Map.of(
            "mapreduce.job.reduces",
            Long.toString(evenFiles),
            "hive.input.format",
            CombineHiveInputFormat.class.getName()));
    work.markComplete(work.even());
    context.info("files_before", flat.files().size());
    context.info("files_after", work.footers(work.even()).files().size());
  }

  @Override
  public void materializeLookupViews(FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    if (!new LookupTables(forStep(table, context), installationId, table).materialize(context)) {
      context.skip("No lookup needs a copy.");
    }
  }

  @Override
  public FactRows factRows(FlatTable table, SharedFolder work) throws IOException {
    return DirectInput.savedIn(HadoopFolder.of(work));
  }

  @Override
  public TaskInput<RowBatch> flatRows(FlatTable table) throws IOException, InterruptedException {
    WorkTables work = new WorkTables(hive, installationId, table);
    Optional<HiveTable> even = work.ifComplete(work.even());
    HiveTable flat = even.isPresent() ? even.get() : work.existing(work.flat());
    return switch (table.settings().get(HiveSettings.INPUT)) {
      case DIRECT, ORC -> work.rowsOf(flat, work.flatColumns());
      case HCATALOG -> HCatalogInput.of(hive, flat, work.flatColumns());
    };
  }

  @Override
  public CubeDefinition withoutMissingColumns(CubeDefinition cube)
      throws IOException, InterruptedException {
    Model model = cube.model();
    for (Join join : model.joins()) {
      Optional<String> fault = JoinKeys.faultOf(join);
      if (fault.isPresent()) {
        throw new InvalidInputException(
            "In the model '%s', %s.".formatted(model.name(), fault.get()));
      }
    }
    SourceTables sources = SourceTables.describe(hive, model);
    try {
      sources.check(FlatTable.columnsNeeded(cube));
    } catch (InvalidInputException e) {
      throw new InvalidInputException(
          "%s\n`segments %s` names every cube that this affects."
              .formatted(e.getMessage(), cube.name()),
          e);
    }
    return cube.over(
        model.withJoins(
            model.joins().stream()
                .map(
                    join ->
                        join.to(SourceTables.fitting(join.table(), sources.table(join.alias()))))
                .toList()));
  }

  @Override
  public SourceStamp stamp(FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    return new HiveStamps(hive).stamp(table.model(), table.extent(), context::log);
  }

  @Override
  public Source withOneListing() {
    return new HiveSource(new ListedHive(hive), installationId, filters);
  }

  @Override
  public SourceVersions versions() {
    return new HiveStamps(hive);
  }

  @Override
  public SourceChanges changes() {
    return new HiveChanges(hive, filters);
  }

  @Override
  public void readLookup(FlatTable table, Table lookup, Consumer<RowBatch> batches)
      throws IOException, InterruptedException {
    new LookupTables(hive, installationId, table).read(lookup, batches);
  }

  @Override
  public void drop(String id, Settings settings) throws IOException, InterruptedException {
    WorkTables.dropAll(hive, id, settings, settings.get(HiveSettings.KEEP_FLAT_TABLE));
  }

  Hive forStep(FlatTable table, StepContext context) throws IOException {
    return hive.forStep(table.id(), table.settings(), context);
  }
}
