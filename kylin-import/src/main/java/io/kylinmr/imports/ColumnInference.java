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
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Infers one column's type from all its values. */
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

  /** Numbers as East Asian keyboards type them. */
  private static final Pattern FULL_WIDTH = Pattern.compile("[\\uFF0B-\\uFF19]+");

  private final SourceFile file;
  private final Map<Convention, ValueStatistics> byConvention = new EnumMap<>(Convention.class);
  private final NumberSpellings spellings = new NumberSpellings();
  private long values;
  private long booleans;
  private long placeholders;
  private boolean hasProse;
  private @Nullable Cell first;
  private @Nullable Cell firstAmbiguous;
  private @Nullable String unit;
  private @Nullable Cell firstOfOtherUnit;

  ColumnInference(SourceFile file) {
    this.file = file;
    for (Convention convention : Convention.values()) {
      byConvention.put(convention, new ValueStatistics());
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
    Amount amount = Amount.of(text);
    boolean number = count(cell, text, amount, Convention.DECIMAL_POINT);
    boolean date = count(cell, text, amount, Convention.DAY_FIRST);
    if (number) {
      addNumber(cell, text, amount);
    } else if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      booleans++;
    } else if (!date && !hasProse) {
      boolean placeholder = PLACEHOLDER.matcher(text).matches();
      placeholders += placeholder ? 1 : 0;
      hasProse =
          !placeholder
              && !NEARLY_A_DATE.matcher(text).matches()
              && !FULL_WIDTH.matcher(text).matches();
    }
  }

  private void addNumber(Cell cell, String text, Amount amount) {
    spellings.add(cell, text, amount);
    if (unit == null) {
      unit = amount.unit();
    } else if (firstOfOtherUnit == null && !unit.equals(amount.unit())) {
      firstOfOtherUnit = cell;
    }
  }

  /** Tries a convention and its rival, unless an option rules one out; true if either fits. */
  private boolean count(Cell cell, String text, Amount amount, Convention one) {
    FileOptions options = file.options();
    Object byOne =
        one.rival().isChosenBy(options) ? null : one.read(text, amount, options.earliestYear());
    Object byRival = null;
    if (!one.isChosenBy(options)) {
      byRival =
          byOne != null && one.agreesWithRivalOn(text)
              ? byOne
              : one.rival().read(text, amount, options.earliestYear());
    }
    statsOf(one).add(cell, byOne);
    statsOf(one.rival()).add(cell, byRival);
    if (firstAmbiguous == null && !Objects.equals(byOne, byRival)) {
      firstAmbiguous = cell;
    }
    return byOne != null || byRival != null;
  }

  private ValueStatistics statsOf(Convention convention) {
    return requireNonNull(byConvention.get(convention));
  }

  /** Whether this convention reads every value, and its rival does not. */
  boolean proves(Convention convention) {
    return !spellings.areCodes() && statsOf(convention).count() == values && favours(convention);
  }

  /** Whether this convention reads more values than its rival. */
  boolean favours(Convention convention) {
    return statsOf(convention).count() > statsOf(convention.rival()).count();
  }

  /**
   * The type that holds every value.
   *
   * @param settle picks a convention, or its rival, for a value that the two read differently
   * @param notes told why a column that looks typed stays text
   */
  DataType type(BiFunction<Convention, Cell, Convention> settle, BiConsumer<Cell, String> notes) {
    Convention best =
        Collections.max(
            List.of(Convention.values()), Comparator.comparingLong(way -> statsOf(way).count()));
    ValueStatistics stats = statsOf(best);
    if (values == 0 || spellings.areCodes()) {
      Cell code = spellings.doubtfulCode().orElse(null);
      if (code != null && stats.count() == values) {
        String advice = file.adviseType(code.column(), stats.type().toString());
        notes.accept(
            code, "may be a code, so the column is text. If it is a number, %s.".formatted(advice));
      }
      return TEXT;
    }
    if (booleans == values) {
      return DataType.of(DataType.Kind.BOOLEAN);
    }
    if (stats.count() == values && firstOfOtherUnit != null) {
      notes.accept(
          firstOfOtherUnit, "has another unit than the values above it, so the column is text.");
      return TEXT;
    }
    if (stats.count() == values) {
      ValueStatistics settled =
          statsOf(firstAmbiguous == null ? best : settle.apply(best, firstAmbiguous));
      Cell shortened = settled.firstShortened().orElse(null);
      if (shortened != null) {
        notes.accept(
            shortened,
            "may have lost digits. If it is a code, format the column as text in the spreadsheet and save it again.");
      }
      checkQuantities(requireNonNull(first), notes);
      return settled.type();
    }
    Cell incompatible = stats.firstMisfit().orElseThrow();
    if (stats.count() > 0 && stats.count() + placeholders == values) {
      throw file.error(
          incompatible,
          "is not %s, as the column's other values are. If it stands for NULL, %s %s; to keep it, %s."
              .formatted(
                  best.isForNumbers() ? "a number" : "a date",
                  file.advise(Remedy.NULL_TEXT),
                  incompatible.excerpt(),
                  file.adviseType(
                      incompatible.column(),
                      best.isForNumbers() && ColumnParser.isNotFinite(incompatible.text().strip())
                          ? "double"
                          : "string")));
    }
    if (2 * stats.count() >= values || (!hasProse && placeholders + booleans < values)) {
      notes.accept(
          incompatible,
          "is not a plain number or date, so the column is text." + advice(incompatible, stats));
    }
    return TEXT;
  }

  /** Warns of numbers that may be versions, where 1.1 is not 1.10, or a spreadsheet's dates. */
  private void checkQuantities(Cell sample, BiConsumer<Cell, String> notes) {
    String name = sample.column();
    Optional<Cell> version = spellings.mayBeVersion();
    if (version.isPresent() && NAME_OF_VERSIONS.matcher(name).matches()) {
      throw file.error(
          version.get(),
          "would lose its last zero as a number. If it is a version, %s; if not, %s."
              .formatted(file.adviseType(name, "string"), file.adviseType(name, "double")));
    }
    if (version.isPresent()) {
      notes.accept(
          version.get(),
          "is read as a number. If its last zero matters, as in a version, %s."
              .formatted(file.adviseType(name, "string")));
    }
    if (spellings.mayBeDays() && NAME_OF_DATES.matcher(name).matches()) {
      notes.accept(
          sample,
          "is read as a number. If it is a spreadsheet's day number, %s."
              .formatted(file.adviseType(name, "date")));
    }
  }

  private String advice(Cell incompatible, ValueStatistics stats) {
    Optional<String> century = Dates.askForCentury(incompatible.text().strip(), file.options());
    if (century.isPresent()) {
      return " " + century.get();
    }
    return incompatible.equals(first) && stats.count() > 0 && stats.count() == values - 1
        ? " If this line is the header, %s.".formatted(file.advise(Remedy.SKIP_LINES))
        : "";
  }
}
