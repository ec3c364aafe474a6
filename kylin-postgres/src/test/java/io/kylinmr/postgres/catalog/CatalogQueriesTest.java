package io.kylinmr.postgres.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import io.kylinmr.query.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The files have statements, and below each what PostgreSQL 15 answers over the same tables. */
class CatalogQueriesTest {
  private static StarServer server;
  private static Connection connection;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new StarServer(folder);
    connection = server.connect("analyst", Warehouse.PROJECT, "");
  }

  @AfterAll
  static void stop() throws Exception {
    connection.close();
    server.close();
  }

  /** Each paragraph's first line, and its other lines without their indent. */
  static Stream<Arguments> paragraphs(String file) throws IOException {
    String text = Resources.toString(Resources.getResource(CatalogQueriesTest.class, file), UTF_8);
    return Splitter.on("\n\n")
        .omitEmptyStrings()
        .splitToStream(text)
        .filter(paragraph -> !paragraph.startsWith("#"))
        .map(paragraph -> paragraph.lines().toList())
        .map(
            lines ->
                Arguments.of(
                    lines.get(0), lines.stream().skip(1).map(line -> line.substring(2)).toList()));
  }

  static Stream<Arguments> statements() throws IOException {
    return paragraphs("catalog-queries.txt");
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("statements")
  void aStatementGetsPostgreSqlsAnswer(String sql, List<String> expected) {
    List<String> answer;
    try (Statement statement = connection.createStatement()) {
      answer = StarServer.withHeader(statement.executeQuery(sql));
    } catch (SQLException e) {
      answer = List.of("ERROR " + e.getSQLState());
    }

    assertThat(answer).isEqualTo(expected);
  }
}
