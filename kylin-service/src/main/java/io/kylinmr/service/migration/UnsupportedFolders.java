package io.kylinmr.service.migration;

import static io.kylinmr.service.migration.AccessLists.PROJECT_ACCESS;
import static io.kylinmr.service.migration.AccessLists.TABLE_ACCESS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ListMultimap;
import io.kylinmr.catalog.DefinitionKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a backup of Kylin's holds beside definitions, and why it is not taken over. */
record UnsupportedFolders(Path backup, AccessLists lists) {
  static final String STREAMS =
      "Kylin's real-time tables are not taken over. Define a table on the same topic with `load-topic`, and build the cube on that.";

  private record Listed(String kind, String reason) {}

  boolean hasAccessLists() throws IOException {
    return !BackupFolder.entriesOf(backup.resolve(PROJECT_ACCESS)).isEmpty()
        || !BackupFolder.entriesOf(backup.resolve(TABLE_ACCESS)).isEmpty();
  }

  /** {@code definitions} are by project, and tell what the access lists are about. */
  List<Skipped> report(ListMultimap<String, SavedDefinition> definitions) throws IOException {
    List<Skipped> skipped = new ArrayList<>();
    List<Skipped> unread = new ArrayList<>();
    for (Path entry : BackupFolder.entriesOf(backup)) {
      String name = entry.getFileName().toString();
      Listed listed = listed(name);
      if (listed != null) {
        for (Path file : leftOf(entry)) {
          skipped.add(new Skipped(listed.kind(), null, nameOf(file), listed.reason()));
        }
      } else if (Files.isDirectory(entry) && !isReadElsewhere(name)) {
        unread.add(new Skipped("folder", null, name, whyUnread(name)));
      }
    }
    for (Path file : leftOf(backup.resolve(PROJECT_ACCESS))) {
      skipped.add(projectAccess(nameOf(file), definitions));
    }
    for (Path file : leftOf(backup.resolve(TABLE_ACCESS))) {
      skipped.add(tableAccess(file, definitions.get(nameOf(file))));
    }
    skipped.addAll(unread);
    return skipped.stream().distinct().toList();
  }

  private List<Path> leftOf(Path entry) throws IOException {
    return (Files.isRegularFile(entry) ? List.of(entry) : BackupFolder.entriesOf(entry))
        .stream().filter(file -> !lists.hasTaken(file) && !lists.hasTaken(entry)).toList();
  }

  /** Null unless the names of the folder's files are worth reporting. */
  private static @Nullable Listed listed(String folder) {
    return switch (folder) {
      case "hybrid" ->
          new Listed(
              "hybrid",
              "There are no hybrids, and its cubes stand alone. Build the newest over the whole range: a cube here can change while it has segments.");
      case "streaming_v2" -> new Listed("stream", STREAMS);
      case "user" ->
          new Listed(
              "user",
              "It is disabled, cannot be read, or has a name that no user can have here; or only a part of the backup was applied. Use `user add`.");
      case "user_group" ->
          new Listed("user group", "Groups come only with a whole backup. Use `group add`.");
      case "draft" ->
          new Listed(
              "draft",
              "It was never saved as a model or a cube. Finish it in Kylin, or write it anew.");
      case "ext_filter" ->
          new Listed(
              "external filter",
              "There are no external filters. Join a table that has the values instead.");
      default -> null;
    };
  }

  /** These folders may hold millions of files, so they are not even listed. */
  private static String whyUnread(String folder) {
    return switch (folder) {
      case "dict", "table_snapshot", "ext_table_snapshot", "cube_statistics" ->
          "Builds make these anew.";
      case "table_exd" -> "Tables' statistics are not kept. `estimate` samples the source.";
      case "execute", "execute_output", "bad_query" -> "Kylin's history stays with it.";
      case "query" ->
          "There are no saved queries. Copy those that you need from Kylin's Insight page.";
      default -> "Nothing here corresponds to it.";
    };
  }

  private static boolean isReadElsewhere(String folder) {
    return folder.equals(PROJECT_ACCESS)
        || folder.equals(TABLE_ACCESS)
        || Stream.of(DefinitionKind.values()).anyMatch(kind -> kind.folder().equals(folder));
  }

  /** Such a list is named by the id of what it guards. */
  private static Skipped projectAccess(
      String id, ListMultimap<String, SavedDefinition> definitions) {
    String name =
        definitions.values().stream()
            .filter(saved -> saved.field("uuid").equals(Optional.of(id)))
            .map(SavedDefinition::name)
            .findFirst()
            .orElse(id);
    return new Skipped(
        "access list",
        null,
        name,
        "It is not that of a whole project that was taken, or it or the project's table access list cannot be read, so it gives no roles. Let users in with `user grant USER PROJECT ROLE`.");
  }

  /** The tables are found by their names, so this holds whatever the list's layout. */
  private static Skipped tableAccess(Path file, List<SavedDefinition> ofProject)
      throws IOException {
    String list =
        Files.isRegularFile(file) && Files.isReadable(file)
            ? new String(Files.readAllBytes(file), UTF_8).toUpperCase(Locale.ROOT)
            : "";
    String tables =
        ofProject.stream()
            .filter(saved -> saved.kind() == DefinitionKind.TABLE)
            .map(SavedDefinition::name)
            .filter(table -> list.contains('"' + table + '"'))
            .collect(joining(", "));
    return new Skipped(
        "table access list",
        null,
        nameOf(file),
        "Kylin could keep users of this project from %s. The list was not taken, so here a role opens all its tables. Read %s/%s, and use `rule deny` before you grant one."
            .formatted(
                tables.isEmpty() ? "single tables" : tables,
                TABLE_ACCESS,
                Skipped.oneLine(file.getFileName().toString())));
  }

  static String nameOf(Path file) {
    return file.getFileName().toString().replaceFirst("\\.json$", "");
  }
}
