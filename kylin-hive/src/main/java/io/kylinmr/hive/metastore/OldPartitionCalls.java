package io.kylinmr.hive.metastore;

import static io.kylinmr.hive.metastore.OldMetastore.context;
import static io.kylinmr.hive.metastore.OldMetastore.unknownCall;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStoreClient;
import org.apache.hadoop.hive.metastore.PartFilterExprUtil;
import org.apache.hadoop.hive.metastore.api.AlterPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.AlterPartitionsResponse;
import org.apache.hadoop.hive.metastore.api.DropPartitionsExpr;
import org.apache.hadoop.hive.metastore.api.DropPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.DropPartitionsResult;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.GetPartitionNamesPsRequest;
import org.apache.hadoop.hive.metastore.api.GetPartitionNamesPsResponse;
import org.apache.hadoop.hive.metastore.api.GetPartitionRequest;
import org.apache.hadoop.hive.metastore.api.GetPartitionResponse;
import org.apache.hadoop.hive.metastore.api.GetPartitionsByNamesRequest;
import org.apache.hadoop.hive.metastore.api.GetPartitionsByNamesResult;
import org.apache.hadoop.hive.metastore.api.GetPartitionsPsWithAuthRequest;
import org.apache.hadoop.hive.metastore.api.GetPartitionsPsWithAuthResponse;
import org.apache.hadoop.hive.metastore.api.GetPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.GetPartitionsResponse;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.MetaException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.PartitionFilterMode;
import org.apache.hadoop.hive.metastore.api.PartitionListComposingSpec;
import org.apache.hadoop.hive.metastore.api.PartitionSpec;
import org.apache.hadoop.hive.metastore.api.PartitionsByExprRequest;
import org.apache.hadoop.hive.metastore.api.PartitionsByExprResult;
import org.apache.hadoop.hive.metastore.api.PartitionsRequest;
import org.apache.hadoop.hive.metastore.api.PartitionsResponse;
import org.apache.hadoop.hive.metastore.api.PartitionsSpecByExprResult;
import org.apache.hadoop.hive.metastore.api.RenamePartitionRequest;
import org.apache.hadoop.hive.metastore.api.RenamePartitionResponse;
import org.apache.hadoop.hive.metastore.api.RequestPartsSpec;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/**
 * The part of {@link OldCalls} that is about partitions. Conditions arrive as Hive 4's serialized
 * classes, which an old metastore cannot read, so they are applied here, to the partitions' names.
 */
final class OldPartitionCalls {
  private static final byte[] NO_CONDITION = {-1};

  /** {@code unsure} if the condition is neither true nor false of some that are named. */
  private record Matches(List<String> names, boolean unsure) {}

  private final OldMetastore old;
  private final ThriftHiveMetastore.Iface server;

  OldPartitionCalls(OldMetastore old) {
    this.old = old;
    server = old.server();
  }

  @Nullable Object answer(String call, Object request) throws TException {
    if (request instanceof PartitionsRequest all) {
      String database = old.database(all.getCatName(), all.getDbName());
      return call.equals("fetch_partition_names_req")
          ? server.get_partition_names(database, all.getTblName(), all.getMaxParts())
          : new PartitionsResponse(
              server.get_partitions(database, all.getTblName(), all.getMaxParts()));
    } else if (request instanceof GetPartitionNamesPsRequest some) {
      return new GetPartitionNamesPsResponse(
          server.get_partition_names_ps(
              old.database(some.getCatName(), some.getDbName()),
              some.getTblName(),
              some.getPartValues(),
              some.getMaxParts()));
    } else if (request instanceof GetPartitionRequest one) {
      return new GetPartitionResponse(
          server.get_partition(
              old.database(one.getCatName(), one.getDbName()),
              one.getTblName(),
              one.getPartVals()));
    } else if (request instanceof GetPartitionsByNamesRequest named) {
      return new GetPartitionsByNamesResult(
          server.get_partitions_by_names(
              old.database(null, named.getDb_name()), named.getTbl_name(), named.getNames()));
    } else if (request instanceof GetPartitionsPsWithAuthRequest some) {
      return new GetPartitionsPsWithAuthResponse(withPrivileges(some));
    } else if (request instanceof GetPartitionsRequest some
        && some.isSetFilterSpec()
        && some.getFilterSpec().getFilterMode() == PartitionFilterMode.BY_NAMES) {
      // It asks for only some fields, and gets them all.
      return new GetPartitionsResponse(
          specOf(
              some.getCatName(),
              some.getDbName(),
              some.getTblName(),
              some.getFilterSpec().getFilters()));
    } else if (request instanceof PartitionsByExprRequest condition) {
      return byCondition(call, condition);
    } else if (request instanceof DropPartitionsRequest drop) {
      return drop(drop);
    } else if (request instanceof AlterPartitionsRequest alter) {
      server.alter_partitions_with_environment_context(
          old.database(alter.getCatName(), alter.getDbName()),
          alter.getTableName(),
          alter.getPartitions(),
          context(alter.getEnvironmentContext()));
      return new AlterPartitionsResponse();
    } else if (request instanceof RenamePartitionRequest rename) {
      server.rename_partition(
          old.database(rename.getCatName(), rename.getDbName()),
          rename.getTableName(),
          rename.getPartVals(),
          rename.getNewPart());
      return new RenamePartitionResponse();
    }
    throw unknownCall();
  }

  private List<Partition> withPrivileges(GetPartitionsPsWithAuthRequest request) throws TException {
    String database = old.database(request.getCatName(), request.getDbName());
    String table = request.getTblName();
    if (request.isSetPartNames()) {
      return named(database, table, request.getPartNames());
    }
    short most = request.getMaxParts();
    return request.getPartValsSize() == 0
        ? server.get_partitions_with_auth(
            database, table, most, request.getUserName(), request.getGroupNames())
        : server.get_partitions_ps_with_auth(
            database,
            table,
            request.getPartVals(),
            most,
            request.getUserName(),
            request.getGroupNames());
  }

  private List<Partition> named(String database, String table, List<String> names)
      throws TException {
    int batch = MetastoreConf.getIntVar(old.conf(), MetastoreConf.ConfVars.BATCH_RETRIEVE_MAX);
    List<Partition> partitions = new ArrayList<>();
    for (List<String> some : Lists.partition(names, batch > 0 ? batch : Integer.MAX_VALUE)) {
      partitions.addAll(server.get_partitions_by_names(database, table, some));
    }
    return partitions;
  }

  private Object byCondition(String call, PartitionsByExprRequest request) throws TException {
    if (request.isSetOrder() && !request.getOrder().isEmpty()) {
      throw unknownCall();
    }
    String table = request.getTblName();
    Matches matches = match(request.getCatName(), request.getDbName(), table, request.getExpr());
    List<String> names = matches.names();
    if (request.getMaxParts() >= 0 && request.getMaxParts() < names.size()) {
      names = names.subList(0, request.getMaxParts());
    }
    if (call.equals("get_partition_names_req")) {
      return names;
    }
    List<PartitionSpec> found = specOf(request.getCatName(), request.getDbName(), table, names);
    return call.equals("get_partitions_by_expr")
        ? new PartitionsByExprResult(
            found.get(0).getPartitionList().getPartitions(), matches.unsure())
        : new PartitionsSpecByExprResult(found, matches.unsure());
  }

  /** The named partitions, as one group. */
  private List<PartitionSpec> specOf(
      @Nullable String catalog, String database, String table, List<String> names)
      throws TException {
    PartitionSpec all = new PartitionSpec(database, table, "");
    all.setCatName(catalog);
    all.setPartitionList(
        new PartitionListComposingSpec(named(old.database(catalog, database), table, names)));
    return Lists.newArrayList(all);
  }

  private Matches match(@Nullable String catalog, String database, String table, byte[] condition)
      throws TException {
    GetTableRequest described = new GetTableRequest(database, table);
    described.setCatName(catalog == null ? old.defaultCatalog() : catalog);
    described.setCapabilities(HiveMetaStoreClient.VERSION);
    List<FieldSchema> columns = old.table(described).getPartitionKeys();
    List<String> names =
        new ArrayList<>(
            server.get_partition_names(old.database(catalog, database), table, (short) -1));
    String ofNull = HiveConf.getVar(old.conf(), HiveConf.ConfVars.DEFAULT_PARTITION_NAME);
    boolean unsure =
        !Arrays.equals(condition, NO_CONDITION)
            && PartFilterExprUtil.createExpressionProxy(old.conf())
                .filterPartitionsByExpr(columns, condition, ofNull, names);
    return new Matches(names, unsure);
  }

  private DropPartitionsResult drop(DropPartitionsRequest request) throws TException {
    DropPartitionsRequest byName = request.deepCopy();
    byName.setEnvironmentContext(context(request.getEnvironmentContext()));
    if (request.getParts().isSetNames()) {
      return server.drop_partitions_req(byName);
    }
    Set<String> names = new LinkedHashSet<>();
    for (DropPartitionsExpr condition : request.getParts().getExprs()) {
      Matches matches =
          match(
              request.getCatName(), request.getDbName(), request.getTblName(), condition.getExpr());
      if (matches.unsure()) {
        throw new MetaException("The condition does not say of every partition whether to drop it");
      }
      if (matches.names().isEmpty() && !request.isIfExists()) {
        throw new NoSuchObjectException("Some partitions to drop are missing");
      }
      names.addAll(matches.names());
    }
    if (names.isEmpty()) {
      DropPartitionsResult none = new DropPartitionsResult();
      none.setPartitions(new ArrayList<>());
      return none;
    }
    byName.setParts(RequestPartsSpec.names(new ArrayList<>(names)));
    return server.drop_partitions_req(byName);
  }
}
