package io.kylinmr.server.runtime;

import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.engine.spark.SparkHome;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.engine.BuildEngine;
import io.kylinmr.spi.engine.Cubing;
import io.kylinmr.spi.engine.DistinctColumns;
import io.kylinmr.spi.engine.EngineSettings;
import io.kylinmr.spi.engine.RowKeeping;
import io.kylinmr.spi.engine.SegmentWork;
import io.kylinmr.spi.engine.SourceRows;
import io.kylinmr.spi.storage.SegmentStore;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Hands each segment's work to the engine that its settings name. */
public record EngineChoice(BuildEngine mapReduce, BuildEngine spark) implements BuildEngine {
  /** A starting server's settings, with the Spark of its environment if they name none. */
  public static Settings withSparkOf(Map<String, String> environment, Settings settings) {
    if (EngineSettings.hasSpark(settings)) {
      return settings;
    }
    Map<String, String> values = new HashMap<>(settings.server());
    SparkHome.in(environment)
        .ifPresent(home -> values.put(EngineSettings.SPARK_HOME.key(), home.toString()));
    return Settings.of(values);
  }

  private BuildEngine of(SegmentWork work) {
    return switch (work.settings().get(EngineSettings.ENGINE)) {
      case MR -> mapReduce;
      case SPARK -> spark;
    };
  }

  @Override
  public DistinctColumns distinctColumns(SegmentWork work) {
    return of(work).distinctColumns(work);
  }

  @Override
  public Cubing cubing(SegmentWork work, SegmentStore store) {
    return of(work).cubing(work, store);
  }

  @Override
  public RowKeeping rowKeeping(SegmentWork work, SegmentStore store) {
    return of(work).rowKeeping(work, store);
  }

  @Override
  public void read(SegmentWork work, SourceRows rows, Consumer<RowBatch> batches)
      throws IOException, InterruptedException {
    of(work).read(work, rows, batches);
  }

  @Override
  public CuboidReader.Blocks recompute(SegmentWork work, SourceRows rows)
      throws IOException, InterruptedException {
    return of(work).recompute(work, rows);
  }

  @Override
  public void stop(String workId) throws IOException {
    spark.stop(workId);
    mapReduce.stop(workId);
  }
}
