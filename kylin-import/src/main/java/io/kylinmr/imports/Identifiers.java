package io.kylinmr.imports;

import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Pattern;

/** Names for what people have titled freely. */
final class Identifiers {
  private static final Pattern NOT_A_WORD = Pattern.compile("[^\\p{L}\\p{M}\\p{N}_]+");

  private Identifiers() {}

  /** A column without a title is named after its position, which starts at 0. */
  static String ofColumn(String title, int position) {
    String name = of(title);
    return name.isEmpty() ? "COLUMN_" + (position + 1) : name;
  }

  /** {@code Unit price ($)} gives UNIT_PRICE. Empty if the title has no letter or digit. */
  static String of(String title) {
    String words =
        NOT_A_WORD.matcher(Normalizer.normalize(title, Normalizer.Form.NFC)).replaceAll(" ");
    return words.strip().replace(' ', '_').toUpperCase(Locale.ROOT);
  }
}
