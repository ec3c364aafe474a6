package io.kylinmr.rest;

import io.javalin.http.Context;
import io.kylinmr.api.CubeRequests.BuildBody;
import io.kylinmr.api.CubeRequests.LookupBody;
import io.kylinmr.api.CubeRequests.RangeBody;
import io.kylinmr.api.CubeRequests.SampleBody;
import io.kylinmr.api.CubeRequests.StaleBody;
import io.kylinmr.api.JobResponse;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.job.Job;
import io.kylinmr.job.JobSettings;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.build.Builds;
import io.kylinmr.service.build.LateRows;
import io.kylinmr.service.build.Merges;
import io.kylinmr.service.build.Optimizations;
import io.kylinmr.service.home.KnownSettings;
import io.kylinmr.service.sample.SampleProject;
import io.kylinmr.service.staleness.Staleness;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Starts the jobs that make segments. */
public record BuildRoutes(
    CubeRepository cubes,
    Merges merges,
    Optimizations optimizations,
    Staleness staleness,
    Builds builds,
    LateRows lateRows,
    SampleProject sample,
    KnownSettings knownSettings,
    Path examples)
    implements Routes {

  @Override
  public void addTo(Api api) {
    Access operate = Access.operate(Target.CUBE);
    for (String path : List.of("/cubes/{cube}/build", "/cubes/{cube}/rebuild")) {
      api.put(path, operate, "Starts a job that builds, refreshes or merges segments")
          .answer(BuildBody.class, this::build);
    }
    api.put("/cubes/{cube}/backfill", operate, "Starts a job for each missing piece of a range")
        .answer(
            RangeBody.class,
            (request, body) ->
                json(builds.backfill(ask(request, body), Api.required(body.every(), "every"))));
    api.put("/cubes/{cube}/holes", operate, "Starts a job for each gap between segments")
        .answer(RangeBody.class, (request, body) -> json(builds.fillHoles(ask(request, body))));
    api.put("/cubes/{cube}/refresh_stale", operate, "Starts a job for each stale segment")
        .answer(StaleBody.class, this::refreshStale);
    api.put(
            "/cubes/{cube}/refresh_lookup",
            operate,
            "Starts a job that takes new snapshots of the lookups")
        .answer(LookupBody.class, this::refreshLookup);
    api.put("/cubes/{cube}/automerge", operate, "Starts the merge that is due, if one is")
        .answer(request -> json(merges.autoMerge(request.pathParam("cube"))));
    api.put("/cubes/{cube}/optimize", operate, "Starts to bring segments up to date, one by one")
        .answer(RangeBody.class, (request, body) -> json(optimizations.submit(ask(request, body))));
    api.post("/sample", Access.SERVER_ADMIN, "Creates the example and starts its build")
        .answer(SampleBody.class, this::sample);
  }

  private @Nullable JobResponse build(Context request, BuildBody body)
      throws IOException, InterruptedException {
    String type = Objects.requireNonNullElse(body.buildType(), "BUILD").toUpperCase(Locale.ROOT);
    // To Kylin's clients, a build from 0 means "continue".
    boolean continues = type.equals("BUILD") && Objects.equals(body.startTime(), 0L);
    // Kylin's FULL_BUILD segment ends at Long.MAX_VALUE, which means no end.
    boolean endless = !type.equals("BUILD") && Objects.equals(body.endTime(), Long.MAX_VALUE);
    BuildRequest build =
        ask(
            request,
            new RangeBody(
                either(request, "start", body.start(), continues ? null : body.startTime()),
                either(request, "end", body.end(), endless ? null : body.endTime()),
                null,
                body.force() || body.forceMergeEmptySegment(),
                settingsOf(body)));
    return switch (type) {
      case "BUILD" -> body.ifNeeded() ? json(buildIfNeeded(build)) : json(builds.submit(build));
      case "REFRESH" -> json(builds.refresh(build));
      case "MERGE" -> json(merges.submit(build));
      default ->
          throw new InvalidInputException(
              "buildType is '%s'. Use BUILD, REFRESH or MERGE.".formatted(body.buildType()));
    };
  }

  private Optional<Job> buildIfNeeded(BuildRequest build) throws IOException, InterruptedException {
    Optional<Job> job = builds.submitIfNeeded(build);
    return job.isPresent() ? job : lateRows.submit(build);
  }

  private static Map<String, String> settingsOf(BuildBody body) {
    Map<String, String> settings = new HashMap<>(Api.settings(body.settings()));
    if (body.priorityOffset() != 0) {
      settings.put(JobSettings.PRIORITY.key(), Integer.toString(body.priorityOffset()));
    }
    return settings;
  }

  private List<JobResponse> refreshStale(Context request, StaleBody body)
      throws IOException, InterruptedException {
    RangeBody anyRange = new RangeBody(null, null, null, body.force(), body.settings());
    return json(staleness.refresh(ask(request, anyRange), body.factsOnly()));
  }

  private JobResponse refreshLookup(Context request, LookupBody body) throws IOException {
    RangeBody noRange = new RangeBody(null, null, null, false, body.settings());
    return json(staleness.refreshLookup(ask(request, noRange), body.lookupTableName()));
  }

  private BuildRequest ask(Context request, RangeBody body) {
    return new BuildRequest(
        request.pathParam("cube"),
        body.start(),
        body.end(),
        body.force(),
        Api.settings(body.settings()),
        Api.caller(request).name());
  }

  private @Nullable String either(
      Context request, String field, @Nullable String text, @Nullable Long millis)
      throws IOException {
    if (text != null && millis != null) {
      throw new InvalidInputException(
          "The request has both %s and %sTime. Keep one.".formatted(field, field));
    }
    return millis == null
        ? text
        : Long.toString(builds.truncateLikeKylin(request.pathParam("cube"), millis));
  }

  private JobResponse sample(Context request, SampleBody body)
      throws IOException, InterruptedException {
    Map<String, String> settings = knownSettings.checkedForJob(Api.settings(body.settings()));
    return json(sample.build(examples, settings, Api.caller(request).name()));
  }

  private JobResponse json(Job job) throws IOException {
    return JobJson.job(job, cubes);
  }

  private @Nullable JobResponse json(Optional<Job> job) throws IOException {
    return job.isPresent() ? json(job.get()) : null;
  }

  private List<JobResponse> json(List<Job> jobs) throws IOException {
    List<JobResponse> all = new ArrayList<>();
    for (Job job : jobs) {
      all.add(json(job));
    }
    return all;
  }
}
