package io.kylinmr.storage.hbase;

import io.kylinmr.hadoop.Versions;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;

/** Tries what builds and queries do with HBase. */
public final class HBaseCheck {
  private static final byte[] CELL = {'p'};

  private HBaseCheck() {}

  /** Creates, writes, reads and drops a table called {@code probe}, and says what it found. */
  public static String run(HBase hbase, Settings settings, String probe) throws IOException {
    String namespace = settings.get(StorageSettings.NAMESPACE);
    Connection connection = hbase.connection();
    try (Admin admin = connection.getAdmin()) {
      String version = judgeVersion(admin);
      KylinTables.checkNoneIn(admin, namespace);
      tryTable(connection, TableName.valueOf(namespace, probe));
      TaskTokens.obtain(connection);
      return "%s Created, wrote, read and dropped a table in the namespace %s."
          .formatted(version, namespace);
    }
  }

  /** Refuses HBase 1, and otherwise gives a sentence on the version. */
  static String judgeVersion(Admin admin) throws IOException {
    ClusterMetrics cluster =
        admin.getClusterMetrics(EnumSet.of(ClusterMetrics.Option.HBASE_VERSION));
    return new Versions("HBase", 2, List.of("2.0", "2.6"))
        .judge(String.valueOf(cluster.getHBaseVersion()));
  }

  static void tryTable(Connection connection, TableName name) throws IOException {
    try (Admin admin = connection.getAdmin()) {
      Namespaces.create(admin, name.getNamespaceAsString());
      admin.createTable(
          TableDescriptorBuilder.newBuilder(name)
              .setColumnFamily(ColumnFamilyDescriptorBuilder.of(CELL))
              .build());
      try (Table table = connection.getTable(name)) {
        table.put(new Put(CELL).addColumn(CELL, CELL, CELL));
        if (!Arrays.equals(table.get(new Get(CELL)).value(), CELL)) {
          throw new IOException(name + " does not hold what was written to it");
        }
      } finally {
        admin.disableTable(name);
        admin.deleteTable(name);
      }
    }
  }
}
