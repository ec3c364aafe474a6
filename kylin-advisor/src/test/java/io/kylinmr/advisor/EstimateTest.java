package io.kylinmr.advisor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.kylinmr.advisor.estimate.Estimate;
import io.kylinmr.advisor.estimate.Estimator;
import io.kylinmr.advisor.sample.RowSample;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.model.ColumnRef;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Estimates from a part of the rows, against the whole. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class EstimateTest {
  private Lab lab;

  @BeforeAll
  void fill(@TempDir Path folder) throws Exception {
    lab =
        new Lab(
            folder,
            """
            create table f as select pick(i, 'a', 4) a, pick(i, 'b', 12) b, pick(i, 'c', 300) c,
              floor(pow(20000, pick(i, 'z', 100000) / 100000.0))::int zipf, pick(i, 'u', 15000) buyer,
              (i // 4)::int basket, i::int id, (pick(i, 'p', 100000) / 100.0)::decimal(10, 2) price from range(30000) t(i);
            create table nothing (a int)
            """,
            "{'name': 'm', 'fact_table': 'F'}",
            "{'name': 'none', 'fact_table': 'NOTHING'}");
  }

  @AfterAll
  void close() throws SQLException {
    lab.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"A", "C", "ZIPF", "BUYER", "BASKET", "ID", "A B C", "B ZIPF", "C BUYER"})
  void aFifthOfTheRowsTellsTheCombinationsOfAll(String names) throws Exception {
    CubeDefinition cube = lab.draft(cube("'" + names.replace(" ", "', '") + "'", "")).definition();
    List<ColumnRef> columns = cube.rowKeyColumns();
    Object real =
        lab.warehouse
            .duckDb()
            .rows(
                "select count(*) from (select distinct %s from f)"
                    .formatted(names.replace(' ', ',')))
            .get(0)
            .get(0);
    assertThat(lab.sampler(0.2).sample(cube.model(), Set.copyOf(columns)).distinct(columns))
        .isCloseTo(((Long) real).doubleValue(), withinPercentage(15));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'A', 'B', 'C', 'ZIPF' | 'SUM(PRICE)', 'MAX(BUYER)'",
        "'A', 'B' | 'COUNT(DISTINCT BUYER)', 'APPROX_COUNT_DISTINCT(ID)', 'TOP_N(PRICE, C)'",
        "'A', 'C' | 'RAW(PRICE)', 'PERCENTILE(PRICE)'"
      })
  void theSizeIsWithinAQuarterOfTheBuilt(String dimensions, String measures) throws Exception {
    Estimate estimate = estimate(cube(dimensions, measures), 0.2);
    Segment.Contents real = lab.build(Lab.json(cube(dimensions, measures)));
    assertThat(estimate.sourceRows()).isCloseTo(30_000, withinPercentage(5));
    assertThat(estimate.cells()).isCloseTo((double) real.cells(), withinPercentage(15));
    assertThat(estimate.bytes()).isCloseTo((double) real.bytes(), withinPercentage(25));
  }

  @Test
  void keptRowsAreSizedToo() throws Exception {
    String plain = cube("'A', 'B'", "");
    String keeping = plain.replace("}", ", 'keep_rows': ['C', 'ZIPF', 'BUYER', 'PRICE']}");
    Estimate estimate = estimate(keeping, 0.2);

    assertThat(estimate(plain, 0.2).keptBytes()).isZero();
    assertThat(estimate.keptBytes()).isBetween(0.95 * estimate.bytes(), estimate.bytes());
    assertThat(estimate.bytes())
        .isCloseTo((double) lab.build(Lab.json(keeping)).bytes(), withinPercentage(25));
  }

  @Test
  void aLargeExpansionIsBlamedOnItsCause() throws Exception {
    assertThat(estimate(cube("'A', 'B'", ""), 0.1).warning()).isNull();
    assertThat(
            estimate(cube("'A', 'B', 'C', 'ZIPF', 'BUYER', 'BASKET', 'PRICE', 'ID'", ""), 0.1)
                .warning())
        .contains("255 cuboids", "because of F.ID, F.PRICE");
    assertThat(
            estimate(cube("'A', 'B', 'C', 'ZIPF', 'BUYER', 'ID'", "'PERCENTILE(PRICE)'"), 0.1)
                .warning())
        .containsPattern("the measure PERCENTILE\\w+ takes");
  }

  @Test
  void anEmptySourceGivesAnEmptyCube() throws Exception {
    String cube = "{'name': 'e', 'model_name': 'none', 'dimensions': ['A'], 'measures': []}";
    assertThat(estimate(cube, 1))
        .extracting(Estimate::cells, Estimate::bytes, Estimate::expansion)
        .containsOnly(0.0);
    assertThat(lab.advise(cube).notes()).anyMatch(note -> note.contains("no rows"));
  }

  /** A limit of 1 makes the same rules too many to list. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "0 | {}",
        "0 | {'select_rule': {'mandatory_dims': ['A'], 'hierarchy_dims': [['B', 'C', 'ID']]}}",
        "0 | {'includes': ['A', 'B', 'C', 'ID'], 'select_rule': {'joint_dims': [['A', 'B']]}}",
        "8 | {'select_rule': {'dim_cap': 3}}",
        "8 | {'includes': ['A', 'B', 'C', 'ID', 'ZIPF']}, {'includes': ['B', 'C', 'ID', 'ZIPF', 'BUYER', 'PRICE']}"
      })
  void cuboidsAreCountedAndSizedWithoutListingThem(int percent, String groups) throws Exception {
    String cube =
        cube("'A', 'B', 'C', 'ZIPF', 'BUYER', 'BASKET', 'ID', 'PRICE'", "")
            .replace("}", ", 'parent_forward': 9, 'aggregation_groups': [" + groups + "]");
    Estimate listed = estimate(cube + "}", 0.05);
    Estimate drawn =
        estimate(
            cube + ", 'override_kylin_properties': {'kylin.cube.aggrgroup.max-combination': '1'}}",
            0.05);
    assertThat(List.of(listed.tooMany(), drawn.tooMany(), drawn.cuboidsExact()))
        .containsExactly(false, true, percent == 0);
    assertThat(drawn.cuboids()).isCloseTo(listed.cuboids(), withinPercentage(percent));
    assertThat(drawn.bytes()).isCloseTo(listed.bytes(), withinPercentage(12));
  }

  private static String cube(String dimensions, String measures) {
    return "{'name': 'c', 'model_name': 'm', 'dimensions': [%s], 'measures': [%s]}"
        .formatted(dimensions, measures);
  }

  private Estimate estimate(String cube, double fraction) throws Exception {
    CubeDraft draft = lab.draft(cube);
    RowSample sample =
        lab.sampler(fraction)
            .sample(draft.definition().model(), Set.copyOf(draft.definition().flatColumns()));
    return new Estimator(draft, sample).sizes(draft).total();
  }
}
