package io.kylinmr.service.backup;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.service.home.ServerSettings;
import io.kylinmr.spi.workspace.SegmentFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Takes a backup of an installation, while that goes on serving and building. */
record Backup(InstallationStores stores, BackupWriter folder) {
  /** The definitions and the cubes' states, read at one consistent moment. */
  private record Snapshot(Optional<MetadataStore.Entry> catalog, List<Cube> cubes) {}

  /** Returns the cubes that it saved. */
  List<Cube> take() throws IOException, InterruptedException {
    List<Cube> cubes = saveCubes();
    // Tables come after cubes, so that no segment has rows that its table lacks.
    for (TableName name : sourceTables()) {
      SavedTables.save(name, stores.imported(), folder);
    }
    return cubes;
  }

  /** A cluster's Hive is shared, and has other installations' imports too. */
  private Collection<TableName> sourceTables() throws IOException, InterruptedException {
    if (!ServerSettings.isOnCluster(stores.settings())) {
      return stores.imported().allTables();
    }
    Set<TableName> names = new LinkedHashSet<>();
    for (String project : stores.catalog().projects()) {
      try {
        stores.catalog().tables(project).forEach(table -> names.add(table.name()));
      } catch (UserException e) {
        // A project that no longer loads cannot say which are its own.
        return stores.imported().allTables();
      }
    }
    return names;
  }

  private List<Cube> saveCubes() throws IOException {
    MetadataStore saved = folder.documents();
    // Jobs come before cubes, so that no job is saved as finished without its segment.
    for (String key : CopiedDocuments.independentKeysIn(stores.metadata())) {
      CopiedDocuments.copy(key, stores.metadata(), saved);
    }
    try (Lease lease = stores.cubes().lease()) {
      Snapshot snapshot = read(lease);
      CopiedDocuments.copy(CopiedDocuments.USERS, stores.metadata(), saved);
      if (snapshot.catalog().isPresent()) {
        saved.compareAndSet(
            CopiedDocuments.CATALOG, MetadataStore.ABSENT, snapshot.catalog().get().content());
      }
      CubeRepository savedCubes = new CubeRepository(saved);
      for (Cube cube : snapshot.cubes()) {
        savedCubes.update(cube.name(), unbuilt -> cube);
        for (Segment segment : cube.segments()) {
          save(cube, segment);
        }
      }
      return snapshot.cubes();
    }
  }

  private Snapshot read(Lease lease) throws IOException {
    while (true) {
      Optional<MetadataStore.Entry> catalog = stores.metadata().get(CopiedDocuments.CATALOG);
      List<Cube> cubes = new ArrayList<>();
      for (String name : stores.cubes().names()) {
        Cube cube = lease.get(name);
        if (cube.enabled() || !cube.readySegments().isEmpty()) {
          cubes.add(withOnlyReadySegments(cube));
        }
      }
      if (catalog.equals(stores.metadata().get(CopiedDocuments.CATALOG))) {
        return new Snapshot(catalog, cubes);
      }
    }
  }

  /**
   * Drops the retired segments and the operations that name them. Holds stay, or retention would
   * delete held days.
   */
  private static Cube withOnlyReadySegments(Cube cube) {
    Set<String> retired =
        cube.history().retired().stream()
            .map(old -> old.segment().id())
            .collect(Collectors.toSet());
    return new Cube(
        cube.name(),
        cube.enabled(),
        cube.readySegments(),
        cube.forget(retired).history().withoutPast());
  }

  /**
   * Copies the files first. Cleanup deletes a table before its files, so a complete table proves
   * that the files were complete.
   */
  private void save(Cube cube, Segment segment) throws IOException {
    SegmentFolder files = stores.workspace().contents(segment.id());
    Segment.Contents contents = requireNonNull(segment.contents());
    try {
      for (String name : files.names()) {
        folder.write(Manifest.filesOf(segment.id()) + name, out -> out.write(files.read(name)));
      }
      stores.workspace().files(segment.id()).checkWhole();
      try (SegmentBlocks blocks =
          new SegmentBlocks(
              stores.storage(), contents.table(), stores.workspace().files(segment.id()))) {
        folder.write(
            Manifest.blocksOf(segment.id()),
            out -> checkCells(BlockStream.write(blocks, out), contents));
      }
    } catch (IOException e) {
      throw new IOException(
          "No backup was made, as the segment %s of cube '%s' could not be copied: %s"
              .formatted(segment.name(), cube.name(), e.getMessage()),
          e);
    }
  }

  private static void checkCells(long found, Segment.Contents contents) throws IOException {
    if (found != contents.cells()) {
      throw new IOException(
          "its table %s has %d of %d cells. Refresh or delete the segment."
              .formatted(contents.table(), found, contents.cells()));
    }
  }
}
