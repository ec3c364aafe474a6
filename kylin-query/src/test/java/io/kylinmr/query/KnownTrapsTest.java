package io.kylinmr.query;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.api.UnanswerableException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ways in which cube engines have given wrong answers. */
class KnownTrapsTest {
  private static final String BY_DAY = ", 'partition_desc': {'partition_date_column': 'D'}";

  private static final String LEFT_JOIN =
      ", 'lookups': [{'table': 'DEFAULT.L', 'join': {'type': 'left', 'primary_key': ['ID'], 'foreign_key': ['K']}}]";

  private Shop shop;

  @BeforeEach
  void open(@TempDir Path folder) throws Exception {
    shop = new Shop(folder);
  }

  @AfterEach
  void close() throws Exception {
    shop.close();
  }

  @Test
  void emptyTextAndNullAreDifferentGroups() throws Exception {
    shop.cube(
        "t",
        "d varchar",
        "(''), (null), ('x')",
        "",
        "'dimensions': ['D'], 'measures': ['COUNT(*)']");

    assertThat(shop.answer("select count(*) from t group by d")).isEqualTo("1;1;1");
    assertThat(shop.answer("select count(*), count(d) from t where d is null")).isEqualTo("1,0");
    assertThat(shop.answer("select count(*), count(d) from t where d = ''")).isEqualTo("1,1");
  }

  @Test
  void decimalConstantsNeverPassThroughADouble() throws Exception {
    shop.cube(
        "t",
        "d decimal(4,2)",
        "(0.05), (0.06), (0.07), (0.08)",
        "",
        "'dimensions': ['D'], 'measures': ['COUNT(*)']");

    assertThat(
            shop.answer("select d from t where d between 0.06 - 0.01 and 0.06 + 0.01 order by d"))
        .isEqualTo("0.05;0.06;0.07");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "= '2024-01-02', 1",
    "= '2024-01-03', 0",
    "= '2024-01-04', 1",
    ">= '2024-01-02', 2",
    "> '2024-01-02', 1",
    "< '2024-01-03', 2",
    "<= '2024-01-01', 1"
  })
  void segmentEdgesPruneNothingThatMatches(String condition, String rows) throws Exception {
    shop.cube(
        "t",
        "d date",
        "('2024-01-01'), ('2024-01-02'), ('2024-01-04')",
        BY_DAY,
        "'dimensions': ['D'], 'measures': ['COUNT(*)']");
    shop.warehouse.build("t", "2024-01-01", "2024-01-03");
    shop.warehouse.build("t", "2024-01-03", "2024-01-05");

    assertThat(shop.answer("select count(*) from t where d " + condition)).isEqualTo(rows);
  }

  @ParameterizedTest
  @ValueSource(strings = {"dict", "integer:1"})
  void boundsAtTheSmallestValueOrBetweenValuesRoundTheRightWay(String encoding) throws Exception {
    shop.cube(
        "t",
        "d int",
        "(10), (20), (30)",
        "",
        "'dimensions': ['D'], 'measures': ['COUNT(*)'], 'rowkey': {'rowkey_columns': [{'column': 'D', 'encoding': '"
            + encoding
            + "'}]}");

    for (Map.Entry<String, String> expected :
        Map.of(
                ">= 10", "3", "<= 10", "1", "> 15", "2", "= 15", "0", "< 10", "0", "> 19.5", "2",
                "<> 20", "2")
            .entrySet()) {
      assertThat(shop.answer("select count(*) from t where d " + expected.getKey()))
          .as(expected.getKey())
          .isEqualTo(expected.getValue());
    }
  }

  @Test
  void exactDistinctCountsSpanSegments() throws Exception {
    shop.cube(
        "t",
        "d date, u varchar",
        "('2024-01-01', 'ann'), ('2024-01-01', 'bob'), ('2024-01-02', 'bob'), ('2024-01-02', 'cy')",
        BY_DAY,
        "'dimensions': ['D'], 'measures': ['COUNT_DISTINCT(U)']");
    shop.warehouse.build("t", "2024-01-01", "2024-01-02");
    shop.warehouse.build("t", "2024-01-02", "2024-01-03");

    assertThat(
            shop.answer(
                "select count(distinct u), intersect_count(u, d, array['2024-01-01', '2024-01-02']) from t"))
        .isEqualTo("3,1");
  }

  @Test
  void aTopListThatLostKeysIsMarkedAndServesNothingElse() throws Exception {
    // Seller 0 is last on each day, but first over both.
    String rows =
        IntStream.rangeClosed(1, 100)
            .mapToObj(i -> "('2024-01-0%d', %d, 10)".formatted(1 + i % 2, i))
            .collect(joining(","));
    shop.cube(
        "t",
        "d date, s int, v int",
        rows
            + ", ('2024-01-01', 0, 9), ('2024-01-02', 0, 9), ('2024-01-03', 1, 5), ('2024-01-03', 2, 6)",
        "",
        """
        'dimensions': ['D'], 'measures': [{'name': 'TOP', 'function': {'expression': 'TOP_N', 'returntype': 'topn(1)',
          'parameter': {'type': 'column', 'value': 'V', 'next_parameter': {'type': 'column', 'value': 'S'}}}}]
        """);
    String top = "select s, sum(v) from t where %s group by s order by sum(v) desc limit 1";

    assertThatThrownBy(() -> shop.run(top.formatted("d < '2024-01-03'")))
        .hasMessageContaining("does not prove");
    assertThat(shop.run(top.formatted("d = '2024-01-03'")).approximate()).isFalse();
    assertThat(shop.answer(top.formatted("d = '2024-01-03'"))).isEqualTo("2,6");
    assertThatThrownBy(() -> shop.run("select s, sum(v) from t group by s order by sum(v) limit 1"))
        .isInstanceOf(UnanswerableException.class);
  }

  @Test
  void aSketchAnswersItsOwnFunctionAndNoOther() throws Exception {
    shop.cube(
        "t",
        "d int, k int, v int",
        "(1, 1, 1), (1, 2, 5), (2, 2, 9)",
        "",
        "'dimensions': ['D'], 'measures': ['APPROX_COUNT_DISTINCT(K)', 'MIN(K)', 'MAX(K)', 'PERCENTILE_APPROX(V)']");

    assertThat(shop.run("select count(distinct k) from t").approximate()).isTrue();
    assertThat(shop.run("select percentile_approx(v, 0.5) from t").approximate()).isTrue();
    for (String sql :
        List.of(
            "select count(*) from (select distinct k from t)",
            "select count(*) from (select k from t group by k)",
            "select sum(distinct k) from t",
            "select d from t where d <> some (select k from t) group by d",
            "select d from t where d = all (select k from t) group by d",
            "select d from t where unique (select k from t) group by d",
            "select percentile_cont(0.5) within group (order by v) from t",
            "select percentile_disc(0.5) within group (order by v) from t",
            "select max(v) from t")) {
      boolean approximate;
      try {
        approximate = shop.run(sql).approximate();
      } catch (InvalidInputException refused) {
        approximate = false;
      }
      assertThat(approximate).as(sql).isFalse();
    }
  }

  @Test
  void aDimensionIsSummedOverRowsAndNotOverCells() throws Exception {
    shop.cube(
        "t", "qty int", "(5), (5), (7)", "", "'dimensions': ['QTY'], 'measures': ['COUNT(*)']");

    assertThat(shop.answer("select sum(qty) from t")).isEqualTo("17");
    assertThat(shop.answer("select qty from t order by qty")).isEqualTo("5;5;7");
  }

  @Test
  void aCubeWhoseJoinDroppedRowsDoesNotAnswerWithoutThatJoin() throws Exception {
    shop.warehouse.sql("create table l as select 1 id, 'a' as name");
    shop.cube(
        "t",
        "k int",
        "(1), (1), (2)",
        ", 'lookups': [{'table': 'DEFAULT.L', 'join': {'type': 'inner', 'primary_key': ['ID'], 'foreign_key': ['K']}}]",
        "'dimensions': ['K'], 'measures': ['COUNT(*)']");

    assertThat(shop.answer("select count(*) from t join l on k = id")).isEqualTo("2");
    assertThatThrownBy(() -> shop.run("select count(*) from t"))
        .hasMessageContaining("t lacks the 1 rows that its inner join to L dropped");
    assertThatThrownBy(() -> shop.run("select count(*) from t left join l on k = id"))
        .isInstanceOf(UnanswerableException.class);
  }

  @Test
  void aDateCountsAsItsMidnightBesideATimestamp() throws Exception {
    shop.cube(
        "t",
        "d date, ts timestamp",
        "('2024-01-01', '2024-03-02 06:00:00')",
        "",
        "'dimensions': ['D', 'TS'], 'measures': ['COUNT(*)']");

    assertThat(
            shop.answer(
                "select timestampdiff(day, d, ts), timestampdiff(hour, ts, d), timestampdiff(month, d, ts), timestampadd(hour, 1, d), d < ts, date_part('month', ts) from t"))
        .isEqualTo("61,-1470,2,2024-01-01 01:00:00,true,3");
  }

  @Test
  void roundingAnIntegerNeverWrapsRound() throws Exception {
    shop.cube(
        "t", "n smallint", "(15), (32767)", "", "'dimensions': ['N'], 'measures': ['COUNT(*)']");

    assertThat(shop.answer("select round(n, -1), round(n) from t where n = 15")).isEqualTo("20,15");
    assertThatThrownBy(() -> shop.run("select round(n, -1) from t"))
        .isInstanceOf(InvalidInputException.class);
  }

  @Test
  void aLimitComesAfterHaving() throws Exception {
    shop.cube(
        "t",
        "g varchar, v int",
        "('a', 1), ('b', 2), ('c', 9)",
        "",
        "'dimensions': ['G'], 'measures': ['SUM(V)']");

    assertThat(shop.answer("select g from t group by g having sum(v) > 5 limit 1")).isEqualTo("c");
  }

  @Test
  void aPreparedQueryFitsItsParameterAndTheCurrentSegments() throws Exception {
    shop.cube(
        "t",
        "d date, g varchar, v int",
        "('2024-01-01', 'a', 1), ('2024-01-01', 'b', 2), ('2024-01-02', 'b', 4)",
        BY_DAY,
        "'dimensions': ['G'], 'measures': ['SUM(V)']");
    String sql = "select sum(v) from t where g = ?";
    shop.warehouse.build("t", "2024-01-01", "2024-01-02");

    assertThat(List.of(shop.answer(sql, "a"), shop.answer(sql, "b"))).containsExactly("1", "2");
    shop.warehouse.build("t", "2024-01-02", "2024-01-03");
    assertThat(shop.answer(sql, "b")).isEqualTo("6");
  }

  @Test
  void aTotalPastBigintIsAnErrorThoughEveryCellFits() throws Exception {
    shop.cube(
        "t",
        "g int, v bigint",
        "(1, 9223372036854775807), (2, 1), (3, -5)",
        "",
        "'dimensions': ['G'], 'measures': ['SUM(V)']");

    assertThat(shop.answer("select sum(v) from t")).isEqualTo("9223372036854775803");
    assertThatThrownBy(() -> shop.run("select sum(v) from t where g < 3"))
        .isInstanceOf(InvalidInputException.class);
  }

  @Test
  void aFilteredModelAnswersOnlyQueriesThatImplyItsFilter() throws Exception {
    String cube = "'dimensions': ['G'], 'measures': ['COUNT(*)']";
    shop.cube(
        "t",
        "g int, ok int",
        "(1, 1), (2, 1), (3, 1), (3, 0)",
        ", 'filter_condition': 'ok = 1 and t.g >= 2'",
        cube);
    shop.cube(
        "u",
        "g int, ok int",
        "(1, 1), (3, 0)",
        ", 'filter_condition': 'ok = 1', 'filter_implicit': true",
        cube);

    assertThat(shop.answer("select count(*) from t where g = 3 and 1 = ok")).isEqualTo("1");
    assertThatThrownBy(() -> shop.run("select count(*) from t where ok = 1"))
        .hasMessageContaining("holds only the rows where ok = 1 and t.g >= 2");
    assertThat(shop.answer("select count(*) from u")).isEqualTo("1");
  }

  @Test
  void theCubeThatCoversTheRangeAnswersThoughAnotherIsCheaper() throws Exception {
    shop.cube(
        "t",
        "d date, g int",
        "('2024-01-01', 1), ('2024-01-02', 1), ('2024-01-02', 2)",
        BY_DAY,
        "'dimensions': ['D'], 'measures': ['COUNT(*)']");
    shop.warehouse.define(
        "{'name': 'wide', 'model_name': 't', 'dimensions': ['D', 'G'], 'measures': ['COUNT(*)'], 'aggregation_groups': [{'select_rule': {'joint_dims': [['D', 'G']]}}]}");
    shop.warehouse.build("t", "2024-01-01", "2024-01-02");
    shop.warehouse.build("wide", "2024-01-01", "2024-01-03");

    assertThat(shop.answer("select count(*) from t")).isEqualTo("3");
    assertThat(shop.run("select count(*) from t where d = '2024-01-01'").scans().get(0).cube())
        .isEqualTo("t");
  }

  @Test
  void emptyYearsAnUnstatedFilterOrASketchDoNotWinOverACubeWithTheRows() throws Exception {
    shop.cube(
        "t",
        "d date, g int",
        "('2024-01-01', 1), ('2024-01-02', 1), ('2024-01-02', 2)",
        BY_DAY,
        "'dimensions': ['D', 'G'], 'measures': ['COUNT(*)']");
    shop.warehouse.define(
        "{'name': 'stale', 'model_name': 't', 'dimensions': ['D'], 'measures': ['COUNT(*)']}",
        "{'name': 'ones', 'fact_table': 'DEFAULT.T', 'filter_condition': 'g = 1', 'filter_implicit': true}",
        "{'name': 'ones', 'model_name': 'ones', 'dimensions': ['G'], 'measures': ['COUNT(*)']}",
        "{'name': 'sketch', 'model_name': 't', 'dimensions': ['D'], 'measures': ['APPROX_COUNT_DISTINCT(G)']}");
    shop.warehouse.build("t", "2024-01-01", "2024-01-03");
    shop.warehouse.build("sketch", "2024-01-01", "2024-01-03");
    shop.warehouse.build("stale", "1970-01-01", "2024-01-02");
    shop.warehouse.build("ones");

    assertThat(shop.answer("select count(*) from t")).isEqualTo("3");
    assertThat(shop.run("select count(distinct g) from t").scans().get(0).cube()).isEqualTo("t");
  }

  @Test
  void rowsWithNoMatchInThePartitionColumnsTableAreNotTakenForAbsent() throws Exception {
    shop.warehouse.sql("create table l as select 1 id, date '2024-01-01' d");
    shop.cube(
        "t",
        "k int",
        "(1), (2)",
        BY_DAY + LEFT_JOIN,
        "'dimensions': ['K'], 'measures': ['COUNT(*)']");
    shop.warehouse.build("t", "2024-01-01", "2024-01-02");

    assertThat(shop.answer("select count(*) from t join l on k = id")).isEqualTo("1");
    assertThatThrownBy(() -> shop.run("select count(*) from t"))
        .hasMessageContaining("has only the rows that match L");
  }

  @Test
  void aJoinOnTextIsNotTheModelsJoinOnNumbers() throws Exception {
    shop.warehouse.sql("create table l as select 1 id");
    shop.cube(
        "t",
        "k varchar",
        "('1'), ('01')",
        LEFT_JOIN,
        "'dimensions': ['K'], 'measures': ['COUNT(*)']");

    assertThat(shop.answer("select count(*) from t join l on k = id")).isEqualTo("2");
    assertThat(shop.answer("select count(*) from t join l on k = cast(id as varchar)"))
        .isEqualTo("1");
  }
}
