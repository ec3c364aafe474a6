package io.kylinmr.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.spi.engine.EngineSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EngineChoiceTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "server {0}, Spark at {1}, engine_type {2}, override {3}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mr    | ''     | 2 |       | MR    |
          mr    | /spark | 2 |       | MR    |
          mr    | /spark | 4 |       | SPARK | is built by Spark.
          mr    | ''     | 4 |       | MR    | is built by MapReduce, since the server has no Spark
          mr    | /spark | 4 | mr    | MR    | no effect: the cube is built by MapReduce
          mr    | /spark | 5 |       | MR    | no effect: the cube is built by MapReduce
          mr    | /spark | 2 | spark | SPARK | is built by Spark, as kylin.engine says.
          mr    | ''     | 2 | spark | SPARK | refused until the server has a Spark
          spark | /spark | 2 |       | SPARK | is built by Spark, as kylin.engine says.
          spark | /spark | 2 | mr    | MR    |
          """)
  void applySaysWhichEngineACubeGets(
      String server, String home, int type, String own, EngineSettings.Kind engine, String note)
      throws IOException {
    Catalog catalog =
        Shop.catalog(
            new FileMetadataStore(folder),
            Settings.of(Map.of("kylin.engine", server, "kylin.engine.spark-home", home)));
    catalog.apply(Shop.ALL, "shop", false);
    String fields =
        "'engine_type': %d, 'override_kylin_properties': {%s}"
            .formatted(type, own == null ? "" : "'kylin.engine': '" + own + "'");

    List<String> notes =
        catalog.apply(List.of(Shop.with(Shop.CUBE, fields)), "shop", false).notes();

    assertThat(catalog.cube("sales").settings().get(EngineSettings.ENGINE)).isEqualTo(engine);
    assertThat(notes).hasSize(note == null ? 0 : 1).allMatch(said -> said.contains(note));
  }
}
