package io.kylinmr.postgres.catalog;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import io.kylinmr.postgres.catalog.Values.Array;
import io.kylinmr.postgres.type.PgException;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts values between types, and to and from PostgreSQL's text. */
record Casts(Execution execution) {
  private static final Pattern ELEMENT =
      Pattern.compile(
          "\\G\\s*+(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"\\s*+|([^,\"{}\\\\]++))(?:,(?!$)|$)");
  private static final Pattern NEEDS_QUOTES = Pattern.compile("(?i)^$|^null$|[\\s,{}\"\\\\]");

  /** Gives them all one type. */
  List<Expr> unify(List<Expr> values) {
    PgType type = Types.known(common(values.stream().map(Expr::type).toList()));
    return values.stream().map(value -> cast(value, type)).toList();
  }

  static PgType common(List<PgType> types) {
    return Types.common(types)
        .orElseThrow(
            () ->
                SqlState.DATATYPE_MISMATCH.error(
                    "The types %s do not match. Add a cast.",
                    types.stream().distinct().map(PgType::sqlName).collect(joining(" and "))));
  }

  Expr implicit(Expr value, PgType to) {
    if (!Types.isImplicit(value.type(), to)) {
      throw SqlState.DATATYPE_MISMATCH.error(
          "A value of the type %s stands where %s is needed. Add a cast.",
          value.type().sqlName(), to.sqlName());
    }
    return cast(value, to);
  }

  Expr cast(Expr value, PgType to) {
    PgType from = value.type();
    if (from == to) {
      return value;
    } else if (value instanceof Expr.Untyped parameter) {
      parameter.usedAs().accept(to);
      return new Expr.Constant(to, null);
    } else if (value instanceof Expr.Constant) {
      return new Expr.Constant(to, convert(value.get(), from, to));
    } else if (value instanceof Expr.Field field
        && from != PgType.UNKNOWN
        && Types.isImplicit(from, to)
        && (Types.isText(to) || Types.isInteger(to))) {
      // It stays a column, so that its index can be used.
      return new Expr.Field(to, field.cursor(), field.index());
    }
    return new Expr.Computed(to, () -> execution.budget.made(convert(value.get(), from, to)));
  }

  @Nullable Object convert(@Nullable Object value, PgType from, PgType to) {
    PgType element = Types.elementOf(to);
    if (value == null || from == to) {
      return value;
    } else if (Types.isText(to)) {
      String text = value instanceof Boolean ? value.toString() : text(value, from);
      return to == PgType.CHAR ? text.substring(0, Math.min(1, text.length())) : text;
    } else if (from == PgType.UNKNOWN || Types.isText(from)) {
      return parse((String) value, to);
    } else if (value instanceof Array array && element != null) {
      PgType own = requireNonNullElse(Types.elementOf(from), PgType.INT4);
      Array items = Array.of(array.items().stream().map(item -> convert(item, own, element)));
      return new Array(items.items(), array.first());
    } else if (value instanceof Boolean flag && to == PgType.INT4) {
      return flag ? 1L : 0L;
    } else if (value instanceof Long number && to == PgType.BOOL) {
      return number != 0;
    } else if (value instanceof Long number && Types.isInteger(to)) {
      return Values.fit(number, to);
    } else if (value instanceof Number && Types.isFractional(to)) {
      return new BigDecimal(value.toString());
    } else if (value instanceof BigDecimal number && Types.isInteger(to)) {
      return parse(number.setScale(0, RoundingMode.HALF_UP).toPlainString(), to);
    }
    throw unsupported(from, to);
  }

  static PgException unsupported(PgType from, PgType to) {
    return SqlState.FEATURE_NOT_SUPPORTED.error(
        "A catalog query cannot cast %s to %s. Do that in the client.",
        from.sqlName(), to.sqlName());
  }

  private Object parse(String text, PgType type) {
    String bare = text.strip();
    PgType element = Types.elementOf(type);
    if (element != null) {
      execution.budget.step();
      Stream<@Nullable String> items =
          type.element() == null
              ? Splitter.on(' ').omitEmptyStrings().splitToStream(bare)
              : elementsOf(bare, type).stream();
      Array array = Array.of(items.map(item -> convert(item, PgType.UNKNOWN, element)));
      return new Array(array.items(), type.element() == null ? 0 : 1);
    } else if (Types.isInteger(type) && bare.matches("[+-]?\\d+")) {
      Long number = Longs.tryParse(bare.replace("+", ""));
      if (number == null) {
        throw Values.outOfRange(type);
      }
      return Values.fit(number, type);
    } else if (Types.isOid(type) && type != PgType.OID) {
      return execution.names.require(bare, type);
    } else if (Types.isFractional(type)) {
      return Values.decimal(text);
    } else if (type == PgType.BOOL && bare.matches("(?i)t|true|y|yes|on|1|f|false|n|no|off|0")) {
      return bare.matches("(?i)[ty1].*|on");
    } else if (type == PgType.BOOL || Types.isInteger(type)) {
      throw Values.invalid(text, type);
    }
    throw unsupported(PgType.TEXT, type);
  }

  private static List<@Nullable String> elementsOf(String text, PgType type) {
    if (!text.startsWith("{") || !text.endsWith("}")) {
      throw Values.invalid(text, type);
    }
    String inside = text.substring(1, text.length() - 1).strip();
    List<@Nullable String> items = new ArrayList<>();
    Matcher item = ELEMENT.matcher(inside);
    for (int end = 0; end < inside.length(); end = item.end()) {
      if (!item.find()) {
        throw Values.invalid(text, type);
      } else if (item.group(1) != null) {
        items.add(item.group(1).replaceAll("\\\\(.)", "$1"));
      } else {
        items.add(item.group(2).strip().equalsIgnoreCase("null") ? null : item.group(2).strip());
      }
    }
    return items;
  }

  String text(Object value, PgType type) {
    if (value instanceof Array array) {
      PgType element = requireNonNullElse(Types.elementOf(type), PgType.INT4);
      Stream<String> items =
          array.items().stream().map(item -> item == null ? "NULL" : quoted(text(item, element)));
      if (type == PgType.RECORD) {
        return "(" + execution.budget.join(items, ",") + ")";
      }
      return type.element() == null
          ? execution.budget.join(items, " ")
          : "{" + execution.budget.join(items, ",") + "}";
    } else if (value instanceof Boolean flag) {
      return flag ? "t" : "f";
    } else if (value instanceof BigDecimal number) {
      return (type == PgType.NUMERIC ? number : number.stripTrailingZeros()).toPlainString();
    } else if (Types.isOid(type) && type != PgType.OID) {
      return execution.names.nameOf((Long) value, type);
    }
    return value.toString();
  }

  private static String quoted(String item) {
    return NEEDS_QUOTES.matcher(item).find()
        ? '"' + item.replace("\\", "\\\\").replace("\"", "\\\"") + '"'
        : item;
  }
}
