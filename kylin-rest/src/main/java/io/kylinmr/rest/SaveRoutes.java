package io.kylinmr.rest;

import static io.kylinmr.catalog.DefinitionKind.CUBE_DESC;
import static io.kylinmr.catalog.DefinitionKind.MODEL_DESC;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.Context;
import io.kylinmr.catalog.ApplyResult;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionKind;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Creates and updates models and cubes by Kylin's bodies, which hold their JSON in a string. */
public record SaveRoutes(Catalog catalog) implements Routes {
  private record ModelBody(
      @Nullable String project, @Nullable String modelName, @Nullable String modelDescData) {}

  private record CubeBody(
      @Nullable String project, @Nullable String cubeName, @Nullable String cubeDescData) {}

  @Override
  public void addTo(Api api) {
    Access admin = Access.admin(Target.PROJECT_FIELD);
    api.post("/models", admin, "Creates a model").largeBody().answer(ModelBody.class, this::model);
    api.put("/models", admin, "Updates a model").largeBody().answer(ModelBody.class, this::model);
    api.post("/cubes", admin, "Creates a cube").largeBody().answer(CubeBody.class, this::cube);
    api.put("/cubes", admin, "Updates a cube").largeBody().answer(CubeBody.class, this::cube);
  }

  private JsonNode model(Context request, ModelBody body) throws IOException {
    String text = Api.required(body.modelDescData(), "modelDescData");
    return echo(body, "modelName", save(request, MODEL_DESC, body.modelName(), text));
  }

  private JsonNode cube(Context request, CubeBody body) throws IOException {
    String text = Api.required(body.cubeDescData(), "cubeDescData");
    return echo(body, "cubeName", save(request, CUBE_DESC, body.cubeName(), text));
  }

  private ApplyResult save(Context request, DefinitionKind kind, @Nullable String name, String text)
      throws IOException {
    String project = Api.project(request);
    // Applying would create a project that is only misspelt.
    catalog.text(project, DefinitionKind.PROJECT, project);
    return new OneDefinition(kind, name, text).save(catalog, project, request);
  }

  private JsonNode echo(Record body, String nameField, ApplyResult saved) throws IOException {
    ApplyResult.Item item = saved.items().get(0);
    String text = catalog.text(item.project(), item.kind(), item.name());
    return ((ObjectNode) Api.tree(body))
        .put(nameField, item.name())
        .put("uuid", Api.parse(text).path("uuid").textValue())
        .put("successful", true)
        .put("message", saved.notes().isEmpty() ? null : String.join("\n", saved.notes()));
  }
}
