package io.kylinmr.query.sql;

import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlSpecialOperator;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * A subquery as a function of the values that it takes from the enclosing row. These are the
 * operands of its call, so they stay right however Calcite moves the enclosing query's columns.
 */
final class Subquery extends SqlSpecialOperator {
  private final RelNode rel;
  private final List<OuterValue> arguments;
  private final boolean scalar;

  private Subquery(RelNode rel, List<OuterValue> arguments, boolean scalar, RelDataType type) {
    // Operators are equal if their names are.
    super(
        (scalar ? "SCALAR#" : "EXISTS#") + rel.getId(),
        SqlKind.OTHER_FUNCTION,
        0,
        true,
        ReturnTypes.explicit(type),
        null,
        null);
    this.rel = rel;
    this.arguments = arguments;
    this.scalar = scalar;
  }

  /** Whether it has a row. {@code values} has what each argument stands for. */
  static RexNode exists(RelNode rel, Map<OuterValue, RexNode> values) {
    RelDataType type = rel.getCluster().getTypeFactory().createSqlType(SqlTypeName.BOOLEAN);
    return call(rel, values, false, type);
  }

  /** The value of its only row, or NULL. */
  static RexNode scalar(RelNode rel, Map<OuterValue, RexNode> values) {
    return call(rel, values, true, Rex.of(rel).types().nullable(Rels.column(rel, 0).getType()));
  }

  private static RexNode call(
      RelNode rel, Map<OuterValue, RexNode> values, boolean scalar, RelDataType type) {
    Subquery operator = new Subquery(rel, List.copyOf(values.keySet()), scalar, type);
    return rel.getCluster().getRexBuilder().makeCall(type, operator, List.copyOf(values.values()));
  }

  static boolean isIn(RexNode expression) {
    if (expression instanceof RexOver over
        && (over.getWindow().partitionKeys.stream().anyMatch(Subquery::isIn)
            || over.getWindow().orderKeys.stream().anyMatch(key -> isIn(key.left)))) {
      return true;
    }
    return expression instanceof RexCall call
        && (call.getOperator() instanceof Subquery
            || call.getOperands().stream().anyMatch(Subquery::isIn));
  }

  RelNode rel() {
    return rel;
  }

  List<OuterValue> arguments() {
    return arguments;
  }

  boolean isScalar() {
    return scalar;
  }
}
