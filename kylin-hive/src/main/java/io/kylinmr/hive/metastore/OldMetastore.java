package io.kylinmr.hive.metastore;

import io.kylinmr.hive.metastore.Connection.Generation;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.utils.MetaStoreUtils;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** A metastore of Hive 2.3 or 3, and its way to name a database. */
record OldMetastore(ThriftHiveMetastore.Iface server, Generation generation, Configuration conf) {
  /** Hive 2 has no catalogs, and no constraints but keys. */
  boolean isHive2() {
    return generation == Generation.HIVE_2_3;
  }

  /**
   * A database as the older calls take it. Hive 3 wants {@code @catalog#name}, which Hive 2 would
   * take for the name of a database with nothing in it.
   *
   * @param name with or without its catalog
   */
  String database(@Nullable String catalog, String name) throws MetaException {
    if (isHive2()) {
      String bare = MetaStoreUtils.parseDbName(name, conf)[MetaStoreUtils.DB_NAME];
      return bare == null ? "*" : bare;
    }
    return hasCatalog(name) ? name : MetaStoreUtils.prependCatalogToDbName(catalog, name, conf);
  }

  static boolean hasCatalog(String name) {
    return name.matches("(?s)@[^#]*#.*");
  }

  String defaultCatalog() {
    return MetaStoreUtils.getDefaultCatalog(conf);
  }

  Table table(GetTableRequest request) throws TException {
    return withCatalog(server.get_table_req(request).getTable());
  }

  Table withCatalog(Table table) {
    if (!table.isSetCatName()) {
      table.setCatName(defaultCatalog());
    }
    return table;
  }

  /** An old metastore fails on a context that has no properties. */
  static @Nullable EnvironmentContext context(@Nullable EnvironmentContext context) {
    return context != null && context.isSetProperties() ? context : null;
  }

  /** The failure of a call, or of a part of it, that this metastore cannot carry out. */
  static TException unknownCall() {
    return new TApplicationException(TApplicationException.UNKNOWN_METHOD);
  }
}
