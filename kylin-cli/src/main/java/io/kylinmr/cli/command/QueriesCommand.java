package io.kylinmr.cli.command;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.client.Session;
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
  int run(Session session) throws IOException {
    JsonNode queries =
        session
            .rest()
            .get(
                "/projects/%s/queries?limit=%s%s"
                    .formatted(
                        Rest.escape(project),
                        limit,
                        cube == null ? "" : "&cube=" + Rest.escape(cube)));
    Rows rows =
        new Rows(
            "time",
            "user",
            "outcome",
            "duration_ms",
            "cuboid",
            "rows_read",
            "rows_returned",
            "sql");
    for (JsonNode query : queries) {
      rows.add(
          Units.moment(query.path("time").asLong()),
          query.path("user").asText(),
          query.path("outcome").asText(),
          Rows.Quantity.count(query.path("duration_ms").asLong()),
          query
              .path("scans")
              .valueStream()
              .map(scan -> scan.path("cube").asText() + ":" + scan.path("cuboid").asText())
              .collect(joining(" ")),
          Rows.Quantity.count(query.path("rows_read").asLong()),
          Rows.Quantity.count(query.path("rows_returned").asLong()),
          format == Format.TABLE ? brief(query.path("sql").asText()) : query.path("sql").asText());
    }
    terminal().data(format, queries, rows);
    return 0;
  }

  private static String brief(String sql) {
    String line = sql.strip().replaceAll("\\s+", " ");
    return line.length() <= SQL_WIDTH ? line : line.substring(0, SQL_WIDTH) + "...";
  }
}
