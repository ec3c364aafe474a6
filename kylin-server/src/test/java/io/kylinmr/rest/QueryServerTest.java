package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.job.Job;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.server.build.Oracle;
import io.kylinmr.service.query.QueryQueue;
import io.kylinmr.service.sample.SampleData;
import io.kylinmr.service.security.Role;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Queries through HTTP, on cubes that real Hive, MapReduce and HBase have built. Those are slow to
 * start, so all the cases share one server.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(300)
class QueryServerTest {
  private TestServer server;
  private Oracle example;

  @BeforeAll
  void build(@TempDir Path folder) throws Exception {
    server =
        new TestServer(
            folder.resolve("data"),
            Map.of(QuerySettings.PUSH_DOWN.key(), "true", QueryQueue.MAX_RUNNING.key(), "2"));
    Job sample =
        server.kylin.sample().build(TestServer.ROOT.resolve("examples"), Map.of(), "ADMIN");
    AllTypes.load(server, folder);
    AllTypes.build(server, "2024-03-10", "2024-03-11");
    AllTypes.build(server, "2024-03-12", "2024-03-13");
    assertThat(server.kylin.jobs().await(sample.id()).failure()).isNull();
    server.addUser("ann", "sample", Role.QUERY);
    server.addUser("bob", "sample", Role.QUERY);
    server.addUser("tim", AllTypes.PROJECT, Role.QUERY);

    example = new Oracle();
    for (Path file : SampleData.write(folder.resolve("sample"))) {
      String name = file.getFileName().toString().replace("KYLIN_SAMPLE.", "").replace(".csv", "");
      example.load(
          server.kylin.catalog().table("sample", new TableName("KYLIN_SAMPLE", name)).orElseThrow(),
          file,
          true);
    }
  }

  @AfterAll
  void stop() throws Exception {
    server.close();
    example.close();
  }

  @Nested
  class Http extends HttpQueryCases {
    Http() {
      super(QueryServerTest.this.server, QueryServerTest.this.example);
    }
  }

  @Nested
  class Published extends PublishedColumnCases {
    Published() {
      super(QueryServerTest.this.server);
    }
  }

  @Nested
  class Ruled extends RuleCases {
    Ruled() {
      super(QueryServerTest.this.server);
    }
  }

  @Nested
  class PushedValues extends PushedValuesCases {
    PushedValues() {
      super(QueryServerTest.this.server);
    }
  }

  @Nested
  class Stopping extends StoppingCases {
    Stopping() {
      super(QueryServerTest.this.server);
    }
  }

  @Nested
  class Postgres extends PostgresCases {
    Postgres() {
      super(QueryServerTest.this.server, QueryServerTest.this.example);
    }
  }

  @Nested
  class Jdbc extends JdbcCases {
    Jdbc() {
      super(QueryServerTest.this.server, QueryServerTest.this.example);
    }
  }
}
