package io.kylinmr.cube.rewrite;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Where the columns of a new segment come from, given only the rows that a stored one keeps.
 *
 * @param model the new segment's
 * @param wanted the columns of the batches to make
 * @param read those that are kept, among them the foreign keys that are needed
 * @param lookedUp those that come from snapshots, each after its foreign key
 * @param computed those that are computed from the others
 */
public record RowOrigins(
    Model model,
    List<ColumnRef> wanted,
    List<ColumnRef> read,
    List<ColumnRef> lookedUp,
    List<ColumnRef> computed) {
  /**
   * Empty if any of {@code wanted} cannot be had. A left join's key that nothing else uses only
   * shows whether the join always matched, which the stored segment knows. So it is left out unless
   * the join is made again, when a snowflake's changed link may have lost a match.
   */
  public static Optional<RowOrigins> of(
      CubeDefinition stored, CubeDefinition made, List<ColumnRef> wanted) {
    Model model = made.model();
    Set<ColumnRef> used = new HashSet<>(made.valueColumns());
    used.addAll(made.rowColumns());
    Finder finder = new Finder(stored, model);
    Predicate<ColumnRef> isNeeded = column -> used.contains(column) || !isLeftKey(column, model);
    if (stored.rowColumns().isEmpty() || !wanted.stream().filter(isNeeded).allMatch(finder::find)) {
      return Optional.empty();
    }
    for (ColumnRef key : wanted.stream().filter(isNeeded.negate()).toList()) {
      if (finder.lookedUp.stream().anyMatch(column -> column.alias().equals(key.alias()))) {
        finder.lookedUp.add(key);
      }
    }
    return Optional.of(
        new RowOrigins(
            model,
            wanted,
            List.copyOf(finder.read),
            List.copyOf(finder.lookedUp),
            List.copyOf(finder.computed)));
  }

  private static boolean isLeftKey(ColumnRef column, Model model) {
    return model
        .join(column.alias())
        .filter(join -> join.type() == Join.Type.LEFT && join.primaryKey().get(0).equals(column))
        .isPresent();
  }

  /** The joins of {@link #lookedUp}, each after the one that it hangs from. */
  List<Join> joins() {
    return model.joins().stream().filter(join -> !columnsOf(join).isEmpty()).toList();
  }

  List<ColumnRef> columnsOf(Join join) {
    return lookedUp.stream().filter(column -> column.alias().equals(join.alias())).toList();
  }

  private static final class Finder {
    private final CubeDefinition stored;
    private final Model model;
    private final List<ColumnRef> kept;

    /** The cells have these as they were built, so the latest snapshot would change answers. */
    private final List<ColumnRef> inCells;

    private final Set<ColumnRef> read = new LinkedHashSet<>();
    private final Set<ColumnRef> lookedUp = new LinkedHashSet<>();
    private final Set<ColumnRef> computed = new LinkedHashSet<>();

    /** The rows were chosen by the values that these had then, so later ones will not do. */
    private final Set<ColumnRef> choosing = new HashSet<>();

    Finder(CubeDefinition stored, Model model) {
      this.stored = stored;
      this.model = model;
      kept = stored.rowColumns().stream().flatMap(it -> model.currentColumn(it).stream()).toList();
      inCells =
          stored.valueColumns().stream().flatMap(it -> model.currentColumn(it).stream()).toList();
      Filter.ifReadable(model).ifPresent(filter -> choosing.addAll(filter.columns()));
      Optional.ofNullable(model.partitioning()).ifPresent(it -> choosing.addAll(it.columns()));
      // A snowflake's links led to those values.
      for (Join join : Lists.reverse(model.joins())) {
        if (choosing.stream().anyMatch(column -> column.alias().equals(join.alias()))) {
          choosing.addAll(join.foreignKey());
        }
      }
    }

    boolean find(ColumnRef column) {
      if (kept.contains(column)) {
        read.add(column);
        return true;
      } else if (inCells.contains(column) && !kept.containsAll(column.inputs())) {
        return false;
      } else if (column.isComputed()) {
        computed.add(column);
        return column.inputs().stream().allMatch(this::find);
      }
      Join join = model.join(column.alias()).orElse(null);
      if (join == null
          || join.kind() != Join.Kind.LOOKUP
          || choosing.contains(column)
          || !stored.model().holds(column)
          || !hasKeysOfOneType(join)
          || !join.foreignKey().stream().allMatch(this::find)) {
        return false;
      }
      lookedUp.add(column);
      return true;
    }

    private static boolean hasKeysOfOneType(Join join) {
      return Streams.zip(
              join.primaryKey().stream().map(ColumnRef::type),
              join.foreignKey().stream().map(ColumnRef::type),
              (one, other) -> one.subsumes(other) || other.subsumes(one))
          .allMatch(alike -> alike);
    }
  }
}
