package io.kylinmr.server.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/**
 * One setting of a properties file.
 *
 * @param place its file and line, for messages
 */
record PropertyLine(String key, String value, String place) {
  private static final CharMatcher NO_BREAK_SPACE = CharMatcher.anyOf("\u00a0\u2007\u202f");

  /** Of a key that is repeated, the last counts. A missing file has none. */
  static List<PropertyLine> allIn(Path file) throws IOException {
    if (Files.notExists(file)) {
      return List.of();
    }
    if (Files.isDirectory(file) || !Files.isReadable(file)) {
      throw new InvalidInputException(
          "%s cannot be read. Make it a file that the server's user may read.".formatted(file));
    }
    // Bytes that are not UTF-8 do no harm in a comment, so they are refused only where they count.
    String text = new String(Files.readAllBytes(file), UTF_8).replaceFirst("^\uFEFF", "");
    if (text.indexOf(0) >= 0) {
      throw new InvalidInputException(
          "%s: line 1: This is not UTF-8 text. Save the file as UTF-8, not as \"Unicode\"."
              .formatted(file));
    }
    // The start of C:\\users is no Unicode escape, and must not cost the whole file.
    List<String> lines =
        NO_BREAK_SPACE
            .replaceFrom(text, ' ')
            .replaceAll("(\\\\\\\\)|\\\\(?=u(?!\\p{XDigit}{4}))", "\\\\\\\\")
            .lines()
            .toList();
    List<PropertyLine> all = new ArrayList<>();
    for (int first = 0, end = 1; first < lines.size(); first = end++) {
      String place = "%s: line %d".formatted(file, first + 1);
      while (end < lines.size() && continues(lines.subList(first, end), lines.get(end))) {
        end++;
      }
      Properties parsed = new Properties();
      parsed.load(new StringReader(String.join("\n", lines.subList(first, end))));
      Maps.fromProperties(parsed)
          .forEach((key, value) -> all.add(new PropertyLine(key, value.strip(), place)));
    }
    return all;
  }

  /** The backslash that ends a Windows path does not swallow the setting below it. */
  private static boolean continues(List<String> soFar, String next) {
    String last = soFar.get(soFar.size() - 1);
    int backslashes = last.length() - CharMatcher.is('\\').trimTrailingFrom(last).length();
    return backslashes % 2 == 1
        && !soFar.get(0).matches("\\s*[#!].*")
        && !next.matches("\\s*kylin\\.[\\w.-]+\\s*=.*");
  }
}
