package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.catalog.Audience;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueryEngineTest {
  private static Shop shop;

  @BeforeAll
  static void stock(@TempDir Path folder) throws Exception {
    shop = Shop.stocked(folder);
  }

  @AfterAll
  static void close() throws Exception {
    shop.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select count(*) from sales",
        "select sum(price), count(*), max(price) from sales where shop > 1000",
        "select r.name, p.title, sum(price), avg(qty)" + Shop.JOINS + "group by r.name, p.title",
        "select p.title, count(*) from product p, sales s where p.id = s.product_id group by 1",
        "select channel, sum(price * 2 - qty + 1), sum(coalesce(rebate, 0)) from sales where channel <> '门店' or channel is null group by channel",
        "select sum(case when channel like 'w%' then price else 0 end), sum(shop), min(sold), count(distinct channel), count(channel) from sales",
        "select extract(day from sold), sum(qty) / 7 from sales where sold between '2024-01-02' and date '2024-01-03' group by extract(day from sold)",
        "select channel, sold, grouping(channel), sum(qty) from sales group by rollup(channel, sold)",
        "select sold, sum(sum(price)) over (order by sold), rank() over (order by sum(qty) desc) from sales group by sold",
        "with t as (select shop, sum(qty) q from sales group by shop) select a.shop, b.q from t a join t b on a.shop = b.shop + 1 where a.q > 150",
        "select sum(price) from sales where sold = (select max(sold) from sales) and shop in (select id from region)",
        "select area, count(*) from region group by area",
        "select name from region union all select title from product",
        "select shop, channel from sales where shop = 7 and sold = date '2024-01-02'",
        "select * from sales where 1 = 0",
        "select * from (select * from sales) t limit 0",
        "select title, count(*) from sales s full join product p on s.product_id = p.id group by 1",
        "select count(*) from sales where sold >= '2024-01-03 00:00:00'",
        "select distinct upper(channel) from sales",
        "select sum(distinct shop), stddev_pop(shop), count(distinct shop, channel) from sales",
        "select 1, 'a\\u0022 \"'"
      })
  void answersAsDuckDbDoes(String sql) throws Exception {
    String duckSql =
        sql.replace("sum(qty) / 7", "sum(qty) // 7")
            .replace("count(distinct shop, channel)", "count(distinct shop || '/' || channel)");
    for (boolean pruning : List.of(true, false)) {
      shop.warehouse.assertSameAsDuckDb(
          shop.run(
              new QueryRequest(
                  Warehouse.PROJECT, Audience.ADMINS, sql, List.of(), 0, 0, 0, Map.of(), pruning)),
          duckSql,
          false);
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "select sum(tax) from sales | sales has no measure SUM(TAX)",
        "select min(price) from sales | sales has no measure MIN(PRICE)",
        "select count(*) from sales where price > 5 | sales has no dimension PRICE",
        "select avg(rebate) from sales | sales has no measure COUNT(REBATE)",
        "select sum(qty + rebate) from sales | sales has no measure SUM(QTY + REBATE)",
        "select sum(qty / 2) from sales | sales has no measure SUM(QTY / 2)",
        "select sum(tax) from product p left join sales s on s.product_id = p.id | sales has no measure SUM(TAX)",
        "select * from sales | sales has no dimension"
      })
  void aRefusalSaysWhatEachCubeLacks(String sql, String reason) {
    assertThatThrownBy(() -> shop.run(sql))
        .isInstanceOf(UnanswerableException.class)
        .hasMessageContaining(reason);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "select from | line 1, column 8",
        "select nothing from sales | Column 'NOTHING' not found",
        "select 1; select 2 | 2 statements",
        "delete from sales | Only SELECT",
        "select count(*) from sales where shop = ? | 1 parameters, but 0 values",
        "select sum(qty) / 0 from sales | by zero",
        "select max(shop) * 9223372036854775807 from sales | overflow",
        "select reflect('System', 'exit') | Queries cannot use REFLECT",
        "select extract_xml('<a/>', '/a') | Queries cannot use EXTRACT_XML",
        "select * from metadata.tables | not found"
      })
  void aMistakeIsNamed(String sql, String cause) {
    assertThatThrownBy(() -> shop.run(sql))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void kylinsSpellingsAreTakenAndUsersTextStaysText() throws Exception {
    QueryResult result =
        shop.run(
            "/* it's */ select\u00a0count(*) as \"x; } 名\", 'default.a defaultCatalog.' from defaultCatalog.default.sales where channel <> ?; -- end",
            "' or '' = '");

    assertThat(result.columns().get(0).label()).isEqualTo("x; } 名");
    shop.warehouse.assertSameAsDuckDb(
        result, "select count(channel), 'default.a defaultCatalog.' from sales", false);
  }

  @Test
  void segmentsShardsAndBlocksThatCannotMatchAreNotRead() throws Exception {
    String sql =
        "select channel, r.name, p.title, sum(qty)"
            + Shop.JOINS
            + "where shop = 8 and sold = date '2024-01-03' group by 1, 2, 3";

    QueryResult.Scan pruned = shop.run(sql).scans().get(0);
    QueryResult.Scan whole =
        shop.run(
                new QueryRequest(
                    Warehouse.PROJECT,
                    Audience.ADMINS,
                    sql.replace("sold = date", "sold + interval '0' day = date"),
                    List.of(),
                    0,
                    0,
                    0,
                    Map.of(),
                    false))
            .scans()
            .get(0);

    assertThat(List.of(pruned.segmentsRead(), pruned.segmentsSkipped())).containsExactly(1, 1);
    assertThat(pruned.blocks()).isBetween(1L, 3L);
    assertThat(whole.blocks()).isGreaterThan(50);
    assertThat(shop.answer("explain plan for " + sql))
        .contains(
            "Cube sales",
            "Cuboid 11111",
            "1 read, 1 skipped",
            "Blocks to be read: " + pruned.blocks());
  }

  @Test
  void warmingUpReadsNoCube() {
    QueryEngine engine =
        new QueryEngine(
            shop.warehouse.catalog(),
            shop.warehouse.cubes(),
            id -> Assertions.fail("Opened " + id),
            shop.warehouse.reader(),
            (sql, rows) -> List.of(),
            Settings.DEFAULTS);

    try (engine) {
      Assertions.assertDoesNotThrow(engine::warmUp);
    }
  }

  @Test
  void explainNeedsNoPlanFor() throws Exception {
    assertThat(shop.answer(" Explain select count(*) from sales"))
        .isEqualTo(shop.answer("explain plan for select count(*) from sales"));
  }

  @Test
  void theSmallestCuboidAnswers() throws Exception {
    assertThat(
            shop.run("select sum(price) from sales where channel = 'web' group by sold")
                .scans()
                .get(0)
                .cuboid())
        .isEqualTo(0b01100);
  }

  @Test
  void sketchesAreMarkedAndDimensionsArePreferredToThem() throws Exception {
    QueryResult result =
        shop.run("select count(distinct shop), count(distinct qty) + 1, count(*) from sales");

    assertThat(result.columns())
        .extracting(ResultColumn::approximate)
        .containsExactly(false, true, false);
    assertThat(result.rows()).containsExactly(List.of("50", "10", "2000"));
    assertThat(
            shop.run("select shop from sales group by shop having count(distinct qty) > 1")
                .approximate())
        .isTrue();
  }

  @Test
  void unbuiltRangesThatAQueryTouchesAreNamed() throws Exception {
    long january5 = LocalDate.of(2024, 1, 5).toEpochDay() * 86_400_000;

    assertThat(
            shop.run(
                    "select count(*) from sales where sold between date '2024-01-02' and date '2024-01-06'")
                .scans()
                .get(0)
                .unbuilt())
        .containsExactly(new TimeRange(january5, january5 + 2 * 86_400_000));
    assertThat(
            shop.run("select count(*) from sales where sold < date '2024-01-05'")
                .scans()
                .get(0)
                .unbuilt())
        .isEmpty();
  }

  @Test
  void theRequestsLimitAppliesOnlyWhereTheSqlHasNone() throws Exception {
    String sql = "select distinct shop from sales order by shop";

    assertThat(
            shop.run(
                    new QueryRequest(
                        Warehouse.PROJECT,
                        Audience.ADMINS,
                        sql,
                        List.of(),
                        2,
                        5,
                        0,
                        Map.of(),
                        true))
                .rows())
        .containsExactly(List.of("5"), List.of("6"));
    assertThat(
            shop.run(
                    new QueryRequest(
                        Warehouse.PROJECT,
                        Audience.ADMINS,
                        sql + " limit 4",
                        List.of(),
                        2,
                        5,
                        3,
                        Map.of(),
                        true))
                .rows())
        .containsExactly(List.of("0"), List.of("1"), List.of("2"));
  }

  @Test
  void pushDownWritesOneSelectOnTheProjectsTables() throws Exception {
    List<String> sent = new ArrayList<>();
    QueryEngine engine =
        shop.engine(
            Map.of(QuerySettings.PUSH_DOWN.key(), "true"),
            (sql, rows) -> {
              sent.add(sql);
              return List.of(List.of("7"));
            });

    QueryResult result =
        engine.execute(
            QueryRequest.of(
                Warehouse.PROJECT,
                "select sum(qty / 2) as \"a`b\" from sales where channel = '\\''; drop table x; --'"));

    assertThat(result.pushedDown()).isTrue();
    assertThat(
            engine
                .execute(QueryRequest.of(Warehouse.PROJECT, "select sum(qty) from sales"))
                .pushedDown())
        .isFalse();
    assertThat(sent)
        .singleElement()
        .asString()
        .contains("FROM `DEFAULT`.`SALES`", "'\\u005c\\u0027\\u003b drop table x\\u003b --'");
  }
}
