package io.kylinmr.hadoop.jobs.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.spi.BuildSettings;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import org.apache.hadoop.fs.ChecksumException;

/** An engine may tell a client only that a job failed, so tasks leave their causes in a folder. */
record TaskFailures(HadoopFolder folder) {
  private static final String BAD_INPUT = "input-";
  private static final String OTHER = "other-";
  private static final int MOST_READ = 100;

  static TaskFailures in(HadoopFolder work) {
    return new TaskFailures(JobRunner.scratchIn(work).child("failures"));
  }

  void record(Throwable thrown) {
    Throwable failure = thrown instanceof ChecksumException e ? RecordFiles.damaged(e) : thrown;
    boolean badInput = failure instanceof InvalidInputException;
    Throwable root = Throwables.getRootCause(failure);
    if (isStop(root)) {
      return;
    }
    String cause = badInput ? String.valueOf(failure.getMessage()) : root.toString();
    if (root instanceof OutOfMemoryError) {
      cause =
          "a task ran out of memory. Look for a vast field or line in the source, lower %s, or give Java a larger heap"
              .formatted(BuildSettings.MEMORY_BUDGET_MB.key());
    }
    try {
      String name = System.currentTimeMillis() + "-" + UUID.randomUUID();
      folder.write((badInput ? BAD_INPUT : OTHER) + name, cause.getBytes(UTF_8));
    } catch (IOException e) {
      thrown.addSuppressed(e);
    }
  }

  /** A task is stopped because something else has failed, which its own words would hide. */
  private static boolean isStop(Throwable root) {
    // A socket's timeout is of a subclass, and is a cause.
    return root.getClass() == InterruptedIOException.class
        || root instanceof InterruptedException
        || root instanceof ClosedByInterruptException
        || root instanceof CancellationException;
  }

  /** Throws the best known cause of a job's failure. */
  void rethrow(String jobName, String enginesReason) throws IOException {
    // Other tasks may have failed only because of bad input.
    Optional<String> badInput = causes(BAD_INPUT).stream().findFirst();
    if (badInput.isPresent()) {
      throw new InvalidInputException(badInput.get());
    }
    // Attempts that were retried have left causes too.
    List<String> others = causes(OTHER);
    String cause =
        others.stream()
            .filter(enginesReason::contains)
            .findFirst()
            .orElse(others.isEmpty() ? enginesReason : others.get(0));
    throw new IOException(
        "The job '%s' failed: %s. The server's log has the details.".formatted(jobName, cause));
  }

  /** The earliest first. A task that was killed while it wrote its own leaves an empty file. */
  private List<String> causes(String kind) throws IOException {
    List<String> causes = new ArrayList<>();
    for (String name : Iterables.limit(folder.list(kind), MOST_READ)) {
      causes.add(new String(folder.read(name), UTF_8));
    }
    causes.removeIf(String::isEmpty);
    return causes;
  }
}
