package io.kylinmr.advisor.advice;

import io.kylinmr.cube.cuboid.AggregationGroup;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.model.ColumnRef;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** An aggregation group by its columns, so that it survives a change to the row key. */
record Group(
    List<ColumnRef> includes,
    List<ColumnRef> mandatory,
    List<List<ColumnRef>> hierarchies,
    List<List<ColumnRef>> joints,
    int cap) {
  static Group of(AggregationGroup group, CubeDefinition cube) {
    return new Group(
        cube.columnsOf(group.includes()),
        cube.columnsOf(group.mandatory()),
        group.hierarchies().stream()
            .map(levels -> levels.stream().flatMap(bit -> cube.columnsOf(bit).stream()).toList())
            .toList(),
        group.joints().stream().map(joint -> cube.columnsOf(joint)).toList(),
        group.cap());
  }

  /** Whether the group has a column, in no rule. */
  boolean isFree(ColumnRef column) {
    return includes.contains(column)
        && !mandatory.contains(column)
        && Stream.concat(hierarchies.stream(), joints.stream())
            .noneMatch(rule -> rule.contains(column));
  }

  Group withMandatory(ColumnRef column) {
    return isFree(column)
        ? new Group(includes, Design.plus(mandatory, List.of(column)), hierarchies, joints, cap)
        : this;
  }

  Group withHierarchy(List<ColumnRef> levels) {
    return new Group(includes, mandatory, withRule(hierarchies, levels), joints, cap);
  }

  Group withJoint(List<ColumnRef> columns) {
    return new Group(includes, mandatory, hierarchies, withRule(joints, columns), cap);
  }

  private List<List<ColumnRef>> withRule(List<List<ColumnRef>> rules, List<ColumnRef> columns) {
    List<ColumnRef> free = columns.stream().filter(this::isFree).toList();
    return free.size() < 2 ? rules : Design.plus(rules, List.of(free));
  }

  /** With {@code hosts} in place of any of {@code gone} that it has. */
  Group replacing(List<ColumnRef> gone, List<ColumnRef> hosts) {
    UnaryOperator<List<List<ColumnRef>>> thinned =
        rules ->
            rules.stream()
                .map(rule -> Design.minus(rule, gone))
                .filter(rule -> rule.size() > 1)
                .toList();
    return new Group(
        Design.replaced(includes, gone, hosts),
        Design.minus(mandatory, gone),
        thinned.apply(hierarchies),
        thinned.apply(joints),
        cap);
  }
}
