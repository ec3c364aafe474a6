package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
import java.io.IOException;

/** A command that opens the server's port. */
abstract class ServeCommand extends Subcommand {
  /** With {@code lasting}, the server stays when this command has gone. */
  final void listen(Session session, boolean lasting) throws IOException {
    JsonNode server =
        session
            .rest()
            .post(
                "/admin/server/listen",
                Rest.body()
                    .put("lasting", lasting)
                    .put("password", System.getenv(Session.PASSWORD_VARIABLE)));
    if (server.hasNonNull("idle_keys")) {
      terminal().note(server.path("idle_keys").asText());
    }
    terminal().result(StatusCommand.describe(server));
    terminal()
        .result("Its web console is at " + server.path("url").asText().replaceFirst("api$", ""));
    if (server.hasNonNull("new_password")) {
      terminal()
          .result(
              "ADMIN's password, shown only this once: " + server.path("new_password").asText());
    }
    if (server.path("password_ignored").asBoolean()) {
      terminal()
          .note(Session.PASSWORD_VARIABLE + " has no effect: ADMIN has another password already.");
    }
  }
}
