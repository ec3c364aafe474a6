package io.kylinmr.cli.command;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.Rows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "tables",
    description = "List a project's tables, or load their definitions from Hive or a database.",
    footer = Subcommand.EXAMPLE + "tables shop --load SHOP.ORDERS SHOP.STORES")
final class TablesCommand extends DataCommand {
  @Parameters(paramLabel = "PROJECT", description = "The project's name.")
  String project = "";

  @Option(
      names = "--load",
      paramLabel = "DB.TABLE",
      arity = "1..*",
      description = "Tables or views to add or bring up to date. In PostgreSQL, DB is the schema.")
  List<String> load = new ArrayList<>();

  @Option(
      names = "--unload",
      paramLabel = "DB.TABLE",
      arity = "1..*",
      description = "Tables that no model uses, to take out of the project. Their rows stay.")
  List<String> unload = new ArrayList<>();

  @Option(
      names = "--source",
      paramLabel = "hive|jdbc",
      description =
          "Where to load them from. By default a loaded table's own source, or else that of kylin.source.default.")
  String source = "";

  @Override
  void prepare() {
    if (!load.isEmpty() && !unload.isEmpty()) {
      throw CommandException.mistake("Pass --load or --unload, not both.");
    }
  }

  @Override
  int run(Rest rest) throws IOException {
    if (!unload.isEmpty()) {
      rest.delete(pathOf(unload));
    } else if (!load.isEmpty()) {
      String path = pathOf(load);
      rest.post(source.isEmpty() ? path : path + "?source=" + Rest.escape(source))
          .path("notes")
          .forEach(note -> note(note.asText()));
    }
    JsonNode tables = rest.get("/tables?project=" + Rest.escape(project));
    Rows rows = new Rows("table", "columns");
    for (JsonNode table : tables) {
      rows.add(
          table.path("database").asText() + "." + table.path("name").asText(),
          table
              .path("columns")
              .valueStream()
              .map(column -> column.path("name").asText() + " " + column.path("datatype").asText())
              .collect(joining(", ")));
    }
    return print(tables, rows);
  }

  private String pathOf(List<String> tables) {
    return "/tables/" + Rest.escape(String.join(",", tables)) + "/" + Rest.escape(project);
  }
}
