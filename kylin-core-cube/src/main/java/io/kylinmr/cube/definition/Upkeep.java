package io.kylinmr.cube.definition;

import com.google.common.base.Splitter;
import io.kylinmr.metadata.settings.Setting;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * A cube's rules for auto-merge, retention and notification. Lengths are milliseconds, and 0 is
 * none.
 *
 * @param mergeRanges the auto-merge thresholds, in ascending order
 * @param notifyList mail addresses
 * @param notifyOn which of SUCCEED, DISCARDED and ERROR the definition lists
 */
public record Upkeep(
    List<Long> mergeRanges,
    long volatileRange,
    long retentionRange,
    List<String> notifyList,
    Set<String> notifyOn) {
  public static final Upkeep NONE = new Upkeep(List.of(), 0, 0, List.of(), Set.of());

  public static final Setting<Boolean> MAIL_ENABLED =
      Setting.flag("kylin.job.notification-enabled", false);

  public Upkeep {
    mergeRanges = mergeRanges.stream().filter(range -> range > 0).distinct().sorted().toList();
  }

  /** People put several in one text, with commas, semicolons or spaces between them. */
  public static List<String> addressesIn(String text) {
    return Splitter.onPattern("[,;\\s]").omitEmptyStrings().splitToList(text);
  }

  public static boolean isAddress(String text) {
    return text.matches("[\\w'+=%-]+(\\.[\\w'+=%-]+)*+@[a-zA-Z0-9-]+(\\.[a-zA-Z0-9-]+)*+");
  }

  /** A length in the largest unit that divides it. */
  public static String describe(long millis) {
    TimeUnit unit =
        Stream.of(TimeUnit.DAYS, TimeUnit.HOURS, TimeUnit.MINUTES)
            .filter(whole -> millis % whole.toMillis(1) == 0)
            .findFirst()
            .orElse(TimeUnit.MILLISECONDS);
    long count = millis / unit.toMillis(1);
    String plural = count + " " + unit.name().toLowerCase(Locale.ROOT);
    return count == 1 ? plural.substring(0, plural.length() - 1) : plural;
  }
}
