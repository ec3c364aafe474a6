package io.kylinmr.imports;

import static java.util.Objects.requireNonNull;

import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.hive.files.DataFile;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.imports.ImportOptions.Wording;
import io.kylinmr.spi.imports.TableCopies;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/** Copies the files of imported Hive tables. */
final class HiveTableCopies implements TableCopies {

  private final Hive hive;
  private final ImportedTables tables;

  HiveTableCopies(Hive hive, ImportedTables tables) {
    this.hive = hive;
    this.tables = tables;
  }

  @Override
  public List<TableName> allTables() throws IOException, InterruptedException {
    List<TableName> names = new ArrayList<>();
    for (String database : hive.databases()) {
      for (TableName name : hive.tables(database)) {
        // A table that an import is changing has another name for the moment.
        hive.describe(name).flatMap(ImportedTables::madeFor).ifPresent(names::add);
      }
    }
    return names.stream().distinct().toList();
  }

  @Override
  public Optional<Copy> save(TableName name, Sink sink) throws IOException, InterruptedException {
    return tables.locked(
        name,
        () -> {
          Optional<HiveTable> table = tables.findOwn(name);
          if (table.isEmpty()) {
            return Optional.empty();
          }
          HadoopFolder folder = tables.folderOf(table.get());
          Copy copy = describe(table.get());
          for (String file : copy.files().keySet()) {
            try (InputStream in = folder.open(file)) {
              sink.write(file, in);
            }
          }
          // Another server may have been halfway through a change when the files were listed.
          Optional<HiveTable> now = tables.findOwn(name);
          if (now.isEmpty() || !describe(now.get()).equals(copy)) {
            throw new ConflictException(
                "Someone changed %s while it was being copied, so no backup was made. Try again."
                    .formatted(name));
          }
          return Optional.of(copy);
        });
  }

  private Copy describe(HiveTable table) throws IOException {
    Map<String, Long> files = new TreeMap<>();
    for (DataFile file : tables.filesOf(table)) {
      files.put(file.name(), file.status().getModificationTime());
    }
    return new Copy(
        table.columns().stream().map(c -> new Field(c.name(), c.type(), c.partition())).toList(),
        files);
  }

  @Override
  public boolean isValid(Copy copy) {
    try {
      copy.columns().forEach(column -> TypeInfoUtils.getTypeInfoFromTypeString(column.type()));
    } catch (RuntimeException e) {
      return false;
    }
    // A hidden name is one of ours, or leads out of the table's folder.
    return !copy.columns().isEmpty()
        && copy.files().keySet().stream().noneMatch(name -> name.matches("(?s)(.*/)?[._/].*"));
  }

  @Override
  public ExistingTable occupant(TableName name, Copy copy)
      throws IOException, InterruptedException {
    Optional<HiveTable> own = tables.locked(name, () -> tables.findOwn(name));
    if (own.isPresent()) {
      return describe(own.get()).equals(copy)
          ? ExistingTable.THE_SAME_FILES
          : ExistingTable.ANOTHER_IMPORT;
    }
    return hive.describe(name).isPresent() ? ExistingTable.NO_IMPORT : ExistingTable.NOTHING;
  }

  @Override
  public void restore(TableName name, Copy copy, Contents contents)
      throws IOException, InterruptedException {
    List<HiveTable.Field> columns =
        copy.columns().stream()
            .map(c -> new HiveTable.Field(c.name(), c.type(), c.partition()))
            .toList();
    try (Staging staging = new Staging(hive.configuration())) {
      contents.writeTo(
          (file, content) -> {
            Path path = staging.add(file);
            HadoopFolder folder = new HadoopFolder(staging.conf(), path.getParent());
            folder.write(path.getName(), content);
            folder.fileSystem().setTimes(path, requireNonNull(copy.files().get(file)), -1);
          });
      tables.locked(
          name,
          () -> {
            tables.put(name, columns, staging, false, Wording.FLAGS);
            return name;
          });
    }
  }
}
