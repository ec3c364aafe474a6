package io.kylinmr.query.sql;

import com.google.common.collect.Lists;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.syntax.TokenLimits;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlSelect;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a parsed statement that Calcite would recurse into too deeply, or blow up to a vast one.
 * Long chains of AND and of OR are regrouped instead, so that they are shallow.
 */
final class TreeLimits {
  private static final int MAX_DEPTH = 500;
  private static final int MAX_PARTS = 1_000_000;
  private static final int MAX_COPIES = 1 << 10;
  private static final int MAX_GROUPING_SETS = 4096;

  /** Shorter chains stay as written, so that GROUP BY still finds its keys inside them. */
  private static final int LONGEST_CHAIN = 64;

  /** Calcite makes each a CASE, which has the first operands twice. */
  private static final Set<String> COPYING =
      Set.of("COALESCE", "NULLIF", "NVL", "IFNULL", "GREATEST", "LEAST");

  private long parts;

  private TreeLimits() {}

  static void apply(SqlNode statement) {
    new TreeLimits().visit(statement, 0, 1);
  }

  private void visit(@Nullable SqlNode node, int depth, long copies) {
    parts += copies;
    if (depth > MAX_DEPTH) {
      throw new QueryLimitException(
          "The query is nested too deeply: more than %d operators, functions, joins, UNIONs or subqueries stand on each other. Split it."
              .formatted(MAX_DEPTH));
    }
    if (copies > MAX_COPIES || parts > MAX_PARTS) {
      throw new QueryLimitException(
          "The query is too large once its nested COALESCE, NULLIF, CASE and the like are written out. Give one COALESCE all the values, or name inner results in a subquery.");
    }
    if (node instanceof SqlNumericLiteral number
        && Math.abs((long) number.getValueAs(BigDecimal.class).scale()) > TokenLimits.MAX_DIGITS) {
      throw new QueryLimitException(
          "The number at %s has more than %d digits, once it is written out. Shorten it."
              .formatted(number.getParserPosition(), TokenLimits.MAX_DIGITS));
    } else if (node instanceof SqlNodeList list) {
      list.forEach(item -> visit(item, depth, copies));
    } else if (node instanceof SqlCall call) {
      if (call instanceof SqlSelect select && select.getGroup() != null) {
        checkGroupingSets(select.getGroup());
      }
      if (call.isA(Set.of(SqlKind.AND, SqlKind.OR))) {
        regroup(call);
      }
      for (int i = 0; i < call.operandCount(); i++) {
        visit(call.getOperandList().get(i), depth + 1, isCopied(call, i) ? 2 * copies : copies);
      }
    }
  }

  private static boolean isCopied(SqlCall call, int operand) {
    return (RowValues.areCompared(call) && call.isA(SqlKind.ORDER_COMPARISON))
        || (operand < call.operandCount() - 1
            && COPYING.contains(call.getOperator().getName().toUpperCase(Locale.ROOT)));
  }

  /** The parser nests a chain to the left. */
  private static void regroup(SqlCall chain) {
    List<SqlNode> terms = new ArrayList<>();
    SqlNode rest = chain;
    while (rest instanceof SqlCall link && link.getKind() == chain.getKind()) {
      terms.add(link.operand(1));
      rest = link.operand(0);
    }
    terms.add(rest);
    if (terms.size() > LONGEST_CHAIN) {
      SqlCall balanced = (SqlCall) balanced(chain, Lists.reverse(terms));
      chain.setOperand(0, balanced.operand(0));
      chain.setOperand(1, balanced.operand(1));
    }
  }

  private static SqlNode balanced(SqlCall chain, List<SqlNode> terms) {
    int half = terms.size() / 2;
    return half == 0
        ? terms.get(0)
        : chain
            .getOperator()
            .createCall(
                chain.getParserPosition(),
                balanced(chain, terms.subList(0, half)),
                balanced(chain, terms.subList(half, terms.size())));
  }

  private static void checkGroupingSets(SqlNodeList groupBy) {
    if (product(groupBy) > MAX_GROUPING_SETS) {
      throw new QueryLimitException(
          "A GROUP BY has more than %d grouping sets. Name those that you need in GROUPING SETS."
              .formatted(MAX_GROUPING_SETS));
    }
  }

  private static double groupingSets(SqlNode item) {
    if (!(item instanceof SqlCall call)) {
      return 1;
    }
    return switch (call.getKind()) {
      case CUBE -> Math.pow(2, call.operandCount());
      case ROLLUP -> call.operandCount() + 1;
      case GROUPING_SETS ->
          call.getOperandList().stream().mapToDouble(TreeLimits::groupingSets).sum();
      case ROW, GROUP_BY_DISTINCT -> product(call.getOperandList());
      default -> 1;
    };
  }

  private static double product(List<SqlNode> items) {
    return items.stream().mapToDouble(TreeLimits::groupingSets).reduce(1, (a, b) -> a * b);
  }
}
