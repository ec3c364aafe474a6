package io.kylinmr.catalog;

import static io.kylinmr.catalog.Shop.file;
import static io.kylinmr.catalog.Shop.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.cube.cuboid.CuboidSettings;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CatalogTest {
  private MetadataStore store;
  private Catalog catalog;

  @BeforeEach
  void open(@TempDir Path folder) {
    store = new FileMetadataStore(folder);
    catalog = Shop.catalog(store, Settings.DEFAULTS);
  }

  @Test
  void saysWhatItCreatedChangedAndLeft() throws IOException {
    assertThat(apply("shop", Shop.SALES, Shop.REGION))
        .containsExactly(
            "CREATED shop project shop",
            "CREATED shop table SHOP.REGION",
            "CREATED shop table SHOP.SALES");
    assertThat(apply("SHOP", with(Shop.SALES, ""), Shop.table("REGION", "ID int")))
        .containsExactly("CHANGED shop table SHOP.REGION", "UNCHANGED shop table SHOP.SALES");
  }

  @Test
  void aDryRunOrOneBadFileSavesNothing() throws IOException {
    assertThat(catalog.apply(Shop.ALL, "shop", true).items()).hasSize(6);
    assertThatThrownBy(() -> apply("shop", Shop.SALES, Shop.MODEL))
        .hasMessageContaining("2 problems");
    assertThatThrownBy(() -> apply("../shop", Shop.SALES)).hasMessageContaining("is not a name");
    assertThat(catalog.projects()).isEmpty();
  }

  @Test
  void exportGivesBackWhatWasWrittenAndAppliesAsANoOp() throws IOException {
    catalog.apply(Shop.ALL, "shop", false);
    long version = store.get("catalog").orElseThrow().version();
    List<DefinitionFile> files = Shop.catalog(store, Settings.DEFAULTS).export("Shop");
    assertThat(files)
        .contains(
            new DefinitionFile("table/SHOP.SALES--shop.json", Shop.SALES.text()),
            new DefinitionFile("model_desc/star.json", Shop.MODEL.text()),
            new DefinitionFile("cube_desc/sales.json", Shop.CUBE.text()));
    assertThat(apply(null, files.toArray(DefinitionFile[]::new)))
        .hasSize(6)
        .allMatch(item -> item.startsWith("UNCHANGED"));
    assertThat(store.get("catalog").orElseThrow().version()).isEqualTo(version);
  }

  @Test
  void readsFormatOne() throws IOException {
    store.compareAndSet(
        "catalog",
        MetadataStore.ABSENT,
        """
        {"format":"catalog","format_version":1,"content":{"documents":[
        {"kind":"PROJECT","project":"p","name":"p","text":"{\\"name\\":\\"p\\"}"},
        {"kind":"TABLE","project":"p","name":"DEFAULT.T","text":"{\\"name\\":\\"t\\",\\"columns\\":[{\\"name\\":\\"a\\",\\"datatype\\":\\"int\\"}]}"},
        {"kind":"MODEL_DESC","project":"p","name":"m","text":"{\\"name\\":\\"m\\",\\"fact_table\\":\\"t\\"}"},
        {"kind":"CUBE_DESC","project":"p","name":"d","text":"{\\"name\\":\\"d\\",\\"model\\":\\"m\\",\\"dimensions\\":[\\"a\\"],\\"measures\\":[]}"},
        {"kind":"CUBE","project":"p","name":"c","text":"{\\"name\\":\\"c\\",\\"descriptor\\":\\"d\\"}"}]}}
        """);
    assertThat(catalog.cube("c").definition().flatColumns()).hasToString("[T.A]");
  }

  @Test
  void aTableThatAnEarlierReleaseReadFromHiveStaysThereWhateverItSaid() throws IOException {
    String table =
        "{'name':'t','source_type':8,'source_properties':{'a':'b'},'columns':[{'name':'a','datatype':'int'}]}"
            .replace('\'', '"');
    store.compareAndSet(
        "catalog",
        MetadataStore.ABSENT,
        """
        {"format":"catalog","format_version":1,"content":{"documents":[
        {"kind":"PROJECT","project":"p","name":"p","text":"{\\"name\\":\\"p\\"}"},
        {"kind":"TABLE","project":"p","name":"DEFAULT.T","text":"%s"}]}}
        """
            .formatted(table.replace("\"", "\\\"")));
    Table inHive =
        new Table(TableName.parse("T"), List.of(new Column("A", DataType.parse("int"))), false);
    assertThat(catalog.tables("p")).containsExactly(inHive);

    catalog.apply(List.of(new DefinitionFile("t.json", table)), "q", false);

    assertThat(catalog.tables("p")).containsExactly(inHive);
    assertThat(catalog.tables("q"))
        .containsExactly(
            new Table(inHive.name(), inHive.columns(), false, SourceType.JDBC, Map.of("a", "b")));
  }

  @Test
  void whatDependsOnAChangedTableIsCheckedAgain() throws IOException {
    catalog.apply(Shop.ALL, "shop", false);
    Table region = catalog.table("shop", TableName.parse("shop.region")).orElseThrow();
    Table nameless =
        new Table(region.name(), List.of(region.columns().get(0), region.columns().get(2)), false);
    assertThatThrownBy(() -> catalog.saveTable("shop", nameless))
        .hasMessageContaining(
            "cube 'sales' of project 'shop', applied earlier: dimensions[2]: The table SHOP.REGION has no column 'NAME'");
    catalog.saveTable("other", nameless);
    catalog.saveTable("shop", region);
    assertThat(catalog.tables("other")).containsExactly(nameless);
    assertThat(catalog.export("shop"))
        .extracting(DefinitionFile::text)
        .contains(Shop.REGION.text());
  }

  @Test
  void filesFindTheirProjects() throws IOException {
    assertThatThrownBy(() -> apply(null, Shop.SALES))
        .hasMessageContaining("Name one with --project");
    DefinitionFile own =
        new DefinitionFile("SHOP.SALES--b.json", Shop.table("SALES", "X int").text());
    assertThat(
            apply(
                null,
                file("a.json", "{'name': 'a', 'models': ['star']}"),
                file("b.json", "{'name': 'b', 'tables': ['SHOP.SALES', 'SHOP.REGION']}"),
                own,
                Shop.CUBE,
                Shop.MODEL,
                Shop.SALES,
                Shop.REGION,
                Shop.COUNTRY))
        .contains(
            "CREATED a cube sales", "CREATED a table SHOP.REGION", "CREATED b table SHOP.REGION")
        .doesNotContain("CREATED b table SHOP.COUNTRY");
    assertThat(catalog.table("b", TableName.parse("SHOP.SALES")).orElseThrow().columns())
        .hasSize(1);
    assertThat(apply(null, with(Shop.CUBE, "'name': 'more'")))
        .containsExactly("CREATED a cube more");
    assertThatThrownBy(() -> apply(null, Shop.REGION))
        .hasMessageContaining("any of the projects [a, b]");
    assertThatThrownBy(() -> apply(null, file("c.json", "{'NAME': 'c', 'MODEL_NAME': 'star'}")))
        .hasMessageContaining("c.json: NAME: There is no such field. Did you mean 'name'?");
  }

  @Test
  void theProjectOptionBeatsTheProjectFile() throws IOException {
    apply("mine", file("project/theirs.json", "{'name': 'theirs'}"), Shop.SALES);
    assertThat(apply(null, catalog.export("mine").toArray(DefinitionFile[]::new)))
        .containsExactly("UNCHANGED mine project mine", "UNCHANGED mine table SHOP.SALES");
  }

  @Test
  void twoFilesCannotDefineOneThing() {
    assertThatThrownBy(
            () -> apply("p", Shop.SALES, new DefinitionFile("copy.json", Shop.SALES.text())))
        .hasMessageContaining("copy.json: name: SALES.json also defines the table 'SHOP.SALES'");
  }

  @Test
  void cubeNamesAreUniqueAcrossProjects() throws IOException {
    catalog.apply(Shop.ALL, "shop", false);
    apply("other", Shop.SALES, Shop.REGION, Shop.COUNTRY, Shop.MODEL);
    assertThatThrownBy(() -> apply("other", with(Shop.CUBE, "'name': 'SALES'")))
        .hasMessageContaining("cube.json: name: Another project has a cube 'SALES' too");
    assertThatThrownBy(() -> catalog.cube("sale"))
        .isInstanceOf(NotFoundException.class)
        .hasMessage("There is no cube 'sale'. Did you mean 'sales'?");
  }

  @Test
  void anInstanceNamesItsCube() throws IOException {
    catalog.apply(Shop.ALL, "shop", false);
    DefinitionFile instance =
        file("i.json", "{'name': 'live', 'descriptor': 'sales', 'segments': [{}]}");
    assertThat(catalog.apply(List.of(instance), null, false).notes())
        .containsExactly(
            "i.json: segments: Kylin's segments (1) are not taken over. Build their ranges again.");
    assertThat(catalog.cubes())
        .extracting(cube -> cube.definition().name())
        .containsExactly("live");
    assertThat(catalog.cubeDescJson("LIVE")).isEqualTo(Shop.CUBE.text());
  }

  @Test
  void theCubeOverridesTheProjectWhichOverridesTheServer() throws IOException {
    catalog = Shop.catalog(store, Settings.of(Map.of("kylin.reducers", "2")));
    catalog.apply(Shop.ALL, "shop", false);
    assertThat(catalog.cube("sales").settings().get(Shop.REDUCERS)).isEqualTo(2);
    apply(
        null,
        file("p.json", "{'name': 'shop', 'override_kylin_properties': {'kylin.reducers': '3'}}"));
    assertThat(catalog.cube("sales").settings().get(Shop.REDUCERS)).isEqualTo(3);
    apply(
        null,
        with(Shop.CUBE, "'override_kylin_properties': {'kylin.reducers': 4, 'kylin.port': 1}"));
    assertThat(catalog.cube("sales").settings().get(Shop.REDUCERS)).isEqualTo(4);
    assertThat(catalog.cube("sales").settings().get(Shop.PORT)).isEqualTo(7070);
  }

  @Test
  void aLoweredLimitBindsOnlyNewCubes() throws IOException {
    catalog.apply(Shop.ALL, "shop", false);
    catalog = Shop.catalog(store, Settings.of(Map.of(CuboidSettings.MAX_COMBINATION.key(), "2")));
    assertThat(catalog.cube("sales").definition().cuboids().ids()).hasSize(7);
    assertThat(apply(null, Shop.CUBE)).containsExactly("UNCHANGED shop cube sales");
    assertThatThrownBy(() -> apply(null, with(Shop.CUBE, "'name': 'more'")))
        .hasMessageContaining("the limit is 2");
  }

  @Test
  void concurrentAppliesThroughTwoCatalogsAllLand() throws Exception {
    List<Catalog> servers = List.of(catalog, Shop.catalog(store, Settings.DEFAULTS));
    List<Callable<ApplyResult>> applies =
        IntStream.range(0, 12)
            .<Callable<ApplyResult>>mapToObj(
                i ->
                    () ->
                        servers.get(i % 2).apply(List.of(Shop.table("T" + i, "A int")), "p", false))
            .toList();
    ExecutorService threads = Executors.newFixedThreadPool(4);
    try {
      for (Future<ApplyResult> apply : threads.invokeAll(applies)) {
        apply.get();
      }
    } finally {
      threads.shutdown();
    }
    assertThat(catalog.tables("p")).hasSize(12).isEqualTo(servers.get(1).tables("p"));
  }

  private List<String> apply(String project, DefinitionFile... files) throws IOException {
    return catalog.apply(List.of(files), project, false).items().stream()
        .map(it -> it.outcome() + " " + it.project() + " " + it.kind().label() + " " + it.name())
        .toList();
  }
}
