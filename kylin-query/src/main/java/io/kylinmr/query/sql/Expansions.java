package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Multiset;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.syntax.Parser;
import java.util.IdentityHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.util.SqlShuttle;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/**
 * Calls that stand for other SQL, as {@code DATEDIFF(a, b)} does for a TIMESTAMPDIFF. The query
 * keeps the call, so GROUP BY finds it as written; its type and its algebra are those of the
 * expansion. Planning, push-down and the build's formulas therefore never meet it.
 */
final class Expansions {
  /** Gives SQL in which $1 is the first operand, or null if the call is to stay as it is. */
  interface Rule {
    @Nullable String sqlOf(TypedCall call);
  }

  /** By the name of the function or operator. */
  static final ImmutableMap<String, Rule> RULES =
      ImmutableMap.<String, Rule>builder()
          .putAll(TimeExpansions.RULES)
          .putAll(TextExpansions.RULES)
          .putAll(PostgresMeanings.RULES)
          .put("CAST", CastExpansions::cast)
          .put("ROUND", CastExpansions::round)
          .put(OuterColumns.MARK.getName(), fixed(1, "$1"))
          .put("RANDOM", fixed(0, "RAND()"))
          .put(
              "TRUNC", call -> call.taking(1, 2).count() == 1 ? "TRUNCATE($1)" : "TRUNCATE($1, $2)")
          .buildOrThrow();

  private static final int MAX_COPIES = 64;

  /** {@code copies} is how often it has its most repeated part, once all are written out. */
  private record Expansion(SqlNode node, int copies) {}

  private final Validator validator;
  private final IdentityHashMap<SqlNode, Expansion> known = new IdentityHashMap<>();

  Expansions(Validator validator) {
    this.validator = validator;
  }

  static Rule fixed(int operands, String sql) {
    return optional(operands, sql);
  }

  /** Each %s is one of the operands after those that are required, or else its default. */
  static Rule optional(int required, String sql, String... defaults) {
    return call -> {
      int given = call.taking(required, required + defaults.length).count() - required;
      return sql.formatted(
          IntStream.range(0, defaults.length)
              .mapToObj(i -> i < given ? "$" + (required + i + 1) : defaults[i])
              .toArray());
    };
  }

  /** Null if the node has none. Its type has been derived. */
  @Nullable SqlNode of(SqlNode node, SqlValidatorScope scope) {
    if (known.containsKey(node)) {
      return known.get(node).node();
    }
    if (!(node instanceof SqlCall call)) {
      return null;
    }
    Rule rule = RULES.get(call.getOperator().getName().toUpperCase(Locale.ROOT));
    if (rule == null) {
      return null;
    }
    TypedCall typed = new TypedCall(call, scope);
    String sql = rule.sqlOf(typed);
    if (sql == null) {
      return null;
    }
    Expansion expansion = filledIn(sql, typed);
    try {
      validator.deriveType(scope, expansion.node());
    } catch (CalciteContextException e) {
      throw typed.mismatch();
    }
    known.put(call, expansion);
    return expansion.node();
  }

  private Expansion filledIn(String sql, TypedCall call) {
    Multiset<Integer> uses = HashMultiset.create();
    SqlShuttle filling =
        new SqlShuttle() {
          @Override
          public SqlNode visit(SqlDynamicParam operand) {
            int number = operand.getIndex() + 1;
            // An operand's own mistakes are found first.
            call.type(number);
            uses.add(number, copiesIn(call.operand(number)));
            return call.operand(number);
          }

          @Override
          public SqlNode visit(SqlLiteral literal) {
            return validator.resolveLiteral(literal);
          }
        };
    SqlNode template =
        Parser.expression(sql, SqlText.dialect(Map.of()), call.call().getParserPosition());
    SqlNode node = requireNonNull(validator.rewritten(template).accept(filling));
    int copies = uses.entrySet().stream().mapToInt(Multiset.Entry::getCount).max().orElse(1);
    if (copies > MAX_COPIES) {
      throw new QueryLimitException(
          "The query is too large once its nested calls of %s are written out. Name inner results in a subquery."
              .formatted(call.name()));
    }
    return new Expansion(node, copies);
  }

  private int copiesIn(SqlNode node) {
    Expansion expansion = known.get(node);
    return expansion != null
        ? expansion.copies()
        : SqlText.partsOf(node).stream().mapToInt(this::copiesIn).max().orElse(1);
  }
}
