package io.kylinmr.cli.command;

import static java.util.Objects.requireNonNull;

import io.kylinmr.api.ServerControl;
import io.kylinmr.api.ServerControl.ListenBody;
import io.kylinmr.api.ServerControl.Listening;
import io.kylinmr.api.ServerControl.Purpose;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
import io.kylinmr.cli.output.Rows;
import java.io.IOException;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

/** The commands that start, stop and find the server. */
final class ServerCommands {
  private ServerCommands() {}

  /** A command that opens the server's port. */
  abstract static class ServeCommand extends Subcommand {
    /** With {@code lasting}, the server stays when this command has gone. */
    final void listen(Session session, boolean lasting) throws IOException {
      ListenBody body = new ListenBody(lasting, System.getenv(Session.PASSWORD_VARIABLE));
      Listening answer =
          Json.as(session.rest().post("/admin/server/listen", body), Listening.class);
      kylin().noteChangedSettings();
      if (answer.idleKeys() != null) {
        note(answer.idleKeys());
      }
      terminal().result(describe(answer.server()));
      String url = requireNonNull(answer.server().url());
      terminal().result("Its web console is at " + url.replaceFirst("api$", ""));
      postgres(answer.server()).forEach(terminal()::result);
      if (answer.generated() != null && answer.generated().password() != null) {
        terminal()
            .result("ADMIN's password, shown only this once: " + answer.generated().password());
      }
      if (Boolean.TRUE.equals(answer.passwordIgnored())) {
        note(Session.PASSWORD_VARIABLE + " has no effect: ADMIN has another password already.");
      }
    }
  }

  @Command(
      name = "start",
      description = "Start the server in the background, and return once it answers.",
      footer = Subcommand.EXAMPLE + "-D kylin.server.port=7171 start")
  static class Start extends ServeCommand {
    @Override
    public Integer call() throws IOException, InterruptedException {
      try (Session session = kylin().connect(Purpose.SERVE)) {
        listen(session, true);
      }
      return 0;
    }
  }

  @Command(
      name = "run",
      description = "Run the server in the foreground, until Ctrl-C or stop.",
      footer = Subcommand.EXAMPLE + "run")
  static final class Run extends ServeCommand {
    @Override
    public Integer call() throws IOException, InterruptedException {
      try (Session session = kylin().connect(Purpose.SERVE)) {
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
        note("Cannot stop the server: " + e);
      }
    }
  }

  @Command(
      name = "stop",
      description = "Stop the server. Its unfinished jobs go on at the next start.",
      footer = Subcommand.EXAMPLE + "stop")
  static final class Stop extends Subcommand {
    @Override
    public Integer call() throws IOException, InterruptedException {
      kylin().noteUnusedSettings();
      Optional<Rest> server = kylin().server().find();
      if (server.isPresent()) {
        kylin().server().stop(server.get());
      }
      terminal().result(server.isPresent() ? "The server has stopped." : "No server is running.");
      return 0;
    }
  }

  @Command(
      name = "restart",
      description = "Stop the server, and start it with the present settings. Give any -D again.",
      footer = Subcommand.EXAMPLE + "restart")
  static final class Restart extends Start {
    @Override
    public Integer call() throws IOException, InterruptedException {
      Optional<Rest> server = kylin().server().find();
      if (server.isPresent()) {
        kylin().server().stop(server.get());
      }
      return super.call();
    }
  }

  @Command(
      name = "status",
      description = "Say whether the server is running. Exits 0 only if it answers on its port.",
      footer = Subcommand.EXAMPLE + "status")
  static final class Status extends FormattedCommand {

    @Override
    public Integer call() throws IOException, InterruptedException {
      kylin().noteUnusedSettings();
      Optional<Rest> found = kylin().server().find();
      ServerControl.Status server =
          found.isPresent()
              ? Json.as(found.get().get("/admin/server"), ServerControl.Status.class)
              : new ServerControl.Status(null, null, null, null);
      Rows rows = new Rows("pid", "url");
      rows.add(server.pid(), server.url());
      report(
          Json.tree(server),
          rows,
          Stream.concat(Stream.of(describe(server)), postgres(server)).toList());
      return server.url() != null ? 0 : CommandException.FAILURE;
    }
  }

  private static Stream<String> postgres(ServerControl.Status server) {
    return server.postgresUrl() == null
        ? Stream.ofNullable(server.warning())
        : Stream.of("PostgreSQL's clients connect to " + server.postgresUrl() + "/PROJECT");
  }

  private static String describe(ServerControl.Status server) {
    if (server.url() != null) {
      return "The server is running at %s (process %s).".formatted(server.url(), server.pid());
    }
    return server.pid() != null
        ? "Only a temporary server is running (process %s). It ends with its commands and jobs."
            .formatted(server.pid())
        : "No server is running.";
  }
}
