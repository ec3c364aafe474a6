package io.kylinmr.imports;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.DataType;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Fits a Parquet file's values to one column. What is not of the column's type already is read as
 * its text in a CSV file would be, and so exactly or not at all.
 */
final class ParquetConverter {
  private static final int MAX_VALUE_BYTES = CsvReader.MAX_ROW_CHARACTERS;
  private static final int LAST_YEAR = 9999;
  private static final DateTimeFormatter TIMESTAMP =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .appendLiteral(' ')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .toFormatter(Locale.ROOT);

  private final SourceFile file;
  private final Column column;
  private final DataType type;
  private final ColumnParser ofUsersText;
  private final ColumnParser ofOurText;

  ParquetConverter(SourceFile file, Column column) {
    this.file = file;
    this.column = column;
    type = column.type();
    ofUsersText = new ColumnParser(file.options(), column, this::settle, this::describe);
    ofOurText = new ColumnParser(file.options().forOwnText(), column, this::settle, this::describe);
  }

  /** Takes what a {@link ParquetField} gives, and gives what {@link ColumnParser} does. */
  @Nullable Object convert(Object value, long row) throws IOException {
    if (value instanceof byte[] bytes) {
      return convertBytes(bytes, row);
    }
    if (fits(value)) {
      return value instanceof Float single ? (Object) single.doubleValue() : value;
    }
    Cell cell = new Cell(row, column.name(), spell(value), false);
    if (!type.isText() && value instanceof Temporal time && !isOfSqlYear(time)) {
      throw error(cell, "is not within the years 1 to 9999. Correct it, or make it NULL.");
    }
    return type.kind() == DataType.Kind.BINARY
        ? cell.text().getBytes(UTF_8)
        : ofOurText.parse(cell);
  }

  Optional<String> note() {
    return ofUsersText.note().or(ofOurText::note);
  }

  private @Nullable Object convertBytes(byte[] bytes, long row) throws IOException {
    if (bytes.length > MAX_VALUE_BYTES) {
      throw error(
          decoded(bytes, row),
          "is longer than the limit of %d bytes. Shorten it, or leave the column out of the definition."
              .formatted(MAX_VALUE_BYTES));
    }
    if (type.kind() == DataType.Kind.BINARY) {
      return bytes;
    }
    Cell cell = decoded(bytes, row);
    if (!Utf8.isWellFormed(bytes)) {
      throw error(cell, "is not UTF-8 text. Correct it, or define the column as binary.");
    }
    // Parquet has its own NULL, so \N is ordinary text unless the user says otherwise.
    if (cell.text().equals(file.options().nullText())) {
      return null;
    }
    return type.isText() ? cell.text() : ofUsersText.parse(cell);
  }

  private Cell decoded(byte[] bytes, long row) {
    return new Cell(row, column.name(), new String(bytes, UTF_8), false);
  }

  private boolean fits(Object value) {
    return switch (type.kind()) {
      case BOOLEAN -> value instanceof Boolean;
      case TINYINT -> value instanceof Long whole && whole.longValue() == whole.byteValue();
      case SMALLINT -> value instanceof Long whole && whole.longValue() == whole.shortValue();
      case INTEGER -> value instanceof Long whole && whole.longValue() == whole.intValue();
      case BIGINT -> value instanceof Long;
      case FLOAT -> value instanceof Float;
      case DOUBLE -> value instanceof Double;
      case DECIMAL ->
          value instanceof BigDecimal number
              && number.scale() == type.scale()
              && number.precision() <= type.precision();
      case DATE -> value instanceof LocalDate day && isOfSqlYear(day);
      case TIMESTAMP ->
          value instanceof LocalDateTime moment
              && isOfSqlYear(moment)
              && !ColumnParser.isLostByOrc(moment);
      case CHAR, VARCHAR, TIME, BINARY -> false;
    };
  }

  private static boolean isOfSqlYear(Temporal time) {
    int year = time.get(ChronoField.YEAR);
    return year >= 1 && year <= LAST_YEAR;
  }

  private static String spell(Object value) {
    if (value instanceof BigDecimal number) {
      return number.toPlainString();
    }
    return value instanceof LocalDateTime moment ? TIMESTAMP.format(moment) : value.toString();
  }

  /** As in a comma-separated file, 1.234 has a decimal point. */
  private Convention settle(Convention one, Cell doubtful) {
    if (!one.isForNumbers() || doubtful.text().indexOf(',') >= 0) {
      throw error(doubtful, one.question(file));
    }
    return Convention.DECIMAL_POINT;
  }

  private String describe(Cell cell, String remark) {
    return "%s, row %d, %s".formatted(file.name(), cell.line(), cell.with(remark));
  }

  private InvalidInputException error(Cell cell, String problem) {
    return new InvalidInputException(describe(cell, problem));
  }
}
