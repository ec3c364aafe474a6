package io.kylinmr.source.files;

/**
 * ORC rounds seconds toward zero, so 1969-12-31 23:59:59.5 comes back a second late. Our tables
 * keep that one second beyond the year 9999, where Hive has no values, and the inputs put it back.
 */
public final class LastSecondOf1969 {
  private static final long SHIFT_DAYS = 3_000_000;
  private static final long STORED_SECOND = SHIFT_DAYS * 24 * 60 * 60 - 1;

  private LastSecondOf1969() {}

  /** The SQL for what to store in place of a timestamp. */
  public static String protect(String timestamp) {
    return ("IF(%1$s > TIMESTAMP '1969-12-31 23:59:59' AND %1$s < TIMESTAMP '1970-01-01 00:00:00',"
            + " %1$s + INTERVAL '%2$d' DAY, %1$s)")
        .formatted(timestamp, SHIFT_DAYS);
  }

  static long restore(long epochSecond) {
    return epochSecond == STORED_SECOND ? -1 : epochSecond;
  }
}
