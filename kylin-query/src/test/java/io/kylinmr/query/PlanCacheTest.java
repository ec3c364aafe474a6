package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.catalog.Audience;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.sql.SqlShape;
import io.kylinmr.query.sql.SqlText;
import io.kylinmr.query.testing.Warehouse;
import io.kylinmr.spi.source.SourceQueries;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.calcite.sql.parser.SqlParser;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A plan that is used again gives what a new one gives, answer or refusal. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PlanCacheTest {
  private static final Map<String, String> OFF = Map.of("kylin.query.plan-cache-mb", "0");
  private static final SourceQueries NO_SOURCE =
      (sql, rows) -> {
        throw new AssertionError(sql);
      };

  private Shop shop;
  private QueryEngine cached;
  private QueryEngine uncached;

  @BeforeAll
  void build(@TempDir Path folder) throws Exception {
    shop = Shop.stocked(folder);
    shop.cube(
        "kinds",
        "k tinyint, p decimal(6,2), f double, t timestamp, s varchar, n int",
        "(1, 1.50, 0.5, '2024-01-01 10:00:00', 'a', 1), (2, 2.25, 1.5, '2024-01-02 00:00:00', 'it''s', 2), (100, -3, 2, null, 'a ', 4)",
        "",
        "'dimensions': ['K', 'P', 'F', 'T', 'S'], 'measures': ['SUM(N)']");
    shop.cube(
        "big",
        "k int, n int",
        "(1, 1), (5, 2), (6, 4), (9, 8)",
        ", 'filter_condition': 'K >= 5'",
        "'dimensions': ['K'], 'measures': ['SUM(N)']");
    shop.cube(
        "gappy",
        "d date, n int",
        "('2024-01-01', 1), ('2024-01-02', null), ('2024-01-02', 2), ('2024-01-03', 4), ('2024-01-04', 8)",
        ", 'partition_desc': {'partition_date_column': 'D'}",
        "'dimensions': ['D'], 'measures': ['SUM(N)']");
    for (int day : List.of(1, 2, 4)) {
      shop.warehouse.build("gappy", "2024-01-0" + day, "2024-01-0" + (day + 1));
    }
    cached = shop.engine(Map.of(), NO_SOURCE);
    uncached = shop.engine(OFF, NO_SOURCE);
  }

  @AfterAll
  void close() throws Exception {
    shop.close();
  }

  /** Each has the statement, its constants in turn, and how many of them use an earlier plan. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      select sum(qty) from sales where shop = # | 1; 2; -1; 77 | 3
      select sum(qty) from sales where shop not between # and 20 or shop in (#, 44) | 1; 19; 21 | 2
      select channel, sum(qty) from sales where channel >= # group by 1 order by 1 | 'web'; ''; '门店'; 'w''--?' | 3
      select sum(qty) from sales where sold < # | date '2024-01-02'; {d '2024-01-04'}; CAST('2024-01-03' AS DATE); date '2020-01-01' | 2
      select sum(qty) from sales where sold = # | '2024-01-02'; '2024-01-04'; '2024-02-30'; '2024-1-3'; '2024-01-01 00:00:00'; '2024-01-03 00:00:00' | 1
      select sum(qty) from sales s left join product p on s.product_id = p.id where upper(title) = # | 'PRODUCT 1'; 'PRODUCT 22' | 1
      select sum(qty) from sales where shop = # or product_id = # | 1; 2; 1 | 1
      select shop > #, count(*) from sales where shop < 40 group by shop > # order by 1 | 1; 2; 1 | 1
      select count(*) from (select shop, sum(qty) q from sales where product_id = # group by shop) where q > 30 | 1; 2; 3 | 2
      select count(*) from (select 1 x, shop from sales group by shop) where x = # | 1; 2; 2 | 1
      select sum(qty) from sales where shop in (select shop from sales where product_id = # group by shop) | 1; 2 | 1
      select sum(n) from kinds where k < # | 2; 300; 3000000000; 1.5; 2.5; '2'; '300'; '100' | 3
      select sum(n) from kinds where p <= # | 1.5; 2.3; 1.499; 2.251; 2; -3; 0.05 | 3
      select sum(n) from kinds where f > # | 1; 0; 1.5; 1e0 | 1
      select sum(n) from kinds where t >= # | timestamp '2024-01-01 10:00:00'; timestamp '2024-01-01 10:00:00.001'; date '2024-01-02'; date '2024-01-03' | 2
      select sum(n) from kinds /* = 1 ' */ where s = # | 'a'; 'a '; 'it''s' | 2
      select sum(n) from kinds where cast(s as char(2)) = # | 'a '; 'a'; 'it' | 0
      select sum(n) from big where k >= # | 6; 7; 0; 5; 8; 5 | 3
      select sum(n) from gappy where d = # | date '2024-01-01'; date '2024-01-03'; date '2024-01-04' | 1
      select avg(n), count(n) from gappy where d = # | date '2024-01-01'; date '2024-01-02'; date '2024-01-04' | 1
      select sum(n) from kinds where k = # and {fn "NOW"()} > timestamp '2024-01-01 00:00:00' | 1; 2 | 0
      select nothing from sales where shop = # and missing = 1 | 100000; 2 | 0
      """)
  void otherConstantsGetWhatANewPlanGives(String sql, String constants, long reused)
      throws Exception {
    long before = cached.plansReused();
    for (String constant : constants.split("; ")) {
      QueryRequest request = QueryRequest.of(Warehouse.PROJECT, sql.replace("#", constant));
      assertThat(outcome(cached, request)).as(request.sql()).isEqualTo(outcome(uncached, request));
    }
    assertThat(cached.plansReused() - before).isEqualTo(reused);
    assertThat(uncached.plansReused()).isZero();
  }

  @Test
  void aPlanEndsWithItsCubesStateAndDefinition() throws Exception {
    shop.cube(
        "late",
        "k int, n int",
        "(1, 1), (2, 2)",
        "",
        "'dimensions': ['K'], 'measures': ['SUM(N)']");
    String sql = "select sum(n) from late where k = ?";
    assertThat(List.of(shop.answer(sql, 1L), shop.answer(sql, 2L))).containsExactly("1", "2");
    shop.warehouse.sql("insert into late values (2, 40)");
    shop.warehouse.build("late");
    assertThat(shop.answer(sql, 2L)).isEqualTo("42");
    shop.warehouse.cubes().update("late", cube -> cube.withEnabled(false));
    assertThatThrownBy(() -> shop.answer(sql, 2L)).hasMessageContaining("is disabled");
    shop.warehouse.cubes().update("late", cube -> cube.withEnabled(true));
    assertThat(shop.answer(sql, 1L)).isEqualTo("1");
    QueryRequest reader =
        QueryRequest.of(Warehouse.PROJECT, Audience.READERS, "select sum(n) from late where k = 1");
    assertThat(shop.run(reader).rows()).containsExactly(List.of("1"));
    shop.warehouse.define(
        "{'name': 'late', 'fact_table': 'DEFAULT.late', 'dimensions': [{'table': 'LATE', 'columns': ['K']}]}",
        "{'name': 'late', 'model_name': 'late', 'dimensions': ['K'], 'measures': ['MAX(K)']}");
    assertThatThrownBy(() -> shop.run(reader)).hasMessageContaining("'N' not found");
  }

  @Test
  void thePlansOfACubesOldStateGoThoughNobodyAsksForThemAgain() throws Exception {
    shop.cube("aged", "k int, n int", "(1, 1)", "", "'dimensions': ['K'], 'measures': ['SUM(N)']");
    QueryEngine engine = shop.engine(Map.of(), NO_SOURCE);
    for (String sql : List.of("sum(n) from aged", "k from aged group by k", "sum(n) from kinds")) {
      engine.execute(QueryRequest.of(Warehouse.PROJECT, "select " + sql));
    }
    assertThat(engine.planShapes()).isEqualTo(3);

    shop.warehouse.build("aged");
    engine.execute(QueryRequest.of(Warehouse.PROJECT, "select sum(n) from aged"));
    assertThat(engine.planShapes()).isEqualTo(2);
  }

  @Test
  void aValueThatCubesRefuseIsLeftToHive() throws Exception {
    shop.cube(
        "fine",
        "k int, t timestamp",
        "(1, '2024-01-01 10:00:00'), (2, '2024-01-01 10:00:00.000001')",
        "",
        "'dimensions': ['K', 'T'], 'measures': ['MAX(K)']");
    QueryEngine engine =
        shop.engine(Map.of(QuerySettings.PUSH_DOWN.key(), "true"), (sql, rows) -> List.of());

    // With a new plan, and then with a kept one.
    for (int key : List.of(2, 1, 2)) {
      String sql = "select distinct t from fine where k = " + key;
      assertThat(engine.execute(QueryRequest.of(Warehouse.PROJECT, sql)).pushedDown())
          .isEqualTo(key == 2);
    }
  }

  @Test
  void postgresSpellingsOfADayHaveOneShape() {
    SqlParser.Config dialect = SqlText.dialect(Map.of());
    for (String day : List.of("'2024-02-01'::date", "TO_DATE('2024-02-01', 'YYYY-MM-DD')", "$1")) {
      List<Object> value = List.of(LocalDate.of(2024, 2, 1));
      assertThat(
              SqlShape.of(
                  "d >= %s + 1".formatted(day), day.equals("$1") ? value : List.of(), dialect))
          .hasValue(new SqlShape("d >= ? + 1", value));
    }
  }

  @Test
  void noPlanKeepsALongParameter() {
    String sql = "select sum(n) from kinds where s = ?";
    SqlParser.Config dialect = SqlText.dialect(Map.of());

    assertThat(SqlShape.of(sql, List.of("x".repeat(1000)), dialect)).isPresent();
    assertThat(SqlShape.of(sql, List.of("x".repeat(100_000)), dialect)).isEmpty();
  }

  @Test
  void aValueThatOnlyASharedPlanFailsOnFailsNoQuery() throws Exception {
    String count = "select count(*) from kinds where ";
    String onDay = count + "k = %d and cast(t as date) = '2024-01-02 %s:00:00'";

    // No row meets the first text, which is no date.
    assertThat(shop.answer(onDay.formatted(77, "10"))).isEqualTo("0");
    assertThat(shop.answer(onDay.formatted(2, "00"))).isEqualTo("1");
    assertThat(
            shop.answer(count + "(k = 2 and 200 / (k - 1) > 1) or (k = 100 and 200 / (k - 1) > 1)"))
        .isEqualTo("2");
  }

  @Test
  void threadsShareAPlanButNotTheirConstants() throws Exception {
    String sql =
        "select shop, count(*) from sales where shop = %d and sold >= date '2024-01-01' group by shop";
    ExecutorService threads = Executors.newFixedThreadPool(4);
    try {
      List<Future<QueryResult>> answers =
          IntStream.range(0, 200)
              .mapToObj(
                  i ->
                      threads.submit(
                          () ->
                              cached.execute(
                                  QueryRequest.of(Warehouse.PROJECT, sql.formatted(i % 50)))))
              .toList();
      for (int i = 0; i < answers.size(); i++) {
        assertThat(answers.get(i).get().rows()).containsExactly(List.of("" + i % 50, "40"));
      }
    } finally {
      threads.shutdown();
    }
  }

  private static Object outcome(QueryEngine engine, QueryRequest request) throws Exception {
    try {
      return engine.execute(request);
    } catch (RuntimeException e) {
      return e.toString();
    }
  }
}
