package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.catalog.DefinitionFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Push-down sees a table's values as a cube would hold them, not as Hive shows them. */
abstract class PushedValuesCases {
  private final TestServer server;

  PushedValuesCases(TestServer server) {
    this.server = server;
  }

  @Test
  void columnsHaveTheirDeclaredTypesAndANullPartitionIsNull(@TempDir Path folder) throws Exception {
    for (String partition : List.of("p=a", "p=__HIVE_DEFAULT_PARTITION__", "p=z")) {
      Files.createDirectory(folder.resolve(partition));
    }
    Files.writeString(folder.resolve("p=a/rows"), "ab,10,0.1\n");
    Files.writeString(folder.resolve("p=__HIVE_DEFAULT_PARTITION__/rows"), "c,9,0.5\n");
    server
        .kylin
        .hive()
        .runScript(
            """
            CREATE EXTERNAL TABLE shown (c char(4), n int, f float) PARTITIONED BY (p string)
            ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '%s';
            MSCK REPAIR TABLE shown
            """
                .formatted(folder),
            0);
    String table =
        """
        {"database": "DEFAULT", "name": "SHOWN", "columns": [
          {"name": "C", "datatype": "char(4)"}, {"name": "N", "datatype": "string"},
          {"name": "F", "datatype": "double"}, {"name": "P", "datatype": "string"}]}
        """;
    server.kylin.catalog().apply(List.of(new DefinitionFile("t.json", table)), "shown", false);

    assertThat(pushedDown("select c, c = 'ab ', n < '5', f, p, p > 'A' from shown"))
        .containsExactlyInAnyOrder(
            "[\"ab\",\"false\",\"true\",\"0.10000000149011612\",\"a\",\"true\"]",
            "[\"c\",\"false\",\"false\",\"0.5\",null,null]");
    assertThat(pushedDown("select left(n, 1)::bool, right(n, 1)::bool from shown where p = 'a'"))
        .containsExactly("[\"true\",\"false\"]");
    Files.writeString(folder.resolve("p=z/rows.gz"), "Hive must prune this, which it cannot read");
    assertThat(pushedDown("select c from shown where p < 'b'")).containsExactly("[\"ab\"]");
    assertThat(pushedDown("select c from shown where p is null")).containsExactly("[\"c\"]");
  }

  private List<String> pushedDown(String sql) {
    JsonNode answer =
        server.call("ADMIN", "POST /query", Map.of("project", "shown", "sql", sql)).ok();
    assertThat(answer.path("pushDown").booleanValue()).isTrue();
    return answer.path("results").valueStream().map(JsonNode::toString).toList();
  }
}
