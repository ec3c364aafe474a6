package io.kylinmr.spi.stream;

import io.kylinmr.cube.tail.TailChain;
import io.kylinmr.cube.tail.TailFile;
import io.kylinmr.dict.bytes.FileContent;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.UUID;

/**
 * How a hand-over's job gets the live tail from the server that holds it, which may be another. The
 * job leaves a request in its work folder. The holder answers it, and then leaves the tail.
 */
public record TailExchange(SharedFolder work) {
  private static final String FOLDER = "tail";
  private static final String REQUEST = "request-";
  private static final String ANSWER = "answer-to-";
  private static final String FILE = "tail.bin";
  private static final Duration PAUSE = Duration.ofMillis(100);

  /**
   * Waits for as long as a holder keeps answering, and says whether the tail has come.
   *
   * @param patience how long a request may lie before the holder counts as gone
   */
  public boolean request(Duration patience) throws IOException, InterruptedException {
    while (!isDelivered()) {
      String request = REQUEST + UUID.randomUUID();
      folder().write(request, new byte[0]);
      long deadline = System.nanoTime() + patience.toNanos();
      while (!isDelivered() && deadline - System.nanoTime() > 0) {
        Thread.sleep(PAUSE.toMillis());
      }
      if (!folder().exists(ANSWER + request)) {
        return isDelivered();
      }
    }
    return true;
  }

  /** Says whether any request was new. */
  public boolean answerRequests() throws IOException {
    boolean asked = false;
    for (String request : folder().list(REQUEST)) {
      if (!folder().exists(ANSWER + request)) {
        folder().write(ANSWER + request, new byte[0]);
        asked = true;
      }
    }
    return asked;
  }

  /** The job sees all of it or nothing. */
  public void deliver(TailChain tail) throws IOException {
    deliver(out -> TailFile.write(tail, out));
  }

  /** Takes a copy of the other's tail, if that has one. */
  public void copyFrom(TailExchange other) throws IOException {
    if (other.isDelivered()) {
      try (InputStream in = other.folder().open(FILE)) {
        deliver(in::transferTo);
      }
    }
  }

  private void deliver(FileContent tail) throws IOException {
    if (!isDelivered()) {
      SharedFolder attempt = folder().child(UUID.randomUUID().toString());
      try {
        attempt.write(FILE, tail);
        attempt.move(FILE, folder(), FILE);
      } finally {
        attempt.delete();
      }
    }
  }

  public TailFile open() throws IOException {
    return new TailFile(folder().open(FILE), folder().describe(FILE));
  }

  public boolean isDelivered() throws IOException {
    return folder().exists(FILE);
  }

  private SharedFolder folder() {
    return work.child(FOLDER);
  }
}
