package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cube.encoding.Values;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Many groups in three segments with dictionaries of their own, in chunks on several threads. */
class LargeScansTest {
  private static Shop shop;
  private static QueryEngine inSmallBatches;

  /** It keeps few filters until a query needs them, as with a large cuboid. */
  private static QueryEngine withASmallCache;

  @BeforeAll
  static void stock(@TempDir Path folder) throws Exception {
    shop = new Shop(folder);
    shop.warehouse.sql(
        """
        create table item as select i::int id, case when i % 9 > 0 then 'brand ' || i % 40 end brand from range(900) t(i);
        create table orders as select date '2024-01-01' + (i % 30)::int as sold, (hash(i) % 950)::int item_id,
          case when i % 17 > 0 then 'buyer ' || (hash(i, 1) % 1500 + i % 30 * 20) end buyer, (hash(i, 2) % 1000000)::bigint ticket,
          'lane number ' || i % 7 lane, (i * 7919 % 10007 / 4)::decimal(12,2) price, (i % 9)::int qty from range(6000) t(i)
        """);
    shop.warehouse.define(
        """
        {'name': 'm', 'fact_table': 'DEFAULT.ORDERS', 'partition_desc': {'partition_date_column': 'SOLD'}, 'lookups': [
          {'table': 'DEFAULT.ITEM', 'join': {'type': 'left', 'primary_key': ['ITEM.ID'], 'foreign_key': ['ITEM_ID']}}]}
        """,
        """
        {'name': 'orders', 'model_name': 'm', 'partition_date_start': '2024-01-01',
         'dimensions': ['SOLD', 'LANE', 'BUYER', 'TICKET', {'table': 'ITEM', 'derived': ['BRAND']}],
         'rowkey': {'rowkey_columns': ['SOLD', {'column': 'LANE', 'encoding': 'fixed_length:16'}, 'BUYER', 'ITEM_ID',
           {'column': 'TICKET', 'encoding': 'integer:4'}]},
         'aggregation_groups': [{'includes': ['SOLD', 'LANE', 'BUYER', 'ITEM_ID', 'TICKET'],
           'select_rule': {'mandatory_dims': ['SOLD', 'LANE'], 'joint_dims': [['ITEM_ID', 'TICKET']]}}],
         'measures': ['SUM(PRICE)', 'MAX(PRICE)', 'COUNT(DISTINCT QTY)']}
        """);
    shop.warehouse.build("orders", "2024-01-01", "2024-01-11", Warehouse.layout(64, 1));
    shop.warehouse.build("orders", "2024-01-11", "2024-01-21", Warehouse.layout(40, 3));
    // Blocks this small have no filters, like those of earlier releases.
    shop.warehouse.build("orders", "2024-01-21", "2024-01-31", Warehouse.layout(31, 1));
    inSmallBatches =
        shop.engine(Map.of(QuerySettings.BATCH_ROWS.key(), "50"), (sql, rows) -> List.of());
    withASmallCache =
        shop.engine(Map.of(QuerySettings.SEGMENT_CACHE_MB.key(), "1"), (sql, rows) -> List.of());
  }

  @AfterAll
  static void close() throws Exception {
    shop.close();
  }

  @ParameterizedTest(name = "{0}")
  @ValueSource(
      strings = {
        "select buyer, sum(price) from orders group by 1 order by 2 desc, 1 limit 10",
        "select item_id, buyer, avg(price), max(price) from orders group by 1, 2 having count(*) = 1 order by 3, 1, 2 limit 30 offset 5",
        "select brand, lane, sum(price), count(distinct qty) from orders left join item on item_id = id group by 1, 2 order by 1, 2",
        "select substring(buyer, 7, 2), dayofmonth(sold) % 2, count(*) from orders where ticket % 3 = 1 group by 1, 2 order by 1, 2",
        "select lane, count(distinct buyer) filter (where item_id < 500), sum(price), count(*) from orders group by 1 order by 1",
        "select count(distinct ticket), count(*) from orders where buyer = 'nobody'",
        "select a.buyer, a.s - b.s from (select buyer, sum(price) s from orders where sold < date '2024-01-15' group by 1) a join (select buyer, sum(price) s from orders where sold >= date '2024-01-15' group by 1) b on a.buyer = b.buyer order by 2, 1 limit 20",
        "select * from (select lane, buyer, rank() over (partition by lane order by count(*) desc) r, sum(sum(price)) over (partition by lane) from orders group by 1, 2) where r <= 2 order by 1, 3, 2",
        "select buyer, ntile(7) over (order by sum(price), buyer), cume_dist() over (order by count(*)) from orders group by 1 order by 1 limit 50"
      })
  void answersAreDuckDbsInBatchesOfAnySize(String sql) throws Exception {
    QueryResult result = inSmallBatches.execute(QueryRequest.of(Warehouse.PROJECT, sql));
    shop.warehouse.assertSameAsDuckDb(result, sql, true);
    assertThat(shop.run(sql).rows()).isEqualTo(result.rows());
  }

  @ParameterizedTest(name = "{0}")
  @ValueSource(strings = {"ticket", "item_id", "buyer"})
  void blocksAreSkippedByAColumnThatDoesNotLeadTheRowKey(String column) throws Exception {
    String count =
        "select count(*), sum(price) from orders where sold < date '2024-01-21' and %s %s";
    long all = shop.run(count.formatted(column, "is not null")).scans().get(0).blocks();
    String sample =
        "select %s from orders where %s is not null order by hash(price) limit 12"
            .formatted(column, column);
    List<String> values =
        shop.warehouse.duckDb().rows(sample).stream().map(row -> Values.show(row.get(0))).toList();
    long read = 0;
    for (String value : values) {
      String one = count.formatted(column, "= " + value);
      QueryResult result = withASmallCache.execute(QueryRequest.of(Warehouse.PROJECT, one));
      shop.warehouse.assertSameAsDuckDb(result, one, true);
      assertThat(result.scans()).isEqualTo(shop.run(one).scans());
      read += result.scans().get(0).blocks();
      for (String test :
          List.of("= " + value, "in (%s, %s)".formatted(value, values.get(0)), "> " + value)) {
        String sql =
            "select sold, count(*), sum(price) from orders where %s %s group by 1"
                .formatted(column, test);
        shop.warehouse.assertSameAsDuckDb(shop.run(sql), sql, false);
      }
    }
    assertThat(read).isLessThan(all * values.size() / 3);
  }
}
