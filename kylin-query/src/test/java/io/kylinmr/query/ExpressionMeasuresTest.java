package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.cube.definition.ContentChanges;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.UnanswerableException;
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

/** Queries that spell out what a cube has computed. The cube has none of the inputs by itself. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ExpressionMeasuresTest {
  private static final String MODEL =
      """
      {'name': 'm', 'fact_table': 'F', 'partition_desc': {'partition_date_column': 'D'},
       'lookups': [{'table': 'L', 'join': {'type': 'left', 'primary_key': ['L.ID'], 'foreign_key': ['K']}}],
       'computed_columns': [
         {'columnName': 'BAND', 'expression': "CASE WHEN DELAY <= %d THEN 'on time' WHEN DELAY < 60 THEN 'late' ELSE 'lost' END", 'datatype': 'varchar(4096)'},
         {'columnName': 'SLIGHT', 'expression': 'DELAY BETWEEN 1 AND 15'},
         {'columnName': 'BULK', 'expression': 'QTY > 5', 'datatype': 'boolean'},
         {'columnName': 'DUE_YEAR', 'expression': 'YEAR(F.DUE)', 'datatype': 'integer', 'tableAlias': 'F'},
         {'columnName': 'ROUGH', 'expression': 'PRICE / 3', 'datatype': 'decimal(12,1)'},
         {'columnName': 'GROSS', 'expression': '`F`.`PRICE` * `F`.`QTY`', 'datatype': 'decimal(30,4)'},
         {'columnName': 'ZONE', 'expression': "COALESCE(SUBSTRING(NAME, 1, 1), '-')"}]}
      """;
  private static final String CUBE =
      """
      {'name': 'c', 'model': 'm', 'partition_date_start': '2024-01-01',
       'dimensions': ['D', 'SHOP', 'BAND', 'SLIGHT', 'BULK', 'DUE_YEAR', 'ZONE'],
       'aggregation_groups': [{'includes': ['D', 'SHOP', 'BAND']}],
       'measures': ['SUM(PRICE * (1 - DISCOUNT))', 'COUNT(PRICE * (1 - DISCOUNT))', 'MIN(PRICE * (1 - DISCOUNT))',
         'SUM(PRICE * (1 - DISCOUNT) * (1 + TAX))', 'SUM(CASE WHEN DELAY <= 20 THEN 1 ELSE 0 END)',
         'COUNT(CASE WHEN DELAY > 30 THEN 1 END)', 'SUM(GROSS)', 'MAX(QTY * PRICE)', 'SUM(GROSS * L.RATE)', 'SUM(ROUGH)',
         'SUM(QTY * DELAY * SHOP)', 'SUM(X + Y + TAX)', 'SUM(COALESCE(QTY, 0) * TAX)', 'COUNT(DISTINCT QTY + DELAY)',
         'COUNT(DISTINCT CASE WHEN DELAY > 30 THEN QTY END)', 'STDDEV_SUM(X * QTY)', 'SUM(TIMESTAMPDIFF(DAY, D, DUE))',
         'TOP_N(PRICE * TAX, MOD(DELAY, 7))']}
      """;

  private Shop shop;

  @BeforeAll
  void build(@TempDir Path folder) throws Exception {
    shop = stocked(folder);
  }

  private static Shop stocked(Path folder) throws Exception {
    Shop made = new Shop(folder);
    made.warehouse.sql(
        """
        create table l as select i::int id, ['north', 'south', null][i + 1] as name, (1 + i / 4.0)::decimal(5,2) rate from range(3) t(i);
        create table f as select date '2024-01-01' + (i % 4)::int d, (i % 5)::int shop, (i % 7 % 4)::int k, (i * 1.25)::decimal(15,2) price,
          case when i % 11 > 0 then i % 10 / 100.0 end::decimal(15,2) discount, (i % 8 / 100.0)::decimal(15,2) tax, (i % 9)::int qty,
          case when i % 13 > 0 then i % 97 - 10 end::int delay, date '2024-06-01' + (i * 3)::int due, (i / 8.0)::double x, 0.5::double y
        from range(500) t(i)
        """);
    made.warehouse.define(MODEL.formatted(15), CUBE);
    made.warehouse.build("c", "2024-01-01", "2024-01-03");
    made.warehouse.build("c", "2024-01-03", "2024-01-05");
    return made;
  }

  @AfterAll
  void close() throws Exception {
    shop.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select sum(price * (1 - discount)) from f",
        "select shop, sum((1.0-T.DISCOUNT)*t.price), avg(price * (1 - discount)), min(price * (1 - discount)) from f t group by shop",
        "select sum((tax + 1) * price * (1 - discount)), sum(2 * (price * (1 - discount))) from f",
        "select sum(case when shop = 1 then price * (1 - discount) else 0 end) / sum(price * (1 - discount)) from f",
        "select s, sum(net) from (select shop s, price * (1 - discount) net from f where d > date '2024-01-01') group by s",
        "with a as (select shop, 1 - discount kept, price from f) select sum(kept * price) from a where shop < 3",
        "select sum(case when 20 >= delay then 1 else 0 end) * 1.0 / count(*) from f",
        "select count(*) filter (where delay > 30), count(distinct delay + qty) from f",
        "select count(distinct case when delay > 30 then qty end), stddev_pop(qty * x) from f",
        "select sum(qty * price), max(price * qty), avg(price * qty) from f",
        "select sum(l.rate * f.qty * f.price) from f left join l on l.id = f.k",
        "select sum(shop * (delay * qty)), sum(tax + (y + x)), sum(coalesce(qty, 0) * tax) from f",
        "select year(due), count(*) from f where extract(year from due) > 2024 group by year(due)",
        "select coalesce(substring(name, 1, 1), '-'), count(*) from f left join l on k = id group by 1",
        "select case when delay <= 15 then 'on time' when delay < 60 then 'late' else 'lost' end, count(*) from f group by 1",
        "select count(*) from f where case when delay <= 15 then 'on time' when 60 > delay then 'late' else 'lost' end = 'late'",
        "select delay between 1 and 15, count(*) from f where not (qty > 5) group by 1",
        "select count(*) from f where delay >= 1 and shop = 2 and delay <= 15",
        "select year(due) y, shop from f where shop = 1 and qty > 5",
        "select mod(delay, 7), sum(tax * price) s from f group by 1 order by s desc nulls last limit 3",
        "select shop, rank() over (order by sum(price * (1 - discount))) from f group by shop having sum(price * qty) > 0",
      })
  void anExpressionIsFoundHoweverItIsWritten(String sql) throws Exception {
    shop.warehouse.assertSameAsDuckDb(shop.run(sql), sql, false);
  }

  @Test
  void anAnswerHasTheTypeOfTheQuerysOwnExpression() throws Exception {
    assertThat(
            shop.answer(
                "select sum(price * qty), sum(cast(price / 3 as decimal(12,1))), sum(timestampdiff(day, d, due)) from f where d = date '2024-01-01' and shop = 0 and year(due) = 2024"))
        .isEqualTo("700.00,50.0,968");
  }

  /** Each might overflow or round where the cube's formula does not, or has other rows. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      select sum(price * (discount - 1)) from f | no measure SUM(PRICE * (DISCOUNT - 1))
      select sum(case when delay <= 21 then 1 else 0 end) from f | no measure SUM(CASE WHEN DELAY <= 21 THEN 1 ELSE 0 END)
      select sum(price / 3) from f | no measure SUM(PRICE)
      select max(x + (y + tax)) from f | no measure MAX(X + (Y +
      select sum(x * (y + tax)) from f | no measure SUM(X * (Y +
      select sum(qty * (delay * shop)) from f | no measure SUM(QTY * (DELAY * SHOP))
      select sum(timestampdiff(month, d, due)) from f | no measure SUM(TIMESTAMPDIFF(MONTH, D, DUE))
      select count(distinct qty - delay) from f | no measure COUNT(DISTINCT QTY - DELAY)
      select sum(f.price * f.qty * l.rate) from f left join l on l.id = f.qty | no dimension QTY
      select count(*) from f where qty > 6 | no dimension QTY
      """)
  void anExpressionThatDiffersIsRefused(String sql, String message) {
    assertThatThrownBy(() -> shop.run(sql))
        .isInstanceOf(UnanswerableException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aSharedPlanKeepsTheConstantsOfAnExpression(@TempDir Path folder) throws Exception {
    try (Shop own = stocked(folder)) {
      QueryEngine engine = own.warehouse.engine();
      String sql =
          "select sum(case when delay <= %d then 1 else 0 end) from f where qty > %d and shop = %d";
      for (int store = 0; store < 3; store++) {
        String same = sql.formatted(20, 5, store);
        own.warehouse.assertSameAsDuckDb(
            engine.execute(QueryRequest.of(Warehouse.PROJECT, same)), same, false);
      }
      assertThat(engine.plansReused()).isEqualTo(2);
      // No shop is above 3 and below 2, so the first of these is just the column BULK.
      String either =
          "select count(*) from f where qty > 5 or (shop > 3 and shop < %d and shop is not null)";
      String bulk = either.formatted(2);
      own.warehouse.assertSameAsDuckDb(
          engine.execute(QueryRequest.of(Warehouse.PROJECT, bulk)), bulk, false);
      String wider = either.formatted(9);
      own.warehouse.assertSameAsDuckDb(
          engine.execute(QueryRequest.of(Warehouse.PROJECT, wider)), wider, false);
      for (String other : List.of(sql.formatted(21, 5, 0), sql.formatted(20, 6, 0))) {
        assertThatThrownBy(() -> engine.execute(QueryRequest.of(Warehouse.PROJECT, other)))
            .isInstanceOf(UnanswerableException.class);
      }
    }
  }

  @Test
  void onlyAChangedFormulaOutdatesSegments(@TempDir Path folder) throws Exception {
    String byBand =
        "select case when delay <= %d then 'on time' when delay < 60 then 'late' else 'lost' end, avg(price * (1 - discount)) from f group by 1";
    try (Shop own = stocked(folder)) {
      CubeDefinition first = own.warehouse.catalog().cube("c").definition();
      own.warehouse.define(
          MODEL.formatted(15).replace("'BAND'", "'LATENESS'").replace("DELAY < 60", "60 > F.DELAY"),
          CUBE.replace("'BAND'", "'LATENESS'")
              .replace("PRICE * (1 - DISCOUNT))", "(1-DISCOUNT)*PRICE)"));
      assertThat(ContentChanges.between(first, own.warehouse.catalog().cube("c").definition()))
          .isEmpty();
      own.warehouse.merge("c", "2024-01-01", "2024-01-05");
      own.warehouse.assertSameAsDuckDb(own.run(byBand.formatted(15)), byBand.formatted(15), false);

      own.warehouse.define(MODEL.formatted(10), CUBE);
      assertThatThrownBy(() -> own.run(byBand.formatted(10)))
          .hasMessageContaining("built with an earlier definition");
      own.warehouse.assertSameAsDuckDb(own.run(byBand.formatted(15)), byBand.formatted(15), false);
      own.warehouse.build("c", "2024-01-01", "2024-01-05");
      own.warehouse.assertSameAsDuckDb(own.run(byBand.formatted(10)), byBand.formatted(10), false);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      a / b | T.A = 2000000000, T.B = 0
      a + a - a | T.A = 2000000000
      x / b | T.X = 1.5, T.B = 0
      cast(s as integer) | T.S = 'x1'
      cast(a as decimal(5,1)) | T.A = 2000000000
      ln(b) | T.B = 0
      """)
  void aRowOnWhichAnExpressionFailsStopsTheBuild(
      String expression, String row, @TempDir Path folder) throws Exception {
    try (Shop own = new Shop(folder)) {
      assertThatThrownBy(
              () ->
                  own.cube(
                      "t",
                      "k int, a int, b int, x double, s varchar",
                      "(1, 4, 2, 1, '1'), (1, null, 1, null, null), (2, 2000000000, 0, 1.5, 'x1')",
                      "",
                      "'dimensions': ['K'], 'measures': ['SUM(%s)']".formatted(expression)))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageStartingWith("The expression %s fails on a row with %s:", expression, row);
    }
  }
}
