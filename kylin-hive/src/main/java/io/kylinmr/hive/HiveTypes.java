package io.kylinmr.hive;

import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.DataType;
import java.util.List;
import java.util.Optional;

/** Our types and Hive's. */
public final class HiveTypes {
  private static final String SCALAR =
      "boolean|tinyint|smallint|int|bigint|float|double|string|binary|date|timestamp"
          + "|(decimal|char|varchar)\\([\\d, ]+\\)";

  private HiveTypes() {}

  /** The Hive type that stores every value. Text is always STRING, so that nothing is cut. */
  public static String toHive(DataType type) {
    return switch (type.kind()) {
      case CHAR, VARCHAR, TIME -> "string";
      case INTEGER -> "int";
      default -> type.toString();
    };
  }

  public static List<HiveTable.Field> fieldsOf(List<Column> columns) {
    return columns.stream()
        .map(column -> new HiveTable.Field(column.name(), toHive(column.type()), false))
        .toList();
  }

  /** Empty for a type that a cube cannot use: a complex type, or a timestamp with a time zone. */
  public static Optional<DataType> fromHive(String type) {
    return type.matches(SCALAR) ? Optional.of(DataType.parse(type)) : Optional.empty();
  }
}
