package io.kylinmr.query.api;

import io.kylinmr.metadata.error.InvalidInputException;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A mistake in a query, or a value that it fails on, with its kind and place for programs. */
public final class InvalidQueryException extends InvalidInputException {
  private static final long serialVersionUID = 1L;
  private static final Pattern LINE_BREAK = Pattern.compile("\r\n?|\n");

  /** What went wrong. The codes are the SQLSTATEs that PostgreSQL gives. */
  public enum Kind {
    SYNTAX("42601"),
    UNKNOWN_TABLE("42P01"),
    UNKNOWN_COLUMN("42703"),
    UNKNOWN_FUNCTION("42883"),
    UNKNOWN_TYPE("42704"),
    AMBIGUOUS_COLUMN("42702"),
    GROUPING("42803"),
    TYPE_MISMATCH("42804"),
    NOT_SUPPORTED("0A000"),
    /** Any other mistake in a query's text. */
    INVALID("42000"),
    DIVISION_BY_ZERO("22012"),
    OUT_OF_RANGE("22003"),
    BAD_CAST("22P02"),
    BAD_TIME("22007"),
    BAD_PATTERN("2201B"),
    SEVERAL_ROWS("21000"),
    /** Any other value that a function cannot take. */
    BAD_VALUE("22023");

    private final String sqlState;

    Kind(String sqlState) {
      this.sqlState = sqlState;
    }

    public String sqlState() {
      return sqlState;
    }
  }

  private final Kind kind;
  private final int line;
  private final int column;

  /** For one that has no place in the text. */
  public InvalidQueryException(Kind kind, String message, @Nullable Throwable cause) {
    this(kind, 0, 0, message, cause);
  }

  /** Lines and columns count from 1, and a column is a UTF-16 unit. Line 0 is no place. */
  public InvalidQueryException(
      Kind kind, int line, int column, String message, @Nullable Throwable cause) {
    super(line < 1 ? message : "At line %d, column %d: %s".formatted(line, column, message), cause);
    this.kind = kind;
    this.line = line;
    this.column = column;
  }

  public Kind kind() {
    return kind;
  }

  /** How many characters of the query's text come before the mistake, plus one. */
  public OptionalInt positionIn(String sql) {
    Matcher breaks = LINE_BREAK.matcher(sql);
    int start = 0;
    for (int passed = 1; passed < line && breaks.find(); passed++) {
      start = breaks.end();
    }
    return line < 1
        ? OptionalInt.empty()
        : OptionalInt.of(1 + sql.codePointCount(0, Math.min(sql.length(), start + column - 1)));
  }
}
