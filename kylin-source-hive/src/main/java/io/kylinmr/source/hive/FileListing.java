package io.kylinmr.source.hive;

import com.google.common.collect.Maps;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTables;
import io.kylinmr.hive.files.DataFile;
import io.kylinmr.hive.files.TableFiles;
import io.kylinmr.hive.files.ViewSources;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;

/**
 * One look at the files behind models' tables, for any number of ranges. It remembers what it has
 * seen, so make a new one for each question.
 */
final class FileListing {
  private final Hive hive;
  private final Configuration conf;
  private final Map<TableName, TableFiles> tables = new HashMap<>();

  /** What a table calls those of a model's partition columns that it has. */
  private record TimeColumns(Partitioning partitioning, Map<ColumnRef, String> names) {
    TimeColumns behind(ViewSources.Source source) {
      Map<ColumnRef, String> passedOn = new HashMap<>();
      names.forEach(
          (column, name) ->
              Optional.ofNullable(source.passedOn().get(name))
                  .ifPresent(own -> passedOn.put(column, own)));
      return new TimeColumns(partitioning, passedOn);
    }
  }

  FileListing(Hive hive, Configuration conf) {
    this.hive = hive;
    this.conf = conf;
  }

  /**
   * For each range, the files of an alias that may hold its rows. Empty if rows come from anything
   * but files.
   *
   * @throws NotFoundException if a table is gone
   */
  Optional<Map<Extent, FileTally>> of(Model model, String alias, Set<Extent> ranges)
      throws IOException, InterruptedException {
    Partitioning partitioning = model.partitioning();
    Map<ColumnRef, String> own = new HashMap<>();
    if (partitioning != null && !isLookup(model, alias)) {
      partitioning.columns().stream()
          .filter(column -> column.alias().equals(alias))
          .forEach(column -> own.put(column, column.name()));
    }
    Optional<TimeColumns> time =
        Optional.ofNullable(own.isEmpty() ? null : partitioning)
            .map(given -> new TimeColumns(given, own));
    FileTally forAll = new FileTally(isLookup(model, alias));
    Map<Extent, FileTally> tallies =
        Maps.toMap(ranges, range -> time.isPresent() ? new FileTally(false) : forAll);
    return add(
            model.table(alias).name(),
            time,
            time.isPresent() ? tallies : Map.of(Untimed.WHOLE, forAll))
        ? Optional.of(tallies)
        : Optional.empty();
  }

  private static boolean isLookup(Model model, String alias) {
    return model.join(alias).filter(join -> join.kind() == Join.Kind.LOOKUP).isPresent();
  }

  /** Says whether all the table's rows are in files. */
  private boolean add(TableName name, Optional<TimeColumns> time, Map<Extent, FileTally> tallies)
      throws IOException, InterruptedException {
    TableFiles table = table(name);
    if (table.described().view()) {
      tallies.values().forEach(tally -> tally.addView(table.viewText()));
      for (ViewSources.Source source : table.viewSources()) {
        if (!add(source.table(), time.map(columns -> columns.behind(source)), tallies)) {
          return false;
        }
      }
      return true;
    }
    if (!table.hasOwnFiles()) {
      return false;
    }
    Optional<PartitionPruner> sieve =
        time.flatMap(
            columns ->
                PartitionPruner.of(columns.partitioning(), table.described(), columns.names()));
    if (sieve.isPresent()) {
      addByTime(table, sieve.get(), tallies);
    } else {
      table.list(table.parts());
      for (TableFiles.Part part : table.parts()) {
        for (DataFile file : table.files(part)) {
          FileTally.Entry entry = FileTally.Entry.of(name, part, file);
          tallies.values().forEach(tally -> tally.add(entry));
        }
      }
    }
    return true;
  }

  private static void addByTime(
      TableFiles table, PartitionPruner sieve, Map<Extent, FileTally> tallies)
      throws IOException, InterruptedException {
    record Taker(Predicate<PartitionPruner.Span> takes, boolean needsFooters, FileTally tally) {}
    List<Taker> all = new ArrayList<>();
    tallies.forEach(
        (range, tally) -> all.add(new Taker(sieve.of(range), sieve.needsFooters(range), tally)));
    Map<TableFiles.Part, List<Taker>> takers = new LinkedHashMap<>();
    for (TableFiles.Part part : table.parts()) {
      PartitionPruner.Span span = sieve.span(part.values());
      takers.put(part, all.stream().filter(taker -> taker.takes().test(span)).toList());
    }
    takers.values().removeIf(List::isEmpty);
    table.list(takers.keySet());
    for (Map.Entry<TableFiles.Part, List<Taker>> each : takers.entrySet()) {
      TableFiles.Part part = each.getKey();
      boolean footers = each.getValue().stream().anyMatch(Taker::needsFooters);
      for (DataFile file : table.stampedFiles(part)) {
        FileTally.Entry entry = FileTally.Entry.of(table.described().name(), part, file);
        PartitionPruner.Span span = sieve.span(footers ? table.bounds(part, file) : part.values());
        each.getValue().stream()
            .filter(taker -> !taker.needsFooters() || taker.takes().test(span))
            .forEach(taker -> taker.tally().add(entry));
      }
    }
  }

  private TableFiles table(TableName name) throws IOException, InterruptedException {
    TableFiles known = tables.get(name);
    if (known == null) {
      known = new TableFiles(hive, conf, new HiveTables(hive).existing(name));
      tables.put(name, known);
    }
    return known;
  }
}
