package io.kylinmr.imports;

import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers as people write them. */
final class Numbers {
  // Longer than any double in full, and short enough that arithmetic on it is instant.
  static final int MAX_LENGTH = 400;
  private static final Pattern WITH_POINT = spelling('.', ',');
  private static final Pattern WITH_COMMA = spelling(',', '.');

  private Numbers() {}

  private static Pattern spelling(char mark, char otherMark) {
    // In India, the groups before the last have two digits.
    String grouped =
        "[1-9]\\d{0,2}(?<gap>[%c '\u2019\u00A0\u202F])(?:(?:\\d{3}\\k<gap>)*|(?<=^.{1,3},)(?:\\d\\d,)+)\\d{3}"
            .formatted(otherMark);
    return Pattern.compile(
        "(?<sign>[-+\u2212])?(?=[%c]?\\d)(?<whole>\\d*+|%s)(?:[%c](?<fraction>\\d*))?(?<power>[eE][-+]?\\d{1,3})?"
            .formatted(mark, grouped, mark));
  }

  /** The number that an amount spells with this decimal mark, or null. */
  static @Nullable BigDecimal read(Amount amount, char mark) {
    BigDecimal number = readBare(amount.number(), mark);
    return number != null && amount.isPercentage() ? number.movePointLeft(2) : number;
  }

  private static @Nullable BigDecimal readBare(String text, char mark) {
    if (text.isEmpty() || text.length() > MAX_LENGTH || Character.isLetter(text.charAt(0))) {
      return null;
    }
    BigDecimal plain = readPlain(text, mark);
    if (plain != null) {
      return plain;
    }
    if (Dates.startsAsIso(text)) {
      return null; // Saves matching every date against the pattern.
    }
    Matcher parts = (mark == '.' ? WITH_POINT : WITH_COMMA).matcher(text);
    if (!parts.matches()) {
      return null;
    }
    String gap = parts.group("gap");
    BigDecimal size =
        new BigDecimal(
            (gap == null ? parts.group("whole") : parts.group("whole").replace(gap, ""))
                + "."
                + Objects.toString(parts.group("fraction"), "")
                + Objects.toString(parts.group("power"), ""));
    return parts.group("sign") == null || parts.group("sign").equals("+") ? size : size.negate();
  }

  /** Nearly every number is a few digits and a mark, which need no regular expression. */
  private static @Nullable BigDecimal readPlain(String text, char mark) {
    int start = text.charAt(0) == '-' ? 1 : 0;
    int markAt = text.indexOf(mark);
    int digits = text.length() - start - (markAt < 0 ? 0 : 1);
    if (digits == 0 || digits > DataType.DIGITS_IN_A_LONG) {
      return null;
    }
    long unscaled = 0;
    for (int i = start; i < text.length(); i++) {
      char digit = text.charAt(i);
      if (digit >= '0' && digit <= '9') {
        unscaled = unscaled * 10 + (digit - '0');
      } else if (i != markAt) {
        return null;
      }
    }
    return BigDecimal.valueOf(
        start == 0 ? unscaled : -unscaled, markAt < 0 ? 0 : text.length() - markAt - 1);
  }
}
