package io.kylinmr.service.backup;

import io.kylinmr.catalog.Catalog;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.service.security.Users;
import io.kylinmr.spi.storage.SegmentTable;
import io.kylinmr.spi.workspace.SegmentFolder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Fills a new installation from a backup. Definitions come last, so until all else is there nobody
 * can query or build. Every step is safe to run twice.
 */
final class Restore {
  /** A segment of the backup, and the table that it needs here. */
  private record SavedSegment(Segment segment, SegmentTable table) {}

  private final InstallationStores stores;
  private final CheckedBackup backup;
  private final MetadataStore saved;
  private final List<String> independentKeys;
  private final SavedTables tables;
  private final List<Cube> cubes = new ArrayList<>();
  private final List<SavedSegment> segments = new ArrayList<>();

  /** Reads all that describes the backup, so that a format of a later release is refused now. */
  Restore(InstallationStores stores, CheckedBackup backup) throws IOException {
    this.stores = stores;
    this.backup = backup;
    saved = backup.documents();
    independentKeys = CopiedDocuments.independentKeysIn(saved);
    tables = new SavedTables(backup, stores.imported());
    new Users(saved).list();
    Catalog catalog = stores.catalog().in(saved);
    catalog.projects();
    CubeRepository savedCubes = new CubeRepository(saved);
    for (String name : savedCubes.names()) {
      Cube cube = savedCubes.get(name);
      for (Segment segment : cube.segments()) {
        segments.add(readSegment(segment, settingsOf(name, catalog)));
      }
      cubes.add(
          new Cube(
              cube.name(),
              cube.enabled(),
              cube.segments().stream()
                  .map(segment -> segment.storedIn(stores.storage().tableName(segment.id())))
                  .toList(),
              cube.history()));
    }
  }

  /** A project that no longer loads can be mended once it is restored. */
  private Settings settingsOf(String cube, Catalog catalog) throws IOException {
    try {
      return catalog.cube(cube).settings();
    } catch (UserException e) {
      return stores.settings();
    }
  }

  private SavedSegment readSegment(Segment segment, Settings settings) throws IOException {
    String blocks = Manifest.blocksOf(segment.id());
    // The id becomes a folder's name, and only paths that were found in the backup are listed.
    if (!backup.manifest().files().containsKey(blocks)) {
      throw new InvalidInputException(
          "The backup in %s lacks %s. Use another backup.".formatted(backup.root(), blocks));
    }
    Path file = backup.root().resolve(blocks);
    try (InputStream in = Files.newInputStream(file)) {
      BlockStream.read(in, file.toString()).close();
    }
    SegmentFiles files = backup.files(segment.id());
    files.checkWhole();
    return new SavedSegment(segment, SegmentTable.of(segment.id(), files, settings));
  }

  List<Cube> cubes() {
    return cubes;
  }

  /** Returns notes for the user. */
  List<String> run() throws IOException, InterruptedException {
    RestoreProgress progress = new RestoreProgress(stores.metadata());
    Optional<RestoreProgress.State> earlier = progress.state();
    if (earlier.isPresent() && !earlier.get().backup().equals(backup.manifest().id())) {
      throw new ConflictException(
          "The restore of another backup, from %s, is unfinished here. Run that again, or restore into a new installation."
              .formatted(earlier.get().folder()));
    }
    checkNothingElseIsHere(earlier.isPresent());
    if (earlier.isEmpty()) {
      checkNoSegmentIsStored();
    }
    List<String> notes = tables.restore();
    copySegments(progress, earlier.map(RestoreProgress.State::copied).orElse(0));
    checkNothingElseIsHere(earlier.isPresent());
    publish();
    progress.end();
    return notes;
  }

  /** What an earlier run published may be here, if it is still just as the backup has it. */
  private void checkNothingElseIsHere(boolean resuming) throws IOException {
    Optional<String> catalog = CopiedDocuments.textOf(stores.metadata(), CopiedDocuments.CATALOG);
    if (catalog.isPresent()
        && !(resuming && catalog.equals(CopiedDocuments.textOf(saved, CopiedDocuments.CATALOG)))) {
      throw inUse("has had definitions applied");
    }
    for (String name : stores.cubes().names()) {
      if (!(resuming && cubes.contains(stores.cubes().get(name)))) {
        throw inUse("has the cube '%s'".formatted(name));
      }
    }
    Users users = new Users(stores.metadata());
    if (!users.areUntouched() && !(resuming && users.areAllAmong(new Users(saved)))) {
      throw inUse("has users besides ADMIN, or groups");
    }
  }

  private static ConflictException inUse(String how) {
    return new ConflictException(
        "This installation %s, and a restore overwrites nothing. Restore into a new one: set KYLIN_DATA to a new folder, and on a cluster also kylin.metadata.url to a new name."
            .formatted(how));
  }

  private void checkNoSegmentIsStored() throws IOException {
    for (SavedSegment restored : segments) {
      String id = restored.segment().id();
      if (stores.storage().hasTable(id) || hasFiles(id)) {
        throw new ConflictException(
            "The backup's segment %s is stored here already (table %s), and a restore overwrites nothing. If `cleanup` lists it, run `cleanup --delete`. If it is another installation's, set kylin.storage.hbase.namespace to a new name."
                .formatted(id, stores.storage().tableName(id)));
      }
    }
  }

  private boolean hasFiles(String segmentId) throws IOException {
    return !stores.workspace().segmentFolder(segmentId).list("").isEmpty();
  }

  private void copySegments(RestoreProgress progress, int copiedEarlier) throws IOException {
    List<String> ids = segments.stream().map(restored -> restored.segment().id()).toList();
    String run = UUID.randomUUID().toString();
    int copied = 0;
    // A setting that says where segments are may have changed since the earlier run.
    while (copied < copiedEarlier
        && stores.storage().hasTable(ids.get(copied))
        && hasFiles(ids.get(copied))) {
      copied++;
    }
    while (true) {
      progress.save(
          new RestoreProgress.State(
              backup.manifest().id(), backup.root().toString(), run, ids, copied));
      if (copied == segments.size()) {
        return;
      }
      copy(segments.get(copied++));
    }
  }

  private void copy(SavedSegment restored) throws IOException {
    String id = restored.segment().id();
    SegmentFolder files = stores.workspace().contents(id);
    for (String name : backup.fileNames(Manifest.filesOf(id))) {
      backup.read(Manifest.filesOf(id) + name, in -> files.write(name, in::transferTo));
    }
    String blocks = Manifest.blocksOf(id);
    backup.read(
        blocks,
        in ->
            stores
                .storage()
                .copyIn(
                    restored.table(),
                    BlockStream.read(in, blocks),
                    stores.workspace().workFolder(id)));
  }

  private void publish() throws IOException {
    CubeRepository states = new CubeRepository(stores.metadata());
    for (Cube cube : cubes) {
      states.update(
          cube.name(),
          here -> {
            if (!here.equals(cube) && !here.equals(Cube.unbuilt(cube.name()))) {
              throw inUse("has the cube '%s'".formatted(cube.name()));
            }
            return cube;
          });
    }
    for (String key : independentKeys) {
      CopiedDocuments.copy(key, saved, stores.metadata());
    }
    new Users(stores.metadata()).adopt(new Users(saved));
    if (!CopiedDocuments.copy(CopiedDocuments.CATALOG, saved, stores.metadata())) {
      throw inUse("has had definitions applied");
    }
  }
}
