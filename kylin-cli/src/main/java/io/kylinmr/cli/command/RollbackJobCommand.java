package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
import io.kylinmr.cli.output.JobView;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "rollback-job",
    description = "Make a failed or paused job go on from an earlier step.",
    footer = Subcommand.EXAMPLE + "rollback-job 0b6e3c1a-7d52-4f0e-9a41-5c2f8e7d9b10 4")
final class RollbackJobCommand extends DataCommand {
  @Mixin JobId id = new JobId();

  @Parameters(
      index = "1",
      paramLabel = "STEP",
      description = "The step's number, as jobs ID shows it.")
  int number;

  @Override
  int run(Session session) throws IOException {
    JsonNode step = session.rest().get(id.path()).path("steps").path(number - 1);
    if (step.isMissingNode()) {
      throw CommandException.mistake(
          "Job %s has no step %s. To see its steps: kylin.sh jobs %s".formatted(id, number, id));
    }
    JsonNode job =
        session
            .rest()
            .put(id.path() + "/steps/" + step.path("id").asText() + "/rollback", Rest.body());
    String outcome =
        "'%s' and all later steps are pending. To go on: kylin.sh resume %s"
            .formatted(step.path("name").asText(), id);
    terminal().report(format, job, JobView.stepRows(job), List.of(outcome));
    return 0;
  }
}
