package io.kylinmr.catalog;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.kylinmr.cube.cuboid.CuboidTree;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Apache Kylin's own example definitions, and the cuboids that it derives from them. */
class KylinFilesTest {
  private static final Path FILES =
      Path.of(System.getProperty("kylin.test.root")).resolveSibling("shared/kylin-files");

  @TempDir static Path folder;
  private static Catalog catalog;
  private static ApplyResult applied;

  @BeforeAll
  static void applyEveryValidFile() throws IOException {
    assumeTrue(Files.isDirectory(FILES));
    catalog =
        Shop.catalog(
            new FileMetadataStore(folder),
            Settings.of(Map.of("kylin.cube.store-parent-cuboids", "true")));
    catalog.apply(read("sales"), null, false);
    List<DefinitionFile> files = new ArrayList<>(read("ci"));
    files.addAll(read("definitions"));
    files.add(bad("ut_large_dimension_number"));
    applied = catalog.apply(files, null, false);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "kylin_sales_cube, 1 1 6 16 26 31 31 26 16 6 1",
    "ci_inner_join_cube, 1 3 3 3 2 2",
    "ut_inner_join_cube_partial, 1 3 3 3 2 2",
    "ci_left_join_cube, 1 5 4 3 2 2",
    "ssb, 1 4 9 16 22 24 22 16 9 4 1",
    "ssb_cube1, 1 3 5 7 7 5 3 1",
    "ssb_cube_with_dimention_range, 1 1 6 16 26 30 26 16 6 1",
    "test_kylin_cube_with_slr_desc, 1 4 7 8 7 4",
    "test_kylin_cube_with_slr_left_join_desc, 1 5 11 15 15 11 5",
    "test_kylin_cube_without_slr_desc, 1 4 6 4 2 2 2",
    "test_kylin_cube_without_slr_left_join_desc, 1 1 3 3 2 2 2",
    "fifty_dim, 1 3 6 10 .* 1326 52",
    "ut_large_dimension_number, 1 2 12 31 45 40 21 7"
  })
  void cuboidsAndLayersAreKylins(String cube, String layerSizes) throws IOException {
    CuboidTree tree = catalog.cube(cube).definition().cuboids();
    List<String> ids = Files.readAllLines(FILES.resolve("definitions/cuboid-ids/" + cube + ".txt"));
    assertThat(tree.ids()).isEqualTo(ids.stream().map(Long::valueOf).sorted().toList());
    assertThat(tree.layers().stream().map(layer -> "" + layer.size()).collect(joining(" ")))
        .matches(layerSizes);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "twenty_dim, 'have 1048575 combinations, and the limit is 32768'",
    "ut_cube_desc_combination_int_overflow, 'have 17179869183 combinations, and the limit is 4096'",
    "fifty_dim_five_cap, more than the limit of 327680 cuboids",
    "ut_78_rowkeys, 'need 78 row-key columns, and the limit is 63'"
  })
  void invalidCubesAreRefusedForTheirOneFault(String cube, String reason) {
    assertThatThrownBy(() -> catalog.apply(List.of(bad(cube)), null, false))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("this problem", cube + ".json.bad", reason);
  }

  @Test
  void everyFieldIsKnown() {
    assertThat(applied.notes()).noneMatch(note -> note.contains("unknown"));
  }

  @Test
  void theSalesCubeResolves() throws IOException {
    DeclaredCube cube = catalog.cube("KYLIN_SALES_CUBE");
    assertThat(cube.project()).isEqualTo("learn_kylin");
    assertThat(TimeRange.format(cube.firstStart())).isEqualTo("2012-01-01");
    assertThat(cube.definition().rowKey()).hasSize(18);
    assertThat(cube.definition().derived())
        .extracting(derived -> derived.column().name() + derived.hosts())
        .contains(
            "WEEK_BEG_DT[KYLIN_SALES.PART_DT]",
            "USER_DEFINED_FIELD1[KYLIN_SALES.LEAF_CATEG_ID, KYLIN_SALES.LSTG_SITE_ID]");
    assertThat(cube.definition().measureGroups())
        .containsExactly(
            new MeasureGroup("F1", "M", List.of(0, 1, 2, 3)),
            new MeasureGroup("F2", "M", List.of(4, 5)));
  }

  @Test
  void everyDefinitionSurvivesBeingStored() throws IOException {
    Json<CubeDefinition> json = new Json<>("definition", 1, CubeDefinition.class);
    assertThat(catalog.cubes()).hasSize(13);
    for (DeclaredCube cube : catalog.cubes()) {
      assertThat(json.read(json.write(cube.definition()), "it")).isEqualTo(cube.definition());
    }
  }

  @Test
  void bothProjectsExportAndApplyTogetherAsANoOp() throws IOException {
    List<DefinitionFile> files = new ArrayList<>(catalog.export("learn_kylin"));
    files.addAll(catalog.export("default"));
    assertThat(catalog.apply(files, null, false).items())
        .hasSameSizeAs(files)
        .allMatch(item -> item.outcome() == ApplyResult.Outcome.UNCHANGED);
  }

  private static DefinitionFile bad(String cube) throws IOException {
    return file(FILES.resolve("definitions/cube_desc/" + cube + ".json.bad"));
  }

  private static List<DefinitionFile> read(String name) throws IOException {
    List<DefinitionFile> files = new ArrayList<>();
    try (Stream<Path> paths = Files.walk(FILES.resolve(name))) {
      for (Path path : paths.filter(it -> it.toString().endsWith(".json")).toList()) {
        files.add(file(path));
      }
    }
    return files;
  }

  private static DefinitionFile file(Path path) throws IOException {
    return DefinitionFile.decode(path.toString(), Files.readAllBytes(path));
  }
}
