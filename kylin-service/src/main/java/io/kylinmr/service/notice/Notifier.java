package io.kylinmr.service.notice;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Suppliers;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.kylinmr.cube.definition.CubeDefinitions;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.definition.Upkeep;
import io.kylinmr.cube.segment.Actor;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.job.Failure;
import io.kylinmr.job.Job;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.Status;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.settings.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends each job's notices in the background. One that cannot be sent is logged, and no more. */
public final class Notifier implements Consumer<Job>, Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Notifier.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Duration PAUSE = Duration.ofSeconds(1);
  private static final int ATTEMPTS = 3;

  @FunctionalInterface
  private interface Delivery {
    void attempt() throws IOException, InterruptedException;
  }

  private final CubeDefinitions definitions;
  private final Settings settings;
  private final Supplier<HttpClient> http = Suppliers.memoize(HttpClient::newHttpClient);
  private final ExecutorService senders =
      Executors.newFixedThreadPool(
          2, new ThreadFactoryBuilder().setNameFormat("notice-%d").setDaemon(true).build());

  public Notifier(CubeDefinitions definitions, Settings settings) {
    this.definitions = definitions;
    this.settings = settings;
  }

  @Override
  public void accept(Job job) {
    if (job.status() == Status.FINISHED && isHandOver(job.request())) {
      return;
    }
    try {
      Optional<DeclaredCube> cube = find(job.request().subject());
      Settings own = cube.map(DeclaredCube::settings).orElse(settings);
      Notice notice = Notice.of(job);
      boolean failed = job.status() == Status.ERROR;
      if (!own.get(NoticeSettings.WEBHOOK).isEmpty()
          && (failed || !own.get(NoticeSettings.WEBHOOK_ERRORS_ONLY))) {
        send("webhook", notice, () -> post(notice));
      }
      Upkeep upkeep = cube.map(DeclaredCube::upkeep).orElse(Upkeep.NONE);
      List<String> recipients = recipients(upkeep);
      if (own.get(Upkeep.MAIL_ENABLED)
          && !recipients.isEmpty()
          && (failed || upkeep.notifyOn().contains(notice.status()))) {
        send("mail", notice, () -> new Mail(settings, TIMEOUT).send(notice, recipients));
      }
    } catch (RuntimeException e) {
      LOG.warn("No notice of job {} could be sent", job.id(), e);
    }
  }

  /** A live stream builds every few minutes, and only a failure of that is news. */
  private static boolean isHandOver(JobRequest request) {
    return request.submitter().equals(Actor.SYSTEM)
        && request.type().equals(Operation.Kind.BUILD.name());
  }

  /** A definition that no longer loads is one more reason to tell the admins. */
  private Optional<DeclaredCube> find(String cube) {
    try {
      return Optional.of(definitions.cube(cube));
    } catch (IOException | UserException e) {
      return Optional.empty();
    }
  }

  private List<String> recipients(Upkeep upkeep) {
    return Stream.concat(
            upkeep.notifyList().stream(),
            Upkeep.addressesIn(settings.get(NoticeSettings.ADMIN_MAIL)).stream())
        .filter(Upkeep::isAddress)
        .distinct()
        .toList();
  }

  private void send(String way, Notice notice, Delivery delivery) {
    senders.execute(
        () -> {
          try {
            for (int attempt = 1; !tried(way, notice, delivery) && attempt < ATTEMPTS; attempt++) {
              Thread.sleep(attempt * PAUSE.toMillis());
            }
          } catch (InterruptedException stopping) {
            LOG.warn("The server stopped before the {} for job {} was sent", way, notice.job());
          }
        });
  }

  private static boolean tried(String way, Notice notice, Delivery delivery)
      throws InterruptedException {
    try {
      delivery.attempt();
      return true;
    } catch (IOException e) {
      LOG.warn("The {} for job {} was not sent: {}", way, notice.job(), Failure.of(e).message());
      return false;
    }
  }

  /** The address is often a secret, so no message has it. */
  private void post(Notice notice) throws IOException, InterruptedException {
    HttpResponse<InputStream> answer =
        http.get()
            .send(
                HttpRequest.newBuilder(URI.create(settings.get(NoticeSettings.WEBHOOK)))
                    .version(HttpClient.Version.HTTP_1_1)
                    .timeout(TIMEOUT)
                    .header("Content-Type", "application/json")
                    .POST(
                        HttpRequest.BodyPublishers.ofString(
                            new ObjectMapper().writeValueAsString(notice)))
                    .build(),
                HttpResponse.BodyHandlers.ofInputStream());
    answer.body().close();
    if (answer.statusCode() / 100 != 2) {
      throw new IOException("The answer had status " + answer.statusCode());
    }
  }

  /** Waits for what is on its way, as a temporary server ends right after its job. */
  @Override
  public void close() {
    MoreExecutors.shutdownAndAwaitTermination(senders, TIMEOUT.multipliedBy(2L * ATTEMPTS));
  }
}
