package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.kylinmr.catalog.Audience;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a reader's SQL can reach of a model that lists its columns. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PublishedColumnsTest {
  private static final String MODEL =
      """
      {'name': 'm', 'fact_table': 'DEFAULT.F', 'lookups': [
        {'table': 'DEFAULT.L', 'join': {'type': 'left', 'primary_key': ['L.ID'], 'foreign_key': ['K']}}] %s}
      """;
  private static final String LISTS = ", 'dimensions': [{'table': 'L', 'columns': ['TIER']}]";
  private static final String CUBE =
      "{'name': 'c', 'model_name': 'm', 'dimensions': ['K' %s, {'table': 'L', 'derived': ['CITY']}], 'measures': ['SUM(N)']}";

  private Shop shop;

  @BeforeAll
  void build(@TempDir Path folder) throws Exception {
    shop = stocked(folder, LISTS, "");
  }

  @AfterAll
  void close() throws Exception {
    shop.close();
  }

  private static Shop stocked(Path folder, String lists, String dimensions) throws Exception {
    Shop made = new Shop(folder);
    made.warehouse.sql(
        """
        create table f (cost int, k int, n int); insert into f values (7, 1, 10), (7, 2, 20);
        create table l (salary int, id int, tier varchar, city varchar);
        insert into l values (9000, 1, 'gold', 'bern'), (8000, 2, 'iron', 'oslo');
        create table payroll as select 1 id
        """);
    made.warehouse.define(MODEL.formatted(lists), CUBE.formatted(dimensions));
    made.warehouse.build("c");
    return made;
  }

  private static QueryRequest asReader(String sql) {
    return QueryRequest.of(Warehouse.PROJECT, Audience.READERS, sql);
  }

  @Test
  void aStarStandsForTheColumnsThatEachCallerSeesWhoeverAskedBefore() throws Exception {
    String sql = "select * from l where id = 1";
    for (int round = 0; round < 2; round++) {
      assertThat(shop.answer(sql)).isEqualTo("9000,1,gold,bern");
      assertThat(shop.run(asReader(sql)).rows()).containsExactly(List.of("1", "gold", "bern"));
    }
    assertThat(shop.warehouse.engine().describe(asReader("select * from f, l"), Duration.ZERO))
        .extracting(QueryResult.ResultColumn::label)
        .containsExactly("K", "N", "ID", "TIER", "CITY");
  }

  @Test
  void listedAndDerivedColumnsAreJoinedAsEver() throws Exception {
    String sql = "select tier, city, sum(n) from f left join l on k = id group by tier, city";

    shop.warehouse.assertSameAsDuckDb(shop.run(asReader(sql)), sql, false);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select salary from l",
        "select \"salary\" from l",
        "select l.salary from l",
        "select id from l order by salary",
        "select sum(n) from f join l on k = id where salary > 8500",
        "select id from l where exists (select 1 from f where n < salary)",
        "select 1 from l a join l b using (salary)",
        "explain plan for select max(salary) from l",
        "select salary from l limit 0",
        "select * from payroll",
        "select * from \"payroll\"",
        "select * from \"DEFAULT\".payroll"
      })
  void whatIsHiddenIsRefusedAsIfItDidNotExist(String sql) {
    Throwable hidden = catchThrowable(() -> shop.run(asReader(sql)));
    Throwable absent = catchThrowable(() -> shop.run(asReader(renamed(sql))));

    assertThat(hidden).isInstanceOf(InvalidInputException.class).hasSameClassAs(absent);
    assertThat(absent).hasMessage(renamed(hidden.getMessage()));
  }

  private static String renamed(String text) {
    return text.replace("salary", "qwerty")
        .replace("SALARY", "QWERTY")
        .replace("payroll", "nowhere")
        .replace("PAYROLL", "NOWHERE");
  }

  @ParameterizedTest
  @ValueSource(strings = {"select salari from l", "select * from payrol", "select * from f"})
  void noRefusalNamesWhatIsHidden(String sql) {
    assertThatThrownBy(() -> shop.run(asReader(sql)))
        .isInstanceOf(InvalidInputException.class)
        .message()
        .doesNotContain("SALARY", "PAYROLL", "COST");
  }

  @Test
  void hivesFailuresDoNotQuoteHiddenColumnsToAReader() {
    QueryEngine engine =
        shop.engine(
            Map.of(QuerySettings.PUSH_DOWN.key(), "true"),
            (sql, rows) -> {
              throw new InvalidInputException("Hive's job failed on {\"cost\":7,\"k\":1}");
            });
    String sql = "select max(n) from f";

    assertThatThrownBy(() -> engine.execute(QueryRequest.of(Warehouse.PROJECT, sql)))
        .hasMessageContaining("cost");
    assertThatThrownBy(() -> engine.execute(asReader(sql)))
        .hasMessageContaining("not published")
        .hasMessageNotContaining("cost");
  }

  @Test
  void noSuggestionNamesWhatIsHidden() {
    for (String sql :
        List.of("select salry from l", "select * from payrol", "select \"cost\" from f")) {
      assertThatThrownBy(() -> shop.run(sql)).hasMessageContaining("id you mean");
      assertThatThrownBy(() -> shop.run(asReader(sql)))
          .hasMessageContaining("not found")
          .hasMessageNotContaining("id you mean");
    }
  }

  @Test
  void aTableWithNoPublishedColumnIsHidden(@TempDir Path folder) throws Exception {
    try (Shop other = stocked(folder, LISTS, "")) {
      other.warehouse.define(
          "{'name': 'p', 'fact_table': 'DEFAULT.PAYROLL', 'dimensions': [{'table': 'PAYROLL', 'columns': []}]}");

      assertThatThrownBy(() -> other.run(asReader("select count(*) from payroll")))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("not found");
    }
  }

  @Test
  void aReaderCanStateTheModelsFilter(@TempDir Path folder) throws Exception {
    try (Shop filtered = stocked(folder, LISTS + ", 'filter_condition': 'COST > 5'", "")) {
      assertThat(filtered.run(asReader("select sum(n) from f where cost > 5")).rows())
          .containsExactly(List.of("30"));
    }
  }

  @Test
  void aListHidesColumnsAtOnceAndOutdatesNoSegment(@TempDir Path folder) throws Exception {
    try (Shop open = stocked(folder, "", ", 'COST'")) {
      Warehouse warehouse = open.warehouse;
      assertThat(open.run(asReader("select max(salary) from l")).rows())
          .containsExactly(List.of("9000"));

      warehouse.define(MODEL.formatted(LISTS));
      assertThatThrownBy(() -> open.run(asReader("select max(salary) from l")))
          .hasMessageContaining("SALARY");
      assertThat(SegmentFiles.fingerprint(warehouse.catalog().cube("c").definition()))
          .isEqualTo(warehouse.cubes().get("c").readySegments().get(0).contents().definition());

      // The segment still holds this one.
      warehouse.define(CUBE.formatted(""));
      assertThatThrownBy(() -> open.run(asReader("select cost from f")))
          .hasMessageContaining("not found");
      assertThat(open.run(asReader("explain plan for select sum(n) from f")).rows().toString())
          .doesNotContain("COST");
    }
  }
}
