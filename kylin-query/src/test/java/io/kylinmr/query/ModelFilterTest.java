package io.kylinmr.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.TextNode;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.rewrite.SegmentCompatibility;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.filter.HiveFilters;
import io.kylinmr.query.testing.Warehouse;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The warehouse's catalog checks no filter, so it stores those that an earlier release did. */
class ModelFilterTest {
  private static final String TOTAL = "select sum(n) from f";

  private Warehouse warehouse;

  @BeforeEach
  void createFacts(@TempDir Path folder) throws SQLException {
    warehouse = new Warehouse(folder);
    warehouse.sql(
        """
        create table f(dt date, k int, n int, cur varchar);
        insert into f values ('2024-01-31', 3, 1, '$'), ('2024-02-01', 4, 10, '$'),
          ('2024-02-02', 8, 100, 'it''s'), (null, null, 1000, null);
        """);
  }

  @AfterEach
  void close() throws SQLException {
    warehouse.close();
  }

  private void define(String name, String filter, String more) throws Exception {
    warehouse.define(
        "{'name': '%s', 'fact_table': 'DEFAULT.F', 'filter_condition': %s %s}"
            .formatted(name, new TextNode(filter), more),
        "{'name': '%1$s', 'model_name': '%1$s', 'dimensions': ['DT'], 'measures': ['COUNT(*)', 'SUM(N)']}"
            .formatted(name));
  }

  private static String joinedTo(String table, String key) {
    return ", 'lookups': [{'table': 'DEFAULT.%s', 'join': {'type': 'left', 'primary_key': ['ID'], 'foreign_key': ['%s']}}]"
        .formatted(table, key);
  }

  private QueryResult run(String sql) throws Exception {
    return warehouse.engine().execute(QueryRequest.of(Warehouse.PROJECT, sql));
  }

  private void assertAnswer(String sql, String value) throws Exception {
    assertThat(run(sql).rows()).as(sql).containsExactly(List.of(value));
  }

  private AbstractThrowableAssert<?, ?> refusalOf(String sql) {
    return assertThatThrownBy(() -> run(sql)).isInstanceOf(UnanswerableException.class);
  }

  @Test
  void aStoredModelWithABadFilterAnswersNothingAndDisturbsNoOther() throws Exception {
    // DuckDB reads this date, so the cube gets a segment as it did from Hive.
    define("bad", "DT >= '2024 02 01'", ", 'filter_implicit': true");
    warehouse.build("bad");
    refusalOf(TOTAL).hasMessageContainingAll("bad has a model that must be mended", "2024 02 01");

    define("worse", "DT >= 2024-02-01", "");
    define("good", "", "");
    warehouse.build("good");

    assertAnswer(TOTAL, "1111");
    assertAnswer(TOTAL + " where dt >= '2024-02-01'", "110");
    define("worse", "DT >= '2024-02-02'", "");
    warehouse.build("worse");
  }

  @Test
  void theCheckRefusesConstantsThatAQueryWouldFailOn() throws Exception {
    define("m", "", "");
    Model plain = warehouse.catalog().cube("m").definition().model();
    for (String filter :
        List.of(
            "DT >= '01.02.2024'",
            "DT IN ('2024-02-01', '2024-02-30')",
            "K = 1 OR DT BETWEEN '2024-01-01' AND '2024021'",
            "DT = DATE '2024-13-01'",
            "datediff(DT, CAST('soon' AS DATE)) > 0",
            "K = 'three'",
            "K > 1 / 0",
            "upper(K, K) = ''")) {
      Model model = new Model("m", "F", plain.fact(), List.of(), filter, false, null);
      assertThatThrownBy(() -> HiveFilters.check(model), filter)
          .isInstanceOf(InvalidInputException.class)
          .hasMessageStartingWith("The filter_condition of model 'm' cannot work out")
          .hasMessageNotContaining("Exception");
    }
  }

  @Test
  void aQueryStatesAFilterInItsOwnSpelling() throws Exception {
    define("m", "K / 2 > 1.5 AND CUR == 'it''s' AND CUR NOT LIKE '\\_'", "");
    warehouse.build("m");

    refusalOf(TOTAL).hasMessageContaining("(F.CUR LIKE '\\_' ESCAPE '\\')");
    String stated = TOTAL + " where k / 2 > 1.5 and cur = 'it''s' and cur not like '\\_'";
    refusalOf(stated);
    assertAnswer(stated + " escape '\\'", "100");
  }

  @Test
  void noQueryStatesWhatOnlyHiveHas() throws Exception {
    define("m", "ascii(CUR) = 36", "");
    warehouse.build("m");

    refusalOf(TOTAL + " where ascii(cur) = 36").hasMessageContaining("only to Hive");
  }

  /** As release 0.1.0 stored it. */
  private Segment buildWithHivesMeaning(String cube) throws Exception {
    Segment segment = warehouse.build(cube);
    SegmentFiles files = warehouse.files(segment.id());
    CubeDefinition now = files.definition();
    files.writeDefinition(
        new CubeDefinition(
            now.name(),
            now.model(),
            now.rowKey(),
            now.shardBy(),
            now.derived(),
            now.measures(),
            now.measureGroups(),
            now.cuboids(),
            now.nullStrings(),
            false,
            null));
    return segment;
  }

  @Test
  void aSegmentThatHivesDivisionFilteredMustBeRebuilt() throws Exception {
    // DuckDB divides as Hive does, so the segment has the row with K = 3.
    String filter = "CUR = '$' AND K / 2 > 1 AND CUR <> 'ok'";
    define("m", filter, "");
    Segment old = buildWithHivesMeaning("m");

    refusalOf(TOTAL + " where " + filter).hasMessageContaining("`optimize m`");
    CubeDefinition stored = warehouse.files(old.id()).definition();
    assertThat(SegmentCompatibility.of(old, stored, warehouse.catalog().cube("m").definition()))
        .isEqualTo(SegmentCompatibility.NEEDS_SOURCE);
    assertThat(SegmentCompatibility.of(old, stored, stored))
        .isEqualTo(SegmentCompatibility.UP_TO_DATE);
  }

  @Test
  void aSegmentWhoseFilterKeepsItsMeaningGoesOnAnswering() throws Exception {
    String filter = "CUR = '$' AND DT >= '2024-02-01'";
    define("m", filter, "");
    Segment old = buildWithHivesMeaning("m");

    assertAnswer(TOTAL + " where " + filter, "10");
    assertThat(SegmentFiles.fingerprint(warehouse.files(old.id()).definition()))
        .isEqualTo(old.contents().definition());
  }

  @Test
  void aChangedTableCannotChangeWhatAFilterMeansButRespellingIsFree() throws Exception {
    warehouse.sql("create table l(id int, tier int); insert into l values (3, 4), (4, 1)");
    define("m", "TIER / 2 > 1", joinedTo("L", "K"));
    warehouse.build("m");

    define("m", "(`l`.tier/2 > 1) -- the same", joinedTo("L", "K"));
    assertAnswer(TOTAL + " left join l on k = id where tier / 2 > 1", "1");
    define("m", "TIER / 2 > 1", joinedTo("L", "K"));
    for (String change :
        List.of(
            "alter table l alter tier type decimal(12,2)",
            "alter table l alter tier type int; alter table f add column tier int")) {
      warehouse.sql(change);
      assertThatThrownBy(() -> warehouse.define(), change)
          .isInstanceOf(ConflictException.class)
          .hasMessageContaining("the columns of the filter");
    }
  }

  @Test
  void keysThatCannotBeMatchedExactlyAreRefused() throws Exception {
    warehouse.sql(
        """
        alter table f add column big bigint; alter table f add column wide decimal(38,0);
        create table ints(id int); create table doubles(id double); create table times(id timestamp);
        create table flags(id boolean); create table fractions(id decimal(9,2));
        """);
    for (String pair :
        List.of(
            "INTS DT",
            "TIMES K",
            "TIMES CUR",
            "FLAGS K",
            "DOUBLES BIG",
            "DOUBLES CUR",
            "FRACTIONS CUR",
            "FRACTIONS WIDE")) {
      String join = joinedTo(pair.split(" ")[0], pair.split(" ")[1]);
      assertThatThrownBy(() -> define("m", "", join), pair)
          .hasMessageContainingAll("foreign_key", "cannot be matched exactly");
    }
    for (String pair : List.of("INTS BIG", "INTS CUR", "TIMES DT", "DOUBLES K", "FRACTIONS BIG")) {
      String join = joinedTo(pair.split(" ")[0], pair.split(" ")[1]);
      assertThatCode(() -> define("m", "", join)).as(pair).doesNotThrowAnyException();
    }
  }

  @Test
  void aStoredModelWithBadKeysLoadsAndCanBeMended() throws Exception {
    warehouse.sql("create table l(id date, tier int)");
    define("m", "", joinedTo("L", "DT"));
    warehouse.build("m");
    warehouse.sql("drop table l; create table l(id int, tier int); insert into l values (3, 4)");
    warehouse.define();

    assertAnswer(TOTAL, "1111");
    define("m", "", joinedTo("L", "DT"));
    define("m", "", joinedTo("L", "K"));
    warehouse.build("m");
    assertAnswer(TOTAL + " left join l on k = id", "1111");
  }
}
