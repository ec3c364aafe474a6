package io.kylinmr.service.migration;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.service.security.Caller;
import io.kylinmr.service.security.Holder;
import io.kylinmr.service.security.ImportedRights;
import io.kylinmr.service.security.ImportedRights.Denial;
import io.kylinmr.service.security.ImportedRights.Grant;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Reads the users and the access lists of a backup of Kylin's. Where it cannot be sure of what a
 * list denies, it grants nothing.
 */
final class AccessLists {
  static final String PROJECT_ACCESS = "acl";
  static final String TABLE_ACCESS = "table_acl";

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Map<String, Boolean> BLACK_LISTS =
      Map.of("userTableBlackList", false, "groupTableBlackList", true);

  private final Path backup;
  private final boolean directory;
  private final Map<String, Set<String>> groupsOf = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<Grant> grants = new ArrayList<>();
  private final List<Denial> denials = new ArrayList<>();
  private final Set<Path> taken = new HashSet<>();
  private final List<Skipped> skipped = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  /**
   * With a {@code directory}, that says who is in which group, and the backup's users are passed
   * by.
   */
  AccessLists(Path backup, boolean directory) {
    this.backup = backup;
    this.directory = directory;
  }

  /** {@code projects} has the definitions by the project that they go to. */
  void read(Map<String, List<SavedDefinition>> projects) throws IOException {
    for (Path file : BackupFolder.entriesOf(backup.resolve("user"))) {
      readUser(file);
    }
    taken.add(backup.resolve("user_group"));
    for (Map.Entry<String, List<SavedDefinition>> project : projects.entrySet()) {
      for (SavedDefinition saved : project.getValue()) {
        if (saved.kind() == DefinitionKind.PROJECT
            && readTableList(project.getKey(), saved.name())) {
          for (Path file : filesNamed(PROJECT_ACCESS, saved.field("uuid").orElse(""))) {
            readProjectList(project.getKey(), file);
          }
        }
      }
    }
  }

  ImportedRights rights() {
    return new ImportedRights(groupsOf, grants, denials, directory);
  }

  boolean hasTaken(Path file) {
    return taken.contains(file);
  }

  /** Whether Kylin's list lets this very user or group into the project. */
  boolean admits(String project, Holder holder) {
    return grants.stream()
        .anyMatch(grant -> grant.project().equals(project) && grant.holder().is(holder));
  }

  List<Skipped> skipped() {
    return skipped;
  }

  List<String> notes() {
    return notes;
  }

  private void readUser(Path file) {
    JsonNode user = treeOf(file);
    String name = user.path("username").asText(UnsupportedFolders.nameOf(file));
    List<String> groups =
        user.path("authorities")
            .valueStream()
            .map(one -> one.isTextual() ? one.asText() : one.path("authority").asText())
            .toList();
    if (directory || name.equalsIgnoreCase(Caller.NAME)) {
      taken.add(file);
    } else if (user.path("authorities").isArray()
        && !user.path("disabled").asBoolean()
        && ImportedRights.canHold(new Holder(false, name))) {
      taken.add(file);
      groupsOf.put(
          name,
          groups.stream()
              .filter(group -> ImportedRights.canHold(new Holder(true, group)))
              .collect(Collectors.toSet()));
      notes.add(
          "user/%s: Passwords are not carried over. A new user logs in once `user password` has set one."
              .formatted(name));
      if (groups.contains("ROLE_ADMIN")) {
        notes.add(
            "user/%s: Nobody is made a server admin. `user grant --server-admin` does that."
                .formatted(name));
      }
    }
  }

  /** False if the project has a list that cannot be kept to the letter. */
  private boolean readTableList(String project, String nameInKylin) throws IOException {
    for (Path file : filesNamed(TABLE_ACCESS, nameInKylin)) {
      JsonNode root = treeOf(file);
      List<Denial> found = new ArrayList<>();
      for (Map.Entry<String, Boolean> list : BLACK_LISTS.entrySet()) {
        JsonNode holders = root.path(list.getKey());
        if (root.hasNonNull(list.getKey()) && !holders.isObject()) {
          return false;
        }
        for (Map.Entry<String, JsonNode> entry : holders.properties()) {
          Holder holder = new Holder(list.getValue(), entry.getKey());
          JsonNode tables = entry.getValue().path("tables");
          if (!tables.isArray()
              || !tables.valueStream().allMatch(table -> table.asText().matches("\\w+\\.\\w+"))
              || (holder.group() && !ImportedRights.canHold(holder))) {
            return false;
          } else if (ImportedRights.canHold(holder)) {
            tables.forEach(
                table -> found.add(new Denial(project, holder, TableName.parse(table.asText()))));
          }
        }
      }
      if (BLACK_LISTS.keySet().stream().noneMatch(root::has)) {
        return false;
      }
      denials.addAll(found);
      taken.add(file);
      if (!found.isEmpty()) {
        notes.add(
            "%s/%s: Its denials are now rules, whose users can only query. `rule list` shows them."
                .formatted(TABLE_ACCESS, project));
      }
    }
    return true;
  }

  private void readProjectList(String project, Path file) {
    JsonNode root = treeOf(file);
    for (JsonNode entry : root.path("allAceInfo")) {
      JsonNode sid = entry.path("sidInfo");
      grant(
          project,
          new Holder(!sid.path("principal").asBoolean(), sid.path("sid").asText()),
          entry.path("permissionMask").asInt());
    }
    // The short form has a user under p, or a group under a.
    for (JsonNode entry : root.path("entries")) {
      boolean group = !entry.hasNonNull("p");
      grant(
          project,
          new Holder(group, entry.path(group ? "a" : "p").asText("")),
          entry.path("m").asInt());
    }
    if (root.hasNonNull("allAceInfo") || root.hasNonNull("entries")) {
      taken.add(file);
    }
  }

  private void grant(String project, Holder holder, int mask) {
    Optional<Role> role = Role.ofKylinsMask(mask);
    if (holder.is(new Holder(false, Caller.NAME))) {
      return;
    }
    // A user whose groups are unknown might be in one that is denied a table.
    if (role.isEmpty()
        || !ImportedRights.canHold(holder)
        || !(holder.group() || directory || groupsOf.containsKey(holder.name()))) {
      skipped.add(
          new Skipped(
              "role",
              project,
              holder.name(),
              "Its name or permission does not exist here, or the backup has no enabled user of that name. For users of a directory, set kylin.security.profile=ldap and apply the backup again; otherwise use `user grant`."));
      return;
    }
    grants.add(new Grant(project, holder, role.get()));
    notes.add(
        "%s: Kylin's list gives the role %s in %s.".formatted(holder, role.get().label(), project));
  }

  private List<Path> filesNamed(String folder, String name) throws IOException {
    return BackupFolder.entriesOf(backup.resolve(folder)).stream()
        .filter(file -> UnsupportedFolders.nameOf(file).equalsIgnoreCase(name))
        .toList();
  }

  /** A file that cannot be read is not taken, and is reported for that. */
  private static JsonNode treeOf(Path file) {
    try {
      return JSON.readTree(file.toFile());
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }
}
