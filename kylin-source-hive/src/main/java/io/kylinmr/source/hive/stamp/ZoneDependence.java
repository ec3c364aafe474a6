package io.kylinmr.source.hive.stamp;

import static java.util.Objects.requireNonNull;

import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.files.FileFormat;
import io.kylinmr.hive.files.Parallel;
import io.kylinmr.hive.files.TableFiles;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.source.files.parquet.ParquetFile;
import io.kylinmr.source.files.parquet.TableColumn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;

/** Finds what would make Hive give other rows in another time zone. It errs toward finding it. */
final class ZoneDependence {
  /** Hive's functions that use its zone, and those that might: a site's own, and scripts. */
  private static final Pattern ZONED_SQL =
      Pattern.compile(
          "(?i)\\b(from_unixtime|(to_)?unix_timestamp|date_format|reflect2?|java_method|transform)(?=`?\\s*\\()"
              + "|\\b(current_date|current_timestamp|local\\s+time\\s+zone|timestamplocaltz)\\b"
              + "|\\b\\w++`?\\.`?\\w++`?(?=\\()");

  private record Footer(Path file, List<TableColumn> columns) {}

  private final FileListing listing;
  private final Map<Footer, Optional<String>> footers = new ConcurrentHashMap<>();

  ZoneDependence(FileListing listing) {
    this.listing = listing;
  }

  /** The first such function in a filter or a view. */
  static Optional<String> inSql(String text) {
    return ZONED_SQL
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .map(name -> name.replace("`", "").toLowerCase(Locale.ROOT))
        .findFirst();
  }

  /**
   * What depends on the zone in the views and files behind one table. Each build asks this of every
   * segment of another zone, so files are listed only where the definitions leave it open.
   *
   * @param read the table's columns that count
   * @param withFiles false where the files are read in a zone of their own, which has not changed
   */
  Optional<String> in(Model model, String alias, Extent extent, Set<String> read, boolean withFiles)
      throws IOException, InterruptedException {
    List<TableFiles> tables = new ArrayList<>();
    StringBuilder views = new StringBuilder();
    for (TableFiles table : listing.tablesOf(model.table(alias).name())) {
      TableName name = table.described().name();
      if (table.described().view()) {
        Optional<String> function = inSql(table.viewText());
        if (function.isPresent()) {
          return Optional.of("the view %s uses %s".formatted(name, function.get()));
        }
        views.append(table.viewText().toUpperCase(Locale.ROOT));
      } else if (table.hasOwnFiles()) {
        tables.add(table);
      } else {
        return Optional.of("a storage handler may use it for " + name);
      }
    }
    // Hive stores a view with the name of every column that it reads.
    Predicate<String> isRead =
        views.isEmpty() ? read::contains : column -> views.indexOf("`" + column + "`") >= 0;
    for (TableFiles table : tables) {
      Optional<String> column = zonedByType(table, isRead, withFiles);
      List<TableColumn> times =
          table.parquetColumns(it -> it.type().equals("timestamp") && isRead.test(it.name()));
      if (column.isPresent()
          || (withFiles && !times.isEmpty() && table.formats().contains(FileFormat.PARQUET))) {
        FileDigest behind = listing.of(model, alias, Set.of(extent)).orElseThrow().get(extent);
        Optional<String> found =
            Parallel.map(
                    requireNonNull(behind).filesOf(table),
                    file -> column.isPresent() ? column : inFooter(table, file, times))
                .stream()
                .flatMap(Optional::stream)
                .findFirst();
        if (found.isPresent()) {
          return Optional.of(
              "the values of %s.%s depend on it".formatted(table.described().name(), found.get()));
        }
      }
    }
    return Optional.empty();
  }

  private static Optional<String> zonedByType(
      TableFiles table, Predicate<String> isRead, boolean withFiles) {
    boolean avro = withFiles && table.storage().getInputFormat().contains("Avro");
    return table.described().columns().stream()
        .filter(column -> column.type().contains(avro ? "timestamp" : "timestamp with local"))
        .map(HiveTable.Field::name)
        .filter(isRead)
        .findFirst();
  }

  private Optional<String> inFooter(
      TableFiles table, TableFiles.PartFile file, List<TableColumn> times) throws IOException {
    Footer key = new Footer(file.file().status().getPath(), times);
    if (table.format(file.part()) == FileFormat.PARQUET && !footers.containsKey(key)) {
      try (ParquetFile parquet = table.openParquet(file.file())) {
        footers.put(
            key,
            times.stream().filter(parquet::takesReadersZone).map(TableColumn::name).findFirst());
      } catch (ParquetFile.MalformedException e) {
        // No segment has rows of it.
        footers.put(key, Optional.empty());
      }
    }
    return footers.getOrDefault(key, Optional.empty());
  }
}
