package io.kylinmr.server.lifecycle;

import com.google.common.base.Joiner;
import com.google.common.collect.Lists;
import io.kylinmr.build.BuildParts;
import io.kylinmr.build.SegmentPlanner;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.engine.mr.MapReduceEngine;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.hive.HiveSql;
import io.kylinmr.hive.embedded.EmbeddedHive;
import io.kylinmr.job.JobPlanner;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.query.filter.FilterFormulas;
import io.kylinmr.query.filter.HiveFilters;
import io.kylinmr.source.hive.FlatTableCleanup;
import io.kylinmr.source.hive.HiveSource;
import io.kylinmr.source.hive.HiveTotals;
import io.kylinmr.spi.CleanupTarget;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.source.SourceChanges;
import io.kylinmr.spi.workspace.Workspace;
import io.kylinmr.storage.hbase.EmbeddedHBase;
import io.kylinmr.storage.hbase.HBaseStorage;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;

/** Embedded Hive, MapReduce and HBase. The source tables are text files, so they change at once. */
final class RealBackend implements Backend, Closeable {
  static final String INSTALLATION = "ours";

  final EmbeddedHive hive;
  final EmbeddedHBase hbase;
  final HiveSource source;
  final HiveTotals totals;
  final HBaseStorage storage;
  final Workspace workspace;
  private final Path folder;
  private final MetadataStore metadata;

  RealBackend(Path folder) throws IOException, InterruptedException {
    this.folder = folder;
    metadata = new FileMetadataStore(folder.resolve("metadata"));
    hive = new EmbeddedHive(folder.resolve("hive"), Settings.DEFAULTS);
    hbase = new EmbeddedHBase(folder.resolve("hbase"));
    source = new HiveSource(hive, INSTALLATION, new FilterFormulas());
    totals = new HiveTotals(hive, INSTALLATION, HiveFilters::write);
    storage = new HBaseStorage(hbase, INSTALLATION, Settings.DEFAULTS);
    workspace = EmbeddedHadoop.workspace(folder.resolve("cubes"));
    createTable("visits", "d date, shop int, channel string, who string, v int");
    createTable("shops", "id int, name string");
  }

  private void createTable(String name, String columns) throws IOException, InterruptedException {
    hive.run(
        "create external table %s (%s) row format delimited fields terminated by ',' location %s"
            .formatted(
                name,
                columns,
                HiveSql.literal(Files.createDirectory(folder.resolve(name)).toString())));
  }

  @Override
  public void fill(SourceData rows) throws IOException {
    Joiner fields = Joiner.on(',').useForNull("\\N");
    Files.write(
        folder.resolve("visits/rows"),
        Lists.transform(
            rows.visits(),
            row ->
                fields.join(Days.date(row.day()), row.shop(), row.channel(), row.who(), row.v())));
    Files.setLastModifiedTime(
        folder.resolve("visits/rows"), FileTime.fromMillis(rows.edition() * 1000L));
    Files.write(
        folder.resolve("shops/rows"),
        rows.shops().entrySet().stream()
            .map(shop -> fields.join(shop.getKey(), shop.getValue()))
            .toList());
  }

  @Override
  public MetadataStore metadata() {
    return metadata;
  }

  @Override
  public JobPlanner planner(Catalog catalog, CubeRepository cubes, Clock clock) {
    return new SegmentPlanner(catalog, cubes, parts(source), Settings.DEFAULTS, clock);
  }

  BuildParts parts(Source rows) {
    return new BuildParts(rows, MapReduceEngine.embedded(), storage, workspace);
  }

  @Override
  public SourceChanges changes() {
    return source.changes();
  }

  @Override
  public boolean hasPartitions() {
    return false;
  }

  @Override
  public SegmentFiles files(String segmentId) {
    return workspace.files(segmentId);
  }

  @Override
  public CuboidReader reader() {
    return storage;
  }

  @Override
  public List<CleanupTarget> cleanupTargets() {
    List<CleanupTarget> stores = new ArrayList<>(workspace.cleanupTargets());
    stores.add(storage);
    stores.add(new FlatTableCleanup(hive, INSTALLATION, Settings.DEFAULTS));
    return stores;
  }

  @Override
  public void close() throws IOException {
    try (hive) {
      hbase.close();
    }
  }
}
