package io.kylinmr.source.hive.flat;

import static io.kylinmr.source.hive.HiveSql.literal;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.hive.direct.RowRange;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;

/**
 * Writes the condition for a segment's range. Both bounds are rounded down to what the column can
 * express, so adjacent ranges share no row and miss none. {@link RangeSieve} follows the same
 * cases.
 */
final class RangeCondition {
  private static final long FIRST = Instant.parse("0001-01-01T00:00:00Z").toEpochMilli();
  static final long LAST = Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();
  private static final TimePattern DAY = new TimePattern("yyyy-MM-dd");
  private static final TimePattern DAY_NUMBER = new TimePattern("yyyyMMdd");
  private static final TimePattern INSTANT = new TimePattern("yyyy-MM-dd HH:mm:ss.SSS");

  /** SQL that sorts in time order, and how to write a bound that compares with it. */
  private record Key(String sql, LongFunction<String> bound) {
    String compare(String operator, long millis) {
      return sql + " " + operator + " " + bound.apply(millis);
    }
  }

  private final Partitioning partitioning;
  private final Function<ColumnRef, DataType> realType;

  private RangeCondition(Partitioning partitioning, Function<ColumnRef, DataType> realType) {
    this.partitioning = partitioning;
    this.realType = realType;
  }

  static Condition of(
      Partitioning partitioning, Extent extent, Function<ColumnRef, DataType> realType) {
    return new Condition(
        new RangeCondition(partitioning, realType).sql(extent.bounds()), columns(partitioning));
  }

  /** The same condition, where it compares one column as it is with two constants. */
  static Optional<RowRange> asRowRange(
      Partitioning partitioning, Extent extent, Function<ColumnRef, DataType> realType) {
    // For its refusal of a format that the column cannot hold.
    TimeRange range = extent.bounds();
    List<ColumnRef> columns = of(partitioning, range, realType).columns();
    ColumnRef column = columns.get(0);
    DataType type = realType.apply(column);
    if (columns.size() > 1) {
      return Optional.empty();
    }
    if (holdsRawNumbers(partitioning, type)) {
      return Optional.of(
              new RowRange(
                  column.name(), Long.toString(range.start()), Long.toString(range.end()), false))
          .filter(same -> type.isInteger());
    }
    return boundOf(type, partitioning.dateFormat())
        .map(
            bound ->
                new RowRange(
                    column.name(),
                    bound.apply(dateTime(range.start())).toString(),
                    bound.apply(dateTime(range.end())).toString(),
                    range.end() > LAST));
  }

  private static Optional<Function<LocalDateTime, Object>> boundOf(DataType type, String format) {
    if (type.kind() == DataType.Kind.TIMESTAMP) {
      return Optional.of(time -> time);
    }
    if (type.kind() == DataType.Kind.DATE) {
      return Optional.of(LocalDateTime::toLocalDate);
    }
    TimePattern pattern = new TimePattern(format);
    if (pattern.sortsAsText() && type.isInteger()) {
      return Optional.of(time -> Long.valueOf(pattern.format(time)));
    }
    return pattern.sortsAsText() && type.kind() == DataType.Kind.VARCHAR
        ? Optional.of(pattern::format)
        : Optional.empty();
  }

  static List<ColumnRef> columns(Partitioning partitioning) {
    List<ColumnRef> columns = new ArrayList<>(partitioning.dateColumns());
    if (partitioning.timeColumn() != null) {
      columns.add(partitioning.timeColumn());
    }
    return columns;
  }

  /** Held within the years that have four digits, which are all that Hive has. */
  static LocalDateTime dateTime(long millis) {
    return LocalDateTime.ofInstant(
        Instant.ofEpochMilli(Math.max(FIRST, Math.min(millis, LAST))), ZoneOffset.UTC);
  }

  private String sql(TimeRange range) {
    long start = range.start();
    long end = range.end();
    ColumnRef first = partitioning.dateColumns().get(0);
    if (partitioning.dateColumns().size() == 1
        && holdsRawNumbers(partitioning, realType.apply(first))) {
      return "%1$s >= %2$d AND %1$s < %3$d".formatted(asBigint(first), start, end);
    }
    Key date = dateKey();
    ColumnRef timeColumn = partitioning.timeColumn();
    if (timeColumn == null) {
      return date.compare(">=", start) + " AND " + date.compare(end > LAST ? "<=" : "<", end);
    }
    Key time = timeKey(timeColumn);
    // The first two stand alone so that Hive prunes partitions by them.
    return "%s AND %s AND (%s OR %s) AND (%s OR %s)"
        .formatted(
            date.compare(">=", start),
            date.compare("<=", end),
            date.compare(">", start),
            time.compare(">=", start),
            date.compare("<", end),
            time.compare("<", end));
  }

  static boolean holdsRawNumbers(Partitioning partitioning, DataType type) {
    if (partitioning.dateFormat().isBlank()) {
      return type.isNumeric() || type.isText();
    }
    return type.kind() == DataType.Kind.BIGINT
        && !partitioning.dateFormat().matches("yyyyMMdd(HH(mm(ss)?)?)?");
  }

  private Key dateKey() {
    List<ColumnRef> columns = partitioning.dateColumns();
    if (columns.size() == 3) {
      return new Key(
          "(%s * 10000 + %s * 100 + %s)"
              .formatted(
                  asBigint(columns.get(0)), asBigint(columns.get(1)), asBigint(columns.get(2))),
          millis -> DAY_NUMBER.format(dateTime(millis)));
    }
    ColumnRef column = columns.get(0);
    String name = ColumnSql.name(column);
    DataType.Kind kind = realType.apply(column).kind();
    if (kind == DataType.Kind.TIMESTAMP && partitioning.timeColumn() == null) {
      return new Key(name, millis -> "TIMESTAMP " + literal(INSTANT.format(dateTime(millis))));
    }
    if (kind == DataType.Kind.TIMESTAMP || kind == DataType.Kind.DATE) {
      return new Key(
          kind == DataType.Kind.DATE ? name : "CAST(" + name + " AS DATE)",
          millis -> "DATE " + literal(DAY.format(dateTime(millis))));
    }
    TimePattern pattern = new TimePattern(partitioning.dateFormat());
    if (!pattern.has("yu")) {
      throw unusable(column, partitioning.dateFormat(), "the format has no year");
    }
    checkCanHold(column, pattern, partitioning.dateFormat());
    return pattern.sortsAsText() ? sortedKey(column, pattern) : parsedDate(column, pattern);
  }

  /** A row without a time counts from the start of its day, however the days are cut up. */
  private Key timeKey(ColumnRef column) {
    TimePattern pattern = new TimePattern(partitioning.timeFormat());
    checkCanHold(column, pattern, partitioning.timeFormat());
    Key key =
        pattern.sortsAsText()
            ? sortedKey(column, pattern)
            : new Key(
                seconds(column, pattern, "1970-01-01 ", "yyyy-MM-dd "),
                millis ->
                    Integer.toString(
                        pattern.truncate(dateTime(millis)).toLocalTime().toSecondOfDay()));
    return new Key("COALESCE(%s, %s)".formatted(key.sql(), key.bound().apply(0)), key.bound());
  }

  private void checkCanHold(ColumnRef column, TimePattern pattern, String format) {
    DataType type = realType.apply(column);
    if (!type.isText() && !(type.isNumeric() && pattern.isAllDigits())) {
      throw unusable(column, format, "Hive has it as " + type);
    }
  }

  private Key sortedKey(ColumnRef column, TimePattern pattern) {
    boolean text = realType.apply(column).isText();
    return new Key(
        text ? asText(column, pattern) : ColumnSql.name(column),
        millis -> {
          String bound = pattern.format(dateTime(millis));
          return text ? literal(bound) : Long.toString(Long.parseLong(bound));
        });
  }

  private Key parsedDate(ColumnRef column, TimePattern pattern) {
    // Hive parses only whole dates.
    String missing = pattern.has("dD") ? "" : pattern.has("M") ? "dd " : "MM dd ";
    return new Key(
        seconds(column, pattern, missing.replaceAll("MM|dd", "01"), missing),
        millis -> Long.toString(pattern.truncate(dateTime(millis)).toEpochSecond(ZoneOffset.UTC)));
  }

  private String seconds(
      ColumnRef column, TimePattern pattern, String prefix, String prefixFormat) {
    return "TO_UNIX_TIMESTAMP(CONCAT(%s, %s), %s)"
        .formatted(
            literal(prefix), asText(column, pattern), literal(prefixFormat + pattern.lenient()));
  }

  private String asText(ColumnRef column, TimePattern pattern) {
    DataType type = realType.apply(column);
    String name = ColumnSql.name(column);
    if (type.kind() == DataType.Kind.VARCHAR) {
      return name;
    }
    return type.isText()
        ? "CAST(" + name + " AS STRING)"
        : "LPAD(CAST(%s AS STRING), %d, '0')".formatted(asBigint(column), pattern.width());
  }

  private String asBigint(ColumnRef column) {
    String name = ColumnSql.name(column);
    return realType.apply(column).equals(DataType.BIGINT) ? name : "CAST(" + name + " AS BIGINT)";
  }

  private static InvalidInputException unusable(ColumnRef column, String format, String reason) {
    return new InvalidInputException(
        "The partition column %s cannot be read as '%s': %s. Correct the format in the model's partition_desc."
            .formatted(column, format, reason));
  }
}
