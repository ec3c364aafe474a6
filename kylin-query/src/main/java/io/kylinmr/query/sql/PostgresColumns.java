package io.kylinmr.query.sql;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.kylinmr.query.api.PostgresDialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/**
 * Names columns as PostgreSQL does, as {@code sum} for a SUM, so that a query can also refer to
 * them.
 */
final class PostgresColumns {
  private static final String NO_NAME = "?COLUMN?";

  /** Comes before what keeps equal names apart. */
  private static final char SUFFIX = '\0';

  private static final Map<String, String> TYPES =
      Map.of(
          "BOOLEAN",
          "BOOL",
          "SMALLINT",
          "INT2",
          "INTEGER",
          "INT4",
          "BIGINT",
          "INT8",
          "REAL",
          "FLOAT4",
          "FLOAT",
          "FLOAT8",
          "DOUBLE",
          "FLOAT8",
          "DECIMAL",
          "NUMERIC",
          "VARCHAR",
          "TEXT",
          "CHAR",
          "BPCHAR");

  private PostgresColumns() {}

  /** Gives an alias to each expression that has none. */
  static void addAliases(SqlSelect select) {
    SqlNodeList items = select.getSelectList();
    List<String> names = items.stream().map(item -> nameOf(item, true)).toList();
    Multiset<String> uses = HashMultiset.create(names);
    for (int i = 0; i < items.size(); i++) {
      SqlNode item = items.get(i);
      if (!(item instanceof SqlIdentifier) && item.getKind() != SqlKind.AS) {
        String alias = uses.count(names.get(i)) > 1 ? names.get(i) + SUFFIX + i : names.get(i);
        SqlParserPos at = item.getParserPosition();
        items.set(i, SqlStdOperatorTable.AS.createCall(at, item, new SqlIdentifier(alias, at)));
      }
    }
  }

  /** A {@code weak} name gives way to that of a cast around it. */
  private static String nameOf(@Nullable SqlNode node, boolean weak) {
    String strong = "";
    String otherwise = NO_NAME;
    if (node instanceof SqlIdentifier column) {
      strong = column.names.get(column.names.size() - 1);
    } else if (node instanceof SqlUnknownLiteral literal) {
      otherwise = literal.tag;
    } else if (node instanceof SqlIntervalLiteral) {
      otherwise = "INTERVAL";
    } else if (node instanceof SqlCase choice) {
      strong = nameOf(choice.getElseOperand(), false);
      otherwise = "CASE";
    } else if (node instanceof SqlCall call) {
      strong =
          switch (call.getKind()) {
            case CAST, OVER, FILTER, WITHIN_GROUP, ORDER_BY -> nameOf(call.operand(0), false);
            case AS -> nameOf(call.operand(1), false);
            case SELECT -> nameOf(((SqlSelect) call).getSelectList().get(0), true);
            case EXISTS -> "EXISTS";
            case TRIM ->
                call.operand(0).toString().charAt(0) == 'T'
                    ? "RTRIM"
                    : call.operand(0).toString().charAt(0) + "TRIM";
            default -> call.getOperator() instanceof SqlFunction function ? function.getName() : "";
          };
      if (call.getKind() == SqlKind.CAST && call.operand(1) instanceof SqlDataTypeSpec type) {
        otherwise =
            TYPES.getOrDefault(type.getTypeName().toString(), type.getTypeName().toString());
      }
    }
    return strong.isEmpty() && weak ? otherwise : strong;
  }

  /** The columns of a validated query, under the names that its client sees. */
  static RelDataType labelled(RelDataType row, SqlNode query, RelDataTypeFactory types) {
    SqlNode first = query;
    while (first instanceof SqlWith || first.isA(SqlKind.SET_QUERY)) {
      first = first instanceof SqlWith with ? with.body : ((SqlCall) first).operand(0);
    }
    List<String> labels = new ArrayList<>();
    for (RelDataTypeField field : row.getFieldList()) {
      String name = field.getName();
      // Calcite numbers the equal names of a star, by aliases that have no place of their own.
      if (first instanceof SqlSelect select
          && select.getSelectList().get(field.getIndex()) instanceof SqlCall item
          && item.getKind() == SqlKind.AS
          && List.of(SqlParserPos.ZERO, item.operand(0).getParserPosition())
              .contains(item.operand(1).getParserPosition())
          && item.operand(0) instanceof SqlIdentifier column) {
        name = nameOf(column, true);
      }
      name = name.indexOf(SUFFIX) < 0 ? name : name.substring(0, name.indexOf(SUFFIX));
      labels.add(
          name.matches("EXPR\\$\\d{1,9}")
              ? "column" + (Integer.parseInt(name.substring("EXPR$".length())) + 1)
              : PostgresDialect.otherCase(name));
    }
    return types.createStructType(
        Lists.transform(row.getFieldList(), RelDataTypeField::getType), labels);
  }
}
