package io.kylinmr.service.migration;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.catalog.IdentifiedFile;
import io.kylinmr.catalog.Reference;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The definitions of a backup, each with the projects that it belongs to. */
final class BackupFolder {
  /** The key of definitions that the backup gives no project. */
  static final String NO_PROJECT = "";

  /** Our own backups keep a project here if it shares a file's name with another. */
  private static final String MORE_PROJECTS = "more_projects";

  private final NavigableSet<String> projects = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final SetMultimap<Reference, String> listedBy = LinkedHashMultimap.create();
  private final SetMultimap<Reference, String> placedIn = LinkedHashMultimap.create();
  private final ImmutableListMultimap.Builder<String, SavedDefinition> placed;

  private BackupFolder(ImmutableListMultimap.Builder<String, SavedDefinition> placed) {
    this.placed = placed;
  }

  /** By project. A table that Kylin shared between projects comes once for each. */
  static ImmutableListMultimap<String, SavedDefinition> read(Path backup) throws IOException {
    ImmutableListMultimap.Builder<String, SavedDefinition> placed = ImmutableListMultimap.builder();
    List<Path> layouts = new ArrayList<>(List.of(backup));
    layouts.addAll(entriesOf(backup.resolve(MORE_PROJECTS)));
    for (Path layout : layouts) {
      List<SavedDefinition> all = new ArrayList<>();
      for (DefinitionKind kind : DefinitionKind.values()) {
        entriesOf(layout.resolve(kind.folder())).stream()
            .filter(file -> file.toString().toLowerCase(Locale.ROOT).endsWith(".json"))
            .forEach(file -> all.add(SavedDefinition.read(backup, file, kind)));
      }
      new BackupFolder(placed).place(all);
    }
    return placed.build();
  }

  /** A prefix such as {@code /cube} names a whole folder, and so does not take in cube_desc. */
  static boolean isUnder(String prefix, SavedDefinition saved) {
    String inLayout = "/" + saved.path().replaceFirst("^" + MORE_PROJECTS + "/[^/]+/", "") + "/";
    return inLayout.startsWith(("/" + prefix + "/").replaceAll("/+", "/"));
  }

  /** Without the hidden ones, which belong to editors and macOS. */
  static List<Path> entriesOf(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.filter(entry -> !entry.toFile().isHidden()).sorted().toList();
    } catch (AccessDeniedException e) {
      throw new InvalidInputException(
          "The server may not read %s. Check its permissions.".formatted(folder), e);
    }
  }

  private void place(List<SavedDefinition> all) {
    // Shared tables come last, since they follow the models that use them.
    all.sort(
        Comparator.comparing((SavedDefinition saved) -> saved.kind().isPartOfTable())
            .thenComparing(BackupFolder::isShared)
            .thenComparing(SavedDefinition::kind));
    for (SavedDefinition saved : all) {
      Collection<String> owners = ownersOf(saved);
      for (String owner : owners) {
        placed.put(owner, saved);
        placedIn.put(saved.self(), owner);
        if (saved.kind() == DefinitionKind.PROJECT || saved.kind() == DefinitionKind.MODEL_DESC) {
          saved.references().forEach(member -> listedBy.put(member, owner));
        }
      }
      if (owners.isEmpty() && !(isShared(saved) && listedBy.containsKey(saved.self()))) {
        placed.put(NO_PROJECT, saved);
      }
    }
  }

  private Collection<String> ownersOf(SavedDefinition saved) {
    Set<String> listing = listedBy.get(saved.self());
    Stream<String> candidates =
        switch (saved.kind()) {
          case PROJECT -> {
            projects.add(saved.name());
            yield Stream.of(saved.name());
          }
          case TABLE -> IdentifiedFile.projectInName(saved.path()).stream();
          case STREAMING, KAFKA ->
              saved.references().stream().flatMap(table -> placedIn.get(table).stream());
          case MODEL_DESC -> Stream.concat(listing.stream(), saved.field("projectName").stream());
          case CUBE_DESC, CUBE ->
              Stream.concat(
                  saved.references().stream().flatMap(basis -> placedIn.get(basis).stream()),
                  listing.stream());
        };
    if (isShared(saved) && !listing.isEmpty()) {
      // As in Kylin, a project's own file for a table beats the shared one.
      return List.copyOf(Sets.difference(listing, placedIn.get(saved.self())));
    }
    List<String> named = candidates.toList();
    if (saved.kind().isPartOfTable() && !named.isEmpty()) {
      return named;
    }
    if (named.isEmpty() && projects.size() == 1) {
      return List.copyOf(projects);
    }
    // Kylin leaves the tables of a deleted project behind.
    return named.stream().filter(projects::contains).map(this::spelling).limit(1).toList();
  }

  private String spelling(String project) {
    return requireNonNull(projects.ceiling(project));
  }

  private static boolean isShared(SavedDefinition saved) {
    return saved.kind() == DefinitionKind.TABLE
        && IdentifiedFile.projectInName(saved.path()).isEmpty();
  }
}
