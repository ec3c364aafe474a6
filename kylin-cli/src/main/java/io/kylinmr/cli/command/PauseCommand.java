package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
import io.kylinmr.cli.output.JobView;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "pause",
    description = "Stop a job until it is resumed. It keeps its range.",
    footer = Subcommand.EXAMPLE + "pause 0b6e3c1a-7d52-4f0e-9a41-5c2f8e7d9b10")
final class PauseCommand extends DataCommand {
  @Mixin JobId id = new JobId();

  @Override
  int run(Session session) throws IOException {
    JsonNode job = session.rest().put(id.path() + "/pause", Rest.body());
    terminal().report(format, job, JobView.rows(List.of(job)), JobView.outcome(job));
    return 0;
  }
}
