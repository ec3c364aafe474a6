package io.kylinmr.rest;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import io.javalin.http.Context;
import io.kylinmr.api.BadMessagesResponse;
import io.kylinmr.api.CubeRequests.OffsetsBody;
import io.kylinmr.api.JobResponse;
import io.kylinmr.cube.stored.BadMessage;
import io.kylinmr.job.Job;
import io.kylinmr.job.JobSettings;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.build.Builds;
import io.kylinmr.service.build.Merges;
import io.kylinmr.service.cube.CubeAdmin;
import io.kylinmr.service.cube.Inspections;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Kylin's calls for cubes whose segments go by offsets, and their unreadable messages. */
public record OffsetRoutes(Builds builds, Merges merges, CubeAdmin admin, Inspections inspections)
    implements Routes {
  @Override
  public void addTo(Api api) {
    for (String path : List.of("/cubes/{cube}/build2", "/cubes/{cube}/rebuild2")) {
      api.put(
              path,
              Access.operate(Target.CUBE),
              "Starts a job that builds, refreshes or merges a stream's offsets")
          .answer(OffsetsBody.class, this::build);
    }
    api.put(
            "/cubes/{cube}/init_start_offsets",
            Access.admin(Target.CUBE),
            "Makes a stream's first segment start at the topic's present end")
        .answer(this::startAtLatest);
    // A message has fields that no model publishes, and no rule can be applied to it.
    api.get(
            "/cubes/{cube}/bad_messages",
            Access.admin(Target.CUBE),
            "Lists the messages of a stream that could not be read")
        .parameters(Parameter.LIMIT, Parameter.OFFSET)
        .answer(this::badMessages);
  }

  private JobResponse build(Context request, OffsetsBody body) throws IOException {
    String cube = request.pathParam("cube");
    builds.streams().checkIsStream(cube);
    String type = requireNonNullElse(body.buildType(), "BUILD").toUpperCase(Locale.ROOT);
    Map<Integer, Long> starts = requireNonNullElse(body.sourcePartitionOffsetStart(), Map.of());
    Map<Integer, Long> ends = requireNonNullElse(body.sourcePartitionOffsetEnd(), Map.of());
    // To Kylin's clients, a build from 0 means "continue".
    boolean continues = type.equals("BUILD") && body.sourceOffsetStart() == 0 && starts.isEmpty();
    Map<String, String> settings = new HashMap<>(Api.settings(body.settings()));
    if (body.priorityOffset() != 0) {
      settings.put(JobSettings.PRIORITY.key(), Integer.toString(body.priorityOffset()));
    }
    BuildRequest build =
        new BuildRequest(
            cube,
            continues ? null : Long.toString(body.sourceOffsetStart()),
            body.sourceOffsetEnd() == null ? null : body.sourceOffsetEnd().toString(),
            body.force(),
            settings,
            Api.caller(request).name());
    Job job =
        switch (type) {
          case "BUILD" -> builds.streams().submit(build, starts, ends);
          case "REFRESH" -> builds.refresh(build);
          case "MERGE" -> merges.submit(build);
          default ->
              throw new InvalidInputException(
                  "buildType is '%s'. Use BUILD, REFRESH or MERGE.".formatted(body.buildType()));
        };
    return JobJson.job(job, admin.cubes());
  }

  private JsonNode startAtLatest(Context request) throws IOException {
    String cube = request.pathParam("cube");
    TopicOffsets latest = builds.streams().bounds(cube).latest();
    admin.startAt(cube, latest);
    return Api.object().put("result", "success").put("offsets", latest.toString());
  }

  private BadMessagesResponse badMessages(Context request) throws IOException {
    builds.streams().checkIsStream(request.pathParam("cube"));
    long count = 0;
    List<BadMessagesResponse.Message> kept = new ArrayList<>();
    for (Inspections.Finding<List<BadMessage>> found :
        Lists.reverse(inspections.badMessages(request.pathParam("cube")))) {
      count += found.segment().messages().bad();
      for (BadMessage bad : found.found()) {
        kept.add(
            new BadMessagesResponse.Message(
                found.segment().name(),
                bad.partition(),
                bad.offset(),
                bad.reason(),
                bad.excerpt()));
      }
    }
    return new BadMessagesResponse(count, new QueryString(request).page(kept.stream()));
  }
}
