package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** An embedded installation moves to a cluster, and back again. */
@Timeout(1800)
@ExtendWith(TrialCluster.Shared.class)
class RestoreOnClusterIT {
  private static final String NAMESPACE = "kylin.storage.hbase.namespace=moved";

  private final Orders orders = new Orders("RESTORE_TEST", 1);

  @Test
  void aBackupGivesTheSameAnswersInTheOtherRuntime(TrialCluster cluster, @TempDir Path folder)
      throws Exception {
    Shell laptop = new Shell(folder.resolve("laptop"));
    laptop.run("-Dkylin.server.port=0", "start");
    try {
      orders.install(laptop, Map.of("kylin.storage.hbase.min-region-count", "2"));
      laptop.run("build", Orders.CUBE, "--end", Orders.FIRST_DAY.plusDays(Orders.DAYS));
      laptop.run("backup", folder.resolve("of-laptop"));
    } finally {
      laptop.run("stop");
    }

    cluster.installation("moved", NAMESPACE).run("restore", folder.resolve("of-laptop"));
    Shell second = cluster.installation("second", NAMESPACE, "kylin.metadata.url=moved@hbase");
    second.run("start");
    assertThat(Orders.query(second, Orders.TOTALS)).isEqualTo(orders.totals(Orders.DAYS));
    second.run("backup", folder.resolve("of-cluster"));
    second.run("stop");
    assertALostFileFailsQueries(cluster, second);

    Shell back = new Shell(folder.resolve("back"));
    back.run("restore", folder.resolve("of-cluster"));
    assertThat(Orders.query(back, Orders.TOTALS)).isEqualTo(orders.totals(Orders.DAYS));
  }

  /** HBase takes a family that has lost its files for an empty one. */
  private static void assertALostFileFailsQueries(TrialCluster cluster, Shell shell)
      throws Exception {
    shell.run("start");
    String table =
        shell.json("segments", Orders.CUBE).at("/0/storage_location_identifier").asText();
    cluster.run("hdfs", "-rm", "/hbase/data/" + table.replace(':', '/') + "/*/s/*");
    cluster.run("restart", "regionserver");
    assertThat(shell.start("query", Orders.PROJECT, Orders.TOTALS).exits(1).err())
        .contains(table, "refresh");
    shell.run("stop");
  }
}
