package io.kylinmr.metadata.settings;

import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.InvalidInputException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the {@code override_kylin_properties} of a project or a cube. */
public final class OverridesReader {
  private static final String KAFKA = "kylin.source.kafka.";

  private final Map<String, Setting<?>> known = new HashMap<>();

  public OverridesReader(List<Setting<?>> settings) {
    settings.forEach(setting -> setting.keys().forEach(key -> known.put(key, setting)));
  }

  /** The overrides, without those whose values are wrong. */
  public Map<String, String> read(Node overrides) {
    Map<String, String> values = new HashMap<>();
    for (String key : overrides.fieldNames()) {
      Node node = overrides.get(key);
      node.exactText()
          .filter(value -> isUsable(key, value, node))
          .ifPresent(value -> values.put(key, value));
    }
    return values;
  }

  /** Whether a definition may override this key. */
  public boolean heeds(String key) {
    Setting<?> setting = known.get(key);
    return setting != null && setting.overridable();
  }

  /** Why the value is invalid, if it is. An override that has no effect is never refused. */
  public Optional<String> refusalOf(String key, String value) {
    try {
      if (heeds(key)) {
        requireNonNull(known.get(key)).parse(key, value);
      }
      return Optional.empty();
    } catch (InvalidInputException e) {
      return Optional.ofNullable(e.getMessage());
    }
  }

  private boolean isUsable(String key, String value, Node node) {
    if (node.isStrict() && key.startsWith(KAFKA) && SettingKeys.maySetSecret(key, value)) {
      node.error("A login is no part of a definition. Set it in kylin.properties.");
    } else if (!known.containsKey(key)) {
      node.note("This setting has no effect here.%s", SettingKeys.didYouMean(key, known.keySet()));
    } else if (!heeds(key)) {
      node.note("This setting has no effect in a definition. Set it in kylin.properties.");
    }
    Optional<String> refusal = refusalOf(key, value);
    refusal.filter(reason -> node.isStrict()).ifPresent(reason -> node.error("%s", reason));
    return refusal.isEmpty();
  }
}
