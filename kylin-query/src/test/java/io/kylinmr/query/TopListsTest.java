package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** TOP_N lists that have lost keys. The oracle is DuckDB's group-by over the rows. */
class TopListsTest {
  private static final String TOP =
      "select k, sum(n) from f group by k order by sum(n) desc limit 1";
  private static final String TOP_ONE = list("TOP", 1);

  /** Each day has 60 keys of its own above key 7, which wins overall. */
  private static final String HIDDEN_WINNER =
      """
      select date '2024-01-01' + d::int dt, 'a' c, (case when i = 60 then 7 else 1000 * d + 1000 + i end)::int k,
        (case when i = 60 then 99 else 100 + i end)::int n from range(3) a(d), range(61) b(i)""";

  private Shop shop;
  private Warehouse warehouse;

  @BeforeEach
  void open(@TempDir Path folder) throws Exception {
    shop = new Shop(folder);
    warehouse = shop.warehouse;
  }

  @AfterEach
  void close() throws SQLException {
    shop.close();
  }

  private static String list(String name, int size) {
    return "{'name': '%s', 'function': 'TOP_N(N, K)', 'returntype': 'topn(%d)'}"
        .formatted(name, size);
  }

  private void load(String select) throws SQLException {
    warehouse.sql("create table f as " + select);
  }

  /** With a segment for each of the first days of 2024. */
  private void build(String name, int days, String measures, String fields) throws Exception {
    warehouse.define(
        "{'name': 'm', 'fact_table': 'DEFAULT.F', 'partition_desc': {'partition_date_column': 'DT'}}",
        """
        {'name': '%s', 'model_name': 'm', 'partition_date_start': '2024-01-01',
         'dimensions': ['DT', 'C'], 'measures': [%s] %s}"""
            .formatted(name, measures, fields));
    for (int day = 1; day <= days; day++) {
      warehouse.build(name, day(day), day(day + 1), Warehouse.layout(2, 2));
    }
  }

  private static String day(int day) {
    return "2024-01-0" + day;
  }

  @Test
  void aWinnerThatEveryListLostIsNeverPassedOver() throws Exception {
    load(HIDDEN_WINNER);
    build("c", 3, TOP_ONE, "");

    for (int merges = 0; merges < 2; merges++) {
      assertThatThrownBy(() -> shop.run(TOP))
          .isInstanceOf(UnanswerableException.class)
          .hasMessageContainingAll(
              "TOP of cube c", "topn(1)", "F.K a dimension", QuerySettings.APPROXIMATE_TOP_N.key());
      assertThat(shop.answer(TOP.replace("group", "where dt = date '2024-01-02' group")))
          .isEqualTo("2059,159");
      if (merges == 0) {
        warehouse.merge("c", day(1), day(4));
      }
    }
  }

  @Test
  void aLongerListAnswersInstead() throws Exception {
    load(HIDDEN_WINNER);
    build("c", 3, TOP_ONE + ", " + list("LONGER", 2), "");

    assertThat(shop.answer(TOP)).isEqualTo("7,297");
  }

  @Test
  void anotherCubeOrHiveAnswersInstead() throws Exception {
    load(HIDDEN_WINNER);
    build("a", 3, TOP_ONE, "");
    QueryEngine pushing =
        shop.engine(
            Map.of(QuerySettings.PUSH_DOWN.key(), "true"),
            (sql, rows) -> List.of(List.of("0", "0")));
    assertThat(pushing.execute(QueryRequest.of(Warehouse.PROJECT, TOP)).pushedDown()).isTrue();

    build("b", 3, list("TOP", 2), "");
    assertThat(shop.answer(TOP)).isEqualTo("7,297");
  }

  @Test
  void aCubeMayAcceptApproximateListsAndThenMarksOnlyThose() throws Exception {
    load(HIDDEN_WINNER);
    build(
        "c",
        3,
        TOP_ONE,
        ", 'override_kylin_properties': {'%s': 'true'}"
            .formatted(QuerySettings.APPROXIMATE_TOP_N.key()));

    assertThat(shop.run(TOP).columns()).allMatch(QueryResult.ResultColumn::approximate);
    assertThat(shop.run(TOP.replace("group", "where dt = date '2024-01-02' group")).approximate())
        .isFalse();
  }

  @Test
  void aLostNullWouldComeFirst() throws Exception {
    load("select date '2024-01-01' dt, 'a' c, i::int k, nullif(i, 0)::int n from range(60) t(i)");
    build("c", 1, TOP_ONE, "");

    assertThatThrownBy(() -> shop.run(TOP)).hasMessageContaining("NULLS LAST");
    assertThat(shop.answer(TOP.replace("desc", "desc nulls last"))).isEqualTo("59,59");
  }

  @Test
  void aLeaderIsNotSureOfItsSumWhereOneListMayHaveLostItsLosses() throws Exception {
    load(
        """
        select date '2024-01-01' + d::int dt, 'a' c, i::int k,
          (case when i > 0 then 1 when d = 0 then 9000 else -8999 end)::int n from range(2) a(d), range(60) b(i)""");
    build("c", 2, TOP_ONE, "");

    assertThatThrownBy(() -> shop.run(TOP)).hasMessageContaining("does not prove");
  }

  /**
   * Keys 0 to 3 stand out in every cell of {@code clear} data. Elsewhere the leaders stand out by
   * chance, and only in some cells.
   */
  @ParameterizedTest(name = "{0} values of type {1}")
  @CsvSource({
    "clear, 'decimal(12,3)'",
    "skewed, bigint",
    "signed, double",
    "negative, int",
    "sparse, 'decimal(12,3)'"
  })
  void everyAnswerIsExactOrARefusal(String shape, String type) throws Exception {
    long seed = Long.getLong("seed", 1);
    warehouse.sql("create table f (dt date, c varchar, k int, n %s)".formatted(type));
    warehouse.sql("insert into f values " + rows(shape, type, new Random(seed)));
    build("c", 4, list("TOP", 2), "");

    int answered = 0;
    int asked = 0;
    for (String merge : List.of("", "1 3", "1 5")) {
      if (!merge.isEmpty()) {
        warehouse.merge("c", day(merge.charAt(0) - '0'), day(merge.charAt(2) - '0'));
      }
      for (String sql : queries()) {
        asked++;
        try {
          QueryResult result = shop.run(sql);
          assertThat(result.approximate()).isFalse();
          warehouse.assertSameAsDuckDb(result, sql, true);
          answered++;
        } catch (UnanswerableException e) {
          assertThat(e).hasMessageContaining("does not prove");
        }
      }
    }

    assertThat(answered).as("seed %d", seed).isGreaterThan(shape.equals("clear") ? asked - 1 : 0);
  }

  private static String rows(String shape, String type, Random random) {
    List<String> rows = new ArrayList<>();
    for (int day = 1; day <= 4; day++) {
      for (String channel : List.of("a", "b", "c")) {
        int keys = channel.equals("c") ? 40 + random.nextInt(200) : 300;
        for (int key = 0; key < keys; key++) {
          if (random.nextInt(4) > 0 || (shape.equals("clear") && key < 4)) {
            Integer value = values(shape, random).apply(key);
            String scale = type.startsWith("d") ? " / 8.0" : "";
            rows.add("('%s', '%s', %d, %d%s)".formatted(day(day), channel, key, value, scale));
          }
        }
      }
    }
    return String.join(",", rows);
  }

  private static IntFunction<Integer> values(String shape, Random random) {
    return switch (shape) {
      case "clear" -> key -> random.nextInt(-50, 100) + (key < 4 ? 5000 * (key + 1) : 0);
      case "skewed" -> key -> random.nextInt(100) + random.nextInt(2) * 3000 / (key + 1);
      case "signed" -> key -> random.nextInt(-100, 100) + random.nextInt(-500, 3000) / (key + 1);
      case "negative" -> key -> -random.nextInt(1, 10 + 3 * key);
      default -> key -> random.nextInt(3) == 0 ? null : 10_000 / (key + 1) + random.nextInt(99);
    };
  }

  private static List<String> queries() {
    List<String> queries = new ArrayList<>();
    for (String where :
        List.of(
            "true",
            "dt = date '2024-01-02' and c = 'a'",
            "dt > date '2024-01-01' and c <> 'b'",
            "dt = date '2024-01-03' or c = 'c'")) {
      for (String keys : List.of("k", "c, k", "k, dt, c", "k, c = 'a'")) {
        for (String end : List.of("nulls first, %s limit 2", "nulls last, %s limit 1 offset 1")) {
          queries.add(
              "select %s, sum(n) from f where %s group by %s order by sum(n) desc %s"
                  .formatted(keys, where, keys, end.formatted(keys)));
        }
      }
    }
    return queries;
  }
}
