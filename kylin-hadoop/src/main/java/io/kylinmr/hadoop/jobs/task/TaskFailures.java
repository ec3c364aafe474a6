package io.kylinmr.hadoop.jobs.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.spi.BuildSettings;
import java.io.IOException;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.ChecksumException;

/** Hadoop tells a client only that a job failed, so tasks leave their causes in a folder. */
record TaskFailures(HadoopFolder folder) {
  private static final String BAD_INPUT = "input-";
  private static final String OTHER = "other-";

  static TaskFailures in(HadoopFolder work) {
    return new TaskFailures(JobRunner.scratchIn(work).child("failures"));
  }

  void record(Throwable thrown) {
    Throwable failure = thrown instanceof ChecksumException e ? RecordFiles.damaged(e) : thrown;
    boolean badInput = failure instanceof InvalidInputException;
    Throwable root = Throwables.getRootCause(failure);
    String cause = badInput ? String.valueOf(failure.getMessage()) : root.toString();
    if (root instanceof OutOfMemoryError) {
      cause =
          "a task ran out of memory. Look for a vast field or line in the source, lower %s, or give Java a larger heap"
              .formatted(BuildSettings.MEMORY_BUDGET_MB.key());
    }
    try {
      folder.write((badInput ? BAD_INPUT : OTHER) + UUID.randomUUID(), cause.getBytes(UTF_8));
    } catch (IOException e) {
      thrown.addSuppressed(e);
    }
  }

  /** Throws the best known cause of a job's failure. */
  void rethrow(String jobName, String hadoopsReason) throws IOException {
    // Sorted, so bad input comes first: other tasks may have failed only because of it.
    Optional<String> file = folder.list("").stream().findFirst();
    String cause = file.isPresent() ? new String(folder.read(file.get()), UTF_8) : hadoopsReason;
    if (file.isPresent() && file.get().startsWith(BAD_INPUT)) {
      throw new InvalidInputException(cause);
    }
    throw new IOException(
        "The job '%s' failed: %s. The server's log has the details.".formatted(jobName, cause));
  }
}
