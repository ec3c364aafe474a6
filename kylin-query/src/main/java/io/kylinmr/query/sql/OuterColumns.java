package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.util.SqlBasicVisitor;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.util.SqlVisitor;
import org.apache.calcite.sql.validate.DelegatingScope;
import org.apache.calcite.sql.validate.SelectScope;
import org.apache.calcite.sql.validate.SqlValidatorScope;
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
  private final SelectScope own;
  private final Set<String> aliases = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private boolean found;

  private OuterColumns(Validator validator, SqlSelect select) {
    this.validator = validator;
    own = requireNonNull(validator.getRawSelectScope(select));
    select.getSelectList().stream()
        .filter(item -> item.getKind() == SqlKind.AS)
        .forEach(item -> aliases.add(SqlValidatorUtil.alias(item, 0)));
  }

  /** Null if the query has no such columns, or groups by one, which would then not be found. */
  private static @Nullable OuterColumns of(Validator validator, SqlSelect select) {
    SqlValidatorScope outer = requireNonNull(validator.getRawSelectScope(select)).getParent();
    if (!(outer instanceof DelegatingScope inner && inner.getParent() instanceof DelegatingScope)) {
      // The outermost query has only the catalog around it.
      return null;
    }
    OuterColumns columns = new OuterColumns(validator, select);
    if (select.getGroup() != null) {
      select.getGroup().accept(columns);
    }
    return columns.found ? null : columns;
  }

  static SqlNode marked(Validator validator, SqlSelect select, SqlNode condition) {
    OuterColumns columns = of(validator, select);
    return columns == null ? condition : requireNonNull(condition.accept(columns));
  }

  /** Each item of the select list keeps its name. */
  static void mark(Validator validator, SqlSelect select, SqlNodeList items) {
    OuterColumns columns = of(validator, select);
    for (int i = 0; columns != null && i < items.size(); i++) {
      SqlNode marked = requireNonNull(items.get(i).accept(columns));
      items.set(
          i,
          items.get(i) instanceof SqlIdentifier column && marked instanceof SqlCall
              ? SqlValidatorUtil.addAlias(marked, Util.last(column.names))
              : marked);
    }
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
    if (name.isStar()
        || validator.makeNullaryCall(name) != null
        || (name.isSimple() && aliases.contains(name.getSimple()))) {
      return name;
    }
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
}
