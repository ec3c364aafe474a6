package io.kylinmr.hive;

import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.DataType;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;

/** Doctor's check that Hive lets us do what a build does. */
public final class HiveCheck {
  private HiveCheck() {}

  /**
   * Creates, reads and drops a table called {@code probe}, and says what it found. A metastore that
   * is too old is refused at the first call.
   */
  public static String run(Hive hive, Settings settings, String probe)
      throws IOException, InterruptedException {
    String version = hive.metastoreVersion();
    TableName name = new TableName(settings.get(HiveSettings.FLAT_TABLE_DATABASE), probe);
    if (!name.database().equals("DEFAULT")) {
      hive.run(HiveSql.createDatabase(name.database()));
    }
    hive.run(HiveSql.createOrcTable(name, List.of(new Column("probe", DataType.BIGINT)), Map.of()));
    Path folder;
    try {
      HiveTable table =
          hive.describe(name)
              .orElseThrow(
                  () ->
                      new ConflictException(
                          "The metastore of hive-site.xml does not have the table that HiveServer2 has just created. Point both at the same cluster."));
      folder = new Path(table.location());
      folder.getFileSystem(hive.configuration()).listStatus(folder);
    } finally {
      hive.drop(name);
    }
    if (folder.getFileSystem(hive.configuration()).exists(folder)) {
      throw new ConflictException(
          "The metastore dropped a table but kept its folder %s, so builds would leave their flat tables' files. Let it delete there, and let this user alter its own tables."
              .formatted(folder));
    }
    return "Metastore %s%s. Created, read and dropped a table in the database %s."
        .formatted(version, verdict(version, hive.usesHiveServer()), name.database());
  }

  private static String verdict(String version, boolean hiveServer) {
    if (version.matches("[23]\\..*")) {
      return hiveServer ? "" : ", whose transactional tables would need a HiveServer2";
    }
    return version.startsWith("4.0.") ? "" : ", which is newer than any that is tested";
  }
}
