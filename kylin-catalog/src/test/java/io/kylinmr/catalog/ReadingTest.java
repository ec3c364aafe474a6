package io.kylinmr.catalog;

import static io.kylinmr.catalog.Shop.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What valid definitions resolve to. */
class ReadingTest {
  private Catalog catalog;

  @BeforeEach
  void applyTheShop(@TempDir Path folder) throws IOException {
    catalog = Shop.catalog(new FileMetadataStore(folder), Settings.DEFAULTS);
    catalog.apply(Shop.ALL, "shop", false);
  }

  @Test
  void theShortFormEqualsKylinsFullForm() throws IOException {
    CubeDefinition brief =
        cube(
            """
            'dimensions': ['day', {'table': 'COUNTRY', 'derived': ['NAME']}],
            'measures': ['top_n( price, seller )', {'function': 'SUM(QTY)'}]
            """);
    CubeDefinition full =
        cube(
            """
            'dimensions': [{'name': 'D', 'table': 'SHOP.SALES', 'column': 'DAY', 'derived': null},
              {'name': 'D', 'table': 'COUNTRY', 'column': '{FK}', 'derived': ['NAME']}],
            'measures': [
              {'name': 'TOP_N_PRICE_SELLER', 'function': {'expression': 'TOP_N',
                'returntype': 'topn(100, 4)', 'parameter': {'type': 'column', 'value': 'SALES.PRICE',
                  'next_parameter': {'type': 'column', 'value': 'SHOP.SALES.SELLER'}}}},
              {'name': 'sum_qty', 'function': {'expression': 'SUM', 'returntype': 'bigint',
                'parameter': {'type': 'column', 'value': 'QTY', 'next_parameter': null}}},
              {'name': '_COUNT_', 'function': {'expression': 'COUNT', 'returntype': 'bigint',
                'parameter': {'type': 'constant', 'value': '1'}}}],
            'rowkey': {'rowkey_columns': [{'column': 'SALES.DAY', 'encoding': 'dict'},
              {'column': 'REGION.COUNTRY_ID', 'encoding': 'dict', 'isShardBy': false}]},
            'aggregation_groups': [{'includes': ['DAY', 'COUNTRY_ID'],
              'select_rule': {'mandatory_dims': []}}],
            'hbase_mapping': {'column_family': [
              {'name': 'f1', 'columns': [{'qualifier': 'M', 'measure_refs': ['SUM_QTY', '_COUNT_']}]},
              {'name': 'f2', 'columns': [{'qualifier': 'M', 'measure_refs': ['TOP_N_PRICE_SELLER']}]}]}
            """);
    assertThat(brief).isEqualTo(full);
    assertThat(brief.cuboids().ids()).containsExactly(1L, 2L, 3L);
    assertThat(brief.flatColumns())
        .hasToString(
            "[SALES.DAY, REGION.COUNTRY_ID, SALES.PRICE, SALES.SELLER, SALES.QTY, COUNTRY.ID]");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'COUNT(*)'                   | _COUNT_ COUNT [] 1 [] 0
          'count(7)'                   | _COUNT_ COUNT [] 1 [] 0
          'COUNT(CHANNEL)'             | COUNT_CHANNEL COUNT [SALES.CHANNEL] null [] 0
          'SUM(-2)'                    | SUM_-2 SUM [] -2 [] 0
          'MAX(COUNTRY.ID)'            | MAX_COUNTRY_ID MAX [COUNTRY.ID] null [] 0
          'TOP_N(1, SELLER, CODE)'     | TOP_N_1_SELLER_CODE TOP_N [] 1 [SALES.SELLER dict, COUNTRY.CODE dict] 100
          'APPROX_COUNT_DISTINCT(QTY, AT)' | APPROX_COUNT_DISTINCT_QTY_AT APPROXIMATE_COUNT_DISTINCT [SALES.QTY, SALES.AT] null [] 12
          'COUNT(DISTINCT QTY)'        | COUNT_DISTINCT_QTY EXACT_COUNT_DISTINCT [SALES.QTY] null [] 0
          'PERCENTILE(QTY)'            | PERCENTILE_QTY PERCENTILE [SALES.QTY] null [] 100
          'EXTENDED_COLUMN(DAY, CODE)' | EXTENDED_COLUMN_DAY_CODE EXTENDED_COLUMN [SALES.DAY, COUNTRY.CODE] null [] 256
          'STDDEV_SUM(QTY)'            | STDDEV_SUM_QTY STDDEV_SUM [SALES.QTY] null [] 0
          {'name': 'n', 'function': 'COUNT_DISTINCT(QTY)', 'returntype': 'hllc14'}  | N APPROXIMATE_COUNT_DISTINCT [SALES.QTY] null [] 14
          {'name': 'n', 'function': 'SUM(RATE)', 'returntype': 'decimal(4,2)'}      | N SUM [SALES.RATE] null [] 0
          {'name': 'n', 'function': 'SUM(WEIGHT)', 'returntype': 'decimal(19,4)'}   | N SUM [SALES.WEIGHT] null [] 0
          {'name': 'n', 'function': 'TOP_N(QTY, SELLER)', 'returntype': 'topn(5)', 'configuration': {'topn.encoding.SALES.SELLER': 'int:4'}} | N TOP_N [SALES.QTY] null [SALES.SELLER int:4] 5
          """)
  void measures(String json, String expected) throws IOException {
    List<Measure> measures = cube("'measures': [" + json + "]").measures();
    Measure it = measures.get(0);
    assertThat(
            Stream.of(
                    it.name(),
                    it.kind(),
                    it.columns(),
                    it.constant(),
                    keys(it.groupBy()),
                    it.size())
                .map(String::valueOf)
                .collect(joining(" ")))
        .isEqualTo(expected);
    assertThat(measures).filteredOn(Measure::countsRows).hasSize(1);
  }

  @Test
  void theRowKeyDecidesOrderEncodingsAndBits() throws IOException {
    CubeDefinition cube =
        cube(
            """
            'dimensions': ['DAY', 'AT', 'COUNTRY.NAME', {'table': 'REGION', 'derived': ['NAME:1-1']}],
            'rowkey': {'rowkey_columns': ['AT', {'column': 'NAME', 'encoding': 'FIXED_LENGTH:12'},
              {'column': 'REGION_ID', 'encoding': 'integer:2', 'isShardBy': true}, 'DAY']},
            'aggregation_groups': [{'includes': ['DAY', 'AT'], 'select_rule': {'mandatory_dims': ['AT']}}]
            """);
    assertThat(keys(cube.rowKey()))
        .containsExactly(
            "SALES.AT dict",
            "COUNTRY.NAME fixed_length:12",
            "SALES.REGION_ID integer:2",
            "SALES.DAY dict");
    assertThat(cube.shardBy()).hasToString("SALES.REGION_ID");
    assertThat(cube.cuboids().ids()).containsExactly(0b1001L, 0b1111L);
    assertThat(cube.derived())
        .extracting(it -> it.column() + " " + it.hosts() + " " + it.oneToOne())
        .containsExactly("REGION.NAME [SALES.REGION_ID] true");
  }

  @Test
  void anAddedCountJoinsTheFirstMappedColumn() throws IOException {
    String mapping =
        "[{'name': 'a', 'columns': [{'qualifier': 'q', 'measure_refs': ['sum_price']}]}]";
    assertThat(cube("'hbase_mapping': {'column_family': " + mapping + "}").measureGroups())
        .containsExactly(new MeasureGroup("A", "q", List.of(0, 1)));
  }

  @ParameterizedTest
  @CsvSource({
    "2024-01-02, 1704153600000",
    "2024/01/02, 1704153600000",
    "2024-01-02 00:00:01, 1704153601000",
    "1969-12-31T23:59, -60000",
    "-5, -5"
  })
  void theFirstStartIsADateOrMilliseconds(String text, long millis) throws IOException {
    cube("'partition_date_start': '" + text + "'");
    assertThat(catalog.cube("sales").firstStart()).isEqualTo(millis);
  }

  @Test
  void joinsAreOrderedParentsFirstAndATableMayHaveTwoAliases() throws IOException {
    apply(
        with(
            Shop.MODEL,
            """
            'fact_table_alias': 's',
            'lookups': [{'table': 'SHOP.COUNTRY', 'alias': 'c', 'join':
              {'type': 'Left', 'primary_key': ['SHOP.COUNTRY.ID'], 'foreign_key': ['HOME.COUNTRY_ID']}}],
            'join_tables': [
              {'table': 'SHOP.REGION', 'alias': 'home', 'kind': 'FACT', 'join':
                {'type': 'INNER', 'primary_key': ['HOME.ID'], 'foreign_key': ['SALES.SELLER']}},
              {'table': 'SHOP.REGION', 'join':
                {'type': 'inner', 'primary_key': ['ID'], 'foreign_key': ['S.REGION_ID']}}]
            """));
    assertThat(catalog.models("shop").get(0).joins())
        .extracting(it -> it.type() + " " + it.kind() + it.primaryKey() + it.foreignKey())
        .containsExactly(
            "INNER FACT[HOME.ID][S.SELLER]",
            "LEFT LOOKUP[C.ID][HOME.COUNTRY_ID]",
            "INNER LOOKUP[REGION.ID][S.REGION_ID]");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'partition_date_column': ''                                        | null
          'partition_date_column': 'SHOP.SALES.AT'                           | [SALES.AT] yyyy-MM-dd null
          'partition_date_column': 'SELLER', 'partition_date_format': ''     | [SALES.SELLER]  null
          'partition_date_column': 'YEAR', 'partition_date_format': 'yyyyMM' | [REGION.YEAR] yyyyMM null
          'partition_date_column': 'CHANNEL', 'partition_date_format': 'MM/dd/yyyy' | [SALES.CHANNEL] MM/dd/yyyy null
          'partition_date_column': 'DAY', 'partition_time_column': 'CHANNEL' | [SALES.DAY] yyyy-MM-dd SALES.CHANNEL
          'partition_date_column': 'REGION.ID', 'partition_condition_builder': 'PartitionDesc$YearMonthDayPartitionConditionBuilder' | [REGION.YEAR, REGION.MONTH, REGION.DAY] yyyy-MM-dd null
          'partition_date_column': 'QTY, SALES.SELLER,MONTH', 'partition_condition_builder': 'CustomYearMonthDayFieldPartitionConditionBuilder' | [SALES.QTY, SALES.SELLER, REGION.MONTH] yyyy-MM-dd null
          """)
  void partitionForms(String fields, String expected) throws IOException {
    apply(
        Shop.table("REGION", "ID int, NAME string, COUNTRY_ID int, YEAR int, MONTH int, DAY int"));
    apply(with(Shop.MODEL, "'partition_desc': {" + fields + "}"));
    Partitioning it = catalog.models("shop").get(0).partitioning();
    assertThat(
            it == null ? "null" : it.dateColumns() + " " + it.dateFormat() + " " + it.timeColumn())
        .isEqualTo(expected);
  }

  @Test
  void columnsFollowTheirIdsAndComplexOnesAreLeftOut() throws IOException {
    apply(
        Shop.file(
            "t.json",
            """
            {'name': 'v', 'table_type': 'VIRTUAL_VIEW', 'columns': [
              {'id': '10', 'name': 'b', 'datatype': 'long'}, {'id': '9', 'name': 'a', 'datatype': 'decimal'},
              {'id': '11', 'name': 'c', 'datatype': 'array<string>'}]}
            """));
    TableName name = new TableName("DEFAULT", "V");
    List<Column> columns =
        List.of(new Column("A", DataType.decimal(19, 4)), new Column("B", DataType.BIGINT));
    assertThat(catalog.table("shop", name)).contains(new Table(name, columns, true));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'team': 'finance'          | team: This field is unknown
          'dimensions': ['NAME']     | dimensions[0]: NAME is taken from REGION.
          'storage_type': 0          | storage_type: This has no effect
          'cuboid_black_list': [7]   | cuboid_black_list[0]: This has no effect
          'override_kylin_properties': {'kylin.port': 'x'}  | override_kylin_properties.kylin.port: This setting has no effect in a definition.
          'override_kylin_properties': {'kylin.reducer': 1} | override_kylin_properties.kylin.reducer: This setting has no effect here. Did you mean 'kylin.reducers'?
          """)
  void notes(String fields, String note) throws IOException {
    assertThat(apply(with(Shop.CUBE, fields)).notes())
        .singleElement()
        .asString()
        .startsWith("cube.json: " + note);
  }

  @Test
  void aFilterIsPointedOut() throws IOException {
    assertThat(apply(with(Shop.MODEL, "'filter_condition': 'QTY > 0', 'metrics': ['QTY']")).notes())
        .containsExactly(
            "model.json: filter_condition: The cubes of this model hold only the rows where QTY > 0."
                + " They answer only queries that have this condition too, unless the model has `filter_implicit`.");
  }

  @Test
  void aFileSavedOnWindowsIsTheSameFile() throws IOException {
    byte[] bytes = ("\uFEFF" + Shop.CUBE.text().replace("\n", "\r\n")).getBytes(UTF_8);
    assertThat(apply(DefinitionFile.decode("C:\\cube_desc\\sales.json", bytes)).items())
        .extracting(ApplyResult.Item::outcome)
        .containsExactly(ApplyResult.Outcome.UNCHANGED);
  }

  @Test
  void noBreakSpacesAroundNamesAndNumbersAreSpaces() throws IOException {
    CubeDefinition plain = cube("'dimensions': ['DAY'], 'measures': ['TOP_N(PRICE, SELLER)']");
    assertThat(
            cube(
                "'dimensions': ['DAY\u00a0'], 'measures': ['TOP_N\u00a0(PRICE,\u00a0SELLER)'], 'parent_forward': '3\u00a0'"))
        .isEqualTo(plain);
  }

  @Test
  void aDefinitionSurvivesBeingStoredWithASegment() throws IOException {
    CubeDefinition cube =
        cube(
            """
            'dimensions': ['DAY', {'table': 'REGION', 'derived': ['NAME']}], 'null_string': ['', ' '],
            'rowkey': {'rowkey_columns': ['DAY', {'column': 'REGION_ID', 'isShardBy': true}]},
            'measures': ['TOP_N(3, SELLER)', 'MIN(PRICE)']
            """);
    Json<CubeDefinition> json = new Json<>("definition", 1, CubeDefinition.class);
    assertThat(json.read(json.write(cube), "it")).isEqualTo(cube);
    assertThat(cube.nullStrings()).containsExactly("", " ");
  }

  private static List<String> keys(List<KeyColumn> columns) {
    return columns.stream().map(key -> key.column() + " " + key.encoding()).toList();
  }

  private CubeDefinition cube(String fields) throws IOException {
    apply(with(Shop.CUBE, fields));
    return catalog.cube("sales").definition();
  }

  private ApplyResult apply(DefinitionFile file) throws IOException {
    return catalog.apply(List.of(file), null, false);
  }
}
