package io.kylinmr.hive.driver;

import com.google.common.base.Throwables;
import io.kylinmr.hadoop.cluster.Application;
import io.kylinmr.metadata.error.FullDisk;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/**
 * Sorts Hive's failures. A fault of the statement becomes an {@link InvalidInputException}; an
 * outage or a lost job becomes an {@link IOException}, which a job retries.
 */
public final class HiveErrors {
  /** Matched as text, since the metastore and HiveServer2 pass on only the text of a cause. */
  private static final Pattern OUTAGE =
      Pattern.compile(
          "\\b(TTransport|Connect|ConnectTimeout|Socket|SocketTimeout|NoRouteToHost|SafeMode|Standby|Retriable|BlockMissing)Exception\\b"
              + "|Could not connect to meta store|End of File Exception between local host|Failed on local exception");

  private HiveErrors() {}

  /**
   * Hive's reason, without the names of its classes.
   *
   * @throws IOException if the statement is not at fault
   */
  public static InvalidInputException refusal(Exception e) throws IOException {
    throwIfOutage(e);
    String message = e.getMessage() == null ? rootMessage(e) : e.getMessage();
    String reason =
        message
            .lines()
            .findFirst()
            .orElse("")
            .replaceFirst("^FAILED: ", "")
            .replaceFirst("^Execution Error, return code \\d+ from [\\w.]+\\s*", "")
            .replaceAll("\\b[\\w.]*Exception:? ", "")
            .replaceFirst("^\\w+Exception\\(message:(.*)\\)$", "$1")
            .replaceFirst("^\\[Error \\d+]: ", "")
            .strip();
    if (reason.contains("with a non-ACID transaction manager")) {
      reason += ". For a transactional table, set kylin.source.hive.jdbc-url to a HiveServer2.";
    }
    return new InvalidInputException(
        reason.isEmpty() ? "Hive's job failed. The log has the cause." : "Hive says: " + reason, e);
  }

  /** A failed call to the metastore, which can be retried. */
  public static IOException ofMetastore(Exception e) {
    return new IOException("Hive's metastore failed: " + rootMessage(e), e);
  }

  /** Throws if a service that is down, or a full disk, has caused the failure. */
  public static void throwIfOutage(Throwable failure) throws IOException {
    Optional<String> full = FullDisk.explain(failure);
    if (full.isPresent()) {
      throw new IOException(full.get(), failure);
    }
    if (Throwables.getCausalChain(failure).stream()
        .anyMatch(cause -> OUTAGE.matcher(cause.toString()).find())) {
      throw new IOException(
          "Hive cannot reach the metastore, HDFS or YARN (%s). Run doctor to see which."
              .formatted(rootMessage(failure)),
          failure);
    }
  }

  /** Throws the task's own error, if one of these has failed or been killed. */
  public static void throwIfLost(List<Application> applications)
      throws IOException, InterruptedException {
    for (Application application : applications) {
      if (application.isLost()) {
        throw jobFailure(application.await(progress -> {}).failure().orElse(""));
      }
    }
  }

  /** Returns a failure to retry, but throws an error of Hive's own operators as bad input. */
  public static IOException jobFailure(String cause) {
    if (cause.contains(HiveException.class.getSimpleName())
        && !OUTAGE.matcher(cause).find()
        && FullDisk.explain(cause).isEmpty()) {
      throw new InvalidInputException("Hive's job failed: " + cause);
    }
    return new IOException("Hive's job failed: " + cause);
  }

  public static String rootMessage(Throwable e) {
    Throwable root = Throwables.getRootCause(e);
    return root.getMessage() == null
        ? root.toString()
        : root.getMessage()
            .lines()
            .findFirst()
            .orElse("")
            .replaceAll("\\b(?:[a-z]\\w*\\.)+\\w+Exception: ", "");
  }
}
