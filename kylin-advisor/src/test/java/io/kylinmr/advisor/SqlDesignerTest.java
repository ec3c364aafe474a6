package io.kylinmr.advisor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.advisor.fromsql.Designed;
import io.kylinmr.advisor.fromsql.SqlDesigner;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cubes are designed for queries, built, and must then answer as DuckDB does. */
class SqlDesignerTest {
  private static final String TABLES =
      """
      create table sales as select i::int id, pick(i, 'b', 22) buyer, pick(i, 's', 20) seller, pick(i, 'q', 5) + 1 qty,
        (pick(i, 'p', 9999) / 100.0)::decimal(8, 2) price, nullif(pick(i, 't', 7), 0) tax, nullif(pick(i, 'f', 3), 0) fee,
        pick(i, 'c', 50) as cost, 'k' || pick(i, 'k', 3) kind, date '2024-01-01' + pick(i, 'd', 40) sold from range(300) t(i);
      create table people as select i::int id, 'n' || i person, pick(i, 'l', 4) land from range(20) t(i);
      create table lands as select i::int id, 'l' || i land_name from range(4) t(i);
      create table notes as select pick(i, 'n', 300) sale, pick(i, 'w', 3) stars from range(100) t(i);
      create table bands as select 2 * i::int low, 2 * i::int + 1 high from range(3) t(i)
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select count(*) from sales",
        "select sum(price * qty), sum(price - cost), sum(tax + fee), avg(tax), sum(coalesce(fee, 2)), sum(cost / qty) from sales",
        "select min(kind), max(sold), min(1 - price), max(price * cost), sum(abs(cost - 20)), stddev_pop(price) from sales",
        "select kind, sum(case when qty > 2 then price end), count(distinct case when qty = 1 then buyer end), count(*) filter (where tax = 1) from sales group by rollup (kind)",
        "select sum(price) from sales; select land_name, sum(price) from lands l, people p, sales s where s.buyer = p.id and p.land = l.id group by 1; select count(*) from sales join people on buyer = people.id; select person from people",
        "select b.person, s.person, sum(price) from sales join people b on buyer = b.id left join people s on seller = s.id where b.land = s.land group by 1, 2",
        "select kind, rank() over (order by sum(price)) from sales group by kind; select id, price from sales where cost < 3",
        "select count(*) from sales where buyer in (select id from people where land = 1) and cost > (select avg(cost) from sales)",
        "select stars, sum(price) from sales join notes on sale = id group by 1; select kind, sum(price) from sales group by 1; select avg(stars) from notes",
        "select low, sum(price) from sales join bands on qty between low and high group by 1",
        "select person, total from people left join (select buyer, sum(price) total from sales group by 1) t on id = buyer"
      })
  void everyQueryIsAnswered(String file) throws Exception {
    List<String> queries = List.of(file.split("; "));
    try (Lab lab = new Lab(folder, TABLES)) {
      Designed designed = design(lab, queries);
      assertThat(designed.unanswerable()).isEmpty();
      for (Designed.Cube cube : designed.cubes()) {
        lab.warehouse.define(cube.modelDesc().toString());
        lab.build(cube.cubeDesc());
      }
      for (String sql : queries) {
        assertThat(lab.ask(sql, 1).rows()).isNotEmpty();
      }
    }
  }

  @Test
  void measuresServeWhereTheyCanAndTheRestIsListedWithReasons() throws Exception {
    try (Lab lab = new Lab(folder, TABLES)) {
      Designed designed =
          design(
              lab,
              List.of(
                  "select nope from sales",
                  "select person, sum(qty * price), max(cost) from people p join sales on p.id = seller group by 1",
                  "delete from sales",
                  "select count(*) from people",
                  "select lag(cost) ignore nulls over (order by id) from sales"));
      assertThat(designed.unanswerable())
          .extracting(Designed.Unanswerable::query)
          .containsExactly(1, 3, 5);
      assertThat(designed.unanswerable().get(0).reason()).contains("NOPE");
      assertThat(designed.cubes()).extracting(Designed.Cube::name).containsExactly("sales_2");
      ObjectNode cube = designed.cubes().get(0).cubeDesc();
      assertThat(cube.path("dimensions")).hasToString("[\"PEOPLE.PERSON\",\"SALES.QTY\"]");
      assertThat(cube.findValuesAsText("function"))
          .containsExactly("SUM(SALES.PRICE)", "MAX(SALES.COST)");
    }
  }

  @Test
  void aNameThatIsTakenIsRefused() {
    SqlDesigner designer = new SqlDesigner(null, null, null);

    assertThatThrownBy(() -> designer.design(List.of("select 1"), "sales", List.of("SALES"), null))
        .hasMessageContaining("already a cube or a model called 'sales'");
  }

  private static Designed design(Lab lab, List<String> queries) throws Exception {
    return new SqlDesigner(lab.drafts(), lab.parser(), lab.sampler(1))
        .design(queries, null, List.of("SALES"), null);
  }
}
