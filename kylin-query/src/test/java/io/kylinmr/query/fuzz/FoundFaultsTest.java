package io.kylinmr.query.fuzz;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The smallest query for each kind of wrong answer, crash or needless refusal that we have had. */
class FoundFaultsTest {
  private static Warehouse warehouse;

  @BeforeAll
  static void build(@TempDir Path folder) throws Exception {
    warehouse = new Warehouse(folder);
    warehouse.sql(
        """
        create table shops as from (values (1, 'x'), (2, 'y')) t(id, city);
        create table t (n int, s varchar, d date, ts timestamp, p decimal(9,2), f double,
          shop int, weight double, buyer varchar);
        insert into t values
          (1, ' a ', '2024-01-01', '1969-12-31 23:59:59.999', 0.50, -0.25, 1, 1.5, 'ann'),
          (2, 'b',   '2024-01-05', '2024-03-10 02:30:00',     2.75,  0.00, 1, null, 'bob'),
          (2, ' a ', '2024-02-01', '2024-03-10 02:30:00.125', -1.50, 2.75, 2, 2.0, 'ann'),
          (4, null,  '2024-02-03', null,                      null,  null, 2, 4.0, 'cy'),
          (7, 'c ',  null,         '2023-12-31 00:00:00',     3.00,  7.50, 3, 8.0, 'bob'),
          (9, 'b',   '2025-01-01', '2024-01-01 12:00:00',     0.05, -1.00, 1, 0.5, null),
          (null, '', '2024-02-04', '2024-01-01 00:00:00',     0.05,  2.75, 2, 1.0, 'cy');
        create table u as from t;
        """);
    warehouse.define(
        """
        {'name': 't', 'fact_table': 't', 'lookups': [
          {'table': 'shops', 'join': {'type': 'left', 'primary_key': ['id'], 'foreign_key': ['shop']}}]}
        """,
        """
        {'name': 't', 'model': 't', 'dimensions': ['n', 's', 'd', 'ts', 'p', 'f', 'city'],
         'measures': ['SUM(weight)', 'COUNT(DISTINCT buyer)']}
        """,
        "{'name': 'u', 'fact_table': 'u', 'filter_condition': 'f <> -1.0E0'}",
        "{'name': 'u', 'model': 'u', 'dimensions': ['f'], 'measures': ['COUNT(*)']}");
    warehouse.build("t");
    warehouse.build("u");
  }

  @AfterAll
  static void close() throws Exception {
    warehouse.close();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiterString = " : ",
      quoteCharacter = '`',
      textBlock =
          """
          a cast to an integer truncates : select «cast(p as int), cast(f as bigint), cast(2.5 as int)¦trunc(p), trunc(f), 2» from t
          a cast to text keeps every digit : select cast(p as varchar), cast(f as varchar), cast(ts as varchar) from t
          a cast to shorter text cuts it : select count(*), count(distinct «cast(s as varchar(1))¦left(s, 1)») from t where «cast(s as varchar(2))¦left(s, 2)» = ' a'
          text keeps its milliseconds beside whole seconds : select x = '2024-01-01 00:00:00.001', x between '2024-01-01 00:00:00.001' and timestamp '2024-02-01 00:00:00', x in ('2024-01-01 00:00:00.001', '2025-01-01 00:00:00') from (select timestamp '2024-01-01 00:00:00' x from t) y
          an inner cast sets the zeros : select cast(cast(p as decimal(20,3)) as varchar) from t
          equal decimals are one group : select x, count(*) from (select case when n > 2 then round(p * 0 + 1.54, 1) else p * 0 + 1.50 end as x from t) y group by x
          the edges of an empty frame : select d, last_value(p) over (order by d rows between 2 preceding and 1 preceding), first_value(p) over (order by d rows between 2 following and 3 following) from t
          an emoji is one character : select length(s || '😀'), substring('😀' || s from 2), right(s || '😀', 1), position('b' in '😀' || s) from t
          a correlated subquery over a projection : select x, x in (select b.p from t b where b.d = a.y) from (select d as y, p as x from t) a
          a correlated subquery over an aggregate : with v as (select n, sum(weight) w from t group by n) select n, (select count(*) from v b where b.w = a.w) from v a
          a window in a correlated subquery : select n, exists (select 1 from (select rank() over (order by n) r from t b where b.s = t.s) w where r = 2) from t
          a subquery in HAVING : select n, (select count(*) from t z where z.n < t.n) from t group by s, n having exists (select 1 from t y where y.n = t.n + 1) or n in (select n from t y where y.s > t.s)
          a subquery in an aggregate and in ORDER BY : select s, sum((select count(*) from t z where z.n < t.n)) from t group by s order by (select count(*) from t z where z.s < t.s), s limit 3
          an outer name that is hidden further in : select n, (with w as (select p from t z where z.n < t.n) select max(p) from w where exists (select 1 from w t where t.p = 0.5)) from t
          subqueries on each side of an outer join : select a.n, z.n from t a left join «t z on a.s = z.s and z.n in (select n + 1 from t y where y.d <= z.d) and exists (select 1 from t y where y.n < a.n)¦(from t z where n in (select n + 1 from t y where y.d <= z.d)) z on a.s = z.s and a.n > 1»
          a correlated full join : select n, «(select count(*) from (select s from t x where x.n < t.n) a full join (select s from t y where y.d > t.d) b on a.s = b.s)¦(select count(*) from (select s from t x where x.n < t.n) a left join (select s from t y where y.d > t.d) b on a.s = b.s) + (select count(*) from t y where y.d > t.d and not exists (select 1 from t x where x.n < t.n and x.s = y.s))» from t
          a key with a date under its column's name : select d > date '2024-02-01' as d from t group by d > date '2024-02-01' order by d > date '2024-02-01' limit 1
          a subquery beside a window : select r in (select n from t) from (select rank() over (order by d) as r from t) x
          EXCEPT ALL compares every column : select s from (select s, n from t except all select s, n + 1 from t) x
          a window spans a union : select count(*) over () from (select n from t union all select n from t) x
          the average of an empty frame : select n, avg(count(*)) over (order by n rows between 2 preceding and 1 preceding) from t group by n
          a key with an implicit cast in HAVING : select d > '2024-02-01', count(*) from t group by 1 having d > '2024-02-01'
          a frame without the row asked for : select nth_value(count(*), 2) over (partition by n), max(count(*)) over (partition by n order by n rows between 2 preceding and 1 preceding) from t group by n
          a sum keeps the digits of what it meets : select s, «sum(p) < 3.001, coalesce(sum(p), 0.125)¦sum(p)::decimal(20,3) < 3.001, coalesce(sum(p)::decimal(20,3), 0.125)» from t group by s
          a negated IN that is a key : select n in (1, 2), count(*) from t group by n in (1, 2) having «not (n in (1, 2))¦(n in (1, 2)) = false»
          doubles have one zero : select ceil(f), count(*) from t group by ceil(f)
          TRIM in a CASE trims : select trim(s), case when n > 1 then trim(s || ' ') end from t
          EXTRACT in a CASE : select year(d), case when n > 1 then year(ts) end from t
          FLOOR in a CASE : select «floor(d to month)¦date_trunc('month', d)::date», case when n > 1 then «floor(ts to month)¦date_trunc('month', ts)» end from t
          CEIL of a time : select «ceil(ts to day)¦date_trunc('day', ts + interval 86399999 millisecond)» from t
          IN in an aggregate of ORDER BY : select s from t group by s order by sum(case when n in (1, 2) then weight end), s limit 2
          a grand total of no rows : select s, count(*), count(distinct n), count(distinct buyer), sum(weight), grouping(s) from t where n = 3 group by rollup(s)
          a sum of doubles that default to 0 : select n, sum(coalesce(weight, 0)) from t group by n
          a join that nothing passes : select count(*), sum(weight) from t join shops on shop = id and 1 = 0
          a measure of no rows : select «intersect_count(buyer, n, array[1])¦count(*)» from (select * from t where 1 = 0) x
          a measure of no rows beside a subquery : select «intersect_count(buyer, n, array[1])¦count(*)» from t where n = 1 and n = 2 and s in (select s from t)
          a sorted union with an empty side : select n from t group by n union all select n from t where 1 = 0 order by 1 desc limit 3
          a filter merged into a range : select count(*) from (select f from u where f <> -1.0E0 and f between -1.0E0 and 3E0 limit 9) x
          a window reads no join keys : select city, rank() over (order by n) from t left join shops on shop = id
          a window with a constant key : select n, sum(n) over (order by label) from (select n, 'a' as label from t) x
          DISTINCT in a window : select count(distinct n) over (), sum(distinct n) over (), avg(distinct p) over () from t
          NTILE fills the first tiles first : select n, ntile(4) over (order by n) from t group by n
          NTH_VALUE stays in its frame : select n, nth_value(n, 2) over (order by n) from t
          shares of a partition : select n, percent_rank() over (order by n), cume_dist() over (order by n) from t
          a RANGE that descends : select n, count(*) over (order by n desc range 2 preceding) from t
          a RANGE of days : select d, count(*) over (order by d range interval '3' day preceding) from t
          a RANGE of decimals : select p, count(*) over (order by p nulls first range between 2 preceding and 1 following) from t
          the variance of one row : select n, var_samp(count(*)) over (order by n) from t group by n
          """)
  void agreesWithDuckDb(String claim, String sql) throws Exception {
    warehouse.assertSameAsDuckDb(run(Spelling.ours(sql)), Spelling.duckDb(sql), false);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiterString = " : ",
      quoteCharacter = '`',
      textBlock =
          """
          a RANGE of months : count(*) over (order by d range interval '1' month preceding)
          leaves out the current row : count(*) over (order by n range between 1 following and 2 following)
          by a plain number : count(*) over (order by n rows n preceding)
          the n of NTH_VALUE : nth_value(n, coalesce(n, 1)) over (order by n)
          IGNORE NULLS : lag(n) ignore nulls over (order by d)
          """)
  void windowsThatWouldBeWrongAreRefused(String reason, String window) {
    assertThatThrownBy(() -> run("select " + window + " from t"))
        .isInstanceOf(UnanswerableException.class)
        .hasMessageContaining(reason);
  }

  private static QueryResult run(String sql) throws Exception {
    return warehouse.engine().execute(QueryRequest.of(Warehouse.PROJECT, sql));
  }
}
