package io.kylinmr.storage.hbase;

import io.kylinmr.hadoop.cluster.ClusterHadoop;
import io.kylinmr.hadoop.cluster.SiteFolder;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.regionserver.NoSuchColumnFamilyException;
import org.jspecify.annotations.Nullable;

/** The HBase that a site's hbase-site.xml describes. */
public final class ClusterHBase implements HBase {
  private static final String SITE_FILE = "hbase-site.xml";

  private final ClusterHadoop hadoop;
  private final Map<String, String> site;
  private @Nullable Connection connection;
  private boolean closed;
  private volatile boolean checked;

  public ClusterHBase(ClusterHadoop hadoop, Map<String, String> environment) {
    this.hadoop = hadoop;
    site = SiteFolder.named("HBASE_CONF_DIR", environment, SITE_FILE).read(SITE_FILE);
  }

  @Override
  public Connection connection() throws IOException {
    Connection open = connect();
    // Outside the lock, so that an HBase that is down keeps nobody from closing this.
    if (!checked) {
      refuseVersion1(open);
      checked = true;
    }
    return open;
  }

  /** Tables' states came to hbase:meta in 2.0. Asking there needs no master, as queries do not. */
  private static void refuseVersion1(Connection connection) throws IOException {
    TableName name = TableName.META_TABLE_NAME;
    try (Table meta = connection.getTable(name)) {
      meta.get(new Get(name.getName()).addFamily(HConstants.TABLE_FAMILY));
    } catch (NoSuchColumnFamilyException e) {
      try (Admin admin = connection.getAdmin()) {
        HBaseCheck.judgeVersion(admin);
      }
      throw e;
    }
  }

  private synchronized Connection connect() throws IOException {
    if (closed) {
      throw new IOException("The connection to HBase has been closed");
    }
    if (connection == null) {
      Configuration conf = HBaseConfiguration.addHbaseResources(hadoop.configuration());
      site.forEach(conf::set);
      connection = ConnectionFactory.createConnection(conf);
    }
    return connection;
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    if (connection != null) {
      connection.close();
    }
  }
}
