package io.kylinmr.bench.kylin;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.kylinmr.bench.Shape;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.IntStream;

/** A workload as Kylin's settings and JSON files. */
record Metadata(Shape shape) {
  static final String NAME = "bench";
  static final String FAMILY = "F1";
  private static final String TABLE = "ITEMS";
  private static final String FULL_TABLE = "DEFAULT." + TABLE;
  private static final int MAP_REDUCE_ENGINE = 2;
  private static final int SHARDED_HBASE = 2;

  Path write(Path meta) throws IOException {
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "kylin.env",
            "UT",
            "kylin.metadata.url",
            NAME + "@ifile,path=" + meta,
            "kylin.env.hdfs-working-dir",
            "file://" + meta.resolveSibling("working"),
            // Otherwise it announces each change to a REST port, and runs the mapred command.
            "kylin.server.cluster-servers",
            "",
            "kylin.engine.mr.use-local-classpath",
            "false",
            // Every contender builds the same cuboids.
            "kylin.cube.cubeplanner.enabled",
            "false",
            "kylin.source.provider.0",
            TextSource.class.getName(),
            "kylin.storage.provider." + SHARDED_HBASE,
            CuboidFolders.class.getName()));
    try (OutputStream out =
        Files.newOutputStream(Files.createDirectories(meta).resolve("kylin.properties"))) {
      settings.store(out, null);
    }
    write(meta, "project/" + NAME, project());
    write(meta, "table/" + FULL_TABLE + "--" + NAME, table());
    write(meta, "model_desc/" + NAME, model());
    write(meta, "cube_desc/" + NAME, cube());
    write(meta, "cube/" + NAME, Map.of("descriptor", NAME, "status", "DISABLED"));
    return meta;
  }

  private static void write(Path meta, String path, Map<String, Object> fields) throws IOException {
    Map<String, Object> document =
        new HashMap<>(Map.of("uuid", UUID.randomUUID(), "name", NAME, "version", "3.1.3"));
    document.putAll(fields);
    Path file = meta.resolve(path + ".json");
    Files.createDirectories(file.getParent());
    new ObjectMapper().writeValue(file.toFile(), document);
  }

  private static Map<String, Object> project() {
    return Map.of(
        "tables", List.of(FULL_TABLE),
        "models", List.of(NAME),
        "realizations", List.of(Map.of("type", "CUBE", "realization", NAME)));
  }

  private Map<String, Object> table() {
    List<Map<String, String>> columns = new ArrayList<>();
    for (Shape.Column column : shape.columns()) {
      columns.add(
          Map.of(
              "id", Integer.toString(columns.size() + 1),
              "name", upper(column.name()),
              "datatype", column.isText() ? "varchar(256)" : column.type()));
    }
    return Map.of("name", TABLE, "database", "DEFAULT", "columns", columns);
  }

  private Map<String, Object> model() {
    List<String> dimensions = shape.dimensionNames().stream().map(Metadata::upper).toList();
    return Map.of(
        "fact_table", FULL_TABLE,
        "lookups", List.of(),
        "dimensions", List.of(Map.of("table", TABLE, "columns", dimensions)),
        "metrics", full(shape.facts().stream().map(Shape.Column::name).toList()),
        "partition_desc", Map.of());
  }

  private Map<String, Object> cube() {
    List<String> key = full(shape.dimensionNames());
    List<String> names =
        IntStream.range(0, shape.measures().size()).mapToObj(at -> "M" + at).toList();
    Map<String, Object> rule =
        Map.of(
            "hierarchy_dims", List.of(),
            "mandatory_dims", full(shape.mandatory()),
            "joint_dims", shape.joint().stream().map(Metadata::full).toList());
    Map<String, Object> family =
        Map.of("name", FAMILY, "columns", List.of(Map.of("qualifier", "M", "measure_refs", names)));
    return Map.of(
        "model_name", NAME,
        "engine_type", MAP_REDUCE_ENGINE,
        "storage_type", SHARDED_HBASE,
        "dimensions",
            shape.dimensionNames().stream()
                .map(name -> Map.of("name", upper(name), "table", TABLE, "column", upper(name)))
                .toList(),
        "measures",
            IntStream.range(0, names.size())
                .mapToObj(
                    at ->
                        Map.of(
                            "name", names.get(at), "function", function(shape.measures().get(at))))
                .toList(),
        "rowkey",
            Map.of(
                "rowkey_columns",
                key.stream().map(column -> Map.of("column", column, "encoding", "dict")).toList()),
        "aggregation_groups", List.of(Map.of("includes", key, "select_rule", rule)),
        "hbase_mapping", Map.of("column_family", List.of(family)));
  }

  private static Map<String, Object> function(Shape.Measure measure) {
    List<String> columns = full(measure.columns());
    return switch (measure.kind()) {
      case COUNT -> function("COUNT", "bigint", columns);
      case SUM -> function("SUM", "decimal(19,2)", columns);
      case MAX -> function("MAX", "bigint", columns);
      case DISTINCT -> function("COUNT_DISTINCT", "bitmap", columns);
      case APPROXIMATE_DISTINCT -> function("COUNT_DISTINCT", "hllc(12)", columns);
      case TOP_N -> {
        Map<String, Object> top = function("TOP_N", "topn(%d,4)".formatted(Shape.TOP), columns);
        top.put("configuration", Map.of("topn.encoding." + columns.get(1), "integer:4"));
        yield top;
      }
    };
  }

  private static Map<String, Object> function(String name, String type, List<String> columns) {
    return new HashMap<>(
        Map.of("expression", name, "returntype", type, "parameter", parameter(columns)));
  }

  private static Map<String, Object> parameter(List<String> columns) {
    return switch (columns.size()) {
      case 0 -> Map.of("type", "constant", "value", "1");
      case 1 -> Map.of("type", "column", "value", columns.get(0));
      default ->
          Map.of(
              "type", "column",
              "value", columns.get(0),
              "next_parameter", parameter(columns.subList(1, columns.size())));
    };
  }

  private static List<String> full(List<String> columns) {
    return columns.stream().map(name -> TABLE + "." + upper(name)).toList();
  }

  private static String upper(String name) {
    return name.toUpperCase(Locale.ROOT);
  }
}
