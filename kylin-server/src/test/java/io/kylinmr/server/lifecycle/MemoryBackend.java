package io.kylinmr.server.lifecycle;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.kylinmr.build.ExpiryGuard;
import io.kylinmr.build.SegmentBuild;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.cube.lookup.LookupHandover;
import io.kylinmr.cube.rewrite.SegmentCompatibility;
import io.kylinmr.cube.rewrite.SegmentUnion;
import io.kylinmr.cube.segment.BuildMethod;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Operation;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.Folder;
import io.kylinmr.cube.stored.SegmentDefinitions;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.KernelRewrite;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.dict.bytes.FileContent;
import io.kylinmr.job.JobPlan;
import io.kylinmr.job.JobPlanner;
import io.kylinmr.job.JobRequest;
import io.kylinmr.job.Step;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MemoryStore;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.CleanupTarget;
import io.kylinmr.spi.source.SourceChanges;
import java.io.IOException;
import java.time.Clock;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The real kernels over maps. Reading what has been deleted fails, as it does in HBase. */
final class MemoryBackend implements Backend, CuboidReader {
  private static final long BUDGET_BYTES = 1 << 20;

  private record Shelf<T>(Kind kind, Map<String, T> items) implements CleanupTarget {
    Shelf(Kind kind) {
      this(kind, new ConcurrentHashMap<>());
    }

    T get(String id) {
      return requireNonNull(items.get(id), () -> kind + " of " + id + " was deleted while in use");
    }

    @Override
    public List<Item> list() {
      return items.keySet().stream().map(id -> new Item(id, id)).toList();
    }

    @Override
    public long bytesOf(Item item) {
      return 1;
    }

    @Override
    public void delete(Item item) {
      items.remove(item.owner());
    }
  }

  private record Stored(List<MeasureGroup> groups, List<Block> blocks) {}

  private record Counts(
      long readAt, long rows, long factRows, Map<String, Long> dropped, List<TimeRange> gaps) {}

  private final MetadataStore metadata = new MemoryStore(false);
  private final Shelf<Stored> tables = new Shelf<>(CleanupTarget.Kind.HBASE_TABLE);
  private final Shelf<MemoryFolder> folders = new Shelf<>(CleanupTarget.Kind.SEGMENT_FILES);
  private final Shelf<Counts> work = new Shelf<>(CleanupTarget.Kind.WORKING_FILES);
  private final SegmentDefinitions stored = SegmentDefinitions.in(this::files);
  private volatile SourceData source;
  private final MemoryChanges changes = new MemoryChanges(() -> source);

  @Override
  public MetadataStore metadata() {
    return metadata;
  }

  @Override
  public void fill(SourceData rows) {
    source = rows;
  }

  @Override
  public SourceChanges changes() {
    return changes;
  }

  @Override
  public boolean hasPartitions() {
    return true;
  }

  @Override
  public SegmentFiles files(String id) {
    return new SegmentFiles(
        new Folder() {
          @Override
          public boolean exists(String name) {
            return folders.get(id).exists(name);
          }

          @Override
          public byte[] read(String name) {
            return folders.get(id).read(name);
          }

          @Override
          public void write(String name, FileContent content) throws IOException {
            folders.get(id).write(name, content);
          }

          @Override
          public String describe(String name) {
            return name;
          }
        });
  }

  @Override
  public CuboidReader reader() {
    return this;
  }

  @Override
  public List<CleanupTarget> cleanupTargets() {
    return List.of(tables, folders, work);
  }

  @Override
  public Blocks read(String table, CuboidShard location, List<MeasureGroup> groups) {
    throw new UnsupportedOperationException("Queries fetch blocks by their keys");
  }

  @Override
  public List<BlockSummary> summaries(String table, CuboidShard location) {
    return tables.get(table).blocks().stream()
        .filter(block -> block.location().equals(location))
        .map(Block::summary)
        .toList();
  }

  @Override
  public List<Block> fetch(String table, List<byte[]> rowKeys, List<MeasureGroup> groups) {
    Stored all = tables.get(table);
    List<Block> found = new ArrayList<>();
    for (byte[] key : rowKeys) {
      Block block = Iterables.find(all.blocks(), any -> Arrays.equals(any.rowKey(), key));
      List<byte[]> parts = new ArrayList<>(block.parts().subList(0, 2));
      groups.forEach(group -> parts.add(block.measureGroups().get(all.groups().indexOf(group))));
      found.add(new Block(key, parts));
    }
    return found;
  }

  @Override
  public JobPlanner planner(Catalog catalog, CubeRepository cubes, Clock clock) {
    return new JobPlanner() {
      @Override
      public JobPlan plan(JobRequest request) throws IOException {
        SegmentBuild asked = SegmentBuild.from(request);
        CubeDefinition wanted = catalog.cube(request.subject()).definition();
        Cube cube = cubes.get(request.subject());
        List<Segment> inputs = cube.coveredBy(asked.extent());
        boolean merges = asked.kind() == Operation.Kind.MERGE;
        CubeDefinition definition =
            merges
                ? SegmentCompatibility.forMerging(inputs, stored, wanted)
                    .orElseThrow(() -> new InvalidInputException("They no longer merge."))
                : wanted;
        boolean rewrites =
            merges
                || (asked.kind() == Operation.Kind.OPTIMIZE
                    && SegmentCompatibility.of(inputs.get(0), stored.of(inputs.get(0)), wanted)
                        != SegmentCompatibility.NEEDS_SOURCE);
        return new JobPlan(
            SegmentFiles.fingerprint(definition),
            List.of(
                new Step(
                    "Make",
                    context -> {
                      folders.items().put(asked.segmentId(), new MemoryFolder());
                      work.items()
                          .put(
                              asked.segmentId(),
                              rewrites
                                  ? rewrite(
                                      asked.segmentId(),
                                      definition,
                                      inputs,
                                      cubes.get(request.subject()))
                                  : build(asked, definition, cubes.get(request.subject()), clock));
                    }),
                new Step(
                    Gates.PUBLISHING,
                    context ->
                        publish(request, catalog.cube(request.subject()), cubes, clock.millis())),
                new Step("Clean up", context -> work.items().remove(asked.segmentId()))));
      }

      @Override
      public void discard(JobRequest request) throws IOException {
        SegmentBuild asked = SegmentBuild.from(request);
        String id = asked.segmentId();
        cubes.update(
            request.subject(),
            cube -> asked.automatic() ? cube.releaseAutoMerge(id) : cube.release(id));
        Stream.of(tables, folders, work).forEach(shelf -> shelf.items().remove(id));
      }
    };
  }

  private Counts build(SegmentBuild asked, CubeDefinition definition, Cube cube, Clock clock)
      throws IOException, InterruptedException {
    List<Join> joins = definition.model().joins();
    boolean inner = joins.stream().anyMatch(join -> join.type() == Join.Type.INNER);
    List<SourceData.Visit> facts = source.visitsIn(Days.of(asked.extent()));
    List<List<Object>> rows =
        facts.stream()
            .filter(visit -> !inner || source.shops().containsKey(visit.shop()))
            .map(
                visit ->
                    definition.flatColumns().stream()
                        .map(column -> valueOf(visit, column.name()))
                        .toList())
            .toList();
    if (!asked.force()) {
      cube.checkReplacement(asked.kind(), asked.extent(), rows.size(), facts.size());
    }
    KernelBuild build =
        new KernelBuild(
            new TestCube(definition, rows), 1, Settings.DEFAULTS, folders.get(asked.segmentId()));
    List<Block> blocks = build.inMemory(BUDGET_BYTES, 4096);
    build.files().writeTotals(KernelBuild.totals(build.files().schema(), blocks));
    build.files().writeStamps(List.of(changes.stamp(asked.extent())));
    new ExpiryGuard(changes, this::files)
        .check(cube, asked, Settings.DEFAULTS, rows.size(), facts.size());
    for (Join join : joins) {
      RowBatch batch = new RowBatch(join.table().columns().stream().map(Column::type).toList());
      source.shops().forEach((id, name) -> batch.add(List.of(id, name)));
      Snapshot snapshot = new Snapshot(join.table());
      snapshot.add(batch);
      build.files().writeSnapshot(join.table(), snapshot);
    }
    long readAt = clock.millis();
    new LookupHandover(build.files(), readAt, cube.readySegments(), this::files, former -> {})
        .toBuilt(cube.coveredBy(asked.extent()), true);
    tables.items().put(asked.segmentId(), new Stored(definition.measureGroups(), blocks));
    return new Counts(
        readAt,
        rows.size(),
        facts.size(),
        inner ? Map.of("SHOPS", (long) facts.size() - rows.size()) : Map.of(),
        List.of());
  }

  private Object valueOf(SourceData.Visit visit, String column) {
    return switch (column) {
      case "D" -> Days.UNDATED.has(visit.day()) ? null : LocalDate.ofEpochDay(visit.day());
      case "SHOP" -> visit.shop();
      case "CHANNEL" -> visit.channel();
      case "WHO" -> visit.who();
      case "V" -> visit.v();
      case "ID" -> source.shops().containsKey(visit.shop()) ? visit.shop() : null;
      default -> throw new IllegalArgumentException(column);
    };
  }

  private Counts rewrite(String id, CubeDefinition definition, List<Segment> inputs, Cube cube)
      throws IOException {
    List<Block> blocks =
        KernelRewrite.run(
            inputs,
            cube.readySegments(),
            this::files,
            input -> tables.get(input.id()).blocks(),
            definition,
            files(id),
            Settings.DEFAULTS,
            BUDGET_BYTES);
    tables.items().put(id, new Stored(definition.measureGroups(), blocks));
    SegmentUnion union = new SegmentUnion(inputs, this::files, files(id));
    union.keepStamps();
    return new Counts(
        union.readAt(),
        union.total(Segment.Contents::sourceRows),
        union.total(Segment.Contents::factRows),
        union.droppedByJoin(definition),
        union.gaps());
  }

  private void publish(JobRequest request, DeclaredCube declared, CubeRepository cubes, long now)
      throws IOException {
    SegmentBuild asked = SegmentBuild.from(request);
    String id = asked.segmentId();
    Counts counts = work.get(id);
    Segment.Contents contents =
        new Segment.Contents(
            SegmentFiles.fingerprint(files(id).definition()),
            id,
            BuildMethod.INMEM,
            now,
            counts.readAt(),
            counts.rows(),
            0,
            counts.factRows(),
            0,
            counts.dropped(),
            0,
            0,
            counts.gaps(),
            null);

    cubes.update(
        request.subject(),
        cube ->
            cube.publish(id, contents, asked.kind(), request.submitter())
                .retain(declared.upkeep().retentionRange(), now)
                .enabledIfFirstBuiltSince(cube));
  }
}
