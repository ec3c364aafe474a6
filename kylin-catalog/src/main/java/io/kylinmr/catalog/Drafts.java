package io.kylinmr.catalog;

import io.kylinmr.catalog.reader.CubeReader;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.metadata.document.Findings;
import io.kylinmr.metadata.document.JsonText;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.ModelReader;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads unsaved definitions against one version of a project. A fault is an InvalidInputException.
 */
public final class Drafts {
  private final Project project;
  private final ReaderContext context;

  Drafts(Project project, ReaderContext context) {
    this.project = project;
    this.context = context;
  }

  /** The name of the model that a cube_desc refers to, if that much of it can be read. */
  public static Optional<String> modelNameIn(String cubeDesc) {
    return JsonText.parse(cubeDesc, new Findings("", false))
        .flatMap(root -> CubeReader.modelNode(root).text());
  }

  public Model model(String modelDesc) {
    Model model =
        read(
            "model_desc",
            modelDesc,
            root -> ModelReader.read(root, this::table, context.compiler()));
    if (!model.filter().isEmpty()) {
      context.filterCheck().check(model);
    }
    return model;
  }

  /** {@code unsaved} stands in for any model of the project that has its name. */
  public CubeDraft cube(String cubeDesc, @Nullable Model unsaved) {
    CubeReader reader =
        new CubeReader(project.name(), project.settings(), context.overrides(), context.compiler());
    return read(
        "cube_desc",
        cubeDesc,
        root ->
            reader
                .draft(root, modelOf(CubeReader.modelNode(root), unsaved))
                .map(draft -> CubeReader.keepsAllColumns(root) ? keepingAll(draft) : draft));
  }

  private CubeDraft keepingAll(CubeDraft draft) {
    DeclaredCube cube = PublishedColumns.keepAll(draft.cube(), project.published());
    return new CubeDraft(cube, draft.rules(), draft.tooMany());
  }

  private Optional<Model> modelOf(Node node, @Nullable Model unsaved) {
    String name = node.text().orElse(null);
    if (name == null) {
      return Optional.empty();
    }
    Model model =
        unsaved != null && unsaved.name().equalsIgnoreCase(name)
            ? unsaved
            : project.models().get(name);
    if (model == null) {
      node.error(
          "The project '%s' has no model '%s'.%s Apply it first, or give its file too.",
          project.name(), name, node.suggest(name, project.models().keySet()));
    }
    return Optional.ofNullable(model);
  }

  private Optional<Table> table(TableName name, Node node) {
    Table table = project.tables().get(name.toString());
    if (table == null) {
      node.error(
          "The project '%s' has no table %s.%s Load or import it first.",
          project.name(), name, node.suggest(name.toString(), project.tables().keySet()));
    }
    return Optional.ofNullable(table);
  }

  private static <T> T read(String kind, String text, Function<Node, Optional<T>> reader) {
    Findings findings = new Findings(kind, true);
    Optional<T> read = JsonText.parse(text, findings).flatMap(reader);
    if (!findings.errors().isEmpty()) {
      throw new InvalidInputException(
          "The definition is not valid:\n  " + String.join("\n  ", findings.errors()));
    }
    return read.orElseThrow();
  }
}
