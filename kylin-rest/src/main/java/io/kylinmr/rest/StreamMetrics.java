package io.kylinmr.rest;

import com.google.common.base.Ascii;
import io.kylinmr.service.stream.StreamStatus;
import io.kylinmr.service.stream.Streams;
import io.prometheus.metrics.model.registry.MultiCollector;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** This server's live streams, all together, since no metric names a cube. */
record StreamMetrics(Streams streams) implements MultiCollector {
  @Override
  public MetricSnapshots collect() {
    List<StreamStatus> all;
    try {
      all = streams.statuses();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    GaugeSnapshot.Builder states =
        GaugeSnapshot.builder().name("kylin_streams").help("Live streams, by state");
    for (StreamStatus.State state : StreamStatus.State.values()) {
      if (state != StreamStatus.State.OFF) {
        states.dataPoint(
            point(
                Labels.of("state", Ascii.toLowerCase(state.name())),
                (double) all.stream().filter(one -> one.state() == state).count()));
      }
    }
    return MetricSnapshots.of(
        states.build(),
        gauge(
            "kylin_stream_lag_seconds",
            "The longest that a stream's answers have lacked a message, or its broker been silent",
            all.stream().mapToLong(one -> one.lag().toMillis()).max().orElse(0) / 1000.0),
        gauge(
            "kylin_stream_lag_offsets",
            "The offsets that the streams' topics have past those in answers",
            all.stream().mapToDouble(StreamStatus::lagOffsets).sum()),
        gauge(
            "kylin_stream_tail_bytes",
            "The memory that the live tails hold",
            all.stream().mapToDouble(StreamStatus::tailBytes).sum()),
        gauge(
            "kylin_stream_bad_messages",
            "The messages that could not be read, in the live streams' segments and tails",
            all.stream().mapToDouble(StreamStatus::badMessages).sum()));
  }

  private static GaugeSnapshot gauge(String name, String help, double value) {
    return GaugeSnapshot.builder()
        .name(name)
        .help(help)
        .dataPoint(point(Labels.EMPTY, value))
        .build();
  }

  private static GaugeDataPointSnapshot point(Labels labels, double value) {
    return GaugeDataPointSnapshot.builder().labels(labels).value(value).build();
  }
}
