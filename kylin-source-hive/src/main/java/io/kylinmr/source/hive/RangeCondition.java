package io.kylinmr.source.hive;

import static io.kylinmr.hive.HiveSql.literal;
import static io.kylinmr.metadata.model.PartitionTime.LAST;
import static io.kylinmr.metadata.model.PartitionTime.dateTime;
import static java.util.stream.Collectors.joining;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.PartitionTime;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimePattern;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.files.RowRange;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/**
 * Writes the condition for a segment's extent. Both bounds of a range are rounded down to what the
 * column can express, so adjacent ranges share no row and miss none, and the rows that no range
 * takes are the undated ones. {@link PartitionPruner} follows the same cases.
 */
final class RangeCondition {
  private static final TimePattern DAY = new TimePattern("yyyy-MM-dd");

  private static final TimePattern INSTANT = new TimePattern("yyyy-MM-dd HH:mm:ss.SSS");

  /** SQL that sorts in time order, and how to write a bound that compares with it. */
  private record Key(String sql, LongFunction<String> bound) {
    String compare(String operator, long millis) {
      return sql + " " + operator + " " + bound.apply(millis);
    }
  }

  private final Partitioning partitioning;
  private final PartitionTime times;
  private final Function<ColumnRef, DataType> realType;

  private RangeCondition(Partitioning partitioning, Function<ColumnRef, DataType> realType) {
    this.partitioning = partitioning;
    this.realType = realType;
    times = new PartitionTime(partitioning, realType);
  }

  static Condition of(
      Partitioning partitioning, Extent extent, Function<ColumnRef, DataType> realType) {
    return new Condition(
        new RangeCondition(partitioning, realType).sql(extent), partitioning.columns());
  }

  /** For the undated rows whose values sort inside a range. Empty where there can be none. */
  static Optional<String> undatedInside(
      Partitioning partitioning, TimeRange range, Function<ColumnRef, DataType> realType) {
    RangeCondition condition = new RangeCondition(partitioning, realType);
    return condition.checks().isEmpty()
        ? Optional.empty()
        : Optional.of(condition.between(range) + " AND " + condition.undated());
  }

  /** The same condition as {@link #of}, where it looks at one column as it is. */
  static Optional<RowRange> asRowRange(
      Partitioning partitioning, Extent extent, Function<ColumnRef, DataType> realType) {
    // For its refusal of a format that the column cannot hold.
    List<ColumnRef> columns = of(partitioning, extent, realType).columns();
    ColumnRef column = columns.get(0);
    DataType type = realType.apply(column);
    PartitionTime times = new PartitionTime(partitioning, realType);
    boolean plain =
        switch (times.form()) {
          case TYPED -> true;
          case EPOCH_MILLIS -> type.isInteger();
          case SORTED -> type.isInteger() || type.kind() == DataType.Kind.VARCHAR;
          default -> false;
        };
    if (columns.size() > 1 || !plain) {
      return Optional.empty();
    }
    String realDates = times.form() == PartitionTime.Form.SORTED ? times.realDates() : null;
    return Optional.of(
        extent instanceof TimeRange range
            ? new RowRange(
                column.name(),
                times.valuesAt(range.start()).get(0).toString(),
                times.valuesAt(range.end()).get(0).toString(),
                range.end() > LAST,
                realDates)
            : new RowRange(column.name(), null, null, false, realDates));
  }

  private String sql(Extent extent) {
    return extent instanceof TimeRange range
        ? Stream.concat(Stream.of(between(range)), checks().stream()).collect(joining(" AND "))
        : undated();
  }

  private String undated() {
    String key =
        times.form() == PartitionTime.Form.EPOCH_MILLIS
            ? asBigint(partitioning.dateColumns().get(0))
            : dateKey().sql();
    return Stream.concat(Stream.of(key + " IS NULL"), checks().stream().map("NOT (%s)"::formatted))
        .collect(joining(" OR ", "(", ")"));
  }

  /** What a row must pass to have a time. Without them, 2024/01/02 would sort into December. */
  private List<String> checks() {
    List<ColumnRef> columns = partitioning.dateColumns();
    List<String> checks = new ArrayList<>();
    String matches = "CAST(%s AS STRING) RLIKE %s";
    if (times.form() == PartitionTime.Form.YEAR_MONTH_DAY) {
      checks.add(matches.formatted(dateKey().sql(), literal(times.realDates())));
      columns.subList(1, 3).forEach(part -> checks.add(asBigint(part) + " BETWEEN 1 AND 31"));
    } else if (times.form() == PartitionTime.Form.SORTED) {
      ColumnRef column = columns.get(0);
      checks.add(
          matches.formatted(
              realType.apply(column).isText() ? ColumnSql.name(column) : asBigint(column),
              literal(times.realDates())));
    } else if (times.form() == PartitionTime.Form.PARSED && times.pattern().writesWhatItReads()) {
      // Hive reads 30/02 as the last day of February, which it then writes otherwise.
      checks.add(
          "REPLACE(LOWER(FROM_UNIXTIME(%s, %s)), '0', '') = REPLACE(LOWER(%s), '0', '')"
              .formatted(
                  dateKey().sql(),
                  literal(times.pattern().lenient()),
                  asText(columns.get(0), times.pattern())));
    }
    ColumnRef timeColumn = partitioning.timeColumn();
    if (timeColumn != null && times.form() != PartitionTime.Form.EPOCH_MILLIS) {
      // A time such as '' or -1 would put the row into the day before.
      checks.add(timeKey(timeColumn).compare(">=", 0));
    }
    return checks;
  }

  private String between(TimeRange range) {
    long start = range.start();
    long end = range.end();
    ColumnRef first = partitioning.dateColumns().get(0);
    if (times.form() == PartitionTime.Form.EPOCH_MILLIS) {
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

  private Key dateKey() {
    List<ColumnRef> columns = partitioning.dateColumns();
    if (columns.size() == 3) {
      return new Key(
          "(%s * 10000 + %s * 100 + %s)"
              .formatted(
                  asBigint(columns.get(0)), asBigint(columns.get(1)), asBigint(columns.get(2))),
          millis -> times.pattern().format(dateTime(millis)));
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
