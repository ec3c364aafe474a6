package io.kylinmr.query.scan;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Sets;
import com.google.common.primitives.Ints;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockCodec;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.MeasureColumn;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.cube.kept.Chunk;
import io.kylinmr.cube.kept.SegmentRows;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.MemoryCache;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.tail.TailSegment;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.columnar.ScanThreads;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What queries share: segments and decoded blocks, each within a budget, and the threads that scan
 * them.
 */
public final class CubeCache implements Closeable {
  /** The measure number under which a block's keys are cached. */
  private static final int KEYS = -1;

  private static final int ENTRY_BYTES = 200;
  private static final int HEAP_SHARES = 5;

  /**
   * A cache key. A segment has one summary object for each block, so that identifies the block, and
   * the number is a measure's. For kept rows they are a column and a row group.
   */
  private record Part(String segment, Object of, int number) {}

  private final Function<String, SegmentFiles> files;
  private final CuboidReader storage;
  private final Consumer<CubeSegments> onChange;

  private final MemoryCache segments;
  private final long blockBudget;
  private final Cache<Part, Object> parts;

  /** Each cube as the latest query found it. */
  private final Map<String, CubeSegments> current = new ConcurrentHashMap<>();

  /** The ids of each cube's live tail, likewise. */
  private final Map<String, Set<String>> tails = new ConcurrentHashMap<>();

  private final ScanThreads threads;

  /** {@code onChange} is given a cube's state when a query finds that it is a new one. */
  public CubeCache(
      Function<String, SegmentFiles> files,
      CuboidReader storage,
      Settings settings,
      Consumer<CubeSegments> onChange) {
    this.onChange = onChange;
    segments = new MemoryCache(budget(settings.get(QuerySettings.SEGMENT_CACHE_MB)));
    this.files = id -> files.apply(id).cachedIn(segments, id);
    this.storage = storage;
    threads = new ScanThreads(settings.get(QuerySettings.BATCH_ROWS));
    blockBudget = budget(settings.get(QuerySettings.BLOCK_CACHE_MB));
    parts = CacheBuilder.newBuilder().maximumWeight(blockBudget).weigher(CubeCache::weigh).build();
  }

  private static int weigh(Part part, Object decoded) {
    long bytes =
        decoded instanceof Chunk chunk
            ? chunk.memoryBytes()
            : ((Cells) decoded).memoryBytes(0, ((BlockSummary) part.of()).cells());
    return Ints.saturatedCast(ENTRY_BYTES + bytes);
  }

  long blockBudget() {
    return blockBudget;
  }

  private static long budget(int megabytes) {
    return Math.min((long) megabytes << 20, Runtime.getRuntime().maxMemory() / HEAP_SHARES);
  }

  public OpenSegment open(Segment segment) {
    return OpenSegment.reading(
        segment,
        () ->
            segments.get(
                segment.id(),
                segment.id(),
                OpenSegment.class,
                () -> new OpenSegment(segment, files.apply(segment.id()), storage, segments),
                OpenSegment::memoryBytes));
  }

  /** Opens a cube's whole tail, and evicts what is cached for the segments that have left it. */
  public List<OpenSegment> openTail(String cube, List<TailSegment> tail) {
    Set<String> ids = tail.stream().map(one -> one.segment().id()).collect(Collectors.toSet());
    Set<String> before = ids.isEmpty() ? tails.remove(cube) : tails.put(cube, ids);
    if (before != null && !ids.containsAll(before)) {
      segments.evict(Sets.difference(before, ids));
    }
    return tail.stream()
        .map(one -> OpenSegment.reading(one.segment(), () -> new OpenSegment(one, segments)))
        .toList();
  }

  /** {@code ready} are all of one cube's. */
  public CubeLookups lookups(List<Segment> ready) {
    return new CubeLookups(new CubeSnapshots(ready, files), segments);
  }

  /**
   * The same object for as long as the state is the same. When it changes, what is cached for the
   * segments that have gone is evicted.
   */
  public CubeSegments segmentsOf(Cube state) {
    CubeSegments before = current.get(state.name());
    if (before != null && isSame(before.state(), state)) {
      return before;
    }
    CubeSegments now =
        CubeSegments.of(
            state,
            ready ->
                before != null && before.ready().equals(ready) ? before.lookups() : lookups(ready));
    current.put(state.name(), now);
    onChange.accept(now);
    if (before != null && !before.ready().equals(now.ready())) {
      before.lookups().evict();
      Set<String> gone =
          before.ready().stream().map(Segment::id).collect(Collectors.toCollection(HashSet::new));
      now.ready().forEach(segment -> gone.remove(segment.id()));
      segments.evict(gone);
      parts.asMap().keySet().removeIf(part -> gone.contains(part.segment()));
    }
    return now;
  }

  /** An unchanged document gives the same object, so no segments need be compared. */
  @SuppressWarnings("ReferenceEquality")
  private static boolean isSame(Cube known, Cube state) {
    return known == state;
  }

  /** The size of the dictionaries, lookups, summaries and layouts that are kept. */
  public long segmentBytes() {
    return segments.bytes();
  }

  CuboidReader storage() {
    return storage;
  }

  public ScanThreads threads() {
    return threads;
  }

  /**
   * Each block's keys and these of its measures, in one trip to storage for all that are not
   * cached.
   */
  List<Cells> read(
      OpenSegment segment,
      long cuboid,
      List<BlockSummary> blocks,
      List<MeasureGroup> groups,
      List<Integer> measures) {
    TailCuboids tail = segment.tail();
    if (tail != null) {
      return tail.read(cuboid, blocks, measures);
    }
    return readMissing(
        blocks,
        block -> cached(segment.segment().id(), block, measures),
        missing -> segment.fetch(missing, groups),
        (summary, block) -> decode(segment, cuboid, summary, block, groups, measures));
  }

  /** The same for chunks of kept rows. It does not {@code keep} those of a very large scan. */
  List<Chunk> read(KeptSegment segment, List<SegmentRows.Part> wanted, boolean keep) {
    Function<SegmentRows.Part, Part> key =
        one -> new Part(segment.id(), one.column().column(), one.group());
    return readMissing(
        wanted,
        one -> (Chunk) parts.getIfPresent(key.apply(one)),
        segment::read,
        (one, chunk) -> {
          if (keep) {
            parts.put(key.apply(one), chunk);
          }
          return chunk;
        });
  }

  private static <K, F, V> List<V> readMissing(
      List<K> wanted,
      Function<K, @Nullable V> cached,
      Function<List<K>, List<F>> fetch,
      BiFunction<K, F, V> keep) {
    List<@Nullable V> found = new ArrayList<>();
    List<K> missing = new ArrayList<>();
    for (K one : wanted) {
      V known = cached.apply(one);
      found.add(known);
      if (known == null) {
        missing.add(one);
      }
    }
    Iterator<F> fetched = (missing.isEmpty() ? List.<F>of() : fetch.apply(missing)).iterator();
    List<V> all = new ArrayList<>();
    for (V known : found) {
      all.add(known != null ? known : keep.apply(wanted.get(all.size()), fetched.next()));
    }
    return all;
  }

  private @Nullable Cells cached(String segment, BlockSummary block, List<Integer> measures) {
    Cells keys = (Cells) parts.getIfPresent(new Part(segment, block, KEYS));
    List<MeasureColumn> columns = new ArrayList<>();
    for (int measure : measures) {
      Cells part = (Cells) parts.getIfPresent(new Part(segment, block, measure));
      if (part == null) {
        return null;
      }
      columns.add(part.measure(0));
    }
    return keys == null ? null : new Cells(keys.keys(), columns);
  }

  /** Also keeps the result. */
  Cells decode(
      OpenSegment segment,
      long cuboid,
      BlockSummary summary,
      Block block,
      List<MeasureGroup> groups,
      List<Integer> measures) {
    BlockCodec codec = new BlockCodec(segment.schema());
    String id = segment.segment().id();
    long[][] keys = codec.decodeKeys(cuboid, block.keys(), summary.cells());
    parts.put(new Part(id, summary, KEYS), new Cells(keys, List.of()));
    Map<Integer, MeasureColumn> columns = new HashMap<>();
    for (int group = 0; group < groups.size(); group++) {
      columns.putAll(
          codec.decodeMeasures(
              groups.get(group),
              block.measureGroups().get(group),
              summary.cells(),
              measures::contains));
    }
    columns.forEach(
        (measure, column) ->
            parts.put(new Part(id, summary, measure), new Cells(new long[0][], List.of(column))));
    return new Cells(
        keys, measures.stream().map(measure -> requireNonNull(columns.get(measure))).toList());
  }

  @Override
  public void close() {
    threads.close();
  }
}
