package io.kylinmr.hive.metastore;

import io.kylinmr.hive.metastore.Connection.Generation;
import java.lang.reflect.Method;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf.ConfVars;
import org.apache.thrift.TException;
import org.apache.thrift.transport.TTransportException;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for Hive's embedded metastore, and forwards its calls to an old metastore service. Hive
 * makes clients in many places, and this is the one plug-in that all of them load.
 */
public final class MetastoreAdapter extends RetryingHMSHandler {
  private static final String URIS = "kylinmr.metastore.uris";

  private final Connection connection;
  private Generation generation;

  /** Hive calls this, for each client that it makes. */
  public MetastoreAdapter(Configuration conf, IHMSHandler unused, boolean local) throws TException {
    super(conf, unused, local);
    Configuration remote = new Configuration(conf);
    MetastoreConf.setVar(remote, ConfVars.THRIFT_URIS, conf.get(URIS));
    connection = new Connection(remote);
    try {
      generation = connection.generation();
    } catch (TException e) {
      connection.close();
      throw e;
    }
  }

  /** Makes every client with these settings reach their metastore through an adapter. */
  static void install(Configuration conf) {
    conf.set(URIS, MetastoreConf.getVar(conf, ConfVars.THRIFT_URIS));
    set(conf, ConfVars.THRIFT_URIS, "");
    set(conf, ConfVars.HMS_HANDLER_PROXY_CLASS, MetastoreAdapter.class.getName());
    // Conditions on partitions are applied on this side, so the site's class for them is no use.
    conf.unset(ConfVars.EXPRESSION_PROXY_CLASS.getVarname());
    conf.unset(ConfVars.EXPRESSION_PROXY_CLASS.getHiveName());
    // A site's file may name the metastore's own database, which Hive 4 must never open.
    set(conf, ConfVars.CONNECT_URL_KEY, "jdbc:none");
    set(conf, ConfVars.CONNECT_URL_HOOK, "");
  }

  private static void set(Configuration conf, ConfVars key, String value) {
    conf.set(key.getVarname(), value);
    conf.set(key.getHiveName(), value);
  }

  @Override
  public synchronized @Nullable Object invoke(
      Object proxy, Method method, Object @Nullable [] arguments) throws TException {
    // The superclass's constructor would start the embedded metastore by this call.
    if (method.getName().equals("init")) {
      return null;
    }
    if (method.getName().equals("shutdown")) {
      connection.close();
      return null;
    }
    Object[] given = Objects.requireNonNullElse(arguments, new Object[0]);
    try {
      return forward(method, given);
    } catch (TTransportException lost) {
      // As Hive does for a remote metastore, since a connection lies idle while a job runs.
      connection.reopen();
      try {
        generation = connection.generation();
        return forward(method, given);
      } catch (TTransportException again) {
        connection.abandon();
        throw again;
      }
    }
  }

  private @Nullable Object forward(Method method, Object[] arguments) throws TException {
    try {
      return new OldCalls(new OldMetastore(connection.server(), generation, origConf))
          .answer(method, arguments);
    } catch (TException e) {
      throw Connection.isUnknownCall(e) ? unsupported(method) : e;
    }
  }

  private MetaException unsupported(Method method) {
    return new MetaException(
        "The call %s cannot be made to a metastore of Hive %s. Run the statement with the site's own Hive, or set kylin.source.hive.jdbc-url to its HiveServer2."
            .formatted(method.getName(), generation.version()));
  }
}
