package io.kylinmr.cli.command;

import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "resume",
    description = "Go on with a failed or paused job.",
    footer = Subcommand.EXAMPLE + "resume 0b6e3c1a-7d52-4f0e-9a41-5c2f8e7d9b10")
final class ResumeCommand extends JobCommand {
  @Mixin JobId id = new JobId();

  @Override
  int run(Session session) throws IOException, InterruptedException {
    return follow(session.rest(), session.rest().put(id.path() + "/resume", Rest.body()));
  }
}
