package io.kylinmr.catalog;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.metadata.document.JsonText;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableJson;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A project's files for its readers: as written, but with only the published tables. */
final class PublishedExport {

  private PublishedExport() {}

  static List<DefinitionFile> forReaders(Project project, Audience audience) {
    List<Table> published = project.visibleTo(audience).tables();
    List<DefinitionFile> files = new ArrayList<>();
    for (Document document : project.documents()) {
      switch (document.kind()) {
        case PROJECT -> files.add(withText(document, withTables(document.text(), published)));
        case TABLE ->
            published.stream()
                .filter(table -> table.name().toString().equalsIgnoreCase(document.name()))
                .forEach(
                    table ->
                        files.add(
                            withText(
                                document, TableJson.write(table.withSourceProperties(Map.of())))));
        default -> {
          if (!audience.hasRules() && !document.kind().isPartOfTable()) {
            files.add(document.toFile());
          }
        }
      }
    }
    return files;
  }

  private static String withTables(String project, List<Table> tables) {
    ObjectNode root = JsonText.tree(project);
    if (!root.has("tables")) {
      return project;
    }
    ArrayNode names = root.putArray("tables");
    tables.forEach(table -> names.add(table.name().toString()));
    return root.toPrettyString() + "\n";
  }

  private static DefinitionFile withText(Document document, String text) {
    return new DefinitionFile(document.toFile().path(), text);
  }
}
