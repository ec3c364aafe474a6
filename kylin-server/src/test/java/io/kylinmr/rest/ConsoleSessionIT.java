package io.kylinmr.rest;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.AriaRole;
import io.kylinmr.service.security.Caller;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Signing in, projects and rights, in a browser. */
class ConsoleSessionIT extends ConsoleFixture {
  ConsoleSessionIT() {
    super("lobby");
  }

  @Test
  void aProjectsNameIsTrimmedAndATakenOneIsCalledSo() {
    user.visit("Projects");
    user.press("New project");
    user.type("Name", "kiosk ");
    user.confirm("Create project");
    assertThat(user.main().locator("h1")).hasText("Data");
    assertThat(user.field("Project")).hasValue("kiosk");

    JsonNode refusal =
        server
            .call("ADMIN", "POST /projects", Map.of("projectDescData", "{\"name\": \"kiosk\"}"))
            .body();
    assertThat(refusal.path("errorCode").asText()).isEqualTo("name_taken");
    assertThat(refusal.path("field").asText()).isEqualTo("name");
  }

  @Test
  void afterAnEndedSessionThePageGoesOnWithoutAnError() throws IOException {
    server.addUser("late", project, Role.OPERATE);
    try (Visitor late = visitor(server.base, "late")) {
      // A new hash of the same password ends the user's sessions.
      server.users.setPassword("late", TestServer.PASSWORD);
      late.open("/projects/lobby/tables");
      assertThat(late.main()).containsText("Your session has ended");
      late.signIn("late");
      assertThat(late.main().locator("h1")).hasText("Data");
      assertThat(late.main()).containsText("No tables");
      assertThat(late.main().getByRole(AriaRole.ALERT)).hasCount(0);
    }
  }

  @Test
  void aPageThatReadsTheProjectsAlsoGoesOnAfterAnEndedSession() throws IOException {
    server.addUser("later", project, Role.ADMIN);
    try (Visitor later = visitor(server.base, "later")) {
      // The tab's own question is held back, so that the page is the first to meet the end.
      List<Route> held = new ArrayList<>();
      later.page.route("**/user/authentication", held::add);
      server.users.setPassword("later", TestServer.PASSWORD);
      later.open("/projects/lobby/settings");
      assertThat(later.main()).containsText("Your session has ended");
      held.forEach(Route::abort);
      later.page.unrouteAll();
      later.signIn("later");
      assertThat(later.control("Save settings")).isVisible();
      assertThat(later.main().getByRole(AriaRole.ALERT)).hasCount(0);
    }
  }

  @Test
  void aTabThatNobodyUsesStopsAskingSoThatItsSessionCanEnd() throws IOException {
    try (Visitor absent = visitor(server.base, "ADMIN")) {
      absent.page.clock().install();
      absent.page.reload();
      absent.visit("Users");
      assertThat(absent.main()).containsText("ADMIN");
      absent.page.clock().fastForward("31:00");
      Locator notice = absent.page.getByText("not kept up to date while nobody uses it");
      assertThat(notice).isVisible();

      // A reading of the session that was under way may still ask for the projects.
      List<String> asked = new ArrayList<>();
      absent.page.onRequest(request -> asked.add(request.url()));
      server.users.add("meanwhile", TestServer.PASSWORD, false);
      absent.page.clock().runFor("01:00");
      assertThat(asked).noneMatch(url -> url.contains("/api/user"));

      absent.page.mouse().move(500, 500);
      assertThat(absent.main()).containsText("meanwhile");
      assertThat(notice).hasCount(0);
    }
  }

  @Test
  void aRoleThatIsGrantedShowsInAnOpenTab() throws IOException {
    server.users.add("newcomer", TestServer.PASSWORD, false);
    try (Visitor newcomer = visitor(server.base, "newcomer")) {
      newcomer.open("/projects/lobby/tables");
      assertThat(newcomer.main()).containsText("No such project");
      server.users.grant("newcomer", project, Role.QUERY);
      assertThat(newcomer.main().locator("h1")).hasText("Data");
    }
  }

  @Test
  void aTabFollowsWhoSignsInAtAnother() throws IOException {
    server.addUser("first", project, Role.QUERY);
    server.addUser("second", project, Role.QUERY);
    try (Visitor one = visitor(server.base, "first")) {
      Page other = one.page.waitForPopup(() -> one.page.evaluate("void open(location.href)"));
      assertThat(other.getByRole(AriaRole.NAVIGATION).first()).containsText("first");
      one.signOut();
      one.signIn("second");
      assertThat(other.getByRole(AriaRole.NAVIGATION).first()).containsText("second");
    }
  }

  @Test
  void changesOfRightsHoldTogetherThoughOneWasMadeMeanwhile() throws IOException {
    server.addUser("clerk", project, Role.QUERY);
    user.visit("Users");
    user.press("Edit the rights of clerk");
    user.field("Role in lobby").selectOption("");
    user.field("Server admin, with every right in every project").check();
    server.users.revoke("clerk", project);
    user.confirm("Save rights");
    assertThat(rightsOf("clerk").isServerAdmin()).isTrue();
    assertThat(rightsOf("clerk").roles()).isEmpty();

    Map<String, ?> halfWrong =
        Map.of("serverAdmin", false, "roles", Map.of("lobby", "query", "nowhere", "query"));
    server.call("ADMIN", "PUT /users/clerk/rights", halfWrong).refused(404, "nowhere");
    assertThat(rightsOf("clerk").isServerAdmin()).isTrue();
    assertThat(rightsOf("clerk").roles()).isEmpty();
  }

  @Test
  void aProjectsSettingsAreCheckedAndSaved() {
    open("settings");
    user.press("Add override");
    user.type("Setting", "kylin.cube.algorithm");
    user.type("Value", "quick");
    user.press("Save settings");
    assertThat(user.main().getByRole(AriaRole.ALERT)).containsText("must be one of");
    user.type("Value", "inmem");
    user.press("Save settings");
    assertThat(user.page.getByText("The settings are saved.")).isVisible();
    open("settings");
    assertThat(user.field("Value")).hasValue("inmem");

    user.type("Description", "first");
    user.press("Save settings");
    assertThat(user.page.getByText("The settings are saved.")).isVisible();
    user.type("Description", "second");
    user.page.waitForResponse(
        answer -> answer.request().method().equals("PUT"), () -> user.press("Save settings"));
    String theirs = "{\"name\": \"lobby\", \"description\": \"theirs\"}";
    call("PUT /projects", Map.of("formerProjectName", project, "projectDescData", theirs));
    user.press("Save settings");
    assertThat(user.main().getByRole(AriaRole.ALERT)).containsText("changed since you opened");
    assertThat(server.get("/projects").findValuesAsText("description"))
        .contains("theirs")
        .doesNotContain("second");
  }

  @Test
  void theConsoleWorksOverHttpsWithASecureCookie(@TempDir Path keys) throws Exception {
    Path keystore = keys.resolve("server.p12");
    Process keytool =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin/keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=localhost",
                "-storepass",
                "of the store",
                "-keystore",
                keystore.toString())
            .start();
    assertThat(keytool.waitFor()).isZero();
    URI secure =
        server.listen(
            Map.of(
                "kylin.server.port", "0",
                "kylin.server.https.keystore", keystore.toString(),
                "kylin.server.https.password-file",
                    Files.writeString(keys.resolve("password"), "of the store").toString()));
    try (Visitor careful = visitor(secure, "ADMIN")) {
      careful.visit("Users");
      assertThat(careful.page.url()).startsWith("https://");
      assertThat(careful.page.context().cookies()).singleElement().matches(cookie -> cookie.secure);
      assertThat(careful.takeErrors()).isEmpty();
    }
  }

  private Caller rightsOf(String name) throws IOException {
    return server.users.list().stream()
        .filter(each -> each.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  private static Visitor visitor(URI api, String name) {
    Visitor visitor = new Visitor(Visitor.findChromium().orElseThrow(), api);
    visitor.signIn(name);
    return visitor;
  }
}
