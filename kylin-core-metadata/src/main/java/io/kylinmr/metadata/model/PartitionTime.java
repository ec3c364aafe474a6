package io.kylinmr.metadata.model;

import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which time a model's partition values stand for, and how they compare with a range's bounds. The
 * SQL of a build, the pruning of files, direct reading and the query planner all ask this class.
 * Only {@code verify} has rules of its own, so that it can check these.
 *
 * <p>Values are boxed as in a {@code ColumnVector}, one for each date column. A time column only
 * places a row within its day, so all but {@link #timeScale} leave it out.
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

  /** A value that sorts in time order: a number, or else a text. */
  public record TimeKey(BigDecimal number, String text) implements Comparable<TimeKey> {
    public static TimeKey of(long number) {
      return of(BigDecimal.valueOf(number));
    }

    public static TimeKey of(BigDecimal number) {
      return new TimeKey(number, "");
    }

    public static TimeKey of(String text) {
      return new TimeKey(BigDecimal.ZERO, text);
    }

    @Override
    public int compareTo(TimeKey other) {
      int order = number.compareTo(other.number);
      return order != 0 ? order : text.compareTo(other.text);
    }
  }

  /**
   * Turns one column's values, as Hive prints them, and a range's bounds into keys. A bound is
   * rounded down to what the column can express, so adjacent ranges share no row and miss none.
   *
   * @param ordered whether the lowest and highest values have the lowest and highest keys
   * @param key throws for a value that it cannot read
   */
  public record Scale(
      boolean ordered, Function<String, TimeKey> key, LongFunction<TimeKey> bound) {}

  public static final long FIRST = Instant.parse("0001-01-01T00:00:00Z").toEpochMilli();
  public static final long LAST = Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();

  private static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

  private final Partitioning partitioning;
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
    this.partitioning = partitioning;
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

  /** In UTC, and clamped to the years 1 to 9999, which are all that Hive has. */
  public static LocalDateTime dateTime(long millis) {
    return LocalDateTime.ofInstant(
        Instant.ofEpochMilli(Math.max(FIRST, Math.min(millis, LAST))), ZoneOffset.UTC);
  }

  public Form form() {
    return form;
  }

  /** The date column's pattern; yyyyMMdd for year, month and day columns. */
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

  /** Whether a time column places rows within their day. Epoch milliseconds ignore one. */
  public boolean usesTimeColumn() {
    return partitioning.timeColumn() != null && form != Form.EPOCH_MILLIS;
  }

  /** Whether a typed column is compared by its day alone. */
  public boolean comparesDays() {
    return form == Form.TYPED && (isInWholeDays() || usesTimeColumn());
  }

  /** Whether there is one column, and its values compare with {@link #valuesAt} unconverted. */
  public boolean comparesAsStored() {
    DataType type = types.get(0);
    return partitioning.timeColumn() == null
        && switch (form) {
          case TYPED -> true;
          case EPOCH_MILLIS -> type.isInteger();
          case SORTED -> type.isInteger() || type.kind() == DataType.Kind.VARCHAR;
          case YEAR_MONTH_DAY, PARSED -> false;
        };
  }

  /** The scale of a date column. Year, month and day share the bound of the number yyyyMMdd. */
  public Scale dateScale(int column) {
    DataType type = types.get(column);
    return switch (form) {
      case TYPED -> {
        long unit = comparesDays() ? DAY_MILLIS : 1;
        Function<LocalDateTime, TimeKey> key = at -> TimeKey.of(Math.floorDiv(millisOf(at), unit));
        yield new Scale(
            true, key.compose(PartitionTime::parseTyped), millis -> key.apply(dateTime(millis)));
      }
      case EPOCH_MILLIS -> new Scale(type.isNumeric(), PartitionTime::wholeKey, TimeKey::of);
      case YEAR_MONTH_DAY ->
          new Scale(
              type.isNumeric(),
              PartitionTime::wholeKey,
              millis -> wholeKey(pattern.format(dateTime(millis))));
      case SORTED, PARSED -> formatted(type, pattern, at -> at.toEpochSecond(ZoneOffset.UTC));
    };
  }

  /** The scale of the time column, which has this type in the source. */
  public Scale timeScale(DataType type) {
    return formatted(
        type, new TimePattern(partitioning.timeFormat()), at -> at.toLocalTime().toSecondOfDay());
  }

  /** Values that sort as they are written are their own keys. The others count in seconds. */
  private static Scale formatted(
      DataType type, TimePattern pattern, ToLongFunction<LocalDateTime> seconds) {
    UnaryOperator<String> text =
        value -> type.kind() == DataType.Kind.CHAR ? value.stripTrailing() : value;
    if (!pattern.sortsAsText()) {
      return new Scale(
          false,
          value -> TimeKey.of(seconds.applyAsLong(parse(type, pattern, text.apply(value)))),
          millis -> TimeKey.of(seconds.applyAsLong(pattern.truncate(dateTime(millis)))));
    }
    Function<String, TimeKey> key =
        !type.isText() && pattern.isAllDigits()
            ? value -> TimeKey.of(new BigDecimal(value))
            : text.andThen(TimeKey::of);
    return new Scale(true, key, millis -> key.apply(pattern.format(dateTime(millis))));
  }

  /**
   * A regular expression for the sorted values that are dates. Text may go on after its date, as
   * with a time.
   */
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
        case TYPED -> millis(parseTyped(text));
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
        case PARSED -> millis(parse(types.get(0), pattern, text));
      };
    } catch (DateTimeException | NumberFormatException | ArithmeticException noDate) {
      return OptionalLong.empty();
    }
  }

  private static LocalDateTime parseTyped(String text) {
    return text.contains(":")
        ? LocalDateTime.parse(text.replace(' ', 'T'))
        : LocalDate.parse(text).atStartOfDay();
  }

  /** A number has lost its leading zeros. */
  private static LocalDateTime parse(DataType type, TimePattern pattern, String text) {
    return pattern.parse(type.isText() ? text : Strings.padStart(text, pattern.width(), '0'));
  }

  private static TimeKey wholeKey(String number) {
    return TimeKey.of(new BigDecimal(number.strip()).setScale(0, RoundingMode.DOWN));
  }

  private static long whole(String number) {
    return new BigDecimal(number.strip()).longValue();
  }

  private static OptionalLong millis(LocalDateTime time) {
    return OptionalLong.of(millisOf(time));
  }

  private static long millisOf(LocalDateTime time) {
    return time.toInstant(ZoneOffset.UTC).toEpochMilli();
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
