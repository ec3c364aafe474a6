package io.kylinmr.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ContendersTest {
  @Test
  void aSmallSkewedCubeHasTheSameTotalsHereAsInDuckDb(@TempDir Path folder) throws Exception {
    Workload workload = Workload.SKEWED;
    Path rows = WorkloadFiles.write(workload, 0.003, folder);

    KylinMrRun.run(new BenchCube(workload, rows), "auto", folder).write(folder.resolve("report"));
    Run ours = Run.parseAll(Files.readString(folder.resolve("report"))).get(0);

    for (DuckDbRun.Plan plan :
        List.of(DuckDbRun.Plan.bestFor(workload), DuckDbRun.Plan.PLAIN_CUBE)) {
      assertThat(ours.totals()).isEqualTo(DuckDbRun.run(workload.shape(), rows, plan).totals());
    }
    assertThat(ours.stages().stream().filter(Run.Stage::compared).map(Run.Stage::name))
        .contains("Extract Fact Table Distinct Columns", "Save Cuboid Statistics")
        .doesNotContain("Start Hive and HBase", "Load HFile to HBase Table", "Update Cube Info");
    assertThat(ours.compared().shuffledBytes()).isPositive();
  }
}
