package io.kylinmr.metadata.settings;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import io.kylinmr.metadata.error.InvalidInputException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A key of kylin.properties.
 *
 * @param keys its name, then the older names that Kylin also takes
 * @param expected what a good value is, for error messages
 * @param parser throws {@link IllegalArgumentException} on a bad value
 * @param overridable whether a project, a cube or a request may set it
 */
public record Setting<T>(
    List<String> keys,
    T defaultValue,
    String expected,
    Function<String, T> parser,
    boolean overridable) {

  public static Setting<String> text(String key, String defaultValue) {
    return of(key, defaultValue, text -> text);
  }

  /** An absolute path, since the server does not run in the caller's folder. Empty is none. */
  public static Setting<String> file(String key) {
    return text(key, "")
        .restrictedTo(
            "a file's absolute path, or empty",
            text -> text.isEmpty() || Path.of(text).isAbsolute());
  }

  public static Setting<Boolean> flag(String key, boolean defaultValue) {
    return new Setting<>(
        List.of(key),
        defaultValue,
        "true or false",
        text -> {
          checkArgument(text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false"));
          return Boolean.valueOf(text);
        },
        false);
  }

  public static Setting<Integer> integer(String key, int defaultValue, int min, int max) {
    return of(key, defaultValue, Integer::valueOf)
        .restrictedTo(
            "a whole number from " + min + " to " + max, value -> min <= value && value <= max);
  }

  public static Setting<Double> positive(String key, double defaultValue) {
    return of(key, defaultValue, Double::valueOf)
        .restrictedTo("a number above 0", value -> value > 0 && Double.isFinite(value));
  }

  /** One of an enum's constants, in any letter case. */
  public static <E extends Enum<E>> Setting<E> choice(String key, E defaultValue) {
    Class<E> type = defaultValue.getDeclaringClass();
    return new Setting<>(
        List.of(key),
        defaultValue,
        "one of "
            + Arrays.stream(type.getEnumConstants())
                .map(value -> value.name().toLowerCase(Locale.ROOT))
                .collect(joining(", ")),
        text -> Enum.valueOf(type, text.toUpperCase(Locale.ROOT)),
        false);
  }

  private static <T> Setting<T> of(String key, T defaultValue, Function<String, T> parser) {
    return new Setting<>(List.of(key), defaultValue, "text", parser, false);
  }

  /** Accepts only the values that pass a test, which {@code description} puts into words. */
  public Setting<T> restrictedTo(String description, Predicate<T> valid) {
    return new Setting<>(
        keys,
        defaultValue,
        description,
        text -> {
          T value = parser.apply(text);
          checkArgument(valid.test(value));
          return value;
        },
        overridable);
  }

  public Setting<T> alsoNamed(String... oldKeys) {
    return new Setting<>(
        Stream.concat(keys.stream(), Stream.of(oldKeys)).toList(),
        defaultValue,
        expected,
        parser,
        overridable);
  }

  /** Puts the setting on the allow-list for projects, cubes and requests. */
  public Setting<T> perCube() {
    return new Setting<>(keys, defaultValue, expected, parser, true);
  }

  public String key() {
    return keys.get(0);
  }

  /** Reads a value that was given under {@code givenKey}. */
  public T parse(String givenKey, String text) {
    try {
      return parser.apply(text.strip());
    } catch (IllegalArgumentException e) {
      // The parser's own message may quote the value too.
      throw SettingKeys.maySetSecret(givenKey, text)
          ? new InvalidInputException("The setting %s must be %s.".formatted(givenKey, expected))
          : new InvalidInputException(
              "The setting %s is '%s', but must be %s.".formatted(givenKey, text, expected), e);
    }
  }
}
