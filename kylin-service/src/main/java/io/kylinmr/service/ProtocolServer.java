package io.kylinmr.service;

import io.kylinmr.metadata.settings.Settings;
import java.io.Closeable;
import java.io.IOException;

/**
 * Serves clients over one protocol, such as REST. It asks {@code Authenticator} who is calling, and
 * leaves rights to {@code QueryService} and {@code AccessPolicy}.
 */
public interface ProtocolServer extends Closeable {
  /**
   * Opens the port that the settings name, and returns its address. Temporary servers open none.
   */
  String listen(Settings settings) throws IOException;

  /** How many requests are being answered now. A temporary server does not end during one. */
  int requestsInProgress();
}
