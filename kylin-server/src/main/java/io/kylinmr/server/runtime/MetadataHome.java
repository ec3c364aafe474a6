package io.kylinmr.server.runtime;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.kylinmr.job.Failure;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.store.StoredDocument;
import io.kylinmr.service.home.DataFolder;
import io.kylinmr.service.home.DataFolder.Installation;
import io.kylinmr.service.home.ServerSettings;
import io.kylinmr.storage.hbase.HBase;
import io.kylinmr.storage.hbase.MetadataTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Where an installation's metadata is, and its id with it: in the data folder, or on a cluster in
 * the HBase table that all its servers share. A data folder stays with the one that it has used.
 */
public final class MetadataHome {

  private record Joined(String url) {}

  private record Opened(MetadataStore store, String installationId) {}

  private static final String INSTALLATION_KEY = "installation";
  private static final Json<Joined> JOINED = new Json<>("metadata-url", 1, Joined.class);
  private static final String JOINED_FILE = "metadata-url.json";
  private static final String IN_FILES = "file";

  /** HBase's client would retry in silence for a quarter of an hour. */
  private static final int TIMEOUT_SECONDS = 90;

  private final DataFolder folder;
  private final Settings settings;
  private final String url;
  private volatile @Nullable Opened opened;

  MetadataHome(DataFolder folder, Settings settings) {
    this.folder = folder;
    this.settings = settings;
    url = urlOf(settings);
  }

  private static String urlOf(Settings settings) {
    return ServerSettings.isOnCluster(settings) ? settings.get(MetadataTable.URL) : IN_FILES;
  }

  public static boolean isInFiles(Settings settings) {
    return urlOf(settings).equals(IN_FILES);
  }

  /** Refuses a data folder whose metadata is not where the settings say. It changes nothing. */
  public static void checkFits(Path data, Settings settings) throws IOException {
    checkIsSameTable(data, urlOf(settings));
    if (isInFiles(settings)) {
      return;
    }
    MetadataTable table = new MetadataTable(settings);
    if (new FileMetadataStore(data.resolve("metadata")).get("catalog").isPresent()) {
      throw new ConflictException(
          "%s keeps its definitions in files, which a server on %s would not see. To move them, run `backup` with the settings that made them, then `restore` with KYLIN_DATA set to a new folder. On a cluster, %s=%s keeps using the files."
              .formatted(data, table.url(), MetadataTable.URL.key(), IN_FILES));
    }
  }

  /** Connects to {@code hbase} only if the metadata is there. */
  public MetadataStore open(HBase hbase) throws IOException {
    checkFits(folder.resolve(""), settings);
    if (url.equals(IN_FILES)) {
      MetadataStore files = new FileMetadataStore(folder.resolve("metadata"));
      opened = new Opened(files, folder.installationId());
      return files;
    }
    MetadataTable table = new MetadataTable(settings);
    Opened shared = withTimeout(() -> withId(table.open(hbase)));
    if (!Files.exists(folder.resolve(JOINED_FILE))) {
      folder.write(JOINED_FILE, JOINED.writeFile(new Joined(url)));
    }
    opened = shared;
    return shared.store();
  }

  /** Known once the store is open. It names what the installation owns in HBase, HDFS and Hive. */
  public String installationId() {
    return requireNonNull(opened, "The metadata store is not open").installationId();
  }

  /** A table other than the one that the folder has used would pass for an empty installation. */
  private static void checkIsSameTable(Path data, String url) throws IOException {
    Path file = data.resolve(JOINED_FILE);
    if (!Files.exists(file)) {
      return;
    }
    String used = JOINED.readFile(file).url();
    if (!used.equals(url)) {
      throw new ConflictException(
          "%s belongs to the installation with kylin.runtime=cluster and %s=%s. Use the same settings, or set KYLIN_DATA to another folder."
              .formatted(data, MetadataTable.URL.key(), used));
    }
  }

  /** The first server to open the store chooses the installation's id. */
  private static Opened withId(MetadataStore store) throws IOException {
    Installation fresh = new Installation(UUID.randomUUID().toString());
    Optional<Installation> chosen =
        new StoredDocument<>(store, INSTALLATION_KEY, DataFolder.ID_FORMAT)
            .update(earlier -> earlier.isEmpty() ? Optional.of(fresh) : Optional.empty());
    return new Opened(store, chosen.orElseThrow().id());
  }

  private Opened withTimeout(Callable<Opened> opening) throws IOException {
    FutureTask<Opened> task = new FutureTask<>(opening);
    Thread thread = new Thread(task, "open-metadata");
    thread.setDaemon(true);
    thread.start();
    try {
      return requireNonNull(
          Uninterruptibles.getUninterruptibly(task, TIMEOUT_SECONDS, TimeUnit.SECONDS));
    } catch (TimeoutException e) {
      task.cancel(true);
      throw cannotOpen("no answer in %d seconds".formatted(TIMEOUT_SECONDS), e);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      Throwables.throwIfInstanceOf(cause, UserException.class);
      throw cannotOpen(Failure.of(cause).message(), cause);
    }
  }

  private IOException cannotOpen(String reason, Throwable cause) {
    return new IOException(
        "Cannot open the metadata in %s (%s). Check that the HBase of HBASE_CONF_DIR is up, and that this user may create and write that table."
            .formatted(url, reason),
        cause);
  }
}
