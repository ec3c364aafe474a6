package io.kylinmr.server.process;

import static java.util.stream.Collectors.joining;

import io.kylinmr.metadata.settings.SettingKeys;
import io.kylinmr.server.Kylin;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.text.WordUtils;

/**
 * The keys of kylin.properties that have no effect.
 *
 * @param unreadable the places of lines that are not settings
 */
record IgnoredSettings(Path file, Map<String, Why> keys, List<String> unreadable) {
  private static final int WIDTH = 96;

  enum Why {
    UNKNOWN,
    CLUSTER_ONLY,
    KYLIN_ONLY_VALUE
  }

  private record Entries(List<String> remarked, List<String> plain) {}

  /** In lines, for a terminal. Empty if there is nothing to say. */
  Optional<String> text() {
    Entries entries = entries();
    List<String> lines = new ArrayList<>(entries.remarked());
    WordUtils.wrap(String.join(", ", entries.plain()), WIDTH, "\n", false)
        .lines()
        .forEach(lines::add);
    return lines.isEmpty()
        ? Optional.empty()
        : Optional.of(heading() + "\n  " + String.join("\n  ", lines));
  }

  /** The same on one line, for a table. */
  String sentence() {
    Entries entries = entries();
    String all =
        Stream.concat(entries.remarked().stream(), entries.plain().stream()).collect(joining(", "));
    return all.isEmpty() ? "" : heading() + " " + all + ".";
  }

  private String heading() {
    return "These keys of %s have no effect here:".formatted(file);
  }

  private Entries entries() {
    List<String> remarked = new ArrayList<>();
    List<String> plain = new ArrayList<>();
    keys.forEach(
        (key, why) ->
            remark(key, why)
                .ifPresentOrElse(
                    text -> remarked.add(key + " (" + text + ")"), () -> plain.add(key)));
    unreadable.forEach(place -> remarked.add(place + " (not a setting)"));
    return new Entries(remarked, plain);
  }

  private static Optional<String> remark(String key, Why why) {
    return switch (why) {
      case UNKNOWN ->
          SettingKeys.nearest(key, Kylin.SETTINGS.keys()).map("did you mean %s?"::formatted);
      case CLUSTER_ONLY -> Optional.of("only with kylin.runtime=cluster");
      case KYLIN_ONLY_VALUE -> Optional.of("its value is not offered here, so the default holds");
    };
  }
}
