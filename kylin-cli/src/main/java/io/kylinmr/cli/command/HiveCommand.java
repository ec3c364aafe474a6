package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.HiveResponse;
import io.kylinmr.api.SourceRequests.HiveBody;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.Format;
import io.kylinmr.cli.output.Rows;
import io.kylinmr.cli.output.Units;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "hive",
    description = "Run Hive statements.",
    footer = Subcommand.EXAMPLE + "hive -e 'select count(*) from kylin_sample.dw_sales'")
final class HiveCommand extends DataCommand {

  @Option(
      names = "-e",
      paramLabel = "SQL",
      description = "The statements, separated by semicolons.")
  @Nullable String sql;

  @Option(names = "-f", paramLabel = "FILE", description = "A UTF-8 file of statements.")
  @Nullable Path file;

  @Option(
      names = "--max-rows",
      paramLabel = "N",
      description = "Fail if a statement returns more. Default: ${DEFAULT-VALUE}.")
  int maxRows = 100_000;

  @Override
  void prepare() throws IOException {
    if ((sql == null) == (file == null)) {
      throw CommandException.mistake("Give the statements with either -e SQL or -f FILE.");
    }
    if (file != null) {
      sql = TextFile.read(file).text();
    }
  }

  @Override
  int run(Rest rest) throws IOException {
    terminal().status("Running in Hive...");
    JsonNode json = rest.post("/hive", new HiveBody(sql, maxRows));
    List<HiveResponse> results = Json.list(json, HiveResponse.class);
    if (format == Format.JSON) {
      print(json, new Rows());
    } else {
      results.forEach(result -> print(json, Rows.ofTexts(result.columns(), result.rows())));
    }
    if (results.stream().anyMatch(HiveResponse::truncated)) {
      throw CommandException.failure(
          "Only the first %s are shown. Add a LIMIT, or raise --max-rows."
              .formatted(Units.count(maxRows, "row")));
    }
    return 0;
  }
}
