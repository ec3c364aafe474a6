package io.kylinmr.source.jdbc;

import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.table.SourceType;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;

/** The settings of the database, under Kylin's names where it has them. */
public final class JdbcSettings {
  private static final String PREFIX = "kylin.source.jdbc.";

  public static final Setting<String> URL = Setting.text(PREFIX + "connection-url", "");
  public static final Setting<String> USER = Setting.text(PREFIX + "user", "");
  public static final Setting<String> PASSWORD_FILE = Setting.file(PREFIX + "password-file");
  static final Setting<String> DRIVER = Setting.text(PREFIX + "driver", "");

  /** Known only so that its refusal can name the way out. */
  static final Setting<String> PASS = Setting.text(PREFIX + "pass", "");

  public static final Setting<Integer> MAPPERS =
      Setting.integer(PREFIX + "mappers", 4, 0, 1000)
          .alsoNamed(PREFIX + "sqoop-mapper-num")
          .perCube();
  static final Setting<Integer> MAX_CONNECTIONS =
      Setting.integer(PREFIX + "max-connections", 16, 1, 10_000);
  static final Setting<Integer> TIMEOUT_SECONDS =
      Setting.integer(PREFIX + "timeout-seconds", 1800, 1, 1_000_000);
  static final Setting<String> TIME_ZONE =
      Setting.text(PREFIX + "time-zone", "UTC")
          .restrictedTo("a time zone such as Asia/Shanghai or GMT+8", JdbcSettings::isZone);

  public static final Setting<SourceType> DEFAULT_SOURCE =
      new Setting<>(
          List.of("kylin.source.default"),
          SourceType.HIVE,
          "0 for Hive, or 8 for the database",
          SourceType::parse,
          false);

  public static final List<Setting<?>> ALL =
      List.of(
          DEFAULT_SOURCE,
          URL,
          USER,
          PASSWORD_FILE,
          DRIVER,
          PASS,
          MAPPERS,
          MAX_CONNECTIONS,
          TIMEOUT_SECONDS,
          TIME_ZONE);

  private JdbcSettings() {}

  static boolean isZone(String text) {
    try {
      return !ZoneId.of(text).getId().isEmpty();
    } catch (DateTimeException e) {
      return false;
    }
  }
}
