package io.kylinmr.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.api.UserRequests.NewUserBody;
import io.kylinmr.api.UserRequests.PasswordBody;
import io.kylinmr.api.UserResponse;
import io.kylinmr.cli.client.CommandException;
import io.kylinmr.cli.client.Json;
import io.kylinmr.cli.client.Rest;
import io.kylinmr.cli.output.Rows;
import io.kylinmr.cli.shell.Input;
import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "user",
    description = "Manage who may log in, and with which rights.",
    synopsisSubcommandLabel = "ACTION",
    footer = {
      "%nA password is asked for, or is the first line of standard input.",
      Subcommand.EXAMPLE + "user add analyst%n  kylin.sh user grant analyst sales query"
    })
final class UserCommand extends RightsCommand {
  @Override
  public Integer call() {
    throw CommandException.mistake(
        "Say what to do: list, add, remove, password, grant or revoke. See: kylin.sh user --help");
  }

  @Command(description = "List the users and their rights.", footer = EXAMPLE + "user list")
  void list(@Mixin Listing listing) throws IOException, InterruptedException {
    JsonNode users = send(rest -> rest.get("/users"));
    Rows rows = new Rows("user", "rights");
    Json.list(users, UserResponse.class).forEach(user -> rows.add(user.username(), rightsOf(user)));
    terminal().data(listing.format, users, rows);
  }

  @Command(
      description = "Add a user, who has no rights until they are granted.",
      footer = EXAMPLE + "user add analyst")
  void add(
      @Parameters(paramLabel = "USER") String user,
      @Option(
              names = "--directory",
              description = "One who logs in by LDAP, and has no password here.")
          boolean directory)
      throws IOException, InterruptedException {
    NewUserBody body =
        new NewUserBody(
            user, directory ? null : passwordFor(user), /* serverAdmin= */ false, directory);
    show(send(rest -> rest.post("/users", body)));
  }

  @Command(
      description = "Remove a user, and end their sessions.",
      footer = EXAMPLE + "user remove analyst")
  void remove(@Parameters(paramLabel = "USER") String user)
      throws IOException, InterruptedException {
    String path = pathOf(user);
    send(rest -> rest.delete(path));
    terminal().result("Removed " + user + ".");
  }

  @Command(
      description = "Set a user's password, and end their sessions.",
      footer = EXAMPLE + "user password ADMIN")
  void password(@Parameters(paramLabel = "USER") String user)
      throws IOException, InterruptedException {
    String path = pathOf(user) + "/password";
    PasswordBody body = new PasswordBody(passwordFor(user));
    send(rest -> rest.put(path, body));
    terminal().result("Set the password of " + user + ".");
  }

  @Command(
      description = "Give a user a role in a project, in place of any other there.",
      footer = EXAMPLE + "user grant analyst sample query")
  void grant(
      @Parameters(paramLabel = "USER") String user,
      @Parameters(paramLabel = "PROJECT", arity = "0..1") @Nullable String project,
      @Parameters(paramLabel = "ROLE", arity = "0..1", description = "query, operate or admin.")
          @Nullable Role role,
      @Option(names = "--server-admin", description = "Every right, in place of PROJECT and ROLE.")
          boolean serverAdmin)
      throws IOException, InterruptedException {
    if (serverAdmin ? project != null : role == null) {
      throw CommandException.mistake("Give either a PROJECT and a ROLE, or --server-admin.");
    }
    String path = pathOfRight(user, project);
    Object body = role == null ? Map.of() : role.body();
    show(send(rest -> rest.put(path, body)));
  }

  @Command(
      description = "Take away a user's role in a project.",
      footer = EXAMPLE + "user revoke analyst sample")
  void revoke(
      @Parameters(paramLabel = "USER") String user,
      @Parameters(paramLabel = "PROJECT", arity = "0..1") @Nullable String project,
      @Option(names = "--server-admin", description = "That right, in place of PROJECT.")
          boolean serverAdmin)
      throws IOException, InterruptedException {
    if (serverAdmin == (project != null)) {
      throw CommandException.mistake("Give either a PROJECT or --server-admin.");
    }
    String path = pathOfRight(user, project);
    show(send(rest -> rest.delete(path)));
  }

  /** A password is never an argument, which other users and the shell's history would see. */
  private String passwordFor(String user) throws IOException {
    Input input = kylin().input();
    return input.typed() ? ask(requireNonNull(System.console()), user) : firstLine(input);
  }

  private static String ask(Console console, String user) {
    char[] password = console.readPassword("New password for %s: ", user);
    if (password == null || !Arrays.equals(password, console.readPassword("Again: "))) {
      throw CommandException.mistake(
          "The password was not typed twice alike. Nothing was changed.");
    }
    return new String(password);
  }

  private static String firstLine(Input input) throws IOException {
    String line;
    try {
      line =
          new BufferedReader(new InputStreamReader(input.stream(), UTF_8.newDecoder())).readLine();
    } catch (CharacterCodingException e) {
      throw CommandException.mistake(
          "The password on standard input is not UTF-8 text. Save it as UTF-8.");
    }
    if (line == null) {
      throw CommandException.mistake(
          "Standard input holds no password. Pipe one in, or run this in a terminal.");
    }
    return line.replaceFirst("^\uFEFF", "");
  }

  private void show(JsonNode json) throws IOException {
    UserResponse user = Json.as(json, UserResponse.class);
    terminal().result("Rights of %s: %s.".formatted(user.username(), rightsOf(user)));
  }

  private static String pathOf(String user) {
    return "/users/" + Rest.escape(user);
  }

  private static String pathOfRight(String user, @Nullable String project) {
    return pathOf(user) + (project == null ? "/server_admin" : "/roles/" + Rest.escape(project));
  }

  private static String rightsOf(UserResponse user) {
    List<String> rights = new ArrayList<>(user.serverAdmin() ? List.of("server admin") : List.of());
    rights.addAll(describe(user.roles()));
    user.groups().stream()
        .filter(group -> !group.equals("ALL_USERS"))
        .forEach(group -> rights.add("those of the group " + group));
    if (user.directory()) {
      rights.add("those of their groups in the directory");
    }
    return orNone(rights);
  }
}
