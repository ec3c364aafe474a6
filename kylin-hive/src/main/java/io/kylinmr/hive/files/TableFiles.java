package io.kylinmr.hive.files;

import com.google.common.base.Splitter;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.common.FileUtils;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.ql.io.orc.OrcInputFormat;
import org.apache.hadoop.hive.ql.metadata.Partition;
import org.apache.hadoop.hive.ql.metadata.Table;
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

  private record Listing(StorageDescriptor storage, boolean orc, List<DataFile> files) {}

  private final Hive hive;
  private final Configuration conf;
  private final HiveTable described;
  private final Table table;
  private final List<Part> parts;
  private final Map<String, Listing> listings = new HashMap<>();
  private final Map<Path, Map<String, MinMax>> footers = new HashMap<>();

  /** {@code conf} is Hive's. */
  public TableFiles(Hive hive, Configuration conf, HiveTable described)
      throws IOException, InterruptedException {
    this.hive = hive;
    this.conf = conf;
    this.described = described;
    String database = Hive.lower(described.name().database());
    String name = Hive.lower(described.name().name());
    table = hive.askMetastore(metastore -> metastore.getTable(database, name));
    parts =
        table.isPartitioned()
            ? hive
                .askMetastore(metastore -> metastore.getPartitionNames(database, name, (short) -1))
                .stream()
                .map(TableFiles::part)
                .toList()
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
    if (table.isPartitioned()) {
      for (Partition partition :
          hive.askMetastore(metastore -> metastore.getPartitionsByNames(table, names))) {
        list(partition.getName(), partition.getTPartition().getSd(), partition.getDataLocation());
      }
    } else {
      list("", table.getSd(), table.getDataLocation());
    }
  }

  private void list(String part, StorageDescriptor storage, Path folder) throws IOException {
    // A transactional table's files also hold deletions, which belong to rows of any time.
    boolean orc =
        storage.getInputFormat().equals(OrcInputFormat.class.getName())
            && !described.isTransactional();
    listings.put(part, new Listing(storage, orc, DataFile.under(folder, conf)));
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
    for (Partition inner : hive.askMetastore(metastore -> metastore.getAllPartitionsOf(table))) {
      String outer = owners.get(Path.getPathWithoutSchemeAndAuthority(inner.getDataLocation()));
      if (outer != null) {
        throw new InvalidInputException(
            "The partition %s of %s lies in the folder of its partition %s, so its rows would be read twice. Give %3$s a folder of its own, with ALTER TABLE ... SET LOCATION."
                .formatted(inner.getName(), described.name(), outer));
      }
    }
  }

  /** Whether a listed part is in ORC files that hold nothing but rows. */
  boolean isPlainOrc(Part listed) {
    Listing listing = listings.get(listed.name());
    return listing != null && listing.orc();
  }

  public StorageDescriptor storage() {
    return table.getSd();
  }

  /** A partition keeps the format and the columns that its table had when it was added. */
  public boolean isStoredLikeTheTable(Part listed) {
    Listing listing = listings.get(listed.name());
    return listing == null || formatOf(listing.storage()).equals(formatOf(storage()));
  }

  private static List<Object> formatOf(StorageDescriptor storage) {
    return List.of(
        storage.getInputFormat(),
        storage.getSerdeInfo().getSerializationLib(),
        storage.getSerdeInfo().getParameters(),
        storage.getCols().stream()
            .map(column -> List.of(column.getName(), column.getType()))
            .toList());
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
          isPlainOrc(part) ? FileHistory.storedIn(file, conf) : Optional.empty();
      if (history.isEmpty()) {
        stamped.add(file);
        continue;
      }
      for (FileHistory.Step step : history.get().steps()) {
        Path path = new Path(file.status().getPath(), step.name());
        footers.put(path, step.bounds());
        stamped.add(
            new DataFile(
                step.name(), new FileStatus(step.length(), false, 0, 0, step.modified(), path)));
      }
    }
    return stamped;
  }

  /** What the file's partition and its footer say of its columns. */
  public Map<String, MinMax> bounds(Part part, DataFile file) throws InterruptedIOException {
    Map<String, MinMax> bounds = new HashMap<>(part.values());
    if (isPlainOrc(part)) {
      Path path = file.status().getPath();
      if (!footers.containsKey(path)) {
        footers.put(path, footer(file));
      }
      bounds.putAll(footers.get(path));
    }
    return bounds;
  }

  private Map<String, MinMax> footer(DataFile file) throws InterruptedIOException {
    try {
      return OrcStatistics.read(file.status(), described.storedColumns(), conf);
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      // It may still be being written. Without bounds, it counts for every range.
      LOG.warn("Cannot read the footer of {}: {}", file.status().getPath(), e.toString());
      return Map.of();
    }
  }
}
