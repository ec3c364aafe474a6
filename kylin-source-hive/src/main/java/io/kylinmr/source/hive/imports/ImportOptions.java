package io.kylinmr.source.hive.imports;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Ints;
import io.kylinmr.metadata.error.InvalidInputException;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What the user says about a CSV file. Each null is worked out from the file, if that can be done
 * without guessing.
 *
 * @param earliestYear the first of the hundred years that two digits can mean
 */
public record ImportOptions(
    Charset encoding,
    @Nullable Character delimiter,
    @Nullable DateOrder dateOrder,
    @Nullable Integer earliestYear,
    @Nullable Character decimalMark,
    @Nullable Boolean header,
    int skipLines,
    Wording wording) {
  public static final ImportOptions DEFAULTS = parse(name -> null, Wording.FLAGS);

  /** How to read 03/04/2024. */
  public enum DateOrder {
    DMY,
    MDY
  }

  /** Whether messages name the command's flags or the upload form's fields. */
  public enum Wording {
    FLAGS,
    FIELDS
  }

  public ImportOptions {
    if (delimiter != null && "\"\r\n".indexOf(delimiter) >= 0) {
      throw new InvalidInputException("The delimiter cannot be a quote or a line break.");
    }
    if (decimalMark != null && decimalMark != '.' && decimalMark != ',') {
      throw invalid("decimal mark", decimalMark.toString(), "'.' or ','");
    }
  }

  /** {@code given} has the user's text for the name of each component, or null. */
  public static ImportOptions parse(Function<String, @Nullable String> given, Wording wording) {
    Function<String, Optional<String>> option = name -> Optional.ofNullable(given.apply(name));
    return new ImportOptions(
        option.apply("encoding").map(ImportOptions::charset).orElse(UTF_8),
        option
            .apply("delimiter")
            .map(text -> character("delimiter", text, "one character, or tab"))
            .orElse(null),
        option.apply("dateOrder").map(ImportOptions::order).orElse(null),
        option
            .apply("earliestYear")
            .map(text -> number("earliest year", text, 1000, 9900))
            .orElse(null),
        option
            .apply("decimalMark")
            .map(text -> character("decimal mark", text, "'.' or ','"))
            .orElse(null),
        option.apply("header").map(ImportOptions::header).orElse(null),
        option
            .apply("skipLines")
            .map(text -> number("number of lines to skip", text, 0, 1_000_000))
            .orElse(0),
        wording);
  }

  private static Charset charset(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw invalid("encoding", name, "a name such as UTF-8, UTF-16, windows-1252 or GBK");
    }
  }

  private static char character(String option, String text, String expected) {
    if (text.equalsIgnoreCase("tab") || text.equals("\\t")) {
      return '\t';
    }
    if (text.length() != 1) {
      throw invalid(option, text, expected);
    }
    return text.charAt(0);
  }

  private static DateOrder order(String text) {
    try {
      return DateOrder.valueOf(text.toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw invalid("date order", text, "dmy or mdy");
    }
  }

  private static int number(String option, String text, int least, int most) {
    Integer number = Ints.tryParse(text);
    if (number == null || number < least || number > most) {
      throw invalid(option, text, "from %d to %d".formatted(least, most));
    }
    return number;
  }

  private static boolean header(String text) {
    if (!text.matches("true|false")) {
      throw invalid("option header", text, "true or false");
    }
    return Boolean.parseBoolean(text);
  }

  private static InvalidInputException invalid(String option, String value, String expected) {
    return new InvalidInputException(
        "The %s must be %s, not '%s'.".formatted(option, expected, value));
  }
}
