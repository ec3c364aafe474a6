package io.kylinmr.server;

import com.google.common.io.Closer;
import io.kylinmr.build.BuildParts;
import io.kylinmr.build.source.CatalogBySource;
import io.kylinmr.build.source.Sources;
import io.kylinmr.build.source.TotalsBySource;
import io.kylinmr.hive.Hive;
import io.kylinmr.imports.HiveImporter;
import io.kylinmr.metadata.filter.FilterWriter;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.query.filter.FilterFormulas;
import io.kylinmr.server.runtime.Platform;
import io.kylinmr.service.home.DataFolder;
import io.kylinmr.service.home.WarmUp;
import io.kylinmr.source.hive.FlatTableCleanup;
import io.kylinmr.source.hive.HiveCatalog;
import io.kylinmr.source.hive.HiveQueries;
import io.kylinmr.source.hive.HiveRows;
import io.kylinmr.source.hive.HiveSource;
import io.kylinmr.source.hive.HiveTotals;
import io.kylinmr.source.jdbc.JdbcSettings;
import io.kylinmr.source.jdbc.JdbcSource;
import io.kylinmr.source.kafka.KafkaSource;
import io.kylinmr.spi.CleanupTarget;
import io.kylinmr.spi.imports.Importer;
import io.kylinmr.spi.imports.TableCopies;
import io.kylinmr.spi.source.SourceCatalog;
import io.kylinmr.spi.source.SourceQueries;
import io.kylinmr.spi.source.SourceSql;
import io.kylinmr.spi.source.SourceTotals;
import io.kylinmr.storage.hbase.HBaseStorage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The sources, the build engine and the storage, as the services get them. A new one is wired in
 * here, or in {@link Platform} if it differs between the runtimes.
 *
 * @param cleanupTargets wherever a build may leave something behind
 * @param warmUp starts the source and the storage ahead of a job
 */
record Plugins(
    BuildParts parts,
    SourceCatalog sourceCatalog,
    SourceSql sourceSql,
    SourceTotals totals,
    SourceQueries pushDown,
    Importer importer,
    TableCopies importedTables,
    HBaseStorage storage,
    List<CleanupTarget> cleanupTargets,
    WarmUp warmUp) {

  /**
   * The platform's metadata must be open. Leaves the closing of what it opens to {@code closer}.
   */
  static Plugins open(Platform platform, DataFolder folder, Settings settings, Closer closer)
      throws IOException {
    String installationId = platform.home().installationId();
    Hive hive = platform.hive();
    WarmUp warmUp = closer.register(new WarmUp(List.of(hive::warmUp, platform.hbase()::warmUp)));
    FilterWriter filters = new FilterFormulas();
    HiveSource source = new HiveSource(hive, installationId, filters);
    HiveCatalog catalog = new HiveCatalog(hive, filters);
    Sources sources =
        new Sources(
            source,
            Map.of(
                SourceType.KAFKA,
                new KafkaSource(settings, filters),
                SourceType.HIVE,
                new HiveRows(source),
                SourceType.JDBC,
                new JdbcSource(settings)),
            filters,
            platform.workspace()::workFolder);
    CatalogBySource tables =
        new CatalogBySource(sources, settings.get(JdbcSettings.DEFAULT_SOURCE), catalog, catalog);
    HBaseStorage storage = new HBaseStorage(platform.hbase(), installationId, settings);
    HiveImporter imports = new HiveImporter(hive, folder.resolve("unfinished-imports"));
    imports.recover();

    List<CleanupTarget> cleanupTargets = new ArrayList<>(platform.workspace().cleanupTargets());
    cleanupTargets.add(storage);
    cleanupTargets.add(new FlatTableCleanup(hive, installationId, settings));
    return new Plugins(
        new BuildParts(sources, platform.engine(), storage, platform.workspace()),
        tables,
        tables,
        new TotalsBySource(sources, new HiveTotals(hive, installationId, filters)),
        new HiveQueries(hive),
        imports,
        imports.copies(),
        storage,
        cleanupTargets,
        warmUp);
  }
}
