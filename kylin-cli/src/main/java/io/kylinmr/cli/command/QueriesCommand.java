package io.kylinmr.cli.command;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.LoggedQueryResponse;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.Format;
import io.kylinmr.cli.output.Rows;
import io.kylinmr.cli.output.Units;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "queries",
    description = "List a project's latest queries, with what each read and returned.",
    footer = Subcommand.EXAMPLE + "queries sample --limit 10")
final class QueriesCommand extends DataCommand {
  private static final int SQL_WIDTH = 70;

  @Parameters(paramLabel = "PROJECT", description = "The project's name.")
  String project = "";

  @Option(names = "--cube", paramLabel = "CUBE", description = "Only those that read this cube.")
  @Nullable String cube;

  @Option(names = "--limit", paramLabel = "N", description = "The most to list. Default: 50.")
  int limit = 50;

  @Override
  int run(Rest rest) throws IOException {
    String ofCube = cube == null ? "" : "&cube=" + Rest.escape(cube);
    JsonNode json =
        rest.get("/projects/" + Rest.escape(project) + "/queries?limit=" + limit + ofCube);
    Rows rows =
        new Rows(
            "time",
            "user",
            "protocol",
            "outcome",
            "duration_ms",
            "cuboid",
            "rows_read",
            "rows_returned",
            "sql");
    for (LoggedQueryResponse query : Json.list(json, LoggedQueryResponse.class)) {
      rows.add(
          Units.moment(query.time()),
          query.user(),
          query.protocol(),
          query.outcome(),
          Rows.Quantity.count(query.durationMs()),
          query.scans().stream()
              .map(scan -> scan.cube() + ":" + (scan.keptRows() ? "rows" : scan.cuboid()))
              .collect(joining(" ")),
          Rows.Quantity.count(query.rowsRead()),
          Rows.Quantity.count(query.rowsReturned()),
          format == Format.TABLE ? brief(query.sql()) : query.sql());
    }
    return print(json, rows);
  }

  private static String brief(String sql) {
    String line = sql.strip().replaceAll("\\s+", " ");
    return line.length() <= SQL_WIDTH ? line : line.substring(0, SQL_WIDTH) + "...";
  }
}
