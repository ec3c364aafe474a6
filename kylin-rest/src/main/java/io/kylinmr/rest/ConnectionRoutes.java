package io.kylinmr.rest;

import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.service.home.ServerSettings;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What a BI tool must be told.
 *
 * @param postgres where PostgreSQL's protocol is served now, which the settings alone do not say
 */
public record ConnectionRoutes(Supplier<Optional<InetSocketAddress>> postgres, Settings settings)
    implements Routes {
  @Override
  public void addTo(Api api) {
    api.get(
            "/connection",
            Access.ANY_USER,
            "Gives the port for PostgreSQL's clients (null if none is open), whether only this"
                + " machine reaches it, and whether it needs TLS")
        .answer(
            request -> {
              Optional<InetSocketAddress> open = postgres.get();
              return Api.object()
                  .put("postgres_port", open.map(InetSocketAddress::getPort).orElse(null))
                  .put(
                      "loopback",
                      open.filter(at -> at.getAddress().isLoopbackAddress()).isPresent())
                  .put("tls", !settings.get(ServerSettings.KEYSTORE).isEmpty());
            });
  }
}
