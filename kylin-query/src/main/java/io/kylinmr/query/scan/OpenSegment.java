package io.kylinmr.query.scan;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.cubing.CuboidTotals;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.cube.encoding.ColumnDomain;
import io.kylinmr.cube.encoding.DictionaryCodec;
import io.kylinmr.cube.kept.SegmentRows;
import io.kylinmr.cube.lookup.LookupsInCells;
import io.kylinmr.cube.plan.SegmentPlan;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.MemoryCache;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.tail.TailSegment;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.sql.SqlTypes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexBuilder;
import org.jspecify.annotations.Nullable;

/**
 * A ready segment's layout and sizes. Its dictionaries and its blocks' summaries lie in the cache,
 * which reads them when they are needed. Segments never change, so nothing goes stale.
 */
public final class OpenSegment {
  private static final int VALUES_KEPT = 1 << 10;

  /**
   * The filters of one cuboid are kept unasked while they take no more than this part of the cache.
   */
  private static final long FILTER_SHARES = 2048;

  private static final long FIXED_BYTES = 2000;
  private static final long BYTES_PER_COLUMN = 600;
  private static final long BYTES_PER_CUBOID = 220;

  private final Segment segment;

  /** A segment of a live tail has only the first of these, and a stored one only the second. */
  private final @Nullable TailCuboids tail;

  private final @Nullable Storage storage;
  private final MemoryCache cache;
  private final StoredDefinition stored;
  private final CellSchema schema;
  private final Set<String> columnsWithNulls;
  private final long[] cuboidsBySize;
  private final Set<Long> listed = ConcurrentHashMap.newKeySet();
  private final Supplier<List<String>> lookupColumnsWithNulls;
  private final Supplier<Map<String, Long>> lookupDigests;

  private record Storage(
      SegmentFiles files, CuboidReader reader, SegmentPlan plan, Map<Long, CuboidTotals> totals) {}

  private record Listing(List<List<BlockSummary>> shards) {
    long memoryBytes() {
      return shards.stream().flatMap(List::stream).mapToLong(BlockSummary::memoryBytes).sum();
    }
  }

  /** {@code files} are cached in {@code cache}. */
  OpenSegment(Segment segment, SegmentFiles files, CuboidReader reader, MemoryCache cache)
      throws IOException {
    this.segment = segment;
    this.cache = cache;
    tail = null;
    stored = storedDefinition(segment, segment.id(), cache, files::definition);
    CubeDefinition definition = stored.definition();
    schema = new CellSchema(definition, files.codecs(definition, segment::unreadable));
    storage = new Storage(files, reader, files.plan(), files.totals());
    columnsWithNulls = files.columnsWithNulls(definition);
    lookupColumnsWithNulls =
        Suppliers.memoize(() -> reading(segment, () -> LookupsInCells.columnsWithNulls(files)));
    lookupDigests =
        Suppliers.memoize(() -> reading(segment, () -> LookupsInCells.builtFrom(files)));
    cuboidsBySize =
        definition().cuboids().ids().stream()
            .sorted(Comparator.comparingLong(this::cellsOf).thenComparing(Long::bitCount))
            .mapToLong(Long::longValue)
            .toArray();
  }

  /** It takes next to no work, so nothing need keep the tail's segment in memory for it. */
  OpenSegment(TailSegment live, MemoryCache cache) throws IOException {
    segment = live.segment();
    this.cache = cache;
    tail = new TailCuboids(live, cache);
    storage = null;
    stored = storedDefinition(segment, TailSegment.class, cache, live.recipe()::definition);
    schema = live.schema();
    columnsWithNulls = live.counts().columnsWithNulls();
    lookupColumnsWithNulls = live.recipe().lookups()::columnsWithNulls;
    lookupDigests = live.recipe().lookups()::digests;
    cuboidsBySize = new long[0];
  }

  private static StoredDefinition storedDefinition(
      Segment segment, Object owner, MemoryCache cache, Read<CubeDefinition> definition)
      throws IOException {
    return cache.get(
        List.of(StoredDefinition.class, requireNonNull(segment.contents()).definition()),
        owner,
        StoredDefinition.class,
        () -> new StoredDefinition(definition.get()),
        StoredDefinition::memoryBytes);
  }

  public boolean isOfTail() {
    return tail != null;
  }

  @Nullable TailCuboids tail() {
    return tail;
  }

  private Storage storage() {
    return requireNonNull(storage);
  }

  long memoryBytes() {
    return FIXED_BYTES
        + BYTES_PER_COLUMN * (schema.codecs().size() + schema.measures().size())
        + BYTES_PER_CUBOID * cuboidsBySize.length;
  }

  public Segment segment() {
    return segment;
  }

  public Segment.Contents contents() {
    return requireNonNull(segment.contents());
  }

  public CubeDefinition definition() {
    return schema.definition();
  }

  public boolean isUpToDate(CubeDefinition wanted) {
    return stored.compatibilityWith(wanted).upToDate();
  }

  /** Whether it was built from the rows that {@code wanted} would read. */
  public boolean hasTheRowsOf(CubeDefinition wanted) {
    return stored.compatibilityWith(wanted).sameRows();
  }

  /** True only if it is certain that no row has any of these values in this column. */
  public boolean hasNone(ColumnRef column, ValueRanges values, Expressions expressions) {
    if (definition().positionOf(column) < 0) {
      return false;
    }
    SqlTypes types = new SqlTypes();
    CubeScan.Condition condition =
        new CubeScan.Condition(
            column,
            List.of(new CubeScan.Field(new ColumnSource.Key(column), types.of(column.type()))),
            new RexBuilder(types).makeLiteral(true),
            values);
    long cuboid = smallestWith(definition().bitOf(column));
    return new BlockPruner(this, cuboid, List.of(condition), expressions, true).blocks().isEmpty();
  }

  /** The length of any one value of a text column; 0 if it is no dimension. It needs a row. */
  public int lengthOfSome(ColumnRef column) {
    if (definition().positionOf(column) < 0) {
      return 0;
    }
    ColumnCodec codec = codecOf(definition().positionOf(column));
    return codec.domain().form() == ColumnDomain.Form.TEXT
        ? (int) codec.domain().max()
        : String.valueOf(codec.decode(new long[] {codec.domain().firstId()})).length();
  }

  /** For a column of the flat table. */
  public boolean hasNulls(ColumnRef column) {
    return columnsWithNulls.contains(column.identity());
  }

  /** Whether a lookup's column had NULLs of its own when the cells were built. */
  public boolean lookupHadNulls(ColumnRef column) {
    return lookupColumnsWithNulls.get().contains(column.toString());
  }

  /** Whether its cells are sure to have been built from these values of a lookup's column. */
  public boolean wasBuiltFrom(LatestLookup lookup, Join join, String column) {
    String name = LookupsInCells.nameOf(join, column);
    Long digest = lookupDigests.get().get(name);
    return digest != null && digest.equals(lookup.digests(join).get(name));
  }

  CellSchema schema() {
    return schema;
  }

  SegmentPlan plan() {
    return storage().plan();
  }

  long cellsOf(long cuboid) {
    return tail != null
        ? tail.cellsOf(cuboid)
        : storage().totals().getOrDefault(cuboid, CuboidTotals.NONE).cells();
  }

  /** The cuboid with the fewest cells that has what a scan needs. */
  long cuboidFor(CubeScan scan) {
    return smallestWith(maskOf(scan.hosts()));
  }

  private long smallestWith(long needed) {
    if (tail != null) {
      return needed;
    }
    for (long cuboid : cuboidsBySize) {
      if ((cuboid & needed) == needed) {
        return cuboid;
      }
    }
    throw new IllegalStateException("No cuboid has the columns " + Long.toBinaryString(needed));
  }

  /** What it would take to run a scan here, in cells or rows. */
  public long costOf(CubeScan scan) {
    return scan.rows() == CubeScan.Rows.KEPT_ROWS
        ? contents().sourceRows()
        : cellsOf(cuboidFor(scan));
  }

  /** It must keep some. */
  KeptSegment keptRows() {
    return tail != null
        ? new KeptSegment(segment, cache, tail.tail().keptRows())
        : new KeptSegment(
            segment,
            cache,
            () ->
                SegmentRows.open(
                    storage().files(), definition(), contents().table(), storage().reader()));
  }

  long maskOf(Stream<ColumnRef> columns) {
    return columns.mapToLong(definition()::bitOf).reduce(0, (left, right) -> left | right);
  }

  int positionOf(ColumnRef column) {
    return definition().positionOf(column);
  }

  ColumnRef columnAt(int position) {
    return definition().rowKey().get(position).column();
  }

  /** The fields that a row-key column takes in a cuboid's key. */
  int[] fieldsOf(int position, long cuboid) {
    return schema.key(cuboid).fieldsOf(List.of(columnAt(position)));
  }

  ColumnCodec codecOf(int position) {
    return schema.codec(columnAt(position));
  }

  /**
   * A key column's codec for one piece of work. Unlike {@link #codecOf}'s, it holds its dictionary
   * in memory from its first use, so do not keep it.
   */
  ColumnCodec heldCodec(ColumnRef keyColumn) {
    ColumnCodec codec = schema.codec(keyColumn);
    int number = Iterables.indexOf(schema.codecs(), one -> one.column().equals(keyColumn));
    return codec instanceof DictionaryCodec && tail == null
        ? new DictionaryCodec(
            keyColumn,
            codec.domain(),
            Suppliers.memoize(
                () -> storage().files().dictionary(number, keyColumn.type(), segment::unreadable)))
        : codec;
  }

  /** Decodes a column whose ids have one field, for one piece of work. */
  LongFunction<@Nullable Object> decoder(int position) {
    ColumnCodec codec = heldCodec(columnAt(position));
    int kept = (int) Math.min(VALUES_KEPT, 1L << Math.min(codec.fieldBits()[0], Integer.SIZE));
    @Nullable Object[] known = new Object[kept];
    return id -> {
      // Values are immutable, so at worst a race decodes one twice.
      Object value = id < known.length ? known[(int) id] : null;
      if (value == null) {
        value = codec.decode(new long[] {id});
        if (id < known.length && !(value instanceof ByteBuffer)) {
          known[(int) id] = value;
        }
      }
      return value;
    };
  }

  /**
   * For each shard of a cuboid, its blocks. Only the first of a large cuboid keep their filters.
   */
  List<List<BlockSummary>> summaries(long cuboid) {
    if (tail != null) {
      return List.of(tail.summaries(cuboid));
    }
    listed.add(cuboid);
    return listing(cuboid, cache.budgetBytes() / FILTER_SHARES);
  }

  boolean isSmallAndUnread(long cuboid, long mostBytes) {
    return tail == null
        && !listed.contains(cuboid)
        && cellsOf(cuboid) > 0
        && requireNonNull(storage().totals().get(cuboid)).bytes() <= mostBytes
        && plan().cuboid(cuboid).shards() == 1;
  }

  /** The same, given all the blocks of a cuboid that has one shard. */
  List<BlockSummary> summariesOf(long cuboid, List<Block> blocks) {
    return listing(
            cuboid,
            cache.budgetBytes() / FILTER_SHARES,
            () -> new Listing(List.of(blocks.stream().map(Block::summary).toList())))
        .get(0);
  }

  /** The same blocks, all with their filters, which may be a tenth of the cuboid's size. */
  List<List<BlockSummary>> summariesWithFilters(long cuboid) {
    return listing(cuboid, Long.MAX_VALUE);
  }

  private List<List<BlockSummary>> listing(long cuboid, long filterBytes) {
    return listing(cuboid, filterBytes, () -> new Listing(listBlocks(cuboid, filterBytes)));
  }

  private List<List<BlockSummary>> listing(
      long cuboid, long filterBytes, MemoryCache.Loader<Listing> loader) {
    return reading(
            segment,
            () ->
                cache.get(
                    List.of(segment.id(), cuboid, filterBytes),
                    segment.id(),
                    Listing.class,
                    loader,
                    Listing::memoryBytes))
        .shards();
  }

  /** HBase reports no error for a lost file, so the cells are counted to find lost blocks. */
  private List<List<BlockSummary>> listBlocks(long cuboid, long filterBytes) throws IOException {
    List<List<BlockSummary>> shards = new ArrayList<>();
    long room = filterBytes;
    for (int index = 0; index < plan().cuboid(cuboid).shards(); index++) {
      List<BlockSummary> blocks = new ArrayList<>();
      if (cellsOf(cuboid) > 0) {
        for (BlockSummary block :
            storage().reader().summaries(contents().table(), plan().shard(cuboid, index))) {
          room -= block.filterBytes();
          blocks.add(room >= 0 ? block : block.withoutFilters());
        }
      }
      shards.add(blocks);
    }
    long found = shards.stream().flatMap(List::stream).mapToLong(BlockSummary::cells).sum();
    if (found != cellsOf(cuboid)) {
      throw new IOException(
          "The HBase table %s has %d of the %d cells of cuboid %s."
              .formatted(
                  contents().table(),
                  found,
                  cellsOf(cuboid),
                  definition().cuboids().label(cuboid)));
    }
    return shards;
  }

  List<Block> fetch(List<BlockSummary> blocks, List<MeasureGroup> groups) {
    List<byte[]> keys = blocks.stream().map(BlockSummary::rowKey).toList();
    return reading(segment, () -> storage().reader().fetch(contents().table(), keys, groups));
  }

  /** Reading happens inside Calcite's iterators, which pass on no checked exceptions. */
  interface Read<T> {
    T get() throws IOException;
  }

  static <T> T reading(Segment segment, Read<T> read) {
    try {
      return read.get();
    } catch (IOException e) {
      throw new UncheckedIOException(segment.unreadable(e));
    }
  }
}
