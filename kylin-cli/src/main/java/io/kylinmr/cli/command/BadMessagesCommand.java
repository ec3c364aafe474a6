package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.BadMessagesResponse;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.Rows;
import io.kylinmr.cli.output.Units;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "bad-messages",
    description = "List the messages of a cube's stream that could not be read, and why.",
    footer = {
      "%nA segment counts them all, and keeps 10,000. The latest segment's come first.",
      Subcommand.EXAMPLE + "bad-messages clicks --limit 20"
    })
final class BadMessagesCommand extends DataCommand {
  @Mixin CubeName cube = new CubeName();

  @Option(names = "--limit", paramLabel = "N", description = "The most to list. Default: 100.")
  int limit = 100;

  @Override
  int run(Rest rest) throws IOException {
    JsonNode json = rest.get(cube.path() + "/bad_messages?limit=" + limit);
    BadMessagesResponse answer = Json.as(json, BadMessagesResponse.class);
    Rows rows = new Rows("segment", "partition", "offset", "reason", "excerpt");
    for (BadMessagesResponse.Message bad : answer.messages()) {
      rows.add(bad.segment(), bad.partition(), bad.offset(), bad.reason(), bad.excerpt());
    }
    print(json.path("messages"), rows);
    if (answer.count() > answer.messages().size()) {
      note("%s has %s in all.".formatted(cube, Units.count(answer.count(), "bad message")));
    }
    return 0;
  }
}
