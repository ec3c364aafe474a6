package io.kylinmr.metadata.model;

import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which time a model's partition values stand for. Values are boxed as in a {@code ColumnVector},
 * one for each date column. A time column is left out: it only places a row within its day.
 */
public final class PartitionTime {
  /** How the date columns hold a time. */
  public enum Form {
    /** A date or a timestamp. */
    TYPED,
    EPOCH_MILLIS,
    YEAR_MONTH_DAY,
    /** Text or a number that sorts in time order. */
    SORTED,
    PARSED
  }

  public static final long FIRST = Instant.parse("0001-01-01T00:00:00Z").toEpochMilli();
  public static final long LAST = Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();

  private final List<DataType> types;
  private final Form form;
  private final TimePattern pattern;
  private final TimePattern unpadded;
  private final Supplier<Pattern> realDates;

  public PartitionTime(Partitioning partitioning) {
    this(partitioning, ColumnRef::type);
  }

  /** {@code typeOf} gives the columns' types in the source. */
  public PartitionTime(Partitioning partitioning, Function<ColumnRef, DataType> typeOf) {
    types = partitioning.dateColumns().stream().map(typeOf).toList();
    form = formOf(partitioning.dateFormat().strip(), types);
    pattern =
        new TimePattern(
            form == Form.SORTED || form == Form.PARSED ? partitioning.dateFormat() : "yyyyMMdd");
    unpadded = form == Form.PARSED ? new TimePattern(pattern.lenient()) : pattern;
    realDates = Suppliers.memoize(() -> Pattern.compile(realDates()));
  }

  private static Form formOf(String format, List<DataType> types) {
    DataType type = types.get(0);
    if (types.size() > 1) {
      return Form.YEAR_MONTH_DAY;
    }
    if (type.kind() == DataType.Kind.DATE || type.kind() == DataType.Kind.TIMESTAMP) {
      return Form.TYPED;
    }
    if (format.isEmpty()
        || (type.kind() == DataType.Kind.BIGINT && !format.matches("yyyyMMdd(HH(mm(ss)?)?)?"))) {
      return Form.EPOCH_MILLIS;
    }
    return new TimePattern(format).sortsAsText() ? Form.SORTED : Form.PARSED;
  }

  /** Held within the years that have four digits, which are all that Hive has. */
  public static LocalDateTime dateTime(long millis) {
    return LocalDateTime.ofInstant(
        Instant.ofEpochMilli(Math.max(FIRST, Math.min(millis, LAST))), ZoneOffset.UTC);
  }

  public Form form() {
    return form;
  }

  /** Of a formatted column; for year, month and day, that of the one number that they make. */
  public TimePattern pattern() {
    return pattern;
  }

  /** Whether all rows of a day have the same values. */
  public boolean isInWholeDays() {
    return switch (form) {
      case TYPED -> types.get(0).kind() == DataType.Kind.DATE;
      case EPOCH_MILLIS -> false;
      default -> !pattern.has("HhKk");
    };
  }

  /** Finds the sorted values that are dates. Text may go on after its date, as with a time. */
  public String realDates() {
    return "^" + pattern.realDates() + (form == Form.SORTED && types.get(0).isText() ? "" : "$");
  }

  /** Empty for an undated row, and for the rare formats that only Hive can read. */
  public OptionalLong timeOf(List<? extends @Nullable Object> values) {
    List<String> texts = values.stream().filter(Objects::nonNull).map(Object::toString).toList();
    if (texts.size() < types.size()) {
      return OptionalLong.empty();
    }
    String text = texts.get(0);
    try {
      return switch (form) {
        case TYPED ->
            millis(
                text.contains(":")
                    ? LocalDateTime.parse(text.replace(' ', 'T'))
                    : LocalDate.parse(text).atStartOfDay());
        case EPOCH_MILLIS -> OptionalLong.of(whole(text));
        case YEAR_MONTH_DAY ->
            whole(text) < 1000 || whole(text) > 9999
                ? OptionalLong.empty()
                : millis(
                    LocalDate.of(
                            (int) whole(text),
                            Math.toIntExact(whole(texts.get(1))),
                            Math.toIntExact(whole(texts.get(2))))
                        .atStartOfDay());
        case SORTED -> {
          Matcher date =
              realDates.get().matcher(types.get(0).isText() ? text : Long.toString(whole(text)));
          yield date.find() ? millis(pattern.parse(date.group())) : OptionalLong.empty();
        }
        case PARSED ->
            millis(
                pattern.parse(
                    types.get(0).isText() ? text : Strings.padStart(text, pattern.width(), '0')));
      };
    } catch (DateTimeException | NumberFormatException | ArithmeticException noDate) {
      return OptionalLong.empty();
    }
  }

  private static long whole(String number) {
    return new BigDecimal(number.strip()).longValue();
  }

  private static OptionalLong millis(LocalDateTime time) {
    return OptionalLong.of(time.toInstant(ZoneOffset.UTC).toEpochMilli());
  }

  /** The values that a row of this time has, when they are written in the plainest way. */
  public List<Object> valuesAt(long millis) {
    LocalDateTime time = dateTime(millis);
    return switch (form) {
      case TYPED -> List.of(isInWholeDays() ? time.toLocalDate() : time);
      case EPOCH_MILLIS -> List.of(typed(0, Long.toString(millis)));
      case YEAR_MONTH_DAY ->
          List.of(
              typed(0, Integer.toString(time.getYear())),
              typed(1, Integer.toString(time.getMonthValue())),
              typed(2, Integer.toString(time.getDayOfMonth())));
      case SORTED, PARSED -> List.of(typed(0, pattern.format(time)));
    };
  }

  /** The same, and the other usual spelling where text is read with or without leading zeros. */
  public List<List<Object>> spellingsAt(long millis) {
    List<Object> plain = valuesAt(millis);
    if (form == Form.YEAR_MONTH_DAY) {
      return Stream.of(
              plain,
              Lists.<Object, Object>transform(
                  plain,
                  part -> part instanceof String text ? Strings.padStart(text, 2, '0') : part))
          .distinct()
          .toList();
    }
    return form == Form.PARSED && types.get(0).isText()
        ? List.of(plain, List.of(unpadded.format(dateTime(millis))))
        : List.of(plain);
  }

  private Object typed(int column, String text) {
    DataType type = types.get(column);
    if (type.isText()) {
      return text;
    }
    return type.isInteger() ? Long.valueOf(text) : new BigDecimal(text);
  }
}
