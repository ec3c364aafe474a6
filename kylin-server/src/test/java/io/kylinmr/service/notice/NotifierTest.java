package io.kylinmr.service.notice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import com.sun.net.httpserver.HttpServer;
import io.kylinmr.build.SegmentBuild;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.cube.definition.Upkeep;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.job.JobPlan;
import io.kylinmr.job.JobPlanner;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.Scheduler;
import io.kylinmr.job.Status;
import io.kylinmr.job.Step;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.service.SmallCube;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class NotifierTest {
  private static final String ERROR = "Bad value 'x\r\nBcc: spy@example.com' in \"Zürich\"";
  private static final String WARNING = "The filter left out 3 rows.";

  private final GreenMail smtp =
      new GreenMail(new ServerSetup(0, "127.0.0.1", "smtp").dynamicPort());
  private final List<JsonNode> calls = new CopyOnWriteArrayList<>();
  private final AtomicInteger refusals = new AtomicInteger();
  private final Map<String, String> settings = new HashMap<>();
  private HttpServer hook;
  private @TempDir Path folder;

  @BeforeEach
  void listen() throws IOException {
    smtp.start();
    hook = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    hook.createContext(
        "/hook",
        exchange -> {
          calls.add(new ObjectMapper().readTree(exchange.getRequestBody()));
          exchange.sendResponseHeaders(refusals.getAndDecrement() > 0 ? 503 : 204, -1);
          exchange.close();
        });
    hook.start();
    settings.put(NoticeSettings.MAIL_HOST.key(), "127.0.0.1");
    settings.put(NoticeSettings.MAIL_PORT.key(), Integer.toString(smtp.getSmtp().getPort()));
    settings.put(Upkeep.MAIL_ENABLED.key(), "true");
  }

  @AfterEach
  void stop() {
    smtp.stop();
    hook.stop(0);
  }

  /** Returns the notes of applying the cube. */
  private List<String> end(String cubeFields, Status... statuses) throws IOException {
    MetadataStore store = new FileMetadataStore(folder);
    Catalog catalog =
        new Catalog(
            store,
            new CubeRepository(store),
            SegmentDefinitions.in(id -> null),
            Settings.of(settings),
            Kylin.SETTINGS.all(),
            model -> {});
    List<String> notes =
        catalog
            .apply(
                SmallCube.files("date", "yyyy-MM-dd").stream()
                    .map(
                        file ->
                            new DefinitionFile(
                                file.path(),
                                file.text()
                                    .replace(
                                        "\"dimensions\"",
                                        cubeFields.replace('\'', '"') + "\"dimensions\"")))
                    .toList(),
                "p",
                false)
            .notes();
    try (Notifier notifier = new Notifier(catalog, Settings.of(settings));
        Scheduler jobs = new Scheduler(store, new ByName(), Settings.DEFAULTS, Clock.systemUTC())) {
      jobs.onEnd(notifier);
      for (Status status : statuses) {
        String id = status.name().toLowerCase(Locale.ROOT);
        SegmentBuild build =
            new SegmentBuild(Operation.Kind.MERGE, "s", new TimeRange(0, 86_400_000), false, false);
        jobs.submit(
            new JobRequest(id, "MERGE", id, "p", "c", "ann", build.toParameters(), Map.of()),
            () -> {});
        if (status == Status.DISCARDED) {
          jobs.cancel(id);
        }
        jobs.await(id);
      }
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
    return notes;
  }

  /** A job's name says how it ends. */
  private static final class ByName implements JobPlanner {
    @Override
    public JobPlan plan(JobRequest request) {
      Step.Action action =
          context -> {
            context.warn(WARNING);
            if (request.name().equals("error")) {
              throw new InvalidInputException(ERROR);
            } else if (request.name().equals("discarded")) {
              new CountDownLatch(1).await();
            }
          };
      return new JobPlan("", List.of(new Step("only", action)));
    }

    @Override
    public void discard(JobRequest request) {}
  }

  @Test
  void failuresAreAlwaysMailedAndOtherEndsOnlyIfListed() throws Exception {
    settings.put(NoticeSettings.ADMIN_MAIL.key(), "admin@example.com");

    List<String> notes =
        end(
            "'notify_list': ['a@example.com; b@example.com', 'http://example.com/x'], 'status_need_notify': ['succeed'],",
            Status.FINISHED,
            Status.ERROR,
            Status.DISCARDED);

    assertThat(notes).singleElement().asString().contains("notify_list", "no mail address");
    assertThat(smtp.getUserManager().listUser())
        .map(user -> user.getEmail())
        .containsExactlyInAnyOrder("a@example.com", "b@example.com", "admin@example.com");
    Map<String, String> bodies = new HashMap<>();
    for (MimeMessage mail : smtp.getReceivedMessages()) {
      bodies.put(mail.getSubject(), (String) mail.getContent());
    }
    String subject = "Kylin MR: the merge of c, [1970-01-01, 1970-01-02), has ";
    assertThat(bodies).containsOnlyKeys(subject + "finished", subject + "failed");
    assertThat(bodies.get(subject + "failed")).contains(ERROR, "resume error");
    assertThat(bodies.get(subject + "finished")).contains(WARNING);
  }

  @Test
  void aCubeIsToldWhenItsMailWouldGoNowhere() throws Exception {
    settings.remove(Upkeep.MAIL_ENABLED.key());

    assertThat(end("'notify_list': ['a@example.com'],", Status.ERROR))
        .singleElement()
        .asString()
        .contains(Upkeep.MAIL_ENABLED.key());
    assertThat(smtp.getReceivedMessages()).isEmpty();
  }

  @Test
  void aPasswordIsNotSentInTheClearUnasked() throws Exception {
    smtp.setUser("kylin", "secret");
    settings.put(NoticeSettings.MAIL_USER.key(), "kylin");
    settings.put(NoticeSettings.MAIL_PASSWORD.key(), "secret");
    Notice notice =
        new Notice("ERROR", "p", "c", "build", "all rows", "id", "ann", null, List.of(), "text");
    ThrowingCallable send =
        () ->
            new Mail(Settings.of(settings), Duration.ofSeconds(30))
                .send(notice, List.of("a@example.com"));

    assertThatThrownBy(send).hasMessageContaining("STARTTLS is required");
    settings.put(NoticeSettings.MAIL_TLS.key(), "false");
    assertThatCode(send).doesNotThrowAnyException();
    assertThat(smtp.getReceivedMessages()).hasSize(1);
  }

  @Test
  void theWebhookHearsOfEveryEndAndIsTriedAgain() throws Exception {
    settings.put(
        NoticeSettings.WEBHOOK.key(), "http://127.0.0.1:" + hook.getAddress().getPort() + "/hook");
    refusals.set(1);

    end("", Status.FINISHED, Status.ERROR, Status.DISCARDED);

    assertThat(calls)
        .hasSize(4)
        .map(call -> call.path("status").asText())
        .containsOnly("SUCCEED", "ERROR", "DISCARDED");
    assertThat(calls)
        .anyMatch(
            call ->
                call.path("error").asText().equals(ERROR)
                    && call.path("cube").asText().equals("c")
                    && call.path("warnings").path(0).asText().equals(WARNING));
  }
}
