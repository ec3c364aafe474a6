package io.kylinmr.query;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.api.RowSink;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever a query does, it looks at the clock and counts its memory. */
class HeavyQueriesTest {
  private static final String NUMBERS = "(select i from numbers)";

  /** 90,000 different numbers, which no scan can have counted. The LIMIT keeps them one input. */
  private static final String MANY =
      "(select a.i * 300 + b.i n from numbers a, numbers b limit 90000)";

  private static Shop shop;
  private static QueryEngine small;

  @BeforeAll
  static void stock(@TempDir Path folder) throws Exception {
    shop = new Shop(folder);
    String rows = IntStream.range(0, 300).mapToObj("(%d, 'a')"::formatted).collect(joining(","));
    shop.cube(
        "numbers",
        "i int, t varchar",
        rows,
        "",
        "'dimensions': ['I', 'T'], 'measures': ['MAX(I)']");
    small = shop.engine(Map.of(QuerySettings.MEMORY_MB.key(), "3"), (sql, most) -> List.of());
  }

  @AfterAll
  static void close() throws Exception {
    shop.close();
  }

  /** Ten to some power of the letter a, from an expression that is one. */
  private static String letters(String one, int power) {
    return "replace(".repeat(power) + one + ", 'a', 'aaaaaaaaaa')".repeat(power);
  }

  private static QueryRequest request(String sql) {
    return QueryRequest.of(Warehouse.PROJECT, sql);
  }

  /** Each reads too few rows to run out of looks, so the work named must take them. */
  static Stream<String> slowWork() {
    Stream<String> tests =
        Stream.of("t", "'a'")
            .flatMap(
                one ->
                    Stream.of(
                            "%s like '%%' || %s || 'b'",
                            "%1$s similar to '(a|aa)*(a|aa)*b'",
                            "position(concat(%2$s, 'b') in %1$s) = 1",
                            "instr(%s, %s || 'b', -1) = 1",
                            "replace(%s, %s || 'b', '') = ''",
                            "split_part(%s, %s || 'b', 1) = ''")
                        .map(
                            test ->
                                test.formatted(
                                    "(%s || %1$s)".formatted(letters(one, 6)), letters(one, 2))))
            .map("select count(*) from numbers where %s"::formatted);
    return Stream.concat(
        tests,
        Stream.of(
            "select max(x) from (select sum(n) over (order by n rows between 50000 preceding and 1 following) x from "
                + MANY
                + ")",
            "select count(*) from %s a full join %1$s b on a.n + b.n < 0".formatted(MANY),
            "select count(*) from %s a join %1$s b on a.n * 0 = b.n * 0".formatted(MANY),
            "select count(distinct a.n + b.i) from %s a, %s b".formatted(MANY, NUMBERS),
            "select n from %s order by mod(n * 7919, 10007), n".formatted(MANY),
            "select listagg(cast(n as varchar), '') within group (order by mod(n * 7919, 10007)) from "
                + MANY));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("slowWork")
  void slowWorkEndsAtTheDeadline(String sql) {
    assertThatThrownBy(() -> shop.runWithin(1000, sql))
        .isInstanceOf(QueryLimitException.class)
        .hasMessageContaining("stopped after 1 seconds");
  }

  @Test
  void aQueryThatHasWaitedItsTimeIsNotRun() {
    assertThatThrownBy(() -> small.execute(request("select 1"), Duration.ofSeconds(301), null))
        .hasMessageContaining("stopped after 300 seconds");
  }

  @Test
  void patternsThatMadeJavaBacktrackAreAnswered() throws Exception {
    String text = "t || '" + "a".repeat(60) + "'";
    assertThat(
            shop.answer(
                "select count(*) from numbers where %s like '%s%%b' or %1$s similar to '(a*)*%2$s%%b'"
                    .formatted(text, "%a".repeat(14))))
        .isEqualTo("0");
  }

  @Test
  void numbersOfMillionsOfDigitsAreNeverMade() throws Exception {
    assertThat(
            shop.answer(
                "select round(i + 0.25, 2000000000), truncate(i + 0.25e0, -2000000000) from numbers where i = 7"))
        .isEqualTo("7.25,0.0");
    for (String number :
        List.of(
            "'1e999999999'", "1e-999999999", "replace(%s, 'a', '1')".formatted(letters("t", 6)))) {
      assertThatThrownBy(
              () -> shop.run("select cast(%s as decimal(9, 2)) from numbers".formatted(number)))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContaining("more than 1000 digits");
    }
  }

  static Stream<String> largeWork() {
    String text = letters("t", 5);
    return Stream.of(
            "select n from %s order by n",
            "select count(*) from (select n, count(*) c from %s group by n) where c > 1",
            "select count(*) from (select distinct n from %s)",
            "select count(*) from (select n, count(*) c from %s group by rollup(n)) where c > 1",
            "select count(distinct n) from %s",
            "select mod(n, 2), stddev_pop(distinct n) from %s group by 1",
            "select mode(n) from %s",
            "select median(n), percentile_disc(0.5) within group (order by n) from %s",
            "select char_length(listagg('') within group (order by n)) from %s",
            "select count(*) from %s a join %1$s b on a.n = b.n",
            "select count(*) from %s a join %1$s b on a.n < b.n",
            "select max(x) from (select lag(n) over (order by n) x from %s)",
            "select max(x) from (select lag(n) over (partition by mod(n, 2) order by n) x from %s)",
            "select count(*) from (select n from %s union select -n from %1$s)",
            "select count(*) from (select n from %s intersect select -n from %1$s)",
            "select count(*) from (select n from %s except select -n from %1$s)",
            "select n from %s",
            "select char_length(listagg(" + text + ")) from numbers where i < 50",
            "select max(char_length(m)) from (select i, max("
                + text
                + " || i) m from numbers group by i)",
            "select char_length(" + letters("t", 7) + ") from numbers",
            "select char_length(" + letters("'a'", 7) + ")",
            "select count(*) from numbers where " + letters("t", 7) + " = ''",
            "select char_length(concat(t" + (", " + text).repeat(64) + ")) from numbers")
        .map(sql -> sql.formatted(MANY));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("largeWork")
  void whatAQueryHoldsIsCounted(String sql) throws Exception {
    assertThatThrownBy(() -> small.execute(request(sql)))
        .isInstanceOf(QueryLimitException.class)
        .hasMessageContaining("more memory than all the 3 MB");
    assertThat(small.execute(request("select count(*) from numbers")).rows()).hasSize(1);
  }

  static Stream<String> longButSmallWork() {
    return Stream.of(
            "select mod(n, 10), count(distinct mod(n, 7)), max(n) from %s group by 1",
            "select n from %s order by mod(n, 1000) desc, n limit 700 offset 5",
            "select count(*) from %s a join numbers b on a.n = b.i",
            "select count(*) from (select mod(n, 9) from %s union select mod(n, 11) from %1$s)",
            "select sum(length(" + letters("t", 5) + " || i)) from numbers")
        .map(sql -> sql.formatted(MANY));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("longButSmallWork")
  void whatOnlyPassesThroughIsNotCounted(String sql) throws Exception {
    shop.warehouse.assertSameAsDuckDb(small.execute(request(sql)), sql, sql.contains("order by"));
  }

  @Test
  void aTextHasALongestLength() {
    for (String text :
        List.of(
            letters("t", 12),
            "%s || %1$s".formatted(letters("t", 7)),
            "listagg(t, %s)".formatted(letters("'a'", 6)),
            "listagg(distinct cast(i as varchar), %s)".formatted(letters("'a'", 6)))) {
      assertThatThrownBy(() -> shop.run("select char_length(%s) from numbers".formatted(text)))
          .isInstanceOf(QueryLimitException.class)
          .hasMessageContaining("a text of more than 16000000 characters");
    }
  }

  private static final class Total implements RowSink {
    private boolean begun;
    private long sum;

    @Override
    public void columns(List<ResultColumn> columns) {
      begun = true;
    }

    @Override
    public void row(List<String> values) {
      sum += Long.parseLong(values.get(0));
    }

    @Override
    public boolean hasBegun() {
      return begun;
    }
  }

  @Test
  void anAnswerLargerThanAllMemoryStreamsAndASmallOneDoesNot() throws Exception {
    Total total = new Total();
    QueryResult few = small.execute(request("select i from numbers"), Duration.ZERO, total);
    assertThat(few.rows()).hasSize(300);
    assertThat(total.hasBegun()).isFalse();

    String wide = "select n, '%s' from %s".formatted("x".repeat(500), MANY);
    assertThat(small.execute(request(wide), Duration.ZERO, total).rows()).isEmpty();
    assertThat(total.sum).isEqualTo(90_000L * 89_999 / 2);
  }
}
