package io.kylinmr.query;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JoinOrderTest {
  /** Of some hundreds, 50 and 4 rows. Inputs are numbered in the order in which FROM names them. */
  private static final String TABLES =
      """
      with big as (select shop, sold, channel, sum(qty) q from sales group by 1, 2, 3),
        shops as (select shop, sum(qty) q from sales group by 1),
        days as (select sold, sum(qty) q from sales group by 1)
      """;

  private static Shop shop;

  @BeforeAll
  static void stock(@TempDir Path folder) throws Exception {
    shop = Shop.stocked(folder);
  }

  @AfterAll
  static void close() throws Exception {
    shop.close();
  }

  /** The joins and inputs, each join before its two sides; one with no condition is a cross. */
  private static String shapeOf(String sql) throws Exception {
    return shop.run("explain " + sql).rows().stream()
        .map(row -> row.get(0).strip())
        .filter(line -> line.startsWith("Join(") || line.startsWith("InputRel("))
        .map(
            line ->
                line.contains("condition=[true]")
                    ? "cross"
                    : line.replaceAll(".*(?:joinType|number)=\\[(\\w+)].*", "$1"))
        .collect(joining(" "));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          shops a, big b where a.shop = b.shop                                   | inner 1 0
          big b, shops a where a.shop = b.shop                                   | inner 0 1
          shops a left join big b on a.shop = b.shop and b.q > a.q / 20          | right 1 0
          big b left join shops a on a.shop = b.shop                             | left 0 1
          shops a full join big b on a.shop = b.shop + 25                        | full 1 0
          days d, shops a, big b where d.sold = b.sold and a.shop = b.shop and a.q = 156 | inner inner 2 1 0
          days d, shops a, big b where d.sold = b.sold and a.shop = b.shop and d.q = 1999 | inner inner 2 0 1
          shops a left join big b on a.shop = b.shop, days d where d.sold = b.sold | inner right 2 0 1
          days d, shops a, big b where a.shop = b.shop                           | cross inner 2 1 0
          shops a, days d, big b where b.q = d.q - a.q - 1830                    | inner 2 cross 0 1
          days d, shops a, big b where d.sold = b.sold and a.shop = b.shop and a.q = 156 and rand() < 2 | inner inner 2 1 0
          """)
  void keysComeFirstAndTheSmallerSideIsHeld(String from, String shape) throws Exception {
    String sql = TABLES + "select * from " + from;
    shop.warehouse.assertSameAsDuckDb(shop.run(sql), sql.replace("rand()", "random()"), false);
    assertThat(shapeOf(sql)).isEqualTo(shape);
  }

  /** As a cross join, each has 64,000,000 pairs of rows to test. */
  @ParameterizedTest(name = "{0}")
  @ValueSource(
      strings = {
        "join v b on (a.k = b.k and a.q = 1) or (b.q = 2 and b.k = a.k)",
        "full join v b on (a.k = b.k and a.q = 1) or (a.k = b.k and b.q > 2)",
        "join v b on a.k + 1 = b.k",
        "join v b on cast(a.k as bigint) = b.k",
        "right join v b on a.k * 0.50 = b.k",
        "left join v b on cast(a.k as varchar) = b.k || ''",
        "left join v b on a.q <> 0 and a.k + 0 / a.q = b.k",
        "join v b on nullif(a.k, 7) is not distinct from nullif(b.k, 8)",
        "full join v b on a.n = b.n or a.n is null and b.n is null"
      })
  void aKeyIsHashedHoweverItIsWritten(String join) throws Exception {
    String sql =
        """
        with n as (select distinct shop s from sales), m as (select s from n where s < 4),
          v as (select a.s * 200 + b.s * 4 + c.s k, mod(b.s, 5) q,
              nullif(a.s * 200 + b.s * 4 + c.s, 9) n
            from n a, n b, m c where a.s < 40 limit 8000)
        select count(*), count(a.k), sum(b.k) from v a %s
        """
            .formatted(join);
    shop.warehouse.assertSameAsDuckDb(
        shop.runWithin(1000, sql), sql.replace("0 / a.q", "0 // a.q"), false);
  }

  /** DuckDB gives NULL for a division by zero, which no row that counts has here. */
  @ParameterizedTest(name = "{0}")
  @ValueSource(
      strings = {
        "left join v b on a.q <> 0 and 12 / a.q = b.k",
        "left join v b on b.q <> 0 and a.k = 12 / b.q",
        "right join v b on a.q <> 0 and 12 / a.q = b.k",
        "full join v b on a.k = b.k and b.q <> 0 and a.k > 12 / b.q",
        "left join v b on a.k = b.k and a.q > 12 / b.q and b.q <> 0",
        "left join (select * from v where q <> 0) b on a.k = 12 / b.q",
        "join (select * from v where q <> 0) b on a.k = b.k and 12 / a.q = 12 / b.q"
      })
  void aKeyOrConditionFailsOnNoRowThatItsGuardKeepsOut(String join) throws Exception {
    String sql =
        "with v as (select shop k, mod(max(shop), 5) q from sales group by 1) select a.k, b.k from v a "
            + join;
    shop.warehouse.assertSameAsDuckDb(shop.run(sql), sql.replace("/", "//"), false);
  }

  @Test
  void aCubesOwnJoinIsFoundInsideAnOr() throws Exception {
    String sql =
        """
        select r.name, sum(price) from sales s, region r
        where (s.region_id = r.id and shop = 1 and r.name = 'region 1') or (r.id = s.region_id and shop = 2)
        group by 1
        """;
    shop.warehouse.assertSameAsDuckDb(shop.run(sql), sql, false);
    assertThat(shapeOf(sql)).isEqualTo("0");
  }

  @Test
  void equalRowsThatMatchNothingAreAllKept() throws Exception {
    for (String join : List.of("right", "full")) {
      String sql =
          "select * from (values 1, 9, 9) a(x) %s join (values 2, 2, 20) b(y) on x > y + 10"
              .formatted(join);
      shop.warehouse.assertSameAsDuckDb(
          shop.run(sql), sql.replaceAll("(?<=s |, )(\\d+)", "($1)"), false);
    }
  }
}
