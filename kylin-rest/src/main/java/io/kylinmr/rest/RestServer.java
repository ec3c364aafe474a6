package io.kylinmr.rest;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.service.ProtocolServer;
import io.kylinmr.service.home.ServerSettings;
import io.kylinmr.service.security.AccessPolicy;
import io.kylinmr.service.security.Https;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** The HTTP server. It starts on a free loopback port, which no other program can have taken. */
public final class RestServer implements ProtocolServer {
  private static final String LOOPBACK = "127.0.0.1";

  private final AtomicInteger working = new AtomicInteger();
  private final Javalin javalin;

  public RestServer(
      LoginFilter loginFilter, AccessPolicy policy, Metrics metrics, List<Routes> routes) {
    javalin =
        Javalin.create(
            config -> {
              configure(config);
              Api api = new Api(config.routes, policy);
              config.routes.before(
                  request -> {
                    request
                        .header("Cache-Control", "no-store")
                        .header("X-Content-Type-Options", "nosniff");
                    if (!api.isPublic(request) && !ConsoleFiles.has(request)) {
                      loginFilter.admit(request);
                    }
                  });
              config.requestLogger.http(metrics::record);
              routes.forEach(group -> group.addTo(api));
              new ConsoleFiles().addTo(config.routes);
            });
  }

  /** Returns the API's address. */
  public String start() {
    javalin.start(LOOPBACK, 0);
    return urlOf("http", LOOPBACK, javalin.port());
  }

  /** Port 0 is any free one. With a keystore, this port speaks only HTTPS. */
  @Override
  public String listen(Settings settings) throws IOException {
    String address = settings.get(ServerSettings.ADDRESS);
    int port = settings.get(ServerSettings.PORT);
    Optional<SSLContext> tls = Https.contextOf(settings);
    Server jetty = javalin.jettyServer().server();
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    // Otherwise Jetty takes a header for an earlier one that differs in case, as Base64 can.
    http.setHeaderCacheCaseSensitive(true);
    SslContextFactory.Server certificate = null;
    if (tls.isPresent()) {
      certificate = new SslContextFactory.Server();
      certificate.setSslContext(tls.get());
      // Which names to accept for the certificate is for the client to judge.
      http.addCustomizer(new SecureRequestCustomizer(false));
    }
    ServerConnector connector =
        new ServerConnector(jetty, certificate, new HttpConnectionFactory(http));
    connector.setHost(address);
    connector.setPort(port);
    try {
      connector.open();
      jetty.addConnector(connector);
      connector.start();
    } catch (Exception e) {
      throw new HttpResponseException(
          HttpStatus.SERVICE_UNAVAILABLE.getCode(),
          "Cannot listen on %s:%s (%s). Stop what is using it, or set kylin.server.port or kylin.server.address."
              .formatted(address, port, Throwables.getRootCause(e)));
    }
    jetty.manage(connector);
    return urlOf(tls.isPresent() ? "https" : "http", address, connector.getLocalPort());
  }

  @Override
  public int requestsInProgress() {
    return working.get();
  }

  @Override
  public void close() {
    javalin.stop();
  }

  static String version() {
    return Objects.requireNonNullElse(
        RestServer.class.getPackage().getImplementationVersion(), "unpackaged");
  }

  private void configure(JavalinConfig config) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.http.compressionStrategy = CompressionStrategy.NONE;
    config.http.prefer405over404 = true;
    config.router.handlerWrapper(
        endpoint ->
            request -> {
              working.incrementAndGet();
              try {
                endpoint.handler.handle(request);
              } catch (Error e) {
                // Javalin would answer an OutOfMemoryError with an empty body.
                throw new ExecutionException(e);
              } finally {
                working.decrementAndGet();
              }
            });
    ErrorResponses.addTo(config.routes);
  }

  private static String urlOf(String scheme, String address, int port) {
    return scheme + "://" + HostAndPort.fromParts(address, port) + Api.BASE;
  }
}
