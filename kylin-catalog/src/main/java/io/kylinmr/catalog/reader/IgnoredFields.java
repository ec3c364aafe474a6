package io.kylinmr.catalog.reader;

import io.kylinmr.cube.definition.Encoding;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.ColumnScope;
import io.kylinmr.metadata.table.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Validates the fields of a cube_desc that Kylin uses, but that have no effect here. */
final class IgnoredFields {
  private static final long HBASE = 2;
  private static final String GLOBAL_BUILDER = "GlobalDictionaryBuilder";
  private static final String SEGMENT_BUILDER = "SegmentAppendTrieDictBuilder";

  private IgnoredFields() {}

  static void check(Node root, ColumnScope scope, Dimensions dimensions, RowKey rowKey) {
    checkDictionaries(root.get("dictionaries"), scope, rowKey);
    checkSnapshots(root.get("snapshot_table_desc_list"));
    Node sets = root.get("mandatory_dimension_set_list");
    sets.list().forEach(set -> set.list().forEach(dimensions::find));
    noteIf(!sets.list().isEmpty(), sets, "aggregation_groups and cuboids alone decide the cuboids");
    root.get("partition_date_end").instant();

    Node storage = root.get("storage_type");
    noteIf(
        storage.number(0, Integer.MAX_VALUE).orElse(HBASE) != HBASE,
        storage,
        "cubes are stored in HBase");
  }

  private static void checkDictionaries(Node list, ColumnScope scope, RowKey rowKey) {
    Set<ColumnRef> listed = new HashSet<>();
    Map<ColumnRef, Node> reusing = new HashMap<>();
    for (Node node : list.list()) {
      node.fields("column", "builder", "reuse", "cube", "model");
      Optional<ColumnRef> column = scope.column(node.get("column").required());
      if (column.isPresent() && !listed.add(column.get())) {
        node.get("column").error("%s is listed twice.", column.get());
      }
      Optional<String> builder =
          node.get("builder").text().map(text -> text.substring(text.lastIndexOf('.') + 1));
      if (builder.isPresent() && node.get("reuse").text().isPresent()) {
        node.error("Give builder or reuse, not both.");
      }
      noteIf(
          builder.isPresent() && !Set.of(GLOBAL_BUILDER, SEGMENT_BUILDER).contains(builder.get()),
          node.get("builder"),
          "a definition cannot bring its own class");
      if (builder.equals(Optional.of(GLOBAL_BUILDER))
          && column.isPresent()
          && rowKey.columns().contains(new KeyColumn(column.get(), Encoding.DICT))) {
        node.get("builder")
            .error(
                "A global dictionary does not keep order, so it cannot serve the dict-encoded dimension %s. Remove this entry.",
                column.get());
      }
      // With a cube, the column that is reused belongs to that cube's model.
      if (node.get("reuse").text().isPresent() && node.get("cube").text().isEmpty()) {
        column.ifPresent(found -> reusing.put(found, node.get("reuse")));
      }
    }
    for (Node reuse : reusing.values()) {
      scope
          .column(reuse)
          .filter(reused -> !listed.contains(reused) || reusing.containsKey(reused))
          .ifPresent(
              reused ->
                  reuse.error("%s must be listed here with a dictionary of its own.", reused));
    }
  }

  private static void checkSnapshots(Node list) {
    for (Node node : list.list()) {
      node.fields("table_name", "storage_type", "local_cache_enable", "global");
      node.get("table_name").required().parse(TableName::parse);
      node.get("storage_type").oneOf("metaStore", "hbase");
      node.get("local_cache_enable").flag();
      noteIf(node.get("global").flag(), node.get("global"), "each segment has its own snapshot");
    }
  }

  private static void noteIf(boolean set, Node node, String reason) {
    if (set) {
      node.note("This has no effect: %s.", reason);
    }
  }
}
