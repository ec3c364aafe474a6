package io.kylinmr.hadoop.embedded;

import org.apache.hadoop.metrics2.impl.MetricsSystemImpl;
import org.apache.hadoop.metrics2.lib.MetricsAnnotations;

/**
 * Hadoop's metrics, with no source kept. The local runner registers some for every job and every
 * reducer, and never removes them.
 */
final class ForgetfulMetrics extends MetricsSystemImpl {
  @Override
  public synchronized <T> T register(String name, String description, T source) {
    // This is what gives a source its counters.
    MetricsAnnotations.makeSource(source);
    return source;
  }
}
