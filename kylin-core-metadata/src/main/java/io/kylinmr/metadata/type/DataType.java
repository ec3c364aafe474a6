package io.kylinmr.metadata.type;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import io.kylinmr.metadata.error.InvalidInputException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column's SQL type.
 *
 * @param precision digits of a decimal, or the declared length of text; otherwise 0
 * @param scale a decimal's digits after the point; otherwise 0
 */
public record DataType(Kind kind, int precision, int scale) {
  public static final int MAX_DECIMAL_DIGITS = 38;
  public static final int DIGITS_IN_A_LONG = 18;
  public static final DataType BIGINT = of(Kind.BIGINT);
  public static final DataType DOUBLE = of(Kind.DOUBLE);

  private static final Pattern SPELLING =
      Pattern.compile("([a-z]+)(?:\\((\\d{1,9})(?:,(\\d{1,9}))?\\))?");

  /** The families of types. Hive has no TIME, so its values are text. */
  public enum Kind {
    BOOLEAN,
    TINYINT,
    SMALLINT,
    INTEGER,
    BIGINT,
    FLOAT,
    DOUBLE,
    DECIMAL,
    CHAR,
    VARCHAR,
    BINARY,
    DATE,
    TIME,
    TIMESTAMP
  }

  /** Which arrays of a {@link ColumnVector} hold the values. */
  public enum Layout {
    LONG,
    WIDE,
    BYTES
  }

  public DataType {
    if (kind == Kind.DECIMAL
        && (precision < 1 || precision > MAX_DECIMAL_DIGITS || scale > precision)) {
      throw new InvalidInputException(
          "decimal(%d,%d) is not a type: the precision must be 1 to 38, and the scale no larger."
              .formatted(precision, scale));
    }
  }

  public static DataType of(Kind kind) {
    return new DataType(kind, 0, 0);
  }

  public static DataType decimal(int precision, int scale) {
    return new DataType(Kind.DECIMAL, precision, scale);
  }

  /** Reads Kylin's and Hive's spellings, with Kylin's defaults for missing sizes. */
  @JsonCreator
  public static DataType parse(String text) {
    Matcher parts = SPELLING.matcher(text.replaceAll("\\s", "").toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      throw unknown(text);
    }
    int size = parts.group(2) == null ? -1 : Integer.parseInt(parts.group(2));
    int scale = parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3));
    return switch (parts.group(1)) {
      case "boolean" -> of(Kind.BOOLEAN);
      case "tinyint", "byte" -> of(Kind.TINYINT);
      case "smallint", "short" -> of(Kind.SMALLINT);
      case "integer", "int" -> of(Kind.INTEGER);
      case "bigint", "long" -> BIGINT;
      case "float" -> of(Kind.FLOAT);
      case "double", "real" -> DOUBLE;
      case "decimal", "numeric" -> size < 0 ? decimal(19, 4) : decimal(size, scale);
      case "char" -> new DataType(Kind.CHAR, size < 0 ? 255 : size, 0);
      case "varchar", "string" -> new DataType(Kind.VARCHAR, size < 0 ? 256 : size, 0);
      case "binary" -> of(Kind.BINARY);
      case "date" -> of(Kind.DATE);
      case "time" -> of(Kind.TIME);
      case "timestamp", "datetime" -> of(Kind.TIMESTAMP);
      default -> throw unknown(text);
    };
  }

  private static InvalidInputException unknown(String text) {
    return new InvalidInputException(
        "'"
            + text
            + "' is not a type. Use tinyint, smallint, integer, bigint, float, double,"
            + " decimal(p,s), boolean, char(n), varchar(n), string, binary, date, time or timestamp.");
  }

  public boolean isInteger() {
    return kind == Kind.TINYINT
        || kind == Kind.SMALLINT
        || kind == Kind.INTEGER
        || kind == Kind.BIGINT;
  }

  public boolean isFloatingPoint() {
    return kind == Kind.FLOAT || kind == Kind.DOUBLE;
  }

  public boolean isNumeric() {
    return isInteger() || isFloatingPoint() || kind == Kind.DECIMAL;
  }

  public boolean isText() {
    return kind == Kind.CHAR || kind == Kind.VARCHAR || kind == Kind.TIME;
  }

  /** The digits before the point in the largest value of an integer or decimal type. */
  public int integerDigits() {
    return switch (kind) {
      case TINYINT -> 3;
      case SMALLINT -> 5;
      case INTEGER -> 10;
      case BIGINT -> 19;
      default -> precision - scale;
    };
  }

  /** Whether values that were stored as {@code stored} are, bit for bit, values of this type. */
  public boolean subsumes(DataType stored) {
    return switch (kind) {
      case VARCHAR -> stored.kind == kind; // Text is stored whole, whatever length is declared.
      case TINYINT, SMALLINT, INTEGER, BIGINT ->
          stored.isInteger() && stored.integerDigits() <= integerDigits();
      case DECIMAL ->
          stored.kind == kind
              && stored.scale == scale
              && stored.precision <= precision
              && stored.layout() == layout();
      default -> equals(stored);
    };
  }

  public Layout layout() {
    if (isText() || kind == Kind.BINARY) {
      return Layout.BYTES;
    }
    boolean wide = kind == Kind.TIMESTAMP || (kind == Kind.DECIMAL && precision > DIGITS_IN_A_LONG);
    return wide ? Layout.WIDE : Layout.LONG;
  }

  @JsonValue
  @Override
  public String toString() {
    String name = kind.name().toLowerCase(Locale.ROOT);
    return switch (kind) {
      case DECIMAL -> name + "(" + precision + "," + scale + ")";
      case CHAR, VARCHAR -> name + "(" + precision + ")";
      default -> name;
    };
  }
}
