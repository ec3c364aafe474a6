package io.kylinmr.source.jdbc;

import io.kylinmr.cube.encoding.Values;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** What any database with a JDBC driver can do. Its subclasses know more of theirs. */
class Dialect {
  private static final int FETCHED_ROWS = 8192;

  private final String quote;

  /**
   * How tasks may read a table under a transaction's snapshot.
   *
   * @param snapshot what {@link #join} takes
   * @param pages how many its largest part has
   * @param wanted a sample of those that have wanted rows, in order; empty if all are alike
   * @param condition keeps a task to the parts that the table has now
   */
  record Sharing(
      List<String> snapshot,
      long pages,
      List<Long> wanted,
      String condition,
      long rows,
      long bytes) {}

  Dialect(DatabaseMetaData database) throws SQLException {
    quote =
        database.getIdentifierQuoteString().isBlank() ? "\"" : database.getIdentifierQuoteString();
  }

  final String quoted(String name) {
    return quote + name.replace(quote, quote + quote) + quote;
  }

  /** The standard has no weaker level under which two tables are sure to agree. */
  void prepare(Connection connection) throws SQLException {
    connection.setReadOnly(true);
    connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
    connection.setAutoCommit(false);
  }

  /** Begins a new transaction, which sees one state of these tables. */
  void begin(Session session, Collection<Relation> tables) throws SQLException {
    session.connection().rollback();
  }

  /** Empty unless other connections can read ranges of a table as this transaction sees it. */
  Optional<Sharing> share(Session session, Relation table, Select select) throws SQLException {
    return Optional.empty();
  }

  /** Begins a transaction under another's snapshot, and says whether that was still there. */
  boolean join(Session session, List<String> snapshot) throws SQLException {
    return false;
  }

  List<Field> fields(Session session, Relation table) throws SQLException {
    try (Statement statement = session.connection().createStatement();
        ResultSet none =
            statement.executeQuery("SELECT * FROM " + table.sql(this) + " WHERE 1 = 0")) {
      ResultSetMetaData columns = none.getMetaData();
      List<Field> fields = new ArrayList<>();
      for (int i = 1; i <= columns.getColumnCount(); i++) {
        fields.add(
            Field.of(
                columns.getColumnName(i),
                spelling(columns, i),
                "",
                quoted(columns.getColumnName(i))));
      }
      return fields;
    }
  }

  private static String spelling(ResultSetMetaData columns, int i) throws SQLException {
    int size = columns.getPrecision(i);
    return switch (columns.getColumnType(i)) {
      case Types.BIT, Types.BOOLEAN -> "boolean";
      case Types.TINYINT, Types.SMALLINT -> "smallint";
      case Types.INTEGER -> "integer";
      case Types.BIGINT -> "bigint";
      case Types.REAL -> "real";
      case Types.FLOAT, Types.DOUBLE -> "double";
      case Types.NUMERIC, Types.DECIMAL -> "decimal(%d,%d)".formatted(size, columns.getScale(i));
      case Types.CHAR, Types.NCHAR -> "char(" + size + ")";
      case Types.VARCHAR, Types.NVARCHAR, Types.LONGVARCHAR, Types.LONGNVARCHAR ->
          "varchar(" + size + ")";
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY -> "binary";
      case Types.DATE -> "date";
      case Types.TIME -> "time";
      case Types.TIMESTAMP -> "datetime";
      default -> columns.getColumnTypeName(i);
    };
  }

  String literal(LocalDate day) {
    return "{d '" + day + "'}";
  }

  String literal(LocalDateTime time) {
    return "{ts '" + Values.show(time) + "'}";
  }

  /** For the values of a date or a timestamp that are no time of the years 1 to 9999. */
  String isNoTime(String column) {
    return column + " IS NULL";
  }

  /** A condition that takes each row with this chance, and the same rows each time. */
  Optional<String> sample(Session session, double chance) throws SQLException {
    return Optional.empty();
  }

  /** SQL for a wide hash of these values as an integer, if the database has one. */
  Optional<String> hash(List<String> values) {
    return Optional.empty();
  }

  /** The same for few short values, cheap enough for all of a table's rows. */
  Optional<String> quickHash(List<String> values) {
    return hash(values);
  }

  int fetchSize() {
    return FETCHED_ROWS;
  }

  /** Whether the driver gives a text's bytes as UTF-8, which spares making a string of them. */
  boolean givesUtf8() {
    return false;
  }
}
