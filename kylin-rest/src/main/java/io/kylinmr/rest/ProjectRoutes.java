package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.javalin.http.Context;
import io.kylinmr.advisor.log.QueryLog;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.service.security.Caller;
import io.kylinmr.service.security.Users;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Projects, with the names of what is in them. */
public record ProjectRoutes(Catalog catalog, Users users, QueryLog queryLog) implements Routes {
  private static final String DEFAULTS =
      """
      {"description": "", "owner": "ADMIN", "status": "ENABLED", "ext_filters": [],
       "override_kylin_properties": {}}
      """;

  private record CreateBody(@Nullable String projectDescData) {}

  private record UpdateBody(@Nullable String formerProjectName, @Nullable String projectDescData) {}

  @Override
  public void addTo(Api api) {
    for (String path : List.of("/projects", "/projects/readable")) {
      api.get(path, Access.ANY_USER, "Lists projects")
          .parameters(Parameter.LIMIT, Parameter.OFFSET)
          .answer(this::list);
    }
    api.post("/projects", Access.SERVER_ADMIN, "Creates a project")
        .answer(CreateBody.class, (request, body) -> save(request, null, body.projectDescData()));
    api.put(
            "/projects",
            Access.admin(new Target(Target.Kind.PROJECT, Target.Place.BODY, "formerProjectName")),
            "Updates a project")
        .answer(
            UpdateBody.class,
            (request, body) -> save(request, body.formerProjectName(), body.projectDescData()));
    api.delete("/projects/{project}", Access.SERVER_ADMIN, "Deletes an empty project")
        .answer(this::delete);
  }

  private List<JsonNode> list(Context request) throws IOException {
    List<JsonNode> projects = new ArrayList<>();
    for (String name :
        new QueryString(request)
            .page(catalog.projects().stream().filter(Api.caller(request)::sees))) {
      projects.add(json(name, Api.caller(request)));
    }
    return projects;
  }

  private JsonNode save(Context request, @Nullable String name, @Nullable String text)
      throws IOException {
    OneDefinition project =
        new OneDefinition(DefinitionKind.PROJECT, name, Api.required(text, "projectDescData"));
    return json(project.save(catalog, name, request).items().get(0).project(), Api.caller(request));
  }

  private JsonNode delete(Context request) throws IOException {
    String name = request.pathParam("project");
    catalog.remove(name, DefinitionKind.PROJECT, List.of(name));
    users.revokeAll(name);
    queryLog.forget(name);
    return MissingNode.getInstance();
  }

  private JsonNode json(String name, Caller caller) throws IOException {
    ObjectNode project =
        WrittenJson.withDefaults(catalog.text(name, DefinitionKind.PROJECT, name), DEFAULTS);
    List<Table> tables = catalog.visibleTables(name, caller.audienceIn(name)).tables();
    project.set("tables", Api.tree(tables.stream().map(Table::name).toList()));
    if (!caller.seesCubes(name)) {
      project.putArray("models");
      project.putArray("realizations");
      return project;
    }
    project.set("models", Api.tree(catalog.models(name).stream().map(Model::name).toList()));
    return project.set(
        "realizations",
        Api.array(
            catalog.cubes(name).stream()
                .map(cube -> cube.definition().name())
                .map(
                    cube ->
                        Api.object()
                            .put("name", cube)
                            .put("type", "CUBE")
                            .put("realization", cube))));
  }
}
