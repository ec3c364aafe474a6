package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cube.plan.Algorithm;
import io.kylinmr.dist.InjectedFault.Fault;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Crashes of servers, tasks and daemons on the trial cluster. */
@Timeout(value = 12, unit = TimeUnit.HOURS)
@ExtendWith(TrialCluster.Shared.class)
class CrashOnClusterIT {
  private static final List<String> FEW =
      List.of(
          "KILL BUILD partitioned Extract Fact Table Distinct Columns TASK",
          "KILL_TASK BUILD partitioned Build Cube Partitioned TASK",
          "REGIONSERVER BUILD partitioned Load HFile to HBase Table START",
          "STALL MERGE Create HTable START",
          "KILL CLEANUP deletes HBase table END");

  @Test
  void jobsAndQueriesSurvive(TrialCluster cluster) throws Exception {
    List<Fault> faults =
        CrashDriver.asked(EnumSet.complementOf(EnumSet.of(Fault.FULL_DISK)).toArray(Fault[]::new));
    try (ClusterSite site = new ClusterSite(cluster)) {
      Orders orders = new Orders("CRASH_TEST", 2);
      site.runner().launch();
      orders.install(
          site.runner().shell(),
          Map.of(
              "kylin.storage.hbase.min-region-count",
              "2",
              "kylin.engine.mr.mapper-input-rows",
              "1600",
              "kylin.source.hive.config-override.mapreduce.input.fileinputformat.split.maxsize",
              "8000"));
      site.reader().launch();

      List<String> landed =
          new CrashDriver(site, orders, faults, blow -> FEW.contains(blow.toString()))
              .run(Algorithm.PARTITIONED);
      if (CrashDriver.isShortRun()) {
        assertThat(landed).isEqualTo(FEW);
      }
    }
  }
}
