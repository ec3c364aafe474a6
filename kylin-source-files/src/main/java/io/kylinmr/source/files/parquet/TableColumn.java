package io.kylinmr.source.files.parquet;

import io.kylinmr.metadata.type.DataType;

/**
 * A column as its Hive table has it.
 *
 * @param maxLength the characters at which Hive cuts its text
 */
public record TableColumn(String name, int position, DataType type, int maxLength) {
  public static TableColumn of(String name, int position, String hiveType) {
    DataType type = DataType.parse(hiveType);
    return new TableColumn(
        name, position, type, hiveType.contains("char") ? type.precision() : Integer.MAX_VALUE);
  }
}
