package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.util.SqlVisitor;
import org.apache.calcite.sql.validate.SelectScope;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * To a subquery, a column of an enclosing query is a constant, which needs no GROUP BY. Calcite
 * would ask for one, so this hides such columns from its check.
 */
final class OuterColumns extends SqlShuttle {
  /** It expands to its operand. */
  static final SqlOperator MARK =
      new SqlFunction(
          "OUTER COLUMN", SqlKind.OTHER_FUNCTION, null, null, null, SqlFunctionCategory.SYSTEM) {
        @Override
        public <R> void acceptCall(
            SqlVisitor<R> visitor, SqlCall call, boolean only, SqlBasicVisitor.ArgHandler<R> each) {
          if (visitor instanceof SqlShuttle) {
            super.acceptCall(visitor, call, only, each);
          }
        }
      };

  private final Validator validator;
  private final SqlSelect select;
  private boolean found;

  private OuterColumns(Validator validator, SqlSelect select) {
    this.validator = validator;
    this.select = select;
  }

  static SqlNode marked(Validator validator, SqlSelect select, SqlNode expression) {
    OuterColumns columns = new OuterColumns(validator, select);
    if (select.getGroup() != null) {
      select.getGroup().accept(columns);
    }
    // A key that has one would no longer be recognised.
    return columns.found ? expression : requireNonNull(expression.accept(columns));
  }

  /** An item of the select list keeps its name. */
  static SqlNode markedItem(Validator validator, SqlSelect select, SqlNode item) {
    SqlNode marked = marked(validator, select, item);
    return item instanceof SqlIdentifier column && marked instanceof SqlCall
        ? SqlValidatorUtil.addAlias(marked, Util.last(column.names))
        : marked;
  }

  @Override
  public @Nullable SqlNode visit(SqlCall call) {
    SqlOperator operator = call.getOperator();
    return call.isA(SqlKind.QUERY) || operator.isAggregator() || operator.equals(MARK)
        ? call
        : super.visit(call);
  }

  @Override
  public SqlNode visit(SqlIdentifier name) {
    if (name.isStar() || validator.makeNullaryCall(name) != null || isAlias(name)) {
      return name;
    }
    SelectScope own = requireNonNull(validator.getRawSelectScope(select));
    try {
      if (!OuterAggregates.isOuter(own.fullyQualify(name), own)) {
        return name;
      }
    } catch (CalciteContextException noColumn) {
      return name;
    }
    found = true;
    return MARK.createCall(name.getParserPosition(), name);
  }

  private boolean isAlias(SqlIdentifier name) {
    return name.isSimple()
        && select.getSelectList().stream()
            .anyMatch(
                item ->
                    item.getKind() == SqlKind.AS
                        && name.getSimple().equalsIgnoreCase(SqlValidatorUtil.alias(item)));
  }
}
