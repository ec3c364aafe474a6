package io.kylinmr.advisor.advice;

import com.google.common.collect.Sets;
import io.kylinmr.cube.cuboid.CuboidRules;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.cube.definition.DerivedColumn;
import io.kylinmr.cube.definition.Encoding;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.api.QueryPart;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a cube_desc that advice changes. Each change holds for any design, so proposals can
 * be taken in any selection.
 *
 * @param added measures beyond those that were written
 * @param kept likewise columns of kept rows
 */
record Design(
    List<KeyColumn> rowKey,
    @Nullable ColumnRef shardBy,
    List<DerivedColumn> derived,
    List<QueryPart.Wanted> added,
    List<ColumnRef> kept,
    List<Group> groups,
    Set<Set<ColumnRef>> listed,
    Set<Set<ColumnRef>> blackList) {
  static Design of(CubeDraft draft) {
    CubeDefinition cube = draft.definition();
    CuboidRules rules = draft.rules();
    return new Design(
        cube.rowKey(),
        cube.shardBy(),
        cube.derived(),
        List.of(),
        List.of(),
        rules.groups().stream().map(group -> Group.of(group, cube)).toList(),
        setsOf(cube, rules.listed()),
        setsOf(cube, rules.blackList()));
  }

  /** The column sets of these cuboids, without the base, which every cube has. */
  static Set<Set<ColumnRef>> setsOf(CubeDefinition cube, Collection<Long> ids) {
    return ids.stream()
        .filter(id -> id > 0 && id < cube.cuboids().base())
        .<Set<ColumnRef>>map(id -> Set.copyOf(cube.columnsOf(id)))
        .collect(Collectors.toUnmodifiableSet());
  }

  List<ColumnRef> columns() {
    return rowKey.stream().map(KeyColumn::column).toList();
  }

  Design withGroups(UnaryOperator<Group> change) {
    return new Design(
        rowKey,
        shardBy,
        derived,
        added,
        kept,
        groups.stream().map(change).toList(),
        listed,
        blackList);
  }

  Design withMeasure(QueryPart.Wanted measure) {
    return new Design(
        rowKey, shardBy, derived, plus(added, List.of(measure)), kept, groups, listed, blackList);
  }

  Design withRows(Collection<ColumnRef> columns) {
    return new Design(
        rowKey,
        shardBy,
        derived,
        added,
        plus(kept, List.copyOf(columns)),
        groups,
        listed,
        blackList);
  }

  /** Adds dimensions at the end of the row key, and in no aggregation group. */
  Design withDimensions(List<ColumnRef> more) {
    List<KeyColumn> keys =
        minus(more, columns()).stream()
            .map(column -> new KeyColumn(column, Encoding.DICT))
            .toList();
    return new Design(plus(rowKey, keys), shardBy, derived, added, kept, groups, listed, blackList);
  }

  Design withOrder(Comparator<ColumnRef> order) {
    List<KeyColumn> sorted =
        rowKey.stream().sorted(Comparator.comparing(KeyColumn::column, order)).toList();
    return new Design(sorted, shardBy, derived, added, kept, groups, listed, blackList);
  }

  Design withShardBy(ColumnRef column) {
    return new Design(rowKey, column, derived, added, kept, groups, listed, blackList);
  }

  /** Adds those of these cuboids whose columns are all in the row key. */
  Design withCuboids(Set<Set<ColumnRef>> more) {
    Set<Set<ColumnRef>> all =
        Set.copyOf(Sets.union(listed, Sets.filter(more, columns()::containsAll)));
    return new Design(rowKey, shardBy, derived, added, kept, groups, all, blackList);
  }

  Design withOnlyCuboids(Set<Set<ColumnRef>> only) {
    return new Design(rowKey, shardBy, derived, added, kept, List.of(), only, Set.of());
  }

  /** Takes some columns of a lookup out of the row key, and its foreign key in. */
  Design withDerived(List<ColumnRef> gone, List<ColumnRef> hosts) {
    return new Design(
        withDimensions(hosts).rowKey.stream().filter(key -> !gone.contains(key.column())).toList(),
        shardBy,
        plus(
            derived, gone.stream().map(column -> new DerivedColumn(column, hosts, false)).toList()),
        added,
        kept,
        groups.stream().map(group -> group.replacing(gone, hosts)).toList(),
        listed.stream()
            .<Set<ColumnRef>>map(cuboid -> Set.copyOf(replaced(List.copyOf(cuboid), gone, hosts)))
            .collect(Collectors.toUnmodifiableSet()),
        Set.copyOf(Sets.filter(blackList, cuboid -> Collections.disjoint(cuboid, gone))));
  }

  static List<ColumnRef> replaced(
      List<ColumnRef> columns, List<ColumnRef> gone, List<ColumnRef> hosts) {
    return Collections.disjoint(columns, gone) ? columns : plus(minus(columns, gone), hosts);
  }

  static <T> List<T> plus(List<T> some, List<T> more) {
    return Stream.concat(some.stream(), more.stream()).distinct().toList();
  }

  static <T> List<T> minus(List<T> some, Collection<T> gone) {
    return some.stream().filter(item -> !gone.contains(item)).toList();
  }
}
