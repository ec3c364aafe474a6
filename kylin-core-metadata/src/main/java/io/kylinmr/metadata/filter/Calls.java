package io.kylinmr.metadata.filter;

import static io.kylinmr.metadata.filter.Family.BINARY;
import static io.kylinmr.metadata.filter.Family.BOOLEAN;
import static io.kylinmr.metadata.filter.Family.COMPLEX;
import static io.kylinmr.metadata.filter.Family.DATE;
import static io.kylinmr.metadata.filter.Family.DOUBLE;
import static io.kylinmr.metadata.filter.Family.INTEGER;
import static io.kylinmr.metadata.filter.Family.NULL;
import static io.kylinmr.metadata.filter.Family.TEXT;
import static io.kylinmr.metadata.filter.Family.TIMESTAMP;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.Expression.Call;
import io.kylinmr.metadata.filter.Expression.Text;
import io.kylinmr.metadata.type.DataType;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The operators and functions that a filter may use, and their types. Each works on one row's
 * values, and none loads a class, reads a file or draws a random number.
 */
final class Calls {
  /** By the type of their result. Those under NULL have the type of their operands. */
  private static final Map<Family, Set<String>> QUERY_FUNCTIONS =
      Map.of(
          NULL, names("if coalesce nullif greatest least abs ceil ceiling floor mod round sign"),
          INTEGER,
              names(
                  """
                  char_length character_length instr length octet_length
                  dayofmonth dayofweek hour minute month quarter second year"""),
          DOUBLE,
              names(
                  """
                  acos asin atan cbrt cos degrees exp ln log10 log2 pi pow power radians sin sqrt
                  tan"""),
          TEXT,
              names(
                  "concat concat_ws lower ltrim replace reverse rtrim substr substring trim upper"),
          DATE, names("last_day"));

  private static final Map<Family, Set<String>> HIVE_ONLY_FUNCTIONS =
      Map.of(
          NULL, names("bround negative pmod positive trunc"),
          BOOLEAN,
              names(
                  """
                  array_contains isfalse isnotfalse isnotnull isnottrue isnull istrue like likeall
                  likeany regexp rlike"""),
          INTEGER,
              names(
                  """
                  ascii crc32 datediff factorial field find_in_set hash levenshtein locate
                  murmur_hash shiftleft shiftright shiftrightunsigned size to_unix_timestamp
                  unix_timestamp weekofyear width_bucket"""),
          DOUBLE, names("e log months_between"),
          TEXT,
              names(
                  """
                  add_months base64 bin chr conv date_format decode elt format_number from_unixtime
                  get_json_object hex initcap lpad md5 next_day parse_url regexp_extract
                  regexp_replace repeat rpad sha sha1 sha2 soundex space substring_index
                  translate"""),
          BINARY, names("encode unbase64 unhex"),
          DATE, names("date_add date_sub to_date"),
          TIMESTAMP,
              names(
                  """
                  floor_day floor_hour floor_minute floor_month floor_quarter floor_second
                  floor_week floor_year from_utc_timestamp to_utc_timestamp"""),
          COMPLEX, names("array map named_struct split str_to_map struct"));

  private static final Map<String, String> SYNONYMS =
      Map.of("DAY", "DAYOFMONTH", "LCASE", "LOWER", "UCASE", "UPPER", "NVL", "COALESCE");
  private static final Set<String> CASTS =
      names("bigint boolean date decimal double float int smallint string timestamp tinyint");
  private static final Set<String> TIME_FUNCTIONS =
      names("dayofmonth dayofweek hour last_day minute month quarter second year");
  private static final Set<String> AGGREGATES = names("avg count max min sum");
  private static final Set<String> HIVE_OPERATORS = names("div & | ^");

  private Calls() {}

  private static Set<String> names(String list) {
    return Set.copyOf(
        Splitter.on(CharMatcher.whitespace()).splitToList(list.toUpperCase(Locale.ROOT)));
  }

  /** A call that queries have too, unless an operand is a value that only Hive can make. */
  static Call of(String name, String form, List<Expression> operands, Family type) {
    boolean hiveOnly =
        operands.stream()
            .anyMatch(
                operand ->
                    operand instanceof Call call
                        && call.hiveOnly()
                        && (call.type() == COMPLEX || call.type() == Family.INTERVAL));
    return new Call(name, form, operands, type, hiveOnly);
  }

  static Call condition(String name, String form, List<Expression> operands) {
    return of(name, "(" + form + ")", operands, BOOLEAN);
  }

  /** Joins terms with AND or OR. */
  static Call junction(String word, List<Expression> terms) {
    return condition(word, marks(terms.size(), " " + word + " "), terms);
  }

  static Call comparison(String name, String form, List<Expression> operands) {
    if (operands.stream().anyMatch(operand -> operand.type().isTime())
        && operands.stream().anyMatch(operand -> operand.type().isNumber())) {
      throw new InvalidInputException(
          "compares a date or a timestamp with a number. Write a date as '2024-02-01'.");
    }
    return condition(name, form, operands);
  }

  static String marks(int count, String between) {
    return String.join(between, Collections.nCopies(count, "?"));
  }

  static Call function(String written, List<Expression> operands) {
    String upper = written.toUpperCase(Locale.ROOT);
    String name = SYNONYMS.getOrDefault(upper, upper);
    if (CASTS.contains(name) && operands.size() == 1) {
      return cast(operands.get(0), name);
    } else if (AGGREGATES.contains(name)) {
      throw aggregates();
    }
    Optional<Family> ofQueries = resultIn(QUERY_FUNCTIONS, name);
    Family type =
        ofQueries
            .or(() -> resultIn(HIVE_ONLY_FUNCTIONS, name))
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "calls %s, which is not one of the built-in functions that a filter may use. Use a view."
                            .formatted(written)));
    if (type == NULL) {
      type = typeOfOperands(name, operands);
    }
    String list = "(" + marks(operands.size(), ", ") + ")";
    return ofQueries.isPresent() && queriesTake(name, operands)
        ? of(name, name + list, operands, type)
        : new Call(name, "`" + name + "`" + list, operands, type, true);
  }

  /** Only Hive trims by a second operand, takes text for a time, and chooses between the two. */
  private static boolean queriesTake(String name, List<Expression> operands) {
    if (name.matches("IF|GREATEST|LEAST")) {
      List<Family> types =
          operands.stream().skip(name.equals("IF") ? 1 : 0).map(Expression::type).toList();
      // Hive's GREATEST of text and a number is a double, so only its IF gives text for those.
      return !types.contains(TEXT)
          || types.stream().noneMatch(it -> it.isTime() || (it.isNumber() && name.equals("IF")));
    }
    return name.endsWith("TRIM")
        ? operands.size() < 2
        : !TIME_FUNCTIONS.contains(name) || Family.widest(operands) != TEXT;
  }

  private static Optional<Family> resultIn(Map<Family, Set<String>> table, String name) {
    return table.entrySet().stream()
        .filter(entry -> entry.getValue().contains(name))
        .map(Map.Entry::getKey)
        .findAny();
  }

  private static Family typeOfOperands(String name, List<Expression> operands) {
    Family widest = Family.widest(operands);
    return switch (name) {
      case "IF" -> Family.widest(operands.stream().skip(1).toList());
      case "COALESCE", "NULLIF", "GREATEST", "LEAST", "TRUNC" -> widest;
      default -> widest == TEXT ? DOUBLE : widest;
    };
  }

  static Call operator(String sign, Expression left, Expression right) {
    List<Expression> both = List.of(left, right);
    String form = "(? " + sign + " ?)";
    if (HIVE_OPERATORS.contains(sign)) {
      return new Call(sign, form, both, INTEGER, true);
    } else if (sign.equals("-") && left.type().isTime() && right.type().isTime()) {
      return new Call(sign, form, both, Family.INTERVAL, true);
    }
    return of(sign, form, both, sign.equals("||") ? TEXT : typeOfOperands(sign, both));
  }

  /** In Hive's spelling a backslash escapes a wildcard, and is itself anywhere else. */
  static Call like(Expression value, Expression pattern) {
    if (pattern instanceof Text text && text.value().matches("(?s).*\\\\[%_].*")) {
      String escaped = text.value().replaceAll("\\\\(?![%_])", "\\\\\\\\");
      return condition(
          "LIKE",
          "? LIKE ? ESCAPE ?",
          List.of(value, new Text(escaped, text.doubledQuote()), new Text("\\", false)));
    }
    return condition("LIKE", "? LIKE ?", List.of(value, pattern));
  }

  /** {@code type} is in upper case, with any sizes. */
  static Call cast(Expression value, String type) {
    String target = type.equals("STRING") ? "VARCHAR" : type.equals("BINARY") ? "VARBINARY" : type;
    String form = "CAST(? AS " + target + ")";
    Family family = familyOf(type);
    return value.type() == BOOLEAN && family.isNumber()
        ? new Call("CAST", form, List.of(value), family, true)
        : of("CAST", form, List.of(value), family);
  }

  static Family familyOf(String type) {
    try {
      return Family.of(DataType.parse(type));
    } catch (InvalidInputException e) {
      throw new InvalidInputException("has a CAST that cannot be: " + e.getMessage(), e);
    }
  }

  static Call element(Expression collection, Expression key) {
    if (collection.type() != COMPLEX) {
      throw new InvalidInputException("has [ ] after something that is no array or map.");
    }
    boolean listed = collection instanceof Call call && call.name().matches("ARRAY|MAP");
    List<Expression> values = collection.operands();
    Family type = !listed ? TEXT : values.isEmpty() ? NULL : values.get(values.size() - 1).type();
    if (listed && type.isNumber()) {
      type = Family.widest(values.stream().filter(value -> value.type().isNumber()).toList());
    }
    return new Call("[]", "?[?]", List.of(collection, key), type, true);
  }

  static InvalidInputException aggregates() {
    return new InvalidInputException(
        "aggregates rows, but may look at only one at a time. Use a view.");
  }
}
