package io.kylinmr.server;

import com.google.common.io.Closer;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.rest.RestServer;
import io.kylinmr.rest.Routes;
import io.kylinmr.service.ProtocolServer;
import io.kylinmr.service.security.Authenticator;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * The protocols that a server speaks. A new one is added to {@code others} in {@link #of}, and its
 * settings to {@link AllSettings}.
 *
 * @param rest apart from the others, because the command line also reaches it on a private port
 */
public record Protocols(RestServer rest, List<ProtocolServer> others) implements Closeable {
  /** {@code processRoutes} let the command line steer the server's process. */
  public static Protocols of(
      Kylin kylin, Authenticator authenticator, Path examples, Routes processRoutes) {
    List<ProtocolServer> others = List.of();
    return new Protocols(RestWiring.server(kylin, authenticator, examples, processRoutes), others);
  }

  /** Opens every configured port, and returns the REST API's address. */
  public String listen(Settings settings) throws IOException {
    for (ProtocolServer other : others) {
      other.listen(settings);
    }
    return rest.listen(settings);
  }

  public int requestsInProgress() {
    return rest.requestsInProgress()
        + others.stream().mapToInt(ProtocolServer::requestsInProgress).sum();
  }

  @Override
  public void close() throws IOException {
    try (Closer closer = Closer.create()) {
      closer.register(rest);
      others.forEach(closer::register);
    }
  }
}
