package io.kylinmr.rest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.job.Job;
import io.kylinmr.service.security.Role;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs real clients of PostgreSQL on real cubes. The scripts check their own values and types. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(300)
class PostgresClientsIT {
  private static final Path SCRIPTS = TestServer.ROOT.resolve("kylin-server/src/test/clients");

  /** Debian's own, which has its packages of psycopg and pyodbc. */
  private static final String PYTHON = "/usr/bin/python3";

  private TestServer server;

  @BeforeAll
  void build(@TempDir Path folder) throws Exception {
    server = new TestServer(folder.resolve("data"), Map.of());
    Job sample =
        server.kylin.sample().build(TestServer.ROOT.resolve("examples"), Map.of(), "ADMIN");
    AllTypes.load(server, folder);
    AllTypes.build(server, "2024-03-10", "2024-03-13");
    assertThat(server.kylin.jobs().await(sample.id()).failure()).isNull();
    server.addUser("ann", "sample", Role.QUERY);
    server.users.grant("ann", AllTypes.PROJECT, Role.QUERY);
  }

  @AfterAll
  void stop() throws Exception {
    server.close();
  }

  @Test
  void psql() throws Exception {
    assertThat(psql("\\l")).contains("sample|");
    assertThat(psql("\\dn")).startsWith("kylin_sample|");
    assertThat(psql("\\dt")).contains("kylin_sample|dw_sales|table|", "|dim_region|table|");
    assertThat(psql("\\d")).contains("kylin_sample|dw_sales|table|");
    assertThat(run("psql", "-X", "-c", "\\d dw_sales"))
        .containsPattern("date1 +\\| date")
        .containsPattern("price +\\| numeric\\(")
        .contains("FOREIGN KEY (regionid) REFERENCES dim_region(regionid)");
    assertThat(
            psql(
                "select count(*), max(regionname) filter (where false) from dim_region where regionname = 'Łódź'"))
        .isEqualTo("1|\n");
    assertThat(psql("select approx_count_distinct(customerid) as people from dw_sales"))
        .contains("NOTICE:  Approximate: people.");
  }

  @ParameterizedTest
  @ValueSource(strings = {"with_psycopg.py", "with_odbc.py"})
  void python(String script) throws Exception {
    run(PYTHON, "-B", SCRIPTS.resolve(script).toString());
  }

  @Test
  void nodePostgres() throws Exception {
    run("node", SCRIPTS.resolve("with-pg.mjs").toString());
  }

  @Test
  @EnabledIfSystemProperty(named = "kylin.test.python", matches = ".+")
  void sqlAlchemyWithPandas() throws Exception {
    run(
        System.getProperty("kylin.test.python"),
        "-B",
        SCRIPTS.resolve("with_sqlalchemy.py").toString());
  }

  private String psql(String command) throws Exception {
    return run("psql", "-XAt", "-c", command);
  }

  private String run(String... command) throws Exception {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    builder
        .environment()
        .putAll(
            Map.of(
                "PGHOST", "127.0.0.1",
                "PGPORT", Integer.toString(server.postgresPort()),
                "PGUSER", "ann",
                "PGPASSWORD", TestServer.PASSWORD,
                "PGDATABASE", "sample",
                "LC_ALL", "C.UTF-8",
                "TZ", "Asia/Tokyo"));
    Process process = builder.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
