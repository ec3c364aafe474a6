package io.kylinmr.service.table;

import io.kylinmr.catalog.Catalog;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceCatalog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Says how the sources' tables differ from a project's definitions, and which cubes that affects.
 */
public final class SchemaChanges {
  private final String project;
  private final List<CubeDefinition> cubes;

  public SchemaChanges(Catalog catalog, String project) throws IOException {
    this.project = project;
    this.cubes = catalog.cubes(project).stream().map(DeclaredCube::definition).toList();
  }

  /** A sentence for each column that is added, removed or retyped. */
  List<String> between(Table before, Table after) {
    List<String> lines = new ArrayList<>();
    for (Column old : before.columns()) {
      Optional<Column> now = after.column(old.name());
      if (now.isEmpty()) {
        lines.add(line(before, old, "is removed"));
      } else if (!now.get().type().equals(old.type())) {
        lines.add(
            line(before, old, "changes from %s to %s".formatted(old.type(), now.get().type())));
      }
    }
    after.columns().stream()
        .filter(column -> before.column(column.name()).isEmpty())
        .forEach(column -> lines.add(line(after, column, "is added as " + column.type())));
    return lines;
  }

  /** A note for each declared column that builds can no longer read. */
  public List<String> incompatibleColumns(Table declared, SourceCatalog source)
      throws IOException, InterruptedException {
    List<String> notes = new ArrayList<>();
    for (SourceCatalog.IncompatibleColumn incompatible : source.incompatibleColumns(declared)) {
      Column column = incompatible.declared();
      String cause =
          incompatible.sourceType() == null
              ? "is gone from " + declared.sourceType().label()
              : "is %s in %s, but declared as %s"
                  .formatted(
                      incompatible.sourceType(), declared.sourceType().label(), column.type());
      String load = "`tables %s --load %s`".formatted(project, declared.name());
      String wayOut;
      if (users(declared, column).isEmpty()) {
        wayOut = "Builds go on without it; " + load + " updates the definition.";
      } else if (incompatible.usable()) {
        wayOut = "Builds fail until you run " + load + " or change the column back.";
      } else {
        wayOut =
            "Builds fail until you restore the column, or take it out of the cubes and their models and run "
                + load
                + ".";
      }
      notes.add(line(declared, column, cause) + " " + wayOut);
    }
    return notes;
  }

  private String line(Table table, Column column, String what) {
    List<String> users = users(table, column);
    return "Column %s of %s %s, which affects %s."
        .formatted(
            column.name(),
            table.name(),
            what,
            users.isEmpty()
                ? "no cube"
                : (users.size() == 1 ? "the cube " : "the cubes ") + String.join(", ", users));
  }

  private List<String> users(Table table, Column column) {
    return cubes.stream()
        .filter(
            cube ->
                FlatTable.columnsNeeded(cube).stream()
                    .anyMatch(
                        used ->
                            used.name().equalsIgnoreCase(column.name())
                                && cube.model().table(used.alias()).name().equals(table.name())))
        .map(cube -> "'" + cube.name() + "'")
        .toList();
  }
}
