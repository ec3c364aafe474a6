package io.kylinmr.source.hive.direct;

import static io.kylinmr.source.hive.direct.NeedsHiveException.unless;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import io.kylinmr.cube.stored.Folder;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.files.FileInput;
import io.kylinmr.source.files.FileScan;
import io.kylinmr.source.files.RangeFilter;
import io.kylinmr.source.files.TableReader;
import io.kylinmr.source.hive.direct.DirectTable.Reading;
import io.kylinmr.source.hive.sql.RangeCondition;
import io.kylinmr.source.hive.sql.SourceTables;
import io.kylinmr.spi.source.DirectReading;
import io.kylinmr.spi.source.FlatTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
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
    Settings settings = table.settings();
    unless(
        settings.get(HiveSettings.INPUT) == HiveSettings.Input.DIRECT,
        "of %s",
        HiveSettings.INPUT.key());
    // HiveServer2 may mask columns or hide rows, and reading the files would bypass that.
    unless(
        hive.allowsDirectReading(),
        "tables are read through HiveServer2, and %s is false",
        HiveSettings.DIRECT_WITH_HIVESERVER2.key());
  }

  public DirectReading plan(Folder work)
      throws IOException, InterruptedException, NeedsHiveException {
    unless(
        !table.settings().get(HiveSettings.KEEP_FLAT_TABLE),
        "of %s",
        HiveSettings.KEEP_FLAT_TABLE.key());

    unless(model.joins().size() <= MOST_JOINS, "the model has over %d joins", MOST_JOINS);
    SourceTables sources = SourceTables.checked(hive, table);
    checkModel(sources);
    checkSizeOfLookups(sources);
    Reading facts = facts(sources);
    new FileInput(facts.scan(), facts.pieces(), hive.configuration()).save(work);
    return new DirectReading(facts.rows(), facts.bytes());
  }

  /** Needs no listing of files, so it comes first. */
  public void checkModel(SourceTables sources) throws NeedsHiveException {
    unless(model.filter().isBlank(), "the model has a filter");
    for (Join join : model.joins()) {
      checkJoin(join, sources);
    }
    range(sources, table.extent());
  }

  /** How to read the fact table's columns that the build needs, and its files in range. */
  public Reading facts(SourceTables sources)
      throws IOException, InterruptedException, NeedsHiveException {
    DirectTable fact = new DirectTable(hive, sources.table(model.factAlias()));
    FileScan scan =
        fact.scan(
            columnsRead(model.factAlias()),
            name -> table.nullStringsOf(model.fact().name(), name),
            range(sources, table.extent()));
    return filesIn(List.of(table.extent()), fact, scan);
  }

  /** The fact rows of each extent, from one pass over the partition column. */
  public List<Long> count(List<Extent> extents, long mostBytes)
      throws IOException, InterruptedException, NeedsHiveException {
    SourceTables sources = SourceTables.describe(hive, model);
    List<ColumnRef> read = requireNonNull(model.partitioning()).columns();
    sources.check(read);
    DirectTable fact = new DirectTable(hive, sources.table(model.factAlias()));
    unless(
        model.filter().isEmpty() || fact.described().partitionColumns().isEmpty(),
        "the filter may spare partitions");
    List<RangeFilter> ranges = new ArrayList<>();
    for (Extent extent : extents) {
      ranges.add(requireNonNull(range(sources, extent)));
    }
    FileScan scan = fact.scan(columnsOf(model.factAlias(), read), name -> List.of(), null);
    Reading reading = filesIn(extents, fact, scan);
    unless(reading.bytes() <= mostBytes, "the table is large");
    long[] counts = new long[ranges.size()];
    List<IntPredicate> tests = new ArrayList<>();
    read(
        reading,
        batch -> {
          // Every batch has the same vectors.
          if (tests.isEmpty()) {
            ranges.forEach(range -> tests.add(range.over(batch.column(0))));
          }
          for (int i = 0; i < counts.length; i++) {
            counts[i] += IntStream.range(0, batch.size()).filter(tests.get(i)).count();
          }
        });
    return Longs.asList(counts);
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
        bytes += lookup(SourceTables.fitting(join.table(), real), real).bytes();
      }
    }
    unless(bytes <= MOST_LOOKUP_FILE_BYTES, "the lookups are large");
  }

  private static void checkJoin(Join join, SourceTables sources) throws NeedsHiveException {
    unless(join.kind() == Join.Kind.LOOKUP, "%s is joined as a fact table", join.alias());
    for (int key = 0; key < join.primaryKey().size(); key++) {
      unless(
          compareAsTheyAre(
              sources.type(join.foreignKey().get(key)), sources.type(join.primaryKey().get(key))),
          "Hive converts the keys of the join to %s",
          join.alias());
    }
  }

  private static boolean compareAsTheyAre(DataType left, DataType right) {
    return (left.isInteger() && right.isInteger())
        || (left.kind() == right.kind()
            && (left.kind() == DataType.Kind.VARCHAR || left.kind() == DataType.Kind.DATE));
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

  private Reading filesIn(List<Extent> extents, DirectTable fact, FileScan scan)
      throws IOException, InterruptedException, NeedsHiveException {
    Partitioning partitioning = model.partitioning();
    if (partitioning == null) {
      return fact.files(scan);
    }
    PartitionPruner pruner =
        PartitionPruner.of(
                partitioning,
                fact.described(),
                Maps.toMap(partitioning.dateColumns(), ColumnRef::name))
            .orElseThrow();
    Predicate<PartitionPruner.Span> inRange =
        extents.stream().map(pruner::mayOverlap).reduce(span -> false, Predicate::or);
    return fact.files(
        scan,
        bounds -> inRange.test(pruner.span(bounds)),
        extents.stream().anyMatch(pruner::needsFooters) ? pruner.columns() : Set.of());
  }

  public Reading lookup(Table lookup, HiveTable described)
      throws IOException, InterruptedException, NeedsHiveException {
    DirectTable real = new DirectTable(hive, described);
    FileScan scan =
        real.scan(lookup.columns(), name -> table.nullStringsOf(lookup.name(), name), null);
    return real.files(scan);
  }

  public void read(Reading reading, Consumer<RowBatch> batches)
      throws IOException, InterruptedException {
    try (TableReader rows =
        new TableReader(reading.scan(), reading.pieces(), hive.configuration(), null)) {
      while (rows.next() != null) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        batches.accept(rows.batch());
      }
    }
  }
}
