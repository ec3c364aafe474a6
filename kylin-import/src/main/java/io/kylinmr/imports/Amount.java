package io.kylinmr.imports;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A number as a spreadsheet shows it: with a currency or percent sign, or negative by its brackets
 * or a minus at its end.
 *
 * @param number without any of those, and with a leading minus if it is negative
 * @param unit empty if there is none
 */
record Amount(String number, String unit) {
  /** For a field that is not read as a number. */
  static final Amount NONE = new Amount("", "");

  /** Letters may name a country, as in US$ and CN¥, but those of M€ and K$ would multiply. */
  private static final String CURRENCY = "(?:(?![KMB]\\p{Sc}|MM)[A-Z]{1,2}(?=[$¥]))?\\p{Sc}";

  private static final Pattern WITH_UNIT =
      Pattern.compile(
          "([-+\u2212(]?)(?:(%s)\\h*+(.+)|(.+?)\\h*+(%s|%%)(\\)?))".formatted(CURRENCY, CURRENCY));

  /** Any other text comes back as it is, without a unit. */
  static Amount of(String text) {
    // Plain numbers, dates and words need no regular expression.
    if (text.isEmpty() || text.length() > Numbers.MAX_LENGTH || !mayBeOne(text)) {
      return new Amount(text, "");
    }
    Matcher parts = WITH_UNIT.matcher(text);
    if (!parts.matches()) {
      return new Amount(signed(text), "");
    }
    boolean unitFirst = parts.group(2) != null;
    String number = parts.group(1) + (unitFirst ? parts.group(3) : parts.group(4) + parts.group(6));
    String unit = parts.group(unitFirst ? 2 : 5);
    // The accounting format shows no money as a dash.
    return new Amount(number.equals("-") && !unit.equals("%") ? "0" : signed(number), unit);
  }

  private static boolean mayBeOne(String text) {
    int last = text.length() - 1;
    return ")%-".indexOf(text.charAt(last)) >= 0
        || isCurrency(text, last)
        || isCurrency(text, 0)
        || isCurrency(text, 1)
        || isCurrency(text, 2)
        || isCurrency(text, 3);
  }

  private static boolean isCurrency(String text, int index) {
    return index < text.length()
        && Character.getType(text.charAt(index)) == Character.CURRENCY_SYMBOL;
  }

  private static String signed(String number) {
    boolean bracketed = number.startsWith("(") && number.endsWith(")");
    return bracketed || number.endsWith("-")
        ? "-" + number.substring(bracketed ? 1 : 0, number.length() - 1)
        : number;
  }

  boolean isPercentage() {
    return unit.equals("%");
  }
}
