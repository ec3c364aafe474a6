package io.kylinmr.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.build.SegmentBuild;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.job.JobPlan;
import io.kylinmr.job.JobPlanner;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.Scheduler;
import io.kylinmr.job.Step;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A server that starts neither Hive nor HBase. Each project has a table, a model, a cube and a job,
 * whose names begin with the project's.
 */
final class TwoProjects extends TestServer {
  static final String SECRET = "secret";
  static final String OTHER = "other";

  /**
   * The users may_query, may_operate and may_admin have that role in SECRET; outsider is OTHER's
   * admin.
   */
  TwoProjects(Path data, Consumer<Api> more) throws IOException, InterruptedException {
    super(data, Map.of(), data, more);
    for (String project : List.of(SECRET, OTHER)) {
      kylin.catalog().apply(definitions(project), project, false);
      runJob(project);
    }
    for (Role role : Role.values()) {
      addUser(userWith(role), SECRET, role);
    }
    addUser("outsider", OTHER, Role.ADMIN);
  }

  static String userWith(Role role) {
    return "may_" + role.label();
  }

  static String nameOf(Target.Kind kind, String project) {
    if (kind == Target.Kind.JOB) {
      return UUID.nameUUIDFromBytes(project.getBytes(UTF_8)).toString();
    }
    return kind == Target.Kind.PROJECT
        ? project
        : project + "_" + kind.name().toLowerCase(Locale.ROOT);
  }

  static List<DefinitionFile> definitions(String project) {
    return Stream.of(
            """
            {"database": "DB", "name": "@_table", "columns": [{"name": "D", "datatype": "int"}]}""",
            """
            {"name": "@_model", "fact_table": "DB.@_table"}""",
            """
            {"name": "@_cube", "model_name": "@_model", "dimensions": ["D"], "measures": ["SUM(D)"]}""")
        .map(text -> new DefinitionFile("file.json", text.replace("@", project)))
        .toList();
  }

  private void runJob(String project) throws IOException, InterruptedException {
    JobPlanner oneEmptyStep =
        new JobPlanner() {
          @Override
          public JobPlan plan(JobRequest request) {
            return new JobPlan("", List.of(new Step("Nothing", context -> {})));
          }

          @Override
          public void discard(JobRequest request) {}
        };
    String id = nameOf(Target.Kind.JOB, project);
    Map<String, String> parameters =
        new SegmentBuild(Operation.Kind.BUILD, "s", new TimeRange(0, 1), false, false)
            .toParameters();
    String cube = nameOf(Target.Kind.CUBE, project);
    try (Scheduler jobs =
        new Scheduler(kylin.metadata(), oneEmptyStep, Settings.DEFAULTS, Clock.systemUTC())) {
      jobs.submit(
          new JobRequest(id, "BUILD", id, project, cube, "ADMIN", parameters, Map.of()), () -> {});
      jobs.await(id);
    }
  }
}
