package io.kylinmr.query.scan;

import com.google.common.base.Suppliers;
import io.kylinmr.cube.lookup.CubeSnapshots;
import io.kylinmr.cube.lookup.LookupsInCells;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.MemoryCache;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.columnar.Vector;
import io.kylinmr.query.columnar.Vectors;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/**
 * A lookup table as one version of a cube has it, for all its segments. Its rows are read when they
 * are first needed, and its former rows only once a key is not found. It holds neither: the cache
 * does, and whoever has a finder or a reader.
 */
public final class LatestLookup {
  /** Reads one column by a join's key, a batch at a time. For one thread. */
  @FunctionalInterface
  public interface ColumnReader {
    /** Fills {@code into} with the value of each key, or NULL. The key may be of either side. */
    void read(List<ColumnVector> key, int rows, ColumnVector into);
  }

  private record Link(Join join, LatestLookup target) {}

  private record Indexed(Snapshot rows, LookupIndex index) {}

  private final CubeSnapshots snapshots;
  private final CubeSnapshots.Holder newest;
  private final MemoryCache cache;
  private final Map<Join, Map<String, Long>> digests = new ConcurrentHashMap<>();
  private final Map<Link, Boolean> matching = new ConcurrentHashMap<>();

  LatestLookup(CubeSnapshots snapshots, CubeSnapshots.Holder newest, MemoryCache cache) {
    this.snapshots = snapshots;
    this.newest = newest;
    this.cache = cache;
  }

  /** The columns that it has. */
  public Table table() {
    return newest.table();
  }

  /** The segment whose snapshot it is. */
  public Segment segment() {
    return newest.segment();
  }

  /** The rows of the table, without those whose keys have left it. Do not keep them. */
  Snapshot rows() {
    return OpenSegment.reading(segment(), newest::snapshot);
  }

  Map<String, Long> digests(Join join) {
    return digests.computeIfAbsent(join, same -> LookupsInCells.digests(join, rows()));
  }

  private Indexed current(Join join) {
    return OpenSegment.reading(
        segment(), () -> indexed(rows(), newest.content(), segment().id(), join));
  }

  /** They depend on all the cube's segments, so they belong to this version of it. */
  private Indexed former(Join join) {
    Object key = List.of(snapshots, join);
    return OpenSegment.reading(
        segment(),
        () -> {
          Snapshot rows =
              cache.get(
                  key,
                  snapshots,
                  Snapshot.class,
                  () -> snapshots.formerRows(newest, rows(), List.of(join)),
                  Snapshot::memoryBytes);
          return indexed(rows, key, snapshots, join);
        });
  }

  private Indexed indexed(Snapshot rows, Object content, Object owner, Join join)
      throws IOException {
    Object key = List.of(content, join.primaryKey(), join.foreignKey());
    return new Indexed(
        rows,
        cache.get(
            key,
            owner,
            LookupIndex.class,
            () -> new LookupIndex(rows, join),
            LookupIndex::memoryBytes));
  }

  /** Gives a column's value for the values of a join's foreign key, or NULL. For one thread. */
  public Function<List<@Nullable Object>, @Nullable Object> finder(Join join, String column) {
    Supplier<Function<List<@Nullable Object>, @Nullable Object>> last =
        Suppliers.memoize(() -> finder(former(join), column, key -> null));
    return finder(current(join), column, key -> key.contains(null) ? null : last.get().apply(key));
  }

  private static Function<List<@Nullable Object>, @Nullable Object> finder(
      Indexed lookup, String column, Function<List<@Nullable Object>, @Nullable Object> other) {
    ToIntFunction<List<@Nullable Object>> rows = lookup.index().finder();
    int position = lookup.rows().positionOf(column);
    return key -> {
      int row = rows.applyAsInt(key);
      return row < 0 ? other.apply(key) : lookup.rows().get(position, row);
    };
  }

  /** The same without boxing. Its vectors have the column's type in {@link #table}. */
  public ColumnReader reader(Join join, String column) {
    Indexed current = current(join);
    Supplier<Indexed> former = Suppliers.memoize(() -> former(join));
    int position = current.rows().positionOf(column);
    return (key, rows, into) -> {
      int[] found = new int[rows];
      current.index().find(key, rows, found);
      current.rows().copyTo(position, found, rows, into);
      int[] earlier = null;
      for (int row = 0; row < rows; row++) {
        if (found[row] < 0 && !hasNull(key, row)) {
          if (earlier == null) {
            earlier = new int[rows];
            former.get().index().find(key, rows, earlier);
          }
          former.get().rows().copyTo(position, earlier[row], into, row);
        }
      }
    };
  }

  DataType typeOf(String column) {
    return table().column(column).orElseThrow().type();
  }

  /** What {@link #reader} reads, in a new vector. */
  ColumnVector values(Join join, String column, List<ColumnVector> key, int rows) {
    ColumnVector found = new ColumnVector(typeOf(column), rows);
    reader(join, column).read(key, rows, found);
    return found;
  }

  /** The same as a query's column. {@code scanRows} are how many the whole scan may ask about. */
  Vector vector(
      ColumnSource.Lookup source,
      List<ColumnVector> key,
      int rows,
      RelDataType type,
      long scanRows) {
    Indexed current = current(source.join());
    // One dictionary for all batches pays, unless the scan has fewer rows than the table.
    if (typeOf(source.column()).isText() && current.rows().rowCount() <= scanRows) {
      int[] found = new int[rows];
      current.index().find(key, rows, found);
      if (IntStream.range(0, rows).allMatch(row -> found[row] >= 0 || hasNull(key, row))
          || former(source.join()).rows().rowCount() == 0) {
        return vector(source.column(), type).select(found);
      }
    }
    return Vectors.of(values(source.join(), source.column(), key, rows), rows, type);
  }

  /** A column of all the {@link #rows}. */
  Vector vector(String column, RelDataType type) {
    MemoryCache.Loader<Vector> loader =
        () -> {
          int[] all = IntStream.range(0, rows().rowCount()).toArray();
          return Vectors.of(valuesIn(rows(), column, all), all.length, type);
        };
    return OpenSegment.reading(
        segment(),
        () ->
            cache.get(
                List.of(newest.content(), column, type.getSqlTypeName()),
                segment().id(),
                Vector.class,
                loader,
                Vector::memoryBytes));
  }

  /** Of a join with one column, the keys that have left the table. */
  ColumnVector formerKeys(Join join) {
    Snapshot rows = former(join).rows();
    String key = join.primaryKey().get(0).name();
    int position = rows.positionOf(key);
    return valuesIn(
        rows,
        key,
        IntStream.range(0, rows.rowCount())
            .filter(row -> rows.get(position, row) != null)
            .toArray());
  }

  static ColumnVector valuesIn(Snapshot table, String column, int[] rows) {
    ColumnVector values =
        new ColumnVector(table.table().column(column).orElseThrow().type(), rows.length);
    table.copyTo(table.positionOf(column), rows, rows.length, values);
    return values;
  }

  private static boolean hasNull(List<ColumnVector> key, int row) {
    return key.stream().anyMatch(part -> part.nulls()[row]);
  }

  /** Whether every row that {@code own} can find here has a match in a snowflake's next table. */
  public boolean allMatch(Join own, Join next, LatestLookup target) {
    return matching.computeIfAbsent(
        new Link(next, target),
        same -> {
          Function<List<@Nullable Object>, @Nullable Object> match =
              target.finder(next, next.primaryKey().get(0).name());
          return Stream.of(rows(), former(own).rows())
              .flatMap(rows -> valuesOf(rows, next.foreignKey()))
              .allMatch(key -> Objects.nonNull(match.apply(key)));
        });
  }

  private static Stream<List<@Nullable Object>> valuesOf(Snapshot rows, List<ColumnRef> columns) {
    List<String> names = columns.stream().map(ColumnRef::name).toList();
    return IntStream.range(0, rows.rowCount()).mapToObj(row -> rows.row(row, names));
  }
}
