package io.kylinmr.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.GroupResponse;
import io.kylinmr.api.UserRequests.NewGroupBody;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.Rows;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "group",
    description = "Manage groups, whose members share roles and rules.",
    synopsisSubcommandLabel = "ACTION",
    footer =
        Subcommand.EXAMPLE
            + "group add europe%n  kylin.sh group join europe analyst%n  kylin.sh group grant europe sales query")
final class GroupCommand extends RightsCommand {
  @Override
  public Integer call() {
    throw CommandException.mistake(
        "Say what to do: list, add, remove, join, leave, grant or revoke. See: kylin.sh group --help");
  }

  @Command(
      description = "List the groups, their members and their roles.",
      footer = EXAMPLE + "group list")
  void list(@Mixin Listing listing) throws IOException, InterruptedException {
    JsonNode groups = send(rest -> rest.get("/groups"));
    Rows rows = new Rows("group", "members", "roles");
    for (GroupResponse group : Json.list(groups, GroupResponse.class)) {
      rows.add(group.name(), membersOf(group), orNone(describe(group.roles())));
    }
    terminal().data(listing.format, groups, rows);
  }

  @Command(
      description = "Add a group. The directory's group of that name, if any, is in it.",
      footer = EXAMPLE + "group add europe")
  void add(@Parameters(paramLabel = "GROUP") String group)
      throws IOException, InterruptedException {
    show(send(rest -> rest.post("/groups", new NewGroupBody(group))));
  }

  @Command(
      description = "Remove a group that has no rules.",
      footer = EXAMPLE + "group remove europe")
  void remove(@Parameters(paramLabel = "GROUP") String group)
      throws IOException, InterruptedException {
    String path = "/groups/" + Rest.escape(group);
    send(rest -> rest.delete(path));
    terminal().result("Removed " + group + ".");
  }

  @Command(description = "Put a user into a group.", footer = EXAMPLE + "group join europe analyst")
  void join(
      @Parameters(paramLabel = "GROUP") String group, @Parameters(paramLabel = "USER") String user)
      throws IOException, InterruptedException {
    String path = pathOf(group, "members", user);
    show(send(rest -> rest.put(path)));
  }

  @Command(
      description = "Take a user out of a group.",
      footer = EXAMPLE + "group leave europe analyst")
  void leave(
      @Parameters(paramLabel = "GROUP") String group, @Parameters(paramLabel = "USER") String user)
      throws IOException, InterruptedException {
    String path = pathOf(group, "members", user);
    show(send(rest -> rest.delete(path)));
  }

  @Command(
      description = "Give a group a role in a project, in place of any other there.",
      footer = EXAMPLE + "group grant europe sample query")
  void grant(
      @Parameters(paramLabel = "GROUP") String group,
      @Parameters(paramLabel = "PROJECT") String project,
      @Parameters(paramLabel = "ROLE", description = "query, operate or admin.") Role role)
      throws IOException, InterruptedException {
    String path = pathOf(group, "roles", project);
    show(send(rest -> rest.put(path, role.body())));
  }

  @Command(
      description = "Take away a group's role in a project.",
      footer = EXAMPLE + "group revoke europe sample")
  void revoke(
      @Parameters(paramLabel = "GROUP") String group,
      @Parameters(paramLabel = "PROJECT") String project)
      throws IOException, InterruptedException {
    String path = pathOf(group, "roles", project);
    show(send(rest -> rest.delete(path)));
  }

  private void show(JsonNode json) throws IOException {
    GroupResponse group = Json.as(json, GroupResponse.class);
    terminal()
        .result(
            "Members of %s: %s. Roles: %s."
                .formatted(group.name(), membersOf(group), orNone(describe(group.roles()))));
  }

  private static String membersOf(GroupResponse group) {
    return group.name().equals("ALL_USERS") ? "everyone" : orNone(group.members());
  }

  private static String pathOf(String group, String part, String name) {
    return "/groups/%s/%s/%s".formatted(Rest.escape(group), part, Rest.escape(name));
  }
}
