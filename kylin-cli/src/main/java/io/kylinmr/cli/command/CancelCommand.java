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
    name = "cancel",
    description = "End a job for good, and free its range.",
    footer = Subcommand.EXAMPLE + "cancel 0b6e3c1a-7d52-4f0e-9a41-5c2f8e7d9b10")
final class CancelCommand extends DataCommand {
  @Mixin JobId id = new JobId();

  @Override
  int run(Session session) throws IOException {
    JsonNode job = session.rest().put(id.path() + "/cancel", Rest.body());
    terminal().report(format, job, JobView.rows(List.of(job)), JobView.outcome(job));
    return 0;
  }
}
