package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.ApplyResponse;
import io.kylinmr.api.DefinitionRequests.MetadataBackupBody;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * All projects' definitions in the layout of Kylin's metadata backups. That has one file for each
 * name, so a project that shares a name with an earlier one gets the same layout in a folder of its
 * own, under {@code more_projects}.
 */
final class MetaBackup {
  static final List<String> DEFINITIONS =
      List.of("project", "table", "streaming", "kafka", "model_desc", "cube_desc", "cube");

  private static final List<String> ONLY_KYLINS =
      List.of(
          "UUID",
          "acl",
          "table_acl",
          "user",
          "user_group",
          "execute",
          "execute_output",
          "table_exd",
          "table_snapshot",
          "cube_statistics",
          "hybrid",
          "streaming_v2");

  private static final String MORE_PROJECTS = "more_projects";

  private MetaBackup() {}

  /** Whether a folder is a backup that plain files could not stand for: Kylin's, or one of ours. */
  static boolean isIn(Path folder) {
    return isFromKylin(folder) || Files.isDirectory(folder.resolve(MORE_PROJECTS));
  }

  /** Whether a folder has Kylin's layout, with some of what Kylin keeps beside definitions. */
  static boolean isFromKylin(Path folder) {
    return Files.isDirectory(folder.resolve("project"))
        && ONLY_KYLINS.stream().anyMatch(name -> Files.exists(folder.resolve(name)));
  }

  /** The server reads the folder itself, and of that only the definitions. */
  static JsonNode apply(
      Rest rest, Path backup, String prefix, @Nullable String project, boolean dryRun)
      throws IOException {
    String folder = backup.toRealPath().toString();
    return rest.post(
        "/definitions/backup",
        new MetadataBackupBody(folder, prefix, project, isFromKylin(backup), dryRun));
  }

  /** Skipping part of a backup is no failure, but skipping all of it is. */
  static int exitCodeOf(JsonNode result) throws IOException {
    return Json.as(result, ApplyResponse.class).items().isEmpty() ? CommandException.MISTAKE : 0;
  }

  /** Each file's text, by its path in the backup. */
  static Map<String, String> filesOf(Rest rest) throws IOException {
    Map<String, String> files = new LinkedHashMap<>();
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (JsonNode project : rest.get("/projects")) {
      String name = project.path("name").asText();
      Map<String, String> own = SavedDefinitions.of(rest, name);
      // This form lists the project's tables, models and cubes, which a restore needs.
      own.put("project/" + name + ".json", project.toPrettyString() + "\n");
      if (own.keySet().stream().anyMatch(taken::contains)) {
        own.forEach((path, text) -> files.put(MORE_PROJECTS + "/" + name + "/" + path, text));
      } else {
        taken.addAll(own.keySet());
        files.putAll(own);
      }
    }
    return files;
  }

  /** A prefix such as {@code /cube} names a whole folder, and so does not take in cube_desc. */
  static boolean matches(String path, String prefix) {
    String inLayout = "/" + path.replaceFirst("^" + MORE_PROJECTS + "/[^/]+/", "") + "/";
    return inLayout.startsWith(("/" + prefix + "/").replaceAll("/+", "/"));
  }
}
