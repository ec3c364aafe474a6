package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.reflect.Reflection;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.Folder;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.scan.CubeCache;
import io.kylinmr.query.scan.LatestLookup;
import io.kylinmr.query.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What queries load and keep of a cube with many segments, and what a damaged cube does. */
class ManySegmentsTest {
  private static final int DAYS = 12;
  private static final int LOOKUP_ROWS = 3000;
  private static final String BY_TIER =
      "select tier, who, sum(n) from f join l on k = id group by tier, who";
  private static final String TOTAL = "select sum(n) from f join l on k = id";
  private static final String TWO_DAYS =
      " where dt >= date '2024-01-01' and dt < date '2024-01-03'";

  @TempDir Path folder;
  private Warehouse warehouse;
  private final Multiset<String> reads = ConcurrentHashMultiset.create();

  /** Every day has the same keys and the same WHO, and its own long NOTEs. */
  @BeforeEach
  void define() throws Exception {
    warehouse = new Warehouse(folder);
    warehouse.sql(
        """
        create table l as select i::int id, 'tier ' || i %% 3 tier from range(%d) t(i);
        create table f as select date '2024-01-01' + d::int dt, (i * 7)::int k, 'who ' || i %% 4 who,
          repeat(md5(d || '-' || i), 125) note, (d + i)::int n from range(%d) a(d), range(50) b(i);
        """
            .formatted(LOOKUP_ROWS, DAYS));
    warehouse.define(
        """
        {'name': 'm', 'fact_table': 'DEFAULT.F', 'partition_desc': {'partition_date_column': 'DT'}, 'lookups': [
          {'table': 'DEFAULT.L', 'join': {'type': 'inner', 'primary_key': ['L.ID'], 'foreign_key': ['F.K']}}]}
        """,
        """
        {'name': 'c', 'model_name': 'm', 'measures': ['SUM(N)'],
         'dimensions': ['DT', 'WHO', 'NOTE', {'table': 'L', 'derived': ['TIER']}]}
        """,
        "{'name': 'plain', 'model_name': 'm', 'dimensions': ['DT'], 'measures': ['SUM(N)']}");
  }

  @AfterEach
  void close() throws SQLException {
    warehouse.close();
  }

  private List<Segment> build(String cube, int days) throws Exception {
    LocalDate first = LocalDate.of(2024, 1, 1);
    for (int day = 0; day < days; day++) {
      warehouse.build(cube, first.plusDays(day).toString(), first.plusDays(day + 1).toString());
    }
    return warehouse.cubes().get(cube).segments();
  }

  /** Counts the files that are read to be decoded. */
  private SegmentFiles counted(String id) {
    Folder real = warehouse.folder(id);
    return new SegmentFiles(
        Reflection.newProxy(
            Folder.class,
            (self, method, arguments) -> {
              if (method.getName().startsWith("read")) {
                reads.add((String) arguments[0]);
              }
              return method.invoke(real, arguments);
            }));
  }

  private static Settings budget(int megabytes) {
    return Settings.of(Map.of(QuerySettings.SEGMENT_CACHE_MB.key(), Integer.toString(megabytes)));
  }

  private QueryEngine engine(Settings settings) {
    return new QueryEngine(
        warehouse.catalog(),
        warehouse.cubes(),
        this::counted,
        warehouse.reader(),
        (sql, rows) -> Assertions.fail("Pushed down: " + sql),
        settings);
  }

  private QueryResult assertRight(QueryEngine engine, String sql) throws Exception {
    QueryResult result = engine.execute(QueryRequest.of(Warehouse.PROJECT, sql));
    warehouse.assertSameAsDuckDb(result, sql, false);
    return result;
  }

  @ParameterizedTest(name = "as release 0.1.0 wrote them: {0}")
  @ValueSource(booleans = {false, true})
  void equalFilesAreLoadedOnce(boolean withoutTrace) throws Exception {
    for (Segment segment : build("c", DAYS)) {
      if (withoutTrace) {
        warehouse.folder(segment.id()).files().remove("lookups.json");
        warehouse.files(segment.id()).writeTotals(warehouse.files(segment.id()).totals());
      }
    }
    int who =
        warehouse.catalog().cube("c").definition().rowKeyColumns().stream()
            .map(ColumnRef::name)
            .toList()
            .indexOf("WHO");

    try (QueryEngine engine = engine(Settings.DEFAULTS)) {
      assertRight(engine, BY_TIER);
      assertRight(engine, BY_TIER.replace("group", "where tier <> 'tier 1' group"));
      assertRight(engine, "select count(*), max(tier) from l");
    }
    assertThat(reads.count("snapshot-DEFAULT.L.bin")).isOne();
    assertThat(reads.count("dictionary-" + who + ".bin")).isOne();
    assertThat(reads.count("columns.json")).isEqualTo(DAYS);
  }

  @Test
  void smallCuboidsOfManySegmentsAreReadTogetherAndOnce() throws Exception {
    build("plain", DAYS);
    try (QueryEngine engine = engine(Settings.DEFAULTS)) {
      assertRight(engine, TOTAL);
      assertRight(engine, TOTAL + TWO_DAYS);
      assertRight(engine, TOTAL);
    }
    assertThat(warehouse.reader().shardsListed()).isZero();
    assertThat(warehouse.reader().blocksRead())
        .isEqualTo(warehouse.cubes().get("plain").segments().size());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void answersAreTheSameWhenLittleCanBeKept(int megabytes) throws Exception {
    build("c", DAYS);
    try (QueryEngine engine = engine(budget(megabytes))) {
      for (int round = 0; round < 2; round++) {
        assertRight(engine, "select max(note), count(distinct note) from f join l on k = id");
        assertRight(engine, BY_TIER);
        // What the cache has let go of is then really gone.
        System.gc();
      }
    }
    assertThat(reads.entrySet())
        .anyMatch(file -> file.getElement().startsWith("dictionary") && file.getCount() > DAYS);
  }

  @Test
  void whatIsKeptStaysWithinTheBudgetAndGoesWithItsSegments() throws Exception {
    List<Segment> segments = build("c", DAYS);
    Cube state = warehouse.cubes().get("c");
    try (CubeCache roomy =
            new CubeCache(this::counted, warehouse.reader(), Settings.DEFAULTS, changed -> {});
        CubeCache tight =
            new CubeCache(this::counted, warehouse.reader(), budget(1), changed -> {})) {
      ColumnRef note =
          Iterables.find(
              warehouse.catalog().cube("c").definition().rowKeyColumns(),
              column -> column.name().equals("NOTE"));
      for (CubeCache cache : List.of(roomy, tight)) {
        assertThat(cache.segmentsOf(state)).isSameAs(cache.segmentsOf(warehouse.cubes().get("c")));
        segments.forEach(one -> assertThat(cache.open(one).lengthOfSome(note)).isEqualTo(4000));
      }
      assertThat(roomy.segmentBytes()).isGreaterThan(DAYS * 50 * 4000);
      assertThat(tight.segmentBytes()).isBetween(500_000L, 1L << 20);

      roomy.segmentsOf(Cube.unbuilt("c"));
      assertThat(roomy.segmentBytes()).isZero();
    }
  }

  @Test
  void aBatchOfKeysFindsCurrentAndFormerRows() throws Exception {
    build("c", 1);
    warehouse.sql("delete from l where id = 7");
    warehouse.build("c", "2024-01-02", "2024-01-03");
    Join join = warehouse.catalog().cube("c").definition().model().joins().get(0);
    try (CubeCache cache =
        new CubeCache(this::counted, warehouse.reader(), Settings.DEFAULTS, changed -> {})) {
      LatestLookup lookup =
          cache
              .segmentsOf(warehouse.cubes().get("c"))
              .lookups()
              .of(join.table().name())
              .orElseThrow();
      RowBatch batch = new RowBatch(List.of(DataType.parse("int"), DataType.parse("string")));
      Stream.of(5L, null, 7L, -1L).forEach(key -> batch.add(Arrays.asList(key, "left over")));

      lookup.reader(join, "TIER").read(List.of(batch.column(0)), 4, batch.column(1));
      assertThat(IntStream.range(0, 4).mapToObj(batch.column(1)::get))
          .containsExactly("tier 2", null, "tier 1", null);
    }
  }

  @Test
  void aDamagedStateFailsOnlyWhatNoOtherCubeAnswersWhole() throws Exception {
    build("c", 2);
    build("plain", DAYS);
    Path state = Files.writeString(folder.resolve("cube/plain.txt"), "lost");
    QueryEngine engine = warehouse.engine();

    assertRight(engine, "select count(*) from l");
    assertRight(engine, TOTAL + TWO_DAYS);
    // The damaged cube has no WHO, whatever it may have built.
    assertThat(engine.execute(QueryRequest.of(Warehouse.PROJECT, BY_TIER)).rows()).hasSize(12);
    // The other cube would give the total of only two days.
    assertThatThrownBy(() -> assertRight(engine, TOTAL))
        .isInstanceOf(IOException.class)
        .hasMessageContaining(state + " is damaged");
  }

  @Test
  void aCubeWithADamagedSegmentGivesWayOnlyToOneWithAsMuchTime() throws Exception {
    Segment damaged = build("c", DAYS).get(1);
    build("plain", 2);
    warehouse.folder(damaged.id()).files().put("plan.json", new byte[1]);
    QueryEngine engine = warehouse.engine();

    assertRight(engine, TOTAL + TWO_DAYS);
    for (String sql : List.of(TOTAL, BY_TIER)) {
      assertThatThrownBy(() -> assertRight(engine, sql))
          .isInstanceOf(IOException.class)
          .hasMessageContainingAll(damaged.id(), "plan.json");
    }
    warehouse.build("plain", "2024-01-03", "2024-01-13");
    assertRight(engine, TOTAL);
  }
}
