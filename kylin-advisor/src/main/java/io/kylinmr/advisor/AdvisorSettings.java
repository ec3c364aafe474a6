package io.kylinmr.advisor;

import io.kylinmr.metadata.settings.Setting;
import java.util.List;

/** The settings of estimates, advice and the query log. */
public final class AdvisorSettings {
  public static final Setting<Integer> SAMPLE_ROWS =
      Setting.integer("kylin.advisor.sample-rows", 40_000, 1000, 1_000_000);
  public static final Setting<Integer> MIN_QUERIES =
      Setting.integer("kylin.advisor.min-queries", 30, 1, 100_000);
  public static final Setting<Integer> LOG_ENTRIES =
      Setting.integer("kylin.query.log-entries", 10_000, 0, 100_000);
  public static final List<Setting<?>> ALL = List.of(SAMPLE_ROWS, MIN_QUERIES, LOG_ENTRIES);

  private AdvisorSettings() {}
}
