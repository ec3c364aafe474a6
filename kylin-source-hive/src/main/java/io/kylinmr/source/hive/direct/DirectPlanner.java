package io.kylinmr.source.hive.direct;

import static io.kylinmr.source.hive.direct.NeedsHiveException.unless;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.files.MinMax;
import io.kylinmr.hive.files.TableFiles;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.files.FileScan;
import io.kylinmr.source.files.RangeFilter;
import io.kylinmr.source.hive.direct.DirectTable.Reading;
import io.kylinmr.source.hive.sql.RangeCondition;
import io.kylinmr.source.hive.sql.SourceTables;
import io.kylinmr.spi.source.DirectReading;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decides whether a build can do without Hive's copy of its rows, and plans how. */
public final class DirectPlanner {
  /** Each join has a counter, and Hadoop allows a job only so many. */
  private static final int MOST_JOINS = 32;

  private static final long MOST_LOOKUP_FILE_BYTES = 256 << 20;

  private final Hive hive;
  private final FlatTable table;
  private final Model model;

  public DirectPlanner(Hive hive, FlatTable table) throws NeedsHiveException {
    this.hive = hive;
    this.table = table;
    model = table.model();
    checkInputSetting(table);
    // HiveServer2 may mask columns or hide rows, and reading the files would bypass that.
    unless(
        hive.allowsDirectReading(),
        "tables are read through HiveServer2, and %s is false",
        HiveSettings.DIRECT_WITH_HIVESERVER2.key());
  }

  /** What a build reads of its fact table, and the filter for the joined rows, if any. */
  public record Facts(DirectInput input, @Nullable Formula filter) {}

  public DirectReading plan(SharedFolder work, FilterWriter writer)
      throws IOException, InterruptedException, NeedsHiveException {
    checkMayJoin(table);
    SourceTables sources = SourceTables.checked(hive, table);
    Facts facts = facts(sources, writer);
    checkSizeOfLookups(sources);
    facts.input().save(HadoopFolder.of(work));
    Reading files = facts.input().files();
    return new DirectReading(files.rows(), files.bytes(), facts.filter());
  }

  private static void checkInputSetting(FlatTable table) throws NeedsHiveException {
    unless(
        table.settings().get(HiveSettings.INPUT) == HiveSettings.Input.DIRECT,
        "of %s",
        HiveSettings.INPUT.key());
  }

  private static void checkMayJoin(FlatTable table) throws NeedsHiveException {
    unless(
        !table.settings().get(HiveSettings.KEEP_FLAT_TABLE),
        "of %s",
        HiveSettings.KEEP_FLAT_TABLE.key());
    unless(table.model().joins().size() <= MOST_JOINS, "the model has over %d joins", MOST_JOINS);
  }

  /**
   * Checks that the mappers can join Hive's copy of the fact rows, which has the declared types.
   * That needs no right to read the source's files.
   */
  public static void checkJoinsOfCopy(FlatTable table, SourceTables sources)
      throws NeedsHiveException {
    checkInputSetting(table);
    checkMayJoin(table);
    Model model = table.model();
    for (Join join : model.joins()) {
      checkJoin(join, sources);
      unless(sources.hasPlainKeys(join), "the keys of %s are declared otherwise", join.alias());
    }
    Partitioning partitioning = model.partitioning();
    unless(
        partitioning == null
            || partitioning.columns().stream().allMatch(it -> it.alias().equals(model.factAlias())),
        "the range is of a lookup's column");
  }

  /** What the joined rows must meet; null for nothing. */
  public static @Nullable Formula filterAfterJoins(
      FlatTable table, SourceTables sources, FilterWriter writer) throws NeedsHiveException {
    return new DirectFilter(table, sources, writer).afterJoins();
  }

  /** How to read the fact table's columns that the build needs, and its files in range. */
  public Facts facts(SourceTables sources, FilterWriter writer)
      throws IOException, InterruptedException, NeedsHiveException {
    // What needs no listing of files comes first.
    for (Join join : model.joins()) {
      checkJoin(join, sources);
    }
    Optional<PartitionPruner> whole = byWholePartitions(sources);
    RangeFilter range = whole.isPresent() ? null : range(sources, table.extent());
    DirectFilter filter = new DirectFilter(table, sources, writer);
    Formula afterJoins = filter.afterJoins();
    Rows rows =
        new Rows(
            range == null ? Map.of() : Map.of(table.extent(), range),
            range,
            whole.isPresent()
                ? whole.get().partitionsIn(table.extent()).and(filter.partitions())
                : filter.partitions());
    return new Facts(
        input(
            sources.table(model.factAlias()),
            columnsRead(model.factAlias()),
            name -> table.nullStringsOf(model.fact().name(), name),
            rows),
        afterJoins);
  }

  /** The fact rows of each extent, from one pass over the partition column. */
  public List<Long> count(List<Extent> extents, long mostBytes, FilterWriter writer)
      throws IOException, InterruptedException, NeedsHiveException {
    SourceTables sources = SourceTables.describe(hive, model);
    List<ColumnRef> read = new ArrayList<>(requireNonNull(model.partitioning()).columns());
    sources.check(read);
    sources.check(Filter.of(model).columns());
    HiveTable fact = sources.table(model.factAlias());
    Map<Extent, RangeFilter> ranges = new HashMap<>();
    Optional<PartitionPruner> whole = byWholePartitions(sources);
    for (Extent extent : whole.isPresent() ? List.<Extent>of() : extents) {
      ranges.put(extent, requireNonNull(range(sources, extent)));
    }
    Predicate<Map<String, MinMax>> partitions = partition -> true;
    if (!fact.partitionColumns().isEmpty()) {
      DirectFilter filter = new DirectFilter(table, sources, writer);
      unless(!filter.sparesByRange(), "the filter spares other partitions in each range");
      partitions = filter.partitions();
      read.addAll(filter.partitionColumns());
    }
    List<Column> columns = columnsOf(model.factAlias(), read);
    long[] counts = new long[extents.size()];
    if (whole.isPresent()) {
      for (int i = 0; i < counts.length; i++) {
        int at = i;
        Rows rows =
            new Rows(ranges, null, whole.get().partitionsIn(extents.get(i)).and(partitions));
        read(
            small(input(fact, columns, name -> List.of(), rows), mostBytes),
            batch -> counts[at] += batch.size());
      }
      return Longs.asList(counts);
    }
    DirectInput input =
        small(
            input(fact, columns, name -> List.of(), new Rows(ranges, null, partitions)), mostBytes);
    List<IntPredicate> tests = new ArrayList<>();
    read(
        input,
        batch -> {
          // Every batch has the same vectors.
          if (tests.isEmpty()) {
            extents.forEach(it -> tests.add(requireNonNull(ranges.get(it)).over(batch.column(0))));
          }
          for (int i = 0; i < counts.length; i++) {
            counts[i] += IntStream.range(0, batch.size()).filter(tests.get(i)).count();
          }
        });
    return Longs.asList(counts);
  }

  private static DirectInput small(DirectInput input, long mostBytes) throws NeedsHiveException {
    unless(input.files().bytes() <= mostBytes, "the table is large");
    return input;
  }

  public List<Column> columnsRead(String alias) {
    return columnsOf(alias, FlatTable.columnsRead(model, table.columns()));
  }

  private static List<Column> columnsOf(String alias, List<ColumnRef> all) {
    return all.stream()
        .filter(column -> column.alias().equals(alias))
        .map(column -> new Column(column.name(), column.type()))
        .distinct()
        .toList();
  }

  private void checkSizeOfLookups(SourceTables sources)
      throws IOException, InterruptedException, NeedsHiveException {
    Set<TableName> counted = new HashSet<>();
    long bytes = 0;
    for (Join join : model.joins()) {
      if (counted.add(join.table().name())) {
        HiveTable real = sources.table(join.alias());
        bytes += lookup(SourceTables.fitting(join.table(), real), real).files().bytes();
      }
    }
    checkSizeOfLookups(bytes);
  }

  public static void checkSizeOfLookups(long bytes) throws NeedsHiveException {
    unless(bytes <= MOST_LOOKUP_FILE_BYTES, "the lookups are large");
  }

  private static void checkJoin(Join join, SourceTables sources) throws NeedsHiveException {
    unless(join.kind() == Join.Kind.LOOKUP, "%s is joined as a fact table", join.alias());
    unless(sources.storesKeysAlike(join), "Hive converts the keys of the join to %s", join.alias());
  }

  /** Present where no reader can compare the time, but each Hive partition has a single one. */
  private Optional<PartitionPruner> byWholePartitions(SourceTables sources)
      throws IOException, InterruptedException, NeedsHiveException {
    Partitioning partitioning = model.partitioning();
    if (partitioning == null
        || !model.isPartitionedByFact()
        || RangeCondition.forFiles(partitioning, table.extent(), sources::type).isPresent()) {
      return Optional.empty();
    }
    HiveTable fact = sources.table(model.factAlias());
    Optional<PartitionPruner> pruner =
        PartitionPruner.of(partitioning, fact, Maps.toMap(partitioning.columns(), ColumnRef::name))
            .filter(found -> !fact.view() && found.isByPartitions());
    if (pruner.isPresent()) {
      for (TableFiles.Part part : TableFiles.of(hive, fact).parts()) {
        unless(
            pruner.get().isSureOf(part.values()),
            "the time of the partition %s is spelled unusually",
            part.name());
      }
    }
    return pruner;
  }

  private @Nullable RangeFilter range(SourceTables sources, Extent extent)
      throws NeedsHiveException {
    Partitioning partitioning = model.partitioning();
    if (partitioning == null) {
      return null;
    }
    return RangeCondition.forFiles(partitioning, extent, sources::type)
        .filter(range -> partitioning.dateColumns().get(0).alias().equals(model.factAlias()))
        .orElseThrow(
            () -> new NeedsHiveException("the range is not a plain comparison of one fact column"));
  }

  /**
   * Which of a table's rows are wanted.
   *
   * @param ranges files that have no row in any of these are passed by; empty to read them all
   * @param range what the reader applies to each row; null for nothing
   */
  private record Rows(
      Map<Extent, RangeFilter> ranges,
      @Nullable RangeFilter range,
      Predicate<Map<String, MinMax>> partitions) {}

  private DirectInput input(
      HiveTable real, List<Column> columns, Function<String, List<String>> nullStrings, Rows rows)
      throws IOException, InterruptedException, NeedsHiveException {
    if (!real.view()) {
      DirectTable plain = new DirectTable(hive, real);
      FileScan scan = plain.scan(columns, nullStrings, rows.range());
      return new DirectInput(filesOf(plain, scan, rows, Optional::of), null);
    }
    DirectView view = DirectView.of(hive, real, columns, nullStrings);
    unless(
        !view.computes() || !hive.usesHiveServer() || hive.metastoreVersion().startsWith("4."),
        "a HiveServer2 before version 4 may work out the view %s otherwise",
        real.name());
    DirectTable behind = new DirectTable(hive, view.table());
    FileScan scan = behind.scan(view.inputs(), name -> List.of(), view.ofTable(rows.range()));
    Rows wanted =
        new Rows(rows.ranges(), rows.range(), view.partitions(List.copyOf(rows.ranges().values())));
    return view.over(filesOf(behind, scan, wanted, view::passedOn), rows.range());
  }

  /** {@code ownName} gives the table's name for a column of the model, if it has that as it is. */
  private Reading filesOf(
      DirectTable real, FileScan scan, Rows rows, Function<String, Optional<String>> ownName)
      throws IOException, InterruptedException, NeedsHiveException {
    Set<Extent> extents = rows.ranges().keySet();
    Optional<PartitionPruner> found = Optional.empty();
    if (!extents.isEmpty()) {
      Partitioning partitioning = requireNonNull(model.partitioning());
      Map<ColumnRef, String> names = new HashMap<>();
      partitioning
          .dateColumns()
          .forEach(column -> ownName.apply(column.name()).ifPresent(own -> names.put(column, own)));
      found = PartitionPruner.of(partitioning, real.described(), names);
    }
    if (found.isEmpty()) {
      return real.files(scan, rows.partitions(), Set.of());
    }
    PartitionPruner pruner = found.get();
    Predicate<PartitionPruner.Span> inRange =
        extents.stream().map(pruner::mayOverlap).reduce(span -> false, Predicate::or);
    return real.files(
        scan,
        bounds -> inRange.test(pruner.span(bounds)) && rows.partitions().test(bounds),
        extents.stream().anyMatch(pruner::needsFooters) ? pruner.columns() : Set.of());
  }

  public DirectInput lookup(Table lookup, HiveTable described)
      throws IOException, InterruptedException, NeedsHiveException {
    return input(
        described,
        lookup.columns(),
        name -> table.nullStringsOf(lookup.name(), name),
        new Rows(Map.of(), null, partition -> true));
  }

  public void read(DirectInput input, Consumer<RowBatch> batches)
      throws IOException, InterruptedException {
    try (SplitReader.Records<RowBatch> rows =
        input.open(input.files().pieces(), hive.configuration(), null)) {
      for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        batches.accept(batch);
      }
    }
  }
}
