package io.kylinmr.rest;

import io.javalin.http.Context;
import io.kylinmr.api.CubeRequests.BuildBody;
import io.kylinmr.api.CubeRequests.LookupBody;
import io.kylinmr.api.CubeRequests.RangeBody;
import io.kylinmr.api.CubeRequests.SampleBody;
import io.kylinmr.api.CubeRequests.StaleBody;
import io.kylinmr.api.DryRunResponse;
import io.kylinmr.api.JobResponse;
import io.kylinmr.build.SegmentBuild;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.job.Job;
import io.kylinmr.job.JobSettings;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.build.Builds;
import io.kylinmr.service.build.LateRows;
import io.kylinmr.service.build.Merges;
import io.kylinmr.service.build.Optimizations;
import io.kylinmr.service.cube.Consequences;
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
    Catalog catalog,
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
          .parameters(DryRun.PARAMETER)
          .answer(BuildBody.class, this::build);
    }
    api.put("/cubes/{cube}/backfill", operate, "Starts a job for each missing piece of a range")
        .parameters(DryRun.PARAMETER)
        .answer(
            RangeBody.class,
            (request, body) ->
                answer(
                    request,
                    builds.backfill(ask(request, body), Api.required(body.every(), "every"))));
    api.put("/cubes/{cube}/holes", operate, "Starts a job for each gap between segments")
        .parameters(DryRun.PARAMETER)
        .answer(
            RangeBody.class,
            (request, body) -> answer(request, builds.fillHoles(ask(request, body))));
    api.put("/cubes/{cube}/refresh_stale", operate, "Starts a job for each stale segment")
        .parameters(DryRun.PARAMETER)
        .answer(StaleBody.class, this::refreshStale);
    api.put(
            "/cubes/{cube}/refresh_lookup",
            operate,
            "Starts a job that takes new snapshots of the lookups")
        .parameters(DryRun.PARAMETER)
        .answer(LookupBody.class, this::refreshLookup);
    api.put("/cubes/{cube}/automerge", operate, "Starts the merge that is due, if one is")
        .answer(request -> json(merges.autoMerge(request.pathParam("cube"))));
    api.put("/cubes/{cube}/optimize", operate, "Starts to bring segments up to date, one by one")
        .parameters(DryRun.PARAMETER)
        .answer(RangeBody.class, this::optimize);
    api.post("/sample", Access.SERVER_ADMIN, "Creates the example and starts its build")
        .answer(SampleBody.class, this::sample);
  }

  private @Nullable Object build(Context request, BuildBody body)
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
      case "BUILD" ->
          answer(
              request, body.ifNeeded() ? buildIfNeeded(build) : Optional.of(builds.submit(build)));
      case "REFRESH" -> answer(request, Optional.of(builds.refresh(build)));
      case "MERGE" -> answer(request, Optional.of(merges.submit(build)));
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

  private Object refreshStale(Context request, StaleBody body)
      throws IOException, InterruptedException {
    RangeBody anyRange = new RangeBody(null, null, null, body.force(), body.settings());
    return answer(request, staleness.refresh(ask(request, anyRange), body.factsOnly()));
  }

  private @Nullable Object refreshLookup(Context request, LookupBody body) throws IOException {
    RangeBody noRange = new RangeBody(null, null, null, false, body.settings());
    return answer(
        request,
        Optional.of(staleness.refreshLookup(ask(request, noRange), body.lookupTableName())));
  }

  private BuildRequest ask(Context request, RangeBody body) {
    return new BuildRequest(
        request.pathParam("cube"),
        body.start(),
        body.end(),
        body.force(),
        Api.settings(body.settings()),
        Api.caller(request).name(),
        DryRun.isAsked(request));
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

  /** Each job queues the next, so a dry run must tell of more than the first. */
  private @Nullable Object optimize(Context request, RangeBody body) throws IOException {
    BuildRequest range = ask(request, body);
    Optional<Job> first = optimizations.submit(range);
    return range.dryRun()
        ? dryRun(
            request,
            Operation.Kind.OPTIMIZE,
            optimizations.outdated(range).stream().map(Segment::extent).toList())
        : json(first);
  }

  private @Nullable Object answer(Context request, Optional<Job> job) throws IOException {
    return DryRun.isAsked(request) ? answer(request, job.stream().toList()) : json(job);
  }

  private Object answer(Context request, List<Job> jobs) throws IOException {
    if (!DryRun.isAsked(request)) {
      return json(jobs);
    }
    // A request also answers with the earlier jobs that it waits for.
    Cube cube = cubes.get(request.pathParam("cube"));
    List<SegmentBuild> fresh =
        jobs.stream()
            .map(job -> SegmentBuild.from(job.request()))
            .filter(build -> cube.segment(build.segmentId()).isEmpty())
            .toList();
    return dryRun(
        request,
        fresh.isEmpty() ? Operation.Kind.BUILD : fresh.get(0).kind(),
        fresh.stream().map(SegmentBuild::extent).toList());
  }

  private DryRunResponse dryRun(Context request, Operation.Kind kind, List<Extent> jobs)
      throws IOException {
    String cube = request.pathParam("cube");
    return DryRun.json(Consequences.ofJobs(catalog.cube(cube), cubes.get(cube), kind, jobs));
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
