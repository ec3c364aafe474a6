package io.kylinmr.advisor;

import static io.kylinmr.advisor.DataAdviceTest.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.advisor.advice.Advice;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.query.api.UnanswerableException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is proposed from the queries that a built cube has had. */
class LogAdviceTest {
  private static final String CUBE =
      "{'name': 'c', 'model_name': 'm', 'dimensions': ['A', 'B', 'C', 'D', 'E'], 'measures': ['SUM(X)']%s}";
  private static final String FULL = CUBE.formatted("");
  private static final String BASE_ONLY = CUBE.formatted(", 'cuboids': []");

  private Lab lab;

  @BeforeEach
  void fill(@TempDir Path folder) throws Exception {
    lab =
        new Lab(
            folder,
            """
            create table f as select pick(i, 'a', 30) a, pick(i, 'b', 20) b, pick(i, 'c', 10) c, pick(i, 'd', 9) d, pick(i, 'e', 3) e,
              pick(i, 'g', 5) g, pick(i, 'x', 100) x, nullif(pick(i, 'y', 9), 0) y from range(6000) t(i)
            """,
            "{'name': 'm', 'fact_table': 'F'}");
  }

  @AfterEach
  void close() throws SQLException {
    lab.close();
  }

  @Test
  void enoughQueriesBringMandatoryColumnsAndFewerCuboids() throws Exception {
    Segment.Contents full = lab.build(Lab.json(FULL));
    String byB = "select b, sum(x) from f where e = 1 group by b";
    long cells = lab.ask(byB, 5).scans().get(0).cells();
    Advice early = lab.advise(FULL);
    assertThat(early.proposals()).isEmpty();
    assertThat(early.notes())
        .anyMatch(note -> note.contains("5 queries") && note.contains("needs 10"));

    lab.ask("select c, d, count(*) from f where e = 2 group by c, d", 20);
    Advice advice = lab.advise(FULL);
    assertThat(ids(advice)).containsExactly("mandatory:F.E", "drop_cuboids");
    assertThat(lab.build(advice.cubeDesc()).bytes()).isLessThan(full.bytes() / 3);
    assertThat(lab.ask(byB, 1).scans().get(0).cells()).isEqualTo(cells);
  }

  @Test
  void aFilteredColumnMovesToTheFrontWhereThatSkipsBlocks() throws Exception {
    lab.warehouse.sql(
        "insert into f select a, b, c, d + k, e, g, x, y from f, (values (10), (20), (30)) t(k)");
    lab.build(Lab.json(BASE_ONLY));
    String sql =
        "select a, b, c, d, sum(x) from f where e = 1 group by a, b, c, d order by 5 desc, 1, 2, 3, 4 limit 3";
    long cells = lab.ask(sql, 20).scans().get(0).cells();

    Advice advice = lab.advise(BASE_ONLY);

    assertThat(ids(advice)).containsExactly("row_key");
    lab.build(advice.cubeDesc());
    assertThat(lab.ask(sql, 1).scans().get(0).cells()).isLessThan(cells * 2 / 3);
  }

  @Test
  void slowQueriesGetCuboidsAndABudgetBuysTheMostUsefulFirst() throws Exception {
    long base = lab.build(Lab.json(BASE_ONLY)).bytes();
    String often = "select a, sum(x) from f group by a";
    String seldom = "select b, c, d, sum(x) from f group by b, c, d";
    lab.ask(often, 50);
    lab.ask(seldom, 5);
    Advice unbounded = lab.advise(BASE_ONLY);
    assertThat(ids(unbounded)).containsExactly("add_cuboids");
    assertThat(unbounded.cubeDesc().path("cuboids"))
        .hasToString("[[\"F.A\"],[\"F.B\",\"F.C\",\"F.D\"]]");
    assertThat(unbounded.proposals().get(0).cellsSaved()).isGreaterThan(5000);

    Advice tight = lab.advise(BASE_ONLY, base + 2000, null);
    assertThatThrownBy(() -> lab.advise(BASE_ONLY, base / 2, null))
        .hasMessageContainingAll("too small", "base cuboid");
    assertThat(lab.build(tight.cubeDesc()).bytes()).isLessThan(base + 2500);
    assertThat(lab.ask(often, 1).scans().get(0).cells()).isEqualTo(30);
    assertThat(lab.ask(seldom, 1).scans().get(0).cells()).isGreaterThan(5000);
  }

  @Test
  void refusedQueriesGetWhatTheyWanted() throws Exception {
    String cube =
        CUBE.formatted(
            ", 'cuboids': [], 'hbase_mapping': {'column_family': [{'name': 'F1', 'columns': [{'qualifier': 'M', 'measure_refs': ['SUM_X']}]}]}");
    lab.build(Lab.json(cube));
    List<String> queries =
        List.of(
            "select g, max(a), avg(x) from f group by g",
            "select avg(y), count(distinct x) from f where e = 1");
    for (String sql : queries) {
      assertThatThrownBy(() -> lab.ask(sql, 6)).isInstanceOf(UnanswerableException.class);
    }
    Advice advice = lab.advise(cube);
    assertThat(ids(advice))
        .filteredOn(id -> id.matches("add_(dim|meas).*"))
        .containsExactly(
            "add_dimension:F.G",
            "add_measure:SUM(F.Y)",
            "add_measure:COUNT(F.Y)",
            "add_measure:COUNT_DISTINCT(F.X)");
    lab.build(advice.cubeDesc());
    for (String sql : queries) {
      assertThat(lab.ask(sql, 1).scans().get(0).cells()).isLessThanOrEqualTo(150);
    }
  }

  @Test
  void refusalsThatNoSmallCuboidCuresGetKeptRows() throws Exception {
    lab.build(Lab.json(BASE_ONLY));
    List<String> queries =
        List.of(
            "select a, y from f where g = 1 and x = 7",
            "select x, y, a, count(*) from f where x < 2 group by x, y, a");
    for (String sql : queries) {
      assertThatThrownBy(() -> lab.ask(sql, 6)).isInstanceOf(UnanswerableException.class);
    }

    Advice advice = lab.advise(BASE_ONLY);

    assertThat(ids(advice)).containsExactly("keep_rows");
    assertThat(advice.proposals().get(0).reason())
        .contains("12 refused queries", "publishes single rows", "The cost");
    assertThat(advice.cubeDesc()).isEqualTo(Lab.json(BASE_ONLY));
    assertThat(advice.notes()).anyMatch(note -> note.contains("--only keep_rows"));
    lab.build(lab.advise(BASE_ONLY, null, List.of("keep_rows")).cubeDesc());
    for (String sql : queries) {
      assertThat(lab.ask(sql, 1).rows()).isNotEmpty();
    }
  }

  @Test
  void aDimensionThatKeptRowsWouldGainIsTakenOnlyByName() throws Exception {
    String cube = CUBE.formatted(", 'cuboids': [], 'keep_rows': ['X']");
    lab.build(Lab.json(cube));
    assertThatThrownBy(() -> lab.ask("select g, sum(x) from f group by g", 20))
        .isInstanceOf(UnanswerableException.class);
    String rows = "select g, x from f where a = 1 and b = 1";

    Advice advice = lab.advise(cube);

    assertThat(ids(advice)).containsExactly("add_dimension:F.G");
    assertThat(advice.proposals().get(0).reason()).endsWith("can list their F.G.");
    assertThat(advice.cubeDesc()).isEqualTo(Lab.json(cube));
    lab.build(lab.advise(cube, null, ids(advice)).cubeDesc());
    assertThat(lab.ask(rows, 1).rows()).isNotEmpty();
  }

  @Test
  void whatIsOftenReadFromRowsGetsACuboid() throws Exception {
    String cube = CUBE.formatted(", 'cuboids': [], 'keep_rows': true");
    lab.build(Lab.json(cube));
    String often = "select g, sum(x * y) from f where e = %d group by g";
    for (int e = 0; e < 3; e++) {
      lab.ask(often.formatted(e), 1);
    }
    lab.ask("select y, max(x) from f group by y", 2);
    lab.ask("select x, y from f where a = 1 and b = 1", 20);

    Advice advice = lab.advise(cube);

    assertThat(ids(advice)).containsExactly("add_dimension:F.G", "add_measure:SUM(X * Y)");
    assertThat(advice.proposals().get(0).reason()).contains("3 queries that read kept rows");
    lab.build(advice.cubeDesc());
    assertThat(lab.ask(often.formatted(1), 1).scans().get(0).cells()).isLessThanOrEqualTo(15);
  }

  @Test
  void nothingIsProposedThatWouldLeaveTheQueryRefused() throws Exception {
    lab.warehouse.define("{'name': 'm', 'fact_table': 'F', 'filter_condition': 'E = 1'}");
    lab.build(Lab.json(BASE_ONLY));
    assertThatThrownBy(() -> lab.ask("select g, sum(y) from f group by g", 20))
        .isInstanceOf(UnanswerableException.class);

    assertThat(lab.advise(BASE_ONLY).proposals()).isEmpty();
  }
}
