package io.kylinmr.query.format;

import static java.time.temporal.ChronoField.AMPM_OF_DAY;
import static java.time.temporal.ChronoField.CLOCK_HOUR_OF_AMPM;
import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.DAY_OF_YEAR;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MICRO_OF_SECOND;
import static java.time.temporal.ChronoField.MILLI_OF_SECOND;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR_OF_ERA;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import io.kylinmr.query.api.InvalidQueryException;
import io.kylinmr.query.api.InvalidQueryException.Kind;
import io.kylinmr.query.format.TimeTemplate.Form;
import io.kylinmr.query.format.TimeTemplate.Piece;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.TemporalField;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Reads a time as leniently as PostgreSQL does: any sign may stand for a separator, numbers may
 * lack their zeros, and the text may end early or go on.
 */
final class TimeReader {
  private static final Set<TemporalField> READABLE =
      Set.of(
          YEAR_OF_ERA,
          MONTH_OF_YEAR,
          DAY_OF_MONTH,
          DAY_OF_YEAR,
          HOUR_OF_DAY,
          CLOCK_HOUR_OF_AMPM,
          MINUTE_OF_HOUR,
          SECOND_OF_MINUTE,
          MILLI_OF_SECOND,
          MICRO_OF_SECOND);

  private final String text;
  private final Map<TemporalField, Integer> values = new HashMap<>();
  private int at;

  TimeReader(String text) {
    this.text = text;
  }

  LocalDateTime read(List<Piece> pieces) {
    for (int i = 0; i < pieces.size() && at < text.length(); i++) {
      Piece piece = pieces.get(i);
      Form form = piece.form();
      if (form == null) {
        piece.text().chars().forEach(this::skip);
        continue;
      }
      while (at < text.length() && text.charAt(at) == ' ') {
        at++;
      }
      Form next = i + 1 < pieces.size() ? pieces.get(i + 1).form() : null;
      boolean tight =
          piece.padded() && piece.ordinal().isEmpty() && next != null && next.names().isEmpty();
      int value = form.names().isEmpty() ? number(piece, form, tight) : name(form);
      if (values.computeIfAbsent(form.field(), same -> value) != value) {
        throw invalid("it has two values for " + piece.text());
      }
      at += piece.ordinal().length();
    }
    try {
      return time();
    } catch (DateTimeException e) {
      throw invalid(String.valueOf(e.getMessage()));
    }
  }

  private void skip(int plain) {
    if (at < text.length()
        && (Character.isLetterOrDigit(plain)
            || plain > 127
            || !Character.isLetterOrDigit(text.charAt(at)))) {
      at++;
    }
  }

  /** With {@code tight} another number follows at once, so this one has just its width. */
  private int number(Piece piece, Form form, boolean tight) {
    int start = at;
    while (at < text.length()
        && at - start < (tight ? form.width() : 9)
        && text.charAt(at) >= '0'
        && text.charAt(at) <= '9') {
      at++;
    }
    String digits = text.substring(start, at);
    if (!READABLE.contains(form.field())) {
      throw invalid(piece.text() + " can only be written");
    } else if (digits.isEmpty()
        || (form.width() == 2 && digits.length() == 3)
        || (tight && digits.length() < form.width())) {
      throw invalid("it has no %s at character %d".formatted(piece.text(), start + 1));
    } else if (form.field().equals(MILLI_OF_SECOND) || form.field().equals(MICRO_OF_SECOND)) {
      digits = Strings.padEnd(digits, form.width(), '0');
    }
    int value = Integer.parseInt(digits);
    boolean shortYear =
        form.field().equals(YEAR_OF_ERA) && form.width() == 2 && digits.length() < 3;
    return shortYear ? value + (value < 70 ? 2000 : 1900) : value;
  }

  private int name(Form form) {
    for (String name : form.names()) {
      if (text.regionMatches(true, at, name, 0, name.length())) {
        at += name.length();
        return form.names().indexOf(name) + (int) form.field().range().getMinimum();
      }
    }
    throw invalid(
        "it has no name such as %s at character %d".formatted(form.names().get(0), at + 1));
  }

  private LocalDateTime time() {
    int year = values.getOrDefault(YEAR_OF_ERA, 0);
    int micros = 1000 * valueOf(MILLI_OF_SECOND, 0) + valueOf(MICRO_OF_SECOND, 0);
    if (year < 1 || year > 9999) {
      throw invalid("it has no year from 1 to 9999");
    } else if (micros % 1000 != 0) {
      throw invalid("it is finer than a millisecond");
    }
    LocalDate first = LocalDate.ofYearDay(year, valueOf(DAY_OF_YEAR, 1));
    int hour = valueOf(HOUR_OF_DAY, valueOf(CLOCK_HOUR_OF_AMPM, 12) % 12);
    if (values.containsKey(AMPM_OF_DAY) && values.containsKey(HOUR_OF_DAY)) {
      hour = CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12;
    }
    return LocalDateTime.of(
        year,
        valueOf(MONTH_OF_YEAR, first.getMonthValue()),
        valueOf(DAY_OF_MONTH, first.getDayOfMonth()),
        hour + 12 * valueOf(AMPM_OF_DAY, 0),
        valueOf(MINUTE_OF_HOUR, 0),
        valueOf(SECOND_OF_MINUTE, 0),
        1000 * micros);
  }

  private int valueOf(TemporalField field, int otherwise) {
    return field.range().checkValidIntValue(values.getOrDefault(field, otherwise), field);
  }

  private InvalidQueryException invalid(String why) {
    return new InvalidQueryException(
        Kind.BAD_TIME,
        "The text '%s' does not fit its template: %s."
            .formatted(Ascii.truncate(text, 100, "..."), why),
        null);
  }
}
