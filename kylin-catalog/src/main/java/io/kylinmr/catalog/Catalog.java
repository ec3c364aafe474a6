package io.kylinmr.catalog;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.kylinmr.cube.definition.CubeDefinitions;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.metadata.document.JsonText;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.settings.OverridesReader;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.store.StoredDocument;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableJson;
import io.kylinmr.metadata.table.TableName;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The projects and their definitions. Names match in any letter case, and an unknown project or
 * cube is a NotFoundException. Safe for many threads and many servers.
 */
public final class Catalog implements CubeDefinitions {
  private static final String KEY = "catalog";
  private static final Json<Stored> FORMAT =
      new Json<>("catalog", 2, Stored.class, List.of(Catalog::withTablesInHive));
  private static final Stored EMPTY = new Stored(List.of());
  private static final int AUDIENCES_KEPT = 2000;

  private record Stored(List<Document> documents) {}

  private record Loaded(Stored stored, Projects projects) {}

  private final StoredDocument<Stored> document;
  private final SegmentGuard segments;
  private final ReaderContext context;
  private final Cache<Project, Cache<Audience, VisibleTables>> ruled =
      CacheBuilder.newBuilder().weakKeys().build();
  private volatile Loaded latest = new Loaded(EMPTY, Projects.NONE);

  /** {@code knownSettings} are those of all modules; overrides are checked against them. */
  public Catalog(
      MetadataStore store,
      CubeRepository cubes,
      SegmentDefinitions stored,
      Settings settings,
      List<Setting<?>> knownSettings,
      FilterCheck filterCheck) {
    this.document = new StoredDocument<>(store, KEY, FORMAT);
    this.segments = new SegmentGuard(cubes, stored);
    this.context = new ReaderContext(settings, new OverridesReader(knownSettings), filterCheck);
  }

  private Catalog(MetadataStore store, Catalog like) {
    this.document = new StoredDocument<>(store, KEY, FORMAT);
    this.segments = like.segments;
    this.context = like.context;
  }

  /** Under version 1 every table was read from Hive, whatever source its text named. */
  private static void withTablesInHive(ObjectNode stored) {
    for (JsonNode document : stored.path("documents")) {
      if (document.path("kind").asText().equals("TABLE")) {
        ObjectNode table = JsonText.tree(document.path("text").asText());
        if (table.hasNonNull("source_type") && !table.path("source_type").asText().equals("0")) {
          ((ObjectNode) document).put("text", table.put("source_type", 0).toPrettyString() + "\n");
        }
      }
    }
  }

  /** The definitions of another store, such as a backup's, to be read under these settings. */
  public Catalog in(MetadataStore other) {
    return new Catalog(other, this);
  }

  /**
   * Saves all the files or none.
   *
   * @param project where they go; null lets the files say
   * @throws InvalidInputException with every problem of every file
   * @throws ConflictException if they would change which rows a cube with ready segments has
   */
  public ApplyResult apply(List<DefinitionFile> files, @Nullable String project, boolean dryRun)
      throws IOException {
    return apply(files, project, dryRun, proposed -> {});
  }

  /** The same, but {@code veto} first sees what would be saved, and throws to save nothing. */
  public ApplyResult apply(
      List<DefinitionFile> files,
      @Nullable String project,
      boolean dryRun,
      Consumer<ApplyResult> veto)
      throws IOException {
    return inTransaction(dryRun, transaction -> transaction.apply(files, project, veto));
  }

  /** Saves all that the work applies in one write, or nothing if it throws. */
  public <T> T inTransaction(boolean dryRun, CatalogTransaction.Work<T> work) throws IOException {
    AtomicReference<T> result = new AtomicReference<>();
    document.update(
        stored -> {
          Projects before = projectsIn(stored.orElse(EMPTY));
          CatalogTransaction transaction = new CatalogTransaction(before, context, segments);
          result.set(work.run(transaction));
          return dryRun || transaction.documents().equals(before.documents())
              ? Optional.empty()
              : Optional.of(new Stored(transaction.documents()));
        });
    return requireNonNull(result.get());
  }

  /** What applying files would do. {@code cubes} are all the project's, as they would be. */
  public record Preview(
      ApplyResult result, List<DeclaredCube> cubes, List<SegmentEffect> effects) {}

  /** Saves nothing. It throws as {@link #apply} does, except for what segments have against it. */
  public Preview preview(List<DefinitionFile> files, String project, Consumer<ApplyResult> veto)
      throws IOException {
    Projects before = load();
    ProposedCatalog proposal = ProposedCatalog.of(files, project, before, context);
    veto.accept(proposal.result());
    return new Preview(
        proposal.result(),
        proposal.changed().stream().flatMap(changed -> changed.cubes().values().stream()).toList(),
        segments.effects(before, proposal.changed()));
  }

  /** Whether a new definition cannot have this name. A cube's is unique across projects. */
  public boolean isTaken(String project, DefinitionKind kind, String name) throws IOException {
    Projects all = load();
    return all.find(project).flatMap(own -> own.find(kind, name)).isPresent()
        || (kind == DefinitionKind.CUBE_DESC
            && all.all().stream().anyMatch(any -> any.descriptors().containsKey(name)));
  }

  /**
   * Deletes all of these tables or models, or none; or a project, named as its own member.
   *
   * @throws ConflictException if another definition needs one of them
   */
  public void remove(String project, DefinitionKind kind, List<String> names) throws IOException {
    checkArgument(kind.compareTo(DefinitionKind.CUBE_DESC) < 0, "A cube may have segments");
    keepOnly(before -> Removal.of(before, project, kind, names));
  }

  /** Deletes a cube's definition. The caller must purge its segments first. */
  public void removeCube(String name) throws IOException {
    keepOnly(before -> Removal.ofCube(before, name));
  }

  private void keepOnly(Function<Projects, List<Document>> rest) throws IOException {
    document.update(EMPTY, stored -> new Stored(rest.apply(projectsIn(stored))));
  }

  /** Saves a table's definition, and creates the project if need be. Refuses as apply does. */
  public void saveTable(String project, Table table) throws IOException {
    applyTable(project, table, false);
  }

  /** Throws what {@link #saveTable} would, and saves nothing. */
  public void checkTable(String project, Table table) throws IOException {
    applyTable(project, table, true);
  }

  private void applyTable(String project, Table table, boolean dryRun) throws IOException {
    // A file that says the same keeps its comments and layout.
    if (!table(project, table.name()).equals(Optional.of(table))) {
      DefinitionFile file = new DefinitionFile("table " + table.name(), TableJson.write(table));
      apply(List.of(file), project, dryRun);
    }
  }

  /** Reads definitions against a project as it is now, without saving them. */
  public Drafts drafts(String project) throws IOException {
    return new Drafts(validProject(project), context);
  }

  /** A project's files as they were written, with paths in Kylin's layout. */
  public List<DefinitionFile> export(String project) throws IOException {
    return load().get(project).documents().stream().map(Document::toFile).toList();
  }

  /** The same, less what this audience may not see. */
  public List<DefinitionFile> export(String project, Audience audience) throws IOException {
    return audience.admins()
        ? export(project)
        : PublishedExport.forReaders(load().get(project), audience);
  }

  /** One definition, as it was written. */
  public String text(String project, DefinitionKind kind, String name) throws IOException {
    return load().get(project).document(kind, name).text();
  }

  public List<String> projects() throws IOException {
    return load().names();
  }

  public List<Table> tables(String project) throws IOException {
    return List.copyOf(validProject(project).tables().values());
  }

  public VisibleTables visibleTables(String project, Audience audience) throws IOException {
    return visibleTo(validProject(project), audience);
  }

  /** All that a query is planned against, from one version of the catalog. */
  public ProjectView view(String project, Audience audience) throws IOException {
    Project valid = validProject(project);
    VisibleTables visible = visibleTo(valid, audience);
    if (visible.tables().isEmpty() && !new RuledTables(valid, audience.rules()).fitTheProject()) {
      throw new InvalidInputException(
          "A rule for you no longer fits the tables of project '%s', so none of them is open to you. Ask a server admin to replace it; `rule list` shows which."
              .formatted(valid.name()));
    }
    return new ProjectView(visible, List.copyOf(valid.cubes().values()));
  }

  /** Why a rule does not fit the project as it is now. Its users can then read nothing there. */
  public Optional<String> faultOf(String project, AccessRule rule) throws IOException {
    return RuledTables.faultOf(load().get(project), rule);
  }

  /** The tables that a rule applies to now: its own, and those that a model joins to it. */
  public List<TableName> reachOf(String project, AccessRule rule) throws IOException {
    return RuledTables.reachOf(validProject(project), rule);
  }

  private VisibleTables visibleTo(Project project, Audience audience) {
    return audience.hasRules()
        ? ruled
            .asMap()
            .computeIfAbsent(
                project, first -> CacheBuilder.newBuilder().maximumSize(AUDIENCES_KEPT).build())
            .asMap()
            .computeIfAbsent(audience, project::visibleTo)
        : project.visibleTo(audience);
  }

  /** Works even for a project that no longer loads, so that its jobs can still be shown. */
  public Redactor redactor(String project, Audience audience) throws IOException {
    return load()
        .find(project)
        .map(found -> visibleTo(found, audience).redactor())
        .orElse(Redactor.NONE);
  }

  /** Empty if the project or the table is unknown. */
  public Optional<Table> table(String project, TableName name) throws IOException {
    return load().find(project).map(found -> found.tables().get(name.toString()));
  }

  public List<Model> models(String project) throws IOException {
    return List.copyOf(validProject(project).models().values());
  }

  public List<DeclaredCube> cubes(String project) throws IOException {
    return List.copyOf(validProject(project).cubes().values());
  }

  /** The cubes of all projects. */
  public List<DeclaredCube> cubes() throws IOException {
    return load().all().stream()
        .flatMap(project -> project.valid().cubes().values().stream())
        .toList();
  }

  /** The cubes of all projects, without any that no longer loads. */
  public List<DeclaredCube> loadableCubes() throws IOException {
    return load().all().stream().flatMap(project -> project.cubes().values().stream()).toList();
  }

  @Override
  public DeclaredCube cube(String name) throws IOException {
    return requireNonNull(load().withCube(name).valid().cubes().get(name));
  }

  /** The text of a cube's cube_desc, as it was written. */
  public String cubeDescJson(String cube) throws IOException {
    return requireNonNull(load().withCube(cube).valid().descriptors().get(cube)).text();
  }

  private Project validProject(String name) throws IOException {
    return load().get(name).valid();
  }

  private Projects load() throws IOException {
    return projectsIn(document.get().orElse(EMPTY));
  }

  private Projects projectsIn(Stored stored) {
    Loaded known = latest;
    if (!known.stored().equals(stored)) {
      known = new Loaded(stored, known.projects().reload(stored.documents(), context));
      latest = known;
    }
    return known.projects();
  }
}
