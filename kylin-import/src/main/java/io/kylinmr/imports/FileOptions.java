package io.kylinmr.imports;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.spi.imports.ImportOptions;
import io.kylinmr.spi.imports.ImportOptions.Wording;
import java.nio.charset.Charset;
import java.time.LocalDateTime;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The parsed {@link ImportOptions}. Each null is worked out from the file, if that can be done
 * without guessing.
 *
 * @param nullText stands for NULL in place of \N
 * @param types by the names that columns get in a table
 * @param earliestYear the first of the hundred years that two digits can mean
 * @param force whether to take a file that the table has already
 * @param range null unless only those rows are replaced
 */
record FileOptions(
    Charset encoding,
    @Nullable Character delimiter,
    Quoting quoting,
    @Nullable String nullText,
    Map<String, DataType> types,
    @Nullable DateOrder dateOrder,
    @Nullable Integer earliestYear,
    @Nullable Character decimalMark,
    @Nullable Boolean header,
    int skipLines,
    boolean force,
    @Nullable DateRange range,
    Wording wording) {

  /**
   * How a CSV file encloses its fields.
   *
   * @param quote null if it encloses none
   * @param stated whether the user has said so
   * @param escape inside quotes, makes text of a quote or of itself; null if quotes are only
   *     doubled
   */
  record Quoting(@Nullable Character quote, boolean stated, @Nullable Character escape) {
    Quoting {
      if (quote == null && escape != null) {
        throw new InvalidInputException(
            "An escape works only inside quotes, so a file without quotes can have none.");
      }
    }

    /** Whether this character has a meaning of its own, and so cannot separate fields. */
    boolean uses(Character character) {
      return character.equals(quote) || character.equals(escape);
    }
  }

  /** How to read 03/04/2024. */
  enum DateOrder {
    DMY,
    MDY
  }

  FileOptions {
    if (delimiter != null && quoting.uses(delimiter)) {
      throw new InvalidInputException("The delimiter cannot also be the quote or the escape.");
    }
    if (decimalMark != null && decimalMark != '.' && decimalMark != ',') {
      throw invalid("decimal mark", decimalMark.toString(), "'.' or ','");
    }
  }

  static FileOptions parse(ImportOptions options) {
    Map<String, String> given = options.values();
    return new FileOptions(
        charset(given.getOrDefault("encoding", "UTF-8")),
        option(
            given.get("delimiter"), text -> character("delimiter", text, "one character, or tab")),
        quoting(given.get("quote"), given.get("escape")),
        option(given.get("null"), text -> text.equals("empty") ? "" : text),
        requireNonNullElse(option(given.get("type"), FileOptions::types), Map.of()),
        option(given.get("dateOrder"), FileOptions::order),
        option(given.get("earliestYear"), text -> number("earliest year", text, 1000, 9900)),
        option(given.get("decimalMark"), text -> character("decimal mark", text, "'.' or ','")),
        option(given.get("header"), text -> flag("header", text)),
        number("number of lines to skip", given.getOrDefault("skipLines", "0"), 0, 1_000_000),
        flag("force", given.getOrDefault("force", "false")),
        range(given.get("dateColumn"), given.get("start"), given.get("end")),
        options.wording());
  }

  private static <T> @Nullable T option(@Nullable String text, Function<String, T> parser) {
    return text == null ? null : parser.apply(text);
  }

  /**
   * The options for a Parquet value that we have turned into text, to which the user's spellings do
   * not apply.
   */
  FileOptions forOwnText() {
    return new FileOptions(
        encoding, null, quoting, null, types, null, null, null, null, 0, force, range, wording);
  }

  /** The text of a field that is NULL, unless it is quoted. */
  String nullMarker() {
    return nullText == null ? Cell.NULL : nullText;
  }

  private static Quoting quoting(@Nullable String quote, @Nullable String escape) {
    Character mark = null;
    if (quote == null) {
      mark = '"';
    } else if (quote.matches("[\"'`]")) {
      mark = quote.charAt(0);
    } else if (!quote.equalsIgnoreCase("none")) {
      throw invalid("quote", quote, "one of \", ' and `, or none");
    }
    // A quote that escapes itself is a doubled one.
    return new Quoting(
        mark,
        quote != null || escape != null,
        escape == null || escape.equals(String.valueOf(mark))
            ? null
            : character("escape", escape, "one character"));
  }

  private static Map<String, DataType> types(String text) {
    Map<String, DataType> types = new LinkedHashMap<>();
    // The comma of decimal(9,2) separates nothing.
    for (String pair : Splitter.onPattern(",(?![\\s\\d]*\\))").split(text)) {
      int sign = pair.lastIndexOf('=');
      String column = Identifiers.of(pair.substring(0, Math.max(sign, 0)));
      if (column.isEmpty()) {
        throw invalid("column type", pair, "COLUMN=TYPE, as in ZIP=string");
      }
      if (types.put(column, DataType.parse(pair.substring(sign + 1))) != null) {
        throw new InvalidInputException("Two types are given for %s. Give one.".formatted(column));
      }
    }
    return types;
  }

  private static @Nullable DateRange range(
      @Nullable String column, @Nullable String start, @Nullable String end) {
    if (column == null && start == null && end == null) {
      return null;
    }
    if (start == null || end == null) {
      throw new InvalidInputException("A range of dates needs both its start and its end.");
    }
    return new DateRange(column, dateTime("start", start), dateTime("end", end));
  }

  private static LocalDateTime dateTime(String option, String text) {
    LocalDateTime moment = Dates.startsAsIso(text) ? Dates.read(text, DateOrder.DMY, null) : null;
    if (moment == null) {
      throw invalid(option, text, "a date as 2024-01-31 or 2024-01-31 13:00:00");
    }
    return moment;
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
    if (text.length() != 1 || text.equals("\r") || text.equals("\n")) {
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

  private static boolean flag(String option, String text) {
    if (!text.matches("true|false")) {
      throw invalid("option " + option, text, "true or false");
    }
    return Boolean.parseBoolean(text);
  }

  private static InvalidInputException invalid(String option, String value, String expected) {
    return new InvalidInputException(
        "The %s must be %s, not '%s'.".formatted(option, expected, value));
  }
}
