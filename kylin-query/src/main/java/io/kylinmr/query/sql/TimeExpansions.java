package io.kylinmr.query.sql;

import static io.kylinmr.query.sql.Expansions.fixed;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import io.kylinmr.query.api.InvalidQueryException;
import io.kylinmr.query.api.InvalidQueryException.Kind;
import io.kylinmr.query.format.TimeTemplate;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Hive's and PostgreSQL's functions of time, and their arithmetic on dates. */
final class TimeExpansions {
  static final ImmutableMap<String, Expansions.Rule> RULES =
      ImmutableMap.<String, Expansions.Rule>builder()
          .put("+", TimeExpansions::plus)
          .put("-", TimeExpansions::minus)
          .put("NOW", fixed(0, "CURRENT_TIMESTAMP"))
          .put("DAY", fixed(1, "DAYOFMONTH($1)"))
          .put("WEEKOFYEAR", fixed(1, "WEEK($1)"))
          .put("DATE", call -> call.taking(1, 1).day(1))
          .put("TO_DATE", call -> call.taking(1, 2).count() == 1 ? call.day(1) : read(call, "DATE"))
          .put("TO_TIMESTAMP", call -> timestamp(call.taking(1, 2)))
          .put("TO_CHAR", call -> written(call.taking(2, 2)))
          .put("DATEDIFF", call -> daysBetween(call.taking(2, 2)))
          .put("DATE_ADD", call -> moved(call.taking(2, 2), "+"))
          .put("DATE_SUB", call -> moved(call.taking(2, 2), "-"))
          .put("DATE_TRUNC", call -> truncated(call.taking(2, 2)))
          .put("DATE_PART", call -> part(call.taking(2, 2)))
          .put(
              "LAST_DAY",
              call ->
                  call.count() == 1 && call.isText(1)
                      ? "LAST_DAY(%s)".formatted(call.day(1))
                      : null)
          .put("EXTRACT", call -> ofText(call, 2, "EXTRACT(%s FROM %s)"))
          .put("TIMESTAMPADD", call -> ofText(call, 3, "TIMESTAMPADD(%s, $2, %s)"))
          .put("TIMESTAMPDIFF", TimeExpansions::difference)
          .buildOrThrow();

  private static final Map<String, String> OTHER_SPELLINGS =
      Map.of(
          "CENTURIE",
          "CENTURY",
          "MILLENNIA",
          "MILLENNIUM",
          "MON",
          "MONTH",
          "MIN",
          "MINUTE",
          "SEC",
          "SECOND");

  private static final Set<String> WHOLE_PARTS =
      Set.of(
          "MILLENNIUM",
          "CENTURY",
          "DECADE",
          "YEAR",
          "ISOYEAR",
          "QUARTER",
          "MONTH",
          "WEEK",
          "DAY",
          "DOY",
          "ISODOW",
          "HOUR",
          "MINUTE",
          "MILLISECOND",
          "MICROSECOND");

  private TimeExpansions() {}

  private static @Nullable String plus(TypedCall call) {
    if (call.count() != 2) {
      return null;
    } else if (call.isText(1) && call.isText(2)) {
      return "$1 || $2";
    } else if (call.isWhole(1) && call.isDate(2)) {
      return "$2 + " + days(call, 1);
    }
    return (call.isDate(1) && call.isWhole(2)) || (call.isText(1) && call.isInterval(2))
        ? moved(call, "+")
        : null;
  }

  private static @Nullable String minus(TypedCall call) {
    if (call.count() != 2) {
      return null;
    } else if ((call.isDate(1) && call.isWhole(2)) || (call.isText(1) && call.isInterval(2))) {
      return moved(call, "-");
    } else if (!isTime(call, 1) || !isTime(call, 2) || (call.isText(1) && call.isText(2))) {
      return null;
    }
    return call.isTimestamp(1) || call.isTimestamp(2)
        ? "(CAST($1 AS TIMESTAMP) - CAST($2 AS TIMESTAMP)) DAY TO SECOND"
        : daysBetween(call);
  }

  private static boolean isTime(TypedCall call, int operand) {
    return call.isDate(operand) || call.isTimestamp(operand) || call.literal(operand) != null;
  }

  private static String daysBetween(TypedCall call) {
    return "TIMESTAMPDIFF(DAY, %s, %s)".formatted(call.day(2), call.day(1));
  }

  private static String moved(TypedCall call, String sign) {
    return call.isInterval(2) ? call.time(1) + sign + "$2" : call.day(1) + sign + days(call, 2);
  }

  /** A constant becomes the literal that it means, so that the two spellings match. */
  private static String days(TypedCall call, int operand) {
    if (call.isNull(operand)) {
      return "INTERVAL (CAST(NULL AS INTEGER)) DAY";
    } else if (!call.isWhole(operand)) {
      throw call.mismatch();
    }
    return call.operand(operand) instanceof SqlNumericLiteral count && count.toValue().length() < 9
        ? "INTERVAL '%s' DAY".formatted(count.toValue())
        : "INTERVAL ($%d) DAY".formatted(operand);
  }

  private static @Nullable String ofText(TypedCall call, int time, String sql) {
    return call.count() == time && call.isText(time)
        ? sql.formatted(SqlAllowlist.nameOf(call.operand(1)), call.time(time))
        : null;
  }

  private static @Nullable String difference(TypedCall call) {
    return call.count() == 3 && (call.isText(2) || call.isText(3))
        ? "TIMESTAMPDIFF(%s, %s, %s)"
            .formatted(SqlAllowlist.nameOf(call.operand(1)), call.time(2), call.time(3))
        : null;
  }

  /** It starts from FLOOR or EXTRACT, by which the planner knows the days that are asked about. */
  private static String truncated(TypedCall call) {
    String unit = unitOf(call);
    String time = call.time(2);
    String years = "TIMESTAMP '%d-01-01' + INTERVAL ((EXTRACT(%s FROM %s) - %d) * %d) YEAR";
    if (!isTime(call, 2) && !call.isText(2) && !call.isNull(2)) {
      throw call.mismatch();
    }
    return switch (unit) {
      case "MILLENNIUM" -> years.formatted(2001, unit, time, 3, 1000);
      case "CENTURY" -> years.formatted(2001, unit, time, 21, 100);
      case "DECADE" -> years.formatted(2000, unit, time, 200, 10);
      case "YEAR", "QUARTER", "MONTH", "DAY" ->
          "CAST(FLOOR(%s TO %s) AS TIMESTAMP)".formatted(time, unit);
      case "WEEK" ->
          "CAST(FLOOR((FLOOR(%s TO DAY) - INTERVAL '1' DAY) TO WEEK) + INTERVAL '1' DAY AS TIMESTAMP)"
              .formatted(time);
      case "HOUR", "MINUTE", "SECOND" -> "FLOOR(CAST(%s AS TIMESTAMP) TO %s)".formatted(time, unit);
      case "MILLISECOND", "MICROSECOND" -> "CAST(%s AS TIMESTAMP)".formatted(time);
      default -> throw noUnit(call);
    };
  }

  /** A decimal divides as PostgreSQL's double does, and is also written with no point. */
  private static String part(TypedCall call) {
    String unit = unitOf(call);
    String time =
        call.isDate(2) && unit.endsWith("SECOND") ? "CAST($2 AS TIMESTAMP)" : call.time(2);
    boolean interval = call.isInterval(2);
    String millis =
        interval
            ? "MOD(EXTRACT(EPOCH FROM $2 * 1000), 60000)"
            : "EXTRACT(MILLISECOND FROM %s)".formatted(time);
    if (unit.equals("SECOND")) {
      return "CAST(%s * 0.001 AS DECIMAL(19, 3))".formatted(millis);
    } else if (unit.equals("EPOCH") && !SqlTypeUtil.isDate(call.type(2))) {
      return "CAST(EXTRACT(EPOCH FROM %s) + MOD(%s, 1000) * 0.001 AS DECIMAL(19, 3))"
          .formatted(time, millis);
    } else if (!WHOLE_PARTS.contains(unit) && !unit.equals("DOW") && !unit.equals("EPOCH")) {
      throw noUnit(call);
    }
    return "CAST(EXTRACT(%s FROM %s)%s AS DECIMAL(19, 0))"
        .formatted(unit, time, unit.equals("DOW") ? " - 1" : "");
  }

  private static String timestamp(TypedCall call) {
    if (call.count() == 2) {
      return read(call, "TIMESTAMP");
    }
    return SqlTypeUtil.isNumeric(call.type(1))
        ? "TIMESTAMP '1970-01-01' + INTERVAL '0.001' SECOND * ROUND(CAST($1 AS DECIMAL(20, 6)) * 1000)"
        : "CAST($1 AS TIMESTAMP)";
  }

  /** Constants are read now, so that Hive can be given them, and no code is made for each. */
  private static String read(TypedCall call, String type) {
    String text = call.literal(1);
    String template = call.literal(2);
    if (text != null && template != null) {
      try {
        return "%s '%s'".formatted(type, TimeTemplate.of(template).read(text));
      } catch (InvalidQueryException e) {
        // It may sit in a branch that no row takes; if one does, it fails then.
      }
    }
    return "CAST(TO_TIMESTAMP_BY_TEMPLATE($1, $2) AS %s)".formatted(type);
  }

  private static String written(TypedCall call) {
    if (SqlTypeUtil.isNumeric(call.type(1))) {
      return "TO_CHAR_OF_NUMBER($1, $2)";
    }
    // An empty template gives NULL.
    return "TO_CHAR_OF_TIME(CAST($1 AS TIMESTAMP), %s)"
        .formatted(
            Strings.isNullOrEmpty(call.literal(2)) ? "NULLIF(CAST($2 AS VARCHAR), '')" : "$2");
  }

  private static String unitOf(TypedCall call) {
    String written = call.literal(1);
    // SQLAlchemy casts each parameter of text to VARCHAR.
    if (call.operand(1) instanceof SqlCall cast
        && cast.getKind() == SqlKind.CAST
        && cast.operand(0) instanceof SqlCharStringLiteral text
        && call.isText(1)
        && call.type(1).getPrecision() < 0) {
      written = text.getValueAs(String.class);
    }
    if (written == null) {
      throw noUnit(call);
    }
    String unit = Ascii.toUpperCase(written).replaceFirst("S$", "");
    return OTHER_SPELLINGS.getOrDefault(unit, unit);
  }

  private static InvalidQueryException noUnit(TypedCall call) {
    return call.error(
        Kind.BAD_VALUE,
        "%1$s needs a unit of time first, as in %1$s('month', x).".formatted(call.name()));
  }
}
