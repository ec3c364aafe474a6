package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlNameMatcher;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/** Qualifies the columns of USING and NATURAL, which Calcite finds in only some clauses. */
final class CommonColumns extends SqlShuttle {
  private final Validator validator;
  private final SqlJoin from;
  private final List<String> names;

  private CommonColumns(Validator validator, SqlJoin from, List<String> names) {
    this.names = names;
    this.validator = validator;
    this.from = from;
  }

  /** Its FROM must have been validated. */
  static void qualifyIn(Validator validator, SqlSelect select) {
    List<String> common = commonIn(validator, select.getFrom());
    if (common.isEmpty()) {
      return;
    }
    SqlJoin from = (SqlJoin) requireNonNull(select.getFrom());
    CommonColumns columns = new CommonColumns(validator, from, common);
    // GROUP BY and HAVING may mean an alias by such a name.
    List<String> unaliased = new ArrayList<>(common);
    for (SqlNode item : select.getSelectList()) {
      if (item.getKind() == SqlKind.AS) {
        unaliased.remove(SqlValidatorUtil.alias(item));
      }
    }
    CommonColumns keys = new CommonColumns(validator, from, unaliased);
    select.getSelectList().replaceAll(columns::inItem);
    select.setWhere(columns.in(select.getWhere()));
    select.setGroupBy((SqlNodeList) keys.in(select.getGroup()));
    select.setHaving(keys.in(select.getHaving()));
  }

  private static List<String> commonIn(Validator validator, @Nullable SqlNode from) {
    List<String> names = new ArrayList<>();
    if (from instanceof SqlJoin join) {
      names.addAll(requireNonNullElse(validator.usingNames(join), List.of()));
      names.addAll(commonIn(validator, join.getLeft()));
      names.addAll(commonIn(validator, join.getRight()));
    }
    return names.stream().distinct().toList();
  }

  private @Nullable SqlNode in(@Nullable SqlNode clause) {
    return clause == null ? null : clause.accept(this);
  }

  private SqlNode inItem(SqlNode item) {
    SqlNode value = requireNonNull(item.accept(this));
    return item instanceof SqlIdentifier name && value.getKind() != SqlKind.IDENTIFIER
        ? SqlValidatorUtil.addAlias(value, name.getSimple())
        : value;
  }

  @Override
  public @Nullable SqlNode visit(SqlCall call) {
    if (call.getKind() == SqlKind.AS) {
      call.setOperand(0, call.operand(0).accept(this));
      return call;
    }
    return call.isA(SqlKind.QUERY) ? call : super.visit(call);
  }

  @Override
  public SqlNode visit(SqlIdentifier name) {
    boolean common =
        name.isSimple()
            && validator.getCatalogReader().nameMatcher().indexOf(names, name.getSimple()) >= 0;
    List<SqlNode> found = common ? meanings(name, from) : List.of();
    return found.size() == 1 ? found.get(0) : name;
  }

  private List<SqlNode> meanings(SqlIdentifier name, SqlNode item) {
    SqlNameMatcher matcher = validator.getCatalogReader().nameMatcher();
    SqlParserPos at = name.getParserPosition();
    if (!(item instanceof SqlJoin join)) {
      RelDataType row = requireNonNull(validator.getNamespace(item)).getRowType();
      String alias = requireNonNull(SqlValidatorUtil.alias(item));
      return matcher.field(row, name.getSimple()) == null
          ? List.of()
          : List.of(new SqlIdentifier(List.of(alias, name.getSimple()), at));
    }
    List<SqlNode> both = new ArrayList<>(meanings(name, join.getLeft()));
    both.addAll(meanings(name, join.getRight()));
    List<String> common = validator.usingNames(join);
    if (both.size() != 2 || common == null || matcher.indexOf(common, name.getSimple()) < 0) {
      return both;
    }
    return List.of(
        switch (join.getJoinType()) {
          case RIGHT -> both.get(1);
          case FULL -> validator.rewritten(SqlStdOperatorTable.COALESCE.createCall(at, both));
          default -> both.get(0);
        });
  }
}
