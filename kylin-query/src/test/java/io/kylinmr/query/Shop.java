package io.kylinmr.query;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ticker;
import io.kylinmr.catalog.Audience;
import io.kylinmr.cube.tail.Tails;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.testing.Warehouse;
import io.kylinmr.spi.source.SourceQueries;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A small star in two segments, and an engine over it. */
final class Shop implements AutoCloseable {
  static final String JOINS =
      " from sales s join region r on s.region_id = r.id left join product p on s.product_id = p.id ";

  final Warehouse warehouse;
  private final List<QueryEngine> engines = new ArrayList<>();
  private final QueryEngine engine;

  /** With no tables yet. */
  Shop(Path folder) throws Exception {
    warehouse = new Warehouse(folder);
    engine =
        engine(
            Map.of(),
            (sql, rows) -> {
              throw new AssertionError("Pushed down: " + sql);
            });
  }

  static Shop stocked(Path folder) throws Exception {
    Shop shop = new Shop(folder);
    shop.warehouse.sql(
        """
        create table region as select i::int id, 'region ' || i as name, 'zone ' || (i % 2) as area from range(4) t(i);
        create table product as select i::bigint id, 'product ' || i as title from range(5) t(i);
        create table sales as select date '2024-01-01' + (i % 4)::int as sold, (i % 7 % 4)::int region_id, (i % 6)::int product_id,
          (i % 50)::int shop, (['web', '门店', null, ''])[1 + i % 11 % 4] as channel, (i * 1.25)::decimal(12,2) price, (i % 9)::int qty,
          case when i % 5 > 0 then i % 13 end::int rebate, 0.1::double tax from range(2000) t(i)
        """);
    shop.warehouse.define(
        """
        {'name': 'm', 'fact_table': 'DEFAULT.SALES', 'partition_desc': {'partition_date_column': 'SOLD'}, 'lookups': [
          {'table': 'DEFAULT.REGION', 'join': {'type': 'inner', 'primary_key': ['REGION.ID'], 'foreign_key': ['REGION_ID']}},
          {'table': 'DEFAULT.PRODUCT', 'join': {'type': 'left', 'primary_key': ['PRODUCT.ID'], 'foreign_key': ['PRODUCT_ID']}}]}
        """,
        """
        {'name': 'sales', 'model_name': 'm', 'partition_date_start': '2024-01-01',
         'dimensions': ['SHOP', 'SOLD', 'CHANNEL', 'REGION.NAME', {'table': 'PRODUCT', 'derived': ['TITLE']}],
         'rowkey': {'rowkey_columns': [{'column': 'SHOP', 'isShardBy': true}, 'SOLD', 'CHANNEL', 'REGION.NAME', 'PRODUCT_ID']},
         'measures': ['SUM(PRICE)', 'SUM(QTY)', 'SUM(REBATE)', 'MAX(PRICE)', 'APPROX_COUNT_DISTINCT(QTY)', 'APPROX_COUNT_DISTINCT(SHOP)']}
        """);
    shop.warehouse.build("sales", "2024-01-01", "2024-01-03", Warehouse.layout(16, 4));
    shop.warehouse.build("sales", "2024-01-03", "2024-01-05", Warehouse.layout(16, 4));
    return shop;
  }

  /** A fact table F of nine rows, with NULLs, and its lookup L. */
  static Shop ofCities(Path folder) throws Exception {
    Shop shop = new Shop(folder);
    shop.warehouse.sql(
        "create table l (id int, lvl int); insert into l values (1, 1), (2, 2), (3, null), (4, 2)");
    shop.cube(
        "f",
        "dt date, city varchar, shop int, qty bigint",
        """
        ('2023-12-31', 'bern', 1, 1), ('2023-12-31', 'bern', 1, 2), ('2024-01-01', 'oslo', 2, 4),
        ('2024-01-31', null, 3, 8), ('2024-01-31', 'a_b%', 9, null), ('2024-02-29', 'oslo', 2, 16),
        ('2024-02-29', 'lima', null, 32), ('2024-03-31', 'bern', 3, 64), ('2024-04-01', '', 1, null)
        """,
        ", 'lookups': [{'table': 'DEFAULT.L', 'join': {'type': 'left', 'primary_key': ['ID'], 'foreign_key': ['SHOP']}}]",
        "'dimensions': ['DT', 'CITY', 'SHOP'], 'measures': ['SUM(QTY)', 'COUNT(QTY)']");
    return shop;
  }

  QueryEngine engine(Map<String, String> settings, SourceQueries source) {
    return engine(settings, source, Ticker.systemTicker());
  }

  QueryEngine engine(Map<String, String> settings, SourceQueries source, Ticker clock) {
    engines.add(
        new QueryEngine(
            warehouse.catalog(),
            warehouse.cubes(),
            Tails.none(),
            warehouse::files,
            warehouse.reader(),
            source,
            Settings.of(settings),
            clock));
    return engines.get(engines.size() - 1);
  }

  /** A one-table cube, built whole. */
  void cube(String name, String columns, String rows, String modelFields, String cubeFields)
      throws Exception {
    warehouse.sql(
        "create table %s (%s); insert into %s values %s".formatted(name, columns, name, rows));
    warehouse.define(
        "{'name': '%s', 'fact_table': 'DEFAULT.%s' %s}".formatted(name, name, modelFields),
        "{'name': '%s', 'model_name': '%s', %s}".formatted(name, name, cubeFields));
    if (!modelFields.contains("partition_desc")) {
      warehouse.build(name);
    }
  }

  /**
   * Runs a query whose time is up once it has looked at the clock so often, which it does for about
   * every thousand steps. For other threads no time passes, so nothing else can end it.
   */
  QueryResult runWithin(int looks, String sql) throws Exception {
    Thread query = Thread.currentThread();
    Ticker clock =
        new Ticker() {
          private long nanos;

          @Override
          public long read() {
            if (!Thread.currentThread().equals(query)) {
              return 0;
            }
            nanos += 1_000_000_000 / looks;
            return nanos;
          }
        };
    return engine(
            Map.of(QuerySettings.TIMEOUT_SECONDS.key(), "1"), (text, rows) -> List.of(), clock)
        .execute(QueryRequest.of(Warehouse.PROJECT, sql));
  }

  QueryResult run(QueryRequest request) throws Exception {
    return engine.execute(request);
  }

  QueryResult run(String sql, Object... parameters) throws Exception {
    return run(
        new QueryRequest(
            Warehouse.PROJECT,
            Audience.ADMINS,
            sql,
            Arrays.asList(parameters),
            0,
            0,
            0,
            Map.of(),
            true));
  }

  /** The answer as one line: rows apart by semicolons, values by commas. */
  String answer(String sql, Object... parameters) throws Exception {
    return run(sql, parameters).rows().stream()
        .map(row -> String.join(",", row))
        .collect(joining(";"));
  }

  @Override
  public void close() throws SQLException {
    engines.forEach(QueryEngine::close);
    warehouse.close();
  }
}
