package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.catalog.Audience;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.api.Detail;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.testing.TestRules;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** From a row of an answer to the rows behind it. */
class DetailTest {
  private static Shop shop;

  @BeforeAll
  static void build(@TempDir Path folder) throws Exception {
    shop = new Shop(folder);
    shop.warehouse.sql(
        """
        create table l as select i::int id, nullif('city ' || i % 2, 'city 1') city from range(3) t(i);
        create table f as select i::int id, (1::bigint << i) weight, date '2024-01-01' + (i % 2)::int sold,
          (i % 4)::int shop, (['', 'it''s', null, 'a ', 'a', e'x\\n--'])[1 + i % 6] note,
          (i % 3 * -0.25)::decimal(9,2) price, ([0.1, 'nan', '-inf', 1e300, 0, -0.0::double]::double[])[1 + i % 6] ratio,
          (i % 2 * 0.1)::float tax, timestamp '2024-01-01' + to_milliseconds(i % 2 * 1500) paid,
          nullif(i % 3, 2) = 1 as big, 9007199254740992 + i % 2 as "ORDER"
        from range(24) t(i)""");
    shop.warehouse.define(
        """
        {'name': 'm', 'fact_table': 'f',
         'lookups': [{'table': 'l', 'join': {'type': 'left', 'primary_key': ['id'], 'foreign_key': ['shop']}}]}""",
        "{'name': 'c', 'model': 'm', 'dimensions': ['sold', 'shop'], 'measures': ['SUM(weight)'], 'keep_rows': true}");
    shop.warehouse.build("c");
    String totals = "'dimensions': ['k'], 'measures': ['SUM(v)']";
    String rows = "(1, 2, 3, 4), (1, 5, 6, 7), (2, 8, 9, 0)";
    shop.cube("totals", "k int, v int, w int, x int", rows, "", totals);
    shop.cube("part", "k int, v int, w int, x int", rows, "", totals + ", 'keep_rows': ['w']");
  }

  @AfterAll
  static void close() throws Exception {
    shop.close();
  }

  private static Detail detail(Audience audience, String sql, List<String> row) throws Exception {
    return shop.warehouse
        .engine()
        .detail(QueryRequest.of(Warehouse.PROJECT, audience, sql), row, Duration.ZERO);
  }

  private static Detail detail(String sql, String... row) throws Exception {
    return detail(Audience.ADMINS, sql, Arrays.asList(row));
  }

  private static long weightOf(QueryResult rows) {
    int weight = rows.columns().stream().map(it -> it.label()).toList().indexOf("WEIGHT");
    return rows.rows().stream().mapToLong(row -> Long.parseLong(row.get(weight))).sum();
  }

  /** Each row's weight is a bit of its own, so a sum of them says exactly which rows it has. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "select sum(weight) from f",
        "select sum(weight), note from f group by note;",
        "select sum(weight), f.sold as \"from\", big b from f where id < 3 or id > 20 group by 2, b order by 1 limit 9",
        "select sum(weight), price, paid from f group by paid, price having count(*) > 1",
        "select sum(weight), ratio from f group by ratio",
        "select sum(weight), tax, \"ORDER\" from f group by tax, f.order",
        "select sum(weight), price * 2 as price from f where price < 0 group by price * 2",
        "select sum(weight), shop = 1 or big, shop is distinct from 2 from f group by 2, 3",
        "select sum(weight), case when shop > 1 then 'far' else 'nearby' end zone from f group by zone",
        "select sum(weight), cast(note as char(3)), (price / 3)::numeric from f where id < 6 group by 2, 3",
        "select sum(weight), extract(day from sold), date_trunc('month', sold), note || 1 from f where id < 4 group by 2, 3, 4",
        "select sum(weight), shop + '1' from f group by shop + '1'",
        "select sum(weight), city -- a, b\n from f left join l on shop = l.id -- where\n group by city",
        "select sum(weight), b.id from (select * from f) a, l as b (id, town) where shop = b.id group by b.id",
        "select sum(weight), id from f join l using (id) group by id",
        "with w as (select shop % 2 odd, weight from f where id > 3) select sum(weight), odd from w group by odd order by 2",
        "select sum(weight), shop from (select * from f) where shop in (select id from l where city is null) group by shop",
        "select sum(weight), big, grouping(big), sold, grouping(sold) from f group by rollup(big, sold)",
        "select sum(weight), price / 7, (shop + 0.1) / 3 from f group by 2, 3",
        "select sum(weight), cast(price as decimal(3,1)), cast(price * 3 as int) from f group by 2, 3",
        "select sum(weight), cast(note as varchar(1)), cast(paid as date) from f group by 2, 3",
        "select sum(weight), tax * 3, tax + price, cast(shop / 3e0 as real) from f group by 2, 3, 4",
        "select sum(weight), -ratio, sqrt(shop), cast(\"ORDER\" as double) from f group by 2, 3, 4",
        "select sum(weight), cast(ratio as varchar), cast(paid as timestamp(0)) from f group by 2, 3",
        "select sum(weight), note || '\\ $1 ? {d} \u6f22\ud83d\ude00 \" /*' from f group by 2",
        "select sum(weight), note in ('a', null), shop in (select id from l) from f group by 2, 3",
        "select sum(weight), sold + interval '1' day day, coalesce(note, 'a') from f group by 2, 3",
        "select sum(weight), shop % 2 shop from f group by shop % 2 having shop % 2 = 1",
        "select sum(weight), date, year from (select sold date, shop year, weight from f) group by 2, 3",
        "select sum(weight), id from f full join l using (id) where weight > 0 group by id",
        "select sum(weight), shop, grouping(shop) from f group by grouping sets ((shop), (), (shop))",
        "select sum(weight), shop from (select * from f order by id limit 5) group by shop limit 2",
        "select sum(weight), shop from f where exists (select 1 from l limit 1) group by shop order by rand()",
        "select distinct sum(weight), big from f where not big or id = 2 group by big",
        "select distinct weight, note from f where id < 3"
      })
  void theDetailOfEachRowHasJustTheRowsThatItAddsUp(String sql) throws Exception {
    List<List<String>> totals = shop.run(sql).rows();
    assertThat(totals).isNotEmpty();
    for (List<String> row : totals) {
      Detail detail = detail(Audience.ADMINS, sql, row);
      assertThat(detail.leftOut()).isEmpty();
      assertThat(weightOf(shop.run(detail.sql())))
          .as(detail.sql())
          .isEqualTo(Long.parseLong(row.get(0)));
    }
  }

  @Test
  void itHasEveryColumnOfAJoinUnderANameOfItsOwn() throws Exception {
    String from = " from f left join l on shop = l.id ";
    QueryResult rows =
        shop.run(detail("select city, count(*)" + from + "group by city", null, "12").sql());

    assertThat(rows.columns()).map(it -> it.label()).startsWith("F.ID").endsWith("L.ID", "CITY");
    shop.warehouse.assertSameAsDuckDb(rows, "select *" + from + "where city is null", false);
  }

  @Test
  void underRulesItHasOnlyTheUsersRowsAndColumns() throws Exception {
    TestRules rules = new TestRules(shop.warehouse);
    Audience ruled = Audience.under(List.of(rules.rows("F", "ID < 5"), rules.hide("F", "NOTE")));
    Detail detail = detail(ruled, "select shop, count(*) from f group by 1", List.of("0", "2"));

    assertThat(detail.toString()).doesNotContain("NOTE");
    assertThat(weightOf(shop.run(QueryRequest.of(Warehouse.PROJECT, ruled, detail.sql()))))
        .isEqualTo((1 << 0) + (1 << 4));
  }

  @Test
  void itSaysWhatNoCubeKeeps() throws Exception {
    Detail some = detail("select k, sum(v) from part group by k", "1", "7");
    assertThat(some)
        .isEqualTo(
            new Detail("SELECT \"K\", \"W\"\nFROM part\nWHERE k = 1", List.of("V", "X"), true));
    assertThat(shop.answer(some.sql() + " order by w")).isEqualTo("1,3;1,6");
    assertThat(detail("select k, sum(v) from totals group by k", "1", "7").answerable()).isFalse();
  }

  @Test
  void aValueStaysAValue() throws Exception {
    assertThat(shop.answer(detail("select distinct note from f", "' or '' = '").sql())).isEmpty();
    assertThatThrownBy(() -> detail("select distinct shop from f", "1 or true"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("1 or true");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          select shop from f                                    | no GROUP BY
          select * from (select sum(id) from f)                 | no GROUP BY
          select sum(id) from f group by shop                   | every key
          select shop % 2 from f group by shop                  | every key
          select big from f group by rollup(big)                | GROUPING
          select sum(id) from f union select 1                  | UNION
          select distinct * from (select shop from f)           | Name them
          select distinct rank() over (order by shop) from f    | window
          select sum(id) from f where rand() < 0.5              | random
          select distinct random() < 0.5 from f                 | random
          select count(*) from f join l on {fn rand()} < 0.5    | random
          select sum(id) from (select id from f limit 3)        | ORDER BY
          select sum(id) from f where id = ?                    | parameters
          select count(*)                                       | FROM
          explain select sum(id) from f                         | one SELECT
          with w as (select id from f order by rand() limit 3) select sum(id) from w | random
          select shop, count(*) from f group by shop            | 2 columns
          select sum(nope) from f                               | NOPE
          """)
  void whatCannotBeToldIsRefused(String sql, String why) {
    assertThatThrownBy(() -> detail(sql, (String) null))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(why);
  }
}
