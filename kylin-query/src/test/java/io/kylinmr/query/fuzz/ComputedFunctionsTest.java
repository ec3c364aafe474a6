package io.kylinmr.query.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.filter.Computations;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A build computes each function just as a query does, or refuses it. */
class ComputedFunctionsTest {
  private static final List<String> MORE =
      List.of(
          "TO_CHAR(t, 'yyyy-MM-dd HH24:MI:SS Q')",
          "TO_CHAR(d, 'YYYYMM')",
          "LPAD(s, k, 'ab')",
          "DATE_TRUNC('week', t)",
          "DATE_PART('dow', d)",
          "DATEDIFF(t, e)",
          "DATE_ADD(d, k)",
          "f::int",
          "s ILIKE 'a%'",
          "g * g + g / 3",
          "g * k - p",
          "g + f",
          "- g",
          "ABS(g)",
          "ROUND(g, 1)",
          "FLOOR(g)",
          "CAST(g AS DECIMAL(20, 6))",
          "CAST(g AS INTEGER)",
          "g > 0.1",
          "g = CAST(0.1 AS REAL)",
          "COALESCE(g, 0)",
          "CAST(f / 3 AS DECIMAL(20, 2))",
          "ROUND(f * 1.005, 2)",
          "f * p / 7",
          "p / 7 * 7",
          "LOG10(ABS(i) + 1000)",
          "CAST(TRUNCATE(i, -1) AS BIGINT)");

  @Test
  void aComputedColumnHasTheValueOfItsExpression(@TempDir Path folder) throws Exception {
    try (Warehouse warehouse = new Warehouse(folder)) {
      warehouse.sql(
          SqlAllowlistTest.ROWS
              + "alter table v add g float; update v set g = f / 25; create table w as from v");
      warehouse.define("{'name': 'v', 'fact_table': 'v'}");
      Model model = warehouse.catalog().models(Warehouse.PROJECT).get(0);
      List<String> computable = new ArrayList<>(MORE);
      for (Call call : Call.FUNCTIONS) {
        String sql = Spelling.ours(call.with(letter -> letter));
        try {
          new Computations(new Expressions()).compile(sql, null, name -> model.column("V." + name));
          computable.add(sql);
        } catch (InvalidInputException e) {

          assertThat(e)
              .as(sql)
              .hasMessageMatching("A build cannot compute .*|Its value depends on no column.*");
        }
      }
      assertThat(computable.size()).isGreaterThan(Call.FUNCTIONS.size() / 2);
      warehouse.define(
          "{'name': 'w', 'fact_table': 'w'}",
          cube("v", model.columns().stream().map(ColumnRef::name).toList()),
          cube("w", computable));
      warehouse.build("v");
      warehouse.build("w");
      SoftAssertions softly = new SoftAssertions();
      for (List<String> some :
          Lists.partition(computable, Integer.getInteger("kylin.calls-per-query", 12))) {
        String sql = "SELECT id, " + Spelling.list(some) + " FROM %s ORDER BY id";
        softly
            .assertThat(rows(warehouse, sql.replace("FROM %s", "FROM w")))
            .as(sql)
            .isEqualTo(rows(warehouse, sql.replace("FROM %s", "FROM v")));
      }
      softly.assertAll();
    }
  }

  /** It has these values of each row, and nothing else. */
  private static String cube(String name, List<String> values) {
    List<Map<String, String>> measures = new ArrayList<>();
    for (String value : values) {
      measures.add(
          Map.of("name", "M" + measures.size(), "function", "EXTENDED_COLUMN(ID, " + value + ")"));
    }
    return new ObjectMapper()
        .valueToTree(
            Map.of("name", name, "model", name, "dimensions", List.of("ID"), "measures", measures))
        .toString();
  }

  private static Object rows(Warehouse warehouse, String sql) throws Exception {
    return warehouse.engine().execute(QueryRequest.of(Warehouse.PROJECT, sql)).rows();
  }
}
