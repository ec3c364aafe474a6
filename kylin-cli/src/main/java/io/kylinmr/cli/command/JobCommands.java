package io.kylinmr.cli.command;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.CubeRequests.CancelJobsBody;
import io.kylinmr.api.JobResponse;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.JobView;
import io.kylinmr.cli.output.Rows;
import io.kylinmr.cli.output.Units;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that list and steer jobs. */
final class JobCommands {
  private JobCommands() {}

  /** The first argument of a command that works on one job. */
  static final class JobId {
    @Parameters(index = "0", paramLabel = "ID", description = "The job's id.")
    String id = "";

    /** The job's place in the REST API. */
    String path() {
      return "/jobs/" + Rest.escape(id);
    }

    @Override
    public String toString() {
      return id;
    }
  }

  @Command(
      name = "jobs",
      description = "List jobs, the newest first, or show one job's steps and logs.",
      footer = Subcommand.EXAMPLE + "jobs --format json")
  static final class ListJobs extends DataCommand {
    @Parameters(paramLabel = "ID", arity = "0..1", description = "A job's id.")
    @Nullable String id;

    @Override
    int run(Rest rest) throws IOException {
      if (id == null) {
        JsonNode json = rest.get("/jobs?timeFilter=5");
        return print(json, JobView.rows(Json.list(json, JobResponse.class)));
      }
      JsonNode json = rest.get("/jobs/" + Rest.escape(id));
      JobResponse job = Json.as(json, JobResponse.class);
      return report(json, JobView.stepRows(job), JobView.details(job));
    }
  }

  @Command(
      name = "pause",
      description = "Stop a job until it is resumed. It keeps its range.",
      footer = Subcommand.EXAMPLE + "pause 0b6e3c1a-7d52-4f0e-9a41-5c2f8e7d9b10")
  static final class Pause extends DataCommand {
    @Mixin JobId id = new JobId();

    @Override
    int run(Rest rest) throws IOException {
      return reportOutcome(this, rest.put(id.path() + "/pause"));
    }
  }

  @Command(
      name = "resume",
      description = "Go on with a failed or paused job.",
      footer = Subcommand.EXAMPLE + "resume 0b6e3c1a-7d52-4f0e-9a41-5c2f8e7d9b10")
  static final class Resume extends JobCommand {
    @Mixin JobId id = new JobId();

    @Override
    int run(Rest rest) throws IOException, InterruptedException {
      return follow(rest, rest.put(id.path() + "/resume"));
    }
  }

  @Command(
      name = "cancel",
      description = "End a job for good, or all of a cube's, and free their ranges.",
      footer = Subcommand.EXAMPLE + "cancel 0b6e3c1a-7d52-4f0e-9a41-5c2f8e7d9b10")
  static final class Cancel extends DataCommand {
    @Parameters(paramLabel = "ID", arity = "0..1", description = "The job's id.")
    @Nullable String id;

    @Option(
        names = "--cube",
        paramLabel = "CUBE",
        description = "In place of an ID: every unfinished job of this cube.")
    @Nullable String cube;

    @Override
    void prepare() {
      if ((id == null) == (cube == null)) {
        throw CommandException.mistake("Give either a job's ID or --cube.");
      }
    }

    @Override
    int run(Rest rest) throws IOException {
      if (cube == null) {
        return reportOutcome(
            this, rest.put("/jobs/" + Rest.escape(requireNonNull(id)) + "/cancel"));
      }
      JsonNode json =
          rest.put("/cubes/" + Rest.escape(cube) + "/cancel_jobs", new CancelJobsBody(null));
      String outcome = "Cancelled %s of %s.".formatted(Units.count(json.size(), "job"), cube);
      return report(json, JobView.rows(Json.list(json, JobResponse.class)), List.of(outcome));
    }
  }

  @Command(
      name = "rollback-job",
      description = "Make a failed or paused job go on from an earlier step.",
      footer = Subcommand.EXAMPLE + "rollback-job 0b6e3c1a-7d52-4f0e-9a41-5c2f8e7d9b10 4")
  static final class RollbackJob extends DataCommand {
    @Mixin JobId id = new JobId();

    @Parameters(
        index = "1",
        paramLabel = "STEP",
        description = "The step's number, as jobs ID shows it.")
    int number;

    @Override
    int run(Rest rest) throws IOException {
      List<JobResponse.Step> steps = Json.as(rest.get(id.path()), JobResponse.class).steps();
      if (number < 1 || number > steps.size()) {
        throw CommandException.mistake(
            "Job %s has no step %s. To see its steps: kylin.sh jobs %s".formatted(id, number, id));
      }
      JobResponse.Step step = steps.get(number - 1);
      JsonNode json = rest.put(id.path() + "/steps/" + step.id() + "/rollback");
      String outcome =
          "'%s' and all later steps are pending. To go on: kylin.sh resume %s"
              .formatted(step.name(), id);
      return report(json, JobView.stepRows(Json.as(json, JobResponse.class)), List.of(outcome));
    }
  }

  @Command(
      name = "drop-job",
      description = "Delete the record of a finished or cancelled job.",
      footer = Subcommand.EXAMPLE + "drop-job 0b6e3c1a-7d52-4f0e-9a41-5c2f8e7d9b10")
  static final class DropJob extends DataCommand {
    @Mixin JobId id = new JobId();

    @Override
    int run(Rest rest) throws IOException {
      JsonNode json = rest.delete(id.path() + "/drop");
      Rows rows = JobView.rows(List.of(Json.as(json, JobResponse.class)));
      return report(json, rows, List.of("Dropped the record of job %s.".formatted(id)));
    }
  }

  static int reportOutcome(FormattedCommand command, JsonNode json) throws IOException {
    JobResponse job = Json.as(json, JobResponse.class);
    return command.report(json, JobView.rows(List.of(job)), JobView.outcome(job));
  }
}
