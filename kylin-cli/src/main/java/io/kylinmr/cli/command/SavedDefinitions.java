package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.DefinitionResponse;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;

/** A project's definitions as the server has them. */
final class SavedDefinitions {
  private SavedDefinitions() {}

  /** Each file's text, by its path in Kylin's layout, which matches in any letter case. */
  static Map<String, String> of(Rest rest, String project) throws IOException {
    Map<String, String> files = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    JsonNode json = rest.get("/projects/" + Rest.escape(project) + "/definitions");
    Json.list(json, DefinitionResponse.class).forEach(file -> files.put(file.path(), file.text()));
    return files;
  }

  /** The command that applies a copy. */
  static String howToApply(Path copy, String project) {
    return "kylin.sh apply '%s' --project %s"
        .formatted(copy.toString().replace("'", "'\\''"), project);
  }
}
