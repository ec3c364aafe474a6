package io.kylinmr.hive.metastore;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf.ConfVars;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TCompactProtocol;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.TTransportException;

/**
 * Plain Thrift calls to a metastore service. Hive's own client opens the transport, so Kerberos,
 * TLS and the choice among several addresses are as with Hive 4.
 */
final class Connection implements AutoCloseable {
  /** Which calls a metastore has. */
  enum Generation {
    HIVE_1("1.x"),
    BEFORE_2_3("2.0 to 2.2"),
    HIVE_2_3("2.3"),
    HIVE_3("3.x"),
    HIVE_4("4.x");

    private final String version;

    Generation(String version) {
      this.version = version;
    }

    String version() {
      return version;
    }
  }

  @FunctionalInterface
  private interface Call {
    void make() throws TException;
  }

  private final HiveMetaStoreClient opener;
  private final boolean compact;

  Connection(Configuration conf) throws MetaException {
    opener = new HiveMetaStoreClient(conf, null, false);
    compact = MetastoreConf.getBoolVar(conf, ConfVars.USE_THRIFT_COMPACT_PROTOCOL);
  }

  ThriftHiveMetastore.Iface server() {
    TTransport transport = opener.getTTransport();
    return new ThriftHiveMetastore.Client(
        compact ? new TCompactProtocol(transport) : new TBinaryProtocol(transport));
  }

  /** Every metastore before Hive 4 says that its version is 3.0, so its calls must tell. */
  Generation generation() throws TException {
    ThriftHiveMetastore.Iface server = server();
    if (!server.getVersion().matches("[0-3]\\..*")) {
      return Generation.HIVE_4;
    }
    if (has(server::get_catalogs)) {
      return Generation.HIVE_3;
    }
    if (has(() -> server.get_table_req(new GetTableRequest("default", "kylin_mr_probe")))) {
      return Generation.HIVE_2_3;
    }
    return has(server::get_all_functions) ? Generation.BEFORE_2_3 : Generation.HIVE_1;
  }

  private static boolean has(Call call) throws TTransportException {
    try {
      call.make();
      return true;
    } catch (TTransportException e) {
      throw e;
    } catch (TException e) {
      return !isUnknownCall(e);
    }
  }

  static boolean isUnknownCall(TException failure) {
    return failure instanceof TApplicationException refusal
        && refusal.getType() == TApplicationException.UNKNOWN_METHOD;
  }

  /** Fails every call until {@link #reopen}, since a late reply would pass for the next call's. */
  void abandon() {
    opener.getTTransport().close();
  }

  void reopen() throws MetaException {
    opener.reconnect();
  }

  @Override
  public void close() {
    opener.close();
  }
}
