package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;

/** Asks for the totals again and again, and accepts only the old cube's and then the new one's. */
final class QueryWatch implements AutoCloseable {
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final Future<Integer> answers;
  private volatile boolean over;

  /** While {@code mayFail}, a query may be refused, but still may not be wrong. */
  QueryWatch(
      WatchedServer server,
      List<List<String>> before,
      List<List<String>> after,
      BooleanSupplier mayFail) {
    answers =
        thread.submit(
            () -> {
              int count = 0;
              boolean changed = false;
              while (!over) {
                Optional<WatchedServer.Answer> answer =
                    server.tryCall("POST", "/query", question());
                if (answer.isPresent()
                    && !(mayFail.getAsBoolean() && answer.get().status() != 200)) {
                  assertThat(answer.get().status()).as("%s", answer.get().body()).isEqualTo(200);
                  List<List<String>> rows = rowsOf(answer.get().body());
                  changed |= !rows.equals(before);
                  assertThat(rows).isEqualTo(changed ? after : before);
                  count++;
                }
                Thread.sleep(250);
              }
              return count;
            });
  }

  static List<List<String>> totals(WatchedServer server) throws IOException, InterruptedException {
    return rowsOf(server.call("POST", "/query", question()));
  }

  /** Fails if any answer was wrong, and otherwise counts them. */
  int finish() throws ExecutionException, InterruptedException {
    over = true;
    return answers.get();
  }

  private static Map<String, String> question() {
    return Map.of("project", Orders.PROJECT, "sql", Orders.TOTALS);
  }

  private static List<List<String>> rowsOf(JsonNode answer) {
    return answer
        .path("results")
        .valueStream()
        .map(row -> row.valueStream().map(JsonNode::asText).toList())
        .toList();
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
