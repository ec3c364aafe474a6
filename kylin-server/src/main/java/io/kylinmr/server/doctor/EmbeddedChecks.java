package io.kylinmr.server.doctor;

import com.google.common.base.Suppliers;
import io.kylinmr.engine.spark.SparkEngine;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveCheck;
import io.kylinmr.hive.embedded.EmbeddedHive;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.service.home.DataFolder;
import io.kylinmr.storage.hbase.EmbeddedHBase;
import io.kylinmr.storage.hbase.HBase;
import io.kylinmr.storage.hbase.HBaseCheck;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The checks of the embedded runtime. */
record EmbeddedChecks(
    Path data, Settings settings, Map<String, String> environment, TemporaryResources temporary) {
  /** The installation's own Hive and HBase if they are free, and otherwise new ones. */
  void addTo(Checks checks) {
    Supplier<Path> home = Suppliers.memoize(() -> tryToHoldData() ? data : temporary.scratch());
    Supplier<String> which =
        () ->
            home.get().equals(data)
                ? ""
                : " It was a temporary one, as the data folder is new or has a server.";
    Supplier<Hive> hive =
        () -> temporary.closing(new EmbeddedHive(home.get().resolve("hive"), settings));
    Supplier<HBase> hbase = () -> temporary.closing(new EmbeddedHBase(home.get().resolve("hbase")));
    checks.add(
        "Hive",
        List.of(Doctor.FOLDER),
        Advice.ON_FILES,
        () -> {
          Hive own = hive.get();
          return HiveCheck.run(own, settings, temporary.name())
              + which.get()
              + LocalChecks.leftOut(own);
        });
    checks.add(
        "HBase",
        List.of(Doctor.FOLDER),
        Advice.ON_FILES,
        () -> HBaseCheck.run(hbase.get(), settings, temporary.name()) + which.get());
    KafkaCheck kafka = new KafkaCheck(settings);
    checks.add(
        "Metadata",
        List.of(Doctor.FOLDER),
        Advice.ON_FILES,
        () -> MetadataCheck.inFiles(data, settings, kafka));
    kafka.addTo(checks);
    new SparkCheck(settings, temporary)
        .addTo(
            checks,
            List.of(),
            () -> SparkEngine.local(settings, environment, temporary.scratch()),
            () -> EmbeddedHadoop.workspace(temporary.scratch().resolve("cubes")));
  }

  /** With start.lock, a command waits for us instead of starting a server that must fail. */
  private boolean tryToHoldData() {
    Path lock = data.resolve("run/start.lock");
    try {
      if (!Files.exists(lock)
          || temporary.closing(FileChannel.open(lock, StandardOpenOption.WRITE)).tryLock()
              == null) {
        return false;
      }
      temporary.closing(DataFolder.open(data));
      return true;
    } catch (ConflictException hasServer) {
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
