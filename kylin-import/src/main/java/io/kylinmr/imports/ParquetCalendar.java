package io.kylinmr.imports;

import io.kylinmr.metadata.type.DataType;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Gives dates and times back as they were written. Parquet counts days in the Gregorian calendar,
 * but Spark 2, later ones in their legacy mode, and Hive count those before 1582 in the Julian one.
 * Hive also moves its timestamps, which have no zone, from that of its machine to UTC.
 *
 * @param footer the file's keys and values, which name its writer
 */
record ParquetCalendar(Map<String, String> footer) {
  private static final String SPARK = "org.apache.spark.";
  private static final String HIVE_ZONE = "writer.time.zone";

  /** Before this year, Java's old and new classes also disagree on the offsets of zones. */
  private static final int FIRST_AGREED_YEAR = 1901;

  /** Whether the field's times are given in UTC, as the file does not say what was written. */
  boolean givesUtc(ParquetField field) {
    return field.isInstant() && !(isInt96(field) && footer.containsKey(HIVE_ZONE));
  }

  ParquetField correct(ParquetField field) {
    if (field.isInstant() && !givesUtc(field)) {
      return field.then(value -> inHivesZone(written(value, "UTC")));
    }
    if (!isJulian(field)) {
      return field;
    }
    String zone = field.isInstant() ? footer.getOrDefault(SPARK + "timeZone", "UTC") : "UTC";
    return field.then(value -> written(value, zone));
  }

  private Object inHivesZone(Object value) {
    if (!(value instanceof LocalDateTime utc)) {
      return value;
    }
    ZoneId zone = ZoneId.of(footer.getOrDefault(HIVE_ZONE, "UTC"), ZoneId.SHORT_IDS);
    Instant instant = utc.toInstant(ZoneOffset.UTC);
    return "true".equals(footer.get("writer.zone.conversion.legacy"))
        ? utc.plus(Duration.ofMillis(TimeZone.getTimeZone(zone).getOffset(instant.toEpochMilli())))
        : LocalDateTime.ofInstant(instant, zone);
  }

  private static boolean isInt96(ParquetField field) {
    return field.stored().getPrimitiveTypeName() == PrimitiveTypeName.INT96;
  }

  private boolean isJulian(ParquetField field) {
    boolean date = field.type().kind() == DataType.Kind.DATE;
    if (!date && !field.isInstant()) {
      return false;
    }
    boolean int96 = isInt96(field);
    if (footer.keySet().stream().anyMatch(key -> key.startsWith(SPARK))) {
      // Spark has stated its version since 2.4.6.
      String version = footer.getOrDefault(SPARK + "version", "2.");
      return version.startsWith("2.")
          || (int96 && version.startsWith("3.0."))
          || footer.containsKey(SPARK + (int96 ? "legacyINT96" : "legacyDateTime"));
    }
    return "false".equals(footer.get("writer.date.proleptic")) && date;
  }

  private static Object written(Object value, String zone) {
    LocalDateTime stored =
        value instanceof LocalDate day ? day.atStartOfDay() : (LocalDateTime) value;
    if (stored.getYear() >= FIRST_AGREED_YEAR || stored.getYear() < 0) {
      return value;
    }
    ZoneId zoneId = ZoneId.of(zone, ZoneId.SHORT_IDS);
    GregorianCalendar julian = new GregorianCalendar(TimeZone.getTimeZone(zoneId), Locale.ROOT);
    julian.setTimeInMillis(stored.toInstant(ZoneOffset.UTC).toEpochMilli());
    int ofEra = julian.get(Calendar.YEAR);
    int year = julian.get(Calendar.ERA) == GregorianCalendar.AD ? ofEra : 1 - ofEra;
    int month = julian.get(Calendar.MONTH) + 1;
    int day = julian.get(Calendar.DAY_OF_MONTH);
    if (month == 2 && day == 29 && !Year.isLeap(year)) {
      // SQL has no such day, so its text is refused as a CSV file's would be.
      return "%04d-02-29".formatted(year);
    }
    LocalDate date = LocalDate.of(year, month, day);
    return value instanceof LocalDate
        ? date
        : date.atTime(
                julian.get(Calendar.HOUR_OF_DAY),
                julian.get(Calendar.MINUTE),
                julian.get(Calendar.SECOND),
                stored.get(ChronoField.NANO_OF_SECOND))
            .atZone(zoneId)
            .withZoneSameInstant(ZoneOffset.UTC)
            .toLocalDateTime();
  }
}
