package io.kylinmr.query.sql;

import com.google.common.collect.Sets;
import io.kylinmr.query.syntax.Casts;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlQualified;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/**
 * In PostgreSQL the SUM of BIGINTs is a decimal, so {@code n / SUM(n) OVER ()} keeps its fraction.
 * Ours stays a BIGINT, which matches measures and is quick, until it takes part in a division.
 */
final class PostgresDivision {
  private final SqlValidator validator;
  private final Set<SqlNode> seen = Sets.newIdentityHashSet();

  private PostgresDivision(SqlValidator validator) {
    this.validator = validator;
  }

  static String expand(TypedCall call) {
    boolean exact =
        SqlTypeUtil.isIntType(call.type(1))
            && SqlTypeUtil.isIntType(call.type(2))
            && new PostgresDivision(call.scope().getValidator()).isOfSum(call.call(), call.scope());
    return exact ? "CAST($1 AS DECIMAL(19, 0)) / $2" : "$1 / $2";
  }

  /** Whether an integer's value comes from such a SUM. */
  private boolean isOfSum(@Nullable SqlNode node, SqlValidatorScope scope) {
    if (node == null || !seen.add(node)) {
      return false;
    } else if (node instanceof SqlIdentifier name) {
      SqlQualified column = scope.fullyQualify(name);
      SqlValidatorNamespace table = column.namespace;
      String last = name.names.get(name.names.size() - 1);
      RelDataTypeField field =
          table == null ? null : table.getRowType().getField(last, true, false);
      return table != null
          && field != null
          && isColumnOfSum(table.resolve().getNode(), field.getIndex());
    } else if (node instanceof SqlCase choice) {
      return isOfSum(choice.getThenOperands(), scope) || isOfSum(choice.getElseOperand(), scope);
    } else if (node instanceof SqlCall call
        && call.getKind() != SqlKind.COUNT
        && !Casts.isPostgres(call)) {
      return switch (call.getKind()) {
        case SUM ->
            validator.deriveType(scope, call.operand(0)).getSqlTypeName() == SqlTypeName.BIGINT;
        case SCALAR_QUERY -> isColumnOfSum(call.operand(0), 0);
        case AS, CAST, OVER, FILTER -> isOfSum(call.operand(0), scope);
        default ->
            !call.isA(SqlKind.QUERY)
                && call.getOperandList().stream().anyMatch(it -> isOfSum(it, scope));
      };
    }
    return node instanceof SqlNodeList list && list.stream().anyMatch(it -> isOfSum(it, scope));
  }

  private boolean isColumnOfSum(@Nullable SqlNode query, int column) {
    if (query instanceof SqlSelect select) {
      return isOfSum(select.getSelectList().get(column), validator.getSelectScope(select));
    } else if (query instanceof SqlWithItem item) {
      return isColumnOfSum(item.query, column);
    } else if (query instanceof SqlWith with) {
      return isColumnOfSum(with.body, column);
    } else if (query instanceof SqlCall call && call.isA(SqlKind.SET_QUERY)) {
      return call.getOperandList().stream().anyMatch(part -> isColumnOfSum(part, column));
    } else if (query instanceof SqlCall call && call.getKind() == SqlKind.AS) {
      SqlValidatorNamespace table = validator.getNamespace(call.operand(0));
      return table != null && isColumnOfSum(table.resolve().getNode(), column);
    }
    return false;
  }
}
