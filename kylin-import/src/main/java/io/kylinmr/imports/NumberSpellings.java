package io.kylinmr.imports;

import com.google.common.base.CharMatcher;
import com.google.common.net.InetAddresses;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Tells by their spelling whether a column's numbers are quantities, or only look like them. */
final class NumberSpellings {
  /** Postcodes and the like, which reading as numbers would change. */
  private static final Pattern LEADING_ZERO = Pattern.compile("-?0\\d.*");

  /** Telephone and part numbers, unless other values have a sign or a fraction. */
  private static final Pattern CODE_OR_NUMBER =
      Pattern.compile("\\+\\d++|\\d++[eE]\\d++|\\+?\\d++(?: \\d++)++");

  /** Programs write one digit before an exponent. */
  private static final Pattern POWER_OF_TEN = Pattern.compile("[1-9][eE]\\d\\d?");

  /** A footnote or an area code, unless the column has plain numbers too. */
  private static final Pattern BRACKETED = Pattern.compile("\\(\\d++\\)");

  private static final CharMatcher DIGITS_AND_MARKS =
      CharMatcher.anyOf("0123456789.,").precomputed();
  private static final CharMatcher SIGNS_AND_MARKS = CharMatcher.anyOf("-\u2212.,").precomputed();

  private long numbers;
  private long powers;
  private long bracketed;
  private long addresses;
  private long dayNumbers;
  private boolean hasQuantity;
  private boolean hasOneDecimal;
  private @Nullable Cell firstWithLeadingZero;
  private @Nullable Cell firstDoubtful;
  private @Nullable Cell firstPower;
  private @Nullable Cell firstWithTrailingZero;

  /** {@code text} is the cell's without spaces around it, and is a number. */
  void add(Cell cell, String text, Amount amount) {
    numbers++;
    boolean usual = text.charAt(0) != '0' && DIGITS_AND_MARKS.matchesAllOf(text);
    if (usual || !amount.unit().isEmpty() || !addCode(cell, text, amount.number())) {
      hasQuantity = hasQuantity || SIGNS_AND_MARKS.matchesAnyOf(text);
    }
    // Only a column of nothing else matters, so others are spared the tests.
    if (addresses == numbers - 1 && InetAddresses.isInetAddress(text)) {
      addresses++;
    }
    if (dayNumbers == numbers - 1 && Dates.isDayNumber(text)) {
      dayNumbers++;
    }
    int decimals = text.indexOf('.') < 0 ? 0 : text.length() - text.indexOf('.') - 1;
    hasOneDecimal |= decimals == 1;
    if (firstWithTrailingZero == null && decimals == 2 && text.endsWith("0")) {
      firstWithTrailingZero = cell;
    }
  }

  private boolean addCode(Cell cell, String text, String number) {
    bracketed += BRACKETED.matcher(text).matches() ? 1 : 0;
    if (LEADING_ZERO.matcher(number).matches()) {
      firstWithLeadingZero = firstWithLeadingZero == null ? cell : firstWithLeadingZero;
    } else if (POWER_OF_TEN.matcher(number).matches()) {
      firstPower = powers++ == 0 ? cell : firstPower;
    } else if (CODE_OR_NUMBER.matcher(number).matches()) {
      firstDoubtful = firstDoubtful == null ? cell : firstDoubtful;
    } else {
      return false;
    }
    return true;
  }

  /** 192.168.100.101 reads as a number with a decimal comma. */
  boolean areCodes() {
    return firstWithLeadingZero != null
        || doubtfulCode().isPresent()
        || (numbers > 0 && (bracketed == numbers || addresses == numbers));
  }

  /** The value that makes codes of what could well be numbers. */
  Optional<Cell> doubtfulCode() {
    if (hasQuantity || firstWithLeadingZero != null) {
      return Optional.ofNullable(hasQuantity ? firstWithLeadingZero : null);
    }
    return Optional.ofNullable(powers == numbers ? firstPower : firstDoubtful);
  }

  /** A 1.10 in a column that also has a 1.1 or a 2.5. No program writes numbers in both ways. */
  Optional<Cell> mayBeVersion() {
    return Optional.ofNullable(hasOneDecimal ? firstWithTrailingZero : null);
  }

  boolean mayBeDays() {
    return numbers > 0 && dayNumbers == numbers;
  }
}
