package io.kylinmr.spi.source;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The time that a row's partition values stand for, by the manual's rules. It deliberately shares
 * no code with {@code PartitionTime}, which builds use, so that verify can find a fault in that.
 */
public final class RowTimes {
  private static final String NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

  private final Partitioning partitioning;
  private final List<DataType> types;
  private final boolean typed;
  private final boolean epochMillis;
  private final Format dates;
  private final Format clock;

  public RowTimes(Partitioning partitioning, Function<ColumnRef, DataType> realType) {
    this.partitioning = partitioning;
    types = partitioning.columns().stream().map(realType).toList();
    DataType.Kind kind = types.get(0).kind();
    String format = partitioning.dateFormat();
    boolean single = partitioning.dateColumns().size() == 1;
    typed = kind == DataType.Kind.DATE || kind == DataType.Kind.TIMESTAMP;
    epochMillis =
        single
            && !typed
            && (format.isBlank()
                || (kind == DataType.Kind.BIGINT && !format.matches("yyyyMMdd(HH(mm(ss)?)?)?")));
    dates = new Format(single && !typed && !epochMillis ? format : "yyyyMMdd");
    clock = new Format(partitioning.timeColumn() == null ? "HH" : partitioning.timeFormat());
  }

  /** {@code values} are those of the partition columns, as Hive casts them to text. */
  public Extent of(List<@Nullable String> values) {
    List<String> date = new ArrayList<>();
    for (String value : values.subList(0, partitioning.dateColumns().size())) {
      if (value == null) {
        return Untimed.UNDATED;
      }
      date.add(value);
    }
    try {
      if (epochMillis) {
        return new TimeRange(whole(date.get(0)), Math.addExact(whole(date.get(0)), 1));
      }
      LocalDateTime start = startOf(date);
      if (partitioning.timeColumn() != null) {
        return period(start.toLocalDate().atTime(timeOfDay(values.get(date.size()))), clock.unit);
      }
      boolean instant = types.get(0).kind() == DataType.Kind.TIMESTAMP;
      return period(start, instant ? ChronoUnit.MILLIS : dates.unit);
    } catch (DateTimeException | NumberFormatException | ArithmeticException noDate) {
      return Untimed.UNDATED;
    }
  }

  private LocalDateTime startOf(List<String> date) {
    String text = date.get(0);
    if (typed) {
      return LocalDateTime.parse(text.contains(" ") ? text.replace(' ', 'T') : text + "T00:00");
    }
    if (date.size() == 3) {
      if (whole(text) < 1000 || whole(text) > 9999) {
        throw new DateTimeException("A year has four digits");
      }
      return LocalDate.of(
              (int) whole(text),
              Math.toIntExact(whole(date.get(1))),
              Math.toIntExact(whole(date.get(2))))
          .atStartOfDay();
    }
    if (!types.get(0).isText()) {
      String digits = dates.digits(text, !dates.sorts);
      return dates.parse(digits.length() == dates.width ? digits : "");
    }
    // Text that sorts may go on after its date, as with a time.
    return dates.parse(
        dates.sorts && text.length() > dates.width ? text.substring(0, dates.width) : text);
  }

  private LocalTime timeOfDay(@Nullable String value) {
    if (value == null || value.equals(NULL_PARTITION)) {
      return LocalTime.MIN;
    }
    boolean text = types.get(types.size() - 1).isText();
    try {
      return clock.parse(text ? value : clock.digits(value, true)).toLocalTime();
    } catch (DateTimeException noTime) {
      return clock.sorts ? latestNotAfter(value, text) : LocalTime.MIN;
    }
  }

  /** A value that is no time of day counts where it sorts, and as no date if that is before any. */
  private LocalTime latestNotAfter(String value, boolean text) {
    String found = "";
    long low = 0;
    long high = ChronoUnit.DAYS.getDuration().toMillis();
    while (low < high) {
      long middle = (low + high) / 2;
      String tried = clock.formatter.format(LocalTime.MIN.plus(middle, ChronoUnit.MILLIS));
      if (text ? tried.compareTo(value) <= 0 : whole(tried) <= whole(value)) {
        found = tried;
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return clock.parse(found).toLocalTime();
  }

  private static long whole(String number) {
    return new BigDecimal(number.strip()).toBigInteger().longValueExact();
  }

  private static TimeRange period(LocalDateTime start, ChronoUnit unit) {
    return new TimeRange(
        start.toInstant(ZoneOffset.UTC).toEpochMilli(),
        start.plus(1, unit).toInstant(ZoneOffset.UTC).toEpochMilli());
  }

  /** A pattern that reads only real dates and times. */
  private static final class Format {
    final boolean sorts;
    final ChronoUnit unit;
    final DateTimeFormatter formatter;
    final int width;

    Format(String given) {
      String letters = given.replaceAll("'[^']*'|[^A-Za-z]", "").replace("YYYY", "yyyy");
      String pattern = given.replace("YYYY", "yyyy");
      if (!letters.contains("a")) {
        letters = letters.replace("hh", "HH");
        pattern = pattern.replace("hh", "HH");
      }
      sorts = letters.matches("yyyy(MM(dd(HH(mm(ssS*)?)?)?)?)?|HH(mm(ssS*)?)?");
      unit = finestUnit(letters);
      width =
          DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH)
              .format(LocalDate.EPOCH.atStartOfDay(ZoneOffset.UTC))
              .length();
      DateTimeFormatterBuilder builder =
          new DateTimeFormatterBuilder()
              .parseCaseInsensitive()
              // Elsewhere 1/2/2024 is taken for 01/02/2024.
              .appendPattern(sorts ? pattern : pattern.replaceAll("\\b([dMHh])\\1\\b", "$1"))
              .parseDefaulting(ChronoField.ERA, 1);
      if (!letters.matches(".*[yu].*")) {
        builder.parseDefaulting(ChronoField.EPOCH_DAY, 0);
      } else if (!letters.contains("D")) {
        builder.parseDefaulting(ChronoField.MONTH_OF_YEAR, 1);
        builder.parseDefaulting(ChronoField.DAY_OF_MONTH, 1);
      }
      formatter = builder.toFormatter(Locale.ENGLISH).withResolverStyle(ResolverStyle.STRICT);
    }

    private ChronoUnit finestUnit(String letters) {
      List<String> finestFirst = List.of(sorts ? "S" : "", "s", "m", "HhKk", "dD", "ML");
      List<ChronoUnit> units =
          List.of(
              ChronoUnit.MILLIS,
              ChronoUnit.SECONDS,
              ChronoUnit.MINUTES,
              ChronoUnit.HOURS,
              ChronoUnit.DAYS,
              ChronoUnit.MONTHS);
      for (int i = 0; i < units.size(); i++) {
        if (CharMatcher.anyOf(finestFirst.get(i)).matchesAnyOf(letters)) {
          return units.get(i);
        }
      }
      return ChronoUnit.YEARS;
    }

    /** A number's digits, and if asked the leading zeros that it has lost. */
    String digits(String number, boolean padded) {
      return Strings.padStart(Long.toString(whole(number)), padded ? width : 0, '0');
    }

    LocalDateTime parse(String text) {
      TemporalAccessor parsed = formatter.parse(text);
      if (parsed.isSupported(ChronoField.INSTANT_SECONDS)) {
        return LocalDateTime.ofInstant(Instant.from(parsed), ZoneOffset.UTC);
      }
      LocalTime time = parsed.query(TemporalQueries.localTime());
      return LocalDate.from(parsed).atTime(time == null ? LocalTime.MIN : time);
    }
  }
}
