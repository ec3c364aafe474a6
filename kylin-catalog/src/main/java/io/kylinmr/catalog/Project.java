package io.kylinmr.catalog;

import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.model.ComputedColumn;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;

/**
 * A project's definitions, resolved. The maps match names in any letter case.
 *
 * @param settings the server's, under the project's overrides
 * @param descriptors for each cube's name, its cube_desc
 * @param published what users see who are not its admins
 * @param errors why some definitions are missing from the other maps
 */
record Project(
    String name,
    List<Document> documents,
    Settings settings,
    SortedMap<String, Table> tables,
    SortedMap<String, Model> models,
    SortedMap<String, DeclaredCube> cubes,
    SortedMap<String, Document> descriptors,
    VisibleTables published,
    List<String> errors) {

  Optional<Document> find(DefinitionKind kind, String wanted) {
    Document.Key key = new Document.Key(name, kind, wanted);
    return documents.stream().filter(document -> document.key().equals(key)).findFirst();
  }

  Document document(DefinitionKind kind, String wanted) {
    return find(kind, wanted)
        .orElseThrow(
            () ->
                new NotFoundException(
                    "The project '%s' has no %s '%s'. Check the name."
                        .formatted(name, kind.label(), wanted)));
  }

  List<ComputedColumn> computed() {
    return ComputedColumn.allOf(models.values());
  }

  VisibleTables visibleTo(Audience audience) {
    if (audience.hasRules()) {
      return new RuledTables(this, audience.rules()).visible();
    }
    return audience.admins()
        ? new VisibleTables(List.copyOf(tables.values()), Redactor.NONE, computed())
        : published;
  }

  /** Throws if some definitions failed to load, so that no caller works with part of a project. */
  Project valid() {
    if (!errors.isEmpty()) {
      throw new InvalidInputException(
          "The project '%s' no longer loads. Export it, mend these and apply it again:\n%s"
              .formatted(name, String.join("\n", errors)));
    }
    return this;
  }
}
