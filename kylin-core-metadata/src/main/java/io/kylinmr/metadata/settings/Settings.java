package io.kylinmr.metadata.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The server's settings, under any overrides. An override counts only for a setting that is {@link
 * Setting#overridable}, so a definition cannot reach the others.
 *
 * @param overrides the strongest first
 */
public record Settings(Map<String, String> server, List<Map<String, String>> overrides) {
  public static final Settings DEFAULTS = of(Map.of());

  public Settings {
    server = Map.copyOf(server);
    overrides = List.copyOf(overrides);
  }

  public static Settings of(Map<String, String> server) {
    return new Settings(server, List.of());
  }

  public Settings overriddenBy(Map<String, String> stronger) {
    return new Settings(
        server, Stream.concat(Stream.of(Map.copyOf(stronger)), overrides.stream()).toList());
  }

  public <T> T get(Setting<T> setting) {
    return given(setting).orElse(setting.defaultValue());
  }

  /** Empty if it is left at its default. */
  public <T> Optional<T> given(Setting<T> setting) {
    List<Map<String, String>> layers =
        new ArrayList<>(setting.overridable() ? overrides : List.of());
    layers.add(server);
    for (Map<String, String> layer : layers) {
      for (String key : setting.keys()) {
        String text = layer.get(key);
        if (text != null) {
          return Optional.of(setting.parse(key, text));
        }
      }
    }
    return Optional.empty();
  }

  /** The server's own keys that begin with {@code prefix}, without it. */
  public Map<String, String> withPrefix(String prefix) {
    Map<String, String> found = new TreeMap<>();
    server.forEach(
        (key, value) -> {
          if (key.startsWith(prefix)) {
            found.put(key.substring(prefix.length()), value);
          }
        });
    return found;
  }
}
