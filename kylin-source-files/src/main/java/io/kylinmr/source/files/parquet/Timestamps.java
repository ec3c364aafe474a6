package io.kylinmr.source.files.parquet;

import com.google.common.math.LongMath;
import io.kylinmr.metadata.type.ColumnVector;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.ql.io.parquet.timestamp.NanoTime;
import org.apache.hadoop.hive.ql.io.parquet.timestamp.NanoTimeUtils;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Gives INT96 and INT64 timestamps as the readings of a clock in the zone that Hive would take. */
final class Timestamps implements Conversion {
  private static final String WRITER_ZONE = "writer.time.zone";
  private static final String WRITER_LEGACY = "writer.zone.conversion.legacy";
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
  private static final long DAY_SECONDS = TimeUnit.DAYS.toSeconds(1);
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;

  /** Outside these, calendars differ and Hive's own code is asked. */
  private static final long FIRST_PLAIN_DAY = LocalDate.of(1600, 1, 1).toEpochDay();

  private static final long LAST_PLAIN_DAY = LocalDate.of(9999, 12, 30).toEpochDay();

  private final boolean int96;
  private final long unitsPerSecond;
  private final ZoneId zone;
  private final ZoneRules rules;

  /** Java's old class knows other offsets before 1900. */
  private final @Nullable TimeZone legacy;

  Timestamps(StoredColumn stored, ParquetFile file) {
    int96 = stored.physical() == Type.INT96;
    unitsPerSecond = LongMath.pow(10, stored.annotation().scale());
    String writers = int96 && !isUnconverted(file) ? file.metadata(WRITER_ZONE) : null;
    zone =
        takesReadersZone(stored, file)
            ? ZoneId.of(file.rules().zone())
            : writers == null ? ZoneOffset.UTC : ZoneId.of(writers);
    rules = zone.getRules();
    legacy = int96 && isLegacy(file) ? TimeZone.getTimeZone(zone) : null;
  }

  /** Whether the column holds instants, and the file does not say in which zone to show them. */
  static boolean takesReadersZone(StoredColumn stored, ParquetFile file) {
    return stored.physical() == Type.INT96
        ? !isUnconverted(file) && file.metadata(WRITER_ZONE) == null
        : stored.annotation().instant();
  }

  private static boolean isUnconverted(ParquetFile file) {
    return file.rules().skipConversion() && !file.writer().startsWith("parquet-mr");
  }

  private static boolean isLegacy(ParquetFile file) {
    String said = file.metadata(WRITER_LEGACY);
    return said == null
        ? file.metadata(WRITER_ZONE) == null && file.rules().legacyConversion()
        : Boolean.parseBoolean(said);
  }

  @Override
  public void apply(ColumnVector raw, ColumnVector to, int count) {
    for (int row = 0; row < count; row++) {
      if (int96) {
        setInt96(raw.bytes()[row], raw.start()[row], to, row);
      } else {
        long second = Math.floorDiv(raw.low()[row], unitsPerSecond);
        to.high()[row] = second + offsetAt(second);
        to.low()[row] = (raw.low()[row] - second * unitsPerSecond) * (SECOND / unitsPerSecond);
      }
    }
  }

  private void setInt96(byte[] bytes, int start, ColumnVector to, int row) {
    long nanos = LittleEndian.longAt(bytes, start);
    int julianDay = LittleEndian.intAt(bytes, start + Long.BYTES);
    long day = julianDay - JULIAN_DAY_OF_1970;
    if (day >= FIRST_PLAIN_DAY
        && day <= LAST_PLAIN_DAY
        && nanos >= 0
        && nanos < DAY_SECONDS * SECOND) {
      long second = day * DAY_SECONDS + nanos / SECOND;
      to.high()[row] = second + offsetAt(second);
      to.low()[row] = nanos % SECOND;
    } else {
      Timestamp time =
          NanoTimeUtils.getTimestamp(new NanoTime(julianDay, nanos), zone, legacy != null);
      to.high()[row] = time.toEpochSecond();
      to.low()[row] = time.getNanos();
    }
  }

  private int offsetAt(long second) {
    return legacy != null
        ? legacy.getOffset(second * 1000) / 1000
        : rules.getOffset(Instant.ofEpochSecond(second)).getTotalSeconds();
  }

  /** A reading that no later INT64 value goes below, even if the clocks are put back. */
  long lowestFrom(long value) {
    long second = Math.floorDiv(value, unitsPerSecond);
    return second + Math.min(offsetAt(second), offsetAt(second + DAY_SECONDS));
  }

  /** The second that no earlier INT64 value passes. */
  long highestUpTo(long value) {
    long second = Math.floorDiv(value, unitsPerSecond);
    return second + Math.max(offsetAt(second), offsetAt(second - DAY_SECONDS));
  }
}
