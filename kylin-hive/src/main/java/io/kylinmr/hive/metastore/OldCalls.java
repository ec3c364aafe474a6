package io.kylinmr.hive.metastore;

import static io.kylinmr.hive.metastore.OldMetastore.context;
import static io.kylinmr.hive.metastore.OldMetastore.unknownCall;
import static org.apache.hadoop.hive.metastore.conf.MetastoreConf.ConfVars.EXPRESSION_PROXY_CLASS;

import com.google.common.base.Throwables;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.AllTableConstraintsRequest;
import org.apache.hadoop.hive.metastore.api.AllTableConstraintsResponse;
import org.apache.hadoop.hive.metastore.api.AlterDatabaseRequest;
import org.apache.hadoop.hive.metastore.api.AlterTableRequest;
import org.apache.hadoop.hive.metastore.api.CheckConstraintsRequest;
import org.apache.hadoop.hive.metastore.api.CheckConstraintsResponse;
import org.apache.hadoop.hive.metastore.api.CreateDatabaseRequest;
import org.apache.hadoop.hive.metastore.api.CreateTableRequest;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.DatabaseType;
import org.apache.hadoop.hive.metastore.api.DefaultConstraintsRequest;
import org.apache.hadoop.hive.metastore.api.DefaultConstraintsResponse;
import org.apache.hadoop.hive.metastore.api.DropDatabaseRequest;
import org.apache.hadoop.hive.metastore.api.DropTableRequest;
import org.apache.hadoop.hive.metastore.api.FireEventRequest;
import org.apache.hadoop.hive.metastore.api.ForeignKeysRequest;
import org.apache.hadoop.hive.metastore.api.GetDatabaseRequest;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.GetTableResult;
import org.apache.hadoop.hive.metastore.api.GetTablesRequest;
import org.apache.hadoop.hive.metastore.api.GetTablesResult;
import org.apache.hadoop.hive.metastore.api.NotNullConstraintsRequest;
import org.apache.hadoop.hive.metastore.api.NotNullConstraintsResponse;
import org.apache.hadoop.hive.metastore.api.PrimaryKeysRequest;
import org.apache.hadoop.hive.metastore.api.SQLAllTableConstraints;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.api.TruncateTableRequest;
import org.apache.hadoop.hive.metastore.api.UniqueConstraintsRequest;
import org.apache.hadoop.hive.metastore.api.UniqueConstraintsResponse;
import org.apache.hadoop.hive.metastore.api.hive_metastoreConstants;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** Answers the calls of Hive 4's client with those of an old metastore. */
final class OldCalls {
  /** Calls that have not changed, but for a catalog before the name of a database. */
  private static final Set<String> UNCHANGED =
      Set.of(
          "get_databases",
          "get_all_tables",
          "get_tables",
          "get_tables_by_type",
          "get_table_meta",
          "get_fields_with_environment_context",
          "get_schema_with_environment_context",
          "add_partitions_req",
          "get_partition_by_name",
          "get_partition_with_auth",
          "partition_name_has_valid_characters",
          "partition_name_to_spec",
          "partition_name_to_vals",
          "get_primary_keys",
          "get_foreign_keys",
          "get_table_statistics_req",
          "get_partitions_statistics_req",
          "get_aggr_stats_for",
          "get_all_functions",
          "get_functions",
          "get_function",
          "create_function",
          "drop_function",
          "get_privilege_set",
          "get_role_grants_for_principal",
          "list_privileges",
          "list_roles",
          "get_config_value",
          "getMetaConf",
          "flushCache");

  private final OldMetastore old;
  private final ThriftHiveMetastore.Iface server;

  OldCalls(OldMetastore old) {
    this.old = old;
    server = old.server();
  }

  /** Fails as an unknown call does, unless the answer is sure to be the one that Hive 4 gives. */
  @Nullable Object answer(Method method, Object[] arguments) throws TException {
    String call = method.getName();
    if (UNCHANGED.contains(call)) {
      return unchanged(method, arguments);
    }
    if (call.equals("getVersion")) {
      return old.generation().version();
    }
    // MSCK names the class that reads its conditions, and those are applied on this side.
    if (call.equals("setMetaConf") && arguments[0].equals(EXPRESSION_PROXY_CLASS.getVarname())) {
      MetastoreConf.setVar(old.conf(), EXPRESSION_PROXY_CLASS, (String) arguments[1]);
      return null;
    }
    if (arguments.length != 1) {
      throw unknownCall();
    }
    Object request = arguments[0];
    return switch (call) {
      case "get_database_req" -> database((GetDatabaseRequest) request);
      case "get_table_req" -> new GetTableResult(old.table((GetTableRequest) request));
      case "get_table_objects_by_name_req" -> tables((GetTablesRequest) request);
      // Only Hive 4's metastore changes the tables that it is asked to create.
      case "translate_table_dryrun" -> ((CreateTableRequest) request).getTable();
      case "get_all_table_constraints" -> constraints((AllTableConstraintsRequest) request);
      case "get_unique_constraints" ->
          old.isHive2() ? new UniqueConstraintsResponse(List.of()) : unchanged(method, arguments);
      case "get_not_null_constraints" ->
          old.isHive2() ? new NotNullConstraintsResponse(List.of()) : unchanged(method, arguments);
      case "get_default_constraints" ->
          old.isHive2() ? new DefaultConstraintsResponse(List.of()) : unchanged(method, arguments);
      case "get_check_constraints" ->
          old.isHive2() ? new CheckConstraintsResponse(List.of()) : unchanged(method, arguments);
      default ->
          call.contains("partition")
              ? new OldPartitionCalls(old).answer(call, request)
              : change(request);
    };
  }

  private @Nullable Object unchanged(Method method, Object[] arguments) throws TException {
    Object[] sent = arguments.clone();
    if (sent.length > 0 && sent[0] instanceof String name && OldMetastore.hasCatalog(name)) {
      sent[0] = old.database(null, name);
    }
    try {
      return ThriftHiveMetastore.Iface.class
          .getMethod(method.getName(), method.getParameterTypes())
          .invoke(server, sent);
    } catch (InvocationTargetException e) {
      Throwables.throwIfInstanceOf(e.getTargetException(), TException.class);
      throw new IllegalStateException(e.getTargetException());
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns null, since Hive's client reads no reply to these. */
  private @Nullable Object change(Object request) throws TException {
    if (request instanceof CreateDatabaseRequest create) {
      createDatabase(create);
    } else if (request instanceof AlterDatabaseRequest alter) {
      server.alter_database(old.database(null, alter.getOldDbName()), alter.getNewDb());
    } else if (request instanceof DropDatabaseRequest drop) {
      server.drop_database(
          old.database(drop.getCatalogName(), drop.getName()),
          drop.isDeleteData(),
          drop.isCascade());
    } else if (request instanceof CreateTableRequest create) {
      createTable(create);
    } else if (request instanceof AlterTableRequest alter) {
      server.alter_table_with_environment_context(
          old.database(alter.getCatName(), alter.getDbName()),
          alter.getTableName(),
          alter.getTable(),
          context(alter.getEnvironmentContext()));
    } else if (request instanceof DropTableRequest drop) {
      server.drop_table_with_environment_context(
          old.database(drop.getCatalogName(), drop.getDbName()),
          drop.getTableName(),
          drop.isDeleteData(),
          context(drop.getEnvContext()));
    } else if (request instanceof TruncateTableRequest truncate) {
      server.truncate_table(
          old.database(null, truncate.getDbName()),
          truncate.getTableName(),
          truncate.getPartNames());
    } else if (request instanceof FireEventRequest event && !old.isHive2()) {
      return server.fire_listener_event(event);
    } else {
      throw unknownCall();
    }
    return null;
  }

  private Database database(GetDatabaseRequest request) throws TException {
    Database database =
        server.get_database(old.database(request.getCatalogName(), request.getName()));
    database.setType(DatabaseType.NATIVE);
    if (!database.isSetCatalogName()) {
      database.setCatalogName(old.defaultCatalog());
    }
    return database;
  }

  private void createDatabase(CreateDatabaseRequest request) throws TException {
    if (request.isSetManagedLocationUri() || request.getType() == DatabaseType.REMOTE) {
      throw unknownCall();
    }
    Database database =
        new Database(
            request.getDatabaseName(),
            request.getDescription(),
            request.getLocationUri(),
            request.getParameters());
    database.setOwnerName(request.getOwnerName());
    database.setOwnerType(request.getOwnerType());
    database.setCatalogName(request.getCatalogName());
    server.create_database(database);
  }

  /** An old metastore would pass over the pattern. */
  private GetTablesResult tables(GetTablesRequest request) throws TException {
    List<String> names = request.getTblNames();
    if (request.isSetTablesPattern()) {
      String database = old.database(request.getCatName(), request.getDbName());
      names = new ArrayList<>(server.get_tables(database, request.getTablesPattern()));
      if (request.isSetTblNames()) {
        names.retainAll(request.getTblNames());
      }
    }
    List<Table> tables = new ArrayList<>();
    if (names == null || !names.isEmpty()) {
      GetTablesRequest named = request.deepCopy();
      named.setTblNames(names);
      tables.addAll(server.get_table_objects_by_name_req(named).getTables());
    }
    tables.forEach(old::withCatalog);
    return new GetTablesResult(tables);
  }

  private void createTable(CreateTableRequest request) throws TException {
    Table table = request.getTable().deepCopy();
    boolean newerConstraints =
        request.getUniqueConstraintsSize()
                + request.getNotNullConstraintsSize()
                + request.getDefaultConstraintsSize()
                + request.getCheckConstraintsSize()
            > 0;
    if (old.isHive2()) {
      if (newerConstraints) {
        throw unknownCall();
      }
      // Hive 2 knows only the first way to put rows into buckets.
      if (table.isSetParameters()) {
        table.getParameters().remove(hive_metastoreConstants.TABLE_BUCKETING_VERSION);
      }
    }
    if (newerConstraints || request.getPrimaryKeysSize() + request.getForeignKeysSize() > 0) {
      server.create_table_with_constraints(
          table,
          request.getPrimaryKeys(),
          request.getForeignKeys(),
          request.getUniqueConstraints(),
          request.getNotNullConstraints(),
          request.getDefaultConstraints(),
          request.getCheckConstraints());
    } else {
      server.create_table_with_environment_context(table, context(request.getEnvContext()));
    }
  }

  private AllTableConstraintsResponse constraints(AllTableConstraintsRequest request)
      throws TException {
    String catalog = request.getCatName();
    String database = request.getDbName();
    String table = request.getTblName();
    PrimaryKeysRequest primary = new PrimaryKeysRequest(database, table);
    primary.setCatName(catalog);
    ForeignKeysRequest foreign = new ForeignKeysRequest(null, null, database, table);
    foreign.setCatName(catalog);
    SQLAllTableConstraints all = new SQLAllTableConstraints();
    all.setPrimaryKeys(server.get_primary_keys(primary).getPrimaryKeys());
    all.setForeignKeys(server.get_foreign_keys(foreign).getForeignKeys());
    if (!old.isHive2()) {
      all.setUniqueConstraints(
          server
              .get_unique_constraints(new UniqueConstraintsRequest(catalog, database, table))
              .getUniqueConstraints());
      all.setNotNullConstraints(
          server
              .get_not_null_constraints(new NotNullConstraintsRequest(catalog, database, table))
              .getNotNullConstraints());
      all.setDefaultConstraints(
          server
              .get_default_constraints(new DefaultConstraintsRequest(catalog, database, table))
              .getDefaultConstraints());
      all.setCheckConstraints(
          server
              .get_check_constraints(new CheckConstraintsRequest(catalog, database, table))
              .getCheckConstraints());
    }
    return new AllTableConstraintsResponse(all);
  }
}
