package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.kylinmr.catalog.Audience;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.testing.TestRules;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries that name computed columns, and who may. DuckDB has the same columns in views. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ComputedNamesTest {
  private static final String MODEL =
      """
      {'name': 'm', 'fact_table': 'F', 'dimensions': [{'table': 'F', 'columns': ['TWICE']}, {'table': 'L', 'columns': ['INITIAL_']}],
       'lookups': [
         {'table': 'L', 'join': {'type': 'left', 'primary_key': ['L.ID'], 'foreign_key': ['K']}},
         {'table': 'R', 'join': {'type': 'left', 'primary_key': ['R.ID'], 'foreign_key': ['L.R_ID']}}],
       'computed_columns': [
         {'columnName': 'ADULT', 'expression': 'AGE >= 18 AND AGE < 65'},
         {'columnName': 'TWICE', 'expression': 'SHOP * 2', 'datatype': 'bigint'},
         {'columnName': 'TAXED', 'expression': 'GROSS * R.RATE'},
         {'columnName': 'GROSS', 'expression': 'PRICE * QTY', 'datatype': 'double'},
         {'columnName': 'SECRET', 'expression': 'AGE + 1'},
         {'columnName': 'LOUD', 'expression': 'UPPER(NAME)', 'tableAlias': 'L'},
         {'columnName': 'INITIAL_', 'expression': "COALESCE(LEFT(NAME, 1), '-')", 'tableIdentity': 'DEFAULT.L'}]}
      """;
  private static final String VIEWS =
      """
      with l as (select *, upper(name) loud, coalesce(left(name, 1), '-') initial_ from main.l),
      f as (select f.*, age >= 18 and age < 65 adult, shop * 2 twice, (price * qty)::double gross, gross * rate taxed
            from main.f left join main.l on l.id = k left join r on r.id = r_id)
      """;

  private Shop shop;

  @BeforeAll
  void build(@TempDir Path folder) throws Exception {
    shop = new Shop(folder);
    shop.warehouse.sql(
        """
        create table r as select i::int id, (1 + i / 4.0)::decimal(5,2) rate from range(2) t(i);
        create table l as select i::int id, ['north', 'south', null][i + 1] as name, i::int r_id from range(3) t(i);
        create table f as select (i % 5)::int shop, (i % 7 % 4)::int k, (i * 1.25)::decimal(9,2) price, (i % 9)::int qty, nullif(i % 80, 30)::int age from range(200) t(i)
        """);
    shop.warehouse.define(
        MODEL,
        "{'name': 'c', 'model': 'm', 'dimensions': ['SHOP', 'ADULT', 'LOUD'], 'measures': ['SUM(TAXED)', 'MAX(GROSS)', 'SUM(GROSS + SHOP)', 'TOP_N(GROSS, TWICE)']}",
        "{'name': 'by_key', 'model': 'm', 'dimensions': ['K'], 'measures': ['COUNT(*)']}");
    shop.warehouse.build("c");
    shop.warehouse.build("by_key");
  }

  @AfterAll
  void close() throws Exception {
    shop.close();
  }

  private QueryResult run(Audience audience, String sql) throws Exception {
    return shop.run(QueryRequest.of(Warehouse.PROJECT, audience, sql));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select adult, twice, sum(taxed), max(gross), sum(shop + gross) from f group by 1, 2",
        "select count(*) from f where adult and twice > 2",
        "select count(*) from f where not adult or shop = 1",
        "select loud, sum(f.taxed) from f left join l on l.id = f.k group by loud",
        "select loud, sum(taxed) from l right join f on l.id = f.k left join r on r.id = l.r_id where loud like 'N%' group by loud",
        "select initial_, count(*) from f left join l on l.id = f.k group by 1",
        "select initial_, count(*) from f join l on l.id = f.k where initial_ <> 's' group by 1",
        "select id, loud, initial_ from l",
        "select t, s from (select twice t, sum(taxed) s from (select * from f) where adult group by twice) where t in (select id from l)",
        "select twice, sum(gross) from f group by twice order by 2 desc limit 2",
      })
  void aNameMeansItsExpressionOverTheModelsJoins(String sql) throws Exception {
    for (Audience audience : List.of(Audience.ADMINS, Audience.READERS)) {
      shop.warehouse.assertSameAsDuckDb(run(audience, sql), VIEWS + sql, false);
    }
  }

  @Test
  void aComputedColumnPublishesOnlyItself() throws Exception {
    assertThat(run(Audience.READERS, "select * from f limit 0").columns())
        .extracting(QueryResult.ResultColumn::label)
        .containsExactly("SHOP", "K", "ADULT", "TWICE", "TAXED", "GROSS");
    for (String column : List.of("age", "secret", "price * qty")) {
      assertThatThrownBy(() -> run(Audience.READERS, "select max(%s) from f".formatted(column)))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("not found");
    }
  }

  @Test
  void noErrorTellsOfAnUnpublishedInput(@TempDir Path folder) throws Exception {
    try (Shop own = new Shop(folder)) {
      own.warehouse.sql(
          """
          create table l as select 1 id, 'pin 4711' code, timestamp '1984-05-06 07:08:09.123456' born;
          create table f as select 1 k, 'x' tag, 30 age
          """);
      own.warehouse.define(
          """
          {'name': 'm', 'fact_table': 'F', 'dimensions': ['OLDER', 'NUM', 'COHORT'],
           'lookups': [{'table': 'L', 'join': {'type': 'left', 'primary_key': ['L.ID'], 'foreign_key': ['K']}}],
           'computed_columns': [{'columnName': 'OLDER', 'expression': 'AGE + 1'},
             {'columnName': 'NUM', 'expression': 'CAST(CODE AS INTEGER)'},
             {'columnName': 'COHORT', 'expression': 'YEAR(BORN)', 'tableAlias': 'L'}]}
          """,
          "{'name': 'c', 'model': 'm', 'dimensions': ['K', 'TAG'], 'measures': ['COUNT(*)']}");
      own.warehouse.build("c");
      BiFunction<Audience, String, Throwable> failure =
          (who, sql) -> catchThrowable(() -> own.run(QueryRequest.of(Warehouse.PROJECT, who, sql)));
      Map.of(
              "select sum(num) from f", "pin 4711",
              "select count(*) from f where num > 5", "pin 4711",
              "select older, count(*) from f group by 1", "AGE")
          .forEach(
              (sql, secret) -> {
                assertThat(failure.apply(Audience.ADMINS, sql)).hasMessageContaining(secret);
                assertThat(failure.apply(Audience.READERS, sql))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("that is not published")
                    .hasMessageNotContaining(secret)
                    .hasNoCause();
              });
      assertThat(failure.apply(Audience.READERS, "select * from l"))
          .hasMessageContaining("finer than a millisecond")
          .hasMessageNotContaining("07:08:09");
      assertThat(failure.apply(Audience.READERS, "select cast(tag as integer) from f"))
          .hasMessageContaining("\"x\"");
    }
  }

  @Test
  void aFormulaAgreesWithItsDerivedInputsOnceALookupHasChanged(@TempDir Path folder)
      throws Exception {
    try (Shop own = new Shop(folder)) {
      own.warehouse.sql(
          """
          create table l as select i::int id, ['north', 'south'][i + 1] as name, 2 rate from range(2) t(i);
          create table f as select date '2024-01-01' + (i % 2)::int d, (i // 2)::int k, 1 qty from range(4) t(i)
          """);
      own.warehouse.define(
          """
          {'name': 'm', 'fact_table': 'F', 'partition_desc': {'partition_date_column': 'D'},
           'lookups': [{'table': 'L', 'join': {'type': 'left', 'primary_key': ['L.ID'], 'foreign_key': ['K']}}],
           'computed_columns': [{'columnName': 'LOUD', 'expression': 'UPPER(NAME)'}]}
          """,
          """
          {'name': 'c', 'model': 'm', 'partition_date_start': '2024-01-01', 'keep_rows': true,
           'dimensions': ['D', 'LOUD', {'table': 'L', 'derived': ['NAME']}], 'measures': ['SUM(QTY * RATE)']}
          """);
      own.warehouse.build("c", "2024-01-01", "2024-01-02");
      own.warehouse.sql("update l set name = case id when 0 then 'east' end, rate = 5");
      own.warehouse.build("c", "2024-01-02", "2024-01-03");
      String joined = " from f left join l on id = k ";
      for (String sql :
          List.of(
              "select name, upper(name), count(*)" + joined + "group by 1, 2",
              "select qty, name, upper(name)" + joined,
              "select count(*)" + joined + "where upper(name) is null and d < date '2024-01-02'",
              "select count(upper(name))" + joined + "where d < date '2024-01-02'")) {
        own.warehouse.assertSameAsDuckDb(own.run(sql), sql, false);
      }
      assertThat(own.answer("select count(*) from f where loud = 'EAST'")).isEqualTo("2");
      // A measure stays as it was built, in cells and in rows.
      assertThat(own.answer("select sum(qty * rate)" + joined)).isEqualTo("14");
      assertThat(own.answer("select sum(qty * rate)" + joined + "where qty > 0")).isEqualTo("14");
    }
  }

  @Test
  void aColumnThatOnlyRenamesAnotherIsFound(@TempDir Path folder) throws Exception {
    try (Shop own = new Shop(folder)) {
      own.cube(
          "t",
          "a varchar, b int",
          "('x', 1), ('x', 2), (null, 4)",
          ", 'computed_columns': [{'columnName': 'TAG', 'expression': 'A'}, {'columnName': 'N', 'expression': 'B'}]",
          "'dimensions': ['TAG'], 'measures': ['SUM(N)']");
      assertThat(own.answer("select tag, sum(n) from t group by 1 order by 2"))
          .isEqualTo("x,3;null,4");
      assertThat(own.answer("select sum(b) from t where a = 'x'")).isEqualTo("3");
    }
  }

  @Test
  void rulesReachComputedColumns() throws Exception {
    TestRules rules = new TestRules(shop.warehouse);
    Audience noRates = Audience.under(List.of(rules.hide("R", "RATE")));
    assertThatThrownBy(() -> run(noRates, "select sum(taxed) from f"))
        .hasMessageContaining("not found");
    String sql = "select adult, max(gross) from f group by 1";
    shop.warehouse.assertSameAsDuckDb(run(noRates, sql), VIEWS + sql, false);
    String joined = "select loud, sum(taxed) from f left join l on l.id = k %s group by 1";
    shop.warehouse.assertSameAsDuckDb(
        run(Audience.under(List.of(rules.rows("F", "shop = 1"))), joined.formatted("")),
        VIEWS + joined.formatted("where shop = 1"),
        false);
  }

  @Test
  void hiveGetsTheExpressionAndOnlyTheJoinsThatItNeeds() throws Exception {
    List<String> sent = new ArrayList<>();
    QueryEngine engine =
        shop.engine(
            Map.of(QuerySettings.PUSH_DOWN.key(), "true"),
            (sql, rows) -> {
              sent.add(sql);
              return List.of();
            });
    engine.execute(QueryRequest.of(Warehouse.PROJECT, "select min(secret) from f"));
    engine.execute(QueryRequest.of(Warehouse.PROJECT, "select min(taxed) from f"));
    assertThat(sent.get(0)).contains("`AGE`").doesNotContain("JOIN", "COMPUTED");
    assertThat(sent.get(1)).contains("LEFT JOIN", "`RATE`").doesNotContain("COMPUTED");
  }
}
