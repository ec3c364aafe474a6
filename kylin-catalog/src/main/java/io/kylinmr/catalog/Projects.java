package io.kylinmr.catalog;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.error.Suggestions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All projects at one version of the catalog, by name. */
record Projects(List<Project> all) {
  static final Projects NONE = new Projects(List.of());

  /** Resolves only the projects whose documents differ from this version's. */
  Projects reload(List<Document> documents, ReaderContext context) {
    Map<String, List<Document>> byProject =
        documents.stream()
            .collect(groupingBy(Document::project, LinkedHashMap::new, Collectors.toList()));
    return new Projects(
        byProject.entrySet().stream()
            .map(own -> reload(own.getKey(), own.getValue(), context))
            .toList());
  }

  private Project reload(String name, List<Document> own, ReaderContext context) {
    return find(name)
        .filter(known -> known.documents().equals(own))
        .orElseGet(
            () ->
                ProjectReader.read(
                    name, own.stream().map(ParsedDocument::stored).toList(), context));
  }

  /** With these in place of the projects of the same names. */
  Projects with(List<Project> changed) {
    Projects newer = new Projects(changed);
    return new Projects(
        Stream.concat(
                all.stream().filter(old -> newer.find(old.name()).isEmpty()), changed.stream())
            .toList());
  }

  List<String> names() {
    return all.stream().map(Project::name).toList();
  }

  List<Document> documents() {
    return all.stream().flatMap(project -> project.documents().stream()).toList();
  }

  Optional<Project> find(String name) {
    return all.stream().filter(project -> project.name().equalsIgnoreCase(name)).findFirst();
  }

  Project get(String name) {
    return find(name).orElseThrow(() -> notFound("project", name, names()));
  }

  Project withCube(String name) {
    return all.stream()
        .filter(project -> project.descriptors().containsKey(name))
        .findFirst()
        .orElseThrow(() -> notFound("cube", name, cubeNames()));
  }

  private List<String> cubeNames() {
    return all.stream().flatMap(project -> project.descriptors().keySet().stream()).toList();
  }

  private static NotFoundException notFound(String kind, String name, List<String> known) {
    String suggestion = Suggestions.didYouMean(name, known);
    String wayOut =
        known.isEmpty()
            ? " There are none yet; `apply` creates them from definition files."
            : " There are: "
                + known.stream().limit(20).collect(joining(", "))
                + (known.size() > 20 ? ", and more." : ".");
    return new NotFoundException(
        "There is no %s '%s'.%s".formatted(kind, name, suggestion.isEmpty() ? wayOut : suggestion));
  }
}
