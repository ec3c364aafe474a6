package io.kylinmr.service.backup;

import io.kylinmr.cube.segment.Cube;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Takes, checks and restores backups, in folders on the server's machine. */
public final class Backups {
  /** What a backup holds. {@code cubes} counts those that have segments. */
  public record Summary(
      long takenAt,
      long cubes,
      long segments,
      int tables,
      int files,
      long bytes,
      List<String> notes) {
    static Summary of(Manifest manifest, List<Cube> cubes, List<String> notes) {
      return new Summary(
          manifest.takenAt(),
          cubes.stream().filter(cube -> !cube.segments().isEmpty()).count(),
          cubes.stream().mapToLong(cube -> cube.segments().size()).sum(),
          manifest.tables().size(),
          manifest.files().size(),
          manifest.bytes(),
          notes);
    }
  }

  private final InstallationStores stores;
  private final Path dataFolder;
  private final Clock clock;
  private final Lock restoring = new ReentrantLock();

  public Backups(InstallationStores stores, Path dataFolder, Clock clock) {
    this.stores = stores;
    this.dataFolder = dataFolder;
    this.clock = clock;
  }

  /** The ids of the segments that an unfinished restore is copying in, which cleanup must spare. */
  public static List<String> arrivingSegments(MetadataStore metadata) throws IOException {
    return new RestoreProgress(metadata)
        .state()
        .map(RestoreProgress.State::segments)
        .orElse(List.of());
  }

  public Summary take(Path folder) throws IOException, InterruptedException {
    if (folder.toFile().getCanonicalFile().toPath().startsWith(dataFolder.toRealPath())) {
      throw new InvalidInputException(
          "%s is inside the data folder, and would be lost with it. Name a folder elsewhere."
              .formatted(folder));
    }
    long now = clock.millis();
    try (BackupWriter backup = BackupWriter.in(folder)) {
      List<Cube> cubes = new Backup(stores, backup).take();
      return Summary.of(backup.finish(now), cubes, List.of());
    }
  }

  /** Whether a new installation of this release could restore it. Changes nothing. */
  public Summary check(Path folder) throws IOException {
    CheckedBackup backup = CheckedBackup.in(folder);
    return Summary.of(backup.manifest(), new Restore(stores, backup).cubes(), List.of());
  }

  public Summary restore(Path folder) throws IOException, InterruptedException {
    if (!restoring.tryLock()) {
      throw new ConflictException("A restore is running already. Wait for it to end.");
    }
    try {
      CheckedBackup backup = CheckedBackup.in(folder);
      Restore restore = new Restore(stores, backup);
      List<String> notes = restore.run();
      return Summary.of(backup.manifest(), restore.cubes(), notes);
    } finally {
      restoring.unlock();
    }
  }
}
