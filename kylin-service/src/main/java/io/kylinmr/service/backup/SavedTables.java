package io.kylinmr.service.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.imports.TableCopies;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The imported tables in a backup. Nothing else may have their rows. */
final class SavedTables {
  static final Json<TableCopies.Copy> FORMAT =
      new Json<>("imported-table", 1, TableCopies.Copy.class);

  private final CheckedBackup backup;
  private final TableCopies hive;
  private final Map<TableName, TableCopies.Copy> copies = new LinkedHashMap<>();

  SavedTables(CheckedBackup backup, TableCopies hive) throws IOException {
    this.backup = backup;
    this.hive = hive;
    for (TableName name : backup.manifest().tables()) {
      copies.put(name, read(backup, name, hive));
    }
  }

  /** Its names become paths, so they must be those of the files that were checked. */
  static TableCopies.Copy read(CheckedBackup backup, TableName name, TableCopies tables)
      throws IOException {
    String description = Manifest.descriptionOf(name);
    if (backup.manifest().files().containsKey(description)) {
      Path file = backup.root().resolve(description);
      TableCopies.Copy copy =
          FORMAT.readFile(Files.readAllBytes(file), file.toString(), "Use another backup.");
      if (tables.isValid(copy)
          && copy.files().keySet().equals(Set.copyOf(backup.fileNames(Manifest.filesOf(name))))) {
        return copy;
      }
    }
    throw new InvalidInputException(
        "The backup in %s does not have the table %s as it was written, so nothing was restored. Use another backup."
            .formatted(backup.root(), name));
  }

  /** Does nothing unless an import made the table. */
  static void save(TableName name, TableCopies hive, BackupWriter folder)
      throws IOException, InterruptedException {
    Optional<TableCopies.Copy> copy =
        hive.save(name, (file, in) -> folder.write(Manifest.filesOf(name) + file, in::transferTo));
    if (copy.isPresent()) {
      byte[] description = FORMAT.writeFile(copy.get()).getBytes(UTF_8);
      folder.write(Manifest.descriptionOf(name), out -> out.write(description));
    }
  }

  /**
   * A cluster's Hive may have outlived the installation, and then has the newer rows. So a table
   * that is there stays, with a note if it differs.
   */
  List<String> restore() throws IOException, InterruptedException {
    List<TableName> missing = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (Map.Entry<TableName, TableCopies.Copy> table : copies.entrySet()) {
      TableName name = table.getKey();
      switch (hive.occupant(name, table.getValue())) {
        case NOTHING -> missing.add(name);
        case THE_SAME_FILES -> {}
        case ANOTHER_IMPORT ->
            notes.add(
                "Hive has an imported table %s already, with other files than the backup's. It was left as it is."
                    .formatted(name));
        case NO_IMPORT ->
            throw new ConflictException(
                "Hive has a table %s that no import made, and a restore overwrites nothing. Rename or drop it, and run restore again."
                    .formatted(name));
      }
    }
    for (TableName name : missing) {
      restore(name, requireNonNull(copies.get(name)));
    }
    return notes;
  }

  private void restore(TableName name, TableCopies.Copy copy)
      throws IOException, InterruptedException {
    hive.restore(
        name,
        copy,
        sink -> {
          for (String file : copy.files().keySet()) {
            backup.read(Manifest.filesOf(name) + file, in -> sink.write(file, in));
          }
        });
  }
}
