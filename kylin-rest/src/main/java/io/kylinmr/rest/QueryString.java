package io.kylinmr.rest;

import io.javalin.http.Context;
import io.kylinmr.metadata.error.InvalidInputException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a request's query parameters. One that is absent or empty does not filter. */
record QueryString(Context request) {
  boolean contains(String parameter, String value) {
    return value.toLowerCase(Locale.ROOT).contains(text(parameter).toLowerCase(Locale.ROOT));
  }

  boolean matches(String parameter, String value) {
    return text(parameter).isEmpty() || text(parameter).equalsIgnoreCase(value);
  }

  /** Applies {@code offset} and {@code limit}. */
  <T> List<T> page(Stream<T> all) {
    return all.skip(number("offset", 0)).limit(number("limit", Integer.MAX_VALUE)).toList();
  }

  int number(String parameter, int absent) {
    return text(parameter).isEmpty() ? absent : parse(parameter, text(parameter));
  }

  List<Integer> numbers(String parameter) {
    return Api.parameter(request, parameter).stream()
        .flatMap(values -> Stream.of(values.split(",", -1)))
        .filter(value -> !value.isEmpty())
        .map(value -> parse(parameter, value))
        .toList();
  }

  /** The first value that is not empty. */
  @Nullable String value(String parameter) {
    return Api.parameter(request, parameter).stream()
        .filter(value -> !value.isEmpty())
        .findFirst()
        .orElse(null);
  }

  private String text(String parameter) {
    return Objects.requireNonNullElse(value(parameter), "");
  }

  private static int parse(String parameter, String text) {
    if (!text.matches("\\d{1,18}")) {
      throw new InvalidInputException(
          "The parameter %s is '%s', but must be a whole number, 0 or more."
              .formatted(parameter, text));
    }
    return (int) Math.min(Long.parseLong(text), Integer.MAX_VALUE);
  }
}
