package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.kylinmr.catalog.Audience;
import io.kylinmr.query.api.InvalidQueryException;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What people and tools write from habit, and what they are told when it is wrong. */
class EverydaySqlTest {
  private static final LocalDateTime FINE = LocalDateTime.parse("2024-01-01T10:00:00.123456");
  private static final List<String> FINE_SPELLINGS =
      Stream.of("'%s'", "TIMESTAMP '%s'", "'%s'::timestamp", "{ts '%s'}")
          .map(form -> form.formatted(FINE))
          .toList();

  private static Shop shop;

  @BeforeAll
  static void build(@TempDir Path folder) throws Exception {
    shop = Shop.ofCities(folder);
    shop.cube(
        "e",
        "t timestamp, big decimal(38,0), word varchar, n int",
        """
        ('2024-01-01 10:00:00.123', 5, 't', 1), ('2024-01-01 10:00:00.124', 6, ' No', 2),
        ('2024-01-02', 123456789012345678901234, '1', 4), (null, null, null, 8)
        """,
        "",
        "'dimensions': ['T', 'BIG', 'WORD'], 'measures': ['SUM(N)']");
    shop.cube(
        "k",
        "year int, month int, day int, value int, date date, rows int, range int",
        "(2024, 1, 2, 5, '2024-01-02', 1, 7), (2024, 3, 4, 6, '2024-03-04', 2, 8)",
        "",
        "'dimensions': ['YEAR', 'MONTH', 'DAY', 'DATE', 'ROWS', 'RANGE'], 'measures': ['SUM(VALUE)']");
  }

  @AfterAll
  static void close() throws Exception {
    shop.close();
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiterString = " : ",
      quoteCharacter = '`',
      textBlock =
          """
          2024,3,6;2024,1,5 : SELECT year, k.month, SUM(value) value FROM k WHERE day > 0 GROUP BY year, month ORDER BY value DESC
          2,1,2024-01-04,2024-01-01,1 : SELECT DAY(date) day, EXTRACT(MONTH FROM date) month, date + INTERVAL day DAY date, FLOOR(date TO YEAR) year, ((date - DATE '2024-01-01')) DAY + INTERVAL '0' DAY FROM k WHERE month = 1
          7,7;15,15 : SELECT SUM(range) OVER (PARTITION BY year ORDER BY rows ROWS BETWEEN 1 PRECEDING AND CURRENT ROW), SUM(range) OVER w FROM k WHERE (range BETWEEN 1 AND 9) WINDOW w AS (ORDER BY range RANGE 1 PRECEDING) ORDER BY rows OFFSET 0 ROWS FETCH NEXT 2 ROWS ONLY
          2,3,1,1 : SELECT count, (count + 1) day, position, t.order FROM (SELECT COUNT(*) count, MIN(month) AS position, 1 AS order, 2 AS end FROM k) t LIMIT ALL
          2.5,-2,2,3,0.5 : SELECT 5 / 2::float8, -2::int, 2.5::float8::int, 2.5::int, ROUND(1::numeric / 2, 1)
          2,2.70,3 : SELECT CAST(2.7 AS INTEGER), CAST(2.70 AS NUMERIC), CAST(2.7 AS DECIMAL)
          127!,9,1 : SELECT SUM(QTY)::text || '!', COUNT(*) FILTER (WHERE DT > '2001-01-01'::date)::int4, CASE WHEN 1 = 1 THEN '1' END::int FROM F
          0.06,1994-01-01,2024-01-31 10:00:00 : SELECT decimal '0.06', date('1994-01-01'), timestamp without time zone '2024-01-31T10:00Z'
          2001-01-01 00:00:00,1901-01-01 00:00:00 : SELECT DATE_TRUNC('millennium', DATE '2024-05-05'), DATE_TRUNC('century', DATE '2000-12-31')
          2023-12-25 00:00:00,0,3;2024-01-01 00:00:00,1,4 : SELECT DATE_TRUNC('week', DT), MIN(DATE_PART('dow', DT)), SUM(QTY) FROM F GROUP BY DATE_TRUNC('week', DT) HAVING DATE_TRUNC('week', DT) < '2024-01-15' ORDER BY DATE_TRUNC('week', DT)
          2024-04-02,null,91 : SELECT DT + 1, SUM(QTY), DT - DATE '2024-01-01' FROM F GROUP BY DT + 1, DT ORDER BY DT + 1 DESC LIMIT 1
          2024-01-01,3;null,7 : SELECT DT + 1 AS d, SUM(QTY) FROM F WHERE SHOP < 3 AND DT < '2024-01-02' GROUP BY ROLLUP(DT + 1) HAVING SUM(QTY) <> 4 ORDER BY d
          92,1 : SELECT DATEDIFF(MAX(DT), MIN(DT)), CAST(MAX(SHOP) > (SELECT MAX(ID) FROM L) AS INT) FROM F
          15 : SELECT SUM(QTY) FROM F WHERE DT < '2024-01-31 12:00:00'
          4 : SELECT SUM(QTY) FROM F WHERE DT BETWEEN '2023-12-31T00:00:01' AND '20240130'
          48 : SELECT SUM(QTY) FROM F WHERE DT IN ('20240229', '2024-01-31 12:00:00')
          127,null : SELECT SUM(QTY), SUM(NULL) FROM F GROUP BY 1.1000000000000001
          9 : SELECT COUNT(*) FROM {oj F LEFT OUTER JOIN L ON F.SHOP = L.ID} WHERE DT < {fn CURRENT_DATE()}
          bern;oslo : SELECT CITY FROM F GROUP BY CITY HAVING SUM(QTY) > (SELECT MAX(G.QTY) FROM (SELECT CITY, SUM(QTY) AS QTY FROM F GROUP BY CITY, DT) G WHERE G.CITY = F.CITY) ORDER BY 1
          1;2 : SELECT ID FROM L WHERE EXISTS (SELECT 1 FROM F WHERE SHOP < 3 GROUP BY SHOP HAVING SHOP = L.ID AND SUM(QTY) > L.LVL) ORDER BY 1
          1,2;2,4 : SELECT ID, (SELECT MAX(SHOP) + L.ID FROM F WHERE SHOP = L.ID) FROM L WHERE ID < 3 ORDER BY 1
          4,0 : SELECT Z.* FROM L, LATERAL (SELECT ID, COUNT(*) FROM F WHERE SHOP = ID) Z WHERE L.ID = 4
          2.0,1,3.0,-0.5 : SELECT MEDIAN(SHOP), PERCENTILE_DISC(0.3) WITHIN GROUP (ORDER BY SHOP), PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY SHOP DESC), ROUND(CORR(SHOP, MONTH(DT)), 1) FROM F WHERE DT > '2024-01-01' OR SHOP < 3
          true,true,false : SELECT 'ΟΔΟΣ' ILIKE '%Σ', 'İSTANBUL' ILIKE '_stanbul', 'ß' ILIKE 'SS'
          111,38,Q7!,1-1,3 : SELECT '1' || 9 + 2, 1 + 2 || 2 * 4, 'Q' || -(1 - 4) * 2 + 1 || '!' days, 1 || 1 - 2 days, ('1' || 1) - 8
          2024-01-02>2024-04-03,x129 : SELECT MIN(DT) + INTERVAL '2' DAY || '>' || MAX(F.DT) + INTERVAL '2' DAY day, 'x' || SUM(QTY) FILTER (WHERE SHOP > 0 OR CITY = 'lima') + CASE WHEN 1 = 1 THEN 2::int END FROM F
          2024-01-02 01:00:00!,true : SELECT DATE '2024-01-01' + INTERVAL '1 01' DAY TO HOUR || '!', 'a' || 1 + COUNT(*) OVER () BETWEEN 'a' || 1 + 1 AND 'a' || 2::text
          Xc,ab,1,xb,a : SELECT REGEXP_REPLACE('abc', 'a|ab', 'X'), REGEXP_SUBSTR('abc', 'a?(ab)?'), REGEXP_COUNT('aa', 'a|aa'), REGEXP_SUBSTR('xbb', '[x*?]b'), REGEXP_EXTRACT('abc', '(a|ab)')
          xy,12,<a><b> : SELECT REGEXP_REPLACE('<a>x<b>y', '<.*?>', '', 'g'), REGEXP_REPLACE('a12b3', '^.*?(\\d+).*$', '\\1'), REGEXP_SUBSTR('<a><b>', '<+.*?>')
          null,24 : SELECT TO_CHAR(DATE '2024-01-01', ''), TO_CHAR(DATE '2024-01-01', LOWER('YY'))
          true,1;false,2;true,4;null,8 : SELECT WORD::bool, SUM(N) FROM E GROUP BY WORD ORDER BY 2
          true,false,true,true : SELECT 't'::bool, CAST('off' AS BOOLEAN), TRUE = '1', 'TRUE'::bool
          4,6,5,1 : SELECT SUM(N) FILTER (WHERE BIG = '123456789012345678901234'), SUM(N) FILTER (WHERE BIG > '5.5'), SUM(N) FILTER (WHERE BIG IN ('5', '6.4', '123456789012345678901234')), SUM(N) FILTER (WHERE BIG BETWEEN '-1' AND '59e-1') FROM E
          0.00000000000000000001,0.1234567890123456789012 : SELECT '1e-20'::numeric, '0.1234567890123456789012'::numeric
          -0.500,-1,6 : SELECT DATE_PART('epoch', TIMESTAMP '1969-12-31 23:59:59.5'), CAST('1' - '2' AS INT), DATE_PART('dow', DATE '1969-12-27')
          """)
  void isAnswered(String answer, String sql) throws Exception {
    assertThat(shop.answer(sql)).isEqualTo(answer);
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiterString = " : ",
      textBlock =
          """
          1 : T < %s
          1 : T <= %s
          6 : T > %s
          6 : T >= %s
          1 : %s > T
          6 : %s <= T
          6 : T BETWEEN %s AND DATE '2024-02-01'
          6 : T NOT BETWEEN DATE '2024-01-01' AND %s
          3 : CAST(T AS DATE) = CAST(%s AS DATE)
          """)
  void aBoundFinerThanAMillisecondKeepsTheRightRows(String sum, String condition) throws Exception {
    String sql = "SELECT SUM(N) FROM E WHERE " + condition;
    // This leaves a plan for whole milliseconds.
    shop.run(sql.formatted("?"), FINE.withNano(0));
    assertThat(shop.answer(sql.formatted("?"), FINE)).isEqualTo(sum);
    for (String spelling : FINE_SPELLINGS) {
      assertThat(shop.answer(sql.formatted(spelling))).as(spelling).isEqualTo(sum);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"T = %s", "T IN (%s, NULL)", "%s BETWEEN T AND T"})
  void anyOtherUseOfSuchATimeIsRefused(String condition) {
    String sql = "SELECT SUM(N) FROM E WHERE " + condition;
    assertThatThrownBy(() -> shop.run(sql.formatted("?"), FINE))
        .hasMessageContaining("finer than a millisecond");
    for (String spelling : FINE_SPELLINGS) {
      assertThatThrownBy(() -> shop.run(sql.formatted(spelling)))
          .hasMessageContaining("finer than a millisecond");
    }
  }

  @Test
  void statisticsOfDimensionsWeighCellsInPlaceOfRepeatingThem() throws Exception {
    // The weight is a column of the scan, where over single rows it would be 1.
    assertThat(shop.answer("EXPLAIN SELECT MEDIAN(SHOP), VAR_POP(SHOP) FROM F"))
        .contains("PERCENTILE($0, $1,", "MOMENTS($0, $0, $1,", "c1=[$1]");
  }

  @Test
  void numberedParametersMayRepeatAndComeInAnyOrder() throws Exception {
    String sql = "SELECT SUM(QTY) FROM F WHERE SHOP >= $2 AND SHOP <= $2 AND DT > $1::date";
    assertThat(shop.answer(sql, "2024-01-01", 2L)).isEqualTo("16");
    assertThat(shop.answer(sql, "2024-01-01", 3L)).isEqualTo("72");
    assertThat(shop.answer("SELECT $2 - $1, NOW() > DATE '2020-01-01'", 1L, 5L))
        .isEqualTo("4,true");
  }

  @Test
  void functionsAreFoundWhateverTheDialectDoesToNames() throws Exception {
    QueryRequest request =
        new QueryRequest(
            Warehouse.PROJECT,
            Audience.ADMINS,
            "select strpos('ab', 'b'), datediff('2024-01-03', '2024-01-01') as day",
            List.of(),
            0,
            0,
            0,
            Map.of("unquotedCasing", "TO_LOWER"),
            true);
    assertThat(shop.run(request).rows()).containsExactly(List.of("2", "2"));
  }

  /** A ^ marks the place. */
  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiterString = " : ",
      quoteCharacter = '§',
      textBlock =
          """
          SYNTAX : SELECT CITY, ^FROM F : Expected an expression, but found 'FROM'.
          SYNTAX : SELECT SHOP::int + ^FROM defaultCatalog.default.F : Expected an expression, but found 'FROM'.
          SYNTAX : EXPLAIN SELECT '😀' FROM F GROUP ^CITY : Expected BY, but found 'CITY'.
          SYNTAX : SELECT (1 + 2^ : Expected ')', ',' or an operator, but found the end.
          SYNTAX : SELECT CITY FORM ^F : Expected ',', FROM, ORDER BY or the end, but found 'F'. Did you mean FROM?
          SYNTAX : ^SELEC 1 : Expected SELECT, but found 'SELEC'. Did you mean SELECT?
          SYNTAX : SELECT CITY FROM F WHERE ^GROUP BY CITY : Expected an expression, but found 'GROUP'.
          SYNTAX : SELECT ^order, 1 FROM F : Expected an expression, but found 'order'. ORDER is a keyword. As a name, write it "ORDER".
          SYNTAX : SELECT left^, 1 FROM F : Expected '(', but found ','. LEFT is a keyword. As a name, write it "LEFT".
          SYNTAX : SELECT 1 FROM ^WHERE 1 = 1 : Expected a name, but found 'WHERE'.
          SYNTAX : SELECT CASE WHEN 1 = 1 THEN 2 ^FROM F : Expected END, WHEN or an operator, but found 'FROM'.
          SYNTAX : SELECT ^'it FROM F : This quote is not closed, or quotes an empty name.
          SYNTAX : SELECT 1 ^/* FROM F : This comment is not closed.
          SYNTAX : SELECT ^`CITY` FROM F : Found a backtick. Put a name in double quotes.
          NOT_SUPPORTED : ^CREATE TABLE T (A INT) : Only SELECT and EXPLAIN can be run, not CREATE.
          UNKNOWN_COLUMN : SELECT DT + 1, ^CTIY FROM F : Column 'CTIY' not found in any table. Did you mean 'CITY'?
          UNKNOWN_COLUMN : SELECT DATE_TRUNC('day', F.^DTT) FROM F : Column 'DTT' not found in table 'F'. Did you mean 'DT'?
          UNKNOWN_COLUMN : SELECT ^LVLS FROM F : Column 'LVLS' not found in any table.
          UNKNOWN_TABLE : WITH TOTALS AS (SELECT 1) SELECT * FROM ^TOTAL : Object 'TOTAL' not found. Did you mean 'TOTALS'?
          UNKNOWN_TABLE : SELECT * FROM ^FF : Object 'FF' not found. Did you mean 'F'?
          UNKNOWN_FUNCTION : SELECT ^DATE_TRUNK('day', DT) FROM F : Queries cannot use DATE_TRUNK. Did you mean 'DATE_TRUNC'?
          UNKNOWN_FUNCTION : SELECT ^DATEDIFF(DT, SHOP) FROM F : DATEDIFF cannot take (DATE, INTEGER). Cast the arguments, or see the manual's page Types and functions.
          UNKNOWN_TYPE : SELECT SHOP::^money FROM F : Queries cannot use the type MONEY. The manual's page Types and functions lists what they can.
          GROUPING : SELECT ^CITY, SUM(QTY) FROM F : Expression 'CITY' is not being grouped. Add it to GROUP BY, or aggregate it.
          AMBIGUOUS_COLUMN : SELECT ^CITY FROM F A, F B : Column 'CITY' is ambiguous. Put its table or alias before it.
          UNKNOWN_COLUMN : SELECT 1 FROM F WHERE CITY = ^"Lyon" : Column 'Lyon' not found in any table. Text goes in single quotes.
          UNKNOWN_COLUMN : SELECT 1 FROM F WHERE CITY IN ('a', ^"CH") : Column 'CH' not found in any table. Text goes in single quotes.
          UNKNOWN_COLUMN : SELECT 1 FROM F WHERE CITY LIKE ^"L%" : Column 'L%' not found in any table. Text goes in single quotes.
          UNKNOWN_COLUMN : SELECT 1 FROM F WHERE ^"Town" = 'a' : Column 'Town' not found in any table.
          NOT_SUPPORTED : ^SET A = 1 : Only SELECT and EXPLAIN can be run, not SET.
          NOT_SUPPORTED : SELECT INTERVAL ^'1 month 1 day' : An interval cannot have both months and days. Add two of them.
          BAD_TIME : SELECT INTERVAL ^'1 fortnight' : This is no interval. Write it as '3 days' or '1 hour 30 minutes'.
          """)
  void aMistakeHasItsKindAndPlace(InvalidQueryException.Kind kind, String marked, String message) {
    String sql = "-- first\r\n\t" + marked.replace("^", "");
    InvalidQueryException error =
        catchThrowableOfType(InvalidQueryException.class, () -> shop.run(sql));

    int place = marked.indexOf('^');
    assertThat(error).hasMessage("At line 2, column %d: %s", place + 2, message);
    assertThat(error.kind()).isEqualTo(kind);
    assertThat(error.positionIn(sql)).hasValue(12 + marked.codePointCount(0, place));
  }

  @Test
  void aBadValueGetsTheAdviceThatFitsIt() {
    assertThat(
            catchThrowableOfType(
                InvalidQueryException.class,
                () -> shop.run("SELECT COUNT(*) FROM F WHERE DT = '31.01.2024'")))
        .hasMessageContainingAll("'31.01.2024'", "Write a time as 2024-01-31", "TO_DATE");
    assertThat(
            catchThrowableOfType(
                InvalidQueryException.class, () -> shop.run("SELECT SUM(QTY) / 0 FROM F")))
        .hasMessageEndingWith("Guard against it with NULLIF or CASE.");
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiterString = " : ",
      quoteCharacter = '`',
      textBlock =
          """
          DIVISION_BY_ZERO : SELECT 1 / (ID - 1) FROM L
          DIVISION_BY_ZERO : SELECT 1.5 / (ID - 1) FROM L
          OUT_OF_RANGE : SELECT ID * 2147483647 FROM L
          OUT_OF_RANGE : SELECT (ID * 100000)::int2 FROM L
          BAD_CAST : SELECT CITY::int FROM F
          BAD_CAST : SELECT CITY::bool FROM F
          BAD_TIME : SELECT CITY::date FROM F
          BAD_TIME : SELECT '2024-01-31T10:00+02:00'::timestamptz
          BAD_TIME : SELECT '2024-02-30'::date
          BAD_PATTERN : SELECT REGEXP_SUBSTR('a12', '.*?\\d+')
          SEVERAL_ROWS : SELECT (SELECT ID FROM L)
          """)
  void aBadValueHasItsKind(InvalidQueryException.Kind kind, String sql) {
    assertThatThrownBy(() -> shop.run(sql))
        .isInstanceOfSatisfying(
            InvalidQueryException.class,
            error -> assertThat(error.kind()).as(error.getMessage()).isEqualTo(kind));
  }

  @Test
  void callsThatRepeatAnOperandCannotBeNestedWithoutEnd() {
    assertThatThrownBy(() -> shop.run("SELECT ID" + "::bool::int".repeat(40) + " FROM L"))
        .isInstanceOf(QueryLimitException.class);
  }
}
