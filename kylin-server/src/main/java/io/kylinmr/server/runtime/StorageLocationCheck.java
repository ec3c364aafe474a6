package io.kylinmr.server.runtime;

import com.google.common.base.Joiner;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.hadoop.HadoopSettings;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.store.StoredDocument;
import io.kylinmr.service.home.DataFolder;
import io.kylinmr.service.home.ServerSettings;
import io.kylinmr.storage.hbase.StorageSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Refuses a change to the settings that say where segments are stored. A server with other values
 * would not find the existing segments, and would put new ones out of the usual server's reach.
 */
public final class StorageLocationCheck {
  private record Places(Map<String, String> settings) {
    String inWords() {
      return Joiner.on(", ").withKeyValueSeparator("=").join(settings);
    }
  }

  private static final Json<Places> FORMAT = new Json<>("segment-places", 1, Places.class);
  private static final String KEY = "segment-places";
  private static final String FILE = KEY + ".json";

  private StorageLocationCheck() {}

  public static boolean hasSegments(CubeRepository cubes) throws IOException {
    for (String name : cubes.names()) {
      // A damaged one may have some, and must not keep the other cubes from being served.
      if (cubes.ifReadable(name).map(cube -> !cube.readySegments().isEmpty()).orElse(true)) {
        return true;
      }
    }
    return false;
  }

  /** Records the present settings, or refuses them if there are segments elsewhere. */
  public static void check(
      DataFolder folder, MetadataStore store, Settings settings, boolean hasSegments)
      throws IOException {
    Places wanted = placesOf(settings);
    if (store.isShared()) {
      checkShared(store, wanted, hasSegments);
      return;
    }
    if (!isAsRecorded(folder.resolve(FILE), wanted, hasSegments)) {
      folder.write(FILE, FORMAT.writeFile(wanted));
    }
  }

  /** The same for an installation that has segments, with no need to hold its data folder. */
  public static void checkUnchanged(Path data, MetadataStore store, Settings settings)
      throws IOException {
    if (store.isShared()) {
      checkShared(store, placesOf(settings), true);
    } else {
      isAsRecorded(data.resolve(FILE), placesOf(settings), true);
    }
  }

  private static boolean isAsRecorded(Path file, Places wanted, boolean hasSegments)
      throws IOException {
    Places recorded = Files.exists(file) ? FORMAT.readFile(file) : placesOf(Settings.DEFAULTS);
    if (hasSegments && !wanted.equals(recorded)) {
      throw new ConflictException(
          "The segments of %s were built with %s. Use the same settings, or set KYLIN_DATA to another folder."
              .formatted(file.getParent(), recorded.inWords()));
    }
    return wanted.equals(recorded);
  }

  private static void checkShared(MetadataStore store, Places wanted, boolean hasSegments)
      throws IOException {
    new StoredDocument<>(store, KEY, FORMAT)
        .update(
            recorded -> {
              if (recorded.equals(Optional.of(wanted))) {
                return Optional.empty();
              }
              if (recorded.isPresent() && hasSegments) {
                throw new ConflictException(
                    "This installation's segments were built with %s. Give all its servers these settings."
                        .formatted(recorded.get().inWords()));
              }
              return Optional.of(wanted);
            });
  }

  private static Places placesOf(Settings settings) {
    ServerSettings.RuntimeKind runtime = settings.get(ServerSettings.RUNTIME);
    Map<String, String> places = new TreeMap<>();
    places.put(ServerSettings.RUNTIME.key(), runtime.name().toLowerCase(Locale.ROOT));
    places.put(StorageSettings.NAMESPACE.key(), settings.get(StorageSettings.NAMESPACE));
    if (runtime == ServerSettings.RuntimeKind.CLUSTER) {
      places.put(
          HadoopSettings.HDFS_WORKING_DIR.key(), settings.get(HadoopSettings.HDFS_WORKING_DIR));
    }
    return new Places(places);
  }
}
