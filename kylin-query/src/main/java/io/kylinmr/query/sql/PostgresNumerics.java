package io.kylinmr.query.sql;

import com.google.common.collect.Sets;
import io.kylinmr.query.syntax.Casts;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/**
 * Finds the values that are decimals in PostgreSQL, and not here. The SUM of BIGINTs is one, so
 * {@code n / SUM(n) OVER ()} keeps its fraction. The AVG of integers is one, so its half rounds up.
 * Ours keep their types, which match measures and are quick, until that would change an answer.
 */
final class PostgresNumerics {
  /** Of a decimal, these give a decimal in PostgreSQL. */
  private static final Set<String> KEEP_DECIMALS = Set.of("POWER", "POW", "SQRT");

  private final SqlValidator validator;
  private final Set<SqlNode> seen = Sets.newIdentityHashSet();

  private PostgresNumerics(TypedCall call) {
    validator = call.scope().getValidator();
  }

  static String divide(TypedCall call) {
    boolean left = SqlTypeUtil.isIntType(call.type(1));
    boolean right = SqlTypeUtil.isIntType(call.type(2));
    // Text in quotes takes the type of the other side.
    boolean whole = left ? right || call.isText(2) : right && call.isText(1);
    if (!whole || !new PostgresNumerics(call).isOfSum(call.call(), call.scope())) {
      return "$1 / $2";
    }
    return left ? "CAST($1 AS DECIMAL(19, 0)) / $2" : "$1 / CAST($2 AS DECIMAL(19, 0))";
  }

  /** SQL for the first operand as a whole number. Only a double's half goes to the even one. */
  static String rounded(TypedCall call) {
    return SqlTypeUtil.isApproximateNumeric(call.type(1))
            && new PostgresNumerics(call).isDouble(call.operand(1), call.scope())
        ? "RINT(CAST($1 AS DOUBLE))"
        : "ROUND($1)";
  }

  /** Whether an integer's value comes from a SUM of BIGINTs. */
  private boolean isOfSum(@Nullable SqlNode node, SqlValidatorScope scope) {
    if (node == null || !seen.add(node)) {
      return false;
    } else if (node instanceof SqlIdentifier name) {
      return inColumn(name, scope, this::isOfSum, false);
    } else if (node instanceof SqlCase choice) {
      return isOfSum(choice.getThenOperands(), scope) || isOfSum(choice.getElseOperand(), scope);
    } else if (node instanceof SqlCall call
        && call.getKind() != SqlKind.COUNT
        && !Casts.isPostgres(call)) {
      return switch (call.getKind()) {
        case SUM ->
            validator.deriveType(scope, call.operand(0)).getSqlTypeName() == SqlTypeName.BIGINT;
        case SCALAR_QUERY -> inColumn(call.operand(0), 0, this::isOfSum, false);
        case AS, CAST, OVER, FILTER -> isOfSum(call.operand(0), scope);
        default ->
            !call.isA(SqlKind.QUERY)
                && call.getOperandList().stream().anyMatch(it -> isOfSum(it, scope));
      };
    }
    return node instanceof SqlNodeList list && list.stream().anyMatch(it -> isOfSum(it, scope));
  }

  /** Whether a value is a double or a real in PostgreSQL too. */
  private boolean isDouble(@Nullable SqlNode node, SqlValidatorScope scope) {
    if (node == null || !seen.add(node) || has(node, it -> !SqlTypeUtil.isApproximateNumeric(it))) {
      return false;
    } else if (node instanceof SqlIdentifier name) {
      return inColumn(name, scope, this::isDouble, true);
    } else if (node instanceof SqlCase choice) {
      return choice.getThenOperands().stream().anyMatch(it -> isDouble(it, scope))
          || isDouble(choice.getElseOperand(), scope);
    } else if (node instanceof SqlCall call) {
      return switch (call.getKind()) {
        case CAST -> true;
        case SCALAR_QUERY -> inColumn(call.operand(0), 0, this::isDouble, true);
        case AS, OVER, FILTER -> isDouble(call.operand(0), scope);
        default ->
            makesDouble(call) || SqlText.partsOf(call).stream().anyMatch(it -> isDouble(it, scope));
      };
    }
    return !SqlUtil.isNull(node);
  }

  /** Whether PostgreSQL gives a double for a call, even though none of its operands is one. */
  private boolean makesDouble(SqlCall call) {
    List<SqlNode> operands = SqlText.partsOf(call);
    return !call.isA(SqlKind.AVG_AGG_FUNCTIONS)
        && operands.stream().noneMatch(it -> has(it, SqlTypeUtil::isApproximateNumeric))
        && !(KEEP_DECIMALS.contains(call.getOperator().getName())
            && operands.stream().anyMatch(it -> has(it, SqlTypeUtil::isDecimal)));
  }

  private boolean has(SqlNode node, Predicate<RelDataType> test) {
    RelDataType type = validator.getValidatedNodeTypeIfKnown(node);
    return type != null && test.test(type);
  }

  /** Tests the expressions that a name stands for. {@code stored} is the result for a table's. */
  private boolean inColumn(
      SqlIdentifier name,
      SqlValidatorScope scope,
      BiPredicate<SqlNode, SqlValidatorScope> test,
      boolean stored) {
    // A name such as CURRENT_DATE is no column's.
    SqlValidatorNamespace table =
        validator.makeNullaryCall(name) == null ? scope.fullyQualify(name).namespace : null;
    String last = name.names.get(name.names.size() - 1);
    RelDataTypeField field = table == null ? null : table.getRowType().getField(last, true, false);
    return (table == null || field == null)
        ? stored
        : inColumn(table.resolve().getNode(), field.getIndex(), test, stored);
  }

  private boolean inColumn(
      @Nullable SqlNode query,
      int column,
      BiPredicate<SqlNode, SqlValidatorScope> test,
      boolean stored) {
    if (query instanceof SqlSelect select) {
      return test.test(select.getSelectList().get(column), validator.getSelectScope(select));
    } else if (query instanceof SqlWithItem item) {
      return inColumn(item.query, column, test, stored);
    } else if (query instanceof SqlWith with) {
      return inColumn(with.body, column, test, stored);
    } else if (query instanceof SqlCall call && call.isA(SqlKind.SET_QUERY)) {
      return call.getOperandList().stream().anyMatch(part -> inColumn(part, column, test, stored));
    } else if (query instanceof SqlCall call && call.getKind() == SqlKind.AS) {
      SqlValidatorNamespace table = validator.getNamespace(call.operand(0));
      return table == null ? stored : inColumn(table.resolve().getNode(), column, test, stored);
    }
    return stored;
  }
}
