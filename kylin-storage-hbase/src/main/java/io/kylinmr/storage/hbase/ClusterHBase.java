package io.kylinmr.storage.hbase;

import io.kylinmr.hadoop.cluster.ClusterHadoop;
import io.kylinmr.hadoop.cluster.SiteFolder;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.jspecify.annotations.Nullable;

/** The HBase that a site's hbase-site.xml describes. */
public final class ClusterHBase implements HBase {
  private static final String SITE_FILE = "hbase-site.xml";

  private final ClusterHadoop hadoop;
  private final Map<String, String> site;
  private @Nullable Connection connection;
  private boolean closed;

  public ClusterHBase(ClusterHadoop hadoop, Map<String, String> environment) {
    this.hadoop = hadoop;
    site = SiteFolder.named("HBASE_CONF_DIR", environment, SITE_FILE).read(SITE_FILE);
  }

  @Override
  public synchronized Connection connection() throws IOException {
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
