package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cli.client.Session;
import io.kylinmr.cli.output.JobView;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "drop-job",
    description = "Delete the record of a finished or cancelled job.",
    footer = Subcommand.EXAMPLE + "drop-job 0b6e3c1a-7d52-4f0e-9a41-5c2f8e7d9b10")
final class DropJobCommand extends DataCommand {
  @Mixin JobId id = new JobId();

  @Override
  int run(Session session) throws IOException {
    JsonNode job = session.rest().delete(id.path() + "/drop");
    terminal()
        .report(
            format,
            job,
            JobView.rows(List.of(job)),
            List.of("Dropped the record of job %s.".formatted(id)));
    return 0;
  }
}
