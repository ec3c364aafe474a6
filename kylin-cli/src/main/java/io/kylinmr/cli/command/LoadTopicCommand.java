package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.kylinmr.api.TopicRequests.InferBody;
import io.kylinmr.api.TopicRequests.InferResponse;
import io.kylinmr.api.TopicRequests.StreamingBody;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.Rows;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "load-topic",
    description =
        "Make a table of a Kafka topic, with the columns that its latest JSON messages have.",
    footer =
        Subcommand.EXAMPLE
            + "load-topic web WEB.CLICKS --brokers 127.0.0.1:9092 --topic clicks --time-field ts")
final class LoadTopicCommand extends DataCommand {
  @Parameters(index = "0", paramLabel = "PROJECT", description = "It is created if need be.")
  String project = "";

  @Parameters(index = "1", paramLabel = "DB.TABLE", description = "The name that queries will use.")
  String table = "";

  @Option(
      names = "--brokers",
      required = true,
      paramLabel = "HOST:PORT",
      description = "One broker, or several with commas between.")
  String brokers = "";

  @Option(names = "--topic", required = true, paramLabel = "NAME", description = "The topic.")
  String topic = "";

  @Option(
      names = "--time-field",
      required = true,
      paramLabel = "FIELD",
      description = "The field with each event's time. A nested one is written as meta|time.")
  String timeField = "";

  @Option(
      names = "--time-pattern",
      paramLabel = "PATTERN",
      description = "Its Java pattern, unless it is a count since 1970 or a time of ISO 8601.")
  @Nullable String timePattern;

  @Option(names = "--replace", description = "Replace the project's table of that name.")
  boolean replace;

  @Option(
      names = "--dry-run",
      description = "Save nothing. With --format json, this prints a file to edit and apply.")
  boolean dryRun;

  @Override
  int run(Rest rest) throws IOException {
    InferBody wanted = new InferBody(table, brokers, topic, timeField, timePattern);
    InferResponse inferred = Json.as(rest.post("/streaming/infer", wanted), InferResponse.class);
    inferred.notes().forEach(this::note);
    if (dryRun) {
      note("Nothing was saved, because of --dry-run.");
    } else {
      StreamingBody body = new StreamingBody(project, inferred.text(), null, null);
      JsonNode saved = replace ? rest.put("/streaming", body) : rest.post("/streaming", body);
      saved.path("message").asText("").lines().forEach(this::note);
    }
    JsonNode definition = new ObjectMapper().readTree(inferred.text());
    Rows rows = new Rows("column", "type", "path");
    for (JsonNode column : definition.path("columns")) {
      rows.add(
          column.path("name").asText(),
          column.path("datatype").asText(),
          column.path("comment").asText(""));
    }
    return print(definition, rows);
  }
}
