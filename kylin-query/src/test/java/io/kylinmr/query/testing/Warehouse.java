package io.kylinmr.query.testing;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.collect.Lists;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.cuboid.CuboidSettings;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.kept.RowWriter;
import io.kylinmr.cube.lookup.LookupHandover;
import io.kylinmr.cube.plan.PlanSettings;
import io.kylinmr.cube.rewrite.SegmentUnion;
import io.kylinmr.cube.segment.BuildMethod;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.KernelRewrite;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableJson;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.query.QueryEngine;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.filter.DefinitionSql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Cubes to query, without Hadoop. DuckDB holds the source tables, the real kernels build segments
 * from them, and the blocks stay in memory.
 */
public final class Warehouse implements AutoCloseable {
  public static final String PROJECT = "test";

  private static final Setting<Integer> CELLS_PER_BLOCK =
      Setting.integer("test.cells-per-block", 4096, 1, Integer.MAX_VALUE);
  private static final long BUDGET_BYTES = 1 << 26;
  private static final ObjectMapper LENIENT_JSON =
      JsonMapper.builder().enable(JsonReadFeature.ALLOW_SINGLE_QUOTES).build();

  private final DuckDb source = new DuckDb();
  private final Map<String, MemoryFolder> folders = new ConcurrentHashMap<>();
  private final Map<String, List<Block>> blocksById = new ConcurrentHashMap<>();
  private final MemoryCuboids reader = new MemoryCuboids();
  private final CubeRepository cubes;
  private final Catalog catalog;
  private final QueryEngine engine;
  private long clock;

  /** Keeps its metadata in {@code folder}. */
  public Warehouse(Path folder) throws SQLException {
    this(folder, Settings.DEFAULTS);
  }

  /** The same, with these settings for its engine. */
  public Warehouse(Path folder, Settings forQueries) throws SQLException {
    MetadataStore store = new FileMetadataStore(folder);
    cubes = new CubeRepository(store);
    List<Setting<?>> known = new ArrayList<>(CuboidSettings.ALL);
    known.addAll(PlanSettings.ALL);
    known.addAll(SegmentSettings.ALL);
    catalog =
        new Catalog(
            store,
            cubes,
            SegmentDefinitions.in(this::files),
            Settings.DEFAULTS,
            known,
            new DefinitionSql() {
              @Override
              public void check(Model model) {
                // Tests also need the faulty filters that earlier releases accepted.
              }
            });
    engine =
        new QueryEngine(
            catalog,
            cubes,
            this::files,
            reader,
            (sql, rows) -> {
              throw new AssertionError("Pushed down: " + sql);
            },
            forQueries);
  }

  /** Settings for {@link #build}. Only cuboids that are large for their cube fill every shard. */
  public static Settings layout(int cellsPerBlock, int shards) {
    return Settings.of(
        Map.of(
            CELLS_PER_BLOCK.keys().get(0), Integer.toString(cellsPerBlock),
            PlanSettings.MIN_REGIONS.keys().get(0), Integer.toString(shards)));
  }

  /** Creates or changes source tables. Those of the schema {@code main} are in {@code DEFAULT}. */
  public void sql(String script) throws SQLException {
    source.run(script);
  }

  /** Applies models and cubes, and every source table. The JSON may use single quotes. */
  public void define(String... definitions) throws IOException, SQLException {
    List<DefinitionFile> given = new ArrayList<>();
    for (Table table : source.tables()) {
      given.add(new DefinitionFile(table.name() + ".json", TableJson.write(table)));
    }
    for (String json : definitions) {
      given.add(new DefinitionFile(given.size() + ".json", LENIENT_JSON.readTree(json).toString()));
    }
    catalog.apply(given, PROJECT, false);
  }

  /** Builds the one segment of a cube that has no partition column. */
  public Segment build(String cube) throws IOException, SQLException {
    return build(cube, Untimed.WHOLE, Settings.DEFAULTS);
  }

  public Segment build(String cube, String start, String end) throws IOException, SQLException {
    return build(cube, start, end, Settings.DEFAULTS);
  }

  /** The bounds are dates, or dates with a time: {@code 2024-01-01 06:00}. */
  public Segment build(String cube, String start, String end, Settings settings)
      throws IOException, SQLException {
    return build(cube, new TimeRange(millis(start), millis(end)), settings);
  }

  /** Publishes a segment, which replaces those that it covers. */
  public Segment build(String cube, Extent range, Settings settings)
      throws IOException, SQLException {
    CubeDefinition definition = catalog.cube(cube).definition();
    FlatRows flat = FlatRows.of(source, definition, range);
    MemoryFolder folder = new MemoryFolder();
    KernelBuild build = new KernelBuild(new TestCube(definition, flat.rows()), 2, settings, folder);
    List<Block> blocks = build.inMemory(BUDGET_BYTES, settings.get(CELLS_PER_BLOCK));

    List<Block> rows = build.keptRows(rowSizes(settings));
    for (Join join : definition.model().joins()) {
      if (join.kind() == Join.Kind.LOOKUP) {
        build.files().writeSnapshot(join.table(), snapshot(join.table()));
      }
    }

    String id = new UUID(0, ++clock).toString();
    Cube before = cubes.get(definition.name());
    new LookupHandover(build.files(), clock, before.readySegments(), this::files, former -> {})
        .toBuilt(before.coveredBy(range), true);
    build.files().writeTotals(KernelBuild.totals(build.files().schema(), blocks));
    folders.put(id, folder);
    blocksById.put(id, blocks);
    reader.store(
        id, definition.measureGroups(), Stream.concat(blocks.stream(), rows.stream()).toList());
    Segment.Contents contents =
        new Segment.Contents(
            SegmentFiles.fingerprint(definition),
            id,
            BuildMethod.INMEM,
            clock,
            clock,
            flat.rows().size(),
            0,
            flat.factRows(),
            flat.addedByJoins(),
            flat.droppedByJoin(),
            blocks.stream().mapToLong(Block::cellCount).sum(),
            Stream.concat(blocks.stream(), rows.stream()).mapToLong(Block::byteCount).sum(),
            List.of(),
            null);
    return publish(
        definition.name(), new Segment(id, range, id, clock, null), contents, Operation.Kind.BUILD);
  }

  /** A row group has as many rows as a block has cells, and a run about three groups. */
  private static RowWriter.Sizes rowSizes(Settings settings) {
    int groupRows = Math.min(1 << 14, settings.get(CELLS_PER_BLOCK));
    return new RowWriter.Sizes(groupRows, 3 * groupRows);
  }

  /** Merges the segments within a range, whose bounds are those of {@link #build}. */
  public Segment merge(String cube, String start, String end) throws IOException {
    TimeRange range = new TimeRange(millis(start), millis(end));
    CubeDefinition wanted = catalog.cube(cube).definition();
    List<Segment> inputs = cubes.get(cube).coveredBy(range);
    MemoryFolder folder = new MemoryFolder();
    SegmentFiles made = new SegmentFiles(folder);
    List<Block> blocks =
        KernelRewrite.run(
            inputs,
            cubes.get(cube).readySegments(),
            this::files,
            input -> blocksById.get(input.id()),
            wanted,
            made,
            Settings.DEFAULTS,
            BUDGET_BYTES);
    String id = new UUID(0, ++clock).toString();
    folders.put(id, folder);
    blocksById.put(id, blocks);
    List<Block> rows =
        KernelRewrite.keptRows(inputs, this::files, reader, made, RowWriter.Sizes.DEFAULT);
    reader.store(
        id, wanted.measureGroups(), Stream.concat(blocks.stream(), rows.stream()).toList());
    SegmentUnion union = new SegmentUnion(inputs, this::files, made);
    Segment.Contents contents =
        new Segment.Contents(
            SegmentFiles.fingerprint(made.definition()),
            id,
            BuildMethod.MERGE,
            clock,
            union.readAt(),
            union.total(Segment.Contents::sourceRows),
            0,
            union.total(Segment.Contents::factRows),
            union.total(Segment.Contents::addedByJoins),
            union.droppedByJoin(wanted),
            blocks.stream().mapToLong(Block::cellCount).sum(),
            0,
            union.gaps(),
            null);
    return publish(cube, new Segment(id, range, id, clock, null), contents, Operation.Kind.MERGE);
  }

  private Segment publish(
      String cube, Segment building, Segment.Contents contents, Operation.Kind kind)
      throws IOException {
    String id = building.id();
    return cubes
        .update(
            cube,
            state -> state.reserve(building).publish(id, contents, kind, "ADMIN").withEnabled(true))
        .segment(id)
        .orElseThrow();
  }

  private static long millis(String time) {
    return LocalDateTime.parse(time.contains(" ") ? time.replace(' ', 'T') : time + "T00:00")
        .toInstant(ZoneOffset.UTC)
        .toEpochMilli();
  }

  private Snapshot snapshot(Table lookup) throws SQLException {
    Snapshot snapshot = new Snapshot(lookup);
    List<List<Object>> rows = source.rows("SELECT * FROM " + DuckDb.name(lookup.name()));
    for (List<List<Object>> some : Lists.partition(rows, RowBatch.CAPACITY)) {
      RowBatch batch = new RowBatch(lookup.columns().stream().map(Column::type).toList());
      some.forEach(batch::add);
      snapshot.add(batch);
    }
    return snapshot;
  }

  public QueryEngine engine() {
    return engine;
  }

  public Catalog catalog() {
    return catalog;
  }

  public CubeRepository cubes() {
    return cubes;
  }

  public SegmentFiles files(String segmentId) {
    return new SegmentFiles(folder(segmentId));
  }

  public MemoryFolder folder(String segmentId) {
    return folders.get(segmentId);
  }

  public MemoryCuboids reader() {
    return reader;
  }

  public DuckDb duckDb() {
    return source;
  }

  /** Compares as {@link Answers} does, with the source tables as they are now. */
  public void assertSameAsDuckDb(QueryResult result, String duckSql, boolean ordered)
      throws SQLException {
    Answers.difference(result, source.rows(duckSql), ordered)
        .ifPresent(
            difference -> {
              throw new AssertionError(duckSql + "\n" + difference);
            });
  }

  @Override
  public void close() throws SQLException {
    engine.close();
    source.close();
  }
}
