package io.kylinmr.query.columnar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.api.QueryLimitException;
import io.kylinmr.query.runtime.CalciteValues;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.runtime.InputRel;
import io.kylinmr.query.runtime.PlanCompiler;
import io.kylinmr.query.runtime.QueryBudget;
import io.kylinmr.query.runtime.Variables;
import io.kylinmr.query.sql.LogicalPlan;
import io.kylinmr.query.sql.ProjectSchema;
import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.SqlText;
import io.kylinmr.query.sql.SqlTypes;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.parser.SqlParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The operators must give what Calcite's own give for the same plan over the same random rows, to
 * the last digit, and fail where those fail. Every batch has its own dictionary, as segments do.
 */
class OperatorsTest {
  private static final int SEEDS = 24;
  private static final List<Column> COLUMNS =
      Stream.of(
              "ID int",
              "I int",
              "B bigint",
              "D decimal(12,2)",
              "W decimal(38,2)",
              "F double",
              "R float",
              "S string",
              "U string",
              "T timestamp",
              "OK boolean")
          .map(column -> new Column(column.split(" ")[0], DataType.parse(column.split(" ")[1])))
          .toList();

  private final Expressions expressions = new Expressions();
  private final PlanCompiler compiler = new PlanCompiler(expressions);

  /** One seed in three has values that fit no long, and texts that sort otherwise in UTF-16. */
  private static List<Object[]> rows(Random random, boolean extreme) {
    String[] texts = {"", "a", "ab", "b", "z", "é", "门店", "\uFF21", "\uD83D\uDE00", "\uE000x"};
    long[] longs = {Long.MIN_VALUE, Long.MIN_VALUE + 1, Long.MAX_VALUE, Long.MAX_VALUE - 1, 0};
    List<Object[]> rows = new ArrayList<>();
    int size = new int[] {0, 1, 9, 60, 150, 150, 400}[random.nextInt(7)];
    for (long id = 0; id < size; id++) {
      boolean far = extreme && random.nextInt(8) == 0;
      Object[] row = {
        id,
        far ? Integer.MIN_VALUE : random.nextInt(-3, 9),
        far ? longs[random.nextInt(longs.length)] : random.nextLong(-40, 40),
        BigDecimal.valueOf(random.nextLong(-300, 300) * 5, 2),
        BigDecimal.valueOf(
            far ? longs[random.nextInt(4)] : random.nextLong(-9, 9), far ? random.nextInt(3) : 2),
        random.nextInt(-20, 20) / 4.0,
        (float) random.nextInt(5) / 10,
        texts[random.nextInt(extreme ? texts.length : texts.length - 2)],
        "user " + random.nextInt(size),
        LocalDateTime.of(1969, 12, 31, 0, 0).plusHours(random.nextInt(60)).plusNanos(5_000_000),
        random.nextBoolean()
      };
      for (int column = 1; column < row.length; column++) {
        row[column] = random.nextInt(9) == 0 ? null : row[column];
      }
      rows.add(row);
    }
    return rows;
  }

  @ParameterizedTest(name = "{0}")
  @ValueSource(
      strings = {
        "select s, i, count(*), count(d), sum(d), sum(w), sum(f), min(u), max(b), max(t) from t group by s, i",
        "select u, sum(w), min(s), max(s) filter (where ok), count(*) filter (where i > 2) from t group by u",
        "select b, w, f, r, t, ok, count(*) from t group by b, w, f, r, t, ok",
        "select count(*), count(s, i), sum(d), min(w), max(f) from t where id > 100",
        "select upper(s) || 'x', extract(day from t), sum(d) from t group by 1, 2 having sum(d) > 1.5",
        "select id, s, b from t order by s desc, b nulls first, id limit 5",
        "select id, f from t order by f desc nulls last, w, id desc limit 3 offset 2",
        "select id, s from t order by ok, s nulls first, b desc, r, id",
        "select id from t order by u desc, id offset 7",
        "select id, d + 1 from t limit 20 offset 3",
        "select u, sum(d) from t group by u order by 2 desc, 1 limit 4",
        "select a.id, b.id, b.s from t a join t b on a.u = b.u",
        "select a.id, b.id from t a left join t b on a.s = b.s and a.b = b.i and a.d < b.d",
        "select a.id, a.s, b.id from t a right join t b on a.w = b.w and a.i + 1 = b.id",
        "select a.id, a.u, b.id from t a full join t b on a.u = b.u and a.d > b.d",
        "select a.s, b.id from (select * from t where id > 200) a full join t b on a.i = b.id",
        "select a.id, b.id from t a join t b on a.b is not distinct from b.b and a.f = b.f",
        "select a.id, b.u from t a left join (select * from t where id > 200) b on a.u = b.u",
        "select a.id, b.id from t a join t b on a.u = b.u or (a.u is null and b.u is null)",
        "select id, d / total from t, (select nullif(sum(d), 0) total from t)",
        "select s, i from t union select u, i from t where ok",
        "select s, w from t union all select 'other', w from t where i = 1",
        "select id, rank() over (order by b desc), dense_rank() over (partition by s order by f, w desc nulls last) from t",
        "select id, row_number() over (partition by i, ok order by s, id), count(*) over (partition by i order by d) from t",
        "select id, sum(w) over (partition by s), max(u) over (), count(b) over (partition by f) from t",
        "select id, i + 1, -i, i * id, i / 2 from t",
        "select id, b + 1, b * 2, b - i, -b from t",
        "select id, cast(b as int), cast(i as tinyint), cast(d as decimal(5,3)) from t",
        "select id, d + w, d * w, w - i, d * 0.125, -d, cast(d as decimal(20,5)), cast(b as decimal(38,0)) from t",
        "select id, d / nullif(i, 0), w / 7, i / nullif(d, 0), d / 0.32 from t",
        "select id, 10 / i from t",
        "select id, f * -2, f / 3, f + d, f - b, cast(w as double), cast(d as double) * 0.1, r * 2 from t",
        "select id, d < i, b = i, w >= d, f <> d, f <= 1, s > 'a', t > timestamp '1970-01-01 00:00:00', ok = (i > 0) from t",
        "select id, ok and i > 2, ok or d < 0, not ok, ok is not true, ok is false, s is null, w is not null from t",
        "select id, case when i = 0 then -1 when s = 'a' then d when ok then 10 / i end, case when b > 0 then s when b < 0 then 'minus' else u end, coalesce(w, d, 0) from t",
        "select id, case when s = '1' then cast(s as int) + id when i <> 0 then mod(id, i) end from t",
        "select a.id, b.id from t a left join t b on b.i <> 0 and a.id = 10 / b.i",
        "select a.id, b.id from t a left join t b on a.u = b.u and b.i <> 0 and a.id > 10 / b.i",
        "select a.id, b.id from t a join (select * from t where i <> 0) b on a.i = b.i and 10 / a.i = 10 / b.i",
        "select id, x from (select id, i, 10 / i x from t) where i <> 0 and id in (1, 2, 5, 8, 13)"
      })
  void operatorsAgreeWithCalcite(String sql) {
    RelNode rel = plan(sql);
    assertThat(OperatorPlanner.split(rel, new ArrayList<>()))
        .as("what is left for Calcite")
        .isInstanceOf(InputRel.class);
    Program program = new Program(rel);
    int answered = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(Fingerprints.mix(seed));
      List<Object[]> rows = rows(random, seed % 3 == 0);
      try (QueryBudget budget = new QueryBudget(Settings.DEFAULTS);
          QueryBudget theirs = new QueryBudget(Settings.DEFAULTS);
          ScanThreads threads = new ScanThreads(new int[] {1, 5, 16, 1000}[seed % 4])) {
        List<String> expected = outcome(sql, rel, () -> byCalcite(rel, rows, theirs));
        List<Task<Batch>> batches = batches(rows, random);
        try (Run run =
            new Run(
                List.of(same -> batches.iterator()), expressions.within(budget), budget, threads)) {
          assertThat(outcome(sql, rel, () -> program.run(run, compiler, Variables.at(0))))
              .as("seed %d", seed)
              .isEqualTo(expected);
        }
        answered += expected.size() > 1 || expected.toString().startsWith("[[") ? 1 : 0;
      }
    }
    assertThat(answered).as("seeds with an answer").isPositive();
  }

  /** The first rows of an answer, over one batch in which I counts down from 5. */
  private List<String> firstRows(int count, String sql, Settings settings) {
    List<Object[]> rows = new ArrayList<>();
    for (long id = 0; id < 400; id++) {
      rows.add(Arrays.copyOf(new Object[] {id, 5 - id}, COLUMNS.size()));
    }
    List<Task<Batch>> batch = List.of(Task.done(batchOf(rows)));
    try (QueryBudget budget = new QueryBudget(settings);
        ScanThreads threads = new ScanThreads(1000);
        Run run =
            new Run(
                List.of(same -> batch.iterator()), expressions.within(budget), budget, threads)) {
      Iterator<Object[]> all = new Program(plan(sql)).run(run, compiler, Variables.at(0));
      return Streams.stream(Iterators.limit(all, count)).map(row -> "" + row[0]).toList();
    }
  }

  @Test
  void aRowPastThePageOrTheLimitDoesNotFail() {
    List<String> five = List.of("12", "15", "20", "30", "60");
    assertThat(firstRows(5, "select 60 / i from t", Settings.DEFAULTS)).isEqualTo(five);
    assertThat(firstRows(9, "select 60 / i from t limit 5", Settings.DEFAULTS)).isEqualTo(five);
    assertThatThrownBy(() -> firstRows(6, "select 60 / i from t", Settings.DEFAULTS))
        .isInstanceOf(ArithmeticException.class);
  }

  @Test
  void longTextsPassInSmallPiecesOrAreCountedTogether() {
    Settings small = HeldRowsTest.withMegabytes(3);
    // A row's text takes 4 KB, and a column of them 1.6 MB.
    String text = "replace(cast(id as varchar) || 'a', 'a', '%s')".formatted("x".repeat(2000));
    String sql = "select id, %s, upper(%1$s), lower(%1$s) from t".formatted(text);
    assertThat(firstRows(400, sql, small)).hasSize(400).endsWith("399");
    assertThatThrownBy(() -> firstRows(1, sql + " limit 400", small))
        .isInstanceOf(QueryLimitException.class)
        .hasMessageContaining("more memory");
  }

  @ParameterizedTest(name = "{0}")
  @ValueSource(
      strings = {
        "i <> 0 and 12 / i > id",
        "not (i = 0 or 12 / i <= id)",
        "i <> 0 and mod(12, i) < 12 and i > 0",
        "case when i <> 0 and 12 / i > id then 1 else 0 end = 1",
        "(i = 0 or 12 / i > id) and (ok or i <> 0)",
        "id < 5 and id * 500000000 >= 0"
      })
  void anEarlierPartOfAndOrOrGuardsTheLaterOnes(String condition) {
    assertThat(firstRows(400, "select id from t where " + condition, Settings.DEFAULTS))
        .containsExactly("0", "1", "2", "3", "4");
  }

  private RelNode plan(String sql) {
    SqlParser.Config dialect = SqlText.dialect(Map.of());
    ProjectSchema schema =
        new ProjectSchema(List.of(new Table(new TableName("DEFAULT", "T"), COLUMNS, false)));
    return Rels.transformUp(
        LogicalPlan.of(SqlText.parse(sql, dialect), schema, dialect, expressions).rel(),
        node ->
            node instanceof TableScan
                ? new InputRel(node.getCluster(), 0, OperatorPlanner.typesOf(node))
                : node instanceof Project project
                    ? Rels.projectUnnamed(project.getInput(), project.getProjects())
                    : node);
  }

  private static List<String> outcome(
      String sql, RelNode rel, Supplier<Iterator<Object[]>> answer) {
    List<RelDataType> types = OperatorPlanner.typesOf(rel);
    List<String> rows = new ArrayList<>();
    try {
      answer
          .get()
          .forEachRemaining(
              row ->
                  rows.add(
                      IntStream.range(0, row.length)
                          .mapToObj(i -> CalciteValues.toText(row[i], types.get(i)))
                          .toList()
                          .toString()));
    } catch (ArithmeticException | NumberFormatException e) {
      return List.of("fails on a value");
    }
    return sql.matches(".* (order by [^)]*|limit .*)") ? rows : rows.stream().sorted().toList();
  }

  private Iterator<Object[]> byCalcite(RelNode rel, List<Object[]> rows, QueryBudget budget) {
    SqlTypes types = new SqlTypes();
    List<RelDataType> wanted = COLUMNS.stream().map(column -> types.of(column.type())).toList();
    List<Object[]> input =
        rows.stream()
            .map(
                row ->
                    IntStream.range(0, row.length)
                        .mapToObj(
                            i ->
                                CalciteValues.of(
                                    vectorOf(List.<Object[]>of(row), i).get(0), wanted.get(i)))
                        .toArray())
            .toList();
    return Iterators.transform(
        compiler.prepare(rel, budget).run(List.of(input), Variables.at(0), budget).iterator(),
        row -> row instanceof Object[] values ? values : new Object[] {row});
  }

  private static ColumnVector vectorOf(List<Object[]> rows, int column) {
    ColumnVector vector = new ColumnVector(COLUMNS.get(column).type(), rows.size());
    IntStream.range(0, rows.size()).forEach(row -> vector.set(row, rows.get(row)[column]));
    return vector;
  }

  private static Batch batchOf(List<Object[]> rows) {
    SqlTypes types = new SqlTypes();
    return new Batch(
        rows.size(),
        IntStream.range(0, COLUMNS.size())
            .mapToObj(
                i -> Vectors.of(vectorOf(rows, i), rows.size(), types.of(COLUMNS.get(i).type())))
            .toList());
  }

  private static List<Task<Batch>> batches(List<Object[]> rows, Random random) {
    List<Task<Batch>> batches = new ArrayList<>();
    for (int from = 0; from < rows.size(); ) {
      List<Object[]> some = rows.subList(from, Math.min(rows.size(), from + random.nextInt(50)));
      Batch batch = batchOf(some);
      batches.add(new Task<>(random.nextInt(4) > 0, () -> batch));
      from += some.size();
    }
    return batches;
  }
}
