package io.kylinmr.source.kafka.json;

import static io.kylinmr.source.kafka.json.TimeReader.DAY_SECONDS;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.MessageFormat;
import io.kylinmr.metadata.table.MessageFormat.DerivedTime;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.FieldLimit;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Adds messages to a batch, as rows of some of a table's columns. For one thread. */
public final class MessageParser {
  private static final int QUOTED_BYTES = 60;
  private static final String EXACT_NUMBERS =
      ". Nothing is rounded: widen the column, or make it a double";
  private static final String EVENT_TIMES =
      ", as ISO 8601 or %s since 1970. Set tsUnit or tsPattern in the table's parserProperties";
  private static final DateTimeFormatter TIME_AS_TEXT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  /** Sets a row from a value that is neither null nor escaped, and says whether it fits. */
  @FunctionalInterface
  private interface Conversion {
    boolean read(byte[] text, int start, int end, int row);
  }

  /** A column that has a field's value. {@code wanted} says in a reason what would fit. */
  private static final class Target {
    final String name;
    final Field[] fields;
    final ColumnVector out;
    final Conversion conversion;
    final String wanted;
    final boolean takesText;

    Target(String name, Field[] fields, ColumnVector out, Conversion conversion, String wanted) {
      this.name = name;
      this.fields = fields;
      this.out = out;
      this.conversion = conversion;
      this.wanted = wanted;
      takesText = out.type().layout() == DataType.Layout.BYTES;
    }
  }

  private record Derived(DerivedTime time, ColumnVector out) {}

  private final MessageFormat format;
  private final ZoneId zone;
  private final RowBatch batch;
  private final Field root = new Field(null, "");
  private final JsonScanner scanner = new JsonScanner(root);
  private final Target[] targets;
  private final Derived[] derived;
  private final ColumnVector eventTimes =
      new ColumnVector(DataType.of(DataType.Kind.TIMESTAMP), RowBatch.CAPACITY);

  /** The day of the last event. The next is likely to be on it too. */
  private LocalDate date = LocalDate.EPOCH;

  private long day;

  /** {@code zone} is that of the clock on which instants are shown. */
  public MessageParser(MessageFormat format, List<Column> columns, ZoneId zone) {
    this.format = format;
    this.zone = zone;
    batch = new RowBatch(columns.stream().map(Column::type).toList());
    List<Target> read = new ArrayList<>();
    List<Derived> workedOut = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      String name = columns.get(i).name();
      ColumnVector out = batch.column(i);
      DerivedTime.named(name)
          .ifPresentOrElse(
              time -> workedOut.add(new Derived(time, out)), () -> read.add(target(name, out)));
    }
    if (!workedOut.isEmpty()) {
      read.add(target(format.timeField(), eventTimes));
    }
    targets = read.toArray(Target[]::new);
    derived = workedOut.toArray(Derived[]::new);
  }

  /** The caller empties it. Its texts lie in the messages' own arrays. */
  public RowBatch batch() {
    return batch;
  }

  /** A bad message leaves the batch as it was. */
  public void add(byte[] message, int start, int length) throws BadMessageException {
    scanner.scan(message, start, length);
    int row = batch.size();
    for (Target target : targets) {
      read(target, message, row);
    }
    for (Derived column : derived) {
      derive(column, row);
    }
    batch.setSize(row + 1);
  }

  private void read(Target target, byte[] message, int row) throws BadMessageException {
    Field field = find(target);
    boolean[] nulls = target.out.nulls();
    if (field == null
        || field.kind == Field.Kind.NULL
        || (field.start == field.end && !target.takesText)) {
      nulls[row] = true;
      return;
    }
    nulls[row] = false;
    boolean fits;
    if (field.kind == Field.Kind.ESCAPED_TEXT) {
      String text = JsonScanner.decode(message, field.start, field.end);
      byte[] plain = text.getBytes(UTF_8);
      // Half of a surrogate pair has no UTF-8, and would become a question mark.
      fits =
          text.equals(new String(plain, UTF_8))
              && target.conversion.read(plain, 0, plain.length, row);
    } else {
      fits = target.conversion.read(message, field.start, field.end, row);
    }
    if (!fits) {
      int quoted = Math.min(field.end - field.start, 2 * QUOTED_BYTES);
      String value = new String(message, field.start, quoted, UTF_8).replaceAll("\\p{Cc}", " ");
      String excerpt = Ascii.truncate(value, QUOTED_BYTES, "...");
      // No wider type would take it.
      boolean noNumber =
          target.out.type().isNumeric()
              && field.start + quoted == field.end
              && NumberReader.parse(message, field.start, field.end) == null;
      throw new BadMessageException(
          "%s is '%s', which does not fit %s."
              .formatted(
                  target.name,
                  excerpt,
                  noNumber
                      ? "the type " + target.out.type() + ", as it is no number"
                      : target.wanted));
    }
  }

  private @Nullable Field find(Target target) throws BadMessageException {
    for (Field field : target.fields) {
      if (scanner.has(field)) {
        return field;
      }
    }
    for (int i = 0; format.strict() && i < target.fields.length; i++) {
      for (Field outer = target.fields[i].parent; outer != null; outer = outer.parent) {
        if (scanner.has(outer)
            && outer.kind != Field.Kind.OBJECT
            && outer.kind != Field.Kind.NULL) {
          throw new BadMessageException(
              "The path to %s leads through a value that is no object.".formatted(target.name));
        }
      }
    }
    return null;
  }

  private Target target(String name, ColumnVector out) {
    Field[] fields = format.pathsOf(name).stream().map(root::want).toArray(Field[]::new);
    boolean isEventTime = format.isEventTime(name);
    String pattern = isEventTime ? format.timePattern() : "";
    String type = "the type " + out.type();
    return switch (out.type().kind()) {
      case BOOLEAN -> new Target(name, fields, out, flags(out), type);
      case FLOAT, DOUBLE -> new Target(name, fields, out, new NumberReader(out)::read, type);
      case TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL ->
          new Target(name, fields, out, new NumberReader(out)::read, type + EXACT_NUMBERS);
      case CHAR, VARCHAR, TIME, BINARY ->
          new Target(name, fields, out, texts(out), "a text, which is Unicode of up to 1 MB");
      case DATE, TIMESTAMP -> {
        TimeUnit unit = isEventTime ? format.timeUnit() : TimeUnit.MILLISECONDS;
        Conversion times = times(out, new TimeReader(zone, pattern, unit));
        if (!isEventTime || !pattern.isEmpty()) {
          yield new Target(name, fields, out, times, pattern.isEmpty() ? type : pattern);
        }
        Conversion events = unit == TimeUnit.MILLISECONDS ? unlessSeconds(times) : times;
        yield new Target(
            name,
            fields,
            out,
            events,
            type + EVENT_TIMES.formatted(Ascii.toLowerCase(unit.name())));
      }
    };
  }

  private static Conversion flags(ColumnVector out) {
    return (text, start, end, row) -> {
      String word = new String(text, start, Math.min(end - start, 6), UTF_8);
      boolean yes = Ascii.equalsIgnoreCase(word, "true") || word.equals("1");
      out.low()[row] = yes ? 1 : 0;
      return yes || Ascii.equalsIgnoreCase(word, "false") || word.equals("0");
    };
  }

  /** Any value is a text, as the message spells it. */
  private static Conversion texts(ColumnVector out) {
    boolean padded = out.type().kind() == DataType.Kind.CHAR;
    return (text, start, end, row) -> {
      int length = end - start;
      while (padded && length > 0 && text[start + length - 1] == ' ') {
        length--;
      }
      out.bytes()[row] = text;
      out.start()[row] = start;
      out.length()[row] = length;
      return length <= FieldLimit.MAX_BYTES;
    };
  }

  private static Conversion times(ColumnVector out, TimeReader time) {
    return (text, start, end, row) ->
        time.read(text, start, end) && setTime(out, row, time.seconds, time.nanos);
  }

  /** Seconds that were taken for milliseconds would put every event in 1970. */
  private static Conversion unlessSeconds(Conversion times) {
    return (text, start, end, row) ->
        !TimeReader.looksLikeSeconds(text, start, end) && times.read(text, start, end, row);
  }

  /** Says whether it fits, as only a midnight does in a date. */
  private static boolean setTime(ColumnVector out, int row, long seconds, int nanos) {
    if (out.type().kind() == DataType.Kind.DATE) {
      out.low()[row] = Math.floorDiv(seconds, DAY_SECONDS);
      return seconds % DAY_SECONDS == 0 && nanos == 0;
    }
    out.high()[row] = seconds;
    out.low()[row] = nanos;
    return true;
  }

  private void derive(Derived column, int row) {
    ColumnVector out = column.out();
    out.nulls()[row] = eventTimes.nulls()[row];
    if (out.nulls()[row]) {
      return;
    }
    long start = startOf(column.time(), eventTimes.high()[row]);
    if (out.type().isText()) {
      LocalDateTime time = LocalDateTime.ofEpochSecond(start, 0, ZoneOffset.UTC);
      out.set(
          row, column.time().isDate() ? time.toLocalDate().toString() : TIME_AS_TEXT.format(time));
    } else {
      setTime(out, row, start, 0);
    }
  }

  private long startOf(DerivedTime time, long seconds) {
    long today = Math.floorDiv(seconds, DAY_SECONDS);
    if (today != day) {
      day = today;
      date = LocalDate.ofEpochDay(today);
    }
    return switch (time) {
      case MINUTE_START -> seconds - Math.floorMod(seconds, 60);
      case HOUR_START -> seconds - Math.floorMod(seconds, 3600);
      case DAY_START -> day * DAY_SECONDS;
      // Weeks start on Sunday, as Kylin's do, and 1970 began on a Thursday.
      case WEEK_START -> (day - Math.floorMod(day + 4, 7)) * DAY_SECONDS;
      case MONTH_START -> (day - date.getDayOfMonth() + 1) * DAY_SECONDS;
      case QUARTER_START -> {
        int before = date.getMonth().firstMonthOfQuarter().firstDayOfYear(date.isLeapYear());
        yield (day - date.getDayOfYear() + before) * DAY_SECONDS;
      }
      case YEAR_START -> (day - date.getDayOfYear() + 1) * DAY_SECONDS;
    };
  }
}
