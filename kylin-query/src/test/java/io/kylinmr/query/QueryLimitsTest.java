package io.kylinmr.query;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class QueryLimitsTest {
  /** Trillions of pairs, none of which matches. */
  private static final String ENDLESS =
      "select count(*) from sales a, sales b, sales c, sales d where a.shop * b.shop * c.shop * d.shop < 0";

  private static Shop shop;

  @BeforeAll
  static void stock(@TempDir Path folder) throws Exception {
    shop = Shop.stocked(folder);
  }

  @AfterAll
  static void close() throws Exception {
    shop.close();
  }

  private static QueryResult run(Setting<?> setting, String value, String sql) throws Exception {
    return shop.engine(Map.of(setting.key(), value), (text, rows) -> List.of())
        .execute(QueryRequest.of(Warehouse.PROJECT, sql));
  }

  @Test
  void eachLimitRefusesByNameInsteadOfCuttingTheAnswer() throws Exception {
    String sql = "select distinct shop from sales";

    assertThat(run(QuerySettings.MAX_RETURN_ROWS, "50", sql).rows()).hasSize(50);
    assertThatThrownBy(() -> run(QuerySettings.MAX_RETURN_ROWS, "49", sql))
        .isInstanceOf(QueryLimitException.class)
        .hasMessageContaining("kylin.query.max-return-rows");
    assertThatThrownBy(() -> run(QuerySettings.MAX_SCAN_BYTES, "10", sql))
        .isInstanceOf(QueryLimitException.class)
        .hasMessageContaining("kylin.query.max-scan-bytes");
    assertThatThrownBy(() -> run(QuerySettings.TIMEOUT_SECONDS, "1", ENDLESS))
        .isInstanceOf(QueryLimitException.class)
        .hasMessageContaining("kylin.query.timeout-seconds");
  }

  @Test
  void anInterruptStopsAQuery() throws Exception {
    FutureTask<QueryResult> query = new FutureTask<>(() -> shop.run(ENDLESS));
    Thread thread = new Thread(query);
    thread.start();
    while (Stream.of(thread.getStackTrace())
            .noneMatch(frame -> frame.getClassName().endsWith("HashJoin"))
        && thread.isAlive()) {
      Thread.sleep(10);
    }

    thread.interrupt();

    assertThatThrownBy(query::get).hasCauseInstanceOf(InterruptedException.class);
  }

  private static String each(int count, String separator, IntFunction<Object> term) {
    return IntStream.range(0, count)
        .mapToObj(term)
        .map(String::valueOf)
        .collect(joining(separator));
  }

  /** Conditions that become lookups in a set. CHANNEL has NULLs, and 0.50 equals 0.5. */
  static Stream<String> longLists() {
    String evens = each(30, ", ", i -> 2 * i);
    String texts = "'web', '', " + each(30, ", ", i -> "'c" + i + "'");
    return Stream.of(
        "shop in (" + evens + ")",
        "shop not in (" + evens + ")",
        "shop in (null, " + evens + ")",
        "shop not in (null, " + evens + ")",
        "shop * 0.50 in (0.5, 3000000000, " + evens + ")",
        "nullif(shop, 4) + 1 in (" + evens + ") or channel = 'web'",
        "lower(channel) in (" + texts + ")",
        "channel not in (" + texts + ") and shop > 3",
        "sold in ("
            + each(20, ", ", i -> "date '" + LocalDate.of(2024, 1, 2).plusDays(2L * i) + "'")
            + ")",
        each(100, " or ", i -> "(shop = " + i % 30 + " and channel = 'web')"),
        "not (" + each(30, " or ", i -> "(" + i + " = shop and channel = 'web')") + ")",
        each(100, " and ", i -> "shop <> " + 3 * i) + " and channel <> 'web'",
        "case "
            + each(40, " ", i -> "when shop = " + i % 30 + " then 'g" + i % 7 + "'")
            + " when shop > 45 then channel end in ('g3', 'web')",
        "case "
            + each(
                20, " ", i -> "when nullif(shop, 2) in (" + i + ", " + 2 * i + ") then " + i + ".5")
            + " else 7 end > 6");
  }

  @ParameterizedTest(name = "list {index}")
  @MethodSource("longLists")
  void aLongListMeansWhatItsComparisonsDo(String condition) throws Exception {
    for (String shape :
        List.of(
            "select count(*), sum(qty) from sales where %s",
            "select c, count(*) from (select %s as c from sales) group by c")) {
      String sql = shape.formatted(condition);
      shop.warehouse.assertSameAsDuckDb(shop.run(sql), sql, false);
    }
  }

  /** The code for each is too large for one Java method. */
  static Stream<String> largeExpressions() {
    return Stream.of(
        "case %s when channel like 'w%%' then 'web' end"
            .formatted(
                each(
                    490,
                    " ",
                    "when upper(channel) || shop like '%%B%d' then channel || 'x%1$d'"::formatted)),
        each(550, " or ", i -> "(channel || shop like 'web%d')".formatted(3 * (549 - i))),
        "case %s when shop in (%s) then sold end"
            .formatted(
                each(
                    400,
                    " ",
                    i ->
                        "when channel || shop = 'web%d' then cast(sold + interval '%d' day as date)"
                            .formatted(399 - i, i % 90)),
                each(20, ", ", i -> 2 * i)),
        each(300, " + ", "case when channel || shop = 'web%d' then shop else 1 end"::formatted));
  }

  @ParameterizedTest(name = "expression {index}")
  @MethodSource("largeExpressions")
  void anExpressionWithinTheLimitsIsAnswered(String expression) throws Exception {
    // Above a ROLLUP, it is part of the code for a whole plan.
    for (String keys : List.of("channel, shop, sold", "channel, shop, rollup(sold)")) {
      String sql =
          "select %s, n from (select channel, shop, sold, count(*) n from sales group by %s)"
              .formatted(expression, keys);
      shop.warehouse.assertSameAsDuckDb(shop.run(sql), sql, false);
    }
  }

  @Test
  void aJoinsConditionMayBeLargeToo() throws Exception {
    String sql =
        "with v as (select distinct channel c, shop s from sales) select * from v a full join v b on a.s = b.s and case %s end = 'web1'"
            .formatted(each(490, " ", "when a.c || b.s like '%%b%d' then b.c || '1'"::formatted));
    shop.warehouse.assertSameAsDuckDb(shop.run(sql), sql, false);
  }

  @Test
  void listsAndChainsOfThousandsAreAnswered() throws Exception {
    String evens = each(10_000, ",", i -> 2 * i);
    for (String condition :
        List.of(
            "shop in (" + evens + ")",
            "shop + 1 not in (" + evens + ")",
            each(3000, " or ", i -> "shop = " + 2 * i),
            "case " + each(2000, " ", i -> "when shop = " + i + " then " + i % 2) + " end = 0",
            "(".repeat(490) + "shop = 0" + each(490, "", i -> " or shop = " + 2 * i + ")"))) {
      assertThat(shop.answer("select count(*) from sales where " + condition)).isEqualTo("1000");
    }
  }
}
