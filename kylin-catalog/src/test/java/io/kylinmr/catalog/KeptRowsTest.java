package io.kylinmr.catalog;

import static io.kylinmr.catalog.Shop.with;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.SharedContent;
import io.kylinmr.cube.rewrite.RowOrigins;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.table.Column;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which columns a cube keeps, and what that publishes. */
class KeptRowsTest {
  private Catalog catalog;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    catalog = Shop.catalog(new FileMetadataStore(folder), Settings.DEFAULTS);
    catalog.apply(Shop.ALL, "shop", false);
    apply(with(Shop.MODEL, "'metrics': ['QTY']"));
  }

  private void apply(DefinitionFile file) throws IOException {
    catalog.apply(List.of(file), "shop", false);
  }

  private String kept() throws IOException {
    return catalog.cube("sales").definition().rowColumns().stream()
        .map(column -> column.toString().replace("SALES.", ""))
        .collect(joining(" "));
  }

  private String published() throws IOException {
    return catalog.visibleTables("shop", Audience.READERS).tables().stream()
        .map(table -> table.columns().stream().map(Column::name).collect(joining(" ")))
        .collect(joining("; "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'keep_rows': false | ~~ | ID; ID NAME COUNTRY_ID; DAY REGION_ID CHANNEL QTY PRICE
          'keep_rows': true | DAY CHANNEL REGION.NAME REGION_ID QTY PRICE | ID; ID NAME COUNTRY_ID; DAY REGION_ID CHANNEL QTY PRICE
          'keep_rows': ['RATE'] | DAY CHANNEL REGION.NAME RATE | ID; ID NAME COUNTRY_ID; DAY REGION_ID CHANNEL QTY PRICE RATE
          'measures': ['RAW(RATE)'] | DAY CHANNEL REGION.NAME RATE | ID; ID NAME COUNTRY_ID; DAY REGION_ID CHANNEL QTY RATE
          'keep_rows': ['CODE'] | DAY CHANNEL REGION.NAME COUNTRY.CODE | ID CODE; ID NAME COUNTRY_ID; DAY REGION_ID CHANNEL QTY PRICE
          'keep_rows': ['CODE', 'REGION_ID'] | DAY CHANNEL REGION.NAME REGION_ID | ID CODE; ID NAME COUNTRY_ID; DAY REGION_ID CHANNEL QTY PRICE
          """)
  void aCubeKeepsWhatItAsksForAndPublishesNoMore(String fields, String kept, String published)
      throws IOException {
    apply(with(Shop.CUBE, fields));

    assertThat(kept()).isEqualTo(kept);
    assertThat(published()).isEqualTo(published);
  }

  @ParameterizedTest
  @CsvSource({"QTY > 0, true", "QTY > 0 AND COUNTRY.CODE IS NOT NULL, false"})
  void aLinkThatChoseTheRowsIsNotTakenFromALaterSnapshot(String filter, boolean found)
      throws IOException {
    apply(with(Shop.MODEL, "'metrics': ['QTY'], 'filter_condition': '" + filter + "'"));
    apply(with(Shop.CUBE, "'keep_rows': true"));
    CubeDefinition cube = catalog.cube("sales").definition();
    List<ColumnRef> link = cube.model().join("COUNTRY").orElseThrow().foreignKey();

    assertThat(RowOrigins.of(cube, cube, link).isPresent()).isEqualTo(found);
  }

  @Test
  void trueFollowsWhatIsPublishedAndOldSegmentsOfferNoMore() throws IOException {
    apply(with(Shop.CUBE, "'keep_rows': true"));
    List<CubeDefinition> built = List.of(catalog.cube("sales").definition());

    apply(with(Shop.MODEL, "'metrics': ['WEIGHT']"));
    assertThat(kept()).contains("WEIGHT").doesNotContain("QTY");
    assertThat(SharedContent.of(catalog.cube("sales").definition(), built).rowColumns())
        .map(ColumnRef::name)
        .containsExactly("DAY", "CHANNEL", "NAME", "REGION_ID", "PRICE");

    apply(Shop.CUBE);
    assertThat(SharedContent.of(catalog.cube("sales").definition(), built).rowColumns()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'keep_rows': 'PRICE' | keep_rows: This must be true, false or a list of columns
          'keep_rows': {} | keep_rows: This must be true, false or a list of columns
          'keep_rows': [] | keep_rows: This list needs at least one entry
          'keep_rows': ['PRISE'] | keep_rows[0]: No table of the model has a column 'PRISE'
          'keep_rows': ['QTY'], 'sort_rows_by': ['RATE'] | SALES.RATE is not kept. Add it to keep_rows
          'keep_rows': true, 'sort_rows_by': ['CODE'] | COUNTRY.CODE is found through its foreign key
          """)
  void aMistakeIsRefusedAtItsField(String fields, String message) {
    assertThatThrownBy(() -> apply(with(Shop.CUBE, fields))).hasMessageContaining(message);
  }
}
