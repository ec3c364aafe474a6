package io.kylinmr.rest;

import com.google.common.base.Suppliers;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.util.BufferUtil;

/**
 * The connection of a request whose body has been read. Jetty leaves it alone until the answer is
 * written, so only reading from it shows that the client has closed it.
 */
final class ClientConnection {
  private static final int READ_BYTES = 4096;

  private final EndPoint endPoint;
  private volatile boolean tookBytes;

  ClientConnection(Context request) {
    endPoint =
        ServletContextRequest.getServletContextRequest(request.req())
            .getConnectionMetaData()
            .getConnection()
            .getEndPoint();
  }

  /** Never blocks. One thread at a time may ask, and only before the answer has ended. */
  boolean isGone() {
    try {
      int read = endPoint.fill(BufferUtil.allocate(READ_BYTES));
      if (read > 0) {
        tookBytes = true;
      }
      return read < 0;
    } catch (IOException broken) {
      return true;
    }
  }

  /** {@link #isGone} for work that asks very often, on the request's own thread. */
  BooleanSupplier watch() {
    return Suppliers.memoizeWithExpiration(this::isGone, Duration.ofMillis(200))::get;
  }

  /** A client that sent its next request early must send it again, since that is now lost. */
  void closeIfInputWasRead(Context request) throws IOException {
    if (tookBytes && request.res().isCommitted()) {
      request.res().getOutputStream().close();
      endPoint.shutdownOutput();
    } else if (tookBytes) {
      request.header("Connection", "close");
    }
  }

  /** Closes it without ending the response. */
  void abort(Throwable why) {
    endPoint.close(why);
  }
}
