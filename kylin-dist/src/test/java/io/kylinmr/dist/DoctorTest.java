package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Doctor with no cluster, and with one that is broken. */
@Timeout(600)
class DoctorTest {
  private static final String PATIENT = "--timeout=300";

  @TempDir Path folder;

  @Test
  void theEmbeddedRuntimePassesAndANewFolderStaysMissing() throws Exception {
    Shell shell = new Shell(folder.resolve("data"));
    Findings findings = Findings.of(shell, PATIENT);
    assertThat(findings.with("ok"))
        .as("%s", findings)
        .containsExactly("Java", "Data folder", "Settings", "Hive", "HBase", "Metadata");
    assertThat(findings.detail("HBase")).contains("Version 2.6", "which is supported");
    assertThat(shell.data()).doesNotExist();
  }

  @Test
  void aBadSettingAndSomebodyElsesFolderAreBothNamed() throws Exception {
    Shell shell = new Shell(Files.createDirectory(folder.resolve("data")));
    Files.writeString(shell.data().resolve("thesis.txt"), "mine");
    assertThat(
            shell.start("doctor", "--format=csv", "-Dkylin.runtime=spark").exits(1).out().lines())
        .satisfiesExactly(
            line -> assertThat(line).isEqualTo("check,status,detail"),
            line -> assertThat(line).startsWith("Java,ok,"),
            line -> assertThat(line).startsWith("Data folder,failed,").contains("thesis.txt"),
            line -> assertThat(line).startsWith("Settings,failed,").contains("embedded, cluster"));
  }

  @Test
  void aMissingSiteFolderIsNamed() throws Exception {
    Findings findings = Findings.of(onCluster(folder.resolve("nowhere")), PATIENT);
    assertThat(findings.with("failed")).containsExactly("Login");
    assertThat(findings.detail("Login")).contains("HADOOP_CONF_DIR", "no readable core-site.xml");
    assertThat(findings.with("skipped"))
        .contains("HDFS", "YARN", "Job", "Hive", "HBase", "Metadata");
  }

  @Test
  void servicesThatAreDownEachGetAdvice() throws Exception {
    try (Socket refusing = new Socket()) {
      refusing.bind(new InetSocketAddress("127.0.0.1", 0));
      String down = "127.0.0.1:" + refusing.getLocalPort();
      site("core", "fs.defaultFS", "hdfs://" + down);
      site("yarn", "yarn.resourcemanager.address", down);
      site("hive", "hive.metastore.uris", "thrift://" + down);
      site("hbase", "hbase.zookeeper.quorum", down);
      String url = "-Dkylin.source.hive.jdbc-url=jdbc:hive2://" + down;
      Findings findings = Findings.of(onCluster(folder), PATIENT, url);

      assertThat(findings.with("failed")).containsExactly("HDFS", "YARN", "HiveServer2", "HBase");
      assertThat(findings.detail("HDFS")).contains("HDFS is up");
      assertThat(findings.detail("YARN")).contains("ResourceManager does not answer");
      assertThat(findings.detail("HiveServer2")).contains(down, "Connection refused");
      assertThat(findings.detail("HBase")).contains("ZooKeeper in hbase-site.xml");
      assertThat(findings.detail("Hive")).isEqualTo("Mend HDFS first.");
    }
  }

  private Shell onCluster(Path site) {
    return new Shell(
        folder.resolve("data"),
        List.of(
            "env",
            "HADOOP_CONF_DIR=" + site,
            "HIVE_CONF_DIR=" + site,
            "HBASE_CONF_DIR=" + site,
            Shell.KYLIN,
            "-Dkylin.runtime=cluster"));
  }

  private void site(String name, String key, String value) throws IOException {
    Files.writeString(
        folder.resolve(name + "-site.xml"),
        "<configuration><property><name>%s</name><value>%s</value></property></configuration>"
            .formatted(key, value));
  }
}
