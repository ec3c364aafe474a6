package io.kylinmr.metadata.document;

import com.google.common.base.CharMatcher;
import java.util.Optional;

/** Explains common syntax mistakes in JSON, such as comments, curly quotes and trailing commas. */
final class JsonSyntaxHints {
  private static final CharMatcher CURLY_QUOTE = CharMatcher.anyOf("“”„‘’«»");

  private JsonSyntaxHints() {}

  /** The cause and the fix, if the character at which the parser stopped shows them. */
  static Optional<String> at(String text, int offset) {
    if (offset < 0 || offset >= text.length()) {
      return Optional.empty();
    }
    char found = text.charAt(offset);
    String before = text.substring(0, offset).stripTrailing();
    if (before.endsWith("\\")) {
      return Optional.of("a backslash in text must be written \\\\");
    }
    if (text.startsWith("//", offset) || text.startsWith("/*", offset) || found == '#') {
      return Optional.of("it has no comments. Remove this one, or put it in a \"description\"");
    }
    if ((found == '}' || found == ']') && before.endsWith(",")) {
      return Optional.of("a comma comes before the closing %c. Remove it".formatted(found));
    }
    if (found == '\'' || CURLY_QUOTE.matches(found)) {
      return Optional.of(
          "%c is a %s quote. Put names and text in straight double quotes"
              .formatted(found, found == '\'' ? "single" : "curly"));
    }
    if (!CharMatcher.ascii().matches(found) && !Character.isLetterOrDigit(found)) {
      return Optional.of(
          "there is a %s (U+%04X) here. Type it again as plain ASCII, or remove it"
              .formatted(Character.getName(found), (int) found));
    }
    return Optional.empty();
  }
}
