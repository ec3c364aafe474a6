package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import io.javalin.http.Context;
import io.kylinmr.api.AdviceResponse;
import io.kylinmr.api.DesignRequests.DraftBody;
import io.kylinmr.api.DesignRequests.SqlBody;
import io.kylinmr.api.DesignResponse;
import io.kylinmr.api.EstimateResponse;
import io.kylinmr.catalog.Audience;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.service.design.Designs;
import io.kylinmr.service.design.ModelTrials;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Estimates and advice. They make Hive scan the source, so they need the role that builds do. */
public record DesignRoutes(Designs designs) implements Routes {
  private record CubeBody(
      @Nullable String start,
      @Nullable String end,
      boolean reuse,
      @Nullable Long budget,
      @Nullable List<String> only) {}

  private record ModelBody(
      @Nullable String project, @Nullable String modelDescData, boolean reuse) {}

  private record JoinBody(
      @Nullable String project,
      @Nullable String modelDescData,
      @Nullable String table,
      boolean reuse) {}

  @Override
  public void addTo(Api api) {
    Access ofCube = Access.operate(Target.CUBE);
    // A draft can count rows by any filter, which reveals data that no cube holds.
    Access ofProject = Access.admin(Target.PROJECT_FIELD);
    api.post("/cubes/{cube}/estimate", ofCube, "Estimates a cube's size from a sample")
        .answer(
            CubeBody.class,
            (request, body) -> estimate(designs.saved(request.pathParam("cube")), body));
    api.post("/cubes/{cube}/advise", ofCube, "Proposes changes to a cube")
        .answer(
            CubeBody.class,
            (request, body) ->
                advise(designs.saved(request.pathParam("cube")), Api.audience(request), body));
    api.post("/design/cuboids", ofProject, "Counts the cuboids of an unsaved cube")
        .largeBody()
        .answer(DraftBody.class, (request, body) -> AdviceJson.cuboids(draft(body).draft()));
    api.post("/design/estimate", ofProject, "Estimates the size of an unsaved cube")
        .largeBody()
        .answer(DraftBody.class, (request, body) -> estimate(draft(body), optionsOf(body)));
    api.post("/design/advise", ofProject, "Proposes changes to an unsaved cube")
        .largeBody()
        .answer(
            DraftBody.class,
            (request, body) -> advise(draft(body), Audience.ADMINS, optionsOf(body)));
    api.post("/design/full", ofProject, "Spells out an unsaved cube's short forms and defaults")
        .largeBody()
        .verbatim()
        .answer(DraftBody.class, (request, body) -> inFull(draft(body)));
    api.post(
            "/design/trial",
            ofProject,
            "Tries an unsaved model's joins, filter and computed columns on sampled rows")
        .largeBody()
        .answer(ModelBody.class, this::trial);
    api.post("/design/join_key", ofProject, "Guesses the key by which a model would join a table")
        .largeBody()
        .answer(JoinBody.class, this::joinKey);
    api.post("/design/from_sql", ofProject, "Designs models and cubes that answer some queries")
        .answer(SqlBody.class, this::fromSql);
  }

  /** Only a server admin gets here without a project. */
  private Designs.Subject draft(DraftBody body) throws IOException {
    return designs.draft(
        body.project(), Api.required(body.cubeDescData(), "cubeDescData"), body.modelDescData());
  }

  private static JsonNode inFull(Designs.Subject subject) {
    return CubeDescJson.of(subject.draft().cube(), subject.text());
  }

  private JsonNode trial(Context request, ModelBody body) throws IOException, InterruptedException {
    return Api.array(
        trials(request, body.modelDescData(), body.reuse()).tryOut().stream()
            .map(
                found ->
                    Api.object()
                        .put("part", found.part().name().toLowerCase(Locale.ROOT))
                        .put("name", found.name())
                        .put("verdict", found.verdict().name().toLowerCase(Locale.ROOT))
                        .put("message", found.message())));
  }

  private JsonNode joinKey(Context request, JoinBody body)
      throws IOException, InterruptedException {
    TableName table = TableName.parse(Api.required(body.table(), "table"));
    return Api.array(
        trials(request, body.modelDescData(), body.reuse()).guessKey(table).stream()
            .map(
                pair ->
                    Api.object()
                        .put("foreign_key", pair.foreign().toString())
                        .put("primary_key", pair.primary())));
  }

  private ModelTrials trials(Context request, @Nullable String modelDesc, boolean reuse) {
    return new ModelTrials(
        designs, Api.project(request), Api.required(modelDesc, "modelDescData"), reuse);
  }

  private EstimateResponse estimate(Designs.Subject subject, CubeBody body)
      throws IOException, InterruptedException {
    return AdviceJson.estimate(subject.name(), designs.estimate(subject, scopeOf(body)));
  }

  private AdviceResponse advise(Designs.Subject subject, Audience audience, CubeBody body)
      throws IOException, InterruptedException {
    List<String> only = body.only() == null ? null : texts(body.only(), "only");
    return AdviceJson.advice(
        subject.draft().cube().project(),
        designs.advise(subject, audience, scopeOf(body), budget(body.budget()), only));
  }

  private DesignResponse fromSql(Context request, SqlBody body)
      throws IOException, InterruptedException {
    return AdviceJson.designed(
        designs.fromSql(
            Api.project(request),
            texts(body.queries(), "queries"),
            body.name(),
            budget(body.budget())));
  }

  private static CubeBody optionsOf(DraftBody body) {
    return new CubeBody(body.start(), body.end(), body.reuse(), body.budget(), body.only());
  }

  private static Designs.Scope scopeOf(CubeBody body) {
    return new Designs.Scope(body.start(), body.end(), body.reuse());
  }

  private static List<String> texts(@Nullable List<String> texts, String field) {
    return Api.required(texts, field).stream()
        .map(text -> Api.required(text, "each of " + field))
        .toList();
  }

  private static @Nullable Long budget(@Nullable Long bytes) {
    if (bytes != null && bytes <= 0) {
      throw new InvalidInputException(
          "The budget is %d, but must be a number of bytes above 0.".formatted(bytes));
    }
    return bytes;
  }
}
