package io.kylinmr.hive.embedded;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;

/**
 * Reads where and how partitions are stored from the metastore's own tables, in one query. The
 * metastore would make several for each partition.
 */
final class PartitionRows {
  private static final String STORAGE =
      """
      SELECT P.PART_NAME, S.LOCATION, S.INPUT_FORMAT, S.CD_ID, D.SLIB, V.PARAM_KEY, V.PARAM_VALUE
      FROM PARTITIONS P
      LEFT JOIN SDS S ON S.SD_ID = P.SD_ID
      LEFT JOIN SERDES D ON D.SERDE_ID = S.SERDE_ID
      LEFT JOIN SERDE_PARAMS V ON V.SERDE_ID = S.SERDE_ID
      WHERE P.TBL_ID = ? AND P.PART_NAME BETWEEN ? AND ?
      """;
  private static final String COLUMNS =
      "SELECT \"COLUMN_NAME\", TYPE_NAME FROM COLUMNS_V2 WHERE CD_ID = ? ORDER BY INTEGER_IDX";

  private final Connection derby;
  private final Map<Long, List<FieldSchema>> columnLists = new HashMap<>();

  PartitionRows(Connection derby) {
    this.derby = derby;
  }

  /** Those of the named partitions that exist. There must be a name. */
  Map<String, Partition> read(long table, Set<String> names) throws SQLException {
    Map<String, Partition> found = new HashMap<>();
    try (PreparedStatement query = derby.prepareStatement(STORAGE)) {
      query.setLong(1, table);
      query.setString(2, Collections.min(names));
      query.setString(3, Collections.max(names));
      try (ResultSet row = query.executeQuery()) {
        while (row.next()) {
          String name = row.getString("PART_NAME");
          if (names.contains(name)) {
            Partition partition = found.computeIfAbsent(name, same -> new Partition());
            if (!partition.isSetSd()) {
              partition.setSd(storageIn(row));
            }
            String key = row.getString("PARAM_KEY");
            if (key != null) {
              partition.getSd().getSerdeInfo().putToParameters(key, row.getString("PARAM_VALUE"));
            }
          }
        }
      }
    }
    return found;
  }

  private StorageDescriptor storageIn(ResultSet row) throws SQLException {
    StorageDescriptor storage = new StorageDescriptor();
    storage.setLocation(row.getString("LOCATION"));
    storage.setInputFormat(row.getString("INPUT_FORMAT"));
    storage.setCols(columns(row.getLong("CD_ID")));
    storage.setSerdeInfo(new SerDeInfo(null, row.getString("SLIB"), new HashMap<>()));
    return storage;
  }

  /** Partitions with the same columns mostly share one list. */
  private List<FieldSchema> columns(long list) throws SQLException {
    List<FieldSchema> columns = columnLists.get(list);
    if (columns == null) {
      columns = new ArrayList<>();
      try (PreparedStatement query = derby.prepareStatement(COLUMNS)) {
        query.setLong(1, list);
        try (ResultSet row = query.executeQuery()) {
          while (row.next()) {
            columns.add(new FieldSchema(row.getString(1), row.getString(2), null));
          }
        }
      }
      columnLists.put(list, columns);
    }
    return columns;
  }
}
