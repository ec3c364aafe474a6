package io.kylinmr.catalog;

import com.google.common.base.Splitter;
import io.kylinmr.catalog.reader.CubeReader;
import io.kylinmr.metadata.document.Findings;
import io.kylinmr.metadata.document.JsonText;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.Suggestions;
import io.kylinmr.metadata.model.ModelReader;
import io.kylinmr.metadata.table.TableJson;
import io.kylinmr.metadata.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A file being applied, known by kind and name but not yet placed in a project.
 *
 * @param name empty if the file has no usable one; its other fields are checked all the same
 */
public record IdentifiedFile(DefinitionFile file, DefinitionKind kind, String name, Node root) {
  private static final Pattern PROJECT_SUFFIX = Pattern.compile("(?i)--(\\w{1,200})\\.json$");

  /** Fields that only one kind has, in the order in which to look for them. */
  private static final List<Map.Entry<DefinitionKind, List<String>>> IDENTIFYING_FIELDS =
      List.of(
          Map.entry(DefinitionKind.CUBE, List.of("descriptor")),
          Map.entry(DefinitionKind.MODEL_DESC, List.of("fact_table", "lookups", "join_tables")),
          Map.entry(
              DefinitionKind.CUBE_DESC,
              List.of("model_name", "model", "measures", "rowkey", "aggregation_groups")),
          Map.entry(DefinitionKind.TABLE, List.of("columns", "database", "kafka")),
          Map.entry(DefinitionKind.KAFKA, List.of("topic", "clusters", "parserName")),
          Map.entry(DefinitionKind.PROJECT, List.of("realizations", "tables", "models")));

  /** Fields that a file may have and still be taken for a project without any other sign. */
  private static final Set<String> BARE_PROJECT =
      Set.of("name", "description", "owner", "uuid", "override_kylin_properties");

  private static final Set<String> STREAMING =
      Set.of("name", "type", "uuid", "last_modified", "version");

  /** Empty after an error in {@code findings}. */
  public static Optional<IdentifiedFile> identify(DefinitionFile file, Findings findings) {
    Node root = JsonText.parse(file.text(), findings).orElse(null);
    if (root == null) {
      return Optional.empty();
    }
    DefinitionKind kind = kindOf(file.path(), root.fieldNames()).orElse(null);
    if (kind == null) {
      root.error(
          "This is not a definition. A table has columns, a model a fact_table, and a cube a model_name.");
      return Optional.empty();
    }
    Optional<String> name =
        kind == DefinitionKind.TABLE || kind.isPartOfTable()
            ? TableJson.nameOf(root).map(TableName::toString)
            : root.get("name").name();
    return Optional.of(new IdentifiedFile(file, kind, name.orElse(""), root));
  }

  private static Optional<DefinitionKind> kindOf(String path, List<String> fields) {
    List<String> parts = Splitter.onPattern("[/\\\\]").splitToList(path);
    String folder = parts.size() > 1 ? parts.get(parts.size() - 2) : "";
    if (fields.contains("type") && STREAMING.containsAll(fields)) {
      return Optional.of(DefinitionKind.STREAMING);
    }
    return withField(fields::contains)
        .or(
            () ->
                Stream.of(DefinitionKind.values())
                    .filter(k -> !k.isPartOfTable() && k.folder().equalsIgnoreCase(folder))
                    .findAny())
        .or(() -> withField(field -> Suggestions.nearest(field, fields).isPresent()))
        .or(
            () ->
                Optional.of(DefinitionKind.PROJECT)
                    .filter(kind -> !fields.isEmpty() && BARE_PROJECT.containsAll(fields)));
  }

  private static Optional<DefinitionKind> withField(Predicate<String> present) {
    return IDENTIFYING_FIELDS.stream()
        .filter(entry -> entry.getValue().stream().anyMatch(present))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** The project that the file itself names. */
  Optional<String> ownProject() {
    return switch (kind) {
      case PROJECT -> Optional.of(name).filter(text -> !text.isEmpty());
      case TABLE -> projectInName(file.path());
      default -> Optional.empty();
    };
  }

  /** The project in the name of a table's file, as in {@code DB.TABLE--project.json}. */
  public static Optional<String> projectInName(String path) {
    return PROJECT_SUFFIX.matcher(path).results().map(suffix -> suffix.group(1)).findFirst();
  }

  /** The definitions that this one names: a project's members, or what the others are built on. */
  public List<Reference> references() {
    Stream<Reference> references =
        switch (kind) {
          case PROJECT -> {
            List<Node> cubes =
                root.get("realizations").list().stream().map(r -> r.get("realization")).toList();
            yield Stream.of(
                    tables(root.get("tables").list()),
                    named(DefinitionKind.MODEL_DESC, root.get("models").list()),
                    named(DefinitionKind.CUBE_DESC, cubes),
                    named(DefinitionKind.CUBE, cubes))
                .flatMap(Function.identity());
          }
          case TABLE -> Stream.empty();
          case STREAMING, KAFKA -> Stream.of(new Reference(DefinitionKind.TABLE, name));
          case MODEL_DESC -> tables(ModelReader.tableNodes(root));
          case CUBE_DESC -> named(DefinitionKind.MODEL_DESC, List.of(CubeReader.modelNode(root)));
          case CUBE -> named(DefinitionKind.CUBE_DESC, List.of(root.get("descriptor")));
        };
    return references.toList();
  }

  Reference self() {
    return new Reference(kind, name);
  }

  private static Stream<Reference> tables(List<Node> nodes) {
    return nodes.stream()
        .flatMap(node -> node.parse(TableName::parse).stream())
        .map(table -> new Reference(DefinitionKind.TABLE, table.toString()));
  }

  private static Stream<Reference> named(DefinitionKind kind, List<Node> nodes) {
    return nodes.stream()
        .flatMap(node -> node.text().stream())
        .map(text -> new Reference(kind, text));
  }
}
