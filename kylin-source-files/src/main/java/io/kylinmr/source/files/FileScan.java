package io.kylinmr.source.files;

import static io.kylinmr.metadata.filter.Family.DATE;
import static io.kylinmr.metadata.filter.Family.INTEGER;
import static io.kylinmr.metadata.filter.Family.TIMESTAMP;

import io.kylinmr.metadata.type.DataType;
import io.kylinmr.source.files.parquet.ParquetRules;
import io.kylinmr.source.files.parquet.TableColumn;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How to read some columns of a table's files.
 *
 * @param text null unless the files are text
 * @param parquet null unless they are Parquet; with neither, they are ORC
 * @param range null to read every row
 */
public record FileScan(
    @Nullable TextFormat text,
    @Nullable ParquetRules parquet,
    List<Field> fields,
    @Nullable RangeFilter range) {
  /** Lines of delimited fields. */
  public record TextFormat(byte separator, String nullText) {}

  /**
   * A column to read.
   *
   * @param type the declared one, whose vectors hold Hive's values as they are
   * @param position among the partition columns if it is one, and otherwise among those in files
   * @param nullStrings texts to read as NULL
   */
  public record Field(
      String name,
      DataType type,
      String hiveType,
      boolean partition,
      int position,
      List<String> nullStrings) {
    public TableColumn inParquet() {
      return TableColumn.of(name, position, hiveType);
    }
  }

  public List<String> names() {
    return fields.stream().map(Field::name).toList();
  }

  int indexOf(String name) {
    return Objects.checkIndex(names().indexOf(name), fields.size());
  }

  /** A range's bound, if it is spelled as Hive would print it. */
  public static Optional<Object> parse(DataType type, String text) {
    try {
      Object value =
          switch (type.kind()) {
            case TINYINT, SMALLINT, INTEGER, BIGINT -> Long.valueOf(text);
            case DATE -> LocalDate.parse(text);
            case TIMESTAMP -> LocalDateTime.parse(text);
            default -> text;
          };
      return Optional.of(value)
          .filter(same -> same.toString().equals(text))
          .filter(same -> type.isText() || !(same instanceof String));
    } catch (NumberFormatException | DateTimeParseException e) {
      return Optional.empty();
    }
  }
}
