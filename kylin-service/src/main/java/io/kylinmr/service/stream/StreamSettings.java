package io.kylinmr.service.stream;

import io.kylinmr.metadata.settings.Setting;
import java.util.List;

/** The settings of live tails. */
public final class StreamSettings {
  public static final Setting<Integer> HAND_OVER_SECONDS =
      Setting.integer("kylin.stream.hand-over-seconds", 600, 1, 86_400).perCube();
  public static final Setting<Integer> HAND_OVER_MESSAGES =
      Setting.integer("kylin.stream.hand-over-messages", 5_000_000, 1, Integer.MAX_VALUE).perCube();

  /** Of all this server's tails together. They never take more than an eighth of the heap. */
  public static final Setting<Double> MEMORY_MB = Setting.positive("kylin.stream.memory-mb", 256);

  /** How long a query waits for a tail that is being read again. */
  public static final Setting<Integer> WAIT_SECONDS =
      Setting.integer("kylin.stream.query-wait-seconds", 5, 0, 3600);

  public static final List<Setting<?>> ALL =
      List.of(HAND_OVER_SECONDS, HAND_OVER_MESSAGES, MEMORY_MB, WAIT_SECONDS);

  private StreamSettings() {}
}
