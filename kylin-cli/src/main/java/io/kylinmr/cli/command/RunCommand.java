package io.kylinmr.cli.command;

import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
    name = "run",
    description = "Run the server in the foreground, until Ctrl-C or stop.",
    footer = Subcommand.EXAMPLE + "run")
final class RunCommand extends ServeCommand {
  @Override
  public Integer call() throws IOException, InterruptedException {
    try (Session session = kylin().connect(Session.Purpose.SERVE)) {
      listen(session, false);
      Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(session.rest())));
      if (!kylin().server().awaitExit(session.rest())) {
        throw CommandException.failure("The server died. Its log is " + kylin().server().log());
      }
    }
    return 0;
  }

  private void stop(Rest server) {
    try {
      kylin().server().stop(server);
    } catch (IOException | InterruptedException e) {
      terminal().note("Cannot stop the server: " + e);
    }
  }
}
