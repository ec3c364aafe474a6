package io.kylinmr.metadata.settings;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;

/** The zone that decides which day is today, and on whose clock a stream's instants are shown. */
public final class ServerZone {
  public static final ZoneId MACHINE = ZoneId.systemDefault();

  public static final Setting<ZoneId> SETTING =
      new Setting<>(
          List.of("kylin.web.timezone"),
          MACHINE,
          "a time zone such as Asia/Shanghai or GMT+8, or empty for this machine's",
          ServerZone::parse,
          false);

  private ServerZone() {}

  private static ZoneId parse(String text) {
    try {
      return text.isEmpty() ? MACHINE : ZoneId.of(text, ZoneId.SHORT_IDS);
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
