package io.kylinmr.query.api;

import io.kylinmr.metadata.settings.Setting;
import java.util.List;

/** The limits and switches of queries. */
public final class QuerySettings {
  public static final Setting<Integer> TIMEOUT_SECONDS =
      Setting.integer("kylin.query.timeout-seconds", 300, 0, Integer.MAX_VALUE);
  public static final Setting<Long> MAX_SCAN_BYTES =
      new Setting<>(
          List.of("kylin.query.max-scan-bytes"),
          10L << 30,
          "a whole number of bytes, or 0 for no limit",
          Long::parseUnsignedLong,
          false);
  public static final Setting<Integer> MAX_RETURN_ROWS =
      Setting.integer("kylin.query.max-return-rows", 1_000_000, 1, Integer.MAX_VALUE - 1);
  public static final Setting<Integer> MEMORY_MB =
      Setting.integer("kylin.query.memory-mb", 0, 0, 1 << 24);
  public static final Setting<Integer> BLOCK_CACHE_MB =
      Setting.integer("kylin.query.block-cache-mb", 256, 0, 1 << 20);
  public static final Setting<Integer> SEGMENT_CACHE_MB =
      Setting.integer("kylin.query.segment-cache-mb", 512, 0, 1 << 20);

  public static final Setting<Integer> BATCH_ROWS =
      Setting.integer("kylin.query.batch-rows", 100_000, 1, 1 << 22);
  public static final Setting<Integer> PLAN_CACHE_MB =
      Setting.integer("kylin.query.plan-cache-mb", 64, 0, 1 << 20);
  public static final Setting<Boolean> PUSH_DOWN =
      Setting.flag("kylin.query.pushdown-enabled", false);

  public static final Setting<Boolean> APPROXIMATE_TOP_N =
      Setting.flag("kylin.query.approximate-topn", false).perCube();

  public static final List<Setting<?>> ALL =
      List.of(
          TIMEOUT_SECONDS,
          MAX_SCAN_BYTES,
          MAX_RETURN_ROWS,
          MEMORY_MB,
          BLOCK_CACHE_MB,
          SEGMENT_CACHE_MB,
          PLAN_CACHE_MB,
          BATCH_ROWS,
          PUSH_DOWN,
          APPROXIMATE_TOP_N);

  private QuerySettings() {}
}
