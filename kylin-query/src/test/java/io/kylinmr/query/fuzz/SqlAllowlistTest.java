package io.kylinmr.query.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.sql.SqlAllowlist;
import io.kylinmr.query.sql.SqlText;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever a query may use is compared with DuckDB here, on values that are easy to get wrong. */
class SqlAllowlistTest {
  /** Compiling a query takes longer than running it, so each has several calls. */
  private static final int CALLS_PER_QUERY = 12;

  static final String ROWS =
      """
        create table v (id int, i int, j int, k int, p decimal(9,2), f double, s varchar, r varchar,
          d date, e date, t timestamp, u timestamp, b boolean);
        insert into v values
          (1, 15, 15, 1, 2.55, 2.5, 'a', 'a', '2024-01-31', '2024-02-29', '2024-01-31 03:15:30.125', '2024-02-29 03:15:30', true),
          (2, -15, 4, 2, -2.55, -2.5, 'a', '', '2024-02-29', '2023-02-28', '2024-02-29 00:00:00', '2023-02-28 23:59:59.999', false),
          (3, 0, -7, 0, 0.00, 0.0, '', 'b', '1969-12-31', '1970-01-01', '1969-12-31 23:59:59.999', '1970-01-01 00:00:00', null),
          (4, 1000000, 3, -1, 15.00, 0.25, 'a😀ba😀b', '😀', '2021-01-03', '2024-12-30', '1960-03-31 12:00:00', '2024-12-30 06:00:00', true),
          (5, 7, 1, -3, 0.05, -0.75, ' ab  Éa.c ', 'A', '2000-12-31', '2000-12-31', '2000-12-31 18:30:00', '2001-01-01 06:00:00.5', true),
          (6, 2, 9, 5, -15.49, 99.75, '😀', 'ab', '2024-03-31', '2024-02-29', '2024-03-31 10:00:00', '2024-01-31 10:00:01', false),
          (7, 3, null, 2, null, 1.5, 'abc', null, '1900-03-01', null, '2024-12-29 00:00:00', null, true),
          (8, null, 2, 3, 7.25, null, null, 'a', null, '2024-01-01', null, '2024-01-01 00:00:00', false),
          (9, 4, 4, null, 1.10, 3.0, 'a_b', 'a_', '2024-05-31', '2024-06-30', '2024-05-31 00:00:00', '2024-06-30 00:00:00', true),
          (10, 5, 6, 2, 3.30, 7.25, 'a\\b', 'b', '2023-01-01', '2022-12-25', '2023-01-01 00:00:01', '2023-01-01 00:00:00', false),
          (11, -1, -1, 0, 0.45, 0.5, 'b a.ab', 'a.', '2024-12-31', '2024-01-01', '2024-12-31 23:59:59', '2024-01-01 00:00:00', true),
          (12, null, null, null, null, null, null, null, null, null, null, null, null);
        """;

  private static Warehouse warehouse;

  @BeforeAll
  static void build(@TempDir Path folder) throws Exception {
    warehouse = new Warehouse(folder);
    warehouse.sql(ROWS);
    warehouse.define(
        "{'name': 'v', 'fact_table': 'v'}",
        """
        {'name': 'v', 'model': 'v', 'dimensions': ['id', 'i', 'j', 'k', 'p', 'f', 's', 'r', 'd', 'e', 't', 'u', 'b'],
         'aggregation_groups': [{'select_rule': {'joint_dims': [['id', 'i', 'j', 'k', 'p', 'f', 's', 'r', 'd', 'e', 't', 'u', 'b']]}}],
         'measures': ['COUNT(DISTINCT s)', 'STDDEV_SUM(f)', 'PERCENTILE_APPROX(f)']}
        """);
    warehouse.build("v");
  }

  @AfterAll
  static void close() throws Exception {
    warehouse.close();
  }

  static Stream<String> checks() {
    String now =
        LocalDateTime.now(ZoneOffset.UTC)
            .withNano(0)
            .format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT));
    List<Call> overWindows =
        Call.AGGREGATES.stream()
            .filter(
                call ->
                    call.ours().matches("\\w+\\([^()]*\\)")
                        && call.duckDb().matches("\\w+\\([^()]*\\)")
                        && !call.ours().matches(".*(DISTINCT|ORDER BY) .*"))
            .toList();
    return Stream.of(
            selects(Call.FUNCTIONS, "%s", "SELECT id, %s FROM v"),
            selects(Call.AGGREGATES, "%s", "SELECT e IS NULL, k > 2, %s FROM v GROUP BY 1, 2"),
            selects(Call.AGGREGATES, "%s", "SELECT %s FROM v WHERE id = 77"),
            selects(
                overWindows,
                "%s OVER w",
                "SELECT id, %s FROM v WINDOW w AS (ORDER BY id ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING)"),
            Call.lines("queries.txt").stream()
                .map(sql -> sql.replace("$now", now).replace("\\n", "\n")))
        .flatMap(some -> some);
  }

  private static Stream<String> selects(List<Call> calls, String item, String query) {
    List<String> items =
        calls.stream().map(call -> item.formatted(call.with(letter -> letter))).toList();
    return Lists.partition(items, Integer.getInteger("kylin.calls-per-query", CALLS_PER_QUERY))
        .stream()
        .map(some -> query.formatted(Spelling.list(some)));
  }

  @ParameterizedTest
  @MethodSource("checks")
  void agreesWithDuckDb(String sql) throws Exception {
    warehouse.assertSameAsDuckDb(run(Spelling.ours(sql)), Spelling.duckDb(sql), false);
  }

  @Test
  void everyWordThatIsAcceptedIsChecked() {
    Set<String> unchecked = new TreeSet<>(SqlAllowlist.ALL);
    checks()
        .map(sql -> SqlText.parse(Spelling.ours(sql), SqlText.dialect(Map.of())))
        .forEach(query -> SqlAllowlist.forEachWord(query, (word, node) -> unchecked.remove(word)));

    assertThat(unchecked).isEmpty();
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiterString = " : ",
      quoteCharacter = '`',
      textBlock =
          """
  cannot use JSON_VALUE : select json_value(s, '$.a') from v
  is written as in PERCENTILE_CONT(0.9) WITHIN GROUP : select percentile_cont(0.5) from v
  from 0 to 1 : select percentile_disc(k) within group (order by k) from v
  cannot use UNNEST : select * from unnest(array[1])
  cannot use SPACE : select {fn space(2)}
  cannot use OVERLAPS : select (d, e) overlaps (e, d) from v
  cannot use FLOOR with DECADE : select floor(t to decade) from v
  cannot use EXTRACT with FORTNIGHT : select extract(fortnight from t) from v
  needs a unit of time : select date_part('fortnight', t) from v
  cannot use the type UUID : select cast(s as uuid) from v
  cannot use CAST with FORMAT : select cast(d as varchar format 'YYYY') from v
  Column 'CURRENT_USER' not found : select current_user
  """)
  void whatIsNotCheckedIsRefused(String message, String sql) {
    assertThatThrownBy(() -> run(sql))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  private static QueryResult run(String sql) throws Exception {
    return warehouse.engine().execute(QueryRequest.of(Warehouse.PROJECT, sql));
  }
}
