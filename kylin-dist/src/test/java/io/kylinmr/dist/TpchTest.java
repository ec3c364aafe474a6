package io.kylinmr.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableMap;
import com.google.common.io.Resources;
import io.trino.tpch.CustomerGenerator;
import io.trino.tpch.Distributions;
import io.trino.tpch.LineItemGenerator;
import io.trino.tpch.NationGenerator;
import io.trino.tpch.OrderGenerator;
import io.trino.tpch.PartGenerator;
import io.trino.tpch.PartSupplierGenerator;
import io.trino.tpch.RegionGenerator;
import io.trino.tpch.SupplierGenerator;
import io.trino.tpch.TextPool;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** TPC-H from CSV files to DuckDB's answers, with no definition written by hand. */
@Timeout(900)
class TpchTest {
  /** The smallest round scale at which every query finds rows. */
  private static final double SCALE = 0.02;

  @TempDir Path folder;
  private Shell shell;

  @AfterEach
  void stopServer() throws Exception {
    shell.run("stop");
  }

  @Test
  void allQueriesAreAnsweredByTheCubesThatAreDesignedForThem() throws Exception {
    shell = new Shell(folder.resolve("data"));
    shell.run("-Dkylin.server.port=0", "start");
    List<String> queries = queries();
    Path script = Files.writeString(folder.resolve("tpch.sql"), String.join(";\n", queries));
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement oracle = duckDb.createStatement()) {
      List<Object> command = new ArrayList<>(List.of("import", "--project", "tpch"));
      for (Map.Entry<TpchTable<?>, Iterable<? extends TpchEntity>> table : tables().entrySet()) {
        command.add(write(table.getKey(), table.getValue(), oracle));
      }
      shell.run(command.toArray());

      JsonNode design = shell.json("advise", "--project", "tpch", "--from-sql", script, "--apply");
      assertThat(design.required("unanswerable")).isEmpty();
      for (JsonNode cube : design.required("cubes")) {
        shell.run("build", cube.path("name").asText());
      }

      Iterator<JsonNode> answers =
          new ObjectMapper()
              .readerFor(JsonNode.class)
              .readValues(new JsonFactory().createParser(ask(script)));
      for (String sql : queries) {
        assertSame(sql, answers.next(), oracle);
      }
    }
  }

  private String ask(Path script) throws Exception {
    Map<String, String> variables =
        Map.of(
            "KYLIN",
            Shell.KYLIN,
            "SCRIPT",
            script.toString(),
            "KYLIN_DATA",
            shell.data().toString(),
            "JAVA_HOME",
            System.getProperty("java.home"));
    return shell
        .cron("\"$KYLIN\" query tpch --format json < \"$SCRIPT\"", variables)
        .exits(0)
        .out();
  }

  /** As the generator's jar has them. One makes a view first, which becomes a WITH. */
  private static List<String> queries() throws IOException {
    List<String> queries = new ArrayList<>();
    for (int number = 1; number <= 22; number++) {
      queries.add(
          Resources.toString(
                  Resources.getResource(TpchTable.class, "queries/q" + number + ".sql"), UTF_8)
              .replaceFirst("(?s)CREATE OR REPLACE VIEW (\\w+) AS(.*?);", "WITH $1 AS ($2)")
              .replaceFirst(";\\s*$", ""));
    }
    return queries;
  }

  /** Only comments come from the pool, and the default one takes 300 MB. */
  private static Map<TpchTable<?>, Iterable<? extends TpchEntity>> tables() {
    Distributions words = Distributions.getDefaultDistributions();
    TextPool text = new TextPool(1 << 20, words);
    return ImmutableMap.of(
        TpchTable.LINE_ITEM, new LineItemGenerator(SCALE, 1, 1, words, text),
        TpchTable.ORDERS, new OrderGenerator(SCALE, 1, 1, words, text),
        TpchTable.CUSTOMER, new CustomerGenerator(SCALE, 1, 1, words, text),
        TpchTable.PART, new PartGenerator(SCALE, 1, 1, words, text),
        TpchTable.PART_SUPPLIER, new PartSupplierGenerator(SCALE, 1, 1, text),
        TpchTable.SUPPLIER, new SupplierGenerator(SCALE, 1, 1, words, text),
        TpchTable.NATION, new NationGenerator(words, text),
        TpchTable.REGION, new RegionGenerator(words, text));
  }

  /** Writes a CSV file, and has DuckDB read it too. */
  private Path write(TpchTable<?> table, Iterable<? extends TpchEntity> rows, Statement oracle)
      throws Exception {
    List<String> lines = new ArrayList<>();
    lines.add(table.getColumns().stream().map(TpchColumn::getColumnName).collect(joining(",")));
    for (TpchEntity row : rows) {
      // Every value ends in a bar, and none has a quote.
      String line = row.toLine();
      lines.add('"' + line.substring(0, line.length() - 1).replace("|", "\",\"") + '"');
    }
    Path file = Files.write(folder.resolve(table.getTableName() + ".csv"), lines);
    String columns =
        table.getColumns().stream()
            .map(column -> column.getColumnName() + " " + column.getType().getBase())
            .collect(joining(", "))
            .replace("IDENTIFIER", "BIGINT")
            .replace("DOUBLE", "DECIMAL(15, 2)");
    oracle.execute(
        "CREATE TABLE %s (%s); COPY %1$s FROM '%s' (HEADER)"
            .formatted(table.getTableName(), columns, file));
    return file;
  }

  /**
   * In DuckDB's order. Only what it gives as a double, an average or a quotient, may be rounded.
   */
  private static void assertSame(String sql, JsonNode answer, Statement oracle)
      throws SQLException {
    JsonNode rows = answer.required("results");
    int count = 0;
    try (ResultSet expected = oracle.executeQuery(sql)) {
      for (; expected.next(); count++) {
        assertThat(rows.path(count)).as(sql).hasSize(expected.getMetaData().getColumnCount());
        for (int column = 0; column < rows.get(count).size(); column++) {
          String ours = rows.get(count).get(column).asText();
          Object theirs = expected.getObject(column + 1);
          assertThat(theirs).as(sql).isNotNull();
          if (theirs instanceof Double number) {
            assertThat(Double.parseDouble(ours))
                .as(sql)
                .isCloseTo(number, within(1e-9 * Math.max(1, number)));
          } else if (theirs instanceof Number) {
            assertThat(new BigDecimal(ours)).as(sql).isEqualByComparingTo(theirs.toString());
          } else {
            assertThat(ours).as(sql).isEqualTo(theirs.toString());
          }
        }
      }
    }
    assertThat(rows).as(sql).isNotEmpty().hasSize(count);
  }
}
