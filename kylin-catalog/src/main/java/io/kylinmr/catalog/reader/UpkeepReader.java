package io.kylinmr.catalog.reader;

import io.kylinmr.cube.definition.Upkeep;
import io.kylinmr.cube.segment.EventTimes;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.SourceType;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;

/** Reads a cube_desc's rules for merging, retention and notices. */
final class UpkeepReader {
  private static final long SHORTEST_RETENTION = Duration.ofHours(1).toMillis();

  private UpkeepReader() {}

  static Upkeep read(Node root, Settings settings) {
    return new Upkeep(
        root.get("auto_merge_time_ranges").list().stream().map(UpkeepReader::length).toList(),
        length(root.get("volatile_range")),
        retention(root.get("retention_range")),
        addresses(root.get("notify_list"), settings),
        root.get("status_need_notify").list().stream()
            .flatMap(status -> status.oneOf("SUCCEED", "DISCARDED", "ERROR").stream())
            .collect(Collectors.toUnmodifiableSet()));
  }

  /** A stream's segments have only the times that their messages tell. */
  static void checkRetention(Node root, Upkeep upkeep, Model model) {
    if (upkeep.retentionRange() > 0
        && model.fact().sourceType() == SourceType.KAFKA
        && EventTimes.partitioningOf(model) == null) {
      root.get("retention_range")
          .error(
              "Nothing would ever expire, since the model '%s' has no partition column that is a plain column of its stream. Give it one, such as MINUTE_START, or remove this field.",
              model.name());
    }
  }

  private static List<String> addresses(Node list, Settings settings) {
    List<String> all =
        list.exactTexts().stream().flatMap(text -> Upkeep.addressesIn(text).stream()).toList();
    all.stream()
        .filter(text -> !Upkeep.isAddress(text))
        .forEach(text -> list.note("'%s' is no mail address, and is left out.", text));
    if (!all.isEmpty() && !settings.get(Upkeep.MAIL_ENABLED)) {
      list.note("No mail is sent until kylin.properties has %s=true.", Upkeep.MAIL_ENABLED.key());
    }
    return all.stream().filter(Upkeep::isAddress).toList();
  }

  /** Days or seconds, taken as milliseconds, would retire every segment but the last. */
  private static long retention(Node node) {
    long millis = length(node);
    if (millis == 0 || millis >= SHORTEST_RETENTION) {
      return millis;
    }
    if (node.isStrict()) {
      node.error(
          "This is in milliseconds, so %d would keep less than an hour. A day is 86400000, and 0 keeps everything.",
          millis);
    }
    return 0;
  }

  private static long length(Node node) {
    return node.number(0, Long.MAX_VALUE).orElse(0L);
  }
}
