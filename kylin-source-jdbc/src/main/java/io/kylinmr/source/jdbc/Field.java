package io.kylinmr.source.jdbc;

import io.kylinmr.metadata.type.DataType;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column as the database has it.
 *
 * @param spelling its type in the database's words
 * @param type null if no cube can use it
 * @param select the SQL that gives its values in a form that loses nothing
 * @param instant whether those are timestamps in UTC, which are shown in the table's zone
 */
record Field(
    String name,
    String spelling,
    String comment,
    @Nullable DataType type,
    String select,
    boolean instant) {
  /** For a number whose own type allows more digits than a decimal has. */
  static final DataType ANY_NUMBER = DataType.decimal(DataType.MAX_DECIMAL_DIGITS, 9);

  private static final Pattern SIZE = Pattern.compile("\\((\\d{1,9})(?:,(-?\\d{1,9}))?\\)");
  private static final int LONGEST_DECLARED = 65_535;

  /** One of a type that SQL's standard has, or else of none that a cube can use. */
  static Field of(String name, String spelling, String comment, String select) {
    Matcher sizes = SIZE.matcher(spelling);
    int size = sizes.find() ? Integer.parseInt(sizes.group(1)) : 0;
    int scale = size == 0 || sizes.group(2) == null ? 0 : Integer.parseInt(sizes.group(2));
    String length = size == 0 || size > LONGEST_DECLARED ? "" : "(" + size + ")";
    DataType type =
        switch (kindOf(spelling)) {
          case "boolean", "tinyint", "smallint", "int", "integer", "bigint", "date", "binary" ->
              DataType.parse(kindOf(spelling));
          case "numeric", "decimal" -> decimal(size, scale);
          case "real" -> DataType.of(DataType.Kind.FLOAT);
          case "double", "double precision" -> DataType.DOUBLE;
          case "char", "character" -> DataType.parse("char" + length);
          case "varchar", "character varying", "text" -> DataType.parse("varchar" + length);
          case "time", "time without time zone" -> DataType.of(DataType.Kind.TIME);
          case "datetime", "timestamp without time zone" -> DataType.of(DataType.Kind.TIMESTAMP);
          default -> null;
        };
    return new Field(name, spelling, comment, type, select, false);
  }

  /** A type's words without its sizes or values. */
  static String kindOf(String spelling) {
    return spelling.replaceAll("(?s)\\(.*\\)", "").toLowerCase(Locale.ROOT);
  }

  private static DataType decimal(int size, int scale) {
    int digits = scale < 0 ? size - scale : Math.max(size, scale);
    return size == 0 || digits > DataType.MAX_DECIMAL_DIGITS
        ? ANY_NUMBER
        : DataType.decimal(digits, Math.max(0, scale));
  }

  /** {@code template} has %s for the column. */
  Field as(String otherType, String template) {
    return new Field(
        name, spelling, comment, DataType.parse(otherType), template.formatted(select), instant);
  }

  Field asInstant(String template) {
    return new Field(
        name,
        spelling,
        comment,
        DataType.of(DataType.Kind.TIMESTAMP),
        template.formatted(select),
        true);
  }

  /** Whether its values are of a kind that the type can hold. Each one is checked as it is read. */
  boolean fits(DataType declared) {
    if (type == null) {
      return false;
    }
    return switch (declared.kind()) {
      case BOOLEAN -> type.kind() == declared.kind() || type.isInteger();
      case TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL ->
          type.isNumeric() && !type.isFloatingPoint();
      case DOUBLE -> type.isFloatingPoint();
      case CHAR, VARCHAR, TIME -> type.isText() || type.isInteger();
      case TIMESTAMP -> type.kind() == declared.kind() || type.kind() == DataType.Kind.DATE;
      case FLOAT, DATE, BINARY -> type.kind() == declared.kind();
    };
  }
}
