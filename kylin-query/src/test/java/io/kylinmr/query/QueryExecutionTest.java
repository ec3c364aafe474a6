package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.catalog.Audience;
import io.kylinmr.cube.tail.Tails;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.plan.ModelFilters;
import io.kylinmr.query.plan.PlanContext;
import io.kylinmr.query.plan.QueryPlan;
import io.kylinmr.query.plan.QueryPlanner;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.runtime.PlanCompiler;
import io.kylinmr.query.runtime.QueryBudget;
import io.kylinmr.query.runtime.Variables;
import io.kylinmr.query.scan.CubeCache;
import io.kylinmr.query.sql.LogicalPlan;
import io.kylinmr.query.sql.ProjectSchema;
import io.kylinmr.query.sql.SqlText;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.sql.parser.SqlParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueryExecutionTest {
  @Test
  void eachRunOfOnePlanHasItsOwnBudgetAndCounters(@TempDir Path folder) throws Exception {
    try (Shop shop = Shop.stocked(folder);
        CubeCache cache =
            new CubeCache(
                shop.warehouse::files, shop.warehouse.reader(), Settings.DEFAULTS, state -> {})) {
      String sql = "select channel, sum(qty) from sales where shop < 9 group by 1 order by 1";
      Expressions expressions = new Expressions();
      SqlParser.Config dialect = SqlText.dialect(Map.of());
      ProjectSchema schema =
          new ProjectSchema(
              shop.warehouse.catalog().view(Warehouse.PROJECT, Audience.ADMINS).visible().tables());
      LogicalPlan query = LogicalPlan.of(SqlText.parse(sql, dialect), schema, dialect, expressions);
      List<PlanContext.Candidate> cubes =
          List.of(
              new PlanContext.Candidate(
                  shop.warehouse.catalog().cube("sales"),
                  shop.warehouse.cubes().lease(),
                  Tails.none(),
                  cache));
      QueryPlan plan;
      try (QueryBudget budget = new QueryBudget(Settings.DEFAULTS)) {
        plan =
            QueryPlanner.plan(
                query.rel(),
                new PlanContext(
                    cubes,
                    new ModelFilters(),
                    cache,
                    expressions,
                    budget,
                    true,
                    same -> same,
                    Set.of()));
      }
      PlanCompiler compiler = new PlanCompiler(expressions);

      for (int run = 0; run < 2; run++) {
        try (QueryBudget budget = new QueryBudget(Settings.DEFAULTS)) {
          QueryResult result =
              new QueryExecution(plan, cache, budget)
                  .run(compiler, Variables.at(0), query.rowType(), new ResultPage(0, 9, 9));
          assertThat(result.from(query.tables())).isEqualTo(shop.run(sql));
        }
      }
    }
  }
}
