package io.kylinmr.spi;

import io.kylinmr.cube.plan.PlanSettings;
import io.kylinmr.metadata.settings.Setting;
import java.util.List;
import java.util.stream.Stream;

/** The settings of a build that hold on any engine. */
public final class BuildSettings {

  public static final Setting<Integer> SAMPLING_PERCENTAGE =
      Setting.integer("kylin.job.sampling-percentage", 100, 1, 100)
          .alsoNamed("kylin.job.cubing.inmem.sampling.percent")
          .perCube();
  public static final Setting<Integer> SAMPLING_PRECISION =
      Setting.integer("kylin.job.sampling-hll-precision", 14, 4, 18).perCube();
  public static final Setting<Integer> STATISTICS_THREADS =
      Setting.integer("kylin.engine.mr.max-cuboid-stats-calculator-number", 4, 1, 64).perCube();
  public static final Setting<Boolean> DICTIONARIES_IN_REDUCER =
      Setting.flag("kylin.engine.mr.build-dict-in-reducer", true).perCube();
  public static final Setting<Integer> REDUCERS_PER_COLUMN =
      Setting.integer("kylin.engine.mr.uhc-reducer-count", 100, 1, 1000).perCube();
  public static final Setting<Integer> MAPPER_ROWS =
      Setting.integer("kylin.engine.mr.mapper-input-rows", 1_000_000, 1, Integer.MAX_VALUE)
          .perCube();

  /** A task never takes more than its share of the heap, whatever this says. */
  public static final Setting<Double> MEMORY_BUDGET_MB =
      Setting.positive("kylin.engine.mr.memory-budget-mb", 1024).perCube();

  public static final Setting<Integer> CELLS_PER_BLOCK =
      Setting.integer("kylin.storage.cells-per-block", 4096, 1, 1 << 16).perCube();
  public static final Setting<Integer> SNAPSHOT_MAX_MB =
      Setting.integer("kylin.snapshot.max-mb", 300, 1, 1500)
          .alsoNamed("kylin.table.snapshot.max_mb")
          .perCube();

  public static final List<Setting<?>> ALL =
      Stream.concat(
              PlanSettings.ALL.stream(),
              Stream.<Setting<?>>of(
                  SAMPLING_PERCENTAGE,
                  SAMPLING_PRECISION,
                  STATISTICS_THREADS,
                  DICTIONARIES_IN_REDUCER,
                  REDUCERS_PER_COLUMN,
                  MAPPER_ROWS,
                  MEMORY_BUDGET_MB,
                  CELLS_PER_BLOCK,
                  SNAPSHOT_MAX_MB))
          .toList();

  private BuildSettings() {}
}
