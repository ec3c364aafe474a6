package io.kylinmr.rest;

import static io.kylinmr.rest.TestServer.PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(120)
class UserRoutesTest {
  private TwoProjects server;
  private Client admin;

  @BeforeAll
  void start(@TempDir Path data) throws Exception {
    server = new TwoProjects(data, api -> {});
    admin = server.as("ADMIN");
  }

  @AfterAll
  void stop() throws IOException {
    server.close();
  }

  @Test
  void everyChangeCountsAtOnceForThePasswordAndForOpenSessions() throws Exception {
    assertThat(
            admin
                .send("POST /users", "{\"username\": \"Ann\", \"password\": \"the password\"}")
                .statusCode())
        .isEqualTo(200);
    String job = "/jobs/" + TwoProjects.nameOf(Target.Kind.JOB, TwoProjects.SECRET);
    List<Client> ann = List.of(server.as("ann"), server.as("ANN").loggedIn());
    assertAllGet(ann, job, 404);
    assertThat(admin.send("PUT /users/ann/roles/SECRET", "{\"role\": \"operate\"}").body())
        .contains("\"roles\":{\"secret\":\"operate\"}");
    assertAllGet(ann, job, 200);
    admin.send("PUT /users/ann/roles/secret", "{\"role\": \"QUERY\"}");
    assertAllGet(ann, job, 403);
    admin.send("DELETE /users/ann/roles/secret");
    assertAllGet(ann, job, 404);
    admin.send("PUT /users/ann/server_admin");
    assertAllGet(ann, "/users", 200);
    admin.send("DELETE /users/ann/server_admin");
    assertAllGet(ann, "/users", 403);
    admin.send("PUT /users/ann/password", "{\"password\": \"another one\"}");
    assertAllGet(ann, "/cubes", 401);

    ann =
        List.of(
            server.anyone.as("ann", "another one"),
            server.anyone.as("ann", "another one").loggedIn());
    assertAllGet(ann, "/cubes", 200);
    admin.send("DELETE /users/ann");
    assertAllGet(ann, "/cubes", 401);
  }

  @Test
  void aCookieAloneNeitherChangesThePasswordNorEarnsAnother() throws Exception {
    server.users.add("bob", PASSWORD, false);
    Client bob = server.as("bob").loggedIn();
    assertThat(bob.send("GET /user/authentication").headers().firstValue("Set-Cookie")).isEmpty();
    String change = "{\"password\": \"%s\", \"newPassword\": \"another one\"}";
    assertThat(bob.send("PUT /user/password", change.formatted("a guess")).statusCode())
        .isEqualTo(403);
    assertThat(bob.send("PUT /user/password", change.formatted(PASSWORD)).statusCode())
        .isEqualTo(200);
    assertThat(server.anyone.as("bob", "another one").status("GET /cubes")).isEqualTo(200);
  }

  @Test
  void aCookieIsKeptFromScriptsAndOtherSitesAndEndsAtLogout() throws Exception {
    assertThat(
            admin.send("GET /user/authentication").headers().firstValue("Set-Cookie").orElseThrow())
        .contains("HttpOnly", "SameSite=Strict", "Path=/kylin")
        .doesNotContain("Secure");
    Client session = admin.loggedIn();
    for (Client client : List.of(session, admin)) {
      assertThat(client.with("Origin", "http://127.0.0.1:1").status("POST /user/logout"))
          .isEqualTo(403);
      assertThat(client.with("Sec-Fetch-Site", "same-site").status("GET /cubes")).isEqualTo(403);
      assertThat(client.with("Origin", client.base().replace(Api.BASE, "")).status("GET /cubes"))
          .isEqualTo(200);
      // As behind a proxy that changes Host.
      assertThat(
              client
                  .with("Origin", "https://example.org")
                  .with("Sec-Fetch-Site", "same-origin")
                  .status("GET /cubes"))
          .isEqualTo(200);
    }
    assertThat(session.status("POST /user/logout")).isEqualTo(200);
    assertThat(session.send("GET /cubes").body()).contains("The session has ended");
  }

  @Test
  void guessingIsRefusedAlikeForRealAndUnknownUsers() throws Exception {
    server.users.add("cy", PASSWORD, false);
    Client session = server.as("cy").loggedIn();
    assertThat(server.anyone.as("cy", "wrong").send("GET /cubes").body())
        .isEqualTo(server.anyone.as("nobody", "wrong").send("GET /cubes").body());
    for (String name : List.of("cy", "nobody")) {
      HttpResponse<String> answer;
      int guesses = 0;
      do {
        answer = server.anyone.as(name, "guess " + guesses++).send("GET /cubes");
      } while (answer.statusCode() == 401 && guesses < 20);
      assertThat(answer.statusCode()).isEqualTo(429);
      assertThat(answer.headers().firstValueAsLong("Retry-After").orElseThrow()).isBetween(1L, 10L);
    }
    assertAllGet(List.of(session, session.as("cy", PASSWORD), admin, server.owner), "/cubes", 200);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          POST /users                      | {"username": "x"} | 400 | password
          PUT /users/outsider/roles/secret | {"role": "boss"}  | 400 | query, operate or admin
          PUT /users/outsider/roles/secrt  | {"role": "query"} | 404 | Did you mean 'secret'?
          PUT /users/none/roles/secret     | {"role": "query"} | 404 | There is no user 'none'
          DELETE /users/admin              | ``                | 409 | ADMIN always stays
          """)
  void aMistakeIsNamed(String call, String body, int status, String message) throws Exception {
    HttpResponse<String> answer = admin.send(call, body);
    assertThat(answer.statusCode()).isEqualTo(status);
    assertThat(answer.body()).contains(message);
  }

  private static void assertAllGet(List<Client> clients, String path, int status) throws Exception {
    for (Client client : clients) {
      assertThat(client.status("GET " + path))
          .as("%s", client.headers().keySet())
          .isEqualTo(status);
    }
  }
}
