package io.kylinmr.server.doctor;

import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.server.runtime.MetadataHome;
import io.kylinmr.server.runtime.StorageLocationCheck;
import io.kylinmr.storage.hbase.HBase;
import io.kylinmr.storage.hbase.MetadataTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Whether a server could start on the metadata. Says what it found, or throws. */
final class MetadataCheck {
  private MetadataCheck() {}

  static String inFiles(Path data, Settings settings, KafkaCheck kafka) throws IOException {
    MetadataHome.checkFits(data, settings);
    Path folder = data.resolve("metadata");
    return "In files under %s. %s"
        .formatted(folder, read(data, new FileMetadataStore(folder), settings, kafka));
  }

  static String inHBase(HBase hbase, Path data, Settings settings, String probe, KafkaCheck kafka)
      throws IOException {
    MetadataHome.checkFits(data, settings);
    String url = settings.get(MetadataTable.URL);
    Optional<MetadataStore> store = new MetadataTable(settings).tryOut(hbase, probe);
    return store.isPresent()
        ? "In %s, which this user may write. %s"
            .formatted(url, read(data, store.get(), settings, kafka))
        : "The first server will create %s, as this user may.".formatted(url);
  }

  /** Reads what a server reads as it starts. */
  private static String read(Path data, MetadataStore store, Settings settings, KafkaCheck kafka)
      throws IOException {
    kafka.findTables(store);
    CubeRepository cubes = new CubeRepository(store);
    int segments = 0;
    for (String name : cubes.names()) {
      segments += cubes.get(name).readySegments().size();
    }
    if (segments > 0) {
      StorageLocationCheck.checkUnchanged(data, store, settings);
    }
    return "Ready segments: %d.".formatted(segments);
  }
}
