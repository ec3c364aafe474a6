package io.kylinmr.server;

import io.kylinmr.advisor.AdvisorSettings;
import io.kylinmr.cube.cuboid.CuboidSettings;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.engine.spark.SparkSettings;
import io.kylinmr.hadoop.HadoopSettings;
import io.kylinmr.hadoop.cluster.Kerberos;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.job.JobSettings;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.postgres.PostgresSettings;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.service.home.KnownSettings;
import io.kylinmr.service.home.ServerMode;
import io.kylinmr.service.home.ServerSettings;
import io.kylinmr.service.notice.NoticeSettings;
import io.kylinmr.service.query.QueryQueue;
import io.kylinmr.service.security.LdapSettings;
import io.kylinmr.service.stream.StreamSettings;
import io.kylinmr.source.jdbc.JdbcSettings;
import io.kylinmr.source.kafka.KafkaSettings;
import io.kylinmr.spi.BuildSettings;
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
                PostgresSettings.ALL,
                LdapSettings.ALL,
                List.of(MetadataTable.URL),
                Kerberos.SETTINGS,
                List.of(ServerMode.SETTING),
                JobSettings.ALL,
                NoticeSettings.ALL,
                SegmentSettings.ALL,
                StreamSettings.ALL,
                CuboidSettings.ALL,
                HiveSettings.ALL,
                KafkaSettings.ALL,
                JdbcSettings.ALL,
                BuildSettings.ALL,
                HadoopSettings.ALL,
                StorageSettings.ALL,
                QuerySettings.ALL,
                QueryQueue.ALL,
                AdvisorSettings.ALL)),
        joined(
            List.of(
                HiveSettings.ALL,
                BuildSettings.ALL,
                HadoopSettings.ALL,
                StorageSettings.ALL,
                List.of(
                    JobSettings.PRIORITY, JdbcSettings.MAPPERS, SegmentSettings.MAX_BAD_PERCENT))),
        List.of(
            HiveSettings.OVERRIDES,
            KafkaSettings.OVERRIDES,
            HadoopSettings.HADOOP_OVERRIDES,
            SparkSettings.OVERRIDES));
  }

  private static List<Setting<?>> joined(List<List<Setting<?>>> modules) {
    return modules.stream().flatMap(List::stream).toList();
  }
}
