package io.kylinmr.advisor;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.advisor.fromsql.Designed;
import io.kylinmr.advisor.fromsql.SqlDesigner;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.catalog.Audience;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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

  private static final long NO_LIMIT = 1L << 40;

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
        "select kind, count(*) from sales join notes on qty = stars group by 1",
        "select person, sum(price) from sales left join people p on seller = p.id and land = 1 group by 1",
        "select max(cost) from sales, people p, lands l where buyer = p.id and land = l.id; select person, land_name from people join lands l on land = l.id",
        "select sum(price / (qty - 1)), sum(ln(cost)) from sales where qty > 1 and cost > 0; select avg(cost / nullif(qty - 1, 0)) from sales",
        "select kind, avg(case when cost < 15 then 1.0 else 0 end), count(distinct cost * qty), stddev_pop(price - cost) from sales group by 1",
        "select low, sum(price) from sales join bands on qty between low and high group by 1",
        "select person, total from people left join (select buyer, sum(price) total from sales group by 1) t on id = buyer"
      })
  void everyQueryIsAnswered(String file) throws Exception {
    List<String> queries = List.of(file.split("; "));
    try (Lab lab = new Lab(folder, TABLES)) {
      answerAll(lab, design(lab, queries), queries);
    }
  }

  /** As a user who may read only what the models publish. */
  private static void answerAll(Lab lab, Designed designed, List<String> queries) throws Exception {
    assertThat(designed.unanswerable()).isEmpty();
    Set<String> read = new HashSet<>();
    for (Designed.Cube cube : designed.cubes()) {
      lab.warehouse.define(cube.modelDesc().toString(), cube.cubeDesc().toString());
      Segment built = lab.warehouse.build(cube.name());
      assertThat(built.contents().addedByJoins()).isZero();
    }
    for (String sql : queries) {
      QueryResult result =
          lab.warehouse.engine().execute(QueryRequest.of(Warehouse.PROJECT, Audience.READERS, sql));
      lab.warehouse.assertSameAsDuckDb(result, sql, false);
      assertThat(result.rows()).isNotEmpty();
      result.scans().forEach(scan -> read.add(scan.cube()));
    }
    assertThat(designed.cubes())
        .extracting(Designed.Cube::name)
        .containsExactlyInAnyOrderElementsOf(read);
  }

  @Test
  void aKeyThatRepeatsOutsideTheSampleIsNotJoined() throws Exception {
    String tables =
        TABLES
            + "; insert into people select (20 + i)::int, 'x', 0 from range(500) t(i); insert into people values (7, 'twin', 1)";
    List<String> queries =
        List.of("select land, sum(price) from sales join people on seller = people.id group by 1");
    try (Lab lab = new Lab(folder, tables)) {
      Table people = lab.drafts().model("{\"name\": \"m\", \"fact_table\": \"PEOPLE\"}").fact();
      ColumnRef id = new ColumnRef("PEOPLE", "ID", people.column("ID").orElseThrow().type());
      RowSample sample =
          lab.sampler(0.2)
              .sample(new Model("m", "PEOPLE", people, List.of(), "", false, null), Set.of(id));
      assertThat(sample.seen(List.of(id))).isEqualTo(sample.size());

      Designed designed = designer(lab, 0.2, NO_LIMIT).design(queries, null, List.of(), null);

      assertThat(designed.cubes()).noneMatch(cube -> cube.modelDesc().has("lookups"));
      answerAll(lab, designed, queries);
    }
  }

  @Test
  void aTableThatNoSnapshotHoldsIsJoinedAsFacts() throws Exception {
    List<String> queries =
        List.of(
            "select land_name, sum(price) from sales, people p, lands l where seller = p.id and land = l.id group by 1",
            "select max(person) from people");
    try (Lab lab = new Lab(folder, TABLES)) {
      Designed designed = designer(lab, 1, 200).design(queries, null, List.of(), null);

      assertThat(designed.cubes().get(0).modelDesc().findValuesAsText("kind"))
          .containsExactly("FACT", "LOOKUP");
      answerAll(lab, designed, queries);
    }
  }

  @Test
  void aQueryThatFailsInOnePartGetsNoCubeForItsOthers() throws Exception {
    List<String> queries =
        List.of(
            "select kind, sum(price) from sales group by 1",
            "select max(stars) from notes union all select percentile_approx(cost, 7) from sales where qty = 1");
    try (Lab lab = new Lab(folder, TABLES)) {
      Designed designed = design(lab, queries);

      assertThat(designed.unanswerable())
          .extracting(Designed.Unanswerable::query)
          .containsExactly(2);
      assertThat(designed.cubes()).hasSize(1);
      assertThat(designed.cubes().get(0).cubeDesc().path("dimensions"))
          .hasToString("[\"SALES.KIND\"]");
    }
  }

  @Test
  void tooManyColumnsAreDerivedOrSplitBetweenCubes() throws Exception {
    String tables =
        "create table f as select pick(i, 'k', 30) k, i x, %s from range(100) t(i); create table l as select i::int id, %s from range(30) t(i)"
            .formatted(seventy("pick(i, 'a#', 2) a#", ", "), seventy("pick(i, 'b#', 3) b#", ", "));
    List<String> queries =
        new ArrayList<>(
            List.of(
                "select %s, sum(x) from f join l on k = id group by %1$s"
                    .formatted(seventy("b#", ", "))));
    for (int first = 0; first < 70; first += 10) {
      String keys =
          IntStream.range(first, first + 10).mapToObj(i -> "a" + i).collect(joining(", "));
      queries.add("select %s, sum(x) from f group by %1$s".formatted(keys));
    }
    try (Lab lab = new Lab(folder, tables)) {
      Designed designed = designer(lab, 1, NO_LIMIT).design(queries, null, List.of(), null);

      assertThat(designed.cubes()).extracting(Designed.Cube::name).containsExactly("f", "f_2");
      assertThat(designed.cubes().get(0).cubeDesc().findValue("derived")).hasSize(70);
      assertThat(designed.notes()).anyMatch(note -> note.contains("has 2 cubes"));
      answerAll(lab, designed, queries);
    }
  }

  private static String seventy(String pattern, String between) {
    return IntStream.range(0, 70)
        .mapToObj(i -> pattern.replace("#", "" + i))
        .collect(joining(between));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "day | yyyy-MM-dd",
        "day::text | yyyy-MM-dd",
        "strftime(day, '%Y%m%d')::int | yyyyMMdd"
      })
  void theDateThatQueriesFilterOnIsProposedAsThePartitionColumnButNotSet(String sold, String format)
      throws Exception {
    String table =
        """
        create table f as select date '1990-01-01' + i % 2 born, SOLD sold
        from (select i::int i, date '2024-01-01' + (i % 9)::int as day from range(120000) t(i))
        """;
    List<String> queries =
        List.of("select born, count(*) from f where sold is not null group by 1");
    try (Lab lab = new Lab(folder, table.replace("SOLD", sold))) {
      Designed designed = designer(lab, 0.01, NO_LIMIT).design(queries, null, List.of(), null);

      ObjectNode model = designed.cubes().get(0).modelDesc();
      assertThat(lab.drafts().model(model.toString()).partitioning()).isNull();
      ObjectNode proposed =
          Lab.json("{'partition_date_column': 'F.SOLD'}").put("partition_date_format", format);
      assertThat(designed.notes()).singleElement().asString().contains(proposed.toString());
      model.set("partition_desc", proposed);
      assertThat(lab.drafts().model(model.toString()).partitioning()).isNotNull();
    }
  }

  @Test
  void aLookupsOwnCubeDoesNotWinAJoinByHavingAllTime() throws Exception {
    String sql =
        "select person, sum(price) from sales join people on seller = people.id where sold >= date '2024-01-05' group by 1";
    try (Lab lab = new Lab(folder, TABLES)) {
      lab.warehouse.define(
          "{'name': 'p', 'fact_table': 'PEOPLE'}",
          "{'name': 'people', 'model_name': 'p', 'dimensions': ['ID', 'PERSON'], 'measures': []}",
          "{'name': 's', 'fact_table': 'SALES', 'partition_desc': {'partition_date_column': 'SOLD'}, 'lookups': [{'table': 'PEOPLE', 'join': {'type': 'inner', 'primary_key': ['PEOPLE.ID'], 'foreign_key': ['SALES.SELLER']}}]}",
          "{'name': 'sales', 'model_name': 's', 'dimensions': ['SOLD', 'PERSON'], 'measures': ['SUM(PRICE)']}");
      lab.warehouse.build("people");
      lab.warehouse.build("sales", "2024-01-01", "2024-03-01");

      assertThat(lab.ask(sql, 1).scans()).extracting(scan -> scan.cube()).containsExactly("sales");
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
      assertThat(cube.path("dimensions")).hasToString("[\"PEOPLE.PERSON\"]");
      assertThat(cube.findValuesAsText("function"))
          .containsExactly("SUM(QTY * PRICE)", "MAX(SALES.COST)");
      assertThat(cube.has("keep_rows")).isFalse();
    }
  }

  @Test
  void detailsAndHugeGroupsGoToKeptRowsAndTheRestToSmallCuboids() throws Exception {
    String table =
        """
        create table f as select i::int id, pick(i, 'k', 3) kind, pick(i, 'u', 9000) buyer, pick(i, 'p', 5000) price,
          pick(i, 'd', 90) delay, pick(i, 's', 9) unread from range(10000) t(i)
        """;
    List<String> queries =
        List.of(
            "select kind, sum(price * (100 - delay)), sum(case when delay <= 15 then 1 else 0 end) from f group by 1",
            "select id, price from f where delay = 89",
            "select buyer, sum(price) from f group by 1 having count(*) > 4");
    try (Lab lab = new Lab(folder, table)) {
      Designed designed = design(lab, queries);

      ObjectNode cube = designed.cubes().get(0).cubeDesc();
      assertThat(cube.path("dimensions")).hasToString("[\"F.KIND\"]");
      assertThat(cube.findValuesAsText("function"))
          .containsExactly(
              "SUM(PRICE * (100 - DELAY))", "SUM(CASE WHEN DELAY <= 15 THEN 1 ELSE 0 END)");
      assertThat(cube.path("keep_rows").valueStream().map(JsonNode::asText))
          .containsExactlyInAnyOrder("F.ID", "F.PRICE", "F.DELAY", "F.BUYER");
      assertThat(cube.path("sort_rows_by")).hasToString("[\"F.DELAY\"]");
      assertThat(designed.notes())
          .singleElement()
          .asString()
          .contains("queries 2 and 3", "publishes single rows");
      answerAll(lab, designed, queries);
      assertThat(lab.ask(queries.get(0), 1).scans().get(0).cells()).isEqualTo(3);
    }
  }

  /** The zero arrives after the design, as one that a sample missed would. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "case when cost < 40 then price / qty end | false",
        "coalesce(price / qty, 0) | false",
        "price / coalesce(qty, 1) | false",
        "price / nullif(qty, 0) | true",
        "case when cost < 40 and qty <> 0 then price / qty end | true"
      })
  void aDivisionIsAMeasureOnlyIfItsDivisorIsGuarded(String expression, boolean isMeasure)
      throws Exception {
    List<String> queries =
        List.of("select max(%s) from sales where seller < 20".formatted(expression));
    try (Lab lab = new Lab(folder, TABLES)) {
      Designed designed = design(lab, queries);
      lab.warehouse.sql("insert into sales (seller, qty, price, cost) values (20, 0, 1, 1)");

      assertThat(designed.cubes().get(0).cubeDesc().path("measures").toString().contains("/"))
          .isEqualTo(isMeasure);
      answerAll(lab, designed, queries);
    }
  }

  @Test
  void aNameThatIsTakenIsRefused() {
    SqlDesigner designer = new SqlDesigner(null, null, null, 0);

    assertThatThrownBy(() -> designer.design(List.of("select 1"), "sales", List.of("SALES"), null))
        .hasMessageContaining("already a cube or a model called 'sales'");
  }

  private static Designed design(Lab lab, List<String> queries) throws Exception {
    return designer(lab, 1, NO_LIMIT).design(queries, null, List.of("SALES"), null);
  }

  private static SqlDesigner designer(Lab lab, double fraction, long snapshotLimit)
      throws Exception {
    return new SqlDesigner(lab.drafts(), lab.parser(), lab.sampler(fraction), snapshotLimit);
  }
}
