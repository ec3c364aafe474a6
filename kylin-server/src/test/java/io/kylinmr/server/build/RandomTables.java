package io.kylinmr.server.build;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.encoding.Values;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.hive.HiveTypes;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.DataType;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** Spells a random cube as a Hive table and as a definition. */
final class RandomTables {
  private RandomTables() {}

  /** Text and binary go through the file as hex, so that no value meets a separator. */
  static void create(Installation site, String name, TestCube cube, Path folder) throws Exception {
    List<ColumnRef> columns = cube.definition().flatColumns();
    Files.write(
        folder.resolve("rows"),
        cube.rows().stream()
            .map(row -> row.stream().map(RandomTables::spell).collect(joining("|")))
            .toList());
    site.hive(
        """
        CREATE EXTERNAL TABLE %1$s_text (%2$s) ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' LOCATION '%3$s';
        CREATE VIEW %1$s AS SELECT %4$s FROM %1$s_text
        """
            .formatted(
                name,
                columns.stream()
                    .map(
                        column ->
                            column.name()
                                + " "
                                + (column.type().layout() == DataType.Layout.BYTES
                                    ? "string"
                                    : HiveTypes.toHive(column.type())))
                    .collect(joining(", ")),
                folder,
                columns.stream()
                    .map(column -> read(column) + " AS " + column.name())
                    .collect(joining(", "))));
  }

  private static String read(ColumnRef column) {
    if (column.type().layout() != DataType.Layout.BYTES) {
      return column.name();
    }
    return (column.type().isText() ? "decode(unhex(%s), 'UTF-8')" : "unhex(%s)")
        .formatted(column.name());
  }

  private static String spell(Object value) {
    if (value instanceof String text) {
      return HexFormat.of().formatHex(text.getBytes(UTF_8));
    }
    return value instanceof ByteBuffer binary
        ? HexFormat.of().formatHex(binary.array())
        : value == null ? "\\N" : Values.show(value);
  }

  static String cubeFields(CubeDefinition cube) {
    return "'dimensions': [%s], 'rowkey': {'rowkey_columns': [%s]}, 'measures': [%s]"
        .formatted(
            cube.rowKey().stream().map(key -> "'" + key.column() + "'").collect(joining(", ")),
            cube.rowKey().stream()
                .map(
                    key ->
                        "{'column': '%s', 'encoding': '%s', 'isShardBy': %b}"
                            .formatted(
                                key.column(), key.encoding(), key.column().equals(cube.shardBy())))
                .collect(joining(", ")),
            cube.measures().stream().map(RandomTables::measure).collect(joining(", ")));
  }

  private static String measure(Measure measure) {
    String parameter =
        measure.columns().isEmpty()
            ? "{'type': 'constant', 'value': '" + measure.constant() + "'}"
            : "null";
    List<ColumnRef> columns =
        Stream.concat(measure.columns().stream(), measure.groupBy().stream().map(KeyColumn::column))
            .toList();
    for (ColumnRef column : Lists.reverse(columns)) {
      parameter =
          "{'type': 'column', 'value': '%s', 'next_parameter': %s}".formatted(column, parameter);
    }
    String function =
        switch (measure.kind()) {
          case APPROXIMATE_COUNT_DISTINCT -> "'COUNT_DISTINCT', 'returntype': 'hllc(14)'";
          case EXACT_COUNT_DISTINCT -> "'COUNT_DISTINCT'";
          case PERCENTILE -> "'PERCENTILE', 'returntype': 'percentile(" + measure.size() + ")'";
          default -> "'" + measure.kind() + "'";
        };
    return "{'name': '%s', 'function': {'expression': %s, 'parameter': %s}}"
        .formatted(measure.name(), function, parameter);
  }
}
