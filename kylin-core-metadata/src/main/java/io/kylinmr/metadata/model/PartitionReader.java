package io.kylinmr.metadata.model;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.DataType;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Reads a model's partition_desc. */
final class PartitionReader {
  private static final String DEFAULT = "DefaultPartitionConditionBuilder";
  private static final String YEAR_MONTH_DAY = "YearMonthDayPartitionConditionBuilder";
  private static final String THREE_COLUMNS = "CustomYearMonthDayFieldPartitionConditionBuilder";
  private static final List<String> BUILDERS = List.of(DEFAULT, YEAR_MONTH_DAY, THREE_COLUMNS);
  private static final String DATE_FORMAT = "yyyy-MM-dd";
  private static final String TIME_FORMAT = "HH:mm:ss";

  private static final String HOURS = "HhKk";
  private static final Pattern NUMERIC_DATE = Pattern.compile("yyyyMMdd(HH(mm(ss)?)?)?");

  private PartitionReader() {}

  static Optional<Partitioning> read(Node desc, ColumnScope scope) {
    desc.fields(
        "partition_date_column",
        "partition_date_format",
        "partition_time_column",
        "partition_time_format",
        "partition_type",
        "partition_date_start",
        "partition_condition_builder");
    desc.get("partition_type").oneOf("APPEND", "UPDATE_INSERT");
    desc.get("partition_date_start").instant();
    String builder =
        desc.get("partition_condition_builder").parse(PartitionReader::builder).orElse(DEFAULT);
    Node dateNode = desc.get("partition_date_column");
    Node timeNode = desc.get("partition_time_column");
    Optional<String> dateText = dateNode.text();
    if (dateText.isEmpty()) {
      if (timeNode.text().isPresent()) {
        timeNode.error("A time column needs a partition_date_column too.");
      }
      return Optional.empty();
    }
    List<ColumnRef> dates =
        columnNames(builder, dateText.get(), dateNode).stream()
            .flatMap(name -> scope.column(name, dateNode).stream())
            .toList();
    dates.forEach(column -> checkType(column, dateNode));
    Node formatNode = desc.get("partition_date_format");
    String format = formatNode.exactText().orElse(DATE_FORMAT).strip();
    if (!format.isEmpty()) {
      checkFormat(format, PartitionReader::isDate, DATE_FORMAT, formatNode);
    }
    if (builder.equals(DEFAULT) && dates.size() == 1) {
      checkNumbers(dates.get(0), format, formatNode);
    }
    Optional<ColumnRef> time = scope.column(timeNode);
    String timeFormat = desc.get("partition_time_format").text().orElse(TIME_FORMAT);
    if (time.isPresent()) {
      checkType(time.get(), timeNode);
      checkFormat(
          timeFormat, PartitionReader::isTime, TIME_FORMAT, desc.get("partition_time_format"));
    }
    return dates.size() == (builder.equals(DEFAULT) ? 1 : 3)
        ? Optional.of(
            new Partitioning(
                dates, format, time.orElse(null), time.isPresent() ? timeFormat : TIME_FORMAT))
        : Optional.empty();
  }

  /** Kylin writes a class name here. It is only a label; no class is loaded. */
  private static String builder(String text) {
    String name = text.substring(text.lastIndexOf('$') + 1);
    if (!BUILDERS.contains(name)) {
      throw new InvalidInputException(
          "'%s' is not a known way to partition. Use one of %s."
              .formatted(text, String.join(", ", BUILDERS)));
    }
    return name;
  }

  private static List<String> columnNames(String builder, String text, Node node) {
    List<String> listed = Splitter.on(',').trimResults().splitToList(text);
    if (builder.equals(YEAR_MONTH_DAY)) {
      String table = listed.get(0).substring(0, listed.get(0).lastIndexOf('.') + 1);
      return List.of(table + "YEAR", table + "MONTH", table + "DAY");
    }
    if (listed.size() != (builder.equals(THREE_COLUMNS) ? 3 : 1)) {
      node.error(
          "Give one column, or the year, month and day columns with the partition_condition_builder %s.",
          THREE_COLUMNS);
      return List.of();
    }
    return listed;
  }

  private static void checkType(ColumnRef column, Node node) {
    DataType type = column.type();
    if (type.isFloatingPoint()
        || type.kind() == DataType.Kind.BOOLEAN
        || type.kind() == DataType.Kind.BINARY) {
      node.error("%s is %s. Partition by a date, a timestamp, text or an integer.", column, type);
    }
  }

  private static void checkFormat(
      String format, Predicate<String> makesSense, String example, Node node) {
    if (!isPattern(format)) {
      node.error("'%s' is not a Java date pattern. Write one like %s.", format, example);
    } else if (!makesSense.test(format.replaceAll("'[^']*'", ""))) {
      node.error(
          "'%s' cannot place a row in time. Write one like %s; MM is the month, mm the minute and dd the day.",
          format, example);
    }
  }

  private static boolean isPattern(String format) {
    try {
      return !DateTimeFormatter.ofPattern(format, Locale.ROOT)
          .format(Instant.EPOCH.atZone(ZoneOffset.UTC))
          .isEmpty();
    } catch (IllegalArgumentException | DateTimeException e) {
      return false;
    }
  }

  private static boolean isDate(String letters) {
    return has(letters, "yuY")
        && (has(letters, "M") ? !has(letters, "D") : !has(letters, "d"))
        && (has(letters, HOURS) || !has(letters, "m"));
  }

  private static boolean isTime(String letters) {
    return has(letters, HOURS) && !has(letters, "yuYMdD");
  }

  private static boolean has(String letters, String anyOf) {
    return CharMatcher.anyOf(anyOf).matchesAnyOf(letters);
  }

  private static void checkNumbers(ColumnRef column, String format, Node node) {
    DataType type = column.type();
    if (type.kind() == DataType.Kind.BIGINT) {
      boolean isDate = NUMERIC_DATE.matcher(format).matches();
      if (!isDate && format.matches("[A-Za-z]+") && node.isStrict()) {
        node.error(
            "%s is bigint, so it would be read as epoch milliseconds, not as %s. Cast it to int in a view, or leave the format out if it does hold milliseconds.",
            column, format);
      } else if (!isDate && !format.isEmpty()) {
        node.note(
            "%s is read as epoch milliseconds. If it holds numbers like 20240131, give the format yyyyMMdd.",
            column);
      }
    } else if (type.isNumeric() && !format.matches("[A-Za-z]*")) {
      node.error(
          "%s is %s, so it cannot hold values like %s. Give its format, such as yyyyMMdd.",
          column, type, format);
    }
  }
}
