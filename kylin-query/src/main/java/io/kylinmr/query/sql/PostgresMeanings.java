package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableMap;
import io.kylinmr.query.api.PostgresDialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.fun.SqlLikeOperator;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.util.SqlShuttle;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a query of PostgreSQL's dialect wherever the same words mean something else in ours.
 * Such a call gets another name, so that the SQL of {@link Expansions} keeps our meaning.
 */
final class PostgresMeanings extends SqlShuttle {
  private static final String PREFIX = "POSTGRESQL'S ";

  /** The quotient alone falls just short of 3 for 10 and 1000. */
  private static final String LOG =
      "CASE WHEN POWER($1, RINT(%1$s)) = $2 THEN RINT(%1$s) ELSE %1$s END"
          .formatted("LN($2) / LN($1)");

  /** The parts of a regular expression in which a parenthesis opens no group. */
  private static final Pattern NO_GROUP =
      Pattern.compile("(?s)\\\\.|\\(\\?|\\[\\^?+]?+(?:\\\\.|\\[:\\w++:]|[^]])*+]?");

  static final ImmutableMap<String, Expansions.Rule> RULES =
      ImmutableMap.<String, Expansions.Rule>builder()
          .put(PREFIX + "/", PostgresNumerics::divide)
          .put(PREFIX + "EXTRACT", call -> "DATE_PART($1, $2)")
          .put(PREFIX + "LOG", call -> call.taking(1, 2).count() == 1 ? "LOG10($1)" : LOG)
          .put(PREFIX + "GREATEST", call -> ignoringNulls(call, "GREATEST"))
          .put(PREFIX + "LEAST", call -> ignoringNulls(call, "LEAST"))
          .put(PREFIX + "CONCAT", call -> "CONCAT_WS('', %s)".formatted(texts(call)))
          .put(PREFIX + "CONCAT_WS", call -> "CONCAT_WS(%s)".formatted(texts(call)))
          .put(
              PREFIX + "SUBSTR",
              call ->
                  call.taking(2, 3).count() == 2 ? "SUBSTRING($1, $2)" : "SUBSTRING($1, $2, $3)")
          .put(PREFIX + "SUBSTRING", PostgresMeanings::substring)
          .put(PREFIX + "||", call -> spelled(call, 1) + " || " + spelled(call, 2))
          .put(PREFIX + "LEFT", call -> side(call, "LEFT"))
          .put(PREFIX + "RIGHT", call -> side(call, "RIGHT"))
          .put(PREFIX + "FLOOR", call -> rounded(call, "FLOOR"))
          .put(PREFIX + "CEIL", call -> rounded(call, "CEIL"))
          .put(PREFIX + "TRUNC", call -> rounded(call, "TRUNC"))
          .put(PREFIX + "ROUND", call -> rounded(call, "ROUND"))
          .put(PREFIX + "SIGN", call -> rounded(call, "SIGN"))
          .buildOrThrow();

  private final String database;

  private PostgresMeanings(String database) {
    this.database = database;
  }

  static SqlNode of(SqlNode query, PostgresDialect dialect) {
    return requireNonNull(query.accept(new PostgresMeanings(dialect.database())));
  }

  @Override
  public SqlNode visit(SqlIdentifier column) {
    return withoutDatabase(column, 4);
  }

  @Override
  public @Nullable SqlNode visit(SqlCall written) {
    if (written instanceof SqlSelect select) {
      PostgresColumns.addAliases(select);
      select.setFrom(select.getFrom() == null ? null : tables(select.getFrom()));
    }
    SqlCall call = (SqlCall) requireNonNull(super.visit(written));
    SqlParserPos at = call.getParserPosition();
    String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
    if (name.matches("(NOT )?(LIKE|SIMILAR TO)") && call.getOperator() instanceof SqlLikeOperator) {
      return like(call);
    } else if (!RULES.containsKey(PREFIX + name)
        || (call.isA(Set.of(SqlKind.FLOOR, SqlKind.CEIL)) && call.operandCount() > 1)) {
      return call;
    }
    List<SqlNode> operands = new ArrayList<>(call.getOperandList());
    if (operands.stream().anyMatch(operand -> operand.getKind() == SqlKind.DYNAMIC_PARAM)) {
      // Calcite infers the type of a parameter that has no value yet only from its own operators.
      return call;
    } else if (call.getKind() == SqlKind.EXTRACT) {
      operands.set(0, SqlLiteral.createCharString(SqlAllowlist.nameOf(operands.get(0)), at));
    }
    return new SqlUnresolvedFunction(
            new SqlIdentifier(PREFIX + name, at),
            null,
            null,
            null,
            null,
            SqlFunctionCategory.USER_DEFINED_FUNCTION)
        .createCall(at, operands);
  }

  private SqlNode tables(SqlNode from) {
    if (from instanceof SqlJoin join) {
      join.setLeft(tables(join.getLeft()));
      join.setRight(tables(join.getRight()));
    } else if (from instanceof SqlCall aliased && aliased.getKind() == SqlKind.AS) {
      aliased.setOperand(0, tables(aliased.operand(0)));
    }
    return from instanceof SqlIdentifier table ? withoutDatabase(table, 3) : from;
  }

  private SqlIdentifier withoutDatabase(SqlIdentifier name, int parts) {
    return name.names.size() == parts && name.names.get(0).equalsIgnoreCase(database)
        ? name.getComponent(1, parts)
        : name;
  }

  /** A backslash is the escape unless another is named, and may stand before any character. */
  private static SqlNode like(SqlCall call) {
    SqlParserPos at = call.getParserPosition();
    String escape = call.operandCount() == 2 ? "\\" : textOf(call.operand(2));
    String pattern = textOf(call.operand(1));
    if (escape == null || escape.length() > 1) {
      return call;
    } else if (escape.isEmpty() || (pattern != null && !pattern.contains(escape))) {
      return call.getOperator().createCall(at, call.operand(0), call.operand(1));
    }
    // In SIMILAR TO, an escaped letter or digit is a class or a code, and is left to be refused.
    String needless = call.getKind() == SqlKind.SIMILAR ? "[.$,:;/@#&=!~ ]" : "(?s)[^%_]";
    SqlNode plain =
        pattern == null
            ? call.operand(1)
            : SqlLiteral.createCharString(
                Pattern.compile("(?s)" + Pattern.quote(escape) + "(.)")
                    .matcher(pattern)
                    .replaceAll(
                        found ->
                            found.group(1).matches(needless) && !found.group(1).equals(escape)
                                ? "$1"
                                : "$0"),
                at);
    return call.getOperator()
        .createCall(at, call.operand(0), plain, SqlLiteral.createCharString(escape, at));
  }

  private static @Nullable String textOf(SqlNode node) {
    return node instanceof SqlCharStringLiteral text ? text.getValueAs(String.class) : null;
  }

  private static String ignoringNulls(TypedCall call, String function) {
    List<String> given =
        operands(call).filter(i -> !call.isNull(i)).mapToObj(i -> likeTheOthers(call, i)).toList();
    String any = String.join(", ", given);
    return given.size() < 2
        ? (given.isEmpty() ? "$1" : any)
        : given.stream()
            .map(one -> "COALESCE(%s, %s)".formatted(one, any))
            .collect(joining(", ", function + "(", ")"));
  }

  /** Text in quotes takes the type of the other operands, or 3 would be greater than '10'. */
  private static String likeTheOthers(TypedCall call, int operand) {
    return operands(call)
        .filter(i -> call.literal(operand) != null && !call.isText(i) && !call.isNull(i))
        .mapToObj(call::type)
        .map(type -> SqlTypeUtil.isDecimal(type) ? "NUMERIC" : type.toString())
        .map(type -> "CAST($%d AS %s)".formatted(operand, type))
        .findFirst()
        .orElse("$" + operand);
  }

  private static String spelled(TypedCall call, int operand) {
    return "$" + operand + (SqlTypeUtil.isBoolean(call.type(operand)) ? "::text" : "");
  }

  /**
   * Text in place of the position is a regular expression, whose first group counts if it has one.
   */
  private static String substring(TypedCall call) {
    String regex = call.taking(2, 3).literal(2);
    if (regex != null && call.count() == 2) {
      boolean group = NO_GROUP.matcher(regex).replaceAll("").contains("(");
      return "REGEXP_SUBSTR($1, $2, 1, 1, '', %d)".formatted(group ? 1 : 0);
    } else if (operands(call).skip(1).anyMatch(call::isText)) {
      throw call.mismatch();
    }
    return call.count() == 2 ? "SUBSTRING($1, $2)" : "SUBSTRING($1, $2, $3)";
  }

  private static String texts(TypedCall call) {
    return operands(call)
        .mapToObj(
            i ->
                (SqlTypeUtil.isBoolean(call.type(i)) ? "LEFT($%d::text, 1)" : "$%d::text")
                    .formatted(i))
        .collect(joining(", "));
  }

  private static IntStream operands(TypedCall call) {
    return IntStream.rangeClosed(1, call.taking(1, Integer.MAX_VALUE).count());
  }

  /** A negative count is of the characters to leave out. */
  private static String side(TypedCall call, String function) {
    boolean plain = call.taking(2, 2).operand(2).toString().matches("\\d+");
    return function
        + (plain ? "($1, $2)" : "($1, CASE WHEN $2 < 0 THEN LENGTH($1) + $2 ELSE $2 END)");
  }

  /** Of an integer these give no integer, so that dividing them keeps the fraction. */
  private static String rounded(TypedCall call, String function) {
    String value =
        SqlTypeUtil.isIntType(call.taking(1, 2).type(1)) ? "CAST($1 AS DECIMAL(19, 0))" : "$1";
    if (call.count() == 2) {
      return "%s(%s, $2)".formatted(function, value);
    }
    return function.equals("ROUND") && SqlTypeUtil.isApproximateNumeric(call.type(1))
        ? PostgresNumerics.rounded(call)
        : "%s(%s)".formatted(function, value);
  }
}
