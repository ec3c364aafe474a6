package io.kylinmr.source.hive.imports;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.metadata.error.InvalidInputException;
import java.nio.charset.Charset;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What the user says about a file. Each null is worked out from the file, if that can be done
 * without guessing.
 */
public record ImportOptions(
    Charset encoding,
    @Nullable Character delimiter,
    @Nullable DateOrder dateOrder,
    @Nullable Character decimalMark,
    @Nullable Boolean header) {
  public static final ImportOptions DEFAULTS = new ImportOptions(UTF_8, null, null, null, null);

  /** How to read 03/04/2024. */
  public enum DateOrder {
    DMY,
    MDY
  }

  public ImportOptions {
    if (delimiter != null && "\"\r\n".indexOf(delimiter) >= 0) {
      throw new InvalidInputException("--delimiter cannot be a quote or a line break.");
    }
    if (decimalMark != null && decimalMark != '.' && decimalMark != ',') {
      throw invalid("--decimal-mark", decimalMark.toString(), "'.' or ','");
    }
  }

  /** Reads the values of the command line's flags; null stands for a flag that was not given. */
  public static ImportOptions parse(
      @Nullable String encoding,
      @Nullable String delimiter,
      @Nullable String dateOrder,
      @Nullable String decimalMark,
      @Nullable Boolean header) {
    return new ImportOptions(
        encoding == null ? UTF_8 : charset(encoding),
        delimiter == null ? null : character("--delimiter", delimiter, "one character, or tab"),
        dateOrder == null ? null : order(dateOrder),
        decimalMark == null ? null : character("--decimal-mark", decimalMark, "'.' or ','"),
        header);
  }

  private static Charset charset(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException e) {
      throw invalid("--encoding", name, "a name such as UTF-8, UTF-16, windows-1252 or GBK");
    }
  }

  private static char character(String flag, String text, String expected) {
    if (text.equalsIgnoreCase("tab") || text.equals("\\t")) {
      return '\t';
    }
    if (text.length() != 1) {
      throw invalid(flag, text, expected);
    }
    return text.charAt(0);
  }

  private static DateOrder order(String text) {
    try {
      return DateOrder.valueOf(text.toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw invalid("--date-order", text, "dmy or mdy");
    }
  }

  private static InvalidInputException invalid(String flag, String value, String expected) {
    return new InvalidInputException("%s takes %s, not '%s'.".formatted(flag, expected, value));
  }
}
