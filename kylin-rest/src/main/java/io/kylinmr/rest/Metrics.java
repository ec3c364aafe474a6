package io.kylinmr.rest;

import com.google.common.collect.Multiset;
import io.javalin.http.Context;
import io.javalin.http.HttpStatus;
import io.kylinmr.job.Scheduler;
import io.kylinmr.job.Status;
import io.kylinmr.service.query.QueryMetrics;
import io.kylinmr.service.query.QueryMetrics.Outcome;
import io.kylinmr.service.stream.Streams;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Optional;

/**
 * Prometheus metrics. No label holds anything that a caller wrote or that names a project, so their
 * number is bounded and any user may read them.
 */
public final class Metrics {
  static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

  private static final String QUERY_PATH = "/query";
  private static final String COUNTED_BY_SERVICE = "counted-by-service";

  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final Counter requests =
      Counter.builder()
          .name("kylin_http_requests_total")
          .help("Requests, by route and status. The route is none if a request reached none.")
          .labelNames("route", "status")
          .withoutExemplars()
          .register(registry);
  private final QueryMetrics queries;

  public Metrics(QueryMetrics queries, Scheduler jobs, Streams streams) {
    this.queries = queries;
    registry.register(queries.durations());
    GaugeWithCallback.builder()
        .name("kylin_jobs")
        .help("Jobs, by status")
        .labelNames("status")
        .callback(gauge -> count(jobs, gauge))
        .register(registry);
    registry.register(new StreamMetrics(streams));
    JvmMetrics.builder().register(registry);
  }

  /** Marks a query that reaches the service, so that it is not counted twice. */
  static void leaveToService(Context request) {
    request.attribute(COUNTED_BY_SERVICE, true);
  }

  void record(Context request, float millis) {
    Optional<Endpoint> operation = Api.operation(request);
    int status = request.statusCode();
    requests
        .labelValues(operation.map(Endpoint::toString).orElse("none"), Integer.toString(status))
        .inc();
    if (operation.map(Endpoint::path).filter(QUERY_PATH::equals).isPresent()
        && request.attribute(COUNTED_BY_SERVICE) == null) {
      boolean failed = status >= HttpStatus.INTERNAL_SERVER_ERROR.getCode();
      queries.record(failed ? Outcome.FAILED : Outcome.REFUSED, millis / 1000.0);
    }
  }

  void write(Context request) throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create().write(text, registry.scrape());
    request.result(text.toByteArray());
  }

  private static void count(Scheduler jobs, GaugeWithCallback.Callback gauge) {
    try {
      Multiset<Status> found = jobs.statuses();
      for (Status status : Status.values()) {
        gauge.call(found.count(status), status.name().toLowerCase(Locale.ROOT));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
