package io.kylinmr.source.hive.imports;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.net.InetAddresses;
import io.kylinmr.metadata.type.DataType;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What all the values of one column have in common. */
final class ColumnSurvey {
  static final DataType TEXT = DataType.parse("string");

  /** Postcodes, telephone and part numbers, which reading as numbers would change. */
  private static final Pattern CODE =
      Pattern.compile("-?0\\d.*|\\+\\d++|\\d++[eE]\\d++|\\+?\\d++(?: \\d++)++");

  /** What programs and people write where a value is missing. */
  private static final Pattern PLACEHOLDER =
      Pattern.compile("(?i)#?n/?a|null|none|nan|[-+]?inf(?:inity)?|#[\\w/]+[!?]|[^\\p{L}\\p{N}]+");

  /** Dates with a short year or a zone. */
  private static final Pattern NEARLY_A_DATE =
      Pattern.compile(
          "\\d\\d?[-/.] ?[\\p{L}\\d]{1,4}[-/. ]\\d\\d(?: \\d\\d?:.*)?|\\d{4}-\\d\\d-\\d\\d[T ]\\d.*");

  /** A footnote or an area code, unless the column has plain numbers too. */
  private static final Pattern BRACKETED = Pattern.compile("\\(\\d++\\)");

  private static final CharMatcher DIGITS_AND_MARKS =
      CharMatcher.anyOf("0123456789.,").precomputed();

  private final ImportFile file;
  private final Map<Convention, Tally> tallies = new EnumMap<>(Convention.class);
  private long values;
  private long booleans;
  private long placeholders;
  private long bracketed;
  private long addresses;
  private boolean hasCode;
  private boolean hasProse;
  private @Nullable Cell first;
  private @Nullable Cell firstTelling;
  private @Nullable String unit;
  private @Nullable Cell firstOfOtherUnit;

  ColumnSurvey(ImportFile file) {
    this.file = file;
    for (Convention convention : Convention.values()) {
      tallies.put(convention, new Tally());
    }
  }

  void add(Cell cell) {
    if (cell.isMissing()) {
      return;
    }
    values++;
    if (first == null) {
      first = cell;
    }
    String text = cell.text().strip();
    boolean number = tally(cell, text, Convention.DECIMAL_POINT);
    boolean date = tally(cell, text, Convention.DAY_FIRST);
    if (number) {
      addNumber(cell, text);
    } else if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      booleans++;
    } else if (!date && !hasProse) {
      boolean placeholder = PLACEHOLDER.matcher(text).matches();
      placeholders += placeholder ? 1 : 0;
      hasProse = !placeholder && !NEARLY_A_DATE.matcher(text).matches();
    }
  }

  private void addNumber(Cell cell, String text) {
    Amount amount = Amount.of(text);
    if (!hasCode && !isUsualNumber(text)) {
      hasCode = amount.unit().isEmpty() && CODE.matcher(amount.number()).matches();
      bracketed += BRACKETED.matcher(text).matches() ? 1 : 0;
    }
    // Only a column of nothing else matters, so others are spared the test.
    if (addresses == values - 1 && InetAddresses.isInetAddress(text)) {
      addresses++;
    }
    if (unit == null) {
      unit = amount.unit();
    } else if (firstOfOtherUnit == null && !unit.equals(amount.unit())) {
      firstOfOtherUnit = cell;
    }
  }

  /** Tries a convention and its rival, unless an option rules one out; true if either fits. */
  private boolean tally(Cell cell, String text, Convention one) {
    Object byOne = one.rival().isChosenBy(file.options()) ? null : one.read(text, file.options());
    Object byRival = null;
    if (!one.isChosenBy(file.options())) {
      byRival =
          byOne != null && one.agreesWithRivalOn(text)
              ? byOne
              : one.rival().read(text, file.options());
    }
    tally(one).add(cell, byOne);
    tally(one.rival()).add(cell, byRival);
    if (firstTelling == null && !Objects.equals(byOne, byRival)) {
      firstTelling = cell;
    }
    return byOne != null || byRival != null;
  }

  private static boolean isUsualNumber(String text) {
    return text.charAt(0) != '0' && DIGITS_AND_MARKS.matchesAllOf(text);
  }

  private Tally tally(Convention convention) {
    return requireNonNull(tallies.get(convention));
  }

  /** 192.168.100.101 reads as a number with a decimal comma. */
  private boolean isCodes() {
    return hasCode || bracketed == values || addresses == values;
  }

  /** Whether this convention reads every value, and its rival does not. */
  boolean proves(Convention convention) {
    return !isCodes() && tally(convention).count() == values && favours(convention);
  }

  /** Whether this convention reads more values than its rival. */
  boolean favours(Convention convention) {
    return tally(convention).count() > tally(convention.rival()).count();
  }

  /**
   * The type that holds every value.
   *
   * @param settle picks a convention, or its rival, for a value that the two read differently
   * @param notes told why a column that looks typed stays text
   */
  DataType type(BiFunction<Convention, Cell, Convention> settle, Consumer<String> notes) {
    Convention best =
        Collections.max(
            List.of(Convention.values()), Comparator.comparingLong(way -> tally(way).count()));
    Tally tally = tally(best);
    if (values == 0 || isCodes()) {
      return TEXT;
    }
    if (booleans == values) {
      return DataType.of(DataType.Kind.BOOLEAN);
    }
    if (tally.count() == values && firstOfOtherUnit != null) {
      notes.accept(
          file.describe(
              firstOfOtherUnit,
              "has another unit than the values above it, so the column is text."));
      return TEXT;
    }
    if (tally.count() == values) {
      Tally settled = tally(firstTelling == null ? best : settle.apply(best, firstTelling));
      settled
          .firstShortened()
          .ifPresent(
              cell ->
                  notes.accept(
                      file.describe(
                          cell,
                          "may have lost digits. If it is a code, format the column as text in the spreadsheet and save it again.")));
      return settled.type();
    }
    Cell misfit = tally.firstMisfit().orElseThrow();
    if (tally.count() > 0 && tally.count() + placeholders == values) {
      throw file.error(
          misfit,
          "is not %s, as the column's other values are. Leave the field empty for NULL, or"
                  .formatted(best.isForNumbers() ? "a number" : "a date")
              + " apply a definition that makes the column text.");
    }
    if (2 * tally.count() >= values || (!hasProse && placeholders + booleans < values)) {
      notes.accept(
          file.describe(
              misfit,
              "is not a plain number or date, so the column is text." + advice(misfit, tally)));
    }
    return TEXT;
  }

  private String advice(Cell misfit, Tally tally) {
    Optional<String> century = Dates.askForCentury(misfit.text().strip(), file.options());
    if (century.isPresent()) {
      return " " + century.get();
    }
    return misfit.equals(first) && tally.count() > 0 && tally.count() == values - 1
        ? " If this line is the header, %s.".formatted(file.advise(Remedy.SKIP_LINES))
        : "";
  }
}
