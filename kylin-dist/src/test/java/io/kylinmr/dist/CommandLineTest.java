package io.kylinmr.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.service.sample.SampleData;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The real command line and server, as processes. */
@Timeout(600)
class CommandLineTest {
  private static final String ANY_PORT = "-Dkylin.server.port=0";

  @TempDir Path folder;
  private Shell shell;

  @BeforeEach
  void chooseDataFolder() {
    shell = new Shell(folder.resolve("my data"));
  }

  @AfterEach
  void stopServer() throws Exception {
    shell.run("stop");
  }

  @Test
  void twoSamplesAtOnceBuildOneSegmentThatOutlivesAMove() throws Exception {
    Shell.Call one = shell.start("sample");
    Shell.Call other = shell.start("sample");
    assertThat(one.exits(0).out()).contains("20,000 rows");
    assertThat(other.exits(0).out()).contains("20,000 rows", "CONTINENT  CATEGORY", "Americas");
    assertThat(shell.hasServer()).isFalse();

    shell = new Shell(Files.move(shell.data(), folder.resolve("moved")));
    shell.run(ANY_PORT, "start");
    assertThat(shell.json("segments", SampleData.CUBE).findValuesAsText("status"))
        .containsExactly("READY");
    assertThat(shell.run("verify", SampleData.CUBE)).contains("matches the source");
    queriesComeFromAnArgumentOrAPipe();
    onlyATableThatNoModelUsesIsUnloaded();
  }

  private void onlyATableThatNoModelUsesIsUnloaded() throws Exception {
    String table = "KYLIN_SAMPLE.DIM_REGION";
    assertThat(shell.run("tables", "spare", "--load", table)).contains(table);
    assertThat(shell.run("tables", "spare", "--unload", table)).doesNotContain(table);
    assertThat(shell.start("tables", "sample", "--unload", table).exits(2).err())
        .contains("sales_model");
  }

  /** Needs the example, which is too slow to build once more. */
  private void queriesComeFromAnArgumentOrAPipe() throws Exception {
    assertThat(shell.json("query", "sample", "select count(*) from dw_sales").path("results"))
        .hasToString("[[\"20000\"]]");

    assertThat(shell.run("query", "sample", "select 1 as a; select 2 as b"))
        .isEqualTo("A\n1\n\nB\n2\n");
    Shell.Call piped = shell.start("query", "sample", "--format", "csv");
    try (OutputStream input = piped.process().getOutputStream()) {
      input.write(
          ("\uFEFFselect min(saleidd) from dw_sales;\r\n"
                  + "select regionname from dim_region -- which one?;\r\nwhere regionname like '%ź';"
                  + "select approx_count_distinct(customerid) > 0 as some_came from dw_sales")
              .getBytes(UTF_8));
    }
    assertThat(piped.exits(2).out()).isEqualTo("REGIONNAME\nŁódź\nSOME_CAME\ntrue\n");
    assertThat(piped.err())
        .contains("SALEIDD", "Approximate: SOME_CAME.")
        .doesNotContain("Answered by Hive", "Not built");
  }

  @Test
  void aJobOutlivesItsCommandAndAKilledServer() throws Exception {
    String id =
        shell.json("-D", "kylin.cube.algorithm=layer", "sample", "--no-wait").path("uuid").asText();
    shell.server().destroyForcibly();

    Shell.Call waiting = shell.start("resume", id);
    waiting.awaitProgress("Create Intermediate Flat Hive Table");
    ProcessHandle server = shell.server();
    waiting.process().destroyForcibly();
    server.onExit().get();

    JsonNode job = shell.json("jobs", id);
    assertThat(job.path("job_status").asText()).isEqualTo("FINISHED");
    assertThat(job.at("/segment/algorithm").asText()).isEqualToIgnoringCase("layer");
  }

  @Test
  void aTakenPortStopsOnlyStartAndThePasswordIsShownOnce() throws Exception {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      String port = "-Dkylin.server.port=" + taken.getLocalPort();
      assertThat(shell.json(port, "cubes")).isEmpty();
      assertThat(shell.start(port, "start").exits(1).err()).contains("kylin.server.port");
      assertThat(shell.hasServer()).isFalse();
    }
    Shell.Call foreground = shell.start(ANY_PORT, "run");
    foreground.awaitProgress("password");
    assertThat(shell.run("start")).contains("http://127.0.0.1:").doesNotContain("password");
    assertThat(shell.start("-Dkylin.job.max-concurrent-jobs=5", "jobs").exits(2).err())
        .contains("already running");
    shell.run("stop");
    foreground.exits(0);
    shell.start("status").exits(1);
  }

  @Test
  void kylinsSalesCubeIsBuiltByEachAlgorithmAndVerified() throws Exception {
    Path sales = Shell.ROOT.resolve("../shared/kylin-files/sales");
    assumeTrue(Files.isDirectory(sales));
    String cube = "kylin_sales_cube";
    shell.run(ANY_PORT, "start");
    shell.run("apply", sales);
    try (Stream<Path> files = Files.list(sales.resolve("data"))) {
      shell.run(Stream.concat(Stream.of("import", "--project", "learn_kylin"), files).toArray());
    }

    long rows = 0;
    for (List<String> part :
        List.of(List.of("layer", "2013-01-01"), List.of("inmem", "2014-01-02"))) {
      JsonNode segment =
          shell
              .json("build", cube, "--algorithm", part.get(0), "--end", part.get(1))
              .path("segment");
      assertThat(segment.path("algorithm").asText()).isEqualToIgnoringCase(part.get(0));
      rows += segment.path("input_records").asLong();
    }
    assertThat(rows).isEqualTo(10_000);
    String report = shell.run("org.apache.kylin.engine.mr.common.CubeStatsReader", cube);
    assertThat(report.lines().filter(line -> line.contains("|---- Cuboid"))).hasSize(2 * 161);
    assertThat(report).contains("Total cuboids: 161");
    shell.run("verify", cube);

    String oneSale = Files.readAllLines(sales.resolve("data/DEFAULT.KYLIN_SALES.csv")).get(0);
    Path late = Files.writeString(folder.resolve("late.csv"), oneSale);
    shell.run(
        "import", late, "--project", "learn_kylin", "--table", "DEFAULT.KYLIN_SALES", "--append");
    assertThat(shell.start("verify", cube).exits(1).out())
        .contains("differs from the source", "matches the source");
  }
}
