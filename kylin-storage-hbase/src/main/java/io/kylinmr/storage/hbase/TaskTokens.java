package io.kylinmr.storage.hbase;

import io.kylinmr.job.Failure;
import io.kylinmr.metadata.error.Interrupts;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.security.token.TokenUtil;
import org.apache.hadoop.security.token.Token;

/** Tasks have no keytab, so a kerberized HBase knows them by a token that their job carries. */
final class TaskTokens {
  private TaskTokens() {}

  /** A new one each time, since a token that the server kept would run out in a week. */
  static Optional<Token<?>> obtain(Connection connection) throws IOException {
    if (!User.isHBaseSecurityEnabled(connection.getConfiguration())) {
      return Optional.empty();
    }
    try {
      return Optional.of(TokenUtil.obtainToken(connection, User.getCurrent()));
    } catch (InterruptedException e) {
      throw Interrupts.asIoException("Interrupted while asking HBase for a token");
    } catch (IOException e) {
      throw new IOException(
          "HBase gave no token for a merge's tasks (%s). Check that its hbase.coprocessor.region.classes has TokenProvider."
              .formatted(Failure.of(e).message()),
          e);
    }
  }
}
