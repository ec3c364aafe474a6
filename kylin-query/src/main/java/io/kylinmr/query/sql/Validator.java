package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.Set;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.validate.SqlQualified;
import org.apache.calcite.sql.validate.SqlValidatorCatalogReader;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/** Calcite's validator over our functions. */
final class Validator extends SqlValidatorImpl {
  private static final Set<SqlKind> MAY_FIND_NO_ROW =
      Set.of(SqlKind.NTH_VALUE, SqlKind.MIN, SqlKind.MAX);
  private static final Set<SqlKind> MAY_FIND_NO_VALUE =
      Set.of(SqlKind.LISTAGG, SqlKind.ARG_MIN, SqlKind.ARG_MAX);

  private static final Set<SqlKind> COMPARE_WITH_SEVERAL =
      Set.of(SqlKind.BETWEEN, SqlKind.IN, SqlKind.NOT_IN);

  private final Set<SqlParserPos> windowed = new HashSet<>();
  private final OuterAggregates outerAggregates = new OuterAggregates();
  private final Expansions expansions = new Expansions(this);

  Validator(SqlValidatorCatalogReader tables, SqlTypes types, Config config) {
    super(
        SqlFunctionList.ALL,
        tables,
        types,
        config.withTypeCoercionFactory((same, validator) -> new Coercion(types, validator)));
  }

  @Override
  protected @Nullable SqlNode performUnconditionalRewrites(
      @Nullable SqlNode original, boolean underFrom) {
    if (original instanceof SqlCall written) {
      FineTimes.roundIn(written);
    }
    FineTimes.refuse(original);
    SqlNode node =
        super.performUnconditionalRewrites(
            original instanceof SqlCall written ? AggregateSpellings.rewrite(written) : original,
            underFrom);
    if (!(node instanceof SqlCall call)) {
      return node;
    } else if (RowValues.areCompared(call)) {
      return RowValues.compare(call.getOperator(), call.operand(0), call.operand(1));
    } else if (call.getOperator().equals(SqlStdOperatorTable.SOME_EQ)
        && call.operand(1) instanceof SqlNodeList) {
      // Calcite casts the values of a list only for IN.
      return SqlStdOperatorTable.IN.createCall(call.getParserPosition(), call.getOperandList());
    } else if (call.getOperator().equals(SqlStdOperatorTable.ALL_NE)
        && call.operand(1) instanceof SqlNodeList) {
      return SqlStdOperatorTable.NOT_IN.createCall(call.getParserPosition(), call.getOperandList());
    } else if (call.getKind() == SqlKind.OVER && call.operand(0) instanceof SqlCall function) {
      windowed.add(function.getParserPosition());
      if (function.isA(MAY_FIND_NO_ROW)) {
        allowNull(function, 0);
      }
    } else if (call.isA(MAY_FIND_NO_VALUE)) {
      allowNull(call, 0);
    } else if (call.isA(Set.of(SqlKind.LAG, SqlKind.LEAD))) {
      allowNull(call, 2);
    }
    return call;
  }

  /** An expression as validation has it before it looks at names and types. */
  SqlNode rewritten(SqlNode expression) {
    return requireNonNull(performUnconditionalRewrites(expression, false));
  }

  Expansions expansions() {
    return expansions;
  }

  @Override
  public RelDataType deriveType(SqlValidatorScope scope, SqlNode node) {
    if (node instanceof SqlCall call && getValidatedNodeTypeIfKnown(call) == null) {
      SqlNode expansion = expansions.of(call, scope);
      if (expansion != null) {
        setValidatedNodeType(call, scope.nullifyType(call, deriveType(scope, expansion)));
      } else if (call.isA(SqlKind.BINARY_COMPARISON) || call.isA(COMPARE_WITH_SEVERAL)) {
        Coercion.readTexts(call, scope);
      }
    }
    return super.deriveType(scope, node);
  }

  /** EXTRACT checks its operand's type here too. */
  @Override
  public void validateCall(SqlCall call, SqlValidatorScope scope) {
    if (call.getKind() == SqlKind.EXTRACT && expansions.of(call, scope) != null) {
      call.operand(1).validateExpr(this, scope);
    } else {
      super.validateCall(call, scope);
    }
  }

  /** Lets a result be NULL, where Calcite infers from this operand that it never is. */
  private static void allowNull(SqlCall function, int operand) {
    if (operand < function.operandCount()) {
      SqlParserPos at = function.getParserPosition();
      function.setOperand(
          operand,
          new SqlCase(
              at,
              null,
              SqlNodeList.of(SqlLiteral.createBoolean(true, at)),
              SqlNodeList.of(function.<SqlNode>operand(operand)),
              SqlLiteral.createNull(at)));
    }
  }

  @Override
  public void validateAggregateParams(
      SqlCall call,
      @Nullable SqlNode filter,
      @Nullable SqlNodeList distinct,
      @Nullable SqlNodeList order,
      SqlValidatorScope scope) {
    super.validateAggregateParams(call, filter, distinct, order, scope);
    if (!windowed.contains(call.getParserPosition())) {
      outerAggregates.note(call, scope);
    }
  }

  /** A parameter is text, where nothing says what else it is. */
  @Override
  protected void inferUnknownTypes(RelDataType inferred, SqlValidatorScope scope, SqlNode node) {
    boolean open = node instanceof SqlDynamicParam && inferred.equals(unknownType);
    super.inferUnknownTypes(
        open ? typeFactory.createSqlType(SqlTypeName.VARCHAR) : inferred, scope, node);
  }

  OuterAggregates outerAggregates() {
    return outerAggregates;
  }

  /** A name such as USER is a column's, since it is no function that we offer. */
  @Override
  public @Nullable SqlCall makeNullaryCall(SqlIdentifier name) {
    SqlCall call = super.makeNullaryCall(name);
    return call != null && SqlAllowlist.ALL.contains(call.getOperator().getName()) ? call : null;
  }

  /**
   * The table that a qualified column is of, as seen from a scope; null if it sees none so named.
   */
  @Nullable SqlValidatorNamespace tableOf(SqlQualified column, SqlValidatorScope scope) {
    SqlValidatorScope.ResolvedImpl found = new SqlValidatorScope.ResolvedImpl();
    scope.resolve(column.prefix(), getCatalogReader().nameMatcher(), false, found);
    return found.count() == 1 ? found.only().namespace : null;
  }

  @Override
  protected void validateWhereClause(SqlSelect select) {
    CommonColumns.qualifyIn(this, select);
    super.validateWhereClause(select);
  }

  @Override
  protected void validateQualifyClause(SqlSelect select) {
    if (select.getQualify() != null) {
      select.setQualify(Aliases.inCondition(this, select, select.getQualify()));
    }
    super.validateQualifyClause(select);
  }

  @Override
  protected RelDataType validateSelectList(
      SqlNodeList items, SqlSelect select, RelDataType target) {
    if (isAggregate(select)) {
      OuterColumns.mark(this, select, items);
    }
    return super.validateSelectList(items, select, target);
  }

  @Override
  protected void validateOrderList(SqlSelect select) {
    SqlNodeList keys = select.getOrderList();
    if (keys != null) {
      keys.replaceAll(key -> Aliases.inOrderKey(this, select, key));
    }
    super.validateOrderList(select);
  }

  /**
   * A key of GROUP BY that has been given an implicit cast is not recognised in HAVING until that
   * has been given the same, which deriving its type does.
   */
  @Override
  protected void validateHavingClause(SqlSelect select) {
    if (select.getHaving() != null) {
      select.setHaving(
          OuterColumns.marked(this, select, Aliases.inCondition(this, select, select.getHaving())));
    }
    try {
      super.validateHavingClause(select);
    } catch (CalciteContextException e) {
      SqlNode condition = requireNonNull(select.getHaving());
      // Calcite would loop for ever if it validated a failed subquery again.
      if (!String.valueOf(e.getMessage()).contains("is not being grouped")
          || isInSubquery(e, condition)) {
        throw e;
      }
      deriveType(getHavingScope(select), condition);
      super.validateHavingClause(select);
    }
    SqlNode having = select.getHaving();
    // Calcite would turn NOT (x IN ...) into x NOT IN ..., which is then no key of GROUP BY.
    if (having != null && SqlUtil.containsCall(having, call -> call.getKind() == SqlKind.NOT)) {
      SqlNode shielded = SqlStdOperatorTable.IS_TRUE.createCall(having.getParserPosition(), having);
      deriveType(getHavingScope(select), shielded);
      select.setHaving(shielded);
    }
  }

  private static boolean isInSubquery(CalciteContextException error, SqlNode node) {
    return node.isA(SqlKind.QUERY)
        ? node.getParserPosition()
            .overlaps(new SqlParserPos(error.getPosLine(), error.getPosColumn()))
        : SqlText.partsOf(node).stream().anyMatch(part -> isInSubquery(error, part));
  }
}
