package io.kylinmr.query.plan;

import com.google.common.collect.ImmutableSet;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.scan.ColumnSource;
import io.kylinmr.query.scan.CubeLookups;
import io.kylinmr.query.scan.LatestLookup;
import io.kylinmr.query.scan.OpenSegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds where a cube can get a model's column, in one way of scanning it. */
final class ColumnSources {
  private final CubeDefinition cube;
  private final List<OpenSegment> segments;
  private final CubeLookups lookups;
  private final boolean withRawValues;
  private final @Nullable Measure top;
  private final Map<ColumnRef, Optional<ColumnSource>> found = new HashMap<>();

  /** {@code top} is the TOP_N measure whose entries are the rows, if there is one. */
  ColumnSources(
      CubeDefinition cube,
      List<OpenSegment> segments,
      CubeLookups lookups,
      boolean withRawValues,
      @Nullable Measure top) {
    this.cube = cube;
    this.segments = segments;
    this.lookups = lookups;
    this.withRawValues = withRawValues;
    this.top = top;
  }

  Optional<ColumnSource> of(ColumnRef column) {
    // RAW values come last, since they tie the scan to the base cuboid.
    return found.computeIfAbsent(
        column,
        same ->
            find(column, Set.of(), false)
                .or(() -> withRawValues ? find(column, Set.of(), true) : Optional.empty()));
  }

  private Optional<ColumnSource> find(ColumnRef column, Set<ColumnRef> tried, boolean raw) {
    if (tried.contains(column)) {
      return Optional.empty();
    }
    Set<ColumnRef> nowTried = ImmutableSet.<ColumnRef>builder().addAll(tried).add(column).build();
    Function<ColumnRef, Optional<ColumnSource>> other = next -> find(next, nowTried, raw);
    // A segment of an earlier definition, or a snowflake's key, may also have it as it was built.
    boolean derived =
        cube.derived().stream().anyMatch(each -> each.column().equals(column))
            && cube.model().joins().stream().noneMatch(join -> join.primaryKey().contains(column));
    return (derived ? fromSnapshot(column, other) : Optional.<ColumnSource>empty())
        .or(() -> stored(column, raw))
        .or(() -> equalColumns(column, other).map(other).flatMap(Optional::stream).findFirst())
        .or(() -> fromSnapshot(column, other))
        .or(
            () ->
                measures(Measure.Kind.EXTENDED_COLUMN)
                    .filter(measure -> measure.columns().get(1).equals(column))
                    .flatMap(
                        measure ->
                            other.apply(measure.columns().get(0)).stream()
                                .filter(ColumnSource.Key.class::isInstance)
                                .<ColumnSource>map(
                                    host ->
                                        new ColumnSource.Extended(
                                            measure, ((ColumnSource.Key) host).column())))
                    .findFirst());
  }

  private Optional<ColumnSource> stored(ColumnRef column, boolean raw) {
    int part =
        top == null ? -1 : top.groupBy().stream().map(KeyColumn::column).toList().indexOf(column);
    if (top != null && part >= 0) {
      return Optional.of(new ColumnSource.Stored(top, part));
    }
    if (cube.rowKey().stream().anyMatch(key -> key.column().equals(column))) {
      return Optional.of(new ColumnSource.Key(column));
    }
    return measures(Measure.Kind.RAW)
        .filter(measure -> raw && measure.columns().contains(column))
        .<ColumnSource>map(measure -> new ColumnSource.Stored(measure, 0))
        .findFirst();
  }

  /** Where every row found its match, the two sides of a join's key are one column. */
  private Stream<ColumnRef> equalColumns(
      ColumnRef column, Function<ColumnRef, Optional<ColumnSource>> other) {
    return cube.model().joins().stream()
        .flatMap(
            join ->
                IntStream.range(0, join.primaryKey().size())
                    .mapToObj(i -> List.of(join.primaryKey().get(i), join.foreignKey().get(i)))
                    .filter(
                        pair ->
                            pair.contains(column)
                                && boxedAlike(pair.get(0).type(), pair.get(1).type()))
                    .filter(pair -> alwaysMatches(join, other)))
        .map(pair -> pair.get(1 - pair.indexOf(column)));
  }

  /** Whether a column comes from a snapshot that may have other values than the builds saw. */
  boolean mayHaveChanged(ColumnRef column) {
    return of(column).filter(this::mayHaveChanged).isPresent();
  }

  private boolean mayHaveChanged(ColumnSource source) {
    if (!(source instanceof ColumnSource.Lookup lookup)) {
      return false;
    }
    Optional<LatestLookup> latest = lookups.of(lookup.join().table().name());
    return lookup.key().stream().anyMatch(this::mayHaveChanged)
        || !segments.stream()
            .allMatch(
                segment ->
                    segment.wasBuiltFrom(latest.orElseThrow(), lookup.join(), lookup.column()));
  }

  /** Whether every row of the scan has a match in a joined table. */
  boolean alwaysMatches(Join join) {
    return alwaysMatches(join, this::of);
  }

  /** A key that matched when it was built still does, since no key is ever lost from a lookup. */
  private boolean alwaysMatches(Join join, Function<ColumnRef, Optional<ColumnSource>> sources) {
    return (join.type() == Join.Type.INNER
            || segments.stream().noneMatch(segment -> segment.hasNulls(join.primaryKey().get(0))))
        && !mayHaveLostMatches(join, sources);
  }

  /** In a snowflake the foreign key can itself come from a snapshot, and so have changed. */
  private boolean mayHaveLostMatches(
      Join join, Function<ColumnRef, Optional<ColumnSource>> sources) {
    Join parent = cube.model().join(Star.parentOf(join)).orElse(null);
    if (parent == null
        || join.foreignKey().stream()
            .flatMap(key -> sources.apply(key).stream())
            .noneMatch(ColumnSource.Lookup.class::isInstance)) {
      return false;
    }
    LatestLookup from = latest(parent, join.foreignKey()).orElse(null);
    LatestLookup to = latest(join, join.primaryKey()).orElse(null);
    return from != null
        && to != null
        && (!from.allMatch(parent, join, to) || mayHaveLostMatches(parent, sources));
  }

  private static boolean boxedAlike(DataType left, DataType right) {
    return left.equals(right)
        || (left.isInteger() && right.isInteger())
        || (left.isText() && right.isText());
  }

  private Optional<ColumnSource> fromSnapshot(
      ColumnRef column, Function<ColumnRef, Optional<ColumnSource>> other) {
    return cube.model()
        .join(column.alias())
        // A cube that is only being designed has no segments, and no snapshots to lack anything.
        .filter(
            join ->
                join.kind() == Join.Kind.LOOKUP
                    && (segments.isEmpty() || latest(join, List.of(column)).isPresent()))
        .flatMap(
            join ->
                Stream.of(join.foreignKey(), join.primaryKey())
                    .map(key -> key.stream().map(other).flatMap(Optional::stream).toList())
                    .filter(key -> key.size() == join.primaryKey().size())
                    .<ColumnSource>map(
                        key -> new ColumnSource.Lookup(lookups, join, key, column.name()))
                    .findFirst());
  }

  /** A column that was added to its table after the latest snapshot is not in it. */
  private Optional<LatestLookup> latest(Join join, List<ColumnRef> columns) {
    return Optional.of(join)
        .filter(same -> join.kind() == Join.Kind.LOOKUP)
        .flatMap(same -> lookups.of(join.table().name()))
        .filter(
            lookup ->
                Stream.concat(join.primaryKey().stream(), columns.stream())
                    .allMatch(column -> hasColumn(lookup.table(), column)));
  }

  private static boolean hasColumn(Table table, ColumnRef column) {
    return table
        .column(column.name())
        .filter(
            stored ->
                boxedAlike(stored.type(), column.type()) || column.type().subsumes(stored.type()))
        .isPresent();
  }

  private Stream<Measure> measures(Measure.Kind kind) {
    return cube.measures().stream().filter(measure -> measure.kind() == kind);
  }
}
