package io.kylinmr.service.query;

import io.prometheus.metrics.core.metrics.Histogram;
import java.util.Locale;
import java.util.stream.Stream;

/** Counts and times the queries of all protocols. */
public final class QueryMetrics {
  /** How a query ended: a refusal is the request's fault, and a failure the server's. */
  public enum Outcome {
    ANSWERED,
    REFUSED,
    FAILED;

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private final Histogram durations =
      Histogram.builder()
          .name("kylin_query_duration_seconds")
          .help("Queries, from their arrival to the end of the answer")
          .labelNames("outcome")
          .classicOnly()
          .classicUpperBounds(
              0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
          .withoutExemplars()
          .build();

  public QueryMetrics() {
    Stream.of(Outcome.values()).map(Outcome::label).forEach(durations::initLabelValues);
  }

  /** A protocol calls this only for a query that it could not hand to {@link QueryService}. */
  public void record(Outcome outcome, double seconds) {
    durations.labelValues(outcome.label()).observe(seconds);
  }

  public Histogram durations() {
    return durations;
  }
}
