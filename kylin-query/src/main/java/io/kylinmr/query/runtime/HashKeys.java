package io.kylinmr.query.runtime;

import io.kylinmr.query.sql.JoinKey;
import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Makes columns of a join's keys, since Calcite hashes neither casts nor other expressions. */
final class HashKeys {
  private HashKeys() {}

  static RelNode asColumns(RelNode node) {
    if (!(node instanceof Join join)) {
      return node;
    }
    Rex rex = Rex.of(join);
    int width = join.getLeft().getRowType().getFieldCount();
    int total = join.getRowType().getFieldCount();
    ImmutableBitSet ofLeft = ImmutableBitSet.range(width);
    ImmutableBitSet ofRight = ImmutableBitSet.range(width, total);
    List<RexNode> conditions = RelOptUtil.conjunctions(join.getCondition());
    List<JoinKey> keys = JoinKey.allIn(conditions, ofLeft, ofRight);
    // An expression may fail on a row that matches nothing, so it is a key only for want of others.
    boolean anySafe = !keys.stream().allMatch(JoinKey::mayFail);
    List<RexNode> left = Rels.columns(join.getLeft());
    List<RexNode> right = Rels.columns(join.getRight());
    List<JoinKey> made = new ArrayList<>();
    for (JoinKey key : keys) {
      RelDataType type = commonType(rex, key.left().getType(), key.right().getType());
      if (type == null || (anySafe && key.mayFail())) {
        continue;
      }
      JoinKey guarded = key.guardedBy(conditions, ofLeft, ofRight, rex);
      RexNode one = valueOf(rex, guarded.left(), type);
      RexNode other = valueOf(rex, guarded.right(), type);
      if (!(one instanceof RexInputRef && other instanceof RexInputRef)
          || !key.condition().isA(SqlKind.BINARY_COMPARISON)) {
        left.add(one);
        right.add(RexUtil.shift(other, -width));
        made.add(key);
      }
    }
    if (made.isEmpty()) {
      return join;
    }
    made.forEach(key -> conditions.remove(key.condition()));
    conditions.replaceAll(condition -> RexUtil.shift(condition, width, made.size()));
    for (int i = 0; i < made.size(); i++) {
      int place = total - width + i;
      conditions.add(
          rex.call(
              made.get(i).matchesNulls()
                  ? SqlStdOperatorTable.IS_NOT_DISTINCT_FROM
                  : SqlStdOperatorTable.EQUALS,
              new RexInputRef(width + i, left.get(width + i).getType()),
              new RexInputRef(left.size() + place, right.get(place).getType())));
    }
    RelNode keyed =
        Rels.join(
            Rels.projectUnnamed(join.getLeft(), left),
            Rels.projectUnnamed(join.getRight(), right),
            join.getJoinType(),
            conditions);
    List<RexNode> original = Rels.columns(keyed, 0, width);
    original.addAll(Rels.columns(keyed, left.size(), total + made.size()));
    return Rels.projectUnnamed(keyed, original);
  }

  private static RexNode valueOf(Rex rex, RexNode side, RelDataType type) {
    return SqlTypeUtil.isNumeric(type) ? rex.coerce(side, type) : side;
  }

  /** A type in which equal values are also equal as Java objects; null if none is known. */
  private static @Nullable RelDataType commonType(Rex rex, RelDataType left, RelDataType right) {
    if (SqlTypeUtil.isNumeric(left) && SqlTypeUtil.isNumeric(right)) {
      return rex.types().leastRestrictive(List.of(left, right));
    }
    return left.getSqlTypeName() == right.getSqlTypeName()
            || (SqlTypeUtil.isCharacter(left) && SqlTypeUtil.isCharacter(right))
        ? left
        : null;
  }
}
