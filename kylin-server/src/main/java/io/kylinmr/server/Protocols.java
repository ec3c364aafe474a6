package io.kylinmr.server;

import com.google.common.base.Ticker;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.postgres.PostgresServer;
import io.kylinmr.postgres.PostgresSettings;
import io.kylinmr.postgres.catalog.CatalogSelects;
import io.kylinmr.postgres.sql.CubeSelects;
import io.kylinmr.rest.ConnectionRoutes;
import io.kylinmr.rest.RestServer;
import io.kylinmr.rest.Routes;
import io.kylinmr.service.security.Authenticator;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The protocols that a server speaks. A new one is added here, and its settings to {@link
 * AllSettings}.
 *
 * @param rest which the command line also reaches on a private port
 */
public record Protocols(RestServer rest, PostgresServer postgres) implements Closeable {
  /** {@code warning} says why PostgreSQL's usual port was left out, if it was. */
  public record Addresses(String rest, @Nullable String postgres, @Nullable String warning) {}

  /** {@code processRoutes} let the command line steer the server's process. */
  public static Protocols of(
      Kylin kylin, Authenticator authenticator, Path examples, Routes processRoutes) {
    PostgresServer postgres = postgres(kylin, authenticator, Ticker.systemTicker());
    Routes more =
        api -> {
          new ConnectionRoutes(postgres::address, kylin.settings()).addTo(api);
          processRoutes.addTo(api);
        };
    return new Protocols(RestWiring.server(kylin, authenticator, examples, more), postgres);
  }

  public static PostgresServer postgres(Kylin kylin, Authenticator authenticator, Ticker ticker) {
    return new PostgresServer(
        authenticator,
        kylin.catalog(),
        new CatalogSelects(kylin.queryService(), new CubeSelects(kylin.queryService())),
        kylin.settings(),
        kylin.folder().temporary(),
        ticker);
  }

  /** Opens every configured port, or none. */
  public Addresses listen(Settings settings) throws IOException {
    String address = null;
    String warning = null;
    try {
      address = PostgresSettings.portOf(settings).isEmpty() ? null : postgres.listen(settings);
    } catch (ConflictException taken) {
      if (settings.given(PostgresSettings.PORT).isPresent()) {
        throw taken;
      }
      warning = taken.getMessage() + " The server goes on without that port.";
      LoggerFactory.getLogger(Protocols.class).warn(warning);
    }
    try {
      return new Addresses(rest.listen(settings), address, warning);
    } catch (IOException | RuntimeException e) {
      postgres.stopListening();
      throw e;
    }
  }

  public int requestsInProgress() {
    return rest.requestsInProgress() + postgres.requestsInProgress();
  }

  @Override
  public void close() throws IOException {
    try (rest) {
      postgres.close();
    }
  }
}
