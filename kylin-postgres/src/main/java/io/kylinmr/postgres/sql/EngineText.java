package io.kylinmr.postgres.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.Ints;
import io.kylinmr.postgres.sql.Selects.Parameter;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A statement as the query engine takes it, with {@code ?} for each use of a parameter. The engine
 * types a value by its digits, so a parameter whose type would get lost that way is cast.
 */
final class EngineText {
  /** What the commas within a pair of brackets set apart. */
  private enum Items {
    OF_IN,
    /** Of ORDER BY or GROUP BY, where the engine takes a bare number for a column's place. */
    KEYS,
    OTHER
  }

  private static final int MAX_CHARACTERS = 4_000_000;
  private static final Set<String> BEFORE_COMPARED = Set.of("=", "<", ">", "between", "and");
  private static final Pattern WHOLE_CAST =
      Pattern.compile("(?i)::\\s*(?:integer|bigint|smallint|int[248]?)\\b");
  private static final Pattern ZONED_CAST =
      Pattern.compile(
          "(?i)[\\s)]*+(?:::|as\\b)\\s*+(?:pg_catalog\\.)?timestamp(?:tz|[\\s()\\d]++with\\s++time)\\b");
  private static final Set<String> TAKE_A_UNIT = Set.of("date_trunc", "date_part");
  private static final Set<String> BEFORE_KEY = Set.of("by", ",", "(", "rollup", "cube", "sets");
  private static final Set<PgType> EXACT =
      Set.of(PgType.INT2, PgType.INT4, PgType.INT8, PgType.OID, PgType.NUMERIC);
  private static final Set<String> BEFORE_COUNT = Set.of("limit", "offset", "first", "next");

  /** How far the text from an offset on lies behind the client's. */
  private final TreeMap<Integer, Integer> shifts = new TreeMap<>(Map.of(0, 0));

  private final StringBuilder text = new StringBuilder();
  private final List<Integer> numbers = new ArrayList<>();
  private final List<Integer> counts = new ArrayList<>();
  private final List<Integer> zoned = new ArrayList<>();
  private final List<@Nullable Object> values = new ArrayList<>();

  private long characters;
  private boolean digitsVary;

  static EngineText bound(String written, List<Parameter> parameters) {
    return new EngineText(written, parameters, false);
  }

  /**
   * With made-up values, for a statement that is only described. A parameter of the type UNKNOWN
   * gets a {@code ?} and no value; the others then get no ?.
   */
  static EngineText sampled(String written, List<PgType> types) {
    return new EngineText(written, types.stream().map(EngineText::sample).toList(), true);
  }

  private static Parameter sample(PgType type) {
    return new Parameter(
        type, type == PgType.NUMERIC ? BigDecimal.ONE : EXACT.contains(type) ? (Object) 1L : null);
  }

  private EngineText(String written, List<Parameter> parameters, boolean sampled) {
    String sql = written.indexOf("/*") == written.lastIndexOf("/*") ? written : blanked(written);
    boolean open = parameters.stream().anyMatch(one -> one.type() == PgType.UNKNOWN);
    int copied = 0;
    Lexer lexer = new Lexer(Stream.of("$", "E'", "e'").anyMatch(sql::contains) ? sql : "");
    Deque<Items> lists = new ArrayDeque<>();
    String before = "";
    boolean unit = false;
    for (Token token = lexer.next(); token.kind() != Token.Kind.END; ) {
      Token after = lexer.next();
      String replacement = null;
      int end = token.end();
      if (token.kind() == Token.Kind.PARAMETER && sampled && unit) {
        // The engine must know the unit before it can give any type.
        replacement = "'day'";
      } else if (token.kind() == Token.Kind.PARAMETER) {
        int number = Integer.parseInt(token.text()) - 1;
        boolean listed = lists.peek() == Items.OF_IN && before.matches("[(,]");
        boolean key = lists.peek() == Items.KEYS && BEFORE_KEY.contains(before);
        boolean compared =
            (listed || BEFORE_COMPARED.contains(before)) && !after.text().matches("[-+*/%|:]");
        replacement =
            BEFORE_COUNT.contains(before)
                ? count(parameters.get(number), number, before)
                : use(parameters.get(number), number, compared, key, open);
        if (ZONED_CAST.matcher(sql).region(end, sql.length()).lookingAt()) {
          zoned.add(number);
        }
        if (BEFORE_COUNT.contains(before) && after.is(":")) {
          // SQLAlchemy writes LIMIT $1::INTEGER.
          Matcher cast = WHOLE_CAST.matcher(sql).region(after.start(), sql.length());
          while (cast.lookingAt() && after.start() < cast.end()) {
            end = after.end();
            after = lexer.next();
          }
        }
      } else if (token.kind() == Token.Kind.STRING && sql.charAt(token.start()) != '\'') {
        replacement = "'" + token.text().replace("'", "''") + "'";
      } else if (token.is("(")) {
        boolean keys = lists.peek() == Items.KEYS && BEFORE_KEY.contains(before);
        lists.push(before.equals("in") ? Items.OF_IN : keys ? Items.KEYS : Items.OTHER);
      } else if (token.is(")")) {
        lists.poll();
      } else if (token.is("by") || token.is("select")) {
        lists.poll();
        lists.push(token.is("by") ? Items.KEYS : Items.OTHER);
      }
      if (replacement != null) {
        text.append(sql, copied, token.start()).append(replacement);
        copied = end;
        shifts.put(text.length(), text.length() - copied);
      }
      unit = token.is("(") && TAKE_A_UNIT.contains(before);
      before = token.is(token.text()) ? token.text() : "";
      token = after;
    }
    text.append(sql, copied, sql.length());
  }

  /** With spaces for its comments, since the engine would end a nested one too soon. */
  private static String blanked(String sql) {
    StringBuilder plain = new StringBuilder();
    Lexer lexer = new Lexer(sql);
    for (Token token = lexer.next(); token.kind() != Token.Kind.END; token = lexer.next()) {
      String gap = sql.substring(plain.length(), token.start());
      plain
          .append(CharMatcher.isNot('\n').replaceFrom(gap, ' '))
          .append(sql, token.start(), token.end());
    }
    return plain.toString();
  }

  String sql() {
    return text.toString();
  }

  /** For each {@code ?}. */
  List<@Nullable Object> values() {
    return values;
  }

  /** For each {@code ?}: its parameter, counted from 0. */
  List<Integer> numbers() {
    return numbers;
  }

  /** The parameters that give a count of rows, as in LIMIT. */
  List<Integer> counts() {
    return counts;
  }

  /** The parameters that are cast to {@code timestamptz}, which to the engine is a timestamp. */
  List<Integer> zoned() {
    return zoned;
  }

  /** Whether a decimal column may have other digits with other values of the parameters. */
  boolean digitsVary() {
    return digitsVary;
  }

  /** Where an offset of this text is in the client's. */
  int originOf(int offset) {
    return offset - requireNonNull(shifts.floorEntry(offset)).getValue();
  }

  /** The engine takes a count of rows only as digits. */
  private String count(Parameter parameter, int number, String keyword) {
    counts.add(number);
    if (parameter.value() == null) {
      return keyword.equals("offset") ? " 0 " : " " + Integer.MAX_VALUE + " ";
    }
    String digits = parameter.value().toString();
    if (!digits.matches("\\d{1,19}")) {
      throw SqlState.INVALID_PARAMETER_VALUE.error(
          "A count of rows must be a whole number of 0 or more.");
    }
    return " " + digits + " ";
  }

  private String use(Parameter parameter, int number, boolean compared, boolean key, boolean open) {
    if (open && parameter.type() != PgType.UNKNOWN) {
      return " CAST(NULL AS %s) ".formatted(typeOf(parameter));
    }
    numbers.add(number);
    if (open) {
      return "?";
    }
    Object value = parameter.value();
    values.add(value);
    characters += value instanceof String given ? given.length() : 0;
    if (characters > MAX_CHARACTERS) {
      throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
          "The parameters have over %d characters, counting each use. Shorten them.",
          MAX_CHARACTERS);
    }
    digitsVary |= !compared && EXACT.contains(parameter.type());
    String type = typeOf(parameter);
    boolean losesType =
        value == null
            || parameter.type() == PgType.INT8
            || (key && value instanceof Long)
            || (value instanceof BigDecimal exact && exact.scale() <= 0);
    return losesType && !compared ? " CAST(? AS %s) ".formatted(type) : "?";
  }

  private static String typeOf(Parameter parameter) {
    return switch (parameter.type()) {
      case BOOL -> "BOOLEAN";
      case INT2, INT4 -> "INTEGER";
      case INT8, OID -> "BIGINT";
      case FLOAT4, FLOAT8 -> "DOUBLE";
      case NUMERIC ->
          "DECIMAL(%s, 0)"
              .formatted(
                  parameter.value() instanceof BigDecimal exact
                      ? Ints.constrainToRange(exact.precision() - exact.scale(), 1, 38)
                      : 1);
      case DATE -> "DATE";
      case TIME -> "TIME";
      case TIMESTAMP, TIMESTAMPTZ -> "TIMESTAMP";
      case TEXT, VARCHAR, BPCHAR, NAME, CHAR -> "VARCHAR";
      default ->
          throw SqlState.FEATURE_NOT_SUPPORTED.error(
              "A query on cubes takes no parameter of the type %s. For a list, write IN ($1, $2).",
              parameter.type().sqlName());
    };
  }
}
