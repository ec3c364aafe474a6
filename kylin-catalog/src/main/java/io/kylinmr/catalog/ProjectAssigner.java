package io.kylinmr.catalog;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides which project each file belongs to, where the caller does not say. */
final class ProjectAssigner {
  private final Projects stored;
  private final SetMultimap<Reference, String> listedBy = LinkedHashMultimap.create();
  private final SetMultimap<Reference, String> usedIn = LinkedHashMultimap.create();
  private final SetMultimap<Reference, String> placedIn = LinkedHashMultimap.create();
  private final SetMultimap<Reference, String> storedIn = LinkedHashMultimap.create();
  private final SetMultimap<Reference, String> ownFileIn = LinkedHashMultimap.create();
  private final Set<String> named = projectSet(Stream.empty());
  private final Map<IdentifiedFile, Set<String>> projects = new LinkedHashMap<>();

  private ProjectAssigner(Projects stored) {
    this.stored = stored;
  }

  /** A shared table may get several projects. A file gets none after an error at its root. */
  static Map<IdentifiedFile, Set<String>> of(List<IdentifiedFile> files, Projects stored) {
    return new ProjectAssigner(stored).place(files);
  }

  private Map<IdentifiedFile, Set<String>> place(List<IdentifiedFile> files) {
    for (Document document : stored.documents()) {
      storedIn.put(new Reference(document.kind(), document.name()), document.project());
    }
    for (IdentifiedFile file : files) {
      file.ownProject().ifPresent(project -> placeOwn(file, project));
    }
    // Shared tables come last, since they follow the models that use them.
    files.stream()
        .filter(file -> file.ownProject().isEmpty())
        .sorted(
            Comparator.comparing((IdentifiedFile file) -> file.kind().isPartOfTable())
                .thenComparing(file -> file.kind() == DefinitionKind.TABLE)
                .thenComparing(IdentifiedFile::kind))
        .forEach(file -> put(file, choose(file)));
    return projects;
  }

  private void placeOwn(IdentifiedFile file, String project) {
    named.add(project);
    ownFileIn.put(file.self(), project);
    if (file.kind() == DefinitionKind.PROJECT) {
      file.references().forEach(member -> listedBy.put(member, project));
    }
    put(file, Set.of(project));
  }

  private void put(IdentifiedFile file, Set<String> chosen) {
    projects.put(file, chosen);
    placedIn.putAll(file.self(), chosen);
    file.references().forEach(reference -> usedIn.putAll(reference, chosen));
  }

  private Set<String> choose(IdentifiedFile file) {
    Reference self = file.self();
    if (file.kind() == DefinitionKind.PROJECT) {
      return reportMissingName(file);
    }
    if (file.kind() == DefinitionKind.TABLE && usedIn.containsKey(self)) {
      // As in Kylin, a project's own file for a table beats the shared one.
      Set<String> users = projectSet(usedIn.get(self).stream());
      ownFileIn.get(self).forEach(users::remove);
      return users;
    }
    Optional<Reference> basis = file.references().stream().findFirst();
    if (file.kind().isPartOfTable() && placedIn.containsKey(basis.orElseThrow())) {
      return projectSet(placedIn.get(basis.orElseThrow()).stream());
    }
    Set<String> candidates =
        Stream.<Collection<String>>of(
                listedBy.get(self),
                basis.map(placedIn::get).orElse(Set.of()),
                named,
                storedIn.get(self),
                basis.map(storedIn::get).orElse(Set.of()),
                placedIn.values(),
                stored.names())
            .filter(found -> !found.isEmpty())
            .findFirst()
            .map(found -> projectSet(found.stream()))
            .orElse(Set.of());
    if (candidates.size() == 1) {
      return candidates;
    }
    if (file.name().isEmpty()) {
      return reportMissingName(file);
    }
    file.root()
        .error(
            "%s Name one with --project, or apply a project file too.",
            candidates.isEmpty()
                ? "There is no project for this yet."
                : "This could belong to any of the projects " + candidates + ".");
    return Set.of();
  }

  /** Reports the missing name, and any misspelt field such as NAME. Returns no project. */
  private static Set<String> reportMissingName(IdentifiedFile nameless) {
    nameless.root().fields("name").get("name").required();
    return Set.of();
  }

  private static Set<String> projectSet(Stream<String> names) {
    return names.collect(
        Collectors.toCollection(() -> new TreeSet<>(String.CASE_INSENSITIVE_ORDER)));
  }
}
