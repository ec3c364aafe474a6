package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Splitter;
import io.javalin.http.Context;
import io.kylinmr.catalog.ApplyResult;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.service.security.DefinitionRights;
import io.kylinmr.spi.source.SourceSql;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Judges a definition while someone writes it. A fault in it is an answer, not a refusal. */
public record DraftRoutes(Catalog catalog, SourceSql sourceSql) implements Routes {
  private record DraftBody(@Nullable String project, @Nullable String text) {}

  private static final String FILE = "draft";
  private static final Pattern FINDING =
      Pattern.compile(FILE + ": (?:([a-z_]+(?:[.\\[]\\S*)?): )?(.*)", Pattern.DOTALL);

  @Override
  public void addTo(Api api) {
    api.post(
            "/definitions/check",
            Access.admin(Target.PROJECT_FIELD),
            "Lists a definition's problems by field, and saves nothing")
        .largeBody()
        .answer(DraftBody.class, this::check);
  }

  private JsonNode check(Context request, DraftBody body) throws IOException {
    String project = Api.project(request);
    List<DefinitionFile> files =
        List.of(new DefinitionFile(FILE, Api.required(body.text(), "text")));
    ObjectNode json = Api.object();
    ApplyResult result;
    try {
      result = catalog.apply(files, project, true, new DefinitionRights(Api.caller(request)));
    } catch (InvalidInputException | ConflictException e) {
      json.putArray("notes");
      return json.set("problems", findings(problemsIn(String.valueOf(e.getMessage()))));
    }
    json.putArray("problems");
    json.set("notes", findings(result.notes()));
    for (ApplyResult.Item item : result.items()) {
      json.put("outcome", item.outcome().name().toLowerCase(Locale.ROOT));
      if (item.kind() == DefinitionKind.CUBE_DESC) {
        catalog.cubesAfter(files, project).stream()
            .map(DeclaredCube::definition)
            .filter(cube -> cube.name().equalsIgnoreCase(item.name()))
            .forEach(
                cube ->
                    json.put("cuboid_count", cube.cuboids().parents().size() + 1)
                        .put("sql", sourceSql.select(cube)));
      }
    }
    return json;
  }

  /** A refusal is one problem, or a heading with the problems indented below it. */
  private static List<String> problemsIn(String refusal) {
    List<String> parts = Splitter.on("\n  ").splitToList(refusal);
    return parts.size() == 1 ? parts : parts.subList(1, parts.size());
  }

  private static JsonNode findings(List<String> texts) {
    return Api.array(texts.stream().map(DraftRoutes::finding));
  }

  private static JsonNode finding(String text) {
    Matcher own = FINDING.matcher(text);
    return own.matches()
        ? Api.object().put("field", own.group(1)).put("message", own.group(2))
        : Api.object().putNull("field").put("message", text);
  }
}
