package io.kylinmr.service.build;

import com.google.common.base.CharMatcher;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.type.DataType;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.stream.Stream;

/** The smallest unit of time that a partition column can hold. */
public enum TimeGranularity {
  MILLISECONDS("S", ChronoUnit.MILLIS),
  SECONDS("s", ChronoUnit.SECONDS),
  MINUTES("m", ChronoUnit.MINUTES),
  HOURS("HkhK", ChronoUnit.HOURS),
  DAYS("dD", ChronoUnit.DAYS),
  MONTHS("ML", ChronoUnit.MONTHS),
  YEARS("yu", ChronoUnit.YEARS);

  private final String patternLetters;
  private final ChronoUnit unit;

  TimeGranularity(String patternLetters, ChronoUnit unit) {
    this.patternLetters = patternLetters;
    this.unit = unit;
  }

  public static TimeGranularity of(Partitioning partitioning) {
    DataType.Kind kind = partitioning.dateColumns().get(0).type().kind();
    String format = partitioning.dateFormat();
    if (partitioning.timeColumn() != null) {
      return ofPattern(partitioning.timeFormat());
    }
    if (partitioning.dateColumns().size() > 1 || kind == DataType.Kind.DATE) {
      return DAYS;
    }
    boolean epochMillis =
        kind == DataType.Kind.BIGINT && !format.matches("yyyyMMdd(HH(mm(ss)?)?)?");
    return epochMillis || kind == DataType.Kind.TIMESTAMP ? MILLISECONDS : ofPattern(format);
  }

  /** Kylin writes a bound in the model's format, also where it compares it with a timestamp. */
  public static TimeGranularity inKylin(Partitioning partitioning) {
    boolean timestamp =
        partitioning.timeColumn() == null
            && partitioning.dateColumns().get(0).type().kind() == DataType.Kind.TIMESTAMP;
    return timestamp ? ofPattern(partitioning.dateFormat()) : of(partitioning);
  }

  /** The latest bound that is not after {@code millis}. */
  public long floor(long millis) {
    OffsetDateTime time = Instant.ofEpochMilli(millis).atOffset(ZoneOffset.UTC);
    OffsetDateTime bound =
        switch (this) {
          case YEARS -> time.truncatedTo(ChronoUnit.DAYS).withDayOfYear(1);
          case MONTHS -> time.truncatedTo(ChronoUnit.DAYS).withDayOfMonth(1);
          default -> time.truncatedTo(unit);
        };
    return bound.toInstant().toEpochMilli();
  }

  long next(long bound) {
    return Instant.ofEpochMilli(bound)
        .atOffset(ZoneOffset.UTC)
        .plus(1, unit)
        .toInstant()
        .toEpochMilli();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Without a pattern, a column holds raw milliseconds. */
  private static TimeGranularity ofPattern(String pattern) {
    String letters = pattern.replaceAll("'[^']*'", "");
    return Stream.of(values())
        .filter(granularity -> CharMatcher.anyOf(granularity.patternLetters).matchesAnyOf(letters))
        .findFirst()
        .orElse(MILLISECONDS);
  }
}
