package io.kylinmr.cli.command;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.RuleResponse;
import io.kylinmr.api.UserRequests.NewRuleBody;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.Rows;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "rule",
    description = "Keep a user or a group from tables, columns or rows.",
    synopsisSubcommandLabel = "ACTION",
    footer = {
      "%nIn its project, a rule leaves its users only queries and the list of tables.",
      Subcommand.EXAMPLE + "rule rows sales ORDERS \"REGION = 'EU'\" --group europe"
    })
final class RuleCommand extends RightsCommand {
  /** What every new rule names. */
  static final class Subject {
    @Parameters(index = "0", paramLabel = "PROJECT")
    String project = "";

    @Parameters(index = "1", paramLabel = "TABLE")
    String table = "";

    @Option(names = "--user", paramLabel = "USER", description = "The user whom it is for.")
    @Nullable String user;

    @Option(names = "--group", paramLabel = "GROUP", description = "Or the group.")
    @Nullable String group;
  }

  @Override
  public Integer call() {
    throw CommandException.mistake(
        "Say what to do: list, deny, hide, rows or remove. See: kylin.sh rule --help");
  }

  @Command(
      description = "List the rules, and say which no longer fit.",
      footer = EXAMPLE + "rule list sales")
  void list(
      @Parameters(paramLabel = "PROJECT", arity = "0..1") @Nullable String project,
      @Mixin Listing listing)
      throws IOException, InterruptedException {
    String path = project == null ? "/rules" : "/rules?project=" + Rest.escape(project);
    JsonNode rules = send(rest -> rest.get(path));
    Rows rows = new Rows("id", "project", "for", "rule", "fault");
    for (RuleResponse rule : Json.list(rules, RuleResponse.class)) {
      rows.add(
          Long.toString(rule.id()),
          rule.project(),
          holderOf(rule),
          effectOf(rule),
          requireNonNullElse(rule.fault(), ""));
    }
    terminal().data(listing.format, rules, rows);
  }

  @Command(
      description = "Deny a table.",
      footer = EXAMPLE + "rule deny sales PAYROLL --user analyst")
  void deny(@Mixin Subject subject) throws IOException, InterruptedException {
    add(subject, "deny", List.of(), "");
  }

  @Command(
      description = "Hide some columns of a table.",
      footer = EXAMPLE + "rule hide sales ORDERS COST MARGIN --group europe")
  void hide(
      @Mixin Subject subject,
      @Parameters(index = "2..*", arity = "1..*", paramLabel = "COLUMN") List<String> columns)
      throws IOException, InterruptedException {
    add(subject, "hide", columns, "");
  }

  @Command(
      description =
          "Show only the rows of a table that pass a condition, and only those of other tables that a model joins to these.",
      footer = EXAMPLE + "rule rows sales ORDERS \"REGION = 'EU'\" --group europe")
  void rows(
      @Mixin Subject subject, @Parameters(index = "2", paramLabel = "CONDITION") String condition)
      throws IOException, InterruptedException {
    add(subject, "rows", List.of(), condition);
  }

  @Command(description = "Remove a rule.", footer = EXAMPLE + "rule remove 3")
  void remove(@Parameters(paramLabel = "ID") long id) throws IOException, InterruptedException {
    send(rest -> rest.delete("/rules/" + id));
    terminal().result("Removed rule " + id + ".");
  }

  private void add(Subject subject, String kind, List<String> columns, String condition)
      throws IOException, InterruptedException {
    if ((subject.user == null) == (subject.group == null)) {
      throw CommandException.mistake("Give either --user or --group.");
    }
    NewRuleBody body =
        new NewRuleBody(
            subject.project, subject.user, subject.group, kind, subject.table, columns, condition);
    RuleResponse rule = Json.as(send(rest -> rest.post("/rules", body)), RuleResponse.class);
    terminal().result("Rule %d, for %s: %s.".formatted(rule.id(), holderOf(rule), effectOf(rule)));
  }

  private static String holderOf(RuleResponse rule) {
    return rule.group() == null ? "user " + rule.user() : "group " + rule.group();
  }

  private static String effectOf(RuleResponse rule) {
    List<String> others =
        rule.reach().stream().filter(table -> !table.equals(rule.table())).toList();
    return switch (rule.kind()) {
      case "deny" -> "denies " + rule.table();
      case "hide" -> "hides %s of %s".formatted(orNone(rule.columns()), rule.table());
      default ->
          "limits %s to %s%s"
              .formatted(
                  rule.table(),
                  rule.condition(),
                  others.isEmpty() ? "" : ", and with it " + orNone(others));
    };
  }
}
