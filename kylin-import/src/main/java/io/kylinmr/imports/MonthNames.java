package io.kylinmr.imports;

import java.time.Month;
import java.time.format.TextStyle;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The months in English, German, French, Spanish, Italian, Portuguese and Dutch. */
final class MonthNames {
  private static final int SHORTEST = 3;
  private static final int NONE = -1;
  private static final Map<String, Integer> NUMBERS = numbers();

  private MonthNames() {}

  /** From 1 to 12 for a month's name or its first letters; -1 for other words. */
  static int number(String word) {
    return NUMBERS.getOrDefault(word.toUpperCase(Locale.ROOT), NONE);
  }

  private static Map<String, Integer> numbers() {
    // German and Dutch do not shorten March to its first letters.
    Map<String, Integer> numbers = new HashMap<>(Map.of("MRZ", 3, "MRT", 3));
    for (String language : List.of("en", "de", "fr", "es", "it", "pt", "nl")) {
      for (Month month : Month.values()) {
        String name =
            month
                .getDisplayName(TextStyle.FULL, Locale.forLanguageTag(language))
                .toUpperCase(Locale.ROOT);
        for (int length = SHORTEST; length <= name.length(); length++) {
          numbers.merge(
              name.substring(0, length),
              month.getValue(),
              (one, other) -> one.equals(other) ? one : NONE);
        }
      }
    }
    return Map.copyOf(numbers);
  }
}
