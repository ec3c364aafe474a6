package io.kylinmr.hive.cluster;

import io.kylinmr.hadoop.cluster.Application;
import io.kylinmr.hive.driver.Outages;
import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Why a statement's job failed on YARN, and whether it is worth another try. */
public final class JobFailures {
  private JobFailures() {}

  /** Throws the task's own error, if one of these has failed or been killed. */
  public static void throwIfLost(List<Application> applications)
      throws IOException, InterruptedException {
    for (Application application : applications) {
      if (application.isLost()) {
        throw passing(application.await(progress -> {}).failure().orElse(""));
      }
    }
  }

  /**
   * As in the embedded runtime, an error of Hive's own operators is thrown as bad input instead.
   */
  public static IOException passing(String cause) {
    if (cause.contains(HiveException.class.getSimpleName()) && !Outages.isIn(cause)) {
      throw new InvalidInputException("Hive's job failed: " + cause);
    }
    return new IOException("Hive's job failed: " + cause);
  }
}
