package io.kylinmr.server.build;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.job.Job;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.build.BuildRequest;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A whole installation on real Hive, MapReduce and HBase, used as an operator would. */
final class Installation implements Closeable {
  private final Kylin kylin;

  Installation(Path folder) throws IOException {
    this(folder, Clock.systemUTC());
  }

  Installation(Path folder, Clock clock) throws IOException {
    this(Kylin.open(folder, Settings.DEFAULTS, clock));
  }

  Installation(Kylin kylin) {
    this.kylin = kylin;
  }

  Kylin kylin() {
    return kylin;
  }

  void hive(String script) throws Exception {
    kylin.hive().runScript(script, 0);
  }

  /**
   * Loads tables from Hive, then applies a model and a cube of this name, given their other fields.
   */
  void define(String name, String modelFields, String cubeFields, String... tables)
      throws Exception {
    kylin.tables().load("test", Stream.of(tables).map(TableName::parse).toList());
    kylin
        .catalog()
        .apply(
            List.of(
                new DefinitionFile(
                    "model.json",
                    "{'name': '%s', 'fact_table': '%s' %s}"
                        .formatted(name, TableName.parse(tables[0]), modelFields)
                        .replace('\'', '"')),
                new DefinitionFile(
                    "cube.json",
                    "{'name': '%s', 'model_name': '%s', %s}"
                        .formatted(name, name, cubeFields)
                        .replace('\'', '"'))),
            "test",
            false);
  }

  Job build(String cube, Map<String, String> settings) throws Exception {
    return build(new BuildRequest(cube, null, null, false, settings, "ADMIN"));
  }

  Job build(BuildRequest request) throws Exception {
    return kylin.jobs().await(kylin.builds().submit(request).id());
  }

  Job resume(Job job) throws Exception {
    return kylin.jobs().await(kylin.jobs().resume(job.id()).id());
  }

  List<Segment> segments(String cube) throws IOException {
    return kylin.cubes().get(cube).readySegments();
  }

  /** The cells that a job has published. */
  StoredCells cells(Job job) throws IOException {
    assertThat(job.failure()).isNull();
    Segment segment =
        segments(job.request().subject()).stream()
            .filter(ready -> ready.jobId().equals(job.id()))
            .findFirst()
            .orElseThrow();
    return StoredCells.read(
        kylin.workspace().files(segment.id()), kylin.storage(), segment.contents().table());
  }

  @Override
  public void close() throws IOException {
    kylin.close();
  }
}
