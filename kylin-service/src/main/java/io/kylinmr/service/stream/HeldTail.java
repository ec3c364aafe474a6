package io.kylinmr.service.stream;

import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.tail.TailChain;
import io.kylinmr.spi.stream.TailExchange;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A tail that is being handed over, kept in case its job finds fewer messages in the topic. */
final class HeldTail {
  private final String jobId;
  private final TailChain chain;
  private final Workspace workspace;
  private final Trouble trouble;
  private @Nullable Future<?> writing;

  HeldTail(String cube, String jobId, TailChain chain, Workspace workspace) {
    this.jobId = jobId;
    this.chain = chain;
    this.workspace = workspace;
    trouble = new Trouble(cube);
  }

  /**
   * Gives the job the tail if it has asked. That takes another thread, so that new messages are
   * shown meanwhile.
   *
   * @return false once the job has published its segment, or been cancelled
   */
  boolean serve(Cube cube, ExecutorService threads) {
    // A job that another server takes over gets a new segment id.
    Segment building =
        cube.segments().stream()
            .filter(segment -> !segment.isReady() && segment.jobId().equals(jobId))
            .findFirst()
            .orElse(null);
    if (building == null) {
      return false;
    }
    TailExchange exchange = new TailExchange(workspace.workFolder(building.id()));
    try {
      if (exchange.answerRequests() && (writing == null || writing.isDone())) {
        writing = threads.submit(() -> deliver(exchange));
      }
    } catch (IOException e) {
      trouble.set(e);
    }
    return true;
  }

  /** After a failure the job asks again. */
  private void deliver(TailExchange exchange) {
    try {
      exchange.deliver(chain);
      trouble.clear();
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      trouble.set(e);
    }
  }

  TailChain chain() {
    return chain;
  }

  @Nullable String trouble() {
    return trouble.message();
  }
}
