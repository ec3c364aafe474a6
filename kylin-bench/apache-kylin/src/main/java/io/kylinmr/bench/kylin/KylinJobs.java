package io.kylinmr.bench.kylin;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.kylin.common.KylinConfig;
import org.apache.kylin.common.persistence.ResourceStore;
import org.apache.kylin.cube.CubeManager;
import org.apache.kylin.cube.CubeSegment;
import org.apache.kylin.engine.mr.CubingJob;
import org.apache.kylin.engine.mr.common.AbstractHadoopJob;
import org.apache.kylin.engine.mr.steps.BaseCuboidJob;
import org.apache.kylin.engine.mr.steps.CreateDictionaryJob;
import org.apache.kylin.engine.mr.steps.FactDistinctColumnsJob;
import org.apache.kylin.engine.mr.steps.InMemCuboidJob;
import org.apache.kylin.engine.mr.steps.NDCuboidJob;
import org.apache.kylin.job.engine.JobEngineConfig;
import org.apache.kylin.job.execution.ExecutableManager;
import org.apache.kylin.metadata.model.MeasureDesc;

/** Starts Kylin's jobs as its scheduler would. Those of MapReduce return the bytes shuffled. */
final class KylinJobs {
  private final KylinConfig config = KylinConfig.getInstanceFromEnv();
  private final Path folder;
  private final CubeSegment segment;

  KylinJobs(Path folder) throws IOException {
    this.folder = folder;
    CubeManager cubes = CubeManager.getInstance(config);
    segment = cubes.appendSegment(cubes.getCube(Metadata.NAME));
  }

  Path distinct() {
    return folder.resolve("distinct");
  }

  List<MeasureDesc> measures() {
    return segment.getCubeDesc().getMeasures();
  }

  long extractDistinctColumns() throws Exception {
    return mapReduce(
        new FactDistinctColumnsJob(),
        newJob(CubingJob.AlgorithmEnum.LAYER),
        Map.of(
            "output", distinct(),
            "statisticsoutput", distinct().resolve("statistics"),
            "statisticssamplingpercent", config.getCubingInMemSamplingPercent()));
  }

  void buildDictionaries() throws Exception {
    run(
        new CreateDictionaryJob(),
        newJob(CubingJob.AlgorithmEnum.LAYER),
        Map.of("input", distinct(), "dictPath", folder.resolve("dictionaries")));
    try (InputStream statistics =
        Files.newInputStream(KylinCells.files(distinct().resolve("statistics")).get(0))) {
      ResourceStore.getStore(config)
          .putResource(segment.getStatisticsResourcePath(), statistics, System.currentTimeMillis());
    }
  }

  long cubeByLayer(Path cuboids) throws Exception {
    String job = newJob(CubingJob.AlgorithmEnum.LAYER);
    long shuffled = 0;
    for (int level = 0; level <= segment.getCuboidScheduler().getBuildLevel(); level++) {
      shuffled +=
          mapReduce(
              level == 0 ? new BaseCuboidJob() : new NDCuboidJob(),
              job,
              Map.of(
                  "input",
                  level == 0 ? "FLAT_TABLE" : cuboids.resolve("level" + (level - 1)),
                  "output",
                  cuboids.resolve("level" + level),
                  "level",
                  level));
    }
    return shuffled;
  }

  long cubeInMemory(Path cuboids) throws Exception {
    return mapReduce(
        new InMemCuboidJob(),
        newJob(CubingJob.AlgorithmEnum.INMEM),
        Map.of("output", cuboids.resolve("all")));
  }

  /** A cubing step skips itself unless its stored job has chosen its algorithm. */
  private String newJob(CubingJob.AlgorithmEnum algorithm) {
    CubingJob job = CubingJob.createBuildJob(segment, "ADMIN", new JobEngineConfig(config));
    ExecutableManager.getInstance(config).addJob(job);
    job.setAlgorithm(algorithm);
    return job.getId();
  }

  private long mapReduce(AbstractHadoopJob step, String job, Map<String, Object> options)
      throws Exception {
    Map<String, Object> named = new HashMap<>(options);
    named.put("jobname", step.getClass().getSimpleName());
    run(step, job, named);
    return shuffled(step.getJob());
  }

  private void run(AbstractHadoopJob step, String job, Map<String, Object> options)
      throws Exception {
    List<String> words =
        new ArrayList<>(
            List.of(
                "-cubename", Metadata.NAME, "-segmentId", segment.getUuid(), "-cubingJobId", job));
    options.forEach((key, value) -> words.addAll(List.of("-" + key, value.toString())));
    if (step.run(words.toArray(String[]::new)) != 0 || step.isSkipped()) {
      throw new IOException(step.getClass().getSimpleName() + " failed or was skipped.");
    }
  }

  static long shuffled(Job job) throws IOException {
    return job.getCounters().findCounter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES).getValue();
  }
}
