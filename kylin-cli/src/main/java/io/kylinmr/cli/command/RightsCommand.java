package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.ServerControl.Purpose;
import io.kylinmr.api.UserRequests.RoleBody;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
import io.kylinmr.cli.output.Format;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Option;

/** A command whose actions each send one request about users, groups or rules. */
abstract class RightsCommand extends Subcommand {
  /** The server's roles. */
  enum Role {
    QUERY,
    OPERATE,
    ADMIN;

    RoleBody body() {
      return new RoleBody(name().toLowerCase(Locale.ROOT));
    }
  }

  /** The option of the action that lists. */
  static final class Listing {
    @Option(
        names = "--format",
        paramLabel = "FORMAT",
        description = "table (default), csv or json.")
    Format format = Format.TABLE;
  }

  @FunctionalInterface
  interface Request {
    JsonNode send(Rest rest) throws IOException;
  }

  final JsonNode send(Request request) throws IOException, InterruptedException {
    try (Session session = kylin().connect(Purpose.REQUEST)) {
      return request.send(session.rest());
    }
  }

  static List<String> describe(Map<String, String> roles) {
    return roles.entrySet().stream().map(role -> role.getValue() + " in " + role.getKey()).toList();
  }

  static String orNone(List<String> items) {
    return items.isEmpty() ? "none" : String.join(", ", items);
  }
}
