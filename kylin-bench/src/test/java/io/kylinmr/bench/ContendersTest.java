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
      assertThat(ours.totals()).isEqualTo(DuckDbRun.run(workload, rows, plan).totals());
    }
    assertThat(ours.stages().stream().filter(Run.Stage::compared).map(Run.Stage::name))
        .contains("Extract Fact Table Distinct Columns", "Save Cuboid Statistics")
        .doesNotContain("Start Hive and HBase", "Load HFile to HBase Table", "Update Cube Info");
    assertThat(ours.compared().shuffledBytes()).isPositive();
  }

  @Test
  void aSitesStarHasTheTotalsThatDuckDbFindsInAnotherLayout(@TempDir Path folder) throws Exception {
    for (Workload workload : List.of(Workload.ORC, Workload.PARQUET)) {
      SiteFiles.write(workload.siteIn(folder.resolve(workload.label())), 0.001, 0.001);
    }

    Run ours = KylinMrRun.run(new BenchCube(Workload.ORC, folder.resolve("orc")), "auto", folder);

    assertThat(ours.totals())
        .isEqualTo(
            DuckDbRun.run(Workload.PARQUET, folder.resolve("parquet"), DuckDbRun.Plan.WITHOUT_ENUMS)
                .totals());
    assertThat(folder.resolve("parquet/items").toFile().list()).hasSize(80);
    assertThat(ours.stages().stream().filter(stage -> !stage.compared()).map(Run.Stage::name))
        .containsExactly("Start Hive and HBase");
  }
}
