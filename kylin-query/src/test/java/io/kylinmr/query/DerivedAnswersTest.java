package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Questions that a cube's cells answer, though no measure is just what they ask for. */
class DerivedAnswersTest {
  private static Warehouse warehouse;

  @BeforeAll
  static void build(@TempDir Path folder) throws Exception {
    warehouse = new Warehouse(folder);
    warehouse.sql(
        """
        create table f(dt date, city varchar, shop int, qty bigint, tax int, fee int, note varchar);
        insert into f values ('2023-12-31', 'bern', 1, 1, 1, 1, 'a'), ('2023-12-31', 'bern', 1, 2, null, 2, 'b'),
          ('2023-12-31', 'bern', 1, null, 3, 3, 'c'), ('2024-01-01', 'oslo', 2, 4, 4, 4, 'd'),
          ('2024-01-31', null, 3, 8, null, 5, 'e'), ('2024-01-31', 'a_b%', 9, null, 6, 6, 'f'),
          ('2024-02-29', 'oslo', 2, 16, 7, 7, 'g'), ('2024-02-29', 'lima', null, 32, 8, 8, 'h'),
          ('2024-03-31', 'bern', 3, 64, 9, 9, 'i'), ('2024-04-01', '', 1, null, null, 10, 'j');
        create table g as from f;
        create table l as from (values (1, 1), (2, 2), (3, null), (4, 2)) t(id, lvl);
        """);
    String lookup =
        "'lookups': [{'table': 'l', 'join': {'type': 'left', 'primary_key': ['id'], 'foreign_key': ['shop']}}]";
    warehouse.define(
        "{'name': 'f', 'fact_table': 'f', %s}".formatted(lookup),
        cubeOfF("", ""),
        "{'name': 'g', 'fact_table': 'g', 'filter_condition': \"shop > 1 or city = 'bern' or lvl = 7\", %s}"
            .formatted(lookup),
        "{'name': 'g', 'model': 'g', 'dimensions': ['city', 'shop'], 'measures': ['SUM(qty)']}");
    warehouse.build("f");
    warehouse.build("g");
  }

  private static String cubeOfF(String dimensions, String measures) {
    return "{'name': 'f', 'model': 'f', 'dimensions': ['dt', 'city', 'shop' %s], 'measures': ['SUM(qty)', 'COUNT(qty)', 'MAX(qty)', 'SUM(tax)' %s]}"
        .formatted(dimensions, measures);
  }

  @AfterAll
  static void close() throws Exception {
    warehouse.close();
  }

  private static QueryResult run(String sql) throws Exception {
    return warehouse.engine().execute(QueryRequest.of(Warehouse.PROJECT, sql));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select city, sum(case when qty is null then 1 else 0 end), sum(tax) from f group by city",
        "select city, sum(case when qty is null then shop end), count(*) filter (where qty is not null and shop > 1) from f group by city",
        "select shop, max(coalesce(qty, 5)), min(case when qty is null then city end), avg(coalesce(qty, shop)) from f group by rollup(shop)",
        "select sum(case when qty is null then 1 end + shop), count(case when qty is null then dt else null end) from f",
        "select city, avg(qty), count(*), min(dt), sum(shop) from f where qty is not null group by city",
        "select city, count(*), sum(qty), count(distinct shop), max(qty) from f where qty is null group by city",
        "select city, sum(tax) from f where tax is not null group by city",
        "select sum(qty), count(*), avg(qty) from (select qty from f where shop = 1 union all select qty from f where city = 'bern') u",
        "select k, max(q), count(q) from (select city k, qty q from f union all select 'all', qty from f union all select 'l', lvl from l) u group by k",
        "select lvl, sum(qty), sum(lvl) from (select shop, qty from f union all select shop, -qty from f where city = 'oslo') u join l on shop = id group by lvl",
        "select count(*), sum(qty) from (select qty from f where shop = 77 union all select qty from f where shop = 78) u, l",
        "select id, sum(qty), count(*), count(qty), avg(qty), sum(lvl), count(distinct city) from l left join f on shop = id group by id",
        "select lvl, sum(coalesce(qty, 7)), count(*) filter (where qty is null), sum(qty) filter (where id > 1) from f right join l on shop = id and city <> 'oslo' group by rollup(lvl)",
        "select a.id, sum(qty) from l a left join (f left join l b on shop = b.id) on a.id = b.lvl group by a.id",
        "select id, city, sum(qty), count(*) from l full join f on shop = id group by id, city",
        "select id, sum(qty), count(*) from f full join l on shop = id and lvl = 2 group by id",
        "select a.city, sum(b.qty), count(*) from f a left join f b on a.shop = b.shop + 1 group by a.city",
        "select sum(qty) from g where shop > 2",
        "select sum(qty) from g left join l on shop = id where lvl = 7 or city = 'bern' or 1 < shop",
        "select sum(qty) from g where shop in (2, 9) or (city = 'bern' and shop = 1)"
      })
  void answersAsDuckDbDoes(String sql) throws Exception {
    warehouse.assertSameAsDuckDb(run(sql), sql, false);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          select sum(tax) from f where qty is not null | f has no dimension QTY.
          select count(*) from f where tax is null | f has no measure COUNT(TAX).
          select sum(fee) from l left join f on shop = id | f has no measure SUM(FEE).
          select max(note) from f | f has no dimension NOTE.
          select sum(qty) from g where shop > 0 | holds only the rows where
          select sum(qty) from g where shop > 2 or city = 'oslo' | holds only the rows where
          """)
  void whatTheCellsDoNotTellIsRefused(String sql, String reason) {
    assertThatThrownBy(() -> run(sql))
        .isInstanceOf(UnanswerableException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void aRefusalListsAllThatIsLackingAsTextThatCuresIt(@TempDir Path folder) throws Exception {
    String sql =
        """
        select note, avg(tax), min(qty), count(distinct tax), max(fee), (select min(tax) from f)
        from f where fee > 1 group by note""";
    String message = catchThrowable(() -> run(sql)).getMessage();
    assertThat(message)
        .contains(
            "f has no dimension NOTE, FEE and no measure COUNT(TAX), MIN(QTY), COUNT(DISTINCT TAX), MIN(TAX).");

    try (Warehouse other = new Warehouse(folder)) {
      other.sql(
          "create table f as select date '2024-01-01' dt, 'c' city, 1 shop, i qty, nullif(i, 2) tax, i % 3 fee, 'n' || i % 2 note from range(9) t(i)");
      other.define(
          "{'name': 'f', 'fact_table': 'f'}",
          cubeOfF(", " + listIn(message, "dimensions"), ", " + listIn(message, "measures")));
      other.build("f");
      other.assertSameAsDuckDb(
          other.engine().execute(QueryRequest.of(Warehouse.PROJECT, sql)), sql, false);
    }
  }

  private static String listIn(String message, String field) {
    return message.replaceAll(".*\"" + field + "\": \\[(.*?)].*", "$1");
  }
}
