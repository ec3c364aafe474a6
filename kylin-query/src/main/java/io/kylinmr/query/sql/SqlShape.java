package io.kylinmr.query.sql;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.avatica.util.Quoting;
import org.apache.calcite.sql.parser.SqlParser;
import org.jspecify.annotations.Nullable;

/**
 * A statement with the constants that it compares with taken out, as if it had been prepared.
 *
 * @param values for each {@code ?} of the text, in the forms that {@link Parameters} takes
 */
public record SqlShape(String text, List<@Nullable Object> values) {
  /** Longer statements are seldom sent twice, and their plans are large. */
  private static final int MAX_LENGTH = 20_000;

  private static final String DAY = "[12]\\d{3}-\\d\\d-\\d\\d";
  private static final String MOMENT = DAY + " \\d\\d:\\d\\d:\\d\\d(?:\\.\\d{1,3})?";
  private static final Pattern CONSTANT =
      Pattern.compile(
          String.join(
              "|",
              "(?<number>-?\\d{1,18}+(?:\\.\\d{1,18}+)?+)(?![\\w.]|\\s*::|\\s+(?:PRECEDING|FOLLOWING))",
              // Each way to write a day looks ahead for its own end.
              "(?:DATE\\s*'(?=.{10}')|\\{d\\s+'(?=.{10}'\\s*})|CAST\\s*\\(\\s*'(?=.{10}'\\s+AS\\s+DATE\\s*\\))"
                  + "|TO_DATE\\('(?=.{10}', ?'(?-i:YYYY-MM-DD)'\\))|'(?=.{10}'::DATE\\b))(?<day>"
                  + DAY
                  + ")'(?:::DATE\\b|(?<=TO_DATE\\(.{12}), ?'YYYY-MM-DD'\\))?",
              "'(?<text>(?:[^']++|'')*+)'",
              "TIMESTAMP\\s*'(?<moment>" + MOMENT + ")'"),
          Pattern.CASE_INSENSITIVE);
  private static final Pattern TIME_TEXT = Pattern.compile(DAY + "|" + MOMENT);
  private static final Pattern DIGITS = Pattern.compile("\\d{1,9}");

  /** The words after which a plan holds for only a moment, or that ask for no plan to run. */
  private static final Set<String> UNCACHED =
      Set.of(
          "EXPLAIN",
          "CURRENT_TIMESTAMP",
          "CURRENT_TIME",
          "LOCALTIMESTAMP",
          "LOCALTIME",
          "NOW",
          "CURTIME");

  /** Empty if the statement's plan is not worth keeping. */
  public static Optional<SqlShape> of(
      String sql, List<@Nullable Object> parameters, SqlParser.Config dialect) {
    // A plan keeps its first values.
    long length =
        sql.length()
            + parameters.stream()
                .mapToLong(value -> value instanceof String text ? text.length() : 0)
                .sum();
    // Other dialects, and texts with escapes, end their quotes by other rules.
    if (length > MAX_LENGTH || dialect.quoting() != Quoting.DOUBLE_QUOTE || sql.contains("\\'")) {
      return Optional.empty();
    }
    return new Scanner(sql, parameters).scan();
  }

  /**
   * For each value, all that validation can tell about it. Values of one kind get the same casts.
   */
  public List<String> kinds() {
    return values.stream().map(SqlShape::kindOf).toList();
  }

  /** Whether text could stand for a day, a moment or a number, and is surely read as such. */
  static boolean spellsAValue(String text) {
    return !kindOf(text).equals("text");
  }

  private static String kindOf(@Nullable Object value) {
    if (value instanceof Long whole) {
      return whole == whole.intValue() ? "int" : "bigint";
    } else if (value instanceof BigDecimal exact) {
      return "decimal %d %d".formatted(Math.max(exact.precision(), exact.scale()), exact.scale())
          + (exact.abs().compareTo(BigDecimal.ONE) < 0 ? " below 1" : "");
    } else if (value instanceof String text) {
      if (TIME_TEXT.matcher(text).matches() && timeOf(text) != null) {
        return "time text " + text.length();
      }
      return DIGITS.matcher(text).matches() ? "digits" : "text";
    } else if (value instanceof LocalDateTime time && Parameters.isFine(time.toLocalTime())) {
      return "finer than a millisecond";
    }
    return value == null ? "null" : value.getClass().getSimpleName();
  }

  /** Null if there is no such day or moment. */
  private static @Nullable Object timeOf(String text) {
    try {
      return text.contains(" ")
          ? LocalDateTime.parse(text.replace(' ', 'T'))
          : LocalDate.parse(text);
    } catch (DateTimeParseException e) {
      return null;
    }
  }

  /** Far quicker than Calcite's lexer, since it need only pass by quotes and comments. */
  private static final class Scanner {
    private final String sql;
    private final List<@Nullable Object> parameters;
    private final BitSet used = new BitSet();
    private final Matcher constant;
    private final StringBuilder text = new StringBuilder();
    private final List<@Nullable Object> values = new ArrayList<>();

    /** For each open parenthesis, whether it began the list of an IN. */
    private final Deque<Boolean> lists = new ArrayDeque<>();

    private String previous = "";
    private int at;
    private int marks;

    Scanner(String sql, List<@Nullable Object> parameters) {
      this.sql = sql;
      this.parameters = parameters;
      constant = CONSTANT.matcher(sql);
    }

    Optional<SqlShape> scan() {
      while (at < sql.length()) {
        if (Character.isWhitespace(sql.charAt(at))) {
          text.append(sql.charAt(at++));
        } else if (!(followsComparison() && takeConstant()) && !takeToken()) {
          return Optional.empty();
        }
      }
      return used.cardinality() < parameters.size()
          ? Optional.empty()
          : Optional.of(new SqlShape(text.toString(), Collections.unmodifiableList(values)));
    }

    private boolean followsComparison() {
      return switch (previous) {
        case "=", "<", ">", "BETWEEN", "AND" -> true;
        case "(", "," -> Boolean.TRUE.equals(lists.peek());
        default -> false;
      };
    }

    private boolean takeConstant() {
      Object value = constant.region(at, sql.length()).lookingAt() ? value() : null;
      if (value == null) {
        return false;
      }
      char first = Character.toUpperCase(sql.charAt(at));
      at =
          first == '{' || first == 'C'
              ? sql.indexOf(first == '{' ? '}' : ')', constant.end()) + 1
              : constant.end();
      values.add(value);
      text.append('?');
      previous = "?";
      return true;
    }

    private @Nullable Object value() {
      String number = constant.group("number");
      if (number != null) {
        return number.contains(".") ? (Object) new BigDecimal(number) : Long.valueOf(number);
      }
      String quoted = constant.group("text");
      return quoted != null
          ? quoted.replace("''", "'")
          : timeOf(
              Objects.requireNonNullElseGet(constant.group("day"), () -> constant.group("moment")));
    }

    /** False if the statement is not to be cached. */
    private boolean takeToken() {
      int start = at;
      char first = sql.charAt(at);
      at = endOfToken(first);
      String token = Ascii.toUpperCase(sql.substring(start, at));
      boolean numbered = first == '$' && token.matches("\\$[1-9]\\d{0,4}");
      text.append(numbered ? "?" : sql.substring(start, at));
      if (first == '(') {
        lists.push(previous.equals("IN"));
      } else if (first == ')') {
        lists.poll();
      } else if (first == '?' || numbered) {
        int index = numbered ? Integer.parseInt(token.substring(1)) - 1 : marks++;
        if (index >= parameters.size()) {
          return false;
        }
        used.set(index);
        values.add(parameters.get(index));
      }
      previous = token;
      // A function's name may be quoted.
      return !UNCACHED.contains(first == '"' ? token.replace("\"", "") : token);
    }

    private int endOfToken(char first) {
      if (first == '\'' || first == '"') {
        return after(String.valueOf(first), at + 1);
      } else if (sql.startsWith("/*", at)) {
        return after("*/", at + 2);
      } else if (sql.startsWith("--", at) || sql.startsWith("//", at)) {
        int end = CharMatcher.anyOf("\r\n").indexIn(sql, at);
        return end < 0 ? sql.length() : end;
      }
      int end = at;
      while (end < sql.length() && Character.isJavaIdentifierPart(sql.charAt(end))) {
        end++;
      }
      return Math.max(end, at + 1);
    }

    private int after(String closing, int from) {
      int found = sql.indexOf(closing, from);
      return found < 0 ? sql.length() : found + closing.length();
    }
  }
}
