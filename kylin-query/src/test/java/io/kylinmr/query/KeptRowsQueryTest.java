package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Strings;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.api.RowSink;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What no cuboid can answer is answered from a cube's kept rows. */
class KeptRowsQueryTest {
  private static final String JOINED = " from f left join l on shop = l.id ";
  private static Shop shop;

  @BeforeAll
  static void build(@TempDir Path folder) throws Exception {
    shop = new Shop(folder);
    shop.warehouse.sql(
        """
        create table l as select i::int id, 'city ' || i % 3 city, nullif(i, 2)::int lvl from range(6) t(i);
        create table f as select date '2024-01-01' + (i // 500)::int sold, i::bigint n, (i % 7)::int shop,
          (i * 7919 % 100003 * 1000)::bigint ticket, 'buyer ' || i % 300 buyer, (i % 400 * 0.25)::decimal(9,2) price,
          case when i % 5 > 0 then i % 13 end::int qty, (i % 9 / 4.0)::float tax,
          timestamp '2024-01-01' + to_minutes(i) paid, (i - 1000)::decimal(25,3) wide,
          case when i = 3 then -9223372036854775808 else i end::bigint edge,
          (['', 'é', null, '\uFF5E', 'a😀'])[1 + i % 5] note
        from range(2000) t(i)""");
    shop.warehouse.define(
        """
        {'name': 'm', 'fact_table': 'f', 'partition_desc': {'partition_date_column': 'sold'},
         'lookups': [{'table': 'l', 'join': {'type': 'left', 'primary_key': ['id'], 'foreign_key': ['shop']}}]}""",
        """
        {'name': 'c', 'model': 'm', 'dimensions': ['sold', 'shop'], 'keep_rows': true, 'sort_rows_by': ['n'],
         'measures': ['SUM(price)', 'APPROX_COUNT_DISTINCT(buyer)', 'PERCENTILE_APPROX(price)', 'EXTENDED_COLUMN(shop, note)',
           {'function': 'TOP_N(price, buyer)', 'returntype': 'topn(1)'}]}""");
    shop.warehouse.build("c", "2024-01-01", "2024-01-03", Warehouse.layout(100, 1));
    shop.warehouse.build("c", "2024-01-03", "2024-01-05", Warehouse.layout(100, 1));
  }

  @AfterAll
  static void close() throws Exception {
    shop.close();
  }

  private static QueryResult.Scan scanOf(String sql) throws Exception {
    QueryResult result = shop.run(sql);
    shop.warehouse.assertSameAsDuckDb(result, sql, false);
    return result.scans().get(0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select *" + JOINED + "where n < 20",
        "select n, buyer from f order by price desc, n limit 5",
        "select city, sum(price * qty), max(note), count(*)"
            + JOINED
            + "where tax > 1 and lvl > 1 group by city",
        "select count(*)" + JOINED + "where lvl is null and qty is null",
        "select count(*)"
            + JOINED
            + "where 10 / (lvl - 5) < 0 and shop <> 5 and (qty is null or qty in (1, 7))",
        "select count(*) from f where qty <> 0 and 100 / qty > 20",
        "select count(*) from f where note > 'z' or note = ''",
        "select count(*) from f where price > 10.005 and price <= 11 and wide between -900.5 and 3",
        "select n"
            + JOINED
            + "where (city = 'city 1' and qty < 3 and tax > 1) or (lvl = 3 and qty is null)",
        "select n" + JOINED + "where (lvl is null and qty = 1) or (lvl = 1 and 6 / (qty + 1) = 3)",
        "select edge from f where edge < 2",
        "select n from f where paid >= timestamp '2024-01-02 09:00:00' and buyer like '%29_'",
        "select note, count(*) from f group by note",
        "select shop, count(distinct buyer), max(note), count(distinct qty), count(*) from f group by shop",
        "select qty, note, grouping(note), count(tax), sum(n), min(buyer) from f group by cube(qty, note)",
        "select shop, median(n), corr(price, qty) from f group by shop",
        "select count(distinct buyer), covar_pop(price, qty), stddev_samp(n) from f",
        "select buyer, sum(price) from f group by buyer order by 2 desc, 1 limit 1",
        "select count(*), sum(b.price) from f a join f b on a.n = b.n + 1 where a.qty > b.qty",
        "select n from f a where price > (select 1.9 * avg(price) from f b where b.buyer = a.buyer)",
        "select city, sum(n) from f join l on qty = id group by city",
        "select id, max(ticket) from l left join f on qty = id group by id"
      })
  void answersAsDuckDbDoes(String sql) throws Exception {
    QueryResult result = shop.run(sql);
    shop.warehouse.assertSameAsDuckDb(result, sql, false);
    assertThat(result.scans()).anyMatch(QueryResult.Scan::keptRows);
    assertThat(result.approximate()).isFalse();
  }

  @Test
  void functionsThatAreNamedAfterMeasuresNeedNone() throws Exception {
    shop.warehouse.assertSameAsDuckDb(
        shop.run(
            "select percentile_approx(n, 0.9), stddev_sum(qty), intersect_count(buyer, qty, array[1, 2]) from (select * from f where n < 9 union all select * from f where n >= 9) u"),
        """
        select quantile_cont(n, 0.9), stddev_pop(qty), (select count(*) from
          (select buyer from f where qty = 1 intersect select buyer from f where qty = 2)) from f""",
        false);
  }

  @Test
  void cuboidsComeFirstAndSoDoSketchesThatAreAskedFor() throws Exception {
    assertThat(scanOf("select city, sum(price)" + JOINED + "group by city").keptRows()).isFalse();
    assertThat(shop.run("select approx_count_distinct(buyer) from f").approximate()).isTrue();
    assertThat(shop.run("select percentile_approx(price, 0.5) from f").approximate()).isTrue();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          n between 150 and 249 | 3
          paid < timestamp '2024-01-01 01:00:00' | 2
          wide > 950 | 2
          buyer = 'nobody' | 0
          lvl = 77 | 0
          (lvl = 77 and n < 900) or (city = 'none' and qty = 1) | 0
          (lvl = 1 and n < 50) or (lvl = 3 and n between 60 and 70) | 2
          ticket = 7919000 | 1
          sold = date '2024-01-04' | 6
          """)
  void rowGroupsThatCannotMatchAreNotRead(String condition, int groupsOf20) throws Exception {
    assertThat(scanOf("select n, tax" + JOINED + "where " + condition).blocks())
        .isLessThanOrEqualTo(groupsOf20);
  }

  @Test
  void otherColumnsAreReadOnlyWhereRowsPassAndOnlyUpToALimit() throws Exception {
    String none = " from f where mod(n, 2) = 2";
    assertThat(scanOf("select *" + none).bytes()).isEqualTo(scanOf("select n" + none).bytes());
    assertThat(shop.run("select * from f limit 10").scans().get(0).cells()).isEqualTo(100);
  }

  @Test
  void explainAndTheResultSayWhatWasReadAndWhatACuboidWouldNeed() throws Exception {
    String sql = "select buyer, sum(price), max(qty) from f where n < 100 group by buyer";
    assertThat(shop.answer("explain " + sql))
        .contains(
            "Kept rows: F.BUYER, F.PRICE, F.QTY, F.N", "Row groups to be read: 2, with 200 rows");
    QueryResult.Scan scan = scanOf(sql);
    assertThat(scan.dimensions().needed()).hasToString("[F.BUYER, F.N]");
    assertThat(scan.measures()).containsExactly("SUM(PRICE)", "MAX(QTY)");
  }

  @Test
  void boundsSettleNothingWithinAMillisecond(@TempDir Path folder) throws Exception {
    try (Shop other = new Shop(folder)) {
      other.cube(
          "t",
          "k int, paid timestamp",
          "(1, '2024-01-01 10:00:00.0005')",
          "",
          "'dimensions': ['k'], 'measures': [], 'keep_rows': true");
      String sql = "select count(*) from t where paid %s timestamp '2024-01-01 10:00:00.%s'";
      assertThat(other.answer(sql.formatted("<", "002"))).isEqualTo("1");
      assertRefused(other, sql.formatted("<", "0003"), "finer than a millisecond");
      assertRefused(other, sql.formatted("<=", "0007"), "finer than a millisecond");
    }
  }

  @Test
  void aPlanServesOtherConstants() throws Exception {
    QueryEngine engine = shop.engine(Map.of(), (sql, rows) -> List.of());
    for (int n : List.of(5, 1700, 42)) {
      String sql = "select tax" + JOINED + "where n > %d and n * lvl < %d".formatted(n, 2 * n);
      shop.warehouse.assertSameAsDuckDb(
          engine.execute(QueryRequest.of(Warehouse.PROJECT, sql)), sql, false);
    }
    assertThat(engine.plansReused()).isEqualTo(2);
  }

  @Test
  void theLimitsHold() {
    QueryEngine small =
        shop.engine(Map.of(QuerySettings.MAX_SCAN_BYTES.key(), "1000"), (sql, rows) -> List.of());
    assertThatThrownBy(() -> small.execute(QueryRequest.of(Warehouse.PROJECT, "select * from f")))
        .isInstanceOf(QueryLimitException.class)
        .hasMessageContaining("1000 bytes");
    assertThatThrownBy(() -> shop.runWithin(40, "select count(*) from f where n * qty > 0"))
        .isInstanceOf(QueryLimitException.class)
        .hasMessageContaining("stopped after");
  }

  @Test
  void textsTooManyForADictionaryAreFoundAndStreamInLittleMemory(@TempDir Path folder)
      throws Exception {
    try (Shop other = new Shop(folder)) {
      other.warehouse.sql(
          "create table t as select i % 2 k, if(i = 0, null, rpad('order ' || i * 7919 % 200003, 50, '.')) id from range(100000) t(i)");
      other.warehouse.define(
          "{'name': 't', 'fact_table': 't'}",
          "{'name': 't', 'model': 't', 'dimensions': ['k'], 'measures': ['COUNT(*)'], 'keep_rows': true}");
      other.warehouse.build("t", Untimed.WHOLE, Warehouse.layout(25_000, 1));
      String one = Strings.padEnd("'order 7919", 51, '.') + "'";
      for (String condition :
          List.of(
              "id in ('order 1', " + one + ")",
              "id > 'order 99990' or id is null",
              "id like '%r 1234_.%'")) {
        String sql = "select * from t where " + condition;
        other.warehouse.assertSameAsDuckDb(other.run(sql), sql, false);
      }
      assertThat(other.run("select k from t where id = " + one).scans().get(0).blocks()).isOne();

      Set<List<String>> sent = new HashSet<>();
      RowSink sink =
          new RowSink() {
            @Override
            public void columns(List<QueryResult.ResultColumn> columns) {}

            @Override
            public void row(List<String> values) {
              sent.add(values);
            }

            @Override
            public boolean hasBegun() {
              return !sent.isEmpty();
            }
          };
      QueryEngine small =
          other.engine(Map.of(QuerySettings.MEMORY_MB.key(), "16"), (sql, rows) -> List.of());
      QueryRequest all = QueryRequest.of(Warehouse.PROJECT, "select * from t");
      assertThat(small.execute(all, Duration.ZERO, sink).rows()).isEmpty();
      assertThat(sent).hasSize(100_000);
      assertThatThrownBy(() -> small.execute(all)).isInstanceOf(QueryLimitException.class);
    }
  }

  @Test
  void rowsThatWereNotBuiltOrNotKeptAreRefused(@TempDir Path folder) throws Exception {
    try (Shop other = new Shop(folder)) {
      other.warehouse.sql("create table k as from (values (1), (2)) t(id)");
      String cube = "'dimensions': ['d'], 'measures': ['SUM(a)']";
      other.cube(
          "t",
          "d date, id int, a int, b int",
          "('2024-01-01', 1, 1, 1), ('2024-01-01', 3, 2, 2), ('2024-01-02', 1, 4, 4), ('2024-01-03', 2, 8, 8)",
          ", 'partition_desc': {'partition_date_column': 'd'}, 'lookups': [{'table': 'k', 'join': {'type': 'inner', 'primary_key': ['k.id'], 'foreign_key': ['t.id']}}]",
          cube);
      other.warehouse.build("t", "2024-01-01", "2024-01-02");
      String from = " from t join k on t.id = k.id";
      assertRefused(other, "select a" + from, "Or add \"keep_rows\": true");

      other.warehouse.define("{'name': 't', 'model': 't', 'keep_rows': ['a'], %s}".formatted(cube));
      other.warehouse.build("t", "2024-01-03", "2024-01-04");
      assertRefused(other, "select a" + from, "rebuild [2024-01-01, 2024-01-02)");
      assertThat(other.answer("select a" + from + " where d = '2024-01-03'")).isEqualTo("8");
      other.warehouse.build("t", "2024-01-01", "2024-01-02");
      assertRefused(other, "select a" + from, "has not built [2024-01-02, 2024-01-03)");
      other.warehouse.build("t", "2024-01-02", "2024-01-03");
      assertThat(other.answer("select a" + from + " order by a")).isEqualTo("1;4;8");
      assertRefused(other, "select a from t", "inner join to K dropped");
      assertRefused(other, "select a, b" + from, "Or add \"keep_rows\": [\"B\"]");
    }
  }

  private static void assertRefused(Shop in, String sql, String reason) {
    assertThatThrownBy(() -> in.run(sql))
        .isInstanceOf(UnanswerableException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void rowsSeeAChangedLookupAsCellsDo(@TempDir Path folder) throws Exception {
    try (Shop other = new Shop(folder)) {
      other.warehouse.sql(
          "create table k as from (values (1, 10, 'x'), (2, 20, 'y')) t(id, size, tier)");
      other.cube(
          "t",
          "d date, fk int, a int",
          "('2024-01-01', 1, 1), ('2024-01-01', 2, 2), ('2024-01-02', 1, 4)",
          ", 'partition_desc': {'partition_date_column': 'd'}, 'lookups': [{'table': 'k', 'join': {'type': 'inner', 'primary_key': ['id'], 'foreign_key': ['fk']}}]",
          "'dimensions': ['d', 'fk'], 'measures': ['SUM(size)'], 'keep_rows': true");
      other.warehouse.build("t", "2024-01-01", "2024-01-02");
      other.warehouse.sql(
          "update k set size = 11, tier = 'z' where id = 1; delete from k where id = 2");
      other.warehouse.build("t", "2024-01-02", "2024-01-03");
      for (String rows : List.of("", " and a > 0")) {
        String from = " from t join k on fk = id where tier in ('y', 'z')" + rows;
        assertThat(other.answer("select sum(size)" + from)).isEqualTo("41");
        assertThat(other.answer("select size, tier, count(*)" + from + " group by 1, 2 order by 1"))
            .isEqualTo("11,z,2;20,y,1");
      }
    }
  }
}
