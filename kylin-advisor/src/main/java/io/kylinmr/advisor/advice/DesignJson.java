package io.kylinmr.advisor.advice;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.cube.definition.CubeDraft;
import io.kylinmr.cube.definition.DerivedColumn;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.api.QueryPart;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Writes designs into the cube_desc that they came from, leaving alone the fields that are as they
 * were.
 */
final class DesignJson {
  private final ObjectNode written;
  private final Design original;
  private final List<String> measureNames;
  private final List<ColumnRef> keptBefore;

  DesignJson(ObjectNode written, CubeDraft draft) {
    this.written = written;
    original = Design.of(draft);
    keptBefore = written.path("keep_rows").isArray() ? draft.definition().rowColumns() : List.of();
    measureNames = draft.definition().measures().stream().map(Measure::name).toList();
  }

  ObjectNode whole(Design design) {
    ObjectNode json = written.deepCopy();
    patch(design)
        .forEachEntry(
            (field, value) -> {
              if (value.isNull()) {
                json.remove(field);
              } else {
                json.set(field, value);
              }
            });
    return json;
  }

  /** The top-level fields that change, with null for one that goes. */
  ObjectNode patch(Design design) {
    ObjectNode patch = written.objectNode();
    List<ColumnRef> key = design.columns();
    boolean otherColumns = !Set.copyOf(key).equals(Set.copyOf(original.columns()));
    if (otherColumns) {
      patch.set("dimensions", dimensions(design));
      if (!key.containsAll(original.columns())
          && !written.path("mandatory_dimension_set_list").isEmpty()) {
        patch.putNull("mandatory_dimension_set_list");
      }
    }
    if (!design.added().isEmpty()) {
      addMeasures(design, patch);
    }
    // Where it is true, the rows have every published column already.
    JsonNode keep = written.path("keep_rows");
    if (!design.kept().isEmpty() && !keep.asText().equalsIgnoreCase("true")) {
      ArrayNode columns = patch.putArray("keep_rows").addAll(keep.valueStream().toList());
      columns.addAll(names(Design.minus(design.kept(), keptBefore)));
    }
    if (!design.rowKey().equals(original.rowKey())
        || !Objects.equals(design.shardBy(), original.shardBy())) {
      ArrayNode columns = patch.putObject("rowkey").putArray("rowkey_columns");
      for (KeyColumn column : design.rowKey()) {
        ObjectNode entry =
            columns
                .addObject()
                .put("column", column.column().toString())
                .put("encoding", column.encoding().toString());
        if (column.column().equals(design.shardBy())) {
          entry.put("isShardBy", true);
        }
      }
    }
    if (otherColumns
        || !design.groups().equals(original.groups())
        || !design.listed().equals(original.listed())) {
      addCuboids(design, patch);
    }
    // Ids follow the row key.
    if (!original.blackList().isEmpty()
        && (!key.equals(original.columns()) || !design.blackList().equals(original.blackList()))) {
      ArrayNode ids = patch.putArray("cuboid_black_list");
      design.blackList().stream().map(cuboid -> idOf(cuboid, key)).sorted().forEach(ids::add);
    }
    return patch;
  }

  private ArrayNode dimensions(Design design) {
    ArrayNode dimensions = names(design.columns());
    Map<String, ArrayNode> byTable = new HashMap<>();
    for (DerivedColumn derived : design.derived()) {
      byTable
          .computeIfAbsent(
              derived.column().alias(),
              alias -> dimensions.addObject().put("table", alias).putArray("derived"))
          .add(derived.column().name() + (derived.oneToOne() ? ":1-1" : ""));
    }
    return dimensions;
  }

  private void addMeasures(Design design, ObjectNode patch) {
    ArrayNode measures = written.withArrayProperty("measures").deepCopy();
    patch.set("measures", measures);
    JsonNode mapping = written.path("hbase_mapping").deepCopy();
    List<JsonNode> stored = mapping.findValues("measure_refs");
    Set<String> taken = new HashSet<>(measureNames);
    for (QueryPart.Wanted measure : design.added()) {
      String name = MeasureText.append(measures, measure, taken);
      if (!stored.isEmpty()) {
        // By custom the first column has the plain measures, and the last the large ones.
        boolean large =
            measure.kind() == Measure.Kind.EXACT_COUNT_DISTINCT
                || measure.kind() == Measure.Kind.PERCENTILE;
        ((ArrayNode) stored.get(large ? stored.size() - 1 : 0)).add(name);
        patch.set("hbase_mapping", mapping);
      }
    }
  }

  private void addCuboids(Design design, ObjectNode patch) {
    if (design.groups().isEmpty()) {
      patch.putNull("aggregation_groups");
    }
    for (Group group : design.groups()) {
      ObjectNode json = patch.withArrayProperty("aggregation_groups").addObject();
      json.set("includes", names(group.includes()));
      ObjectNode rule = json.putObject("select_rule");
      rule.set("mandatory_dims", names(group.mandatory()));
      rule.putArray("hierarchy_dims")
          .addAll(group.hierarchies().stream().map(this::names).toList());
      rule.putArray("joint_dims").addAll(group.joints().stream().map(this::names).toList());
      if (group.cap() > 0) {
        rule.put("dim_cap", group.cap());
      }
    }
    if (design.groups().isEmpty() || !design.listed().isEmpty()) {
      List<ColumnRef> key = design.columns();
      patch
          .putArray("cuboids")
          .addAll(
              design.listed().stream()
                  .sorted(
                      Comparator.<Set<ColumnRef>>comparingInt(Set::size)
                          .thenComparing(cuboid -> -idOf(cuboid, key)))
                  .map(cuboid -> names(key.stream().filter(cuboid::contains).toList()))
                  .toList());
    }
  }

  private static long idOf(Set<ColumnRef> cuboid, List<ColumnRef> key) {
    return cuboid.stream().mapToLong(column -> 1L << (key.size() - 1 - key.indexOf(column))).sum();
  }

  private ArrayNode names(List<ColumnRef> columns) {
    ArrayNode names = written.arrayNode();
    columns.forEach(column -> names.add(column.toString()));
    return names;
  }
}
