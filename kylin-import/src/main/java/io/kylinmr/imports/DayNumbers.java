package io.kylinmr.imports;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.regex.Pattern;

/** A spreadsheet's dates that have lost their format: 45292.5 is noon on 2024-01-01. */
final class DayNumbers {
  /** Five digits reach from 1927 to 2173. */
  static final Pattern SPELLING = Pattern.compile("[1-9]\\d{4}(?:[.,]\\d{1,20})?");

  private static final LocalDateTime DAY_ZERO = LocalDate.of(1899, 12, 30).atStartOfDay();
  private static final BigDecimal DAY_SECONDS = BigDecimal.valueOf(Duration.ofDays(1).toSeconds());

  private DayNumbers() {}

  /** Few times are exact fractions of a day, so this gives the roundest that has those digits. */
  static LocalDateTime read(String text) {
    BigDecimal days = new BigDecimal(text.replace(',', '.'));
    BigDecimal seconds = days.multiply(DAY_SECONDS);
    BigDecimal whole = seconds.setScale(0, RoundingMode.HALF_UP);
    boolean roundsBack =
        whole.divide(DAY_SECONDS, days.scale(), RoundingMode.HALF_UP).compareTo(days) == 0;
    BigDecimal millis = (roundsBack ? whole : seconds).movePointRight(3);
    return DAY_ZERO.plus(Duration.ofMillis(millis.setScale(0, RoundingMode.HALF_UP).longValue()));
  }
}
