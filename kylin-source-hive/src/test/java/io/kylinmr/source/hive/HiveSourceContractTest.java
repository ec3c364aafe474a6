package io.kylinmr.source.hive;

import io.kylinmr.build.testing.SourceContract;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.workspace.SharedFolder;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

class HiveSourceContractTest extends SourceContract {
  @TempDir Path temporary;

  @Override
  protected Source fill(TestCube cube) throws Exception {
    Fixtures.HIVE.run("CREATE DATABASE IF NOT EXISTS test");
    Fixtures.HIVE.run("DROP TABLE IF EXISTS test.f");
    Fixtures.textTable("test.f", "k int, name string, v bigint", cube.rows());
    return Fixtures.SOURCE;
  }

  @Override
  protected SharedFolder newFolder() {
    return EmbeddedHadoop.workspace(temporary).workFolder("s");
  }

  @Override
  protected TaskContext task(Map<String, String> settings) {
    return HadoopTask.with(HadoopFolder.of(newFolder()).conf(), settings);
  }
}
