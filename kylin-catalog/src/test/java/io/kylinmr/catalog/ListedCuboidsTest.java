package io.kylinmr.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A cube may list its cuboids. The row key is DAY, CHANNEL, REGION.NAME. */
class ListedCuboidsTest {
  private Catalog catalog;

  @BeforeEach
  void applyTheShop(@TempDir Path folder) throws IOException {
    catalog = Shop.catalog(new FileMetadataStore(folder), Settings.DEFAULTS);
    catalog.apply(Shop.ALL, "shop", false);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "'cuboids': [] | {}",
        "'cuboids': [['DAY'], ['CHANNEL', 'DAY'], ['NAME'], ['DAY']], 'aggregation_groups': [] | {1=7, 4=6, 6=7}",
        "'cuboids': [['NAME', 'DAY', 'CHANNEL'], ['CHANNEL']], 'cuboid_black_list': [2] | {2=7}",
        "'cuboids': [['NAME']], 'aggregation_groups': [{'includes': ['DAY', 'CHANNEL']}] | {1=7, 2=6, 4=6, 6=7}"
      })
  void eachHangsUnderItsNarrowestParent(String fields, String parents) throws IOException {
    catalog.apply(List.of(Shop.with(Shop.CUBE, fields)), "shop", false);
    assertThat(catalog.cube("sales").definition().cuboids().parents()).hasToString(parents);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "false | {1=7, 2=7, 4=7} | the 4 cuboids that it asks for, and not the 2 that",
        "true | {1=3, 2=3, 3=7, 4=5, 5=7} | 6 cuboids, of which 2 are only parents"
      })
  void parentsAreStoredOnlyIfTheCubeAsks(boolean asks, String parents, String note)
      throws IOException {
    String fields =
        "'aggregation_groups': [{'select_rule': {'dim_cap': 1}}], 'parent_forward': 0, 'override_kylin_properties': {'kylin.cube.store-parent-cuboids': '%s'}"
            .formatted(asks);
    assertThat(catalog.apply(List.of(Shop.with(Shop.CUBE, fields)), "shop", false).notes())
        .anyMatch(line -> line.contains(note));
    assertThat(catalog.cube("sales").definition().cuboids().parents()).hasToString(parents);
    assertThat(catalog.cube("sales").addedParents()).containsExactlyInAnyOrder(3L, 5L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "[['QTY']] | not one of the cube's dimensions",
        "[[]] | cuboids[0]",
        "[['DAY', 'DAY']] | twice",
        "[5] | cuboids[0]"
      })
  void aBadListIsRefused(String cuboids, String reason) {
    assertThatThrownBy(
            () ->
                catalog.apply(
                    List.of(Shop.with(Shop.CUBE, "'cuboids': " + cuboids)), "shop", false))
        .hasMessageContaining(reason);
  }
}
