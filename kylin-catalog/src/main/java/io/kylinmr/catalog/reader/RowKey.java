package io.kylinmr.catalog.reader;

import io.kylinmr.cube.definition.Encoding;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.model.ColumnRef;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A cube's stored dimensions in key order. */
record RowKey(List<KeyColumn> columns, @Nullable ColumnRef shardBy) {
  /** Has every dimension, even after an error, so that the groups can still be checked. */
  static RowKey read(Node rowKey, Dimensions dimensions) {
    Node list = rowKey.fields("rowkey_columns").get("rowkey_columns");
    List<Node> nodes = list.list();
    Map<ColumnRef, KeyColumn> columns = new LinkedHashMap<>();
    ColumnRef shardBy = null;
    for (Node node : nodes) {
      if (!node.isText()) {
        node.fields("column", "encoding", "encoding_version", "isShardBy", "index");
      }
      Node name = node.isText() ? node : node.get("column").required();
      Optional<ColumnRef> column = dimensions.find(name);
      Encoding encoding = EncodingReader.read(node.get("encoding"), column);
      node.get("encoding_version").number(0, Integer.MAX_VALUE);
      boolean shards = node.get("isShardBy").flag();
      if (column.isEmpty()) {
        continue;
      }
      if (columns.put(column.get(), new KeyColumn(column.get(), encoding)) != null) {
        name.error("%s is in the row key twice.", column.get());
      } else if (shards && shardBy != null) {
        node.get("isShardBy").error("Only one column can choose the shard, and %s does.", shardBy);
      } else if (shards) {
        shardBy = column.get();
      }
    }
    List<ColumnRef> missing =
        dimensions.stored().stream().filter(column -> !columns.containsKey(column)).toList();
    if (!nodes.isEmpty() && columns.size() == nodes.size() && !missing.isEmpty()) {
      list.error(
          "The row key lacks %s. It needs every plain dimension, and the foreign key of every derived one.",
          missing);
    }
    missing.forEach(column -> columns.put(column, new KeyColumn(column, Encoding.DICT)));
    return new RowKey(List.copyOf(columns.values()), shardBy);
  }
}
