package io.kylinmr.query.plan;

import static io.kylinmr.query.scan.ColumnSource.boxedAlike;

import com.google.common.collect.ImmutableSet;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.scan.ColumnSource;
import io.kylinmr.query.scan.LatestLookup;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds where a cube can get a model's column, in one way of scanning it. */
final class ColumnSources {
  /** Finds the source of another column, without going round in a circle. */
  private interface Finder extends Function<ColumnRef, Optional<ColumnSource>> {}

  private final CubeView view;
  private final CubeDefinition cube;
  private final boolean kept;
  private final @Nullable Measure top;
  private final Map<ColumnRef, Optional<ColumnSource>> found = new HashMap<>();

  /**
   * It reads {@code kept} rows or else cells. {@code top} is the TOP_N measure whose entries are
   * the rows, if there is one.
   */
  ColumnSources(CubeView view, boolean kept, @Nullable Measure top) {
    this.view = view;
    cube = view.cube();
    this.kept = kept;
    this.top = top;
  }

  Optional<ColumnSource> of(ColumnRef column) {
    return found.computeIfAbsent(column, same -> find(column, Set.of()));
  }

  /**
   * Kept rows have a lookup's measured column as it was built, as its measures do. Cells that group
   * or filter by it look in the latest snapshot, and after this call the rows do too.
   */
  void followCells(ColumnRef column, ColumnSources cells) {
    cells
        .of(column)
        .filter(
            source ->
                source instanceof ColumnSource.Lookup && source.measures().findAny().isEmpty())
        .filter(source -> source.hosts().allMatch(cube.rowColumns()::contains))
        .ifPresent(source -> found.put(column, Optional.of(source)));
  }

  /**
   * A computed column is stored as it was built. Where cells can give all its inputs, and a lookup
   * has changed one, it must be worked out from those, or it would contradict them.
   */
  void followInputs(ColumnRef computed, ColumnSources cells) {
    if (hasInputsOf(computed) && cells.hasChangedInputsOf(computed)) {
      found.put(computed, Optional.empty());
    }
  }

  /** Whether it has all that a column is computed from, and perhaps not as the builds saw it. */
  boolean hasChangedInputsOf(ColumnRef column) {
    return hasInputsOf(column) && column.inputs().stream().anyMatch(this::mayHaveChanged);
  }

  private boolean hasInputsOf(ColumnRef column) {
    return column.isComputed() && column.inputs().stream().allMatch(it -> of(it).isPresent());
  }

  private Optional<ColumnSource> find(ColumnRef column, Set<ColumnRef> tried) {
    if (tried.contains(column)) {
      return Optional.empty();
    }
    Set<ColumnRef> nowTried = ImmutableSet.<ColumnRef>builder().addAll(tried).add(column).build();
    Finder other = next -> find(next, nowTried);
    // A derived column comes from the latest snapshot, even if an older segment or a snowflake's
    // key also stores the value that it had when it was built.
    boolean derived =
        cube.derived().stream().anyMatch(each -> each.column().equals(column))
            && cube.model().joins().stream().noneMatch(join -> join.primaryKey().contains(column));
    return (derived ? fromSnapshot(column, other) : Optional.<ColumnSource>empty())
        .or(() -> stored(column))
        .or(() -> fromEqualColumn(column, other))
        .or(() -> fromSnapshot(column, other))
        .or(() -> kept ? Optional.empty() : extended(column, other))
        .or(() -> renamed(column, other));
  }

  /** A computed column may be just another name for one of the source's. */
  private Optional<ColumnSource> renamed(ColumnRef column, Finder other) {
    return cube.model().computedColumns().stream()
        .filter(it -> !column.isComputed() && it.type().equals(column.type()))
        .filter(column::hasValuesOf)
        .flatMap(it -> other.apply(it).stream())
        .findFirst();
  }

  private Optional<ColumnSource> extended(ColumnRef column, Finder other) {
    for (Measure measure : view.measures(Measure.Kind.EXTENDED_COLUMN).toList()) {
      if (measure.columns().get(1).equals(column)
          && other.apply(measure.columns().get(0)).orElse(null) instanceof ColumnSource.Key host) {
        return Optional.of(new ColumnSource.Extended(measure, host.column()));
      }
    }
    return Optional.empty();
  }

  private Optional<ColumnSource> stored(ColumnRef column) {
    int part =
        top == null ? -1 : top.groupBy().stream().map(KeyColumn::column).toList().indexOf(column);
    if (top != null && part >= 0) {
      return Optional.of(new ColumnSource.Stored(top, part));
    }
    return (kept ? cube.rowColumns() : cube.rowKeyColumns()).contains(column)
        ? Optional.of(new ColumnSource.Key(column))
        : Optional.empty();
  }

  /** Where every row found its match, the two sides of a join's key are one column. */
  private Optional<ColumnSource> fromEqualColumn(ColumnRef column, Finder other) {
    for (Join join : cube.model().joins()) {
      for (int i = 0; i < join.primaryKey().size(); i++) {
        List<ColumnRef> pair = List.of(join.primaryKey().get(i), join.foreignKey().get(i));
        if (pair.contains(column)
            && boxedAlike(pair.get(0).type(), pair.get(1).type())
            && alwaysMatches(join, other)) {
          Optional<ColumnSource> source = other.apply(pair.get(1 - pair.indexOf(column)));
          if (source.isPresent()) {
            return source;
          }
        }
      }
    }
    return Optional.empty();
  }

  /** Whether a column comes from a snapshot that may have other values than the builds saw. */
  boolean mayHaveChanged(ColumnRef column) {
    return of(column).filter(this::mayHaveChanged).isPresent();
  }

  private boolean mayHaveChanged(ColumnSource source) {
    if (!(source instanceof ColumnSource.Lookup lookup)) {
      return false;
    }
    Join join = lookup.join();
    Optional<LatestLookup> latest = view.lookups().of(join.table().name());
    return lookup.key().stream().anyMatch(this::mayHaveChanged)
        || view.premises()
            .anySegment(
                segment -> !segment.wasBuiltFrom(latest.orElseThrow(), join, lookup.column()));
  }

  /** Whether every row of the scan has a match in a joined table. */
  boolean alwaysMatches(Join join) {
    return alwaysMatches(join, this::of);
  }

  /** A key that matched when it was built still does, since no key is ever lost from a lookup. */
  private boolean alwaysMatches(Join join, Finder sources) {
    return (join.type() == Join.Type.INNER || !view.hasNulls(join.primaryKey().get(0)))
        && !mayHaveLostMatches(join, sources);
  }

  /** In a snowflake the foreign key can itself come from a snapshot, and so have changed. */
  private boolean mayHaveLostMatches(Join join, Finder sources) {
    Join parent = cube.model().join(StarJoin.parentOf(join)).orElse(null);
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

  private Optional<ColumnSource> fromSnapshot(ColumnRef column, Finder other) {
    Join join = cube.model().join(column.alias()).orElse(null);
    // A cube that is only being designed has no segments, so its snapshots lack nothing.
    if (join == null
        || column.isComputed()
        || join.kind() != Join.Kind.LOOKUP
        || (view.premises().anySegment(any -> true) && latest(join, List.of(column)).isEmpty())) {
      return Optional.empty();
    }
    for (List<ColumnRef> columns : List.of(join.foreignKey(), join.primaryKey())) {
      List<ColumnSource> key = columns.stream().map(other).flatMap(Optional::stream).toList();
      if (key.size() == join.primaryKey().size()) {
        return Optional.of(new ColumnSource.Lookup(view.lookups(), join, key, column.name()));
      }
    }
    return Optional.empty();
  }

  /** A column that was added to its table after the latest snapshot is not in it. */
  private Optional<LatestLookup> latest(Join join, List<ColumnRef> columns) {
    if (join.kind() != Join.Kind.LOOKUP) {
      return Optional.empty();
    }
    List<ColumnRef> needed = Stream.concat(join.primaryKey().stream(), columns.stream()).toList();
    return view.lookups()
        .of(join.table().name())
        .filter(lookup -> needed.stream().allMatch(column -> hasColumn(lookup.table(), column)));
  }

  private static boolean hasColumn(Table table, ColumnRef column) {
    DataType stored = table.column(column.name()).map(Column::type).orElse(null);
    return stored != null && (boxedAlike(stored, column.type()) || column.type().subsumes(stored));
  }
}
