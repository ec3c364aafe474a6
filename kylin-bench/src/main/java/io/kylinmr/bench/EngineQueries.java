package io.kylinmr.bench;

import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.server.Kylin;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.atomic.LongAdder;

/** Our engine on the star's cube, in the client's own process. */
public final class EngineQueries {
  private EngineQueries() {}

  /** Takes the data folder, the file to report to and how long to warm up. */
  public static void main(String[] args) throws Exception {
    try (Kylin kylin = Kylin.open(Path.of(args[0]), Settings.DEFAULTS)) {
      LongAdder asked = new LongAdder();
      QueryLoad.Client client =
          sql -> {
            asked.increment();
            return kylin.queries().execute(QueryRequest.of("star", sql)).rows().stream()
                .map(row -> String.join(",", row))
                .toList();
          };
      QueryLoad.measure(Collections.nCopies(QueryLoad.CLIENTS, client), Duration.parse(args[2]))
          .write(Path.of(args[1]));
      System.out.println(
          kylin.queries().get().plansReused() + " of " + asked + " queries reused a plan");
    }
    System.exit(0);
  }
}
