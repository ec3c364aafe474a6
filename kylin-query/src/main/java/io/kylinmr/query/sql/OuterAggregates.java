package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import io.kylinmr.query.api.UnanswerableException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SelectScope;
import org.apache.calcite.sql.validate.SqlQualified;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.jspecify.annotations.Nullable;

/**
 * In SQL, an aggregate of nothing but an enclosing query's columns belongs to that query, though it
 * stands in a subquery. Calcite would give it the subquery's rows, so this moves it out.
 */
final class OuterAggregates extends SqlShuttle {
  /** By position, since validation copies calls. */
  private final Set<SqlParserPos> found = new LinkedHashSet<>();

  void note(SqlCall aggregate, SqlValidatorScope scope) {
    SelectScope own = SqlValidatorUtil.getEnclosingSelectScope(scope);
    SqlValidator validator = scope.getValidator();
    List<SqlIdentifier> columns =
        columnsIn(aggregate).filter(name -> validator.makeNullaryCall(name) == null).toList();
    if (own != null
        && !columns.isEmpty()
        && columns.stream().allMatch(column -> isOuter(scope.fullyQualify(column), own))) {
      found.add(aggregate.getParserPosition());
    }
  }

  private static Stream<SqlIdentifier> columnsIn(SqlNode node) {
    if (node instanceof SqlIdentifier name) {
      return name.isStar() ? Stream.empty() : Stream.of(name);
    }
    return node.isA(SqlKind.QUERY)
        ? Stream.empty()
        : SqlText.partsOf(node).stream().flatMap(OuterAggregates::columnsIn);
  }

  static boolean isOuter(SqlQualified column, SelectScope own) {
    SqlValidatorScope.ResolvedImpl table = new SqlValidatorScope.ResolvedImpl();
    own.resolve(column.prefix(), own.getValidator().getCatalogReader().nameMatcher(), false, table);
    return table.count() == 1 && !own.equals(table.only().scope);
  }

  boolean isEmpty() {
    return found.isEmpty();
  }

  /** The validated query with each moved out by one level. It must be validated again. */
  SqlNode movedOut(SqlNode query) {
    SqlNode moved = requireNonNull(query.accept(this));
    if (!found.isEmpty()) {
      throw new UnanswerableException(
          "At %s: This aggregate has only columns of the enclosing query, so it must be all that its subquery selects. Move it out of the subquery."
              .formatted(found.iterator().next()));
    }
    return moved;
  }

  @Override
  public @Nullable SqlNode visit(SqlCall call) {
    if (call.getKind() == SqlKind.SCALAR_QUERY && call.operand(0) instanceof SqlSelect select) {
      SqlNode value = SqlUtil.stripAs(select.getSelectList().get(0));
      if (value instanceof SqlCall aggregate
          && aggregate.getOperator().isAggregator()
          && found.remove(value.getParserPosition())) {
        SqlParserPos at = call.getParserPosition();
        select.setSelectList(SqlNodeList.of(SqlLiteral.createBoolean(true, at)));
        return new SqlCase(
            at, null, SqlNodeList.of(call), SqlNodeList.of(value), SqlLiteral.createNull(at));
      }
    }
    return super.visit(call);
  }
}
