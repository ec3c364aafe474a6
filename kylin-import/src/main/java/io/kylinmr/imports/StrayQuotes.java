package io.kylinmr.imports;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Spots two quotes that may be text, as in {@code "Big pipe} and {@code pipe 5"} further down. Read
 * as a pair, they would draw the rows between them into one field.
 */
final class StrayQuotes {
  private StrayQuotes() {}

  /** Refuses a field whose first and last lines would each complete a row of the table. */
  static void check(SourceFile file, char delimiter, CsvRow row) {
    if (row.line() == row.lastLine() || file.options().quoting().stated()) {
      return;
    }
    List<String> fields = row.fields();
    for (int i = 0; i < fields.size(); i++) {
      List<String> lines = Splitter.onPattern("\r\n?|\n").splitToList(fields.get(i));
      List<String> opening = Splitter.on(delimiter).splitToList(lines.get(0));
      List<String> closing = Splitter.on(delimiter).splitToList(lines.get(lines.size() - 1));
      if (lines.size() > 1
          && couldBe(opening, fields.subList(i, fields.size()), delimiter, file)
          && couldBe(closing, fields.subList(0, i + 1), delimiter, file)) {
        throw file.error(
            row.line(),
            "a quote opens here and closes %d lines on, but those lines could as well be rows. If quotes are ordinary text in this file, %s; if they enclose fields, %s."
                .formatted(
                    lines.size() - 1, file.advise(Remedy.NO_QUOTES), file.advise(Remedy.QUOTES)));
      }
    }
  }

  /** Prose has commas too, so with that delimiter no word may stand where the row has a number. */
  private static boolean couldBe(
      List<String> pieces, List<String> fields, char delimiter, SourceFile file) {
    return pieces.size() == fields.size()
        && (delimiter != ','
            || IntStream.range(0, fields.size())
                .noneMatch(i -> CsvRow.isTyped(fields.get(i)) && isProse(pieces.get(i), file)));
  }

  private static boolean isProse(String text, SourceFile file) {
    return !text.isBlank() && !CsvRow.isTyped(text) && !text.equals(file.options().nullMarker());
  }
}
