package io.kylinmr.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.definition.DerivedColumn;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.DataType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A saved cube_desc in Kylin's full shape. Whatever was written in full stays as it was; short
 * forms and defaults are spelt out.
 */
record CubeDescJson(CubeDefinition cube) {
  private static final String DEFAULTS =
      """
      {"description": "", "is_draft": false, "null_string": null, "dictionaries": [],
       "notify_list": [], "status_need_notify": [], "partition_date_end": 3153600000000,
       "auto_merge_time_ranges": [], "volatile_range": 0, "retention_range": 0, "engine_type": 2,
       "storage_type": 2, "override_kylin_properties": {}, "cuboid_black_list": [],
       "parent_forward": 3, "mandatory_dimension_set_list": [], "snapshot_table_desc_list": []}
      """;

  static ObjectNode of(DeclaredCube declared, String written) {
    ObjectNode json = WrittenJson.withDefaults(written, DEFAULTS);
    json.remove("model");
    json.put("model_name", declared.definition().model().name());
    json.put("partition_date_start", declared.firstStart());
    if (!declared.firstOffsets().isEmpty()) {
      json.set("partition_offset_start", Api.tree(declared.firstOffsets()));
    }
    new CubeDescJson(declared.definition()).complete(json);
    return json;
  }

  private void complete(ObjectNode json) {
    if (!allHave(json.path("dimensions"), "name", "table")) {
      json.set("dimensions", dimensions());
    }
    JsonNode written = json.path("measures");
    json.set("measures", Api.array(cube.measures().stream().map(it -> measure(it, written))));
    if (!allHave(json.at("/rowkey/rowkey_columns"), "column", "encoding")) {
      json.putObject("rowkey")
          .set("rowkey_columns", Api.array(cube.rowKey().stream().map(this::keyColumn)));
    }
    if (!allHave(json.at("/hbase_mapping/column_family"), "name", "columns")) {
      json.putObject("hbase_mapping").set("column_family", families());
    }
    if (json.path("aggregation_groups").isEmpty() && !json.hasNonNull("cuboids")) {
      json.putArray("aggregation_groups").addObject();
    }
    json.path("aggregation_groups").forEach(group -> completeGroup((ObjectNode) group));
  }

  private ArrayNode dimensions() {
    ArrayNode dimensions = Api.array(Stream.empty());
    for (KeyColumn key : cube.rowKey()) {
      dimensions
          .addObject()
          .put("name", key.column().name())
          .put("table", key.column().alias())
          .put("column", key.column().name())
          .putNull("derived");
    }
    for (DerivedColumn derived : cube.derived()) {
      dimensions
          .addObject()
          .put("name", derived.column().name())
          .put("table", derived.column().alias())
          .putNull("column")
          .putArray("derived")
          .add(derived.column().name() + (derived.oneToOne() ? ":1-1" : ""));
    }
    return dimensions;
  }

  private static JsonNode measure(Measure measure, JsonNode written) {
    return written
        .valueStream()
        .filter(it -> it.path("name").asText().equalsIgnoreCase(measure.name()))
        .filter(it -> it.path("function").hasNonNull("returntype"))
        .filter(it -> it.at("/function/parameter").hasNonNull("type"))
        .findFirst()
        .orElseGet(
            () -> Api.object().put("name", measure.name()).set("function", function(measure)));
  }

  private static ObjectNode function(Measure measure) {
    ObjectNode function = Api.object().put("expression", expression(measure.kind()));
    List<ObjectNode> parameters = new ArrayList<>();
    if (measure.constant() != null) {
      parameters.add(parameter("constant", measure.constant()));
    }
    measure.columns().forEach(column -> parameters.add(parameter("column", column)));
    measure.groupBy().forEach(key -> parameters.add(parameter("column", key.column())));
    for (int i = 1; i < parameters.size(); i++) {
      parameters.get(i - 1).set("next_parameter", parameters.get(i));
    }
    function.set("parameter", parameters.get(0));
    function.put("returntype", returnType(measure));
    for (KeyColumn key : measure.groupBy()) {
      function
          .withObjectProperty("configuration")
          .put("topn.encoding." + key.column(), key.encoding().toString());
    }
    return function;
  }

  private static ObjectNode parameter(String type, Object value) {
    return Api.object().put("type", type).put("value", value.toString());
  }

  private static String expression(Measure.Kind kind) {
    return switch (kind) {
      case APPROXIMATE_COUNT_DISTINCT, EXACT_COUNT_DISTINCT -> "COUNT_DISTINCT";
      case PERCENTILE -> "PERCENTILE_APPROX";
      default -> kind.name();
    };
  }

  private static String returnType(Measure measure) {
    DataType input =
        measure.columns().isEmpty() ? DataType.BIGINT : measure.columns().get(0).type();
    return switch (measure.kind()) {
      case COUNT -> "bigint";
      case SUM -> sumOf(input).toString();
      case MIN, MAX -> input.toString();
      case APPROXIMATE_COUNT_DISTINCT -> "hllc(" + measure.size() + ")";
      case EXACT_COUNT_DISTINCT -> "bitmap";
      case TOP_N -> "topn(" + measure.size() + ")";
      case PERCENTILE -> "percentile(" + measure.size() + ")";
      case EXTENDED_COLUMN -> "extendedcolumn(" + measure.size() + ")";
      case RAW -> "raw";
      case STDDEV_SUM -> "stddev_sum";
    };
  }

  private static DataType sumOf(DataType input) {
    if (input.kind() == DataType.Kind.DECIMAL) {
      return DataType.decimal(DataType.MAX_DECIMAL_DIGITS, input.scale());
    }
    return input.isInteger() ? DataType.BIGINT : DataType.DOUBLE;
  }

  private JsonNode keyColumn(KeyColumn key) {
    return Api.object()
        .put("column", key.column().toString())
        .put("encoding", key.encoding().toString())
        .put("encoding_version", 1)
        .put("isShardBy", key.column().equals(cube.shardBy()));
  }

  private ArrayNode families() {
    Map<String, ObjectNode> families = new LinkedHashMap<>();
    for (MeasureGroup group : cube.measureGroups()) {
      ArrayNode names =
          families
              .computeIfAbsent(group.family(), name -> Api.object().put("name", name))
              .withArrayProperty("columns")
              .addObject()
              .put("qualifier", group.qualifier())
              .putArray("measure_refs");
      group.measures().forEach(position -> names.add(cube.measures().get(position).name()));
    }
    return Api.array(families.values().stream());
  }

  private void completeGroup(ObjectNode group) {
    if (group.path("includes").isEmpty()) {
      ArrayNode includes = group.putArray("includes");
      cube.rowKey().forEach(key -> includes.add(key.column().toString()));
    }
    group.set("includes", qualified(group.path("includes")));
    ObjectNode rule = group.withObjectProperty("select_rule");
    for (String field : List.of("mandatory_dims", "hierarchy_dims", "joint_dims")) {
      rule.set(field, qualified(rule.path(field)));
    }
  }

  /** Here a bare name prefers a dimension; in Kylin it means the first table that has it. */
  private ArrayNode qualified(JsonNode names) {
    return Api.array(
        names.valueStream().map(name -> name.isArray() ? qualified(name) : qualifiedName(name)));
  }

  private JsonNode qualifiedName(JsonNode name) {
    List<ColumnRef> named =
        cube.rowKey().stream()
            .map(KeyColumn::column)
            .filter(column -> column.name().equalsIgnoreCase(name.asText()))
            .toList();
    return named.size() == 1 ? Api.tree(named.get(0).toString()) : name;
  }

  private static boolean allHave(JsonNode list, String one, String other) {
    return !list.isEmpty()
        && list.valueStream().allMatch(item -> item.hasNonNull(one) && item.hasNonNull(other));
  }
}
