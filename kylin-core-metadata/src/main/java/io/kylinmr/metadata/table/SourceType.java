package io.kylinmr.metadata.table;

import com.fasterxml.jackson.annotation.JsonValue;
import io.kylinmr.metadata.error.InvalidInputException;
import java.util.stream.Stream;

/** Where a table's rows are. */
public enum SourceType {
  HIVE(0, "Hive"),
  KAFKA(1, "Kafka"),
  JDBC(8, "the database");

  private static final int JDBC_ADAPTOR = 16;

  private final int number;
  private final String label;

  SourceType(int number, String label) {
    this.number = number;
    this.label = label;
  }

  /** Reads a name in any case, or Kylin's number. */
  public static SourceType parse(String text) {
    String given = text.equals(Integer.toString(JDBC_ADAPTOR)) ? JDBC.name() : text;
    return Stream.of(values())
        .filter(
            type ->
                given.equalsIgnoreCase(type.name()) || given.equals(Integer.toString(type.number)))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "'%s' is no source. Use 0 or hive, 1 or kafka, or 8 or jdbc.".formatted(text)));
  }

  /** Kylin's {@code source_type}. */
  public int number() {
    return number;
  }

  /** What a sentence calls it. */
  public String label() {
    return label;
  }

  /** Empty for Hive, so that its tables are stored as they were before there was another. */
  @JsonValue
  String stored() {
    return this == HIVE ? "" : name();
  }
}
