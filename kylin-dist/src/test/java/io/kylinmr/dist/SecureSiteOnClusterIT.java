package io.kylinmr.dist;

import static io.kylinmr.dist.TrialCluster.awaitApplication;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** A site where every service demands Kerberos, and statements go through HiveServer2. */
@Timeout(1800)
class SecureSiteOnClusterIT {
  private static final String FLAT_TABLE = "Create Intermediate Flat Hive Table";
  private static final String PATIENT = "--timeout=300";
  private static final String URL = "jdbc:hive2://localhost:10000/";
  private static final String KERBEROS_URL = URL + ";principal=services/localhost@KYLIN.TEST";
  private static final Orders ORDERS = new Orders("SECURE_TEST", 1);

  @TempDir static Path folder;
  private static TrialCluster cluster;
  private static Shell shell;

  @BeforeAll
  static void start() throws Exception {
    cluster = new TrialCluster("secure-cluster-logs");
    cluster.run("start", "--kerberos", "--hiveserver2");
    shell =
        installation(
            "secure",
            "kylin.query.pushdown-enabled=true",
            "kylin.source.hive.client=beeline",
            "kylin.source.hive.beeline-params=--silent=true -u '" + KERBEROS_URL + "'");
    shell.run("start");
    ORDERS.install(
        shell, Map.of("kylin.source.hive.config-override.mapreduce.job.queuename", "cubes"));
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  private static Shell installation(String name, String... settings) {
    Path kerberos = cluster.home().resolve("kerberos");
    return cluster.installation(
        name,
        Stream.concat(
                Stream.of(settings),
                Stream.of(
                    "kylin.job.retry=0",
                    "kylin.kerberos.principal=kylin",
                    "kylin.kerberos.keytab=" + kerberos.resolve("all.keytab"),
                    "kylin.kerberos.krb5-conf=" + kerberos.resolve("krb5.conf")))
            .toArray(String[]::new));
  }

  @Test
  void everyServiceTakesTheKeytabAndDoctorLeavesNothing() throws Exception {
    Findings findings = Findings.of(shell, PATIENT);
    assertThat(findings.statuses().values()).as("%s", findings).hasSize(11).containsOnly("ok");
    assertThat(findings.detail("Login")).isEqualTo("kylin@KYLIN.TEST, by keytab.");
    assertThat(findings.detail("HDFS")).contains("3.3.6");
    assertThat(findings.detail("YARN")).contains("3.3.6");
    assertThat(findings.detail("HiveServer2")).contains("4.0.1");
    assertThat(findings.detail("Metadata")).contains("secure@hbase, which this user may write");
    assertThat(cluster.files("/"))
        .filteredOn(file -> !file.startsWith("/hbase/archive") && !file.endsWith(".jhist"))
        .noneMatch(file -> file.contains("kylin_doctor"));
  }

  @Test
  void withoutItEveryServiceRefuses() throws Exception {
    Path site = folder.resolve("simple");
    for (String part : List.of("hadoop", "hive", "hbase")) {
      FileUtils.copyDirectory(cluster.home().resolve("conf/" + part).toFile(), site.toFile());
    }
    for (String name : List.of("core-site.xml", "hbase-site.xml")) {
      Path file = site.resolve(name);
      Files.writeString(file, Files.readString(file).replace(">kerberos<", ">simple<"));
    }
    Shell stranger =
        new Shell(
            folder.resolve("stranger"),
            cluster.script(
                "exec",
                "env",
                "HADOOP_CONF_DIR=" + site,
                "HBASE_CONF_DIR=" + site,
                Shell.KYLIN,
                "-Dkylin.runtime=cluster",
                "-Dkylin.source.hive.jdbc-url=" + URL));
    Findings findings = Findings.of(stranger, PATIENT);
    assertThat(findings.with("failed")).containsExactly("HDFS", "YARN", "HiveServer2", "HBase");
    for (String check : List.of("HDFS", "YARN", "HBase")) {
      assertThat(findings.detail(check)).contains("kylin.kerberos");
    }
    assertThat(findings.detail("HiveServer2")).contains("Wrong user or password");
  }

  @Test
  void doctorNamesEachMissingRight() throws Exception {
    Path password = Files.writeString(folder.resolve("password"), "trial password\n");
    Findings findings =
        Findings.of(
            installation(
                "rightless",
                "kylin.env.hdfs-working-dir=/not-ours",
                "kylin.engine.mr.config-override.mapreduce.job.queuename=typo",
                "kylin.source.hive.jdbc-url=" + URL,
                "kylin.source.hive.jdbc-password-file=" + password,
                "kylin.source.hive.config-override.dfs.replication=2",
                // Not on the whitelist either, but already so.
                "kylin.source.hive.config-override.mapreduce.task.io.sort.mb=32"),
            PATIENT);
    assertThat(findings.with("failed")).containsExactly("HDFS", "YARN", "HiveServer2");
    assertThat(findings.detail("HDFS")).contains("Permission denied", "hdfs-working-dir");
    assertThat(findings.detail("YARN")).contains("no queue 'typo', only [cubes, default]");
    assertThat(findings.detail("HiveServer2"))
        .contains("does not let us set dfs.replication.", "confwhitelist.append");
    assertThat(findings.detail("Metadata")).contains("will create rightless@hbase");
  }

  @Test
  void statementsGiveHivesOwnValuesAndErrors() throws Exception {
    String values =
        "select cast('2024-03-10 02:30:00' as timestamp) t, cast(0.00000001 as decimal(10, 9)) d,"
            + " cast(null as int) n, 'Łódź' s";
    assertThat(shell.run("hive", "-e", values, "--format=csv").lines())
        .containsExactly("t,d,n,s", "2024-03-10 02:30:00,0.000000010,,Łódź");
    assertThat(shell.start("hive", "-e", "use default;\nselect * from absent").exits(2).err())
        .contains("line 2", "Hive says: ", "Table not found 'absent'");
    String failing =
        "set mapreduce.map.maxattempts=1;"
            + " select count(*) from secure_test.shops where assert_true(shop < 0) is null";
    assertThat(shell.start("hive", "-e", failing).exits(2).err())
        .contains("ASSERT_TRUE(): assertion failed", "application_");
  }

  @Test
  void subfoldersAreReadButNeverTwice() throws Exception {
    Path rows = folder.resolve("nested");
    for (String file : List.of("a/rows", "a/inner/rows", "a/_hidden/rows")) {
      MoreFiles.createParentDirectories(rows.resolve(file));
      Files.writeString(rows.resolve(file), "1\n");
    }
    cluster.run("hdfs", "-put", rows, "/nested");
    cluster.run("hdfs", "-chmod", "-R", "777", "/nested");
    shell.run(
        "hive",
        "-e",
        "create external table nested (n int) partitioned by (p string) location '/nested';"
            + " alter table nested add partition (p='a') location '/nested/a'");
    shell.run("tables", Orders.PROJECT, "--load", "default.nested");
    String total = "select sum(n) from nested";

    assertThat(shell.json("query", Orders.PROJECT, total).at("/results/0/0").asText())
        .isEqualTo("2");
    shell.run("hive", "-e", "alter table nested add partition (p='b') location '/nested/a/inner'");
    assertThat(shell.start("query", Orders.PROJECT, total).exits(2).err())
        .contains("p=b of DEFAULT.NESTED lies in the folder of its partition p=a");
  }

  @Test
  void aStepShowsHiveServersApplicationAndCancellingKillsIt() throws Exception {
    String job =
        shell
            .json("build", Orders.CUBE, "--no-wait", "--end", day(Orders.DAYS + 1))
            .path("uuid")
            .asText();
    String id = awaitApplication(shell, job, FLAT_TABLE);
    shell.run("cancel", job);
    TrialCluster.Application application = cluster.applications().get(id);
    assertThat(application.finalState()).isEqualTo("KILLED");
    assertThat(application.queue()).endsWith("cubes");
  }

  /** A merge's tasks read HBase by a token. It takes minutes, so it runs only when asked for. */
  @Test
  @EnabledIfSystemProperty(named = "kylin.test.long", matches = "true")
  void buildsAndTheirMergeGiveTheRightTotals() throws Exception {
    shell.run("build", Orders.CUBE, "--algorithm", "inmem", "--end", day(2));
    shell.run("build", Orders.CUBE, "--algorithm", "inmem", "--end", day(Orders.DAYS));
    shell.run("merge", Orders.CUBE);
    assertThat(shell.json("segments", Orders.CUBE)).hasSize(1);
    assertThat(Orders.query(shell, Orders.TOTALS)).isEqualTo(ORDERS.totals(Orders.DAYS));
  }

  private static String day(int number) {
    return Orders.FIRST_DAY.plusDays(number).toString();
  }
}
