package io.kylinmr.rest;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** Definitions as their users wrote them. */
final class WrittenJson {
  private WrittenJson() {}

  /** A saved definition, with the fields of {@code defaults} wherever it has none or null. */
  static ObjectNode withDefaults(String written, String defaults) {
    return fill((ObjectNode) Api.parse(written), defaults);
  }

  static ObjectNode fill(ObjectNode json, String defaults) {
    Api.parse(defaults)
        .forEachEntry(
            (field, value) -> {
              if (!json.hasNonNull(field)) {
                json.set(field, value);
              }
            });
    return json;
  }
}
