package io.kylinmr.query.format;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes numbers by a template such as {@code FM9,990.00}. A 9 is a digit that may be left out. */
public final class NumberTemplate {
  private static final Pattern TEMPLATE =
      Pattern.compile(
          "(?i)(?<fm>FM)?(?<before>[$€£ ]*+)(?<late>FM)?(?<whole>[09][09,G]*+)(?:[.D](?<places>[09]++))?(?<after>[$€£% ]*+)");
  private static final CharMatcher DIGIT = CharMatcher.anyOf("09");

  private NumberTemplate() {}

  public static String write(Number number, String template) {
    Matcher parts = TEMPLATE.matcher(template);
    if (template.length() > TimeTemplate.MAX_LENGTH || !parts.matches()) {
      throw TimeTemplate.invalid(
          template,
          "one for numbers has FM, the digits 9 and 0, commas, a point, and $ or % beside them");
    }
    boolean padded = parts.group("fm") == null && parts.group("late") == null;
    String whole = parts.group("whole");
    String places = Strings.nullToEmpty(parts.group("places"));
    boolean binary = number instanceof Double || number instanceof Float;
    BigDecimal exact =
        binary ? new BigDecimal(number.doubleValue()) : new BigDecimal(number.toString());
    BigDecimal value =
        exact.setScale(places.length(), binary ? RoundingMode.HALF_EVEN : RoundingMode.HALF_UP);
    String digits = Strings.padStart(value.abs().unscaledValue().toString(), places.length(), '0');
    String fraction = digits.substring(digits.length() - places.length());
    digits = digits.substring(0, digits.length() - places.length());
    if (digits.length() > DIGIT.countIn(whole)) {
      digits = "#".repeat(DIGIT.countIn(whole));
      fraction = "#".repeat(places.length());
    } else if (!padded) {
      int kept = CharMatcher.is('0').trimTrailingFrom(fraction).length();
      fraction = fraction.substring(0, Math.max(kept, places.lastIndexOf('0') + 1));
    }
    boolean negative = (binary ? exact : value).signum() < 0;
    String front =
        (negative ? "-" : "")
            + grouped(digits.isEmpty() && fraction.isEmpty() ? "0" : digits, whole);
    return parts.group("before")
        + (padded ? Strings.padStart(front, whole.length() + 1, ' ') : front)
        + (places.isEmpty() ? "" : "." + fraction)
        + parts.group("after");
  }

  /** Fills the template from the right, up to the first digit or the first 0. */
  private static String grouped(String digits, String template) {
    StringBuilder reversed = new StringBuilder();
    int zeros = template.contains("0") ? template.indexOf('0') : template.length();
    int left = digits.length();
    for (int at = template.length() - 1; at >= 0 && (left > 0 || at >= zeros); at--) {
      if (!DIGIT.matches(template.charAt(at))) {
        reversed.append(',');
      } else {
        reversed.append(left > 0 ? digits.charAt(--left) : '0');
      }
    }
    return reversed.reverse().toString();
  }
}
