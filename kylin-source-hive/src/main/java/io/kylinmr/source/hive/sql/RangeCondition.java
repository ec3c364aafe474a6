package io.kylinmr.source.hive.sql;

import static io.kylinmr.hive.HiveSql.literal;
import static io.kylinmr.metadata.model.PartitionTime.LAST;
import static io.kylinmr.metadata.model.PartitionTime.dateTime;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.PartitionTime;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TimePattern;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.files.RangeFilter;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/**
 * Writes the SQL condition for a segment's extent, with the bounds that {@link PartitionTime}
 * gives. The rows that no range takes are the undated ones.
 */
public final class RangeCondition {
  private static final String HOURS = "HhKk";
  private static final DateTimeFormatter INSTANT =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss.SSS", Locale.ENGLISH);

  /** SQL that sorts in time order, and how to write a bound that compares with it. */
  private record SortKey(String sql, LongFunction<String> bound) {
    String compare(String operator, long millis) {
      return sql + " " + operator + " " + bound.apply(millis);
    }
  }

  /** The seconds since 1970 of a text, after a prefix that completes it. The format is of both. */
  private record Parsed(String prefix, String text, String format) {
    String inHivesZone() {
      return seconds("", "");
    }

    /**
     * Hive 4 takes an instant through its own zone, and so gives an hour too little where clocks
     * are put back. That cannot happen to two instants that are half a day apart.
     */
    String inUtc() {
      return "GREATEST(%s, %s - 43200)".formatted(seconds("+0000 ", "Z "), seconds("-1200 ", "Z "));
    }

    private String seconds(String offset, String offsetFormat) {
      return "TO_UNIX_TIMESTAMP(CONCAT(%s, %s), %s)"
          .formatted(literal(offset + prefix), text, literal(offsetFormat + format));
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

  public static Condition of(
      Partitioning partitioning, Extent extent, Function<ColumnRef, DataType> realType) {
    return new Condition(
        new RangeCondition(partitioning, realType).sql(extent), partitioning.columns());
  }

  /** For the undated rows whose values sort inside a range. Empty where there can be none. */
  public static Optional<String> undatedInside(
      Partitioning partitioning, TimeRange range, Function<ColumnRef, DataType> realType) {
    RangeCondition condition = new RangeCondition(partitioning, realType);
    return condition.checks().isEmpty()
        ? Optional.empty()
        : Optional.of(condition.between(range) + " AND " + condition.undated());
  }

  /** The same condition for reading files, if it compares one column as it is stored. */
  public static Optional<RangeFilter> forFiles(
      Partitioning partitioning, Extent extent, Function<ColumnRef, DataType> realType) {
    RangeCondition condition = new RangeCondition(partitioning, realType);
    // Writing the SQL refuses a format that the column cannot hold.
    condition.sql(extent);
    return RangeFilter.of(partitioning.dateColumns().get(0).name(), condition.times, extent);
  }

  private String sql(Extent extent) {
    return extent instanceof TimeRange range
        ? Stream.concat(Stream.of(between(range)), checks().stream()).collect(joining(" AND "))
        : undated();
  }

  private String undated() {
    return Stream.concat(
            Stream.of(dateKey().sql() + " IS NULL"), checks().stream().map("NOT (%s)"::formatted))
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
      checks.add(isWrittenBack(columns.get(0), times.pattern()));
    }
    if (times.usesTimeColumn()) {
      // A time such as '' or -1 would put the row into the day before.
      checks.add(timeKey().compare(">=", 0));
    }
    return checks;
  }

  /** Hive reads 30/02 as the last day of February, which it then writes otherwise. */
  private String isWrittenBack(ColumnRef column, TimePattern pattern) {
    Parsed parsed = parsedDate(column, pattern);
    String same =
        "REPLACE(LOWER(FROM_UNIXTIME(%s, %s)), '0', '') = REPLACE(LOWER(%s), '0', '')"
            .formatted(parsed.inHivesZone(), literal(pattern.lenient()), asText(column, pattern));
    // So it does a time that its zone skips, but that one is real here.
    return pattern.has(HOURS)
        ? "(%s OR HOUR(FROM_UNIXTIME(%2$s)) * 60 + MINUTE(FROM_UNIXTIME(%2$s)) <> PMOD(%3$s, 86400) DIV 60)"
            .formatted(same, parsed.inHivesZone(), parsed.inUtc())
        : same;
  }

  private String between(TimeRange range) {
    long start = range.start();
    long end = range.end();
    SortKey date = dateKey();
    if (!times.usesTimeColumn()) {
      // A bound past the year 9999 is clamped to the last value, which is then in the range.
      boolean endless = end > LAST && times.form() != PartitionTime.Form.EPOCH_MILLIS;
      return date.compare(">=", start) + " AND " + date.compare(endless ? "<=" : "<", end);
    }
    SortKey time = timeKey();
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

  private SortKey dateKey() {
    List<ColumnRef> columns = partitioning.dateColumns();
    ColumnRef column = columns.get(0);
    return switch (times.form()) {
      case EPOCH_MILLIS -> new SortKey(asBigint(column), Long::toString);
      case YEAR_MONTH_DAY ->
          new SortKey(
              "(%s * 10000 + %s * 100 + %s)"
                  .formatted(asBigint(column), asBigint(columns.get(1)), asBigint(columns.get(2))),
              millis -> times.pattern().format(dateTime(millis)));
      case TYPED -> typedKey(column);
      case SORTED, PARSED -> formattedDateKey(column, times.pattern());
    };
  }

  private SortKey typedKey(ColumnRef column) {
    String name = ColumnSql.name(column);
    if (!times.comparesDays()) {
      return new SortKey(name, millis -> "TIMESTAMP " + literal(INSTANT.format(dateTime(millis))));
    }
    return new SortKey(
        times.isInWholeDays() ? name : "CAST(" + name + " AS DATE)",
        millis -> "DATE " + literal(dateTime(millis).toLocalDate().toString()));
  }

  private SortKey formattedDateKey(ColumnRef column, TimePattern pattern) {
    if (!pattern.has("yu")) {
      throw unusable(column, partitioning.dateFormat(), "the format has no year");
    }
    checkCanHold(column, pattern, partitioning.dateFormat());
    return formattedKey(column, pattern, times.dateScale(0), parsedDate(column, pattern));
  }

  /** Hive parses only whole dates. */
  private Parsed parsedDate(ColumnRef column, TimePattern pattern) {
    String missing = pattern.has("dD") ? "" : pattern.has("M") ? "dd " : "MM dd ";
    return new Parsed(
        missing.replaceAll("MM|dd", "01"), asText(column, pattern), missing + pattern.lenient());
  }

  /** A row without a time counts from the start of its day. */
  private SortKey timeKey() {
    ColumnRef column = requireNonNull(partitioning.timeColumn());
    TimePattern pattern = new TimePattern(partitioning.timeFormat());
    checkCanHold(column, pattern, partitioning.timeFormat());
    SortKey key =
        formattedKey(
            column,
            pattern,
            times.timeScale(realType.apply(column)),
            new Parsed("1970-01-01 ", asText(column, pattern), "yyyy-MM-dd " + pattern.lenient()));
    return new SortKey("COALESCE(%s, %s)".formatted(key.sql(), key.bound().apply(0)), key.bound());
  }

  private void checkCanHold(ColumnRef column, TimePattern pattern, String format) {
    DataType type = realType.apply(column);
    if (!type.isText() && !(type.isNumeric() && pattern.isAllDigits())) {
      throw unusable(column, format, "Hive has it as " + type);
    }
  }

  private SortKey formattedKey(
      ColumnRef column, TimePattern pattern, PartitionTime.Scale scale, Parsed parsed) {
    if (pattern.sortsAsText() && realType.apply(column).isText()) {
      return new SortKey(
          asText(column, pattern), millis -> literal(scale.bound().apply(millis).text()));
    }
    LongFunction<String> number = millis -> scale.bound().apply(millis).number().toPlainString();
    if (pattern.sortsAsText()) {
      return new SortKey(ColumnSql.name(column), number);
    } else if (pattern.has(HOURS)) {
      return new SortKey(pattern.has("OVXZxz") ? parsed.inHivesZone() : parsed.inUtc(), number);
    }
    // Days are in the same order in any zone, so only the bounds need to move.
    return new SortKey(
        parsed.inHivesZone(),
        millis ->
            "TO_UNIX_TIMESTAMP(%s, 'yyyy-MM-dd')"
                .formatted(literal(pattern.truncate(dateTime(millis)).toLocalDate().toString())));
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
