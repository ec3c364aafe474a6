package io.kylinmr.query;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.catalog.AccessRule;
import io.kylinmr.catalog.Audience;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.testing.TestRules;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The shops of the zone us have names, codes and labels on which expressions fail. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class AccessRulesTest {
  private static final String JOINS =
      """
      {'name': 'm', 'fact_table': 'SALES', 'computed_columns': [{'columnName': 'TIDY', 'expression': 'UPPER(CODE)'},
        {'columnName': 'BAND', 'expression': 'CASE WHEN COST < 15 THEN 1 WHEN COST < 50 THEN 2 ELSE 3 END'},
        {'columnName': 'MIDDLING', 'expression': 'COST > 15 AND COST < 50'},
        {'columnName': 'EACH_COST', 'expression': 'COST / QTY'}, {'columnName': 'SIGN_OF', 'expression': 'UPPER(SHOPS.NAME)'}], 'lookups': [
        {'table': 'SHOPS', 'join': {'type': 'left', 'primary_key': ['SHOPS.ID'], 'foreign_key': ['SALES.SHOP']}},
        {'table': 'ZONES', 'join': {'type': 'left', 'primary_key': ['ZONES.ID'], 'foreign_key': ['SHOPS.ZONE']}},
        {'table': 'ITEMS', 'join': {'type': 'inner', 'primary_key': ['ITEMS.ID'], 'foreign_key': ['SALES.ITEM']}}]}
      """;

  private Shop shop;
  private Shop keptRows;
  private TestRules rules;

  @BeforeAll
  void build(@TempDir Path folder) throws Exception {
    shop =
        stocked(
            folder.resolve("cuboids"),
            """
            {'name': 'c', 'model_name': 'm', 'measures': ['SUM(QTY)', 'SUM(COST)', 'SUM(QTY * COST)', 'TOP_N(QTY, BUYER)'],
             'dimensions': ['REGION', 'CODE', 'TIDY', 'BAND', 'MIDDLING', 'SHOP', 'ITEM', {'table': 'SHOPS', 'derived': ['NAME', 'ZONE']},
               {'table': 'ZONES', 'derived': ['AREA']}, {'table': 'ITEMS', 'derived': ['LABEL']}]}
            """);
    keptRows =
        stocked(
            folder.resolve("rows"),
            "{'name': 'c', 'model_name': 'm', 'dimensions': ['BUYER'], 'measures': [], 'keep_rows': true}");
    rules = new TestRules(shop.warehouse);
  }

  @AfterAll
  void close() throws Exception {
    shop.close();
    keptRows.close();
  }

  private static Shop stocked(Path folder, String cube) throws Exception {
    Shop made = new Shop(folder);
    made.warehouse.sql(
        """
        create table zones as from (values (1, 'eu'), (2, 'us'), (3, 'asia')) t(id, area);
        create table shops as from (values (1, 1, '11'), (2, 2, 'secret shop'), (3, 3, '33')) t(id, zone, name);
        create table items as from (values (1, '5'), (2, 'secret item')) t(id, label);
        create table sales as from (values (1, 1, 'eu', '7', 'ann', 1, 10), (2, 2, 'us', 'secret code', 'bob', 2, 20),
          (3, 1, 'asia', '9', 'ann', 4, 40), (4, 1, null, '8', 'cy', 8, 80)) t(shop, item, region, code, buyer, qty, cost)
        """);
    made.warehouse.define(JOINS, cube);
    made.warehouse.build("c");
    return made;
  }

  private static QueryRequest under(String sql, AccessRule... all) {
    return QueryRequest.of(Warehouse.PROJECT, Audience.under(List.of(all)), sql);
  }

  private String answer(String sql, AccessRule... all) throws Exception {
    return shop.run(under(sql, all)).rows().stream()
        .map(row -> String.join(",", row))
        .collect(joining(";"));
  }

  @Test
  void aRuleOnALookupHoldsForAllThatJoinItAndDropsRowsWithNoMatch() throws Exception {
    AccessRule notUs = rules.rows("ZONES", "area <> 'us' or area is null");

    assertThat(notUs.reach()).map(TableName::name).containsExactly("SALES", "SHOPS", "ZONES");
    assertThat(answer("select sum(qty) from sales", notUs)).isEqualTo("5");
    assertThat(answer("select sum(qty) from sales left join shops on shop = id", notUs))
        .isEqualTo("5");
    assertThat(answer("select name from shops order by 1", notUs)).isEqualTo("11;33");
    assertThat(answer("select count(*) from items", notUs)).isEqualTo("2");
    assertThat(
            answer(
                "select id, sum(qty) from items left join sales on id = item group by id order by id",
                notUs))
        .isEqualTo("1,5;2,null");
    assertThat(
            answer(
                "select sum(qty) from sales",
                notUs,
                rules.deny("ZONES"),
                rules.hide("SALES", "SHOP")))
        .isEqualTo("5");
  }

  @Test
  void rulesOnTheSameColumnsAddUpAndOthersNarrow() throws Exception {
    AccessRule eu = rules.rows("SALES", "region = 'eu'");
    AccessRule us = rules.rows("SALES", "region like 'u%'");
    String sql = "select sum(qty) from sales";

    assertThat(answer(sql, eu, us)).isEqualTo("3");
    assertThat(answer("select sum(qty * cost) from sales", eu, us)).isEqualTo("50");
    assertThat(answer(sql, eu, us, rules.rows("SALES", "item = 2"))).isEqualTo("2");
    assertThat(answer(sql + " where region = 'us' or 1 = 1", eu)).isEqualTo("1");
  }

  @ParameterizedTest
  @CsvSource({"band = 1, 1", "band > 1 and item = 1, 12", "middling, 6", "not middling, 9"})
  void aRuleMayNameAComputedColumn(String condition, String total) throws Exception {
    String sql = "select sum(qty) from sales";
    AccessRule rule = rules.rows("SALES", condition);
    assertThat(answer(sql, rule)).isEqualTo(total);
    assertThat(answer(sql, rule, rules.hide("SALES", "COST"))).isEqualTo(total);
    assertThat(keptRows.run(under(sql, rule)).rows()).containsExactly(List.of(total));
  }

  @Test
  void aCubeThatCannotApplyARuleDoesNotAnswer() throws Exception {
    assertThat(
            keptRows
                .run(
                    under(
                        "select shop, item, region, buyer, qty from sales",
                        rules.rows("SALES", "cost < 15"),
                        rules.hide("SALES", "CODE", "COST")))
                .rows())
        .containsExactly(List.of("1", "1", "eu", "ann", "1"));
    assertThatThrownBy(() -> answer("select sum(qty) from sales", rules.rows("SALES", "cost < 15")))
        .isInstanceOf(UnanswerableException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select sum(qty) from sales where cast(code as int) > 0",
        "select sum(qty) from sales where cast(upper(code) as int) > 0",
        "select sum(qty) from sales where 1 / (shop - 2) <> 0",
        "select sum(qty) from sales where shop <> 2 or item = 1 / 0",
        "select count(*) from sales where cast(code as int) > 0 and rand() < 2",
        "select sum(qty) from sales join items on item = id where cast(label as int) > 0",
        "select sum(qty) from sales join items on item = id and cast(code as int) > cast(label as int)",
        "select sum(qty) from sales join (values (7)) t(n) on cast(code as int) = n",
        "select sum(qty) from sales join (values (7)) t(n) on cast(code as int) >= n",
        "select sum(qty) from sales left join (values (7)) t(n) on cast(code as int) = n",
        "select sum(qty) from (values (7)) t(n) left join sales on cast(code as int) > 0",
        "select sum(qty) from sales where cast(code as int) in (select id + 6 from items)",
        "select sum(qty) from sales group by cast(code as int)",
        "select sum(qty) from sales group by code having cast(code as int) > 0",
        "select max(q) from (select code, sum(qty) q from sales group by rollup(code)) where cast(code as int) > 0",
        "select sum(qty) from sales where cast(code as int) > 0 group by buyer order by 1 desc limit 1",
      })
  void noExpressionFailsOnARowThatIsHidden(String sql) throws Exception {
    for (AccessRule rule :
        List.of(
            rules.rows("SALES", "region = 'eu'"),
            rules.rows("SALES", "region = 'eu' or item = 9"),
            rules.rows("ZONES", "area = 'eu'"))) {
      assertThat(answer(sql, rule)).as(rule.condition()).isEqualTo("1");
      QueryResult fromRows = keptRows.run(under(sql, rule));
      assertThat(fromRows.rows()).as(rule.condition()).containsExactly(List.of("1"));
      assertThat(fromRows.scans()).isNotEmpty().allMatch(QueryResult.Scan::keptRows);
    }
  }

  @Test
  void aTextKeyThatIsNoNumberOrDayMatchesNothing(@TempDir Path folder) throws Exception {
    try (Shop mixed = new Shop(folder)) {
      mixed.warehouse.sql(
          """
          create table zones as from (values (1, 'eu'), (2, 'us')) t(id, area);
          create table days as from (values (date '2024-01-02', 'open')) t(id, kind);
          create table shops as from (values (1, ' 01', '2024-1-2'), (2, 'secret', 'secret'), (3, '2', '2024-02-30'),
            (4, '99999999999999999999', null), (5, '1.4', '2024-01-03')) t(id, zone, opened);
          create table sales as from (values (1), (2)) t(shop)
          """);
      String lookup =
          "{'table': '%1$s', 'join': {'type': 'left', 'primary_key': ['%1$s.ID'], 'foreign_key': ['%2$s']}}";
      String model = "{'name': '%s', 'fact_table': '%s', 'lookups': [%s]}";
      mixed.warehouse.sql("create table visits as from (values (1, date '2024-01-02')) t(zone, d)");
      // No cube has made the joins from SHOPS, so the queries must.
      mixed.warehouse.define(
          model.formatted("a", "SALES", lookup.formatted("SHOPS", "SALES.SHOP")),
          model.formatted(
              "b",
              "VISITS",
              lookup.formatted("ZONES", "VISITS.ZONE")
                  + ","
                  + lookup.formatted("DAYS", "VISITS.D")),
          model.formatted(
              "unbuilt",
              "SHOPS",
              lookup.formatted("ZONES", "SHOPS.ZONE")
                  + ","
                  + lookup.formatted("DAYS", "SHOPS.OPENED")),
          "{'name': 'a', 'model_name': 'a', 'dimensions': ['SHOP'], 'measures': []}",
          "{'name': 'b', 'model_name': 'b', 'dimensions': ['ZONE', 'D'], 'measures': []}");
      mixed.warehouse.build("a");
      mixed.warehouse.build("b");
      TestRules made = new TestRules(mixed.warehouse);
      for (AccessRule rule :
          List.of(made.rows("ZONES", "area = 'eu'"), made.rows("DAYS", "kind = 'open'"))) {
        for (String sql :
            List.of(
                "select id from shops",
                "select count(*) from sales",
                "select s.id from shops s join zones z on s.zone = z.id",
                "select s.id from shops s left join zones z on cast(s.zone as decimal(3, 0)) = z.id")) {
          assertThat(mixed.run(under(sql, rule)).rows())
              .as(sql + " where " + rule.condition())
              .containsExactly(List.of("1"));
        }
      }
    }
  }

  @Test
  void aRefusalCountsNoHiddenRowsOfASecondFactTable(@TempDir Path folder) throws Exception {
    try (Shop two = new Shop(folder)) {
      two.warehouse.sql("create table l as select 1 id");
      two.cube("g", "k int", "(1)", "", "'dimensions': ['K'], 'measures': []");
      two.cube(
          "f",
          "k int, area varchar",
          "(1, 'eu'), (2, 'us'), (3, 'us')",
          ", 'lookups': [{'table': 'L', 'join': {'type': 'inner', 'primary_key': ['ID'], 'foreign_key': ['K']}}]",
          "'dimensions': ['K', 'AREA'], 'measures': []");
      String sql = "select count(*) from g join f on g.k = f.k";
      AccessRule rule = new TestRules(two.warehouse).rows("F", "area = 'eu'");
      assertThatThrownBy(() -> two.run(sql)).hasMessageContaining("lacks the 2 rows");
      assertThatThrownBy(() -> two.run(under(sql, rule))).hasMessageContaining("lacks the rows");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"'dimensions': ['K', 'AREA', 'T']", "'dimensions': ['K'], 'keep_rows': true"})
  void aTimestampThatIsTooFineTellsNothingOfItsHiddenRow(String cube, @TempDir Path folder)
      throws Exception {
    try (Shop fine = new Shop(folder)) {
      fine.cube(
          "f",
          "k int, area varchar, t timestamp",
          "(1, 'eu', '2024-01-01 09:00:00'), (2, 'us', '2024-01-01 10:17:00.000123'), (2, 'us', '2024-01-01 10:17:00.000124'),"
              + " (4, 'us', '2024-01-01 09:00:00'), (3, 'eu', '2024-01-01 11:00:00')",
          "",
          cube + ", 'measures': []");
      TestRules made = new TestRules(fine.warehouse);
      String late = "select count(*) from f where t > timestamp '2024-01-01 10:00:00'";
      assertThatThrownBy(() -> fine.run(late))
          .hasMessageContaining("finer than a millisecond")
          .hasMessageNotContaining("10:17");
      for (String rule : List.of("area = 'eu'", "area like 'e%'")) {
        assertThat(fine.run(under(late, made.rows("F", rule))).rows())
            .containsExactly(List.of("1"));
      }

      // Cuboids test this rule after their scan. Only one of the keys has a row.
      AccessRule wide = made.rows("F", "area = 'eu' or k = 9");
      for (int key : List.of(2, 7)) {
        QueryRequest probe = under("select max(t) from f where k = " + key + " group by k", wide);
        if (cube.contains("keep_rows")) {
          assertThat(fine.run(probe).rows()).isEmpty();
        } else {
          assertThatThrownBy(() -> fine.run(probe)).hasMessageContaining("finer than");
        }
      }
    }
  }

  @Test
  void aRefusalOfAnExtendedColumnQuotesNoHiddenHost(@TempDir Path folder) throws Exception {
    try (Shop other = new Shop(folder)) {
      other.cube(
          "f",
          "k int, note varchar",
          "(4711, 'a'), (4711, 'b')",
          "",
          "'dimensions': ['K'], 'measures': ['EXTENDED_COLUMN(K, NOTE)']");
      AccessRule rule = new TestRules(other.warehouse).hide("F", "K");
      assertThatThrownBy(() -> other.run(under("select note from f group by note", rule)))
          .hasMessageContaining("several values")
          .hasMessageNotContaining("4711");
    }
  }

  /** The rules' joins use it, with a meaning of their own. */
  @ParameterizedTest
  @ValueSource(strings = {"safe_cast", "try_cast"})
  void noQueryCanWriteASafeCast(String name) {
    assertThatThrownBy(() -> answer("select %s(code as int) from sales".formatted(name)))
        .isInstanceOf(InvalidInputException.class);
  }

  @Test
  void thatHoldsForALookupAloneAndOwnRowsStillFail() throws Exception {
    String sql = "select count(*) from shops where cast(name as int) > 0";

    assertThat(answer(sql, rules.rows("ZONES", "area = 'eu'"))).isEqualTo("1");
    assertThat(answer(sql, rules.rows("SHOPS", "id <> 2"))).isEqualTo("2");
    assertThatThrownBy(() -> answer(sql, rules.rows("ZONES", "area = 'us'")))
        .hasMessageContaining("failed on a value");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select sum(qty) from sales",
        "select buyer, sum(cost) from sales group by buyer order by 2 desc limit 1",
        "select sum(qty * cost) from sales",
        "select (select count(*) from shops)",
        "explain select max(s.qty) from sales s"
      })
  void whatIsHiddenOrDeniedDoesNotExist(String sql) {
    assertThatThrownBy(() -> answer(sql, rules.hide("SALES", "BUYER", "QTY"), rules.deny("SHOPS")))
        .hasMessageContaining("not found");
  }

  @Test
  void explainShowsNoSizeAndNothingHidden() throws Exception {
    String sql = "explain select sum(qty) from sales";

    assertThat(answer(sql)).contains("Blocks", "Then");
    assertThat(answer(sql, rules.rows("SALES", "region = 'eu'"), rules.hide("SALES", "REGION")))
        .contains("Cube c", "A rule limits your rows")
        .doesNotContain("Blocks", "Segments", "Then", "REGION", "eu");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "regio = 'eu' | REGIO",
        "region = | Expected an expression",
        "1 = 1 | one condition",
        "region = 'eu' union select 1 | one condition",
        "region = 'eu' limit 1 | one condition",
        "shop in (select shop from sales) | no subquery",
        "code = 7 | could fail",
        "cost / qty > 1 | could fail",
        "each_cost > 1 | could fail",
        "sign_of = '11' | computed from other tables",
        "qty > rand() | could fail",
        "qty > extract(hour from current_timestamp) | within a day"
      })
  void aConditionMustBePlainAndUnableToFail(String condition, String words) {
    assertThatThrownBy(() -> rules.rows("SALES", condition))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("DEFAULT.SALES", words);
  }

  @Test
  void aRuleThatNoLongerFitsClosesTheProject(@TempDir Path folder) throws Exception {
    try (Shop changing = new Shop(folder)) {
      changing.warehouse.sql(
          "create table f (k int, pay int, code int); create table l (id int, area varchar)");
      String model = "{'name': 'm', 'fact_table': 'F' %s}";
      changing.warehouse.define(
          model.formatted(
              ", 'lookups': [{'table': 'L', 'join': {'type': 'inner', 'primary_key': ['ID'], 'foreign_key': ['K']}}]"));
      TestRules made = new TestRules(changing.warehouse);
      List<AccessRule> all =
          List.of(
              made.hide("F", "PAY"),
              made.rows("F", "pay = 1"),
              made.rows("F", "code = 1"),
              made.rows("L", "area = 'eu'"));
      AccessRule denial = made.deny("L");
      for (AccessRule rule : all) {
        assertThatThrownBy(() -> changing.run(under("select count(*) from f", rule)))
            .hasMessageContaining("No cube");
      }

      changing.warehouse.sql(
          "alter table f rename pay to wage; alter table f alter code type varchar");
      changing.warehouse.define(model.formatted(""));
      for (AccessRule rule : all) {
        assertThatThrownBy(() -> changing.run(under("select count(*) from f", rule)))
            .hasMessageContaining("no longer fits");
      }
      Catalog catalog = changing.warehouse.catalog();
      assertThat(catalog.visibleTables(Warehouse.PROJECT, Audience.under(all)).tables()).isEmpty();
      assertThat(catalog.faultOf(Warehouse.PROJECT, denial)).isEmpty();
      catalog.remove(Warehouse.PROJECT, DefinitionKind.TABLE, List.of("DEFAULT.L"));
      assertThat(catalog.faultOf(Warehouse.PROJECT, denial))
          .contains("The project has no table DEFAULT.L.");
    }
  }
}
