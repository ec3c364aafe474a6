package io.kylinmr.server;

import io.kylinmr.advisor.AdvisorSettings;
import io.kylinmr.cube.cuboid.CuboidSettings;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.engine.EngineSettings;
import io.kylinmr.engine.cluster.Kerberos;
import io.kylinmr.job.JobSettings;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.server.home.KnownSettings;
import io.kylinmr.server.home.ServerMode;
import io.kylinmr.server.home.ServerSettings;
import io.kylinmr.server.notice.NoticeSettings;
import io.kylinmr.server.service.QueryQueue;
import io.kylinmr.source.hive.HiveSettings;
import io.kylinmr.storage.hbase.MetadataTable;
import io.kylinmr.storage.hbase.StorageSettings;
import java.util.List;

/** The list of every module's settings. A setting that is not here is refused as unknown. */
final class AllSettings {
  private AllSettings() {}

  static KnownSettings gather() {
    return new KnownSettings(
        joined(
            List.of(
                ServerSettings.ALL,
                List.of(MetadataTable.URL),
                Kerberos.SETTINGS,
                List.of(ServerMode.SETTING),
                JobSettings.ALL,
                NoticeSettings.ALL,
                SegmentSettings.ALL,
                CuboidSettings.ALL,
                HiveSettings.ALL,
                EngineSettings.ALL,
                StorageSettings.ALL,
                QuerySettings.ALL,
                QueryQueue.ALL,
                AdvisorSettings.ALL)),
        joined(
            List.of(
                HiveSettings.ALL,
                EngineSettings.ALL,
                StorageSettings.ALL,
                List.of(JobSettings.PRIORITY))),
        List.of(HiveSettings.OVERRIDES, EngineSettings.HADOOP_OVERRIDES));
  }

  private static List<Setting<?>> joined(List<List<Setting<?>>> modules) {
    return modules.stream().flatMap(List::stream).toList();
  }
}
