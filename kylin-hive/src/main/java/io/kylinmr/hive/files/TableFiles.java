package io.kylinmr.hive.files;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.HiveTypes;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.files.FileSystems;
import io.kylinmr.source.files.OrcFolder;
import io.kylinmr.source.files.parquet.ParquetBounds;
import io.kylinmr.source.files.parquet.ParquetFile;
import io.kylinmr.source.files.parquet.ParquetRules;
import io.kylinmr.source.files.parquet.TableColumn;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.FileUtils;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.orc.Reader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A table's partitions and files. It lists each folder and reads each footer at most once. */
public final class TableFiles {
  private static final Logger LOG = LoggerFactory.getLogger(TableFiles.class);

  /** The folder of rows whose partition value is NULL. Hive returns this name as their text. */
  public static final String NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

  /**
   * A Hive partition, or all of a table that has none.
   *
   * @param name as {@code ds=2024-01-02/hr=5}; empty for a whole table
   * @param values by column
   */
  public record Part(String name, Map<String, MinMax> values) {}

  /** A file of a listed part. */
  public record PartFile(Part part, DataFile file) {}

  private record Listing(StorageDescriptor storage, List<DataFile> files) {}

  private record Footer(Path file, Set<String> columns) {}

  private final Hive hive;
  private final Configuration conf;
  private final HiveTable described;
  private final List<HiveTable.Field> storedColumns;
  private final Table table;
  private final List<Part> parts;
  private final Map<String, Listing> listings = new HashMap<>();
  private final Set<FileFormat> formats = EnumSet.noneOf(FileFormat.class);
  private final FileSystems systems;
  private final Map<Path, Map<String, MinMax>> historySteps = new HashMap<>();
  private final Map<Footer, List<Map<String, MinMax>>> footers = new ConcurrentHashMap<>();
  private @Nullable ParquetRules parquetRules;

  /** A {@link ListedHive} gives the same each time. */
  public static TableFiles of(Hive hive, HiveTable described)
      throws IOException, InterruptedException {
    return hive instanceof ListedHive listed
        ? listed.filesOf(described)
        : new TableFiles(hive, described);
  }

  TableFiles(Hive hive, HiveTable described) throws IOException, InterruptedException {
    this.hive = hive;
    conf = hive.configuration();
    storedColumns = described.storedColumns();
    this.described = described;
    systems = new FileSystems(conf);

    table =
        hive.table(described.name())
            .orElseThrow(
                () ->
                    new NotFoundException(
                        "The Hive table %s has just been dropped.".formatted(described.name())));
    parts =
        table.isPartitioned()
            ? hive.partitionNames(table.getTTable()).stream().map(TableFiles::part).toList()
            : List.of(new Part("", Map.of()));
  }

  private static Part part(String name) {
    Map<String, MinMax> values = new HashMap<>();
    Splitter.on('/')
        .withKeyValueSeparator('=')
        .split(name)
        .forEach(
            (column, escaped) -> {
              String value = FileUtils.unescapePathName(escaped);
              values.put(
                  FileUtils.unescapePathName(column).toUpperCase(Locale.ROOT),
                  value.equals(NULL_PARTITION)
                      ? MinMax.ONLY_NULLS
                      : new MinMax(List.of(value, value), false));
            });
    return new Part(name, values);
  }

  /** What Hive reads in place of NULL in a partition column of text, which may cut it short. */
  public static String nullPartitionAs(HiveTable.Field column) {
    int length =
        column.type().contains("char")
            ? DataType.parse(column.type()).precision()
            : Integer.MAX_VALUE;
    return NULL_PARTITION.substring(0, Math.min(length, NULL_PARTITION.length()));
  }

  public HiveTable described() {
    return described;
  }

  /** False where the rows are kept elsewhere, as by a storage handler. */
  public boolean hasOwnFiles() {
    return !table.isView()
        && !table.isNonNative()
        && !table.getSd().getInputFormat().contains("Symlink");
  }

  public String viewText() {
    return table.getViewExpandedText();
  }

  public List<ViewSources.Source> viewSources() throws IOException {
    return ViewSources.of(described, viewText());
  }

  public List<Part> parts() {
    return parts;
  }

  /** Lists these parts, with one call to the metastore for all of them. */
  public void list(Collection<Part> wanted) throws IOException, InterruptedException {
    List<String> names =
        wanted.stream().map(Part::name).filter(name -> !listings.containsKey(name)).toList();
    if (names.isEmpty()) {
      return;
    }
    Map<String, StorageDescriptor> stored = new HashMap<>();
    if (table.isPartitioned()) {
      hive.partitions(table.getTTable(), names)
          .forEach((name, each) -> stored.put(name, each.getSd()));
    } else {
      stored.put("", table.getSd());
    }
    Parallel.map(
            List.copyOf(stored.entrySet()),
            part -> Map.entry(part.getKey(), listingOf(part.getValue())))
        .forEach(part -> listings.put(part.getKey(), part.getValue()));
  }

  private Listing listingOf(StorageDescriptor storage) throws IOException {
    Path folder = new Path(storage.getLocation());
    return new Listing(storage, DataFile.under(folder, systems.of(folder)));
  }

  /**
   * Refuses a listed partition whose subfolders hold another, since those rows would come twice.
   */
  public void checkNoPartitionIsInAnother() throws IOException, InterruptedException {
    Map<Path, String> owners = new HashMap<>();
    listings.forEach(
        (part, listing) ->
            listing.files().forEach(file -> file.subfolders().forEach(it -> owners.put(it, part))));
    if (owners.isEmpty() || !table.isPartitioned()) {
      return;
    }
    List<String> all = parts.stream().map(Part::name).toList();
    for (Map.Entry<String, Partition> inner : hive.partitions(table.getTTable(), all).entrySet()) {
      Path folder = new Path(inner.getValue().getSd().getLocation());
      String outer = owners.get(Path.getPathWithoutSchemeAndAuthority(folder));
      if (outer != null) {
        throw new InvalidInputException(
            "The partition %s of %s lies in the folder of its partition %s, so its rows would be read twice. Give %3$s a folder of its own, with ALTER TABLE ... SET LOCATION."
                .formatted(inner.getKey(), described.name(), outer));
      }
    }
  }

  /** The table's own format, in which new partitions are made. */
  public FileFormat format() {
    return formatOf(table.getSd());
  }

  /** A partition keeps the format and the columns that its table had when it was added. */
  public FileFormat format(Part listed) {
    return formatOf(storage(listed));
  }

  /** The formats of the table and of all its partitions. No folder is listed. */
  public Set<FileFormat> formats() throws IOException, InterruptedException {
    if (formats.isEmpty()) {
      if (table.isPartitioned()) {
        hive.partitions(table.getTTable(), parts.stream().map(Part::name).toList())
            .forEach((name, each) -> formats.add(formatOf(each.getSd())));
      }
      formats.add(format());
    }
    return Set.copyOf(formats);
  }

  /** A transactional table's files also hold deletions, which belong to rows of any time. */
  private FileFormat formatOf(StorageDescriptor storage) {
    return described.isTransactional() ? FileFormat.OTHER : FileFormat.of(storage);
  }

  public StorageDescriptor storage() {
    return table.getSd();
  }

  public StorageDescriptor storage(Part listed) {
    Listing listing = listings.get(listed.name());
    return listing == null ? storage() : listing.storage();
  }

  /** Those of the table, over those of its SerDe. */
  public Map<String, String> properties() {
    Map<String, String> all = new HashMap<>(storage().getSerdeInfo().getParameters());
    all.putAll(described.properties());
    return all;
  }

  /** Whether a partition has the table's column of this position, with its name and type. */
  public boolean declares(Part listed, int position) {
    List<FieldSchema> own = storage(listed).getCols();
    HiveTable.Field column = storedColumns.get(position);
    return position < own.size()
        && own.get(position).getName().equalsIgnoreCase(column.name())
        && own.get(position).getType().equals(column.type());
  }

  public synchronized ParquetRules parquetRules() throws IOException {
    if (parquetRules == null) {
      // Finding the zone may take a session of HiveServer2, and only timestamps need it.
      boolean times = storedColumns.stream().anyMatch(column -> column.type().equals("timestamp"));
      try {
        parquetRules = ParquetRules.of(conf, properties(), times ? hive.jvmZone() : ZoneOffset.UTC);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException();
      }
    }
    return parquetRules;
  }

  public ParquetFile openParquet(DataFile file) throws IOException {
    Path path = file.status().getPath();
    return ParquetFile.open(systems.of(path), path, file.status().getLen(), parquetRules());
  }

  public Reader openOrc(DataFile file) throws IOException {
    Path path = file.status().getPath();
    return OrcFolder.open(systems.of(path), path, file.status().getLen(), conf);
  }

  /** The stored columns that pass a test, but for those of types that a cube cannot use. */
  public List<TableColumn> parquetColumns(Predicate<HiveTable.Field> wanted) {
    List<TableColumn> found = new ArrayList<>();
    for (int i = 0; i < storedColumns.size(); i++) {
      HiveTable.Field column = storedColumns.get(i);
      if (wanted.test(column) && HiveTypes.fromHive(column.type()).isPresent()) {
        found.add(TableColumn.of(column.name(), i, column.type()));
      }
    }
    return found;
  }

  /** The files of some listed parts, in their order. */
  public List<PartFile> files(Collection<Part> listed) {
    List<PartFile> all = new ArrayList<>();
    listed.forEach(part -> files(part).forEach(file -> all.add(new PartFile(part, file))));
    return all;
  }

  /** The files of a listed part; none if it was dropped in the meantime. */
  public List<DataFile> files(Part part) {
    Listing listing = listings.get(part.name());
    return listing == null ? List.of() : listing.files();
  }

  /**
   * The same for stamps, where a file that rows were cut from counts as the steps of its {@link
   * FileHistory}. Those have {@link #bounds}, but cannot be opened.
   */
  public List<DataFile> stampedFiles(Part part) throws IOException {
    List<DataFile> stamped = new ArrayList<>();
    for (DataFile file : files(part)) {
      Optional<FileHistory> history =
          format(part) == FileFormat.ORC ? FileHistory.storedIn(file, conf) : Optional.empty();
      if (history.isEmpty()) {
        stamped.add(file);
        continue;
      }
      for (FileHistory.Step step : history.get().steps()) {
        Path path = new Path(file.status().getPath(), step.name());
        historySteps.put(path, step.bounds());
        stamped.add(
            new DataFile(
                step.name(), new FileStatus(step.length(), false, 0, 0, step.modified(), path)));
      }
    }
    return stamped;
  }

  /**
   * What the file's partition and its footer say of some columns: for each row group of a Parquet
   * file, and otherwise for the whole file. Several threads may ask at once.
   */
  public List<Map<String, MinMax>> bounds(PartFile file, Set<String> columns)
      throws InterruptedIOException {
    Footer key = new Footer(file.file().status().getPath(), columns);
    List<Map<String, MinMax>> own = footers.get(key);
    if (own == null) {
      own =
          footer(file, columns).stream()
              .map(all -> Map.copyOf(Maps.filterKeys(all, columns::contains)))
              .toList();
      footers.put(key, own);
    }
    return own.stream()
        .<Map<String, MinMax>>map(
            bounds ->
                ImmutableMap.<String, MinMax>builder()
                    .putAll(file.part().values())
                    .putAll(bounds)
                    .buildKeepingLast())
        .toList();
  }

  private List<Map<String, MinMax>> footer(PartFile file, Set<String> columns)
      throws InterruptedIOException {
    FileStatus status = file.file().status();
    Map<String, MinMax> step = historySteps.get(status.getPath());
    try {
      return switch (format(file.part())) {
        case ORC -> List.of(step != null ? step : OrcStatistics.read(status, storedColumns, conf));
        case PARQUET -> rowGroupBounds(file, columns);
        case TEXT, OTHER -> List.of(Map.of());
      };
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      // It may still be being written. Without bounds, it counts for every range.
      LOG.warn("Cannot read the footer of {}: {}", status.getPath(), e.toString());
      return List.of(Map.of());
    }
  }

  private List<Map<String, MinMax>> rowGroupBounds(PartFile file, Set<String> columns)
      throws IOException {
    List<TableColumn> wanted = parquetColumns(column -> columns.contains(column.name()));
    wanted.removeIf(column -> !declares(file.part(), column.position()));
    List<Map<String, MinMax>> all = new ArrayList<>();
    try (ParquetFile parquet = openParquet(file.file())) {
      for (ParquetFile.Group group : parquet.groups()) {
        Map<String, MinMax> found = new HashMap<>();
        for (TableColumn column : wanted) {
          ParquetBounds.of(parquet, group, column)
              .ifPresent(own -> found.put(column.name(), new MinMax(own.ends(), own.nulls())));
        }
        all.add(found);
      }
    }
    return all;
  }
}
