package io.kylinmr.source.hive.stamp;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.files.DataFile;
import io.kylinmr.hive.files.FileFormat;
import io.kylinmr.hive.files.MinMax;
import io.kylinmr.hive.files.Parallel;
import io.kylinmr.hive.files.TableFiles;
import io.kylinmr.hive.files.ViewSources;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.source.hive.direct.PartitionPruner;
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
import org.jspecify.annotations.Nullable;

/**
 * Lists the files behind models' tables, for any number of ranges. It caches what it has listed, so
 * make a new one for each check.
 */
public final class FileListing {
  private final Hive hive;
  private final Configuration conf;
  private final Map<TableName, TableFiles> tables = new HashMap<>();

  /** A table's own names for those of a model's partition columns that it has. */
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

  public FileListing(Hive hive) {
    this.hive = hive;
    conf = hive.configuration();
  }

  Configuration conf() {
    return conf;
  }

  /**
   * For each range, the files of an alias that may hold its rows. Empty if rows come from anything
   * but files.
   *
   * @throws NotFoundException if a table is gone
   */
  public Optional<Map<Extent, FileDigest>> of(Model model, String alias, Set<Extent> ranges)
      throws IOException, InterruptedException {
    Partitioning partitioning = model.partitioning();
    Map<ColumnRef, String> own = new HashMap<>();
    if (partitioning != null && !isLookup(model, alias)) {
      partitioning.columns().stream()
          .filter(column -> column.alias().equals(alias))
          .forEach(column -> own.put(column, column.name()));
    }
    TimeColumns time =
        partitioning == null || own.isEmpty() ? null : new TimeColumns(partitioning, own);
    FileDigest forAll = new FileDigest(isLookup(model, alias));
    Map<Extent, FileDigest> digests =
        Maps.toMap(ranges, range -> time == null ? forAll : new FileDigest(false));
    boolean inFiles =
        add(
            model.table(alias).name(),
            time,
            time == null ? Map.of(Untimed.WHOLE, forAll) : digests);
    return inFiles ? Optional.of(digests) : Optional.empty();
  }

  /** A table or a view, and then all those behind it. No folder is listed. */
  List<TableFiles> tablesOf(TableName name) throws IOException, InterruptedException {
    TableFiles table = table(name);
    List<TableFiles> all = new ArrayList<>(List.of(table));
    if (table.described().view()) {
      for (ViewSources.Source source : table.viewSources()) {
        all.addAll(tablesOf(source.table()));
      }
    }
    return all;
  }

  public static boolean isLookup(Model model, String alias) {
    return model.join(alias).filter(join -> join.kind() == Join.Kind.LOOKUP).isPresent();
  }

  /** Says whether all the table's rows are in files. */
  private boolean add(TableName name, @Nullable TimeColumns time, Map<Extent, FileDigest> digests)
      throws IOException, InterruptedException {
    TableFiles table = table(name);
    if (table.described().view()) {
      digests.values().forEach(digest -> digest.addView(table.viewText()));
      for (ViewSources.Source source : table.viewSources()) {
        if (!add(source.table(), time == null ? null : time.behind(source), digests)) {
          return false;
        }
      }
      return true;
    }
    if (!table.hasOwnFiles()) {
      return false;
    }
    Optional<PartitionPruner> pruner =
        time == null
            ? Optional.empty()
            : PartitionPruner.of(time.partitioning(), table.described(), time.names());
    if (pruner.isPresent()) {
      addByTime(table, pruner.get(), digests);
    } else {
      table.list(table.parts());
      for (TableFiles.Part part : table.parts()) {
        for (DataFile file : table.files(part)) {
          FileDigest.Entry entry = FileDigest.Entry.of(table, part, file);
          digests.values().forEach(digest -> digest.add(entry));
        }
      }
    }
    return true;
  }

  private static void addByTime(
      TableFiles table, PartitionPruner pruner, Map<Extent, FileDigest> digests)
      throws IOException, InterruptedException {
    record RangeFiles(
        Predicate<PartitionPruner.Span> mayOverlap, boolean needsFooters, FileDigest digest) {}
    List<RangeFiles> all = new ArrayList<>();
    digests.forEach(
        (range, digest) ->
            all.add(new RangeFiles(pruner.mayOverlap(range), pruner.needsFooters(range), digest)));
    Map<TableFiles.Part, List<RangeFiles>> rangesOfParts = new LinkedHashMap<>();
    for (TableFiles.Part part : table.parts()) {
      PartitionPruner.Span span = pruner.span(part.values());
      rangesOfParts.put(part, all.stream().filter(range -> range.mayOverlap().test(span)).toList());
    }
    rangesOfParts.values().removeIf(List::isEmpty);
    table.list(rangesOfParts.keySet());
    List<TableFiles.PartFile> files = new ArrayList<>();
    for (TableFiles.Part part : rangesOfParts.keySet()) {
      table.stampedFiles(part).forEach(file -> files.add(new TableFiles.PartFile(part, file)));
    }
    Set<String> columns = pruner.columns();
    List<List<Map<String, MinMax>>> bounds =
        Parallel.map(
            files,
            file ->
                requireNonNull(rangesOfParts.get(file.part())).stream()
                        .anyMatch(RangeFiles::needsFooters)
                    ? table.bounds(file, columns)
                    : List.of());
    for (int i = 0; i < files.size(); i++) {
      TableFiles.Part part = files.get(i).part();
      FileDigest.Entry entry = FileDigest.Entry.of(table, part, files.get(i).file());
      List<PartitionPruner.Span> spans = bounds.get(i).stream().map(pruner::span).toList();
      for (RangeFiles range : requireNonNull(rangesOfParts.get(part))) {
        if (!range.needsFooters() || spans.stream().anyMatch(range.mayOverlap())) {
          range.digest().add(entry);
        } else if (table.format(part) == FileFormat.PARQUET) {
          range.digest().addOutOfRange(entry);
        }
      }
    }
  }

  private TableFiles table(TableName name) throws IOException, InterruptedException {
    TableFiles known = tables.get(name);
    if (known == null) {
      known = TableFiles.of(hive, hive.existing(name));
      tables.put(name, known);
    }
    return known;
  }
}
