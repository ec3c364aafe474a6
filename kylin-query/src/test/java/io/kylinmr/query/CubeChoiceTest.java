package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The choice between cubes of different fact tables. */
class CubeChoiceTest {
  @Test
  void aLookupsOwnCubeDoesNotWinByHavingAllTime(@TempDir Path folder) throws Exception {
    try (Warehouse warehouse = new Warehouse(folder)) {
      warehouse.sql(
          """
          create table f as select date '2024-01-01' + i::int d, (i % 3)::int k, i::int x from range(9) t(i);
          create table l as select i::int id, 'n' || i % 2 n from range(3) t(i)
          """);
      warehouse.define(
          "{'name': 'f', 'fact_table': 'F', 'partition_desc': {'partition_date_column': 'D'}, 'lookups': [{'table': 'L', 'join': {'type': 'inner', 'primary_key': ['ID'], 'foreign_key': ['K']}}]}",
          "{'name': 'facts', 'model_name': 'f', 'dimensions': ['D', 'N'], 'measures': ['SUM(X)']}",
          "{'name': 'l', 'fact_table': 'L'}",
          "{'name': 'names', 'model_name': 'l', 'dimensions': ['ID', 'N'], 'measures': []}");
      warehouse.build("facts", "2024-01-01", "2024-02-01");
      warehouse.build("names");
      String sql =
          "select n, sum(x) from f join l on k = id where d < date '2024-03-01' group by n";

      QueryResult result = warehouse.engine().execute(QueryRequest.of(Warehouse.PROJECT, sql));

      warehouse.assertSameAsDuckDb(result, sql, false);
      assertThat(result.scans()).extracting(QueryResult.Scan::cube).containsExactly("facts");
    }
  }
}
