package io.kylinmr.query.scan;

import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.stored.MemoryCache;
import io.kylinmr.metadata.table.TableName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The lookups of one version of a cube, which all its segments and queries share. */
public final class CubeLookups {
  private final CubeSnapshots snapshots;
  private final MemoryCache cache;
  private final Map<TableName, Optional<LatestLookup>> tables = new ConcurrentHashMap<>();

  CubeLookups(CubeSnapshots snapshots, MemoryCache cache) {
    this.snapshots = snapshots;
    this.cache = cache;
  }

  /** Lets the cache go of what holds only for this version. */
  void evict() {
    cache.evict(Set.of(snapshots));
  }

  /** Keeps what was worked out from these lookups, within the cache's budget. */
  public <V> V kept(Object key, Class<V> type, Supplier<V> first, long bytes) {
    try {
      return cache.get(List.of(snapshots, key), snapshots, type, first::get, any -> bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Empty if no segment has a snapshot of the table. */
  public Optional<LatestLookup> of(TableName table) {
    return tables.computeIfAbsent(
        table,
        same -> snapshots.newest(table).map(newest -> new LatestLookup(snapshots, newest, cache)));
  }
}
