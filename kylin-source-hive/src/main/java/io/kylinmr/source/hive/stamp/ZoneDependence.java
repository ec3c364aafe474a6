package io.kylinmr.source.hive.stamp;

import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.files.FileFormat;
import io.kylinmr.hive.files.Parallel;
import io.kylinmr.hive.files.TableFiles;
import io.kylinmr.source.files.parquet.ParquetFile;
import io.kylinmr.source.files.parquet.TableColumn;
import java.io.IOException;
import java.util.Collection;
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
              + "|`?\\w+`?\\.`?\\w+`?(?=\\()");

  private record Footer(Path file, List<TableColumn> columns) {}

  private final Map<Footer, Optional<String>> footers = new ConcurrentHashMap<>();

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
   * What depends on the zone in the views and files behind one table.
   *
   * @param read the table's columns that count
   * @param withFiles false where the files are read in a zone of their own, which has not changed
   */
  Optional<String> in(FileDigest behind, Set<String> read, boolean withFiles)
      throws IOException, InterruptedException {
    for (Map.Entry<HiveTable, String> view : behind.views().entrySet()) {
      Optional<String> function = inSql(view.getValue());
      if (function.isPresent()) {
        return Optional.of("the view %s uses %s".formatted(view.getKey().name(), function.get()));
      }
    }
    // Hive stores a view with the name of every column that it reads.
    String views = String.join(" ", behind.views().values()).toUpperCase(Locale.ROOT);
    Predicate<String> isRead =
        views.isEmpty() ? read::contains : column -> views.contains("`" + column + "`");
    for (Map.Entry<TableFiles, Collection<TableFiles.PartFile>> each : behind.files().entrySet()) {
      Optional<String> column = in(each.getKey(), List.copyOf(each.getValue()), isRead, withFiles);
      if (column.isPresent()) {
        return Optional.of(
            "the values of %s.%s depend on it"
                .formatted(each.getKey().described().name(), column.get()));
      }
    }
    return Optional.empty();
  }

  private Optional<String> in(
      TableFiles table,
      List<TableFiles.PartFile> files,
      Predicate<String> isRead,
      boolean withFiles)
      throws IOException, InterruptedException {
    boolean avro = withFiles && table.storage().getInputFormat().contains("Avro");
    for (HiveTable.Field column : table.described().columns()) {
      if (isRead.test(column.name())
          && column.type().contains(avro ? "timestamp" : "timestamp with local")) {
        return Optional.of(column.name());
      }
    }
    List<TableColumn> times =
        table.parquetColumns(
            column -> column.type().equals("timestamp") && isRead.test(column.name()));
    if (!withFiles || times.isEmpty()) {
      return Optional.empty();
    }
    return Parallel.map(files, file -> inFooter(table, file, times)).stream()
        .flatMap(Optional::stream)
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
      }
    }
    return footers.getOrDefault(key, Optional.empty());
  }
}
