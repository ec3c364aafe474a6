package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.Context;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Models, in Kylin's full shape. */
public record ModelRoutes(Catalog catalog) implements Routes {
  private static final String DEFAULTS =
      """
      {"description": "", "is_draft": false, "capacity": "MEDIUM", "filter_condition": "",
       "metrics": [], "partition_desc": {}}
      """;
  private static final String PARTITION_DEFAULTS =
      """
      {"partition_date_column": null, "partition_time_column": null, "partition_date_start": 0,
       "partition_date_format": "yyyy-MM-dd", "partition_time_format": "HH:mm:ss",
       "partition_type": "APPEND"}
      """;

  private record Found(String project, Model model) {}

  @Override
  public void addTo(Api api) {
    api.get("/models", Access.ANY_USER, "Lists models")
        .parameters(
            Parameter.text("modelName", "Only the models of this name"),
            Parameter.text("projectName", "Only this project's"),
            Parameter.LIMIT,
            Parameter.OFFSET)
        .answer(this::list);
    api.get("/model/{model}", Access.query(Target.MODEL), "Gives a model").answer(this::one);
    api.delete("/models/{model}", Access.admin(Target.MODEL), "Deletes a model that has no cube")
        .answer(this::delete);
  }

  private List<JsonNode> list(Context request) throws IOException {
    QueryString query = new QueryString(request);
    List<Found> all = new ArrayList<>();
    for (String project : catalog.projects()) {
      if (Api.caller(request).seesCubes(project) && query.matches("projectName", project)) {
        catalog.models(project).forEach(model -> all.add(new Found(project, model)));
      }
    }
    List<JsonNode> models = new ArrayList<>();
    for (Found found :
        query.page(all.stream().filter(it -> query.matches("modelName", it.model().name())))) {
      models.add(json(found.project(), found.model()));
    }
    return models;
  }

  private JsonNode one(Context request) throws IOException {
    String project = Api.project(request);
    String name = request.pathParam("model");
    return json(
        project,
        catalog.models(project).stream()
            .filter(model -> model.name().equalsIgnoreCase(name))
            .findFirst()
            .orElseThrow(() -> new NotFoundException("The model '" + name + "' was deleted.")));
  }

  private JsonNode delete(Context request) throws IOException {
    catalog.remove(
        Api.project(request), DefinitionKind.MODEL_DESC, List.of(request.pathParam("model")));
    return MissingNode.getInstance();
  }

  private JsonNode json(String project, Model model) throws IOException {
    ObjectNode json =
        WrittenJson.withDefaults(
            catalog.text(project, DefinitionKind.MODEL_DESC, model.name()), DEFAULTS);
    json.put("project", project)
        .put("projectName", project)
        .put("fact_table", model.fact().name().toString())
        .put("fact_table_alias", model.factAlias())
        .remove("join_tables");
    json.set("lookups", Api.array(model.joins().stream().map(ModelRoutes::lookup)));
    if (!json.path("metrics").isEmpty()) {
      // The model lists some columns, so listing all of them here would publish the others.
      WrittenJson.fill(json, "{\"dimensions\": []}");
    } else if (!json.hasNonNull("dimensions")) {
      json.set(
          "dimensions",
          Api.array(
              Stream.concat(Stream.of(model.factAlias()), model.joins().stream().map(Join::alias))
                  .map(alias -> allColumns(model, alias))));
    }
    WrittenJson.fill(json.withObjectProperty("partition_desc"), PARTITION_DEFAULTS);
    return json;
  }

  private static JsonNode lookup(Join join) {
    ObjectNode json =
        Api.object()
            .put("table", join.table().name().toString())
            .put("kind", join.kind().name())
            .put("alias", join.alias());
    ObjectNode keys =
        json.putObject("join").put("type", join.type().name().toLowerCase(Locale.ROOT));
    keys.set("primary_key", Api.tree(join.primaryKey().stream().map(ColumnRef::toString).toList()));
    keys.set("foreign_key", Api.tree(join.foreignKey().stream().map(ColumnRef::toString).toList()));
    return json;
  }

  private static JsonNode allColumns(Model model, String alias) {
    return Api.object()
        .put("table", alias)
        .set(
            "columns",
            Api.tree(
                model.columns().stream()
                    .filter(it -> it.alias().equals(alias))
                    .map(ColumnRef::name)
                    .toList()));
  }
}
