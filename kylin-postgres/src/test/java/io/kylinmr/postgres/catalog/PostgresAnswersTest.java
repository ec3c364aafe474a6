package io.kylinmr.postgres.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.io.Resources;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The files have statements, and below each what PostgreSQL 15 answers over the same tables. */
class PostgresAnswersTest {
  private static final Path CAPTURED =
      Path.of(System.getProperty("kylin.test.root")).resolveSibling("shared/pg-clients");

  /** The oids that the tables had where the statements were captured. */
  private static final Map<String, String> CAPTURED_OIDS =
      Map.of(
          "sales", "16395", "dim_seller", "16390", "dim_date", "16385", "dim_date_pkey", "16388");

  private static StarServer server;
  private static Connection connection;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server = new StarServer(folder);
    server.warehouse.build("sales");
    connection = server.connect("analyst", Warehouse.PROJECT, "");
  }

  @AfterAll
  static void stop() throws Exception {
    connection.close();
    server.close();
  }

  /** Each paragraph's first line, and its other lines without their indent. */
  static Map<String, List<String>> paragraphs(String file) throws IOException {
    String text = Resources.toString(Resources.getResource(PostgresAnswersTest.class, file), UTF_8);
    Map<String, List<String>> paragraphs = new LinkedHashMap<>();
    for (String paragraph : Splitter.on("\n\n").omitEmptyStrings().split(text)) {
      List<String> lines = paragraph.lines().toList();
      if (!paragraph.startsWith("#")) {
        paragraphs.put(
            lines.get(0), lines.stream().skip(1).map(line -> line.substring(2)).toList());
      }
    }
    return paragraphs;
  }

  private static Stream<Arguments> cases(String file) throws IOException {
    return paragraphs(file).entrySet().stream().map(it -> Arguments.of(it.getKey(), it.getValue()));
  }

  static Stream<Arguments> catalogQueries() throws IOException {
    return cases("catalog-queries.txt");
  }

  static Stream<Arguments> dataQueries() throws IOException {
    return cases("data-queries.txt");
  }

  private static List<String> answerTo(String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      return StarServer.withHeader(statement.executeQuery(sql));
    } catch (SQLException e) {
      return List.of("ERROR " + e.getSQLState());
    }
  }

  /** Without the columns' types and the zeros that end a fraction, in which cubes may differ. */
  private static List<String> loosely(List<String> answer) {
    List<String> lines = new ArrayList<>(answer);
    lines.set(0, lines.get(0).replaceAll(" [a-z]\\w+(?=\\||$)", ""));
    return Lists.transform(
        lines, line -> line.replaceAll("(?:\\.0+|(\\.\\d*[1-9])0+)(?=\\||$)", "$1"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("catalogQueries")
  void aCatalogQueryGetsPostgreSqlsAnswer(String sql, List<String> expected) {
    assertThat(answerTo(sql)).isEqualTo(expected);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("dataQueries")
  void aDataQueryGetsPostgreSqlsNamesAndValues(String sql, List<String> expected) {

    assertThat(loosely(answerTo(sql))).isEqualTo(loosely(expected));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "node-postgres",
        "pgjdbc",
        "psql",
        "psqlodbc",
        "psycopg3",
        "sqlalchemy",
        "sqlline",
        "superset"
      })
  void whatARealClientSentGetsPostgreSqlsAnswers(String client) throws Exception {
    assumeTrue(Files.isDirectory(CAPTURED), "the captured statements are not here");
    Map<String, List<String>> answers = new HashMap<>();
    paragraphs("captured-answers.txt")
        .forEach((title, lines) -> answers.put(title.replaceAll(" \\(.*", ""), lines));
    String text = Files.readString(CAPTURED.resolve(client + ".sql"));
    List<String> statements = Splitter.onPattern("\n-- (?=simple|extended)").splitToList(text);

    try (Connection session =
        server.connect("analyst", Warehouse.PROJECT, "preferQueryMode=extendedForPrepared")) {
      for (int i = 1; i < statements.size(); i++) {
        String sql = statements.get(i);
        List<String> expected = requireNonNullElse(answers.remove(client + ".sql " + i), List.of());
        assertMatches(sql, replay(session, sql), expected);
      }
    }
    assertThat(answers.keySet()).noneMatch(title -> title.startsWith(client + ".sql"));
  }

  /** Its first line says how it was sent, and has its parameters. */
  private static List<String> replay(Connection session, String captured) throws SQLException {
    String how = captured.substring(0, captured.indexOf('\n'));
    String sql = captured.substring(how.length()).strip();
    Map<String, String> oids = new HashMap<>();
    for (String table : CAPTURED_OIDS.keySet()) {
      oids.put(
          table,
          StarServer.lines(connection, "select '%s'::regclass::oid".formatted(table)).get(0));
      sql = sql.replace(CAPTURED_OIDS.get(table), oids.get(table));
    }
    // A file has each statement only once, and lacks the protocol's own messages.
    if (sql.startsWith("SAVEPOINT")) {
      StarServer.lines(session, "begin");
    } else if (sql.startsWith("DEALLOCATE")) {
      StarServer.lines(session, sql.replace("DEALLOCATE", "prepare").replace(";", " as select 1"));
    }
    try (Statement simple = session.createStatement();
        PreparedStatement extended = session.prepareStatement(sql.replaceAll("\\$\\d", "?"))) {
      Matcher value = Pattern.compile("\\$(\\d) = '(.*?)'").matcher(how);
      while (value.find()) {
        extended.setObject(Integer.parseInt(value.group(1)), value.group(2), Types.OTHER);
      }
      boolean isSimple = how.startsWith("simple");
      if (!(isSimple ? simple.execute(sql) : extended.execute())) {
        return List.of();
      }
      List<String> lines =
          new ArrayList<>(StarServer.withHeader((isSimple ? simple : extended).getResultSet()));
      oids.forEach((table, oid) -> lines.replaceAll(line -> line.replace(oid, "#" + table)));
      return lines;
    }
  }

  private static void assertMatches(String sql, List<String> answer, List<String> expected) {
    String last = Iterables.getLast(expected, "");
    if (last.equals("...")) {
      assertThat(answer).as(sql).containsAll(expected.subList(0, expected.size() - 1));
    } else if (last.startsWith("any ")) {
      assertThat(answer)
          .as(sql)
          .isSubsetOf(expected)
          .hasSize(1 + Integer.parseInt(last.substring(4)));
    } else if (sql.matches("(?is).*order by[^)]*")) {
      assertThat(answer).as(sql).isEqualTo(expected);
    } else {
      assertThat(answer).as(sql).containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  @Test
  void whatWouldMeanSomethingElseThanInPostgreSqlIsRefused() {
    assertThat(answerTo("select 'a1' similar to 'a\\d'")).containsExactly("ERROR 2201B");
    assertThat(answerTo("select substring('abc', 'b', '#')")).containsExactly("ERROR 42883");
  }

  @Test
  void aParameterAmongTextsLeavesTheOthersTheirTypes() throws SQLException {
    String sql = "select 1 from sales where region like '%' || ? || '%' and items = ?";
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      assertThat(statement.getParameterMetaData().getParameterTypeName(2)).isEqualTo("int4");
    }
    assertThat(answerTo("select region%s as r from sales limit 0".formatted(" || 'a'".repeat(80))))
        .containsExactly("r varchar");
  }

  @Test
  void parenthesesKeepTextTogether() {
    assertThat(loosely(answerTo("select ('1' || 2) * 3 as n"))).containsExactly("n", "36");
  }

  @Test
  void aKeptPlanHasTheSameNamesAndItsOwnValues() throws SQLException {
    String sql =
        "select \"region\", sum(items), sum(trans_id) / 8 from sales where region = '%s' group by 1";
    assertThat(loosely(answerTo(sql.formatted("N"))))
        .containsExactly("region|sum|?column?", "N|10|7.5");
    long reused = server.warehouse.engine().plansReused();

    assertThat(loosely(answerTo(sql.formatted("E"))))
        .containsExactly("region|sum|?column?", "E|12|9");
    assertThat(server.warehouse.engine().plansReused()).isEqualTo(reused + 1);
  }

  @Test
  void theAdvisorCanReadALoggedQueryWithQuotedNames() throws Exception {
    String sql = "select \"region\", max(\"price\") from \"public\".\"sales\" group by 1";

    assertThat(server.warehouse.engine().parts(QueryRequest.of(Warehouse.PROJECT, sql))).hasSize(1);
  }

  @Test
  void parametersGetTheTypesOfTheirPlaces() throws SQLException {
    try (PreparedStatement statement =
        connection.prepareStatement(
            "select attname from pg_attribute where attrelid = ?::regclass and attnum = any (?) and attname like ? order by 1 limit ?")) {
      List<String> values = List.of("sales", "{1,2,4}", "%\\_id", "5");
      for (int i = 0; i < values.size(); i++) {
        statement.setObject(i + 1, values.get(i), Types.OTHER);
      }

      assertThat(StarServer.lines(statement.executeQuery()))
          .containsExactly("seller_id", "trans_id");
    }
    try (PreparedStatement statement =
        connection.prepareStatement(
            "select greatest(items / ?, 0) from sales where trans_id = 3 and 'a_' like ?")) {
      statement.setObject(1, "2", Types.OTHER);
      statement.setString(2, "a\\_");

      assertThat(StarServer.lines(statement.executeQuery())).containsExactly("1");
    }
  }
}
