package io.kylinmr.spi.task;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Records that tasks read side by side, a split each. An engine on Hadoop gives the reader a {@code
 * HadoopTask}, and asks an input that is {@code NeedsTokens} for Kerberos tokens.
 */
public interface TaskInput<T> {
  /** Tasks make it by its constructor without arguments. */
  Class<? extends SplitReader<T>> reader();

  /** What the reader needs for every split. Tasks get it through {@link TaskContext#setting}. */
  Map<String, String> settings();

  /**
   * Passwords and the like, which stay out of the job's configuration, files and logs. Tasks get
   * them through {@link TaskContext#secret}.
   */
  default Map<String, String> secrets() throws IOException {
    return Map.of();
  }

  /** Splits of about this size, which together hold every record once. */
  List<Split> splits(long bytesEach) throws IOException, InterruptedException;
}
