package io.kylinmr.query.scan;

import io.kylinmr.cube.kept.Chunk;
import io.kylinmr.cube.kept.ColumnIndex;
import io.kylinmr.cube.kept.SegmentRows;
import io.kylinmr.cube.kept.ValueFilter;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.MemoryCache;
import io.kylinmr.metadata.model.ColumnRef;
import java.util.List;
import java.util.function.ToLongFunction;

/** The rows that a segment keeps. Their indexes and filters lie in the cache. */
final class KeptSegment {
  private static final int BYTES_PER_GROUP = 40;

  private record Filters(List<ValueFilter> byGroup) {}

  private final Segment segment;
  private final MemoryCache cache;
  private final SegmentRows rows;

  KeptSegment(Segment segment, MemoryCache cache, MemoryCache.Loader<SegmentRows> opener) {
    this.segment = segment;
    this.cache = cache;
    rows = cached("", SegmentRows.class, opener, all -> (long) BYTES_PER_GROUP * all.groupCount());
  }

  KeptSegment(Segment segment, MemoryCache cache, SegmentRows rows) {
    this.segment = segment;
    this.cache = cache;
    this.rows = rows;
  }

  private <V> V cached(
      Object part, Class<V> type, MemoryCache.Loader<V> loader, ToLongFunction<V> bytes) {
    return OpenSegment.reading(
        segment, () -> cache.get(List.of(id(), type, part), id(), type, loader, bytes));
  }

  String id() {
    return segment.id();
  }

  int groupCount() {
    return rows.groupCount();
  }

  int rowsIn(int group) {
    return rows.rowsIn(group);
  }

  ColumnIndex index(ColumnRef column) {
    return cached(column, ColumnIndex.class, () -> rows.index(column), ColumnIndex::memoryBytes);
  }

  List<ValueFilter> filters(ColumnIndex index) {
    return cached(
            index.column(),
            Filters.class,
            () -> new Filters(rows.filters(index)),
            all -> index.filterBytes())
        .byGroup();
  }

  List<Chunk> read(List<SegmentRows.Part> parts) {
    return OpenSegment.reading(segment, () -> rows.read(parts));
  }
}
