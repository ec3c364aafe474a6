package io.kylinmr.cube.segment;

import io.kylinmr.metadata.settings.Setting;
import java.util.List;

/** The settings of a segment's life after its build. */
public final class SegmentSettings {
  public static final Setting<Boolean> AUTO_ENABLE =
      Setting.flag("kylin.job.cube-auto-ready-enabled", true).perCube();
  public static final Setting<Boolean> AUTO_MERGE =
      Setting.flag("kylin.cube.is-automerge-enabled", true).perCube();
  public static final Setting<Integer> HISTORY_DAYS =
      Setting.integer("kylin.cube.history-days", 7, 0, 36_500).perCube();

  /** A build also takes in the rows that came late for so many days before the cube's end. */
  public static final Setting<Integer> LATE_DAYS =
      Setting.integer("kylin.cube.late-days", 7, 0, 36_500).perCube();

  /** For how long a database keeps its rows before it purges them; 0 is for ever. */
  public static final Setting<Integer> SOURCE_KEEPS_DAYS =
      Setting.integer("kylin.cube.source-keeps-days", 0, 0, 36_500).perCube();

  /** Whether queries are answered without the time that is not built, as in Kylin. */
  public static final Setting<Boolean> ACCEPT_HOLES =
      Setting.flag("kylin.cube.accept-holes", false).perCube();

  /** A build of a stream fails if more of its messages than this cannot be read. */
  public static final Setting<Integer> MAX_BAD_PERCENT =
      Setting.integer("kylin.source.stream.max-bad-percent", 10, 0, 100).perCube();

  /** 0 leaves all cleaning to the cleanup command. */
  public static final Setting<Integer> CLEANUP_MINUTES =
      Setting.integer("kylin.storage.cleanup-interval-minutes", 60, 0, 1_000_000);

  public static final List<Setting<?>> ALL =
      List.of(
          AUTO_ENABLE,
          AUTO_MERGE,
          HISTORY_DAYS,
          LATE_DAYS,
          SOURCE_KEEPS_DAYS,
          ACCEPT_HOLES,
          MAX_BAD_PERCENT,
          CLEANUP_MINUTES);

  private SegmentSettings() {}
}
