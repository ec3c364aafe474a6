package io.kylinmr.catalog;

import io.kylinmr.catalog.reader.CubeReader;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.model.ComputedColumn;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.ModelReader;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableJson;
import io.kylinmr.metadata.table.TableName;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Resolves one project's definitions against each other. */
final class ProjectReader {
  private final String name;
  private final List<ParsedDocument> sources;
  private final ReaderContext context;
  private final SortedMap<String, Table> tables = byName();
  private final SortedMap<String, Model> models = byName();
  private final SortedMap<String, DeclaredCube> cubeDescs = byName();
  private final SortedMap<String, DeclaredCube> cubes = byName();
  private final SortedMap<String, Document> descriptors = byName();

  private ProjectReader(String name, List<ParsedDocument> sources, ReaderContext context) {
    this.name = name;
    this.sources = sources;
    this.context = context;
  }

  /** Errors and notes go to each source's findings. */
  static Project read(String name, List<ParsedDocument> sources, ReaderContext context) {
    return new ProjectReader(name, sources, context).project();
  }

  private Project project() {
    Settings settings = context.settings();
    for (ParsedDocument source : all(DefinitionKind.PROJECT)) {
      settings = settings.overriddenBy(readProject(source.root()));
    }
    for (ParsedDocument source : all(DefinitionKind.TABLE)) {
      readTable(source);
    }
    for (ParsedDocument source : sources) {
      if (source.document().kind().isPartOfTable()) {
        checkHasTable(source);
      }
    }
    Map<ParsedDocument, Model> modelFiles = new LinkedHashMap<>();
    for (ParsedDocument source : all(DefinitionKind.MODEL_DESC)) {
      ModelReader.read(source.root(), this::table, context.compiler())
          .ifPresent(model -> modelFiles.put(source, model));
    }
    modelFiles.values().forEach(model -> models.put(model.name(), model));
    checkComputedColumns(modelFiles);
    modelFiles.forEach((source, model) -> StreamTableReader.checkJoins(model, source.root()));
    CubeReader cubeReader = new CubeReader(name, settings, context.overrides(), context.compiler());
    for (ParsedDocument source : all(DefinitionKind.CUBE_DESC)) {
      Optional<Model> model =
          referred(DefinitionKind.MODEL_DESC, CubeReader.modelNode(source.root()))
              .map(document -> models.get(document.name()));
      cubeReader
          .read(source.root(), model)
          .ifPresent(cube -> cubeDescs.put(source.document().name(), cube));
    }
    all(DefinitionKind.CUBE).forEach(this::readInstance);
    Set<Document> instantiated = Set.copyOf(descriptors.values());
    for (ParsedDocument source : all(DefinitionKind.CUBE_DESC)) {
      if (!instantiated.contains(source.document())) {
        addCube(source, source.document());
      }
    }
    PublishedColumns published = new PublishedColumns(name, cubes.values());
    modelFiles.forEach((source, model) -> published.add(model, source.root()));
    VisibleTables visible = published.of(tables.values());
    for (ParsedDocument source : all(DefinitionKind.CUBE_DESC)) {
      if (CubeReader.keepsAllColumns(source.root())) {
        cubes.replaceAll(
            (cubeName, cube) ->
                source.document().equals(descriptors.get(cubeName))
                    ? PublishedColumns.keepAll(cube, visible)
                    : cube);
      }
    }
    return new Project(
        name,
        sources.stream().map(ParsedDocument::document).toList(),
        settings,
        tables,
        models,
        cubes,
        descriptors,
        visible,
        sources.stream().flatMap(source -> source.findings().errors().stream()).toList());
  }

  private void readTable(ParsedDocument source) {
    List<ParsedDocument> companions =
        sources.stream()
            .filter(other -> other.document().kind().isPartOfTable())
            .filter(other -> other.document().name().equals(source.document().name()))
            .toList();
    TableJson.read(source.root())
        .flatMap(it -> StreamTableReader.read(it, source.root(), companions, context.settings()))
        .ifPresent(table -> tables.put(table.name().toString(), table));
  }

  private void checkHasTable(ParsedDocument companion) {
    Node named = companion.root().get("name").required();
    String table = companion.document().name();
    if (!table.isEmpty() && find(DefinitionKind.TABLE, table).isEmpty()) {
      named.error(
          "The project '%s' has no table %s.%s Apply its file too, or make this the field kafka of a table.",
          name, table, named.suggest(table, names(DefinitionKind.TABLE)));
    }
  }

  /** Queries name a computed column by its table, so its models must agree on what it is. */
  private static void checkComputedColumns(Map<ParsedDocument, Model> modelFiles) {
    Map<String, Map.Entry<ParsedDocument, ComputedColumn>> first = new HashMap<>();
    modelFiles.forEach(
        (source, model) -> {
          for (ComputedColumn own : ComputedColumn.allOf(List.of(model))) {
            String name = own.table() + "." + own.name();
            Map.Entry<ParsedDocument, ComputedColumn> other =
                first.putIfAbsent(name, Map.entry(source, own));
            if (other != null && !other.getValue().meaning().equals(own.meaning())) {
              (source.root().isStrict() ? source : other.getKey())
                  .root()
                  .get("computed_columns")
                  .lenientIfStored()
                  .error(
                      "%s has one formula or type in the model '%s', and another in '%s'. Make them the same, or rename one.",
                      name, other.getValue().model().name(), model.name());
            }
          }
        });
  }

  private Map<String, String> readProject(Node root) {
    root.fields(
        "name",
        "description",
        "owner",
        "status",
        "create_time",
        "create_time_utc",
        "last_update_time",
        "tables",
        "models",
        "realizations",
        "ext_filters",
        "override_kylin_properties");
    for (Node realization : root.get("realizations").list()) {
      realization.fields("name", "type", "realization");
      if (!realization.get("type").oneOf("CUBE", "HYBRID").orElse("CUBE").equals("CUBE")) {
        realization.note("A hybrid is not taken over; its cubes are.");
      }
    }
    return context.overrides().read(root.get("override_kylin_properties"));
  }

  private void readInstance(ParsedDocument source) {
    Node root = source.root();
    root.fields(
        "name",
        "display_name",
        "owner",
        "description",
        "descriptor",
        "status",
        "cost",
        "create_time",
        "create_time_utc",
        "segments",
        "snapshots",
        "cuboid_bytes",
        "cuboidBytes",
        "cuboid_bytes_recommend",
        "cuboid_last_optimized",
        "notify_list",
        "auto_merge_time_ranges",
        "size_kb",
        "input_records_count",
        "input_records_size",
        "project",
        "model",
        "is_streaming",
        "partitionDateColumn",
        "partitionDateStart",
        "isStandardPartitioned");
    root.get("name").required();
    int segments = root.get("segments").list(Integer.MAX_VALUE).size();
    if (segments > 0) {
      root.get("segments")
          .note("Kylin's segments (%d) are not taken over. Build their ranges again.", segments);
    }
    referred(DefinitionKind.CUBE_DESC, root.get("descriptor").required())
        .ifPresent(descriptor -> addCube(source, descriptor));
  }

  private void addCube(ParsedDocument named, Document descriptor) {
    String cubeName = named.document().name();
    Document other = descriptors.putIfAbsent(cubeName, descriptor);
    if (other != null && !cubeName.isEmpty()) {
      named
          .root()
          .get("name")
          .error(
              "A cube instance gives this name to the cube_desc '%s'. Rename one.", other.name());
      return;
    }
    DeclaredCube cube = cubeDescs.get(descriptor.name());
    if (cube != null) {
      cubes.put(cubeName, cube.with(cube.definition().named(cubeName)));
    }
  }

  private Optional<Table> table(TableName wanted, Node node) {
    Table table = tables.get(wanted.toString());
    if (table == null && find(DefinitionKind.TABLE, wanted.toString()).isEmpty()) {
      node.error(
          "The project '%s' has no table %s.%s Load it from Hive or a database with `tables %s --load %s` or from CSV with `import`, or apply its file too.",
          name, wanted, node.suggest(wanted.toString(), names(DefinitionKind.TABLE)), name, wanted);
    }
    return Optional.ofNullable(table);
  }

  private Optional<Document> referred(DefinitionKind kind, Node node) {
    Optional<String> wanted = node.text();
    Optional<Document> found = wanted.flatMap(text -> find(kind, text));
    if (wanted.isPresent() && found.isEmpty()) {
      node.error(
          "The project '%s' has no %s '%s'.%s Apply its file too.",
          name, kind.label(), wanted.get(), node.suggest(wanted.get(), names(kind)));
    }
    return found;
  }

  private Optional<Document> find(DefinitionKind kind, String wanted) {
    return all(kind).stream()
        .map(ParsedDocument::document)
        .filter(document -> document.name().equalsIgnoreCase(wanted))
        .findFirst();
  }

  private List<String> names(DefinitionKind kind) {
    return all(kind).stream().map(source -> source.document().name()).toList();
  }

  private List<ParsedDocument> all(DefinitionKind kind) {
    return sources.stream().filter(source -> source.document().kind() == kind).toList();
  }

  private static <T> SortedMap<String, T> byName() {
    return new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  }
}
