package io.kylinmr.query.format;

import static java.time.temporal.ChronoField.ALIGNED_WEEK_OF_MONTH;
import static java.time.temporal.ChronoField.ALIGNED_WEEK_OF_YEAR;
import static java.time.temporal.ChronoField.AMPM_OF_DAY;
import static java.time.temporal.ChronoField.CLOCK_HOUR_OF_AMPM;
import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.DAY_OF_WEEK;
import static java.time.temporal.ChronoField.DAY_OF_YEAR;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MICRO_OF_SECOND;
import static java.time.temporal.ChronoField.MILLI_OF_SECOND;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.SECOND_OF_DAY;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR_OF_ERA;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import io.kylinmr.query.api.InvalidQueryException;
import io.kylinmr.query.api.InvalidQueryException.Kind;
import java.time.DayOfWeek;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalField;
import java.time.temporal.WeekFields;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A template such as {@code YYYY-MM-DD HH24:MI}, in pieces. */
public record TimeTemplate(List<Piece> pieces) {
  static final int MAX_LENGTH = 1000;

  /**
   * How a field is written.
   *
   * @param names those of its values in order; empty for a number
   */
  record Form(TemporalField field, int width, List<String> names) {}

  /**
   * A field as it was spelled, or else plain text.
   *
   * @param padded false after FM
   * @param ordinal TH, th or empty
   */
  record Piece(@Nullable Form form, String text, boolean padded, String ordinal) {}

  /** A word comes before any that is its start. */
  private static final ImmutableMap<String, Form> FORMS =
      ImmutableMap.<String, Form>builder()
          .put("YYYY", number(YEAR_OF_ERA, 4))
          .put("YY", number(YEAR_OF_ERA, 2))
          .put("IYYY", number(IsoFields.WEEK_BASED_YEAR, 4))
          .put("Q", number(IsoFields.QUARTER_OF_YEAR, 1))
          .put("MONTH", named(MONTH_OF_YEAR, 9, Month.values()))
          .put("MON", named(MONTH_OF_YEAR, 3, Month.values()))
          .put("MM", number(MONTH_OF_YEAR, 2))
          .put("IW", number(IsoFields.WEEK_OF_WEEK_BASED_YEAR, 2))
          .put("WW", number(ALIGNED_WEEK_OF_YEAR, 2))
          .put("W", number(ALIGNED_WEEK_OF_MONTH, 1))
          .put("DAY", named(DAY_OF_WEEK, 9, DayOfWeek.values()))
          .put("DY", named(DAY_OF_WEEK, 3, DayOfWeek.values()))
          .put("DDD", number(DAY_OF_YEAR, 3))
          .put("DD", number(DAY_OF_MONTH, 2))
          .put("ID", number(DAY_OF_WEEK, 1))
          .put("D", number(WeekFields.SUNDAY_START.dayOfWeek(), 1))
          .put("HH24", number(HOUR_OF_DAY, 2))
          .put("HH12", number(CLOCK_HOUR_OF_AMPM, 2))
          .put("HH", number(CLOCK_HOUR_OF_AMPM, 2))
          .put("MI", number(MINUTE_OF_HOUR, 2))
          .put("SSSSS", number(SECOND_OF_DAY, 1))
          .put("SSSS", number(SECOND_OF_DAY, 1))
          .put("SS", number(SECOND_OF_MINUTE, 2))
          .put("MS", number(MILLI_OF_SECOND, 3))
          .put("FF3", number(MILLI_OF_SECOND, 3))
          .put("US", number(MICRO_OF_SECOND, 6))
          .put("FF6", number(MICRO_OF_SECOND, 6))
          .put("AM", new Form(AMPM_OF_DAY, 2, List.of("AM", "PM")))
          .put("PM", new Form(AMPM_OF_DAY, 2, List.of("AM", "PM")))
          .buildOrThrow();

  /** PostgreSQL's other fields, which must not pass for plain text. */
  private static final String OTHERS =
      "Y,YYY|YYY(?!Y)|IDDD|A\\.[DM]\\.|P\\.M\\.|B\\.C\\.|AD|BC|CC|FF[^36]|FX|J|OF|RM|TM|TZ";

  private static final Pattern PIECE =
      Pattern.compile(
          "(?s)(?<fm>FM|fm)?(?:(?<other>%1$s|%2$s)|(?<field>Month|Mon|Day|Dy|%3$s|%4$s)(?<th>TH|th)?|(?<short>[IYiy]))|\"(?<quoted>[^\"]*)\"?|\\\\(?<quote>\")|."
              .formatted(
                  OTHERS,
                  Ascii.toLowerCase(OTHERS),
                  String.join("|", FORMS.keySet()),
                  Ascii.toLowerCase(String.join("|", FORMS.keySet()))));

  private static Form number(TemporalField field, int width) {
    return new Form(field, width, List.of());
  }

  private static Form named(TemporalField field, int width, Enum<?>[] values) {
    return new Form(
        field,
        width,
        Stream.of(values).map(value -> Ascii.truncate(value.name(), width, "")).toList());
  }

  public static TimeTemplate of(String template) {
    if (template.length() > MAX_LENGTH) {
      throw invalid(template, "it has more than %d characters".formatted(MAX_LENGTH));
    }
    List<Piece> pieces = new ArrayList<>();
    for (Matcher next = PIECE.matcher(template); next.find(); ) {
      String field = next.group("field");
      if (next.group("other") != null || next.group("short") != null) {
        throw invalid(
            template,
            "%s is no field here. Put plain text in double quotes".formatted(next.group()));
      } else if (field != null) {
        Form form = requireNonNull(FORMS.get(Ascii.toUpperCase(field)));
        pieces.add(
            new Piece(
                form, field, next.group("fm") == null, Strings.nullToEmpty(next.group("th"))));
      } else {
        String quoted = next.group("quote") != null ? "\"" : next.group("quoted");
        pieces.add(new Piece(null, quoted == null ? next.group() : quoted, true, ""));
      }
    }
    return new TimeTemplate(pieces);
  }

  static InvalidQueryException invalid(String template, String why) {
    return new InvalidQueryException(
        Kind.BAD_VALUE,
        "The template '%s' cannot be used: %s."
            .formatted(Ascii.truncate(template, 100, "..."), why),
        null);
  }

  public String write(LocalDateTime time) {
    StringBuilder text = new StringBuilder();
    for (Piece piece : pieces) {
      Form form = piece.form();
      text.append(form == null ? piece.text() : write(piece, form, time.get(form.field())));
    }
    return text.toString();
  }

  private static String write(Piece piece, Form form, int value) {
    if (!form.names().isEmpty()) {
      String name = form.names().get(value - (int) form.field().range().getMinimum());
      // A name has the letter case of the field's own.
      int capitals =
          Ascii.isLowerCase(piece.text().charAt(0))
              ? 0
              : Ascii.isLowerCase(piece.text().charAt(1)) ? 1 : name.length();
      name = name.substring(0, capitals) + Ascii.toLowerCase(name.substring(capitals));
      return piece.padded() ? Strings.padEnd(name, form.width(), ' ') : name;
    }
    int shown = form.field().equals(YEAR_OF_ERA) && form.width() == 2 ? value % 100 : value;
    boolean fraction = form.field().equals(MILLI_OF_SECOND) || form.field().equals(MICRO_OF_SECOND);
    String digits =
        Strings.padStart(
            Integer.toString(shown), piece.padded() || fraction ? form.width() : 0, '0');
    String suffix =
        shown / 10 % 10 == 1 || shown % 10 > 3
            ? "th"
            : List.of("th", "st", "nd", "rd").get(shown % 10);
    return switch (piece.ordinal()) {
      case "TH" -> digits + Ascii.toUpperCase(suffix);
      case "th" -> digits + suffix;
      default -> digits;
    };
  }

  public LocalDateTime read(String text) {
    return new TimeReader(text).read(pieces);
  }
}
