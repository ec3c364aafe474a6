package io.kylinmr.service.migration;

import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.catalog.IdentifiedFile;
import io.kylinmr.metadata.document.JsonText;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.settings.OverridesReader;
import io.kylinmr.metadata.settings.SettingKeys;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A definition without the overrides that would have it refused, or that may hold another system's
 * secret.
 *
 * @param dropped for each key that is left out, why
 */
record CleanedDefinition(DefinitionFile file, Map<String, String> dropped) {
  private static final String OVERRIDES = "override_kylin_properties";

  static CleanedDefinition of(SavedDefinition saved, OverridesReader overrides) {
    IdentifiedFile given = saved.given();
    if (given == null) {
      return new CleanedDefinition(new DefinitionFile(saved.path(), ""), Map.of());
    }
    Node settings = given.root().get(OVERRIDES);
    Map<String, String> dropped = new TreeMap<>();
    for (String key : settings.fieldNames()) {
      settings
          .get(key)
          .exactText()
          .flatMap(value -> objection(key, value, overrides))
          .ifPresent(why -> dropped.put(key, why));
    }
    String text = given.file().text();
    return new CleanedDefinition(
        new DefinitionFile(
            saved.path(),
            dropped.isEmpty() ? text : JsonText.without(text, OVERRIDES, dropped.keySet())),
        dropped);
  }

  private static Optional<String> objection(String key, String value, OverridesReader overrides) {
    return !overrides.heeds(key) && SettingKeys.maySetSecret(key, value)
        ? Optional.of(
            "It has no effect here, and may hold a secret that the project's users could read.")
        : overrides.refusalOf(key, value).map(refusal -> refusal + " The override is left out.");
  }
}
