package io.kylinmr.source.hive;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.files.ListedHive;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.source.hive.direct.DirectPlanner;
import io.kylinmr.source.hive.direct.NeedsHiveException;
import io.kylinmr.source.hive.sql.FlatTableQuery;
import io.kylinmr.source.hive.sql.RangeCondition;
import io.kylinmr.source.hive.sql.SourceTables;
import io.kylinmr.source.hive.stamp.FileDigest;
import io.kylinmr.source.hive.stamp.FileListing;
import io.kylinmr.source.hive.stamp.HiveStamps;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceChanges;
import io.kylinmr.spi.source.SourceVersions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Tells what has changed by stamps, and counts rows in one pass for many extents. */
record HiveChanges(Hive hive, FilterWriter filters) implements SourceChanges {
  /** Larger tables are counted by Hive's tasks. */
  private static final long MOST_BYTES_READ_HERE = 2L << 30;

  /** Years of nightly builds would make one statement too long. */
  private static final int MOST_CONDITIONS = 100;

  @Override
  public Map<SourceStamp, List<String>> changedFacts(Model model, Collection<SourceStamp> stamps)
      throws IOException, InterruptedException {
    HiveStamps source = new HiveStamps(hive);
    Map<SourceStamp, List<String>> changed = new HashMap<>();
    for (String alias : stamps.isEmpty() ? List.<String>of() : factAndTimeAliases(model)) {
      Map<SourceStamp, List<SourceVersions.Change>> known = source.changes(model, alias, stamps);
      for (SourceStamp stamp : stamps) {
        List<SourceVersions.Change> changes = known.getOrDefault(stamp, List.of());
        if (!changes.isEmpty() || !known.containsKey(stamp)) {
          List<String> lost = changed.computeIfAbsent(stamp, same -> new ArrayList<>());
          changes.stream()
              .filter(SourceVersions.Change::losesRows)
              .forEach(change -> lost.add(change.sentence()));
        }
      }
    }
    return changed;
  }

  /** The tables of facts, and a lookup that gives them their time. */
  private static List<String> factAndTimeAliases(Model model) {
    List<ColumnRef> time =
        model.partitioning() == null ? List.of() : model.partitioning().columns();
    return model.aliases().stream()
        .filter(
            alias ->
                !FileListing.isLookup(model, alias)
                    || time.stream().anyMatch(column -> column.alias().equals(alias)))
        .toList();
  }

  @Override
  public Map<Extent, Long> count(FlatTable table, List<Extent> extents, StepContext context)
      throws IOException, InterruptedException {
    HiveChanges listed = new HiveChanges(new ListedHive(hive), filters);
    List<Extent> wanted = listed.withFiles(table.model(), extents);
    List<Long> counts = new ArrayList<>();
    for (List<Extent> some : Lists.partition(wanted, MOST_CONDITIONS)) {
      counts.addAll(listed.countEach(table, some, context));
    }
    return Maps.toMap(
        extents, extent -> wanted.contains(extent) ? counts.get(wanted.indexOf(extent)) : 0L);
  }

  /** The extents that some file may have rows of. For most tables this rules out undated rows. */
  private List<Extent> withFiles(Model model, List<Extent> extents)
      throws IOException, InterruptedException {
    Map<Extent, FileDigest> files =
        new FileListing(hive).of(model, model.factAlias(), Set.copyOf(extents)).orElse(Map.of());
    return extents.stream()
        .filter(extent -> !files.containsKey(extent) || !files.get(extent).isEmpty())
        .toList();
  }

  private List<Long> countEach(FlatTable table, List<Extent> extents, StepContext context)
      throws IOException, InterruptedException {
    try {
      return new DirectPlanner(hive, table).count(extents, MOST_BYTES_READ_HERE, filters);
    } catch (NeedsHiveException e) {
      List<FlatTableQuery> queries = new ArrayList<>();
      for (Extent extent : extents) {
        queries.add(FlatTableQuery.plan(hive, table.over(extent), filters));
      }
      return countInHive(
          table,
          queries.get(0),
          Lists.transform(queries, FlatTableQuery::countedCondition),
          context);
    }
  }

  @Override
  public List<TimeRange> rangesWithInvalidDates(
      FlatTable table, List<TimeRange> ranges, StepContext context)
      throws IOException, InterruptedException {
    Partitioning partitioning = requireNonNull(table.model().partitioning());
    SourceTables sources = SourceTables.describe(hive, table.model());
    List<TimeRange> found = new ArrayList<>();
    for (List<TimeRange> some : Lists.partition(ranges, MOST_CONDITIONS)) {
      List<String> conditions =
          some.stream()
              .flatMap(
                  range ->
                      RangeCondition.undatedInside(partitioning, range, sources::type).stream())
              .toList();
      if (!conditions.isEmpty()) {
        List<Long> counts =
            countInHive(table, FlatTableQuery.plan(hive, table, filters), conditions, context);
        IntStream.range(0, some.size())
            .filter(i -> counts.get(i) > 0)
            .mapToObj(some::get)
            .forEach(found::add);
      }
    }
    return found;
  }

  private List<Long> countInHive(
      FlatTable table, FlatTableQuery query, List<String> conditions, StepContext context)
      throws IOException, InterruptedException {
    String sql =
        "SELECT %s FROM %s WHERE %s"
            .formatted(
                conditions.stream().map("COUNT(IF(%s, 1, NULL))"::formatted).collect(joining(", ")),
                query.countedTables(),
                conditions.stream().map("(%s)"::formatted).collect(joining(" OR ")));
    context.log(sql);
    return query.counts(hive.forStep(table.id(), table.settings(), context), sql);
  }
}
