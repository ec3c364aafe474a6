package io.kylinmr.build.source;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.io.Closer;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.DirectReading;
import io.kylinmr.spi.source.FactCopy;
import io.kylinmr.spi.source.FactRows;
import io.kylinmr.spi.source.FieldLimit;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.source.RowSource;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.source.SourceBrowser;
import io.kylinmr.spi.source.SourceCatalog;
import io.kylinmr.spi.source.SourceChanges;
import io.kylinmr.spi.source.SourceVersions;
import io.kylinmr.spi.source.StreamSource;
import io.kylinmr.spi.source.TableScan;
import io.kylinmr.spi.task.TaskInput;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All the installation's sources as one. Hive keeps a model whose tables are all its own. Of any
 * other, each table comes from its {@link RowSource}, and the engine's tasks join them. Where those
 * cannot, the server does, and leaves them a flat table in the work folder.
 */
public final class Sources implements Source {
  /** Each join has a counter, and Hadoop allows a job only so many. */
  private static final int MOST_JOINS = 32;

  /** Tasks get a filter as JSON, which can nest only so deeply. */
  private static final int MOST_LEVELS = 400;

  private final Source hive;
  private final Map<SourceType, RowSource> byType;
  private final FilterWriter filters;
  private final Function<String, SharedFolder> workFolders;

  /** {@code workFolders} gives the folder of a flat table's id, which its owner deletes. */
  public Sources(
      Source hive,
      Map<SourceType, RowSource> byType,
      FilterWriter filters,
      Function<String, SharedFolder> workFolders) {
    this.hive = hive;
    this.byType = Map.copyOf(byType);
    this.filters = filters;
    this.workFolders = workFolders;
  }

  static Stream<Table> tablesOf(Model model) {
    return model.aliases().stream().map(model::table).distinct();
  }

  static boolean isInHive(Model model) {
    return tablesOf(model).allMatch(Table::isInHive);
  }

  static boolean usesHive(Model model) {
    return tablesOf(model).anyMatch(Table::isInHive);
  }

  /** The source of one table. */
  public RowSource of(Table table) {
    RowSource source = byType.get(table.sourceType());
    if (source == null) {
      throw new InvalidInputException(
          "The table %s has the source_type %d, and this server cannot read %s. If the table is in Hive, make that 0."
              .formatted(table.name(), table.sourceType().number(), table.sourceType().label()));
    }
    return source;
  }

  SourceBrowser browser(SourceType type) {
    return Optional.ofNullable(byType.get(type))
        .flatMap(RowSource::browser)
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "The tables of %s cannot be listed or loaded. Apply a table's definition, or choose the source hive or jdbc."
                        .formatted(type.label())));
  }

  /** The caller has frozen the table. */
  JoinedRows joined(FlatTable table) throws IOException, InterruptedException {
    return new JoinedRows(this, table, filters);
  }

  /** Gives one state of a flat table's rows on this thread. */
  public FlatTableCounts read(FlatTable table, Consumer<RowBatch> batches)
      throws IOException, InterruptedException {
    try (Closeable ignored = freeze(table)) {
      JoinedRows rows = joined(table);
      of(table.model().fact()).read(rows.scan(), rows.into(batches));
      return rows.counts(0);
    }
  }

  @Override
  public Source withOneListing() {
    return new Sources(hive.withOneListing(), byType, filters, workFolders);
  }

  @Override
  public boolean readsInOneStep(Model model) {
    return tablesOf(model).anyMatch(table -> !table.isInHive() && of(table).isLive());
  }

  /** It may be called again before it is closed, and then keeps the first state. */
  @Override
  public Closeable freeze(FlatTable table) throws IOException, InterruptedException {
    Closer states = Closer.create();
    try {
      for (List<Table> own :
          tablesOf(table.model())
              .filter(it -> !it.isInHive())
              .collect(Collectors.groupingBy(Table::sourceType))
              .values()) {
        states.register(of(own.get(0)).freeze(own));
      }
    } catch (IOException | InterruptedException | RuntimeException e) {
      states.close();
      throw e;
    }
    return states;
  }

  @Override
  public CubeDefinition withoutMissingColumns(CubeDefinition cube)
      throws IOException, InterruptedException {
    Model model = cube.model();
    if (isInHive(model)) {
      return hive.withoutMissingColumns(cube);
    }
    JoinRules.checkJoins(model);
    Map<Table, Table> readable = new HashMap<>();
    List<String> problems = new ArrayList<>();
    for (Table table : tablesOf(model).toList()) {
      Set<Column> lost = new HashSet<>();
      for (SourceCatalog.IncompatibleColumn column : of(table).incompatibleColumns(table)) {
        lost.add(column.declared());
        if (FlatTable.columnsNeeded(cube).stream()
            .anyMatch(
                needed ->
                    needed.name().equals(column.declared().name())
                        && model.table(needed.alias()).equals(table))) {
          problems.add(column.refusal(table));
        }
      }
      readable.put(table, table.keeping(column -> !lost.contains(column)));
    }
    if (!problems.isEmpty()) {
      throw new InvalidInputException(String.join("\n", problems));
    }
    return cube.over(
        model.withJoins(
            model.joins().stream()
                .map(join -> join.to(requireNonNull(readable.get(join.table()))))
                .toList()));
  }

  @Override
  public SourceStamp stamp(FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    return usesHive(table.model())
        ? hive.stamp(table, context)
        : new SourceStamp(table.extent(), Map.of());
  }

  @Override
  public Optional<StreamSource> stream(Table table) {
    return Optional.ofNullable(byType.get(table.sourceType())).flatMap(RowSource::stream);
  }

  @Override
  public SourceChanges changes() {
    return new ChangesBySource(this, hive.changes());
  }

  @Override
  public SourceVersions versions() {
    return new VersionsBySource(Suppliers.memoize(hive::versions));
  }

  @Override
  public Optional<DirectReading> planDirectReading(
      FlatTable table, SharedFolder work, StepContext context)
      throws IOException, InterruptedException {
    Model model = table.model();
    if (isInHive(model)) {
      return hive.planDirectReading(table, work, context);
    }
    Formula filter = JoinRules.checkedFilter(table, filters);
    TableScan scan = TableScan.ofFacts(table);
    if ((model.partitioning() != null && !scan.extent().equals(table.extent()))
        || model.joins().size() > MOST_JOINS
        || (filter != null && filter.depth() > MOST_LEVELS)) {
      return Optional.empty();
    }
    return of(model.fact())
        .planFacts(scan, work, context)
        .map(facts -> new DirectReading(facts.rows(), facts.bytes(), filter));
  }

  @Override
  public Optional<FactCopy> planFactCopy(FlatTable table) throws IOException, InterruptedException {
    return isInHive(table.model()) ? hive.planFactCopy(table) : Optional.empty();
  }

  @Override
  public FactRows factRows(FlatTable table, SharedFolder work)
      throws IOException, InterruptedException {
    if (isInHive(table.model())) {
      return hive.factRows(table, work);
    }
    TableScan scan = TableScan.ofFacts(table);
    return new FactRows(scan.names(), of(table.model().fact()).facts(scan, work));
  }

  @Override
  public FlatTableCounts createFlatTable(FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    if (isInHive(table.model())) {
      return hive.createFlatTable(table, context);
    }
    context.log("The server reads and joins the rows, and keeps them in the job's working files.");
    RowFiles.Writer files = filesOf(table).new Writer();
    try {
      FlatTableCounts read =
          read(
              table,
              batch -> {
                try {
                  FieldLimit.check(batch, table.columns());
                  files.add(batch);
                } catch (IOException e) {
                  throw new UncheckedIOException(e);
                }
              });
      return new FlatTableCounts(
          read.rows(), files.flush(), read.factRows(), 0, read.droppedByJoin());
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private RowFiles filesOf(FlatTable table) {
    return new RowFiles(
        workFolders.apply(table.id()), table.columns().stream().map(ColumnRef::type).toList());
  }

  @Override
  public OptionalLong countFactRows(FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    return isInHive(table.model()) ? hive.countFactRows(table, context) : OptionalLong.empty();
  }

  @Override
  public void redistribute(FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    if (isInHive(table.model())) {
      hive.redistribute(table, context);
    } else {
      context.skip("The flat table's files are even already.");
    }
  }

  @Override
  public void materializeLookupViews(FlatTable table, StepContext context)
      throws IOException, InterruptedException {
    if (isInHive(table.model())) {
      hive.materializeLookupViews(table, context);
    } else {
      context.skip("No lookup needs a copy ahead of its snapshot.");
    }
  }

  @Override
  public TaskInput<RowBatch> flatRows(FlatTable table) throws IOException, InterruptedException {
    return isInHive(table.model()) ? hive.flatRows(table) : filesOf(table);
  }

  @Override
  public void readLookup(FlatTable table, Table lookup, Consumer<RowBatch> batches)
      throws IOException, InterruptedException {
    if (lookup.isInHive()) {
      hive.readLookup(table, lookup, batches);
      return;
    }
    of(lookup)
        .read(
            TableScan.ofAll(table.id(), lookup, table.settings()),
            batch -> {
              for (int column = 0; column < batch.columnCount(); column++) {
                String name = lookup.columns().get(column).name();
                batch
                    .column(column)
                    .nullify(table.nullStringsOf(lookup.name(), name), batch.size());
              }
              batches.accept(batch);
            });
  }

  @Override
  public void drop(FlatTable table) throws IOException, InterruptedException {
    if (usesHive(table.model())) {
      hive.drop(table);
    }
  }

  @Override
  public void drop(String id, Settings settings) throws IOException, InterruptedException {
    hive.drop(id, settings);
  }
}
