package io.kylinmr.postgres;

import com.google.common.base.Ticker;
import io.kylinmr.postgres.session.Backend;
import io.kylinmr.postgres.type.SqlState;
import io.kylinmr.postgres.wire.Wire;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A server's connections, within their limits. Those that have not logged in are counted apart, so
 * that strangers cannot take the users' places, and a cancel gets through to a full server.
 */
final class Connections {
  /** {@code secret} lets another connection cancel this one's statement. */
  private record Admitted(Wire wire, Backend backend, int secret) {}

  static final int MAX_LOGGING_IN = 200;
  static final Duration LOGIN_TIME = Duration.ofSeconds(30);

  private final int limit;
  private final Ticker ticker;
  private final SecureRandom random = new SecureRandom();

  /** With the times of their arrival, the oldest first. */
  private final Map<Wire, Long> loggingIn = new LinkedHashMap<>();

  private final Map<Integer, Admitted> admitted = new HashMap<>();
  private int lastId;
  private boolean closed;

  Connections(int limit, Ticker ticker) {
    this.limit = limit;
    this.ticker = ticker;
  }

  /** Gives its process id. The oldest makes room, since a real client logs in at once. */
  synchronized int arrive(Wire wire) {
    if (closed) {
      wire.close();
    } else if (loggingIn.size() == MAX_LOGGING_IN) {
      Wire oldest = loggingIn.keySet().iterator().next();
      loggingIn.remove(oldest);
      oldest.close();
    }
    loggingIn.put(wire, ticker.read());
    do {
      lastId = lastId == Integer.MAX_VALUE ? 1 : lastId + 1;
    } while (admitted.containsKey(lastId));
    return lastId;
  }

  /** Gives its secret. */
  synchronized int admit(int id, Wire wire, Backend backend) {
    if (admitted.size() == limit) {
      throw SqlState.TOO_MANY_CONNECTIONS.error(
          "The server has %d connections already. Close one, or raise %s.",
          limit, PostgresSettings.MAX_CONNECTIONS.key());
    }
    int secret = random.nextInt();
    loggingIn.remove(wire);
    admitted.put(id, new Admitted(wire, backend, secret));
    return secret;
  }

  synchronized void leave(int id, Wire wire) {
    loggingIn.remove(wire);
    admitted.remove(id);
    wire.close();
  }

  synchronized void cancel(Startup.Cancel request) {
    Admitted target = admitted.get(request.processId());
    if (target != null && target.secret() == request.secret()) {
      target.backend().cancel();
    }
  }

  synchronized int busy() {
    return (int) admitted.values().stream().filter(one -> one.backend().isBusy()).count();
  }

  /** Closes those that take too long to log in, or to read what they were sent. */
  synchronized void closeLate() {
    loggingIn.forEach(
        (wire, arrival) -> {
          if (ticker.read() - arrival > LOGIN_TIME.toNanos()) {
            wire.close();
          }
        });
    admitted.values().stream().map(Admitted::wire).filter(Wire::isStuck).forEach(Wire::close);
  }

  synchronized void close() {
    closed = true;
    loggingIn.keySet().forEach(Wire::close);
    admitted.values().forEach(one -> one.wire().close());
  }
}
