package io.kylinmr.cube.stored;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.Suppliers;
import com.google.common.hash.Hashing;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.RowRun;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.cube.encoding.ColumnDomain;
import io.kylinmr.cube.encoding.ColumnValues;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.segment.Upgrades;
import io.kylinmr.cube.statistics.Statistics;
import io.kylinmr.dict.Dictionary;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.DataType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The files of one segment. A build writes each once, before the segment is published. */
public final class SegmentFiles {
  private static final Json<CubeDefinition> DEFINITION =
      new Json<>(
          "definition", 3, CubeDefinition.class, List.of(withoutNewFields -> {}, allInHive -> {}));

  /** Later versions only add fields, so a definition without them keeps its fingerprint. */
  private static final Json<CubeDefinition> FINGERPRINTED =
      new Json<>("definition", 1, CubeDefinition.class);

  private static final Json<Columns> COLUMNS = new Json<>("columns", 1, Columns.class);
  private static final Json<Statistics> STATISTICS = new Json<>("statistics", 1, Statistics.class);
  private static final Json<SegmentPlan> PLAN = new Json<>("plan", 1, SegmentPlan.class);
  private static final Json<Totals> TOTALS = new Json<>("totals", 2, Totals.class);
  private static final Json<Sources> SOURCES =
      new Json<>(
          "sources",
          4,
          Sources.class,
          List.of(Upgrades::sourcesFrom1, noTimeZone -> {}, Upgrades::sourcesFrom3));
  private static final Json<LookupTrace> LOOKUPS = new Json<>("lookups", 1, LookupTrace.class);

  private static final Json<Rows> ROWS = new Json<>("rows", 1, Rows.class);

  private static final Json<BadMessages> BAD = new Json<>("bad-messages", 1, BadMessages.class);

  private record BadMessages(List<BadMessage> messages) {}

  private record Rows(List<RowRun> runs) {}

  private record Sources(List<SourceStamp> stamps) {}

  private record Columns(List<ColumnDomain> domains) {}

  /** The totals file is written last, so it can name the files that not every segment has. */
  private record Totals(
      Map<Long, CuboidTotals> cuboids,
      @JsonProperty("former_snapshots") List<String> optionalFiles) {}

  /** Where decoded files are kept, and on whose behalf. */
  private record Caching(MemoryCache cache, Object owner) {}

  private final Folder folder;
  private final @Nullable Caching caching;
  private final Map<String, String> digests = new ConcurrentHashMap<>();

  public SegmentFiles(Folder folder) {
    this(folder, null);
  }

  private SegmentFiles(Folder folder, @Nullable Caching caching) {
    this.folder = folder;
    this.caching = caching;
  }

  /**
   * The same files of a ready segment, whose dictionaries and snapshots are kept in a cache. Equal
   * files of any segments are decoded once there, so nobody may add rows to such a snapshot.
   */
  public SegmentFiles cachedIn(MemoryCache cache, Object owner) {
    return new SegmentFiles(folder, new Caching(cache, owner));
  }

  /** Equal for definitions that are equal, in any process. */
  public static String fingerprint(CubeDefinition definition) {
    return Hashing.sha256().hashString(FINGERPRINTED.write(definition), UTF_8).toString();
  }

  public CubeDefinition definition() throws IOException {
    return read(DEFINITION);
  }

  public void writeDefinition(CubeDefinition definition) throws IOException {
    write(DEFINITION, definition);
  }

  public Statistics statistics() throws IOException {
    return read(STATISTICS);
  }

  public void writeStatistics(Statistics statistics) throws IOException {
    write(STATISTICS, statistics);
  }

  public SegmentPlan plan() throws IOException {
    return read(PLAN);
  }

  public void writePlan(SegmentPlan plan) throws IOException {
    write(PLAN, plan);
  }

  /** The real size of every cuboid that has cells. */
  public Map<Long, CuboidTotals> totals() throws IOException {
    return read(TOTALS).cuboids();
  }

  public void writeTotals(Map<Long, CuboidTotals> totals) throws IOException {
    List<String> names = new ArrayList<>(List.of(nameOf(LOOKUPS), nameOf(ROWS), nameOf(BAD)));
    definition().model().lookups().keySet().forEach(lookup -> names.add(formerName(lookup)));
    List<String> present = new ArrayList<>();
    for (String name : names) {
      if (folder.exists(name)) {
        present.add(name);
      }
    }
    write(TOTALS, new Totals(totals, present));
  }

  /** The runs of kept rows, in storage order. A finished segment that keeps no rows has none. */
  public List<RowRun> rowRuns() throws IOException {
    return has(nameOf(ROWS)) ? read(ROWS).runs() : List.of();
  }

  public void writeRowRuns(List<RowRun> runs) throws IOException {
    write(ROWS, new Rows(runs));
  }

  /** At most {@link BadMessage#MOST_KEPT} of them. */
  public List<BadMessage> badMessages() throws IOException {
    return has(nameOf(BAD)) ? read(BAD).messages() : List.of();
  }

  public void writeBadMessages(List<BadMessage> messages) throws IOException {
    if (!messages.isEmpty() || folder.exists(nameOf(BAD))) {
      write(BAD, new BadMessages(messages));
    }
  }

  /** A source stamp for each build whose rows the segment has. */
  public List<SourceStamp> stamps() throws IOException {
    return read(SOURCES).stamps();
  }

  public void writeStamps(List<SourceStamp> stamps) throws IOException {
    write(SOURCES, new Sources(stamps));
  }

  /** Asks for each key column of the definition, which must have been written. */
  public void writeColumns(ColumnValues.Source columns) throws IOException {
    int count = definition().keyColumns().size();
    List<ColumnDomain> domains = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      ColumnValues column = columns.of(i);
      if (column.domain().form() == ColumnDomain.Form.DICTIONARY) {
        folder.write(dictionaryName(i), column.dictionaryFile());
      }
      domains.add(column.domain());
    }
    write(COLUMNS, new Columns(domains));
  }

  /** The segment's schema. It reads each dictionary when it first needs one of its values. */
  public CellSchema schema() throws IOException {
    CubeDefinition definition = definition();
    return new CellSchema(definition, codecs(definition));
  }

  /** One for each key column of {@code definition}, which must be the segment's own. */
  public List<ColumnCodec> codecs(CubeDefinition definition) throws IOException {
    return codecs(definition, UnaryOperator.identity());
  }

  /** {@code explain} may reword the failure to read a dictionary, which comes at its first use. */
  public List<ColumnCodec> codecs(CubeDefinition definition, UnaryOperator<IOException> explain)
      throws IOException {
    List<KeyColumn> keys = definition.keyColumns();
    List<ColumnDomain> domains = read(COLUMNS).domains();
    return IntStream.range(0, keys.size())
        .mapToObj(
            i -> {
              ColumnRef column = keys.get(i).column();
              Supplier<Dictionary> read = () -> dictionary(i, column.type(), explain);
              return domains
                  .get(i)
                  .codec(column, caching == null ? Suppliers.memoize(read::get) : weakly(read));
            })
        .toList();
  }

  /** As quick as a field, but it leaves to the cache how long the dictionary stays in memory. */
  private static Supplier<Dictionary> weakly(Supplier<Dictionary> read) {
    AtomicReference<WeakReference<Dictionary>> last =
        new AtomicReference<>(new WeakReference<>(null));
    return () -> {
      Dictionary dictionary = requireNonNull(last.get()).get();
      if (dictionary == null) {
        dictionary = read.get();
        last.set(new WeakReference<>(dictionary));
      }
      return dictionary;
    };
  }

  /** Fails unless its JSON files can be read, and every dictionary and snapshot is there. */
  public void checkWhole() throws IOException {
    statistics();
    plan();
    stamps();
    List<ColumnDomain> domains = read(COLUMNS).domains();
    List<String> needed = new ArrayList<>(read(TOTALS).optionalFiles());
    for (int i = 0; i < domains.size(); i++) {
      if (domains.get(i).form() == ColumnDomain.Form.DICTIONARY) {
        needed.add(dictionaryName(i));
      }
    }
    definition().model().lookups().keySet().forEach(lookup -> needed.add(snapshotName(lookup)));
    for (String name : needed) {
      if (!folder.exists(name)) {
        throw new IOException(folder.describe(name) + " is missing. Build its segment again.");
      }
    }
  }

  /**
   * The flat table's columns that had NULLs, each as its {@link ColumnRef#identity}. {@code
   * definition} must be the segment's own.
   */
  public Set<String> columnsWithNulls(CubeDefinition definition) throws IOException {
    List<ColumnRef> flat = definition.flatColumns();
    return statistics().columnsWithNulls().stream()
        .map(column -> flat.get(column).identity())
        .collect(Collectors.toSet());
  }

  public Snapshot snapshot(Table lookup) throws IOException {
    return readSnapshot(lookup, snapshotName(lookup));
  }

  /** The same for two ready segments' snapshots of a lookup only if their rows are. */
  public String snapshotDigest(Table lookup) throws IOException {
    return digest(snapshotName(lookup));
  }

  public void writeSnapshot(Table lookup, Snapshot snapshot) throws IOException {
    folder.write(snapshotName(lookup), snapshot.toFile());
  }

  /** The last rows of the keys that had left the lookup by the time of its snapshot. */
  public Snapshot formerRows(Table lookup) throws IOException {
    return has(formerName(lookup))
        ? readSnapshot(lookup, formerName(lookup))
        : new Snapshot(lookup);
  }

  public void writeFormerRows(Table lookup, Snapshot rows) throws IOException {
    if (rows.rowCount() > 0 || folder.exists(formerName(lookup))) {
      folder.write(formerName(lookup), rows.toFile());
    }
  }

  /** Empty for a segment without lookups, and for one of release 0.1.0. */
  public Optional<LookupTrace> lookupTrace() throws IOException {
    return has(nameOf(LOOKUPS)) ? Optional.of(read(LOOKUPS)) : Optional.empty();
  }

  public void writeLookupTrace(LookupTrace trace) throws IOException {
    write(LOOKUPS, trace);
  }

  /** Whether a file is a snapshot, or goes with one. */
  public static boolean isOfLookups(String name) {
    return name.matches("(former-)?snapshot-.*") || name.equals(nameOf(LOOKUPS));
  }

  /** Also true of an optional file that has been lost, so that reading it fails. */
  private boolean has(String name) throws IOException {
    return folder.exists(name) || read(TOTALS).optionalFiles().contains(name);
  }

  private Snapshot readSnapshot(Table lookup, String name) throws IOException {
    return decoded(
        name,
        lookup,
        Snapshot.class,
        () -> Snapshot.fromFile(lookup, folder.read(name), folder.describe(name)),
        Snapshot::memoryBytes);
  }

  /** {@code readAs} is all that the result depends on, besides the file's bytes. */
  private <T> T decoded(
      String name,
      Object readAs,
      Class<T> type,
      MemoryCache.Loader<T> decode,
      ToLongFunction<T> bytes)
      throws IOException {
    return caching == null
        ? decode.load()
        : caching.cache().get(List.of(digest(name), readAs), caching.owner(), type, decode, bytes);
  }

  private String digest(String name) throws IOException {
    String digest = digests.get(name);
    if (digest == null) {
      digest = folder.digest(name);
      digests.put(name, digest);
    }
    return digest;
  }

  private static String formerName(Table lookup) {
    return "former-" + snapshotName(lookup);
  }

  /** The dictionary of a key column that has one. */
  public Dictionary dictionary(int column, DataType type, UnaryOperator<IOException> explain) {
    String name = dictionaryName(column);
    try {
      return decoded(
          name,
          type,
          Dictionary.class,
          () -> Dictionary.fromFile(type, folder.read(name), folder.describe(name)),
          Dictionary::memoryBytes);
    } catch (IOException e) {
      IOException explained = explain.apply(e);
      throw new UncheckedIOException(explained.getMessage(), explained);
    }
  }

  private static String dictionaryName(int column) {
    return "dictionary-" + column + ".bin";
  }

  private static String snapshotName(Table lookup) {
    return "snapshot-" + lookup.name() + ".bin";
  }

  private static String nameOf(Json<?> format) {
    return format.format() + ".json";
  }

  private <T> T read(Json<T> format) throws IOException {
    return folder.readJson(nameOf(format), format);
  }

  private <T> void write(Json<T> format, T value) throws IOException {
    folder.writeJson(nameOf(format), format, value);
  }
}
