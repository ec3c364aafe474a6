package io.kylinmr.postgres.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.TextNode;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.re2j.Matcher;
import io.kylinmr.postgres.catalog.Routine.Arguments;
import io.kylinmr.postgres.catalog.Values.Array;
import io.kylinmr.postgres.sql.SessionSettings;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import java.math.BigDecimal;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The operators and functions that are written in Java. The first form that fits is taken. */
final class Builtins {
  private final List<Routine> all = new ArrayList<>();

  private Builtins() {}

  static List<Routine> all() {
    Builtins builtins = new Builtins();
    builtins.logic();
    builtins.numbers();
    builtins.text();
    builtins.patterns();
    builtins.arrays();
    builtins.aggregates();
    builtins.session();
    return builtins.all;
  }

  private void add(String signature, Function<Arguments, @Nullable Object> body) {
    all.addAll(Routine.of(signature, (execution, arguments) -> body));
  }

  private void logic() {
    Map.<String, IntPredicate>of(
            "=",
            c -> c == 0,
            "<>",
            c -> c != 0,
            "<",
            c -> c < 0,
            "<=",
            c -> c <= 0,
            ">",
            c -> c > 0,
            ">=",
            c -> c >= 0)
        .forEach((name, test) -> add(name + "(T, T) bool", a -> test.test(compare(a, 0, 1))));
    add("NOT(bool) bool", a -> !(Boolean) a.get(0));
    add("lax IS NULL(any) bool", a -> a.values().get(0) == null);
    add("lax IS(T, T) bool", a -> compare(a, 0, 1) == 0);
    add(
        "lax BETWEEN(T, T, T) bool",
        a -> {
          boolean outside =
              a.values().get(0) != null
                  && ((a.values().get(1) != null && compare(a, 0, 1) < 0) || compare(a, 0, 2) > 0);
          return (!outside && a.values().contains(null)) ? null : !outside;
        });
    add("lax nullif(T, T) T", a -> compare(a, 0, 1) == 0 ? null : a.values().get(0));
    add(
        "lax greatest(T...) T",
        a -> present(a.values().stream()).max(Values::compare).orElse(null));
    add("lax least(T...) T", a -> present(a.values().stream()).min(Values::compare).orElse(null));
  }

  private void numbers() {
    arithmetic("+", Math::addExact, BigDecimal::add);
    arithmetic("-", Math::subtractExact, BigDecimal::subtract);
    arithmetic("*", Math::multiplyExact, BigDecimal::multiply);
    add(
        "-(N) N",
        a ->
            a.get(0) instanceof BigDecimal it
                ? it.negate()
                : (Object) Math.negateExact(a.number(0)));
    for (String type : List.of("int4", "int8")) {
      String two = "(%1$s, %1$s) %1$s".formatted(type);
      add(
          "/" + two,
          a -> divisor(a) == -1 ? Math.negateExact(a.number(0)) : a.number(0) / divisor(a));
      add("%, mod" + two, a -> a.number(0) % divisor(a));
      add("&" + two, a -> a.number(0) & a.number(1));
      add("|" + two, a -> a.number(0) | a.number(1));
      add(">>" + two, a -> a.number(0) >> a.number(1));
      add("<<" + two, a -> a.number(0) << a.number(1));
      add("abs(%1$s) %1$s".formatted(type), a -> Math.absExact(a.number(0)));
      add(
          "generate_series(%1$s, %1$s) setof %1$s".formatted(type),
          a -> series(a, a.number(0), a.number(1)));
    }
  }

  private void arithmetic(String name, LongBinaryOperator whole, BinaryOperator<BigDecimal> exact) {
    add(
        name + "(N, N) N",
        a ->
            a.get(0) instanceof BigDecimal left
                ? Values.bounded(exact.apply(left, (BigDecimal) a.get(1)))
                : (Object) whole.applyAsLong(a.number(0), a.number(1)));
  }

  private static long divisor(Arguments a) {
    if (a.number(1) == 0) {
      throw SqlState.DIVISION_BY_ZERO.error(
          "The query divides by zero. Guard against it with CASE.");
    }
    return a.number(1);
  }

  private void text() {
    add("||(text, text) text", a -> a.text(0) + a.text(1));
    add(
        "lax ||, array_cat(T[], T[]) T[]",
        a ->
            present(a.values().stream()).findAny().isEmpty()
                ? null
                : Array.of(Stream.concat(a.items(0), a.items(1))));
    add(
        "lax ||, array_append(T[], T) T[]",
        a -> Array.of(Stream.concat(a.items(0), Stream.of(a.values().get(1)))));
    add(
        "lax ||, array_prepend(T, T[]) T[]",
        a -> Array.of(Stream.concat(Stream.of(a.values().get(0)), a.items(1))));
    add("||(text, any) text", a -> a.text(0) + asText(a, 1));
    add("||(any, text) text", a -> asText(a, 0) + a.text(1));
    add("lax concat(shown...) text", a -> a.budget().join(a.values().stream(), ""));
    add(
        "lax concat_ws(shown...) text",
        a ->
            a.values().get(0) == null
                ? null
                : a.budget().join(a.values().stream().skip(1), a.text(0)));
    add("lax format(shown...) text", a -> a.values().get(0) == null ? null : format(a));
    add("lower(text) text", a -> a.text(0).toLowerCase(Locale.ROOT));
    add("upper(text) text", a -> a.text(0).toUpperCase(Locale.ROOT));
    add("length, char_length(text) int4", a -> a.text(0).codePoints().count());
    add("quote_ident(text) text", a -> ObjectNames.quoted(a.text(0)));
    add("quote_literal(shown) text", a -> literal(a.text(0)));
    add("substr, substring(text, int8, int8) text", Builtins::substring);
    add(
        "strpos(text, text) int4",
        a -> indexOf(a) < 0 ? 0 : a.text(0).codePointCount(0, indexOf(a)) + 1L);
    add("replace(text, text, text) text", a -> a.budget().join(split(a), a.text(2)));
    add(
        "string_to_array(text, text) _text",
        a -> Array.of(a.text(0).isEmpty() ? Stream.of() : split(a)));
    for (String parameters : List.of("(text) text", "(text, text) text")) {
      add("btrim" + parameters, a -> trimmed(a).trimFrom(a.text(0)));
      add("ltrim" + parameters, a -> trimmed(a).trimLeadingFrom(a.text(0)));
      add("rtrim" + parameters, a -> trimmed(a).trimTrailingFrom(a.text(0)));
    }
    add(
        "lax json_build_object(any...) json",
        a -> {
          Stream<String> members =
              Lists.partition(a.values(), 2).stream().map(pair -> member(a, pair));
          return "{" + a.budget().join(members, ", ") + "}";
        });
  }

  private void patterns() {
    for (String operator : List.of("~", "~*", "!~", "!~*")) {
      boolean not = operator.startsWith("!");
      boolean anyCase = operator.endsWith("*");
      add(operator + "(text, text) bool", a -> not != matcher(a, anyCase).find());
      for (String parameters : List.of("(text, text) bool", "(text, text, text) bool")) {
        add(
            operator.replace("~", "~~") + parameters,
            a ->
                not
                    != a.execution()
                        .patterns
                        .isLike(a.text(0), a.text(1), a.text(2, "\\"), anyCase));
      }
    }
    add(
        "substring(text, text) text",
        a -> {
          Matcher found = matcher(a, false);
          return found.find() ? found.group(Math.min(1, found.groupCount())) : null;
        });
    add("regexp_replace(text, text, text) text", Builtins::replaceMatches);
    add("regexp_replace(text, text, text, text) text", Builtins::replaceMatches);
  }

  private void arrays() {
    add("lax ARRAY(T...) T[]", a -> Array.of(a.values().stream()));
    add("[](T[], int8) T", a -> item(a.array(0), a.number(1) - a.array(0).first()));
    add(".x(record) int2", a -> item(a.array(0), 0));
    add(".n(record) int4", a -> item(a.array(0), 1));
    add("cardinality(T[]) int4", a -> a.items(0).count());
    add(
        "array_lower(T[], int8) int4",
        a -> a.number(1) != 1 || a.array(0).items().isEmpty() ? null : (long) a.array(0).first());
    add("unnest(T[]) setof T", a -> a.get(0));
    add(
        "@>(T[], T[]) bool",
        a -> keys(a, 0).containsAll(keys(a, 1)) && a.items(1).allMatch(Objects::nonNull));
    add("&&(T[], T[]) bool", a -> !Collections.disjoint(keys(a, 0), keys(a, 1)));
    add(
        "array_to_string(T[], text) text",
        a ->
            a.budget()
                .join(
                    present(a.items(0))
                        .map(
                            item ->
                                a.execution()
                                    .casts
                                    .text(item, requireNonNull(a.bound().get(0).type().element()))),
                    a.text(1)));
    add(
        "generate_subscripts(T[], int8) setof int4",
        a ->
            series(
                a,
                a.array(0).first(),
                a.number(1) == 1 ? a.array(0).first() + a.items(0).count() - 1 : -1));
    add(
        "_pg_expandarray(_int2) setof x int2, n int4",
        a ->
            Array.of(
                LongStream.range(0, a.items(0).count())
                    .mapToObj(i -> Array.of(Stream.of(item(a.array(0), i), i + 1)))));
  }

  private void aggregates() {
    add("aggregate count(any) int8", a -> a.items(0).count());
    for (String least : List.of("min(text) text", "min(T) T", "bool_and, every(bool) bool")) {
      add("aggregate " + least, a -> present(a.items(0)).min(Values::compare).orElse(null));
    }
    for (String greatest : List.of("max(text) text", "max(T) T", "bool_or(bool) bool")) {
      add("aggregate " + greatest, a -> present(a.items(0)).max(Values::compare).orElse(null));
    }
    add(
        "aggregate sum(int4) int8",
        a -> present(a.items(0)).map(Long.class::cast).reduce(Long::sum).orElse(null));
    add(
        "aggregate sum(numeric) numeric",
        a -> present(a.items(0)).map(BigDecimal.class::cast).reduce(BigDecimal::add).orElse(null));
    add("lax aggregate array_agg(T) T[]", a -> a.array(0).items().isEmpty() ? null : a.get(0));
    add(
        "aggregate string_agg(text, text) text",
        a -> {
          Stream<String> parts =
              IntStream.range(0, a.array(0).items().size())
                  .mapToObj(
                      i -> (i == 0 ? "" : (String) item(a.array(1), i)) + item(a.array(0), i));
          return a.array(0).items().isEmpty() ? null : a.budget().join(parts, "");
        });
  }

  private void session() {
    add(
        "current_user, session_user, current_role, user() name",
        a -> a.execution().session.caller().name());
    add(
        "current_database, current_catalog() name",
        a -> a.execution().session.project().toLowerCase(Locale.ROOT));
    add("pg_backend_pid() int4", a -> (long) a.execution().session.processId());
    add(
        "current_schemas(bool) _name",
        a ->
            Array.of(
                Stream.concat(
                        Stream.of("pg_catalog").filter(it -> (Boolean) a.get(0)),
                        a.execution().names.path().stream())
                    .distinct()));
    add("current_setting(text) text", a -> a.execution().names.setting(a.text(0)));
    add(
        "pg_setting_names() setof text",
        a -> Array.of(a.execution().session.settings().values().keySet().stream()));
    add(
        "set_config(text, text, bool) text",
        a -> {
          SessionSettings settings = a.execution().session.settings();
          if (!settings.with(a.text(0), a.text(1)).equals(settings)) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error(
                "set_config cannot change %s. Use SET.", a.text(0));
          }
          return settings.get(a.text(0));
        });
    add(
        "now, current_timestamp() timestamptz",
        a ->
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSx", Locale.ROOT)
                .format(a.execution().start.atZone(a.execution().session.settings().timeZone())));
    add("pg_table_is_visible(oid) bool", a -> a.execution().names.isVisible(a.number(0)));
    add("to_regclass(text) regclass", a -> a.execution().names.find(a.text(0), PgType.REGCLASS));
    add("to_regtype(text) regtype", a -> a.execution().names.find(a.text(0), PgType.REGTYPE));
    add("lax pg_typeof(any) regtype", a -> (long) a.bound().get(0).type().oid());
    add(
        "lax format_type(oid, int8) text",
        a ->
            a.values().get(0) == null
                ? null
                : Types.format(a.number(0), (Long) requireNonNullElse(a.values().get(1), -1L)));
    add(
        "pg_get_keywords() setof word text, catcode char, catdesc text",
        a ->
            Array.of(
                Tokens.RESERVED.stream().map(word -> Array.of(Stream.of(word, "R", "reserved")))));
  }

  private static int compare(Arguments a, int left, int right) {
    return Values.compare(a.values().get(left), a.values().get(right));
  }

  private static Stream<Object> present(Stream<?> values) {
    return values.flatMap(Stream::ofNullable);
  }

  private static Set<@Nullable Object> keys(Arguments a, int index) {
    return present(a.items(index)).map(Values::key).collect(toSet());
  }

  private static @Nullable Object item(Array array, long index) {
    return index >= 0 && index < array.items().size() ? array.items().get((int) index) : null;
  }

  private static Array series(Arguments a, long first, long last) {
    a.budget().allowLength(Math.subtractExact(last, first));
    // Its memory counts only once it is made, so few may be in the making at once.
    a.budget().check();
    return Array.of(LongStream.rangeClosed(first, last).boxed());
  }

  private static @Nullable Object asText(Arguments a, int index) {
    return a.execution().casts.convert(a.get(index), a.bound().get(index).type(), PgType.TEXT);
  }

  private static int indexOf(Arguments a) {
    a.budget().allowSearch(a.text(0).length(), a.text(1).length());
    return a.text(0).indexOf(a.text(1));
  }

  private static Stream<String> split(Arguments a) {
    return a.text(1).isEmpty() || indexOf(a) < 0
        ? Stream.of(a.text(0))
        : Splitter.on(a.text(1)).splitToStream(a.text(0));
  }

  private static CharMatcher trimmed(Arguments a) {
    return CharMatcher.anyOf(a.text(1, " "));
  }

  private static String substring(Arguments a) {
    long length = a.number(2);
    if (length < 0) {
      throw SqlState.DATA_EXCEPTION.error("A substring's length is negative. Correct it.");
    }
    int[] codes = a.text(0).codePoints().toArray();
    int from = (int) Math.min(codes.length, Math.max(1, a.number(1)) - 1);
    int to = (int) Math.max(from, Math.min(codes.length, Math.addExact(a.number(1), length - 1)));
    return new String(codes, from, to - from);
  }

  private static String literal(String text) {
    String quoted = "'" + text.replace("'", "''").replace("\\", "\\\\") + "'";
    return text.contains("\\") ? "E" + quoted : quoted;
  }

  private static String format(Arguments a) {
    Iterator<@Nullable Object> values = a.values().listIterator(1);
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < a.text(0).length(); i++) {
      if (a.text(0).charAt(i) != '%' || a.text(0).startsWith("%%", i)) {
        text.append(a.text(0).charAt(i));
        i += a.text(0).startsWith("%%", i) ? 1 : 0;
        continue;
      }
      char kind = ++i < a.text(0).length() && values.hasNext() ? a.text(0).charAt(i) : ' ';
      String value = kind == ' ' ? null : (String) values.next();
      if ("sIL".indexOf(kind) < 0 || (kind == 'I' && value == null)) {
        throw SqlState.INVALID_PARAMETER_VALUE.error(
            "format() takes %%s, %%I and %%L, and needs a value for each. Correct its arguments.");
      }
      text.append(
          value == null
              ? (kind == 'L' ? "NULL" : "")
              : kind == 's' ? value : kind == 'I' ? ObjectNames.quoted(value) : literal(value));
      a.budget().allowLength(text.length());
    }
    return text.toString();
  }

  private static String member(Arguments a, List<@Nullable Object> pair) {
    Object name = pair.get(0);
    if (name == null || name instanceof Array || pair.size() < 2) {
      throw SqlState.INVALID_PARAMETER_VALUE.error(
          "json_build_object() takes pairs of a name and a value. Correct its arguments.");
    }
    return json(a, name.toString()) + " : " + json(a, pair.get(1));
  }

  private static String json(Arguments a, @Nullable Object value) {
    if (value instanceof Array array) {
      return "[" + a.budget().join(array.items().stream().map(it -> json(a, it)), ",") + "]";
    }
    return value instanceof String text ? new TextNode(text).toString() : String.valueOf(value);
  }

  private static Matcher matcher(Arguments a, boolean anyCase) {
    return a.execution().patterns.matcher(a.text(0), a.text(1), anyCase);
  }

  private static String replaceMatches(Arguments a) {
    Matcher found = matcher(a, a.text(3, "").contains("i"));
    StringBuilder text = new StringBuilder();
    int done = 0;
    for (boolean more = true; more && found.find(); more = a.text(3, "").contains("g")) {
      text.append(a.text(0), done, found.start());
      for (int i = 0; i < a.text(2).length(); i++) {
        char next = a.text(2).charAt(i);
        int group =
            next == '\\' && i + 1 < a.text(2).length()
                ? "&123456789\\".indexOf(a.text(2).charAt(i + 1))
                : -1;
        i += group < 0 ? 0 : 1;
        text.append(
            group < 0 || group > 9
                ? next
                : group > found.groupCount() ? "" : Strings.nullToEmpty(found.group(group)));
        a.budget().allowLength(text.length());
        a.budget().step();
      }
      done = found.end();
      a.budget().allowSearch(a.text(0).length(), a.text(1).length());
    }
    return text + a.text(0).substring(done);
  }
}
