package io.kylinmr.catalog;

import static io.kylinmr.catalog.Shop.with;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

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

/** Which columns a project publishes, and which text gives the others away. */
class PublishingTest {
  private static final String NO_MORE = "'dimensions': [{'table': 'SALES', 'columns': []}]";

  private Catalog catalog;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    catalog = Shop.catalog(new FileMetadataStore(folder), Settings.DEFAULTS);
    catalog.apply(Shop.ALL, "shop", false);
    apply(Shop.table("WAGES", "ID int"));
  }

  private List<String> apply(DefinitionFile file) throws IOException {
    return catalog.apply(List.of(file), "shop", false).notes();
  }

  private String seenBy(Audience audience) throws IOException {
    return catalog.visibleTables("shop", audience).tables().stream()
        .map(table -> table.columns().stream().map(Column::name).collect(joining(" ")))
        .collect(joining("; "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          'dimensions': [] | ID NAME CODE; ID NAME COUNTRY_ID; DAY AT REGION_ID SELLER CHANNEL QTY PRICE RATE WEIGHT
          'metrics': ['QTY'], 'filter_condition': 'RATE > 0 AND CODE IS NULL' | ID CODE; ID NAME COUNTRY_ID; DAY REGION_ID CHANNEL QTY PRICE RATE
          'metrics': ['QTY'] | ID; ID NAME COUNTRY_ID; DAY REGION_ID CHANNEL QTY PRICE
          'dimensions': ['CODE', {'table': 'SALES', 'columns': ['AT']}] | ID CODE; ID NAME COUNTRY_ID; DAY AT REGION_ID CHANNEL PRICE
          """)
  void aModelPublishesWhatItListsAndUses(String fields, String published) throws IOException {
    apply(with(Shop.MODEL, fields));

    assertThat(seenBy(Audience.READERS)).isEqualTo(published);
    assertThat(seenBy(Audience.ADMINS)).endsWith("QTY PRICE RATE WEIGHT; ID");
  }

  @Test
  void aShortModelIsToldWhatItOpensAndHowToCloseIt() throws IOException {
    assertThat(apply(Shop.MODEL))
        .singleElement()
        .asString()
        .contains("whole", NO_MORE.replace('\'', '"'))
        .endsWith(
            ": SALES.AT, SALES.SELLER, SALES.QTY, SALES.RATE, SALES.WEIGHT, COUNTRY.NAME, COUNTRY.CODE.");

    assertThat(apply(with(Shop.MODEL, NO_MORE))).isEmpty();
    assertThat(seenBy(Audience.READERS))
        .isEqualTo("ID; ID NAME COUNTRY_ID; DAY REGION_ID CHANNEL PRICE");
  }

  @Test
  void aTableHasWhatAnyOfItsModelsPublishes() throws IOException {
    apply(with(Shop.MODEL, NO_MORE));
    apply(Shop.file("m.json", "{'name': 'm', 'fact_table': 'SHOP.COUNTRY', 'metrics': ['CODE']}"));

    assertThat(seenBy(Audience.READERS)).startsWith("ID CODE;");
  }

  /** NAME is hidden in COUNTRY, and published in REGION. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          The value 5 of SALES.WEIGHT does not fit | true
          Cannot convert column weight from string | true
          possible column names are: day, weight, qty2 | true
          Bad row {"weight":5} | true
          struct<weight:double> | true
          Error while processing row [1, 2] | true
          SELECT `COUNTRY`.`NAME` | true
          Column NAME of SHOP.COUNTRY is gone | true
          Cannot read SHOP.WAGES | true
          Each task has the same weight. At most two run at once | false
          SALES.WEIGHTS and NET_WEIGHT | false
          Column NAME of SHOP.REGION is gone | false
          REGION.NAME, COUNTRY.ID | false
          """)
  void linesThatNameWhatIsHiddenAreWithheld(String line, boolean withheld) throws IOException {
    apply(with(Shop.MODEL, NO_MORE));
    String text = "First\n" + line;

    assertThat(catalog.redactor("shop", Audience.READERS).redact(text))
        .isEqualTo(withheld ? "First\n" + Redactor.WITHHELD : text);
    assertThat(catalog.redactor("shop", Audience.ADMINS).redact(text)).isEqualTo(text);
  }
}
