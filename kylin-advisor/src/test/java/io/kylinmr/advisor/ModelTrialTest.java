package io.kylinmr.advisor;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.advisor.trial.KeyGuesser;
import io.kylinmr.advisor.trial.ModelTrial;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.query.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ModelTrialTest {
  private static final String TABLES =
      """
      create table f as select i::int id, 1 + pick(i, 'q', 24) qty, (1 + i % 24)::int store_id, (i % 10)::int l_partkey,
        'c' || i % 7 who, (2000 + i % 3)::int yr, (i % 4)::int season, (100 + i % 5)::int buyer_id,
        (100 + i % 4)::int seller_id from range(1, 2401) t(i);
      create table stores as select i::int id, (i % 3)::int region_id from range(1, 25) t(i);
      create table regions as select i::int id, 'r' || i title from range(2) t(i);
      create table p as select (i + 500)::int id, i::int p_partkey from range(10) t(i);
      create table clients as select (i + 9000)::int id, 'c' || i login from range(7) t(i);
      create table terms as select (2000 + i // 4)::int yr, (i % 4)::int season from range(12) t(i);
      create table accounts as select (100 + i)::int id from range(5) t(i);
      create table strangers as select (2399 + i)::int id from range(50) t(i)
      """;
  private static final String STORES = join("STORES", "inner", "F.STORE_ID", "ID");

  private Lab lab;

  @BeforeAll
  void fill(@TempDir Path folder) throws Exception {
    lab = new Lab(folder, TABLES, "{'name': 'm', 'fact_table': 'F'}");
  }

  @AfterAll
  void close() throws Exception {
    lab.close();
  }

  @ParameterizedTest
  @CsvSource({
    "STORES, F.STORE_ID = ID",
    "P, F.L_PARTKEY = P_PARTKEY",
    "CLIENTS, F.WHO = LOGIN",
    "TERMS, F.YR = YR and F.SEASON = SEASON",
    "ACCOUNTS, F.BUYER_ID = ID",
    "STRANGERS, ''"
  })
  void theKeyIsGuessedByNamesAndData(String table, String key) throws Exception {
    assertThat(guess(model(""), table)).isEqualTo(key);
  }

  @Test
  void aTableMayHangFromALookupOrPlayASecondRole() throws Exception {
    assertThat(guess(model(STORES), "REGIONS")).isEqualTo("STORES.REGION_ID = ID");
    assertThat(guess(model(join("ACCOUNTS", "inner", "F.BUYER_ID", "ID")), "ACCOUNTS"))
        .isEqualTo("F.SELLER_ID = ID");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          STORES | inner | F.STORE_ID | ID | FINE  | All 2,400 rows find a match in STORES.
          STORES | inner | F.ID       | ID | DOUBT | 24 of 2,400 rows (1%) find a match in STORES. The inner join drops
          STORES | left  | F.SEASON   | ID | FINE  | 1,800 of 2,400 rows (75%) find a match in STORES. The others get NULLs.
          STORES | left  | F.YR       | ID | FAULT | None of the 2,400 rows
          TERMS  | inner | F.YR       | YR | FAULT | Several rows of DEFAULT.TERMS have the same YR, such as (2000)
          """)
  void aJoinsMatchesAreCounted(
      String table,
      String type,
      String foreign,
      String key,
      ModelTrial.Verdict verdict,
      String text)
      throws Exception {
    List<ModelTrial.Finding> found =
        new ModelTrial(model(join(table, type, foreign, key)), lab.sampler(1)).run();
    assertThat(found).extracting(ModelTrial.Finding::verdict).containsExactly(verdict);
    assertThat(found.get(0).message()).startsWith(text);
  }

  @Test
  void aSnowflakesJoinIsTriedOnTheRowsThatReachIt() throws Exception {
    String joins =
        join("STORES", "left", "F.ID", "ID")
            + ","
            + join("REGIONS", "left", "STORES.REGION_ID", "ID");
    assertThat(new ModelTrial(model(joins), lab.sampler(1)).run().get(1).message())
        .startsWith("16 of 24 rows (66.6%)");
  }

  @Test
  void aRepeatThatTheSampleMissesIsFoundInTheWholeTable() throws Exception {
    Model model = model(join("TERMS", "inner", "F.YR", "YR"));
    assertThat(new ModelTrial(model, lab.sampler(0.000001)).run())
        .extracting(ModelTrial.Finding::verdict)
        .containsExactly(ModelTrial.Verdict.FAULT);
  }

  private static String join(String table, String type, String foreign, String key) {
    return "{'table': '%s', 'join': {'type': '%s', 'foreign_key': ['%s'], 'primary_key': ['%s']}}"
        .formatted(table, type, foreign, key);
  }

  private Model model(String joins) throws IOException {
    String json = "{'name': 'm', 'fact_table': 'F', 'lookups': [" + joins + "]}";
    return lab.drafts().model(Lab.json(json).toString());
  }

  private String guess(Model model, String name) throws Exception {
    Table table =
        lab.warehouse.catalog().table(Warehouse.PROJECT, TableName.parse(name)).orElseThrow();
    return new KeyGuesser(model, table, lab.sampler(1))
        .guess().stream()
            .map(pair -> pair.foreign() + " = " + pair.primary())
            .collect(joining(" and "));
  }
}
