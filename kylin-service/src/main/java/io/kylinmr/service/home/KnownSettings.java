package io.kylinmr.service.home;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.PassThroughSettings;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.SettingKeys;
import io.kylinmr.metadata.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Checks keys and values against the settings that the modules declare.
 *
 * @param readByJobs those that steps read, so that a job can carry its own values
 * @param handedOn the keys that go to a library
 */
public record KnownSettings(
    List<Setting<?>> all, List<Setting<?>> readByJobs, List<PassThroughSettings> handedOn) {
  public List<String> prefixes() {
    return handedOn.stream().flatMap(keys -> keys.prefixes().stream()).toList();
  }

  /** The settings against which a definition's overrides are checked. */
  public List<Setting<?>> forDefinitions() {
    return Stream.concat(all.stream(), handedOnPerCube()).toList();
  }

  public boolean has(String key) {
    return find(key).isPresent() || prefixes().stream().anyMatch(key::startsWith);
  }

  /** Every key under each of its names, and the prefixes of those that are handed on. */
  public List<String> keys() {
    return Stream.concat(
            all.stream().flatMap(setting -> setting.keys().stream()), prefixes().stream())
        .toList();
  }

  public boolean isForOneJob(String key) {
    return findForJob(key).isPresent();
  }

  /** Refuses unknown keys and bad values, and gives each setting its present name. */
  public Map<String, String> checked(Map<String, String> given) {
    Map<String, String> checked = new TreeMap<>();
    given.forEach(
        (key, value) -> {
          if (!has(key)) {
            throw new InvalidInputException(
                "There is no setting '%s'.%s conf/kylin.properties lists them."
                    .formatted(key, SettingKeys.didYouMean(key, keys())));
          }
          find(key).ifPresent(setting -> setting.parse(key, value));
          String name = find(key).map(Setting::key).orElse(key);
          if (!checked.getOrDefault(name, value).equals(value)) {
            throw new InvalidInputException(
                "The setting %s is given two values. Keep one.".formatted(name));
          }
          checked.put(name, value);
        });
    return checked;
  }

  /** The same, for settings that a request wants for its job alone. */
  public Map<String, String> checkedForJob(Map<String, String> given) {
    Map<String, String> checked = checked(given);
    checked.forEach(
        (key, value) -> {
          findForJob(key)
              .orElseThrow(
                  () ->
                      new InvalidInputException(
                          "A request cannot set %s. Set it in kylin.properties.".formatted(key)))
              .parse(key, value);
        });
    return checked;
  }

  /** Whether {@code settings} already give this key this value. */
  public boolean isInForce(Settings settings, String key, String value) {
    return find(key)
        .map(setting -> settings.get(setting).equals(setting.parse(key, value)))
        .orElseGet(() -> value.equals(settings.server().get(key)));
  }

  private Optional<Setting<?>> findForJob(String key) {
    return Stream.concat(readByJobs.stream(), handedOnPerCube())
        .filter(setting -> setting.overridable() && setting.keys().contains(key))
        .findFirst();
  }

  private Stream<Setting<?>> handedOnPerCube() {
    return handedOn.stream().flatMap(keys -> keys.settings().stream());
  }

  public Optional<Setting<?>> find(String key) {
    return all.stream().filter(setting -> setting.keys().contains(key)).findFirst();
  }
}
