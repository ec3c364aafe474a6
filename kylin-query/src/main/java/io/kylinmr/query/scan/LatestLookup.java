package io.kylinmr.query.scan;

import com.google.common.base.Suppliers;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.lookup.LookupsInCells;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.table.Table;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A lookup table as one version of a cube has it, for all its segments. Its rows are read when they
 * are first needed, and its former rows only once a key is not found.
 */
public final class LatestLookup {
  private record Link(Join join, LatestLookup target) {}

  private final CubeSnapshots snapshots;
  private final CubeSnapshots.Holder newest;
  private final Supplier<LookupRows> current;
  private final Map<Join, LookupRows> former = new ConcurrentHashMap<>();
  private final Map<Join, Map<String, Long>> digests = new ConcurrentHashMap<>();
  private final Map<Link, Boolean> matching = new ConcurrentHashMap<>();

  LatestLookup(CubeSnapshots snapshots, CubeSnapshots.Holder newest) {
    this.snapshots = snapshots;
    this.newest = newest;
    current =
        Suppliers.memoize(
            () -> new LookupRows(OpenSegment.reading(newest.segment(), newest::snapshot)));
  }

  /** The columns that it has. */
  public Table table() {
    return newest.table();
  }

  /** The segment whose snapshot it is. */
  public Segment segment() {
    return newest.segment();
  }

  /** The rows of the table, without those whose keys have left it. */
  LookupRows rows() {
    return current.get();
  }

  Map<String, Long> digests(Join join) {
    return digests.computeIfAbsent(join, same -> LookupsInCells.digests(join, rows().snapshot()));
  }

  private LookupRows formerRows(Join join) {
    return former.computeIfAbsent(
        join,
        same -> new LookupRows(snapshots.formerRows(newest, rows().snapshot(), List.of(join))));
  }

  /** Gives a column's value for the values of a join's foreign key, or NULL. For one thread. */
  public Function<List<@Nullable Object>, @Nullable Object> finder(Join join, String column) {
    Supplier<Function<List<@Nullable Object>, @Nullable Object>> last =
        Suppliers.memoize(() -> formerRows(join).finder(join, column, key -> null));
    return rows().finder(join, column, key -> key.contains(null) ? null : last.get().apply(key));
  }

  /** Whether every row that {@code own} can find here has a match in a snowflake's next table. */
  public boolean allMatch(Join own, Join next, LatestLookup target) {
    return matching.computeIfAbsent(
        new Link(next, target),
        same -> {
          Function<List<@Nullable Object>, @Nullable Object> match =
              target.finder(next, next.primaryKey().get(0).name());
          return Stream.of(rows(), formerRows(own))
              .flatMap(rows -> valuesOf(rows, next.foreignKey()))
              .allMatch(key -> Objects.nonNull(match.apply(key)));
        });
  }

  private static Stream<List<@Nullable Object>> valuesOf(LookupRows rows, List<ColumnRef> columns) {
    List<String> names = columns.stream().map(ColumnRef::name).toList();
    return IntStream.range(0, rows.size()).mapToObj(row -> rows.snapshot().row(row, names));
  }
}
