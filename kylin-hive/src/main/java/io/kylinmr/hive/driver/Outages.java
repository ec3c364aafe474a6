package io.kylinmr.hive.driver;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.util.regex.Pattern;

/** Tells a service that is down, which may pass, from a fault of the statement. */
public final class Outages {
  /** By text, since the metastore and HiveServer2 pass on only that of their own causes. */
  private static final Pattern SIGNS =
      Pattern.compile(
          "\\b(TTransport|Connect|ConnectTimeout|Socket|SocketTimeout|NoRouteToHost|SafeMode|Standby|Retriable|BlockMissing)Exception\\b"
              + "|Could not connect to meta store|End of File Exception between local host|Failed on local exception");

  private Outages() {}

  /** Whether the text of an error tells of one. */
  public static boolean isIn(String error) {
    return SIGNS.matcher(error).find();
  }

  /** Throws what a job retries, if an outage has caused this. */
  public static void throwIfBehind(Exception failure) throws IOException {
    if (Throwables.getCausalChain(failure).stream().anyMatch(cause -> isIn(cause.toString()))) {
      throw new IOException(
          "Hive cannot reach the metastore, HDFS or YARN (%s). Run doctor to see which."
              .formatted(Session.rootMessage(failure)),
          failure);
    }
  }
}
