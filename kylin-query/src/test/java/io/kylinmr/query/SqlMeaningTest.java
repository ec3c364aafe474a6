package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.query.api.QueryFailedException;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Forms to which Calcite gives another meaning than SQL does, with answers worked out by hand. */
class SqlMeaningTest {
  private static Shop shop;
  private static Path metadata;

  @BeforeAll
  static void build(@TempDir Path folder) throws Exception {
    metadata = folder;
    shop = Shop.ofCities(folder);
    shop.cube(
        "g",
        "ts timestamp, least int, text varchar",
        "('2024-01-01 03:15:30', -2147483648, '😀a😀a')",
        "",
        "'dimensions': ['TS', 'LEAST', 'TEXT'], 'measures': ['COUNT(*)']");
  }

  @AfterAll
  static void close() throws Exception {
    shop.close();
  }

  /** Each runs twice, since the second run finds its code compiled. */
  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiterString = " : ",
      quoteCharacter = '`',
      textBlock =
          """
          2 : SELECT ID FROM L WHERE NOT EXISTS (SELECT 1 FROM (SELECT DISTINCT DT FROM F WHERE SHOP = 2) D WHERE NOT EXISTS (SELECT 1 FROM F WHERE F.SHOP = L.ID AND F.DT = D.DT))
          1,9;2,4;3,4;4,0 : SELECT ID, (SELECT COUNT(*) FROM (SELECT DT FROM F WHERE SHOP = L.ID) A, (SELECT DT FROM F WHERE SHOP = L.ID) B) FROM L ORDER BY ID
          1,3;2,20;3,72;4,null : SELECT ID, (SELECT SUM(QTY) FROM F WHERE SHOP = L.ID) FROM L ORDER BY ID
          1,0;2,3;3,23;4,95 : SELECT ID, COALESCE((SELECT SUM(QTY) FROM F WHERE SHOP < L.ID), 0) FROM L ORDER BY ID
          22 : SELECT (SELECT SUM(F.SHOP) FROM L WHERE ID = 1) FROM F
          null : SELECT (SELECT SUM(F.SHOP) FROM L WHERE ID = 5) FROM F
          1;7;8;9;null : SELECT 10 - SHOP AS SHOP FROM F GROUP BY 10 - SHOP ORDER BY 10 - SHOP
          9 : SELECT 10 - SHOP AS SHOP FROM F GROUP BY 10 - SHOP HAVING 10 - SHOP > 8
          -1 : SELECT - ID AS ID FROM L QUALIFY ROW_NUMBER() OVER (ORDER BY ID) = 1
          4 : SELECT ID FROM L A JOIN L B USING (ID) ORDER BY - ID LIMIT 1
          -9;-3 : SELECT DISTINCT - SHOP AS SHOP FROM F ORDER BY SHOP LIMIT 2
          null,8;oslo,20;lima,32;bern,67 : SELECT CITY, SUM(QTY) AS QTY FROM F GROUP BY CITY ORDER BY SUM(QTY) LIMIT 4
          bern,67;lima,32 : SELECT CITY, SUM(QTY) AS QTY FROM F GROUP BY CITY HAVING SUM(QTY) > 0 AND QTY > 20 ORDER BY - QTY
          8 : SELECT COUNT(*) FROM F WHERE (CITY, SHOP) <> ('lima', 1)
          2 : SELECT COUNT(*) FROM F WHERE (DT, SHOP) = ('2023-12-31', 1)
          1 : SELECT ID FROM L WHERE ID IN ('1', 2.5, 3000000000)
          2;3;4 : SELECT ID FROM L WHERE ID NOT IN (2.5, '1') ORDER BY ID
          4 : SELECT SUM(QTY) FROM F WHERE DT IN ('2024-01-01', TIMESTAMP '2024-02-29 10:00:00')
          0.444 : SELECT ROUND(COVAR_POP(ID, LVL), 3) FROM L
          none : SELECT COALESCE(LISTAGG(COALESCE(CITY, '-'), ','), 'none') FROM F WHERE SHOP = 77
          3:00:00 : SELECT FLOOR((TS - TIMESTAMP '2024-01-01 00:00:00') HOUR TO SECOND) FROM G
          -1 02:03:04.5,1-2 : SELECT INTERVAL '-1 2:03:04.5' DAY TO SECOND, INTERVAL '1-2' YEAR TO MONTH
          1;1;1;1;1 : SELECT CASE WHEN SHOP = 79 THEN 1 / 0 ELSE 1 END FROM F GROUP BY SHOP
          1 : SELECT DISTINCT CASE WHEN SHOP = 79 THEN CAST('x' AS INT) + 2147483647 * 2 ELSE 1 END FROM F
          4,4,2 : SELECT POSITION('a' IN TEXT FROM 3), INSTR(TEXT, 'a', 3), INSTR(TEXT, 'a', -2) FROM G
          10;9;7;4 : SELECT SUM(ID) OVER (ORDER BY ID ROWS BETWEEN CURRENT ROW AND 2147483647 FOLLOWING) FROM L ORDER BY ID
          1;3;6;10 : SELECT SUM(ID) OVER W FROM L WINDOW W AS (ORDER BY ID ROWS 9999999999 PRECEDING) ORDER BY ID
          null;null;1;2 : SELECT LAG(ID, CAST(2 AS BIGINT)) OVER (ORDER BY ID) FROM L ORDER BY ID
          15.0,2024-02-29 : SELECT CAST(SHOP || '.5e1' AS DOUBLE), DT + INTERVAL '2' MONTH FROM F WHERE SHOP = 1 AND CITY = 'bern' LIMIT 1
          1;2;3;4 : SELECT ID FROM L ORDER BY ID LIMIT 4294967297
          3;4 : SELECT ID FROM L ORDER BY ID LIMIT 9223372036854775807 OFFSET 2
          4 : SELECT COUNT(*) FROM (SELECT ID FROM L LIMIT 4294967296) T
          0 : SELECT COUNT(*) FROM (SELECT ID FROM L LIMIT 2 OFFSET 4294967297) T
          """)
  void theAnswerIsSqls(String answer, String sql) throws Exception {
    assertThat(List.of(shop.answer(sql), shop.answer(sql))).containsOnly(answer);
  }

  @Test
  void queriesThatDifferOnlyInAnIntervalsUnitShareNoCode() throws Exception {
    String sql = "SELECT (TS - TIMESTAMP '2022-12-01 00:00:00') %s FROM G";

    assertThat(shop.answer(sql.formatted("YEAR TO MONTH"))).isEqualTo("1-1");
    assertThat(shop.answer(sql.formatted("DAY(3) TO SECOND"))).isEqualTo("396 03:15:30");
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiterString = " : ",
      quoteCharacter = '`',
      textBlock =
          """
          by zero : SELECT CASE WHEN SHOP = 9 THEN 1 / 0 ELSE 1 END FROM F GROUP BY SHOP
          overflow : SELECT "LEAST" / -1 FROM G
          overflow : SELECT ("LEAST" * 4294967296) / -1 FROM G
          overflow : SELECT DT + INTERVAL '99999999' YEAR(9) FROM F
          overflow : SELECT TIMESTAMPADD(MONTH, SHOP * 200000000, DT) FROM F
          "1d" : SELECT CAST(SHOP || 'd' AS DOUBLE) FROM F WHERE SHOP = 1
          "2f" : SELECT CAST('2f' AS DOUBLE)
          out of range : SELECT ABS("LEAST") FROM G
          text that is no number : SELECT CAST(CITY AS DECIMAL(5, 2)) FROM F WHERE SHOP = 1 AND CITY < 'b'
          'NOPE' not found : SELECT CITY FROM F GROUP BY CITY HAVING COUNT(*) > (SELECT MAX(NOPE) FROM L)
          'LVL' is not being grouped : SELECT CITY FROM F GROUP BY CITY HAVING COUNT(*) IN (SELECT LVL FROM L GROUP BY ID)
          cannot use EXCLUDE : SELECT SUM(ID) OVER (ORDER BY LVL ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING EXCLUDE GROUP) FROM L
          cannot use ASOF JOIN : SELECT 1 FROM L A ASOF JOIN L B MATCH_CONDITION A.ID > B.ID ON A.LVL = B.LVL
          Invalid DATE : SELECT CAST(TEXT AS DATE) FROM G
          Invalid escape : SELECT TEXT LIKE 'a!' ESCAPE '!' FROM G
          has several rows : SELECT (SELECT ID FROM L WHERE LVL = F.SHOP) FROM F
          neither a key of GROUP BY : SELECT CITY, (SELECT COUNT(*) FROM L WHERE ID = F.SHOP) FROM F GROUP BY CITY
          Move it out of the subquery : SELECT (SELECT SUM(F.SHOP) + ID FROM L GROUP BY ID LIMIT 1) FROM F
          only one of its sides : SELECT 1 FROM L A LEFT JOIN L B ON EXISTS (SELECT 1 FROM L WHERE ID = A.ID AND LVL = B.LVL)
          Rename the alias : SELECT - ID AS ID FROM L A JOIN L B USING (ID) ORDER BY ID + 1
          a row of 2 values is compared with one of 3 : SELECT (ID, LVL) = (1, 2, 3) FROM L
          Name its values one by one : SELECT (ID, LVL) IS NULL FROM L
          """)
  void aMistakeIsTheUsersOnEveryRun(String message, String sql) {
    for (int run = 0; run < 2; run++) {
      assertThatThrownBy(() -> shop.run(sql))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining(message);
    }
  }

  @Test
  void subqueriesThatWouldMakeAVastPlanAreRefused() {
    String sql = "SELECT ID FROM L";
    for (int level = 0; level < 30; level++) {
      sql = "SELECT (SELECT MAX(ID) FROM L WHERE ID < T.ID) AS ID FROM (%s) T".formatted(sql);
    }
    String nested = sql;

    assertThatThrownBy(() -> shop.run(nested)).isInstanceOf(QueryLimitException.class);
  }

  @Test
  void aQuerySeesOneVersionOfTheCatalog() throws Exception {
    MetadataStore store = new FileMetadataStore(metadata);
    List<Object> keysRead = new ArrayList<>();
    MetadataStore watched =
        Reflection.newProxy(
            MetadataStore.class,
            (proxy, method, arguments) -> {
              if (method.getName().equals("get")) {
                keysRead.add(arguments[0]);
              }
              return method.invoke(store, arguments);
            });
    Warehouse warehouse = shop.warehouse;

    try (QueryEngine engine =
        new QueryEngine(
            warehouse.catalog().in(watched),
            warehouse.cubes(),
            warehouse::files,
            warehouse.reader(),
            (sql, rows) -> List.of(),
            Settings.DEFAULTS)) {
      engine.execute(QueryRequest.of(Warehouse.PROJECT, "SELECT COUNT(*) FROM F"));
    }

    assertThat(keysRead).containsExactly("catalog");
  }

  @Test
  void aFaultOfOursIsNoMistakeOfTheUsers() throws Exception {
    QueryEngine engine =
        shop.engine(
            Map.of(QuerySettings.PUSH_DOWN.key(), "true"),
            (sql, rows) -> {
              throw new IllegalArgumentException("a fault");
            });

    assertThatThrownBy(
            () -> engine.execute(QueryRequest.of(Warehouse.PROJECT, "SELECT MAX(QTY) FROM F")))
        .isInstanceOf(QueryFailedException.class)
        .hasRootCauseMessage("a fault");
  }
}
