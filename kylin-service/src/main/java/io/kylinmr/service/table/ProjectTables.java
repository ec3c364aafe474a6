package io.kylinmr.service.table;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimaps;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.UserException;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableJson;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.spi.imports.ImportFile;
import io.kylinmr.spi.imports.ImportOptions;
import io.kylinmr.spi.imports.Importer;
import io.kylinmr.spi.source.SourceBrowser;
import io.kylinmr.spi.source.SourceCatalog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Brings tables into projects: from their sources, or from files through Hive. */
public record ProjectTables(
    Catalog catalog, MetadataStore store, SourceCatalog source, Importer imports) {
  /** One file that was loaded. */
  public record Imported(String file, Importer.Result result) {}

  /** The columns that an import worked out for itself, as opposed to ones that a user declared. */
  private record Inferred(List<String> columns) {
    static Inferred of(Table table) {
      return new Inferred(
          table.columns().stream().map(column -> column.name() + " " + column.type()).toList());
    }
  }

  private static final Json<Inferred> INFERRED = new Json<>("inferred-table", 1, Inferred.class);

  public List<String> load(String project, List<TableName> names)
      throws IOException, InterruptedException {
    return load(project, names, null);
  }

  /**
   * Saves the definitions of a source's tables in a project, which is created if need be. All or
   * nothing.
   *
   * @param from null for the source that the project has each table from, or else the default one
   * @return each column that changes with the cubes that it affects, then what that means for them
   */
  public List<String> load(String project, List<TableName> names, @Nullable SourceType from)
      throws IOException, InterruptedException {
    return load(project, names, from, false);
  }

  /** What {@link #load} would say of those that the project has already. It saves nothing. */
  public List<String> previewLoad(String project, List<TableName> names, @Nullable SourceType from)
      throws IOException, InterruptedException {
    List<TableName> known = new ArrayList<>();
    for (TableName name : names) {
      catalog.table(project, name).ifPresent(table -> known.add(name));
    }
    return load(project, known, from, true);
  }

  private List<String> load(
      String project, List<TableName> names, @Nullable SourceType from, boolean dryRun)
      throws IOException, InterruptedException {
    List<DefinitionFile> files = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (TableName name : new LinkedHashSet<>(names)) {
      Optional<Table> before = catalog.table(project, name);
      SourceBrowser.Description found =
          source
              .browser(from != null ? from : before.map(Table::sourceType).orElse(null))
              .describe(name, before.orElse(null));
      Table table = found.table();
      notes.addAll(found.notes());
      String text = TableJson.write(table, found.comments());
      if (!before.equals(Optional.of(table)) || gainsComments(project, table, text)) {
        if (before.isPresent()) {
          notes.addAll(new SchemaChanges(catalog, project).between(before.get(), table));
        }
        files.add(new DefinitionFile("table " + name, text));
      }
    }
    try {
      if (!files.isEmpty()) {
        notes.addAll(catalog.apply(files, project, dryRun).notes());
      }
      return notes;
    } catch (InvalidInputException | ConflictException e) {
      String message =
          Stream.concat(notes.stream(), Stream.of(e.getMessage())).collect(joining("\n"));
      throw e instanceof ConflictException
          ? new ConflictException(message)
          : new InvalidInputException(message, e);
    }
  }

  /** A definition that anyone has edited, or that has comments already, stays as it is. */
  private boolean gainsComments(String project, Table table, String text) throws IOException {
    String stored = catalog.text(project, DefinitionKind.TABLE, table.name().toString());
    return stored.equals(TableJson.write(table)) && !stored.equals(text);
  }

  /** Refuses wrong options before any file is read. */
  public void checkImportOptions(ImportOptions options) {
    imports.check(options);
  }

  /**
   * Loads one table after another, each with all its files or none.
   *
   * @param table for all the files; null names each table after its file
   */
  public List<Imported> importFiles(
      String project, List<ImportFile> files, @Nullable TableName table, Importer.Mode mode)
      throws IOException, InterruptedException {
    ImmutableListMultimap<TableName, ImportFile> byTable =
        Multimaps.index(files, file -> table != null ? table : imports.tableFor(file));
    List<Imported> done = new ArrayList<>();
    for (TableName name : byTable.keySet()) {
      List<ImportFile> own = byTable.get(name);
      try {
        List<Importer.Result> results = importTable(project, own, name, mode);
        for (int i = 0; i < own.size(); i++) {
          done.add(new Imported(own.get(i).name(), results.get(i)));
        }
      } catch (UserException e) {
        if (done.isEmpty()) {
          throw e;
        }
        throw new InvalidInputException(
            "%s%nThese files of other tables were imported: %s."
                .formatted(
                    e.getMessage(), done.stream().map(Imported::file).collect(joining(", "))),
            e);
      }
    }
    return done;
  }

  private List<Importer.Result> importTable(
      String project, List<ImportFile> files, TableName name, Importer.Mode mode)
      throws IOException, InterruptedException {
    String key = "inferred-table/" + (project + "." + name).toLowerCase(Locale.ROOT);
    Optional<Table> definition = catalog.table(project, name);
    if (definition.isPresent() && !definition.get().isInHive()) {
      throw new InvalidInputException(
          "Project '%s' reads %s from %s, and an import writes to Hive. Import into a table of another name."
              .formatted(project, name, definition.get().sourceType().label()));
    }
    if (definition.isPresent()
        && (mode == Importer.Mode.CREATE || mode == Importer.Mode.REPLACE)
        && isInferredAndUnused(project, definition.get(), key)) {
      definition = Optional.empty();
    }
    if (definition.isPresent()) {
      return imports.load(files, name, definition, mode);
    }
    // The project's name is refused, if it must be, before Hive is changed.
    catalog.checkTable(
        project, new Table(name, List.of(new Column("C", DataType.parse("bigint"))), false));
    List<Importer.Result> results = imports.load(files, name, definition, mode);
    Table inferred = results.get(0).table();
    catalog.saveTable(project, inferred);
    long version = store.get(key).map(MetadataStore.Entry::version).orElse(MetadataStore.ABSENT);
    store.compareAndSet(key, version, INFERRED.write(Inferred.of(inferred)));
    return results;
  }

  /** Whether an earlier import inferred this definition, and no model has come to rely on it. */
  private boolean isInferredAndUnused(String project, Table table, String key) throws IOException {
    Optional<MetadataStore.Entry> entry = store.get(key);
    return entry.isPresent()
        && INFERRED.read(entry.get().content(), store.describe(key)).equals(Inferred.of(table))
        && catalog.models(project).stream()
            .flatMap(
                model ->
                    Stream.concat(Stream.of(model.fact()), model.joins().stream().map(Join::table)))
            .noneMatch(used -> used.name().equals(table.name()));
  }
}
