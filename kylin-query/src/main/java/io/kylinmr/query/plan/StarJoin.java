package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.JoinKeys;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.plan.JoinGraph.Leaf;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** The leaves of a join graph that are a model's tables, joined as the model joins them. */
final class StarJoin {
  private final Model model;
  private final int width;
  private final Map<String, Leaf> byAlias = new LinkedHashMap<>();
  private final List<Leaf> others;
  private final List<RexNode> conditions;

  /** Whether rules hide some rows, which a message must then not count. */
  private final boolean restricted;

  StarJoin(JoinGraph graph, Model model, Leaf fact) {
    this.model = model;
    restricted = !graph.rules().isEmpty();
    width = graph.width();
    others = new ArrayList<>(graph.leaves());
    conditions = new ArrayList<>(graph.conditions());
    others.remove(fact);
    byAlias.put(model.factAlias(), fact);
    for (Join join : model.joins()) {
      for (Leaf leaf : byAlias.containsKey(parentOf(join)) ? others : List.<Leaf>of()) {
        if (take(join, leaf)) {
          break;
        }
      }
    }
  }

  private StarJoin(StarJoin same, List<RexNode> conditions) {
    model = same.model;
    restricted = same.restricted;
    width = same.width;
    byAlias.putAll(same.byAlias);
    others = same.others;
    this.conditions = conditions;
  }

  /** The same, with values in its conditions' placeholders. */
  StarJoin bound(UnaryOperator<RexNode> bind) {
    return new StarJoin(this, conditions.stream().map(bind).toList());
  }

  private boolean take(Join join, Leaf leaf) {
    if (!leaf.scans(join.table())) {
      return false;
    }
    List<Set<Integer>> keys = new ArrayList<>();
    for (ColumnRef primary : join.primaryKey()) {
      ColumnRef foreign = join.foreignKey().get(keys.size());
      keys.add(Set.of(indexIn(leaf, primary), requireNonNull(indexOf(foreign))));
    }
    List<RexNode> on = leaf.on() != null ? leaf.on() : conditions;
    List<RexNode> equalities =
        on.stream().filter(condition -> keys.contains(equated(condition))).toList();
    // One more condition in a left join's ON changes which rows match, so that is another join.
    if (!equalities.stream().map(StarJoin::equated).toList().containsAll(keys)
        || (leaf.on() != null && equalities.size() < on.size())) {
      return false;
    }
    conditions.removeAll(leaf.on() == null ? equalities : List.of());
    others.remove(leaf);
    byAlias.put(join.alias(), leaf);
    return true;
  }

  /** The two columns that a condition says are equal, or none. */
  static Set<Integer> equated(RexNode condition) {
    if (!condition.isA(SqlKind.EQUALS)) {
      return Set.of();
    }
    List<RexNode> sides = ((RexCall) condition).getOperands();
    // Calcite casts one side where the types differ, as Hive does: text to the other's type.
    boolean coerced =
        sides.stream().filter(side -> !(withinFamily(side) instanceof RexInputRef)).count() == 1;
    Set<Integer> columns = new HashSet<>();
    for (RexNode side : sides) {
      RexNode plain =
          coerced && isCastOfText(side)
              ? ((RexCall) side).getOperands().get(0)
              : withinFamily(side);
      if (plain instanceof RexInputRef column) {
        columns.add(column.getIndex());
      }
    }
    return columns;
  }

  /**
   * Under casts that change no comparison. A number cast to text does: 1 is then no longer '01'.
   */
  private static RexNode withinFamily(RexNode side) {
    RexNode plain = Rex.uncast(side);
    return SqlTypeUtil.isCharacter(plain.getType()) == SqlTypeUtil.isCharacter(side.getType())
        ? plain
        : side;
  }

  private static boolean isCastOfText(RexNode side) {
    return side.isA(Set.of(SqlKind.CAST, SqlKind.SAFE_CAST))
        && SqlTypeUtil.isCharacter(((RexCall) side).getOperands().get(0).getType())
        && !SqlTypeUtil.isCharacter(side.getType());
  }

  static String parentOf(Join join) {
    return join.foreignKey().get(0).alias();
  }

  Model model() {
    return model;
  }

  /** The number of the join graph's columns. */
  int width() {
    return width;
  }

  int tableCount() {
    return byAlias.size();
  }

  /** The fact table, and then those that are joined to it. */
  List<Leaf> leaves() {
    return List.copyOf(byAlias.values());
  }

  /** The leaves to join to the cube's rows afterwards. */
  List<Leaf> others() {
    return others;
  }

  /** The join graph's conditions, less the model's joins. */
  List<RexNode> conditions() {
    return conditions;
  }

  /** The model's column behind one of the join graph's, or null for a column of another leaf. */
  @Nullable ColumnRef columnAt(int index) {
    for (Map.Entry<String, Leaf> table : byAlias.entrySet()) {
      List<Column> columns = table.getValue().table().orElseThrow().columns();
      int position = index - table.getValue().offset();
      if (position >= 0 && position < columns.size()) {
        return new ColumnRef(
            table.getKey(), columns.get(position).name(), columns.get(position).type());
      }
    }
    return null;
  }

  /** The model's columns that an expression reads. */
  List<ColumnRef> columnsIn(RexNode expression) {
    return Rex.columnsOf(expression).asList().stream()
        .flatMap(index -> Stream.ofNullable(columnAt(index)))
        .toList();
  }

  /** Null if the query does not have the column's table. */
  @Nullable Integer indexOf(ColumnRef column) {
    Leaf leaf = byAlias.get(column.alias());
    return leaf == null ? null : indexIn(leaf, column);
  }

  RexInputRef refTo(ColumnRef column) {
    return requireNonNull(byAlias.get(column.alias())).ref(requireNonNull(indexOf(column)));
  }

  private static int indexIn(Leaf leaf, ColumnRef column) {
    Table table = leaf.table().orElseThrow();
    return leaf.offset() + table.columns().indexOf(table.column(column.name()).orElseThrow());
  }

  /**
   * Checks that the cube's rows are the query's, from what its builds counted.
   *
   * @return the joins whose unmatched rows, if there are any, the query still has to leave out
   */
  List<Join> checkJoins(Premises segments) {
    List<Join> mustMatch = new ArrayList<>();
    Set<String> neededByChild = new HashSet<>();
    for (Join join : Lists.reverse(model.joins())) {
      Leaf leaf = byAlias.get(join.alias());
      Optional<String> fault = JoinKeys.faultOf(join);
      if (fault.isPresent() && (leaf != null || !model.filter().isEmpty())) {
        throw new CubeMismatch("has a model that must be mended and applied again: " + fault.get());
      }
      boolean enforced =
          leaf != null
              && (neededByChild.contains(join.alias())
                  || conditions.stream()
                      .anyMatch(condition -> Strong.isNotTrue(condition, leaf.columns())));
      boolean needed = enforced || (leaf != null && leaf.on() == null);
      if (needed) {
        neededByChild.add(parentOf(join));
      }
      long dropped =
          needed
              ? 0
              : segments.total(
                  segment -> segment.contents().droppedByJoin().getOrDefault(join.alias(), 0L));
      if (dropped > 0) {
        throw new CubeMismatch(
            "lacks the %srows that its inner join to %s dropped, which this query keeps"
                .formatted(restricted ? "" : dropped + " ", join.alias()));
      }
      // The rows that did not match have no date.
      if (!needed
          && join.type() == Join.Type.LEFT
          && isPartitionedBy(join)
          && !segments.anySegment(
              segment ->
                  segment.segment().extent() == Untimed.UNDATED
                      || segment.segment().isStreamed())) {
        throw new CubeMismatch(
            "has only the rows that match %s, which has its partition column, but this query keeps the others"
                .formatted(join.alias()));
      }
      if (leaf == null
          && join.kind() == Join.Kind.FACT
          && segments.anySegment(segment -> segment.contents().addedByJoins() > 0)) {
        throw new CubeMismatch(
            "has rows that its joins repeat, and this query leaves out the join to "
                + join.alias());
      }
      if (needed && !enforced) {
        mustMatch.add(join);
      }
    }
    return mustMatch;
  }

  private boolean isPartitionedBy(Join join) {
    return model.partitioning() != null
        && model.partitioning().dateColumns().stream()
            .anyMatch(column -> column.alias().equals(join.alias()));
  }
}
