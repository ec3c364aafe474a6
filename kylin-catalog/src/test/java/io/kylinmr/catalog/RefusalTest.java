package io.kylinmr.catalog;

import static io.kylinmr.catalog.Shop.with;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each mistake gives one error, with its file, its field and its reason. */
class RefusalTest {
  private static Catalog catalog;

  @BeforeAll
  static void applyTheShop(@TempDir Path folder) throws IOException {
    catalog = Shop.catalog(new FileMetadataStore(folder), Settings.DEFAULTS);
    catalog.apply(Shop.ALL, "shop", false);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'name': 'a-b'             | name: 'a-b' is not a name
          'name': 'a\\nb'           | name: 'a\\nb' is not a name
          'name': null              | name: This is required
          'model_name': 'stars'     | model_name: The project 'shop' has no model 'stars'. Did you mean 'star'?
          'is_draft': true          | is_draft: A draft
          'row_key': {}             | row_key: There is no such field. Did you mean 'rowkey'?
          'dimensions': []          | dimensions: This list needs at least one entry
          'dimensions': 'DAY'       | dimensions: This must be a list
          'dimensions': ['DAY', null] | dimensions[1]: This is required
          'dimensions': ['CHANEL']  | dimensions[0]: No table of the model has a column 'CHANEL'. Did you mean 'CHANNEL'?
          'dimensions': ['X.NAME']  | dimensions[0]: The model has no table 'X'
          'dimensions': [{'colum': 'DAY'}] | dimensions[0].colum: There is no such field
          'dimensions': [{'table': 'SALES', 'derived': ['QTY']}]    | dimensions[0].table: Only a joined table of kind LOOKUP
          'dimensions': [{'table': 'REGION', 'derived': ['CODE']}]  | dimensions[0].derived[0]: The table SHOP.REGION has no column 'CODE'
          'dimensions': [{'table': 'REGION', 'column': 'ID', 'derived': ['NAME']}] | dimensions[0].column: A dimension has a column or derived columns, not both
          'dimensions': [{'table': 'REGION', 'derived': ['NAME']}], 'rowkey': {'rowkey_columns': ['REGION.NAME']} | rowkey.rowkey_columns[0]: REGION.NAME is derived, so it is not in the row key. Use its foreign key, [SALES.REGION_ID]
          'rowkey': {'rowkey_columns': ['DAY', 'NAME']}   | rowkey.rowkey_columns: The row key lacks [SALES.CHANNEL]
          'rowkey': {'rowkey_columns': ['DAY', 'DAY']}    | rowkey.rowkey_columns[1]: SALES.DAY is in the row key twice
          'rowkey': {'rowkey_columns': ['QTY']}           | rowkey.rowkey_columns[0]: SALES.QTY is not one of the cube's dimensions
          'rowkey': {'rowkey_columns': ['NAME', {'column': 'DAY', 'isShardBy': true}, {'column': 'CHANNEL', 'isShardBy': true}]} | rowkey.rowkey_columns[2].isShardBy: Only one column
          'aggregation_groups': []                        | aggregation_groups: This list needs at least one entry
          'aggregation_groups': [{'includes': []}]        | aggregation_groups[0].includes: This list needs at least one entry
          'aggregation_groups': [{'includes': ['DAY', 'SALES.DAY']}] | aggregation_groups[0].includes[1]: SALES.DAY is in this list twice
          'aggregation_groups': [{'includes': ['DAY'], 'select_rule': {'mandatory_dims': ['NAME']}}] | aggregation_groups[0].select_rule.mandatory_dims[0]: REGION.NAME is not in this group's includes
          'aggregation_groups': [{'select_rule': {'joint_dims': [['DAY']]}}] | aggregation_groups[0].select_rule.joint_dims[0]: A hierarchy or a joint needs at least two
          'aggregation_groups': [{'select_rule': {'mandatory_dims': ['DAY'], 'hierarchy_dims': [['DAY', 'NAME']]}}] | aggregation_groups[0].select_rule.hierarchy_dims[0][0]: SALES.DAY is already in this group's mandatory_dims
          'aggregation_groups': [{'select_rule': {'dim_cap': 1.5}}] | aggregation_groups[0].select_rule.dim_cap: This must be a whole number
          'override_kylin_properties': {'kylin.cube.aggrgroup.max.combination': 6} | dimensions: These dimensions have 7 combinations, and the limit is 6. In aggregation_groups, split
          'override_kylin_properties': {'kylin.cube.aggrgroup.max-combination': 'many'} | override_kylin_properties.kylin.cube.aggrgroup.max-combination: The setting
          'measures': ['PRICE']               | measures[0]: 'PRICE' is not a measure
          'measures': ['AVG(PRICE)']          | measures[0]: A cube keeps no AVG
          'measures': ['MEDIAN(PRICE)']       | measures[0]: 'MEDIAN' is not a measure function
          'measures': ['MAX(CHANNEL)']        | measures[0]: MAX needs a number, but SALES.CHANNEL is varchar(256). Queries can take its MIN and MAX if you make it a dimension
          'measures': ['SUM(CHANNEL)']        | measures[0]: SUM needs a number, but SALES.CHANNEL is varchar(256)
          'measures': ['SUM(1.5)']            | measures[0]: A constant must be a whole number
          'measures': ['TOP_N(QTY)']          | measures[0]: TOP_N takes the column to sum, then
          'measures': ['TOP_N(QTY, 10)']      | measures[0]: TOP_N needs a column here, not 10
          'measures': ['SUM(QTY)', 'sum(qty)'] | measures[1]: Two measures are named SUM_QTY
          'measures': ['COUNT(*)', {'name': 'N', 'function': 'COUNT(1)'}] | measures[1]: An earlier measure already counts rows
          'measures': ['EXTENDED_COLUMN(QTY, CODE)'] | measures[0]: SALES.QTY is not one of the cube's dimensions
          'measures': [{'function': 'COUNT_DISTINCT(QTY)', 'returntype': 'hllc(19)'}] | measures[0].returntype: This must be hllc(4) to hllc(18)
          'measures': [{'function': 'COUNT_DISTINCT(QTY)', 'returntype': 'hllc(3)'}]  | measures[0].returntype: This must be hllc(4) to hllc(18)
          'hbase_mapping': {'column_family': [{'name': 'F', 'columns': [{'qualifier': 'M', 'measure_refs': []}]}]} | hbase_mapping.column_family: No column holds [SUM_PRICE]
          'hbase_mapping': {'column_family': [{'name': 'F', 'columns': [{'qualifier': 'M', 'measure_refs': ['SUM_PRIZE']}]}]} | hbase_mapping.column_family[0].columns[0].measure_refs[0]: The cube has no measure 'SUM_PRIZE'. Did you mean 'SUM_PRICE'?
          'hbase_mapping': {'column_family': [{'name': '../F', 'columns': [{'qualifier': 'M', 'measure_refs': ['SUM_PRICE']}]}]} | hbase_mapping.column_family[0].name: '../F' cannot be used in HBase
          'dictionaries': [{'column': 'DAY', 'builder': 'org.apache.kylin.dict.GlobalDictionaryBuilder'}] | dictionaries[0].builder: A global dictionary does not keep order
          'dictionaries': [{'column': 'QTY'}, {'column': 'QTY'}] | dictionaries[1].column: SALES.QTY is listed twice
          'dictionaries': [{'column': 'QTY', 'reuse': 'QTY'}]    | dictionaries[0].reuse: SALES.QTY must be listed here with a dictionary of its own
          'snapshot_table_desc_list': [{'table_name': 'SHOP.REGION', 'storage_type': 'disk'}] | snapshot_table_desc_list[0].storage_type: This must be one of metaStore, hbase
          'partition_date_start': 20240131 | partition_date_start: '20240131' is not a time
          'aggregation_groups': [{'select_rule': {'mandatory': []}}] | aggregation_groups[0].select_rule.mandatory: There is no such field. Did you mean 'mandatory_dims'?
          'partition_date_start': '2024-02-30' | partition_date_start: '2024-02-30' is not a time
          """)
  void cubes(String fields, String error) throws IOException {
    assertOneError(with(Shop.CUBE, fields), error);
  }

  @ParameterizedTest(name = "{1} over {0}")
  @CsvSource({
    "PRICE, 'decimal(19,4)'",
    "PRICE, 'decimal(11,6)'",
    "RATE, bigint",
    "WEIGHT, bigint",
    "SELLER, integer",
    "SELLER, 'decimal(19,4)'"
  })
  void aReturnTypeTooNarrowForItsColumn(String column, String type) throws IOException {
    assertOneError(
        with(
            Shop.CUBE,
            "'measures': [{'function': 'SUM(%s)', 'returntype': '%s'}]".formatted(column, type)),
        "measures[0].returntype: " + type + " is too narrow for SALES." + column);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "zip, '''zip'' is not an encoding'",
    "integer:9, '''integer:9'' needs a length from 1 to 8'",
    "fixed_length, '''fixed_length'' needs a length'",
    "date:3, '''date:3'' takes no length'",
    "int:4, int:4 cannot hold SALES.DAY"
  })
  void encodings(String encoding, String error) throws IOException {
    String columns = "[{'column': 'DAY', 'encoding': '" + encoding + "'}, 'CHANNEL', 'NAME']";
    assertOneError(
        with(Shop.CUBE, "'rowkey': {'rowkey_columns': " + columns + "}"),
        "rowkey.rowkey_columns[0].encoding: " + error);
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SHOP.COUNTRY  | SHOP.NATION  | lookups[1].table: The project 'shop' has no table SHOP.NATION. Load it from Hive or a database with `tables shop --load SHOP.NATION` or from CSV with `import`
          "fact_table"  | "fact_tabel" | fact_tabel: There is no such field. Did you mean 'fact_table'?
          "left"        | "outer"      | lookups[1].join.type: This must be one of INNER, LEFT, but is "outer"
          "SHOP.COUNTRY" | "SHOP.REGION" | lookups[1].alias: Two tables are called REGION
          ["COUNTRY_ID"] | ["COUNTRY_ID", "QTY"] | lookups[1].join: The keys pair up by position
          ["COUNTRY_ID"] | ["COUNTRY.ID"] | lookups[1].join.foreign_key: COUNTRY hangs from COUNTRY, and these joins never lead to the fact table
          ["ID"], "foreign_key": ["COUNTRY_ID"] | ["ID", "ID"], "foreign_key": ["COUNTRY_ID", "QTY"] | lookups[1].join.foreign_key[1]: A foreign key's columns must be of one table
          ["ID"], "foreign_key": ["REGION_ID"]  | ["SALES.REGION_ID"], "foreign_key": ["REGION_ID"]   | lookups[0].join.primary_key[0]: 'SALES.REGION_ID' must be a column of REGION
          "DAY" | "QTY"      | partition_desc.partition_date_format: SALES.QTY is integer, so it cannot hold values like yyyy-MM-dd
          "DAY" | "SELLER", "partition_date_format": "yyyyMM" | partition_desc.partition_date_format: SALES.SELLER is bigint, so it would be read as epoch milliseconds
          "DAY" | "DAY, QTY" | partition_desc.partition_date_column: Give one column, or the year, month and day
          "DAY" | "DAY", "partition_date_format": "yyyy-mm-dd" | partition_desc.partition_date_format: 'yyyy-mm-dd' cannot place a row in time
          "DAY" | "DAY", "partition_date_format": "year"       | partition_desc.partition_date_format: 'year' is not a Java date pattern
          "DAY" | "DAY", "partition_condition_builder": "a.B"  | partition_desc.partition_condition_builder: 'a.B' is not a known way
          "star" | "star", "filter": "QTY > 0"            | filter: There is no such field. Did you mean 'filter_condition'?
          "star" | "star", "metrics": ["TAX"]             | metrics[0]: No table of the model has a column 'TAX'
          "star" | "star", "filter_condition": "TAX > 0"  | filter_condition: The filter starts with no column.
          """)
  void models(String text, String replacement, String error) {
    assertOneError(Shop.replacing(Shop.MODEL, text, replacement), error);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                            | A definition is one JSON object
          [{'name': 'a'}]               | A definition is one JSON object
          {'license': 'MIT'}            | This is not a definition
          {'name': 'a',\\n 'owner' 'b'} | line 2, column 10: This is not valid JSON
          {'name': 'a',\\n // ours\\n}   | line 2, column 2: This is not valid JSON: it has no comments
          {'name': 'a' /* ours */}      | line 1, column 14: This is not valid JSON: it has no comments
          {'name': 'a',\\n}             | line 2, column 1: This is not valid JSON: a comma comes before the closing }
          {'tables': ['a', ]}           | line 1, column 18: This is not valid JSON: a comma comes before the closing ]
          {“name”: 'a'}                 | line 1, column 2: This is not valid JSON: “ is a curly quote
          {'name': “a”}                 | line 1, column 10: This is not valid JSON: “ is a curly quote
          {'name':\u00a0'a'}            | line 1, column 9: This is not valid JSON: there is a NO-BREAK SPACE
          {'name'：'a'}                  | line 1, column 8: This is not valid JSON: there is a FULLWIDTH COLON
          {'name': 'C:\\data'}          | line 1, column 14: This is not valid JSON: a backslash in text
          {'NAME': 'a', 'tables': []}   | NAME: There is no such field. Did you mean 'name'?
          {'name': 'a', 'name': 'b'}    | line 1, column 21: This is not valid JSON: Duplicate field 'name'
          {'name': 'a'} {'name': 'b'}   | line 1, column 15: Text follows the definition
          {'name': 'a', 'tables': [     | line 1, column 26: This is not valid JSON: Unexpected end-of-input: expected close marker for Array.
          {'name': 't', 'columns': [{'name': 'a', 'datatype': 'text'}]} | columns[0].datatype: 'text' is not a type
          {'name': 't', 'columns': [{'name': 'a', 'datatype': 'int'}, {'name': 'A', 'datatype': 'int'}]} | columns[1].name: The column A is listed twice
          {'name': 't', 'columns': [{'id': 2, 'name': 'a', 'datatype': 'int'}, {'name': 'b', 'datatype': 'int'}]} | columns[1].id: Two columns have the id 2
          """)
  void wholeFiles(String text, String error) {
    assertOneError(Shop.file("x.json", text.replace("\\n", "\n")), error);
  }

  @Test
  void filesPastTheLimitsOrNotInUtf8() {
    assertOneError(Shop.file("x.json", "{'a': " + "[".repeat(100_000)), "The file is over a limit");
    assertOneError(
        Shop.file("x.json", " ".repeat(17 << 20)), "The file is over the limit of 16 MiB");
    assertThatThrownBy(() -> DefinitionFile.decode("x.json", "{}".getBytes(UTF_16)))
        .hasMessageStartingWith("x.json: line 1: This is not UTF-8 text. Save the file as UTF-8");
    assertThatThrownBy(() -> DefinitionFile.decode("x.json", "{}".getBytes(UTF_16LE)))
        .hasMessageStartingWith("x.json: line 1: This is not UTF-8 text.");
    assertThatThrownBy(() -> DefinitionFile.decode("x.json", "{\r\n\r\n\"é\"".getBytes(ISO_8859_1)))
        .hasMessageStartingWith("x.json: line 3: This is not UTF-8 text.");
  }

  @Test
  void allProblemsOfAllFilesComeAtOnce() throws IOException {
    assertThat(
            errors(
                Shop.file("broken.json", "{"),
                with(Shop.MODEL, "'metrics': ['TAX']"),
                with(
                    Shop.CUBE,
                    "'dimensions': ['A', 'B'], 'measures': ['SUM(DAY)'], 'nul_string': []")))
        .extracting(error -> error.replaceAll("^(.*?: .*?): .*", "$1"))
        .containsExactly(
            "broken.json: line 1, column 2",
            "model.json: metrics[0]",
            "cube.json: nul_string",
            "cube.json: dimensions[0]",
            "cube.json: dimensions[1]",
            "cube.json: measures[0]");
  }

  @Test
  void aFloodOfProblemsIsCutShort() throws IOException {
    String columns = "'X', ".repeat(5000);
    assertThat(errors(with(Shop.CUBE, "'dimensions': [" + columns + "'DAY']")))
        .hasSize(101)
        .endsWith("cube.json: There are more than the 100 listed.");
  }

  @Test
  void damagedDefinitionsAreAcceptedOrRefusedButNeverCrash() throws IOException {
    ObjectMapper mapper = new ObjectMapper();
    JsonNode junk =
        mapper.readTree(
            "[null, 0, -1, 1e99, true, '', ' ', '.', 'DAY', 'REGION', 'SUM()', '{FK}', '%s', [], [[]], [null], {}, {'a': 1}]"
                .replace('\'', '"'));
    DefinitionFile cube =
        with(
            Shop.CUBE,
            """
            'dimensions': ['DAY', {'table': 'SALES', 'column': 'QTY'}, {'table': 'REGION', 'derived': ['NAME']}],
            'measures': ['SUM(PRICE)', {'name': 'T', 'function': {'expression': 'TOP_N', 'returntype': 'topn(3)',
              'configuration': {'topn.encoding.SELLER': 'int:4'},
              'parameter': {'type': 'column', 'value': 'QTY', 'next_parameter': {'value': 'SELLER'}}}}],
            'rowkey': {'rowkey_columns': ['QTY', 'REGION_ID', {'column': 'DAY', 'encoding': 'date', 'isShardBy': true}]},
            'aggregation_groups': [{'includes': ['DAY', 'QTY', 'REGION_ID'], 'select_rule':
              {'mandatory_dims': ['DAY'], 'joint_dims': [['QTY', 'REGION_ID']], 'dim_cap': 2}}],
            'hbase_mapping': {'column_family': [{'name': 'F', 'columns': [{'qualifier': 'M', 'measure_refs': ['T', 'SUM_PRICE']}]}]},
            'dictionaries': [{'column': 'SELLER'}, {'column': 'QTY', 'reuse': 'SELLER'}], 'cuboid_black_list': [1]
            """);
    DefinitionFile instance =
        Shop.file("i.json", "{'name': 'i', 'descriptor': 'sales', 'segments': [{}]}");
    DefinitionFile project =
        Shop.file(
            "p.json",
            "{'name': 'shop', 'tables': ['SHOP.REGION'], 'realizations': [{'realization': 'i'}]}");
    List<DefinitionFile> valid = List.of(cube, Shop.MODEL, Shop.REGION, instance, project);
    assertThat(errors(valid.toArray(DefinitionFile[]::new))).isEmpty();
    int refused = 0;
    for (long seed = 0; seed < 3000; seed++) {
      Random random = new Random(seed);
      List<DefinitionFile> files = new ArrayList<>(valid);
      int victim = Math.max(0, random.nextInt(8) - 3);
      JsonNode root = mapper.readTree(files.get(victim).text());
      for (int blows = 1 + random.nextInt(2); blows > 0; blows--) {
        damage(root, junk.get(random.nextInt(junk.size())).deepCopy(), random);
      }
      files.set(victim, new DefinitionFile("damaged.json", root.toString()));
      try {
        refused += errors(files.toArray(DefinitionFile[]::new)).isEmpty() ? 0 : 1;
      } catch (RuntimeException e) {
        throw new AssertionError("seed " + seed + ": " + root, e);
      }
    }
    assertThat(refused).isBetween(1500, 2999);
  }

  private static void damage(JsonNode node, JsonNode junk, Random random) {
    int index = random.nextInt(node.size());
    String field = node.isObject() ? new ArrayList<>(node.properties()).get(index).getKey() : "";
    JsonNode child = node.isObject() ? node.get(field) : node.get(index);
    if (!child.isEmpty() && random.nextInt(5) > 0) {
      damage(child, junk, random);
    } else if (node instanceof ObjectNode object) {
      object.set(field, junk);
    } else {
      ((ArrayNode) node).set(index, junk);
    }
  }

  private static void assertOneError(DefinitionFile file, String start) {
    assertThat(errors(file)).singleElement().asString().startsWith(file.path() + ": " + start);
  }

  private static List<String> errors(DefinitionFile... files) {
    try {
      catalog.apply(List.of(files), null, true);
      return List.of();
    } catch (InvalidInputException e) {
      return e.getMessage().lines().skip(1).map(String::strip).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
