package io.kylinmr.imports;

import static java.util.Objects.requireNonNull;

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
final class ColumnInference {
  static final DataType TEXT = DataType.parse("string");

  private static final Pattern NAME_OF_VERSIONS =
      Pattern.compile("(.*_)?(.*VERSION|VER|RELEASE|REVISION|SECTION|CHAPTER)(_(NO|NUMBER|ID))?");
  private static final Pattern NAME_OF_DATES =
      Pattern.compile(".*(DATE|DATUM).*|(.*_)?(DT|DAY|ON|AT|TIME|TIMESTAMP)");

  /** What programs and people write where a value is missing. */
  private static final Pattern PLACEHOLDER =
      Pattern.compile("(?i)#?n/?a|null|none|nan|[-+]?inf(?:inity)?|#[\\w/]+[!?]|[^\\p{L}\\p{N}]+");

  /** Dates with a short year or a zone. */
  private static final Pattern NEARLY_A_DATE =
      Pattern.compile(
          "\\d\\d?[-/.] ?[\\p{L}\\d]{1,4}[-/. ]\\d\\d(?: \\d\\d?:.*)?|\\d{4}-\\d\\d-\\d\\d[T ]\\d.*");

  private final SourceFile file;
  private final Map<Convention, Tally> tallies = new EnumMap<>(Convention.class);
  private final NumberSpellings spellings = new NumberSpellings();
  private long values;
  private long booleans;
  private long placeholders;
  private boolean hasProse;
  private @Nullable Cell first;
  private @Nullable Cell firstTelling;
  private @Nullable String unit;
  private @Nullable Cell firstOfOtherUnit;

  ColumnInference(SourceFile file) {
    this.file = file;
    for (Convention convention : Convention.values()) {
      tallies.put(convention, new Tally());
    }
  }

  void add(Cell cell) {
    if (cell.isMissing(file.options())) {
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
    spellings.add(cell, text, amount);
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

  private Tally tally(Convention convention) {
    return requireNonNull(tallies.get(convention));
  }

  /** Whether this convention reads every value, and its rival does not. */
  boolean proves(Convention convention) {
    return !spellings.areCodes() && tally(convention).count() == values && favours(convention);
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
    if (values == 0 || spellings.areCodes()) {
      spellings
          .doubtfulCode()
          .filter(cell -> tally.count() == values)
          .map(
              cell ->
                  file.describe(
                      cell,
                      "may be a code, so the column is text. If it is a number, %s."
                          .formatted(file.adviseType(cell.column(), tally.type().toString()))))
          .ifPresent(notes);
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
      checkQuantities(requireNonNull(first), notes);
      return settled.type();
    }
    Cell misfit = tally.firstMisfit().orElseThrow();
    if (tally.count() > 0 && tally.count() + placeholders == values) {
      throw file.error(
          misfit,
          "is not %s, as the column's other values are. If it stands for NULL, %s %s; to keep it, %s."
              .formatted(
                  best.isForNumbers() ? "a number" : "a date",
                  file.advise(Remedy.NULL_TEXT),
                  misfit.excerpt(),
                  file.adviseType(
                      misfit.column(),
                      best.isForNumbers() && ColumnParser.isNotFinite(misfit.text().strip())
                          ? "double"
                          : "string")));
    }
    if (2 * tally.count() >= values || (!hasProse && placeholders + booleans < values)) {
      notes.accept(
          file.describe(
              misfit,
              "is not a plain number or date, so the column is text." + advice(misfit, tally)));
    }
    return TEXT;
  }

  /** As numbers, the versions 1.1 and 1.10 would be one, and days would be no dates. */
  private void checkQuantities(Cell sample, Consumer<String> notes) {
    String name = sample.column();
    Optional<Cell> version = spellings.mayBeVersion();
    if (version.isPresent() && NAME_OF_VERSIONS.matcher(name).matches()) {
      throw file.error(
          version.get(),
          "would lose its last zero as a number. If it is a version, %s; if not, %s."
              .formatted(file.adviseType(name, "string"), file.adviseType(name, "double")));
    }
    version.ifPresent(
        cell ->
            notes.accept(
                file.describe(
                    cell,
                    "is read as a number. If its last zero matters, as in a version, %s."
                        .formatted(file.adviseType(name, "string")))));
    if (spellings.mayBeDays() && NAME_OF_DATES.matcher(name).matches()) {
      notes.accept(
          file.describe(
              sample,
              "is read as a number. If it is a spreadsheet's day number, %s."
                  .formatted(file.adviseType(name, "date"))));
    }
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
