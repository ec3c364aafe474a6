package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import io.javalin.http.Context;
import io.kylinmr.api.CubeRequests.CancelJobsBody;
import io.kylinmr.api.JobResponse;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.Redactor;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.job.Job;
import io.kylinmr.job.Scheduler;
import io.kylinmr.job.Status;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.service.home.ServerSettings;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Lists and steers jobs. */
public record JobRoutes(Catalog catalog, CubeRepository cubes, Scheduler jobs, Settings settings)
    implements Routes {
  private static final int WEEK_FILTER = 2;

  @Override
  public void addTo(Api api) {

    api.get("/jobs", Access.ANY_USER, "Lists the jobs of the projects that the caller may operate")
        .parameters(
            Parameter.text("cubeName", "Part of the cube's name"),
            Parameter.text("projectName", "Only this project's"),
            Parameter.text(
                "status",
                "Repeatable: 1 pending, 2 running, 4 finished, 8 error, 16 discarded, 32 paused"),
            Parameter.number(
                "timeFilter", "0 today, 1 day, 2 week (default), 3 month, 4 year, 5 all"),
            Parameter.LIMIT,
            Parameter.OFFSET)
        .answer(this::list);
    api.get("/jobs/{id}", Access.operate(Target.JOB), "Gives a job and its steps")
        .answer(request -> json(jobs.get(request.pathParam("id"))));
    api.put("/jobs/{id}/resume", Access.operate(Target.JOB), "Resumes a job")
        .answer(request -> json(jobs.resume(request.pathParam("id"))));
    api.put("/jobs/{id}/pause", Access.operate(Target.JOB), "Pauses a job")
        .answer(request -> json(jobs.pause(request.pathParam("id"))));
    api.delete("/jobs/{id}/drop", Access.operate(Target.JOB), "Deletes an ended job's record")
        .answer(request -> json(jobs.drop(request.pathParam("id"))));
    api.put(
            "/jobs/{id}/steps/{step}/rollback",
            Access.operate(Target.JOB),
            "Makes a step and all later ones pending")
        .answer(this::rollback);
    api.put("/jobs/{id}/cancel", Access.operate(Target.JOB), "Discards a job")
        .answer(request -> json(jobs.cancel(request.pathParam("id"))));
    api.put(
            "/cubes/{cube}/cancel_jobs",
            Access.operate(Target.CUBE),
            "Discards several jobs of a cube, and lists those that had not finished first")
        .largeBody()
        .answer(CancelJobsBody.class, this::cancelAll);
    api.get("/jobs/{id}/steps/{step}/output", Access.operate(Target.JOB), "Gives a step's log")
        .answer(this::output);
  }

  private List<JsonNode> list(Context request) throws IOException {
    QueryString query = new QueryString(request);
    List<Integer> statuses = query.numbers("status");
    ZonedDateTime now = ZonedDateTime.now(settings.get(ServerSettings.TIME_ZONE));
    long since = since(query.number("timeFilter", WEEK_FILTER), now);
    List<Job> page =
        query.page(
            jobs.list().stream()
                .filter(job -> Api.caller(request).may(Role.OPERATE, job.request().project()))
                .filter(job -> query.contains("cubeName", job.request().subject()))
                .filter(job -> query.matches("projectName", job.request().project()))
                .filter(job -> statuses.isEmpty() || statuses.contains(codeOf(job.status())))
                .filter(job -> JobJson.lastModified(job) >= since));
    List<JsonNode> all = new ArrayList<>();
    for (Job job : page) {
      String project = job.request().project();
      Redactor redactor = catalog.redactor(project, Api.caller(request).audienceIn(project));
      all.add(Redaction.of(redactor, Api.tree(json(job))));
    }
    return all;
  }

  private List<JobResponse> cancelAll(Context request, CancelJobsBody body)
      throws IOException, InterruptedException {
    DeclaredCube cube = catalog.cube(request.pathParam("cube"));
    Set<String> ids = new LinkedHashSet<>();
    if (body.jobs() == null) {
      jobs.unfinished(JobJson.isOf(cube)).forEach(job -> ids.add(job.id()));
    } else {
      body.jobs().forEach(id -> ids.add(Api.required(id, "each of jobs")));
    }
    for (String id : ids) {
      if (jobs.find(id).map(Job::request).filter(JobJson.isOf(cube)).isEmpty()) {
        throw new NotFoundException(
            "Cube '%s' has no job '%s'. No job was cancelled."
                .formatted(cube.definition().name(), id));
      }
    }
    List<JobResponse> cancelled = new ArrayList<>();
    // Until it has stopped, a job may queue the next of its series. A stopped step forgets that.
    for (List<String> round = List.copyOf(ids); !round.isEmpty(); ) {
      List<String> queued = new ArrayList<>(queuedBy(round));
      for (Job job : jobs.cancelAll(round)) {
        cancelled.add(json(job));
      }
      queued.addAll(queuedBy(round));
      round = queued.stream().filter(id -> jobs.ifReadable(id).isPresent() && ids.add(id)).toList();
    }
    return cancelled;
  }

  private List<String> queuedBy(List<String> ids) {
    return ids.stream()
        .flatMap(id -> jobs.ifReadable(id).flatMap(JobJson::nextOf).stream())
        .toList();
  }

  static long since(int timeFilter, ZonedDateTime now) {
    ZonedDateTime since =
        switch (timeFilter) {
          case 0 -> now.truncatedTo(ChronoUnit.DAYS);
          case 1 -> now.minusDays(1);
          case 2 -> now.minusWeeks(1);
          case 3 -> now.minusMonths(1);
          case 4 -> now.minusYears(1);
          case 5 -> now.withYear(0);
          default ->
              throw new InvalidInputException(
                  "timeFilter must be from 0 (today) to 5 (all), not %s.".formatted(timeFilter));
        };
    return since.toInstant().toEpochMilli();
  }

  private static int codeOf(Status status) {
    return switch (status) {
      case PENDING -> 1;
      case RUNNING -> 2;
      case FINISHED -> 4;
      case ERROR -> 8;
      case DISCARDED -> 16;
      case STOPPED -> 32;
    };
  }

  private JobResponse rollback(Context request) throws IOException {
    Job job = jobs.get(request.pathParam("id"));
    return json(jobs.rollback(job.id(), indexOf(job, request.pathParam("step"))));
  }

  private JsonNode output(Context request) throws IOException {
    Job job = jobs.get(request.pathParam("id"));
    String stepId = request.pathParam("step");
    return Api.object()
        .put("jobId", job.id())
        .put("stepId", stepId)
        .put("cmd_output", String.join("\n", job.steps().get(indexOf(job, stepId)).output()));
  }

  private static int indexOf(Job job, String stepId) {
    return IntStream.range(0, job.steps().size())
        .filter(step -> JobJson.stepId(job, step).equals(stepId))
        .findFirst()
        .orElseThrow(
            () ->
                new NotFoundException(
                    "Job %s has no step '%s'. The job lists its steps' ids."
                        .formatted(job.id(), stepId)));
  }

  private JobResponse json(Job job) throws IOException {
    return JobJson.job(job, cubes);
  }
}
