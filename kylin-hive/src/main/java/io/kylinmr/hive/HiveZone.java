package io.kylinmr.hive;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/** Finds the source's time zone in our settings and in Hive's. */
public final class HiveZone {
  public static final String KEY = "hive.local.time.zone";

  private HiveZone() {}

  /** The zone that the server's admin has set, if any. */
  public static Optional<ZoneId> chosen(Settings settings) {
    return parse(settings.get(HiveSettings.TIME_ZONE), HiveSettings.TIME_ZONE.key())
        .or(
            () ->
                parse(
                    HiveSettings.OVERRIDES.ofServer(settings).get(KEY), "The override of " + KEY));
  }

  /** The server's overrides of Hive's settings, with a zone that it has chosen. */
  public static Map<String, String> overridesOf(Settings settings) {
    Map<String, String> all = new HashMap<>(HiveSettings.OVERRIDES.ofServer(settings));
    all.remove(KEY);
    chosen(settings).ifPresent(zone -> all.put(KEY, zone.getId()));
    return all;
  }

  /** Empty where the text leaves it to the machine. {@code source} names the text in an error. */
  public static Optional<ZoneId> parse(@Nullable String text, String source) {
    if (text == null || text.isBlank() || text.strip().equalsIgnoreCase("LOCAL")) {
      return Optional.empty();
    }
    try {
      return Optional.of(plain(ZoneId.of(text.strip(), ZoneId.SHORT_IDS)));
    } catch (DateTimeException e) {
      throw new InvalidInputException(
          "%s is '%s', which is no time zone. Give one such as Asia/Shanghai or GMT+8."
              .formatted(source, text),
          e);
    }
  }

  /** Under a name that Java's old classes know too. They would take UTC+8 for GMT. */
  public static ZoneId plain(ZoneId zone) {
    return TimeZone.getTimeZone(zone.normalized()).toZoneId();
  }
}
