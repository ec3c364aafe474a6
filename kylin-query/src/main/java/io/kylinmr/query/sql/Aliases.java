package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import io.kylinmr.query.api.InvalidQueryException.Kind;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SelectScope;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.Litmus;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Inside an expression of ORDER BY, HAVING or QUALIFY, a name that is both a column and an alias
 * means the column, wherever that can be used. Calcite would take the alias, so this qualifies such
 * names.
 */
final class Aliases extends SqlShuttle {
  private final Validator validator;
  private final SqlSelect select;
  private final SelectScope tables;

  /** Null where every column can be used. */
  private final @Nullable List<SqlNode> keys;

  private Aliases(Validator validator, SqlSelect select, @Nullable List<SqlNode> keys) {
    this.validator = validator;
    this.select = select;
    this.keys = keys;
    tables = requireNonNull(validator.getRawSelectScope(select));
  }

  /** For HAVING and QUALIFY. */
  static SqlNode inCondition(Validator validator, SqlSelect select, SqlNode condition) {
    return requireNonNull(
        condition.accept(new Aliases(validator, select, groupKeys(validator, select))));
  }

  /** A key that is only a name still means the alias. */
  static SqlNode inOrderKey(Validator validator, SqlSelect select, SqlNode key) {
    if (!(key instanceof SqlCall call)) {
      return key;
    } else if (call.isA(Set.of(SqlKind.DESCENDING, SqlKind.NULLS_FIRST, SqlKind.NULLS_LAST))) {
      return call.getOperator()
          .createCall(call.getParserPosition(), inOrderKey(validator, select, call.operand(0)));
    }
    List<SqlNode> keys = groupKeys(validator, select);
    if (select.isDistinct()) {
      keys = select.getSelectList().stream().map(SqlUtil::stripAs).toList();
    }
    return requireNonNull(key.accept(new Aliases(validator, select, keys)));
  }

  private static @Nullable List<SqlNode> groupKeys(Validator validator, SqlSelect select) {
    return !validator.isAggregate(select) && select.getHaving() == null
        ? null
        : Stream.ofNullable(select.getGroup()).flatMap(Aliases::keysIn).toList();
  }

  static Stream<SqlNode> keysIn(SqlNode item) {
    if (item instanceof SqlNodeList list) {
      return list.stream().flatMap(Aliases::keysIn);
    }
    return item instanceof SqlCall call
            && call.isA(
                Set.of(
                    SqlKind.ROLLUP,
                    SqlKind.CUBE,
                    SqlKind.GROUPING_SETS,
                    SqlKind.GROUP_BY_DISTINCT,
                    SqlKind.ROW))
        ? call.getOperandList().stream().flatMap(Aliases::keysIn)
        : Stream.of(item);
  }

  @Override
  public @Nullable SqlNode visit(SqlCall call) {
    if (call.isA(SqlKind.QUERY) || !hasAlias(call)) {
      return call;
    } else if (keys == null) {
      return super.visit(call);
    } else if (call.getKind() == SqlKind.OVER) {
      // A window's own function works on the groups, not on their rows.
      return SqlStdOperatorTable.OVER.createCall(
          call.getParserPosition(),
          super.visit(call.<SqlCall>operand(0)),
          call.operand(1).accept(this));
    }
    return isAggregate(call) || isKey(call)
        ? call.accept(new Aliases(validator, select, null))
        : super.visit(call);
  }

  @Override
  public SqlNode visit(SqlIdentifier name) {
    if (isAlias(name) && tablesWith(name) > 1 && isMerged(name, select.getFrom())) {
      throw Mistakes.at(
          name,
          Kind.AMBIGUOUS_COLUMN,
          "%s may mean the alias or a column that the join merges. Rename the alias."
              .formatted(name));
    }
    return isAlias(name) && isColumn(name) && (keys == null || isKey(name))
        ? validator.expand(name, tables)
        : name;
  }

  private boolean hasAlias(@Nullable SqlNode node) {
    return node instanceof SqlIdentifier name
        ? isAlias(name)
        : SqlText.partsOf(node).stream().anyMatch(this::hasAlias);
  }

  private static boolean isAggregate(SqlCall call) {
    return call.getOperator().isAggregator()
        || call.isA(Set.of(SqlKind.FILTER, SqlKind.WITHIN_GROUP));
  }

  private boolean isKey(SqlNode expression) {
    SqlNode plain = qualified(expression);
    return requireNonNull(keys).stream()
        .anyMatch(key -> qualified(key).equalsDeep(plain, Litmus.IGNORE));
  }

  /** With all columns qualified, and without the casts that validation adds to keys. */
  private SqlNode qualified(SqlNode expression) {
    return requireNonNull(
        expression.accept(
            new SqlShuttle() {
              @Override
              public @Nullable SqlNode visit(SqlCall call) {
                return call.getKind() == SqlKind.CAST
                    ? call.operand(0).accept(this)
                    : super.visit(call);
              }

              @Override
              public SqlNode visit(SqlLiteral literal) {
                return validator.resolveLiteral(literal);
              }

              @Override
              public SqlNode visit(SqlIdentifier name) {
                return isColumn(name) ? validator.expand(name, tables) : name;
              }
            }));
  }

  private boolean isAlias(SqlIdentifier name) {
    SqlNameMatcher matcher = validator.getCatalogReader().nameMatcher();
    return name.isSimple()
        && select.getSelectList().stream()
            .filter(item -> item.getKind() == SqlKind.AS && !isOwnName(item))
            .anyMatch(item -> matcher.matches(SqlValidatorUtil.alias(item, 0), name.getSimple()));
  }

  /** Whether the alias only repeats a column's name, or was added when the item was expanded. */
  private static boolean isOwnName(SqlNode item) {
    return ((SqlCall) item).operand(1).getParserPosition().equals(SqlParserPos.ZERO)
        || (SqlUtil.stripAs(item) instanceof SqlIdentifier column
            && Util.last(column.names).equals(SqlValidatorUtil.alias(item, 0)));
  }

  private boolean isColumn(SqlIdentifier name) {
    return name.isSimple() && tablesWith(name) == 1;
  }

  private long tablesWith(SqlIdentifier column) {
    SqlNameMatcher matcher = validator.getCatalogReader().nameMatcher();
    return tables.getChildren().stream()
        .filter(table -> matcher.field(table.getRowType(), column.getSimple()) != null)
        .count();
  }

  private static boolean isMerged(SqlIdentifier column, @Nullable SqlNode from) {
    return from instanceof SqlJoin join
        && (join.isNatural()
            || (join.getCondition() instanceof SqlNodeList using
                && using.stream().anyMatch(name -> name.equalsDeep(column, Litmus.IGNORE)))
            || isMerged(column, join.getLeft())
            || isMerged(column, join.getRight()));
  }
}
