package io.kylinmr.catalog;

import static io.kylinmr.catalog.Shop.replacing;
import static io.kylinmr.catalog.Shop.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.testing.Cubes;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class SegmentGuardTest {
  private Catalog catalog;
  private CubeRepository cubes;
  private CubeDefinition built;

  @BeforeEach
  void startBuildingTheShop(@TempDir Path folder) throws IOException {
    MetadataStore store = new FileMetadataStore(folder);
    catalog = Shop.catalog(store, Settings.DEFAULTS, segment -> built);
    catalog.apply(Shop.ALL, "shop", false);
    cubes = new CubeRepository(store);
    cubes.update(
        "sales", cube -> cube.reserve(new Segment("s", new TimeRange(0, 1), "job", 0, null)));
  }

  static Stream<Arguments> changesOfRows() throws IOException {
    return Stream.of(
        arguments(with(Shop.CUBE, "'null_string': ['-']"), "null strings: adds '-'"),
        arguments(
            with(Shop.MODEL, "'filter_condition': 'QTY > 0'"), "filter: from none to QTY > 0"),
        arguments(with(Shop.MODEL, "'partition_desc': null"), "partitioning: from SALES.DAY"),
        arguments(Shop.file("i.json", "{'name': 'other', 'descriptor': 'sales'}"), "its name"));
  }

  static Stream<Arguments> changesOfContent() throws IOException {
    String stored = "from its stored cuboids";
    String hive = "from its source";
    return Stream.of(
        arguments(
            with(Shop.CUBE, "'dimensions': ['DAY', 'CHANNEL']"),
            "row key: removes REGION.NAME",
            stored),
        arguments(
            with(Shop.CUBE, "'dimensions': ['CHANNEL', 'DAY', 'REGION.NAME']"),
            "row-key order",
            stored),
        arguments(
            with(Shop.CUBE, "'cuboid_black_list': [1]"), "cuboids: adds 0 and removes 1", stored),
        arguments(with(Shop.CUBE, "'measures': ['COUNT(*)']"), "measures: removes SUM", stored),
        arguments(
            with(
                Shop.CUBE,
                "'rowkey': {'rowkey_columns': [{'column': 'DAY', 'encoding': 'date', 'isShardBy': true}, 'CHANNEL', 'NAME']}"),
            "from dict to date\n  shard-by: from none to SALES.DAY",
            stored),
        arguments(
            with(Shop.CUBE, "'measures': ['SUM(PRICE)', 'MAX(QTY)']"),
            "measures: adds MAX(SALES.QTY",
            hive),
        arguments(
            replacing(Shop.MODEL, "inner", "left"),
            "joins: adds LEFT join to LOOKUP table SHOP.REGION",
            hive),
        arguments(
            replacing(Shop.SALES, "(12,6)", "(12,4)"), "adds SUM(SALES.PRICE decimal(12,4))", hive),
        arguments(
            replacing(Shop.SALES, "string", "int"), "row key: adds SALES.CHANNEL integer", hive));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("changesOfContent")
  void areAllowedAndExplained(DefinitionFile change, String named, String way) throws IOException {
    publish();

    List<String> notes = catalog.apply(List.of(change), null, true).notes();

    assertThat(notes)
        .filteredOn(note -> !note.contains("lists no columns"))
        .singleElement()
        .asString()
        .contains("'sales' changes", named, "(1 segment)", way);
    assertThat(catalog.apply(List.of(change), null, false).notes()).isEqualTo(notes);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'dimensions': ['DAY', 'REGION.NAME'] | Queries that need SALES.CHANNEL are refused once
          'measures': ['COUNT(*)']             | Queries that need SUM(SALES.PRICE) are refused once
          """)
  void theQueriesThatWillBeRefusedAreNamed(String change, String refused) throws IOException {
    publish();
    assertThat(catalog.apply(List.of(with(Shop.CUBE, change)), null, true).notes())
        .singleElement()
        .asString()
        .contains(refused)
        .doesNotContain("every query");
  }

  @Test
  void aColumnThatOnlyTheCubePublishesIsLostAtOnce() throws IOException {
    catalog.apply(List.of(with(Shop.MODEL, "'metrics': ['QTY']")), null, false);
    publish();
    DefinitionFile fewer = with(Shop.CUBE, "'dimensions': ['DAY', 'REGION.NAME']");
    assertThat(catalog.apply(List.of(fewer), null, true).notes())
        .last()
        .asString()
        .contains("publishes SALES.CHANNEL, so users who are not admins lose that at once");
  }

  @Test
  void aRefusalHasTheFieldThatCausesIt() throws IOException {
    publish();
    DefinitionFile filtered = with(Shop.MODEL, "'filter_condition': 'QTY > 0'");
    assertThat(catalog.preview(List.of(filtered), "shop", any -> {}).effects())
        .singleElement()
        .matches(effect -> effect.refuses() && "filter_condition".equals(effect.field()));
  }

  @Test
  void aRetentionInDaysOrSecondsIsRefused() {
    assertThatThrownBy(
            () ->
                catalog.apply(List.of(with(Shop.CUBE, "'retention_range': 2592000")), null, false))
        .hasMessageContainingAll("retention_range", "in milliseconds");
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("changesOfRows")
  void areRefusedOnceASegmentIsReady(DefinitionFile change, String named) throws IOException {
    assertThat(catalog.apply(List.of(change), null, true).items()).hasSize(1);
    publish();
    List<DefinitionFile> before = catalog.export("shop");
    assertThatThrownBy(() -> catalog.apply(List.of(change), null, false))
        .isInstanceOf(ConflictException.class)
        .hasMessageContainingAll("'sales' has ready segments", named);
    assertThat(catalog.export("shop")).isEqualTo(before);
  }

  @Test
  void otherChangesNeedNoRewrite() throws IOException {
    publish();
    DefinitionFile cube =
        with(
            Shop.CUBE,
            """
            'measures': ['COUNT(*)', {'name': 'GMV', 'function': 'SUM(PRICE)'}],
            'override_kylin_properties': {'kylin.reducers': 2}, 'partition_date_start': '2020-01-01'
            """);
    DefinitionFile region =
        Shop.table("REGION", "SIZE int, ID bigint, NAME varchar(999), COUNTRY_ID int");

    ApplyResult result =
        catalog.apply(
            List.of(cube, region, replacing(Shop.SALES, "(12,6)", "(15,6)")), null, false);

    assertThat(result.notes()).isEmpty();
    assertThat(result.items())
        .extracting(ApplyResult.Item::outcome)
        .containsOnly(ApplyResult.Outcome.CHANGED);
  }

  @Test
  void aDerivedColumnMustBeInTheSnapshots() throws IOException {
    catalog.apply(List.of(deriving("'NAME'")), null, false);
    publish();
    assertThat(catalog.apply(List.of(deriving("'NAME', 'COUNTRY_ID'")), null, false).notes())
        .isEmpty();
    DefinitionFile wider = Shop.table("REGION", "ID int, NAME string, COUNTRY_ID int, SIZE int");
    assertThat(catalog.apply(List.of(wider, deriving("'SIZE'")), null, false).notes())
        .singleElement()
        .asString()
        .contains("derived dimensions: adds REGION.SIZE integer", "from its source");
  }

  private static DefinitionFile deriving(String columns) throws IOException {
    return with(Shop.CUBE, "'dimensions': [{'table': 'REGION', 'derived': [" + columns + "]}]");
  }

  private void publish() throws IOException {
    built = catalog.cube("sales").definition();
    cubes.update("sales", cube -> Cubes.publish(cube, "s", 1));
  }
}
