package io.kylinmr.server.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Closer;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.service.home.DataFolder;
import io.kylinmr.storage.hbase.EmbeddedHBase;
import io.kylinmr.storage.hbase.HBase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Servers, each with a data folder of its own, on one real HBase. */
@Timeout(180)
class MetadataHomeTest {
  @TempDir Path folder;

  private final Closer closer = Closer.create();
  private final Map<String, DataFolder> folders = new HashMap<>();
  private HBase hbase;

  @BeforeEach
  void chooseHBase() {
    hbase = closer.register(new EmbeddedHBase(folder.resolve("hbase")));
  }

  @AfterEach
  void close() throws IOException {
    closer.close();
  }

  @Test
  void serversOnOneTableAgreeOnItsIdAndOnWhereSegmentsAre() throws Exception {
    MetadataHome first = home("first", onCluster());
    MetadataHome second = home("second", onCluster());
    FutureTask<MetadataStore> atOnce = new FutureTask<>(() -> first.open(hbase));
    new Thread(atOnce).start();
    MetadataStore store = second.open(hbase);
    atOnce.get().compareAndSet("catalog", MetadataStore.ABSENT, "shared");
    MetadataHome other = home("other", onCluster("kylin.metadata.url", "other@hbase"));

    assertThat(other.open(hbase).get("catalog")).isEmpty();
    assertThat(store.get("catalog")).isPresent();
    assertThat(first.installationId())
        .isEqualTo(second.installationId())
        .isNotEqualTo(other.installationId());

    StorageLocationCheck.check(folders.get("first"), store, onCluster(), false);
    StorageLocationCheck.check(folders.get("second"), store, onCluster(), true);
    Settings elsewhere = onCluster("kylin.storage.hbase.namespace", "elsewhere");
    assertThatThrownBy(
            () -> StorageLocationCheck.check(folders.get("second"), store, elsewhere, true))
        .hasMessageContaining("kylin.storage.hbase.namespace=default");

    for (Settings changed :
        List.of(Settings.DEFAULTS, onCluster("kylin.metadata.url", "mistyped@hbase"))) {
      assertThatThrownBy(() -> home("first", changed).open(hbase))
          .hasMessageContaining("kylin.metadata.url=kylin_mr_metadata@hbase");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"kylin_metadata@hbase", "kylin_metadata@jdbc,url=jdbc:mysql:kylin"})
  void anEmbeddedInstallationKeepsItsFilesWhateverKylinsPropertiesSay(String url)
      throws IOException {
    MetadataHome home = home("data", Settings.of(Map.of("kylin.metadata.url", url)));
    home.open(hbase).compareAndSet("catalog", MetadataStore.ABSENT, "in files");

    assertThat(folder.resolve("data/metadata/catalog.txt")).exists();
    assertThat(home.installationId()).isEqualTo(folders.get("data").installationId());
    assertThatThrownBy(() -> home("data", onCluster()).open(hbase))
        .hasMessageContainingAll("`backup`", "`restore`");
    assertThat(home("data", onCluster("kylin.metadata.url", "file")).open(hbase).get("catalog"))
        .isPresent();
    assertThat(folder.resolve("hbase")).doesNotExist();
  }

  private MetadataHome home(String name, Settings settings) throws IOException {
    if (!folders.containsKey(name)) {
      folders.put(name, closer.register(DataFolder.open(folder.resolve(name))));
    }
    return new MetadataHome(folders.get(name), settings);
  }

  private static Settings onCluster() {
    return Settings.of(Map.of("kylin.runtime", "cluster"));
  }

  private static Settings onCluster(String key, String value) {
    return Settings.of(Map.of("kylin.runtime", "cluster", key, value));
  }
}
