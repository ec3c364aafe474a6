package io.kylinmr.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.QueryResponse;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.AnswerView;
import io.kylinmr.cli.output.Format;
import io.kylinmr.cli.shell.Prompt;
import io.kylinmr.cli.shell.Statements;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "query",
    description = "Answer SQL from a project's cubes. Without SQL, a shell.",
    footer =
        Subcommand.EXAMPLE
            + "query sample 'select channel, sum(price) from dw_sales group by channel'")
final class QueryCommand extends DataCommand {
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  @Parameters(index = "0", paramLabel = "PROJECT")
  String project = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "SQL",
      description = "The statements, separated by semicolons. Default: standard input.")
  @Nullable String sql;

  /** The server knows the query in progress by this name. */
  private final String id = UUID.randomUUID().toString();

  private int exitCode;
  private boolean printed;

  @Override
  void prepare() {
    if (sql != null && Statements.of(sql).isEmpty()) {
      throw CommandException.mistake(
          "The SQL is empty. Give a query, or leave it out for a shell.");
    }
  }

  @Override
  int run(Rest rest) throws IOException {

    if (sql != null) {
      answer(rest, Statements.of(sql));
      return exitCode;
    }
    // A misspelt project is refused once, and before anything is typed.
    rest.get("/tables_and_columns?project=" + Rest.escape(project));
    if (!kylin().input().typed()) {
      readPipe(rest);
      return exitCode;
    }
    converse(rest);
    return 0;
  }

  private void readPipe(Rest rest) throws IOException {
    BufferedReader in =
        new BufferedReader(new InputStreamReader(kylin().input().stream(), UTF_8.newDecoder()));
    Statements statements = new Statements();
    try {
      String line = in.readLine();
      if (line != null && line.startsWith(BYTE_ORDER_MARK)) {
        line = line.substring(1);
      }
      for (; line != null && !terminal().hasLostResults(); line = in.readLine()) {
        answer(rest, statements.add(line));
      }
    } catch (CharacterCodingException e) {
      throw CommandException.mistake("The input is not UTF-8 text. Save it as UTF-8.");
    }
    answer(rest, statements.finish());
  }

  private void converse(Rest rest) throws IOException {
    note("End a statement with a semicolon. Ctrl-C cancels it, and Ctrl-D leaves.");
    try (Prompt prompt =
        new Prompt(kylin().server().data().resolve("query-history"), () -> cancel(rest))) {
      Optional<String> typed = Optional.of("");
      for (; typed.isPresent(); typed = prompt.read(project + "> ")) {
        answer(rest, Statements.of(typed.get()));
      }
    }
  }

  /** A statement that fails does not keep the next from running. */
  private void answer(Rest rest, List<String> statements) throws IOException {
    for (String statement : statements) {
      terminal().status("Running...");
      try {
        JsonNode json =
            rest.post("/query", Map.of("project", project, "sql", statement, "queryId", id));
        QueryResponse answer = Json.as(json, QueryResponse.class);
        // Without a prompt between them, one table's header would look like a row of the last.
        if (printed && format == Format.TABLE && (sql != null || !kylin().input().typed())) {
          terminal().result("");
        }
        print(json, AnswerView.rows(answer));
        printed = true;
        AnswerView.notes(answer).forEach(terminal()::note);
        terminal().aside(AnswerView.summary(answer));
      } catch (CommandException refusal) {
        note(String.valueOf(refusal.getMessage()));
        exitCode = refusal.exitCode();
      }
    }
  }

  private void cancel(Rest rest) {
    try {
      rest.put("/query/" + id + "/stop");
    } catch (IOException | CommandException alreadyOver) {
      // Whatever became of the query, its own call says so.
    }
  }
}
