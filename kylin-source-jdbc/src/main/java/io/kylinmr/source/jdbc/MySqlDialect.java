package io.kylinmr.source.jdbc;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * MySQL and MariaDB. The server turns dates, bits and years into text and numbers, so that no
 * option of a driver changes them.
 */
final class MySqlDialect extends Dialect {
  private static final String AS_TEXT = "CAST(%s AS CHAR)";
  private static final String AS_NUMBER = "%s + 0";

  private final boolean mariaDbDriver;

  MySqlDialect(DatabaseMetaData database) throws SQLException {
    super(database);
    mariaDbDriver = database.getDriverName().contains("MariaDB");
  }

  @Override
  void prepare(Connection connection) throws SQLException {
    connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    connection.setAutoCommit(false);
  }

  /** A server's own limit on the rows of an answer would cut it short without a word. */
  @Override
  void begin(Session session, Collection<Relation> tables) throws SQLException {
    session.connection().rollback();
    session.execute(
        "SET SESSION time_zone = '+00:00', net_write_timeout = 3600, sql_select_limit = 18446744073709551615",
        "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
  }

  @Override
  List<Field> fields(Session session, Relation table) throws SQLException {
    String sql =
        "SELECT column_name, column_type, column_comment FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position";
    return session.rows(sql, table.schema(), table.name()).stream()
        .map(row -> exactly(Field.of(row.get(0), row.get(1), row.get(2), quoted(row.get(0)))))
        .toList();
  }

  private static Field exactly(Field field) {
    String words = Field.kindOf(field.spelling());
    String kind = words.replaceFirst(" .*", "");
    boolean unsigned = words.contains("unsigned");
    return switch (kind) {
      // A tinyint(1) is called a boolean, but holds any tinyint.
      case "tinyint" -> field.as(unsigned ? "smallint" : "tinyint", AS_NUMBER);
      case "smallint", "year" -> field.as(unsigned ? "int" : "smallint", AS_NUMBER);
      case "mediumint" -> field.as("int", "%s");
      case "int" -> field.as(unsigned ? "bigint" : "int", "%s");
      case "bigint" -> field.as(unsigned ? "decimal(20,0)" : "bigint", "%s");
      case "bit" ->
          field.as(
              field.spelling().equals("bit(1)")
                  ? "boolean"
                  : field.spelling().equals("bit(64)") ? "decimal(20,0)" : "bigint",
              AS_NUMBER);
      case "decimal" ->
          Field.of(
              field.name(),
              field.spelling().replaceFirst(" .*", ""),
              field.comment(),
              field.select());
      // A float would be printed with six digits.
      case "float", "double" -> field.as(kind, "%s + 0e0");
      case "date", "time", "datetime" -> field.as(kind, AS_TEXT);
      case "timestamp" -> field.asInstant(AS_TEXT);
      case "tinytext", "mediumtext", "longtext", "enum", "set", "json", "uuid", "inet4", "inet6" ->
          field.as("string", AS_TEXT);
      case "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> field.as("binary", "%s");
      default -> field;
    };
  }

  @Override
  String isNoTime(String column) {
    return "(%1$s IS NULL OR %1$s < '0001-01-01')".formatted(column);
  }

  @Override
  Optional<String> sample(Session session, double chance) {
    return Optional.of("RAND(0) < " + chance);
  }

  /** As bytes, the values need no common collation. Quoted, NULL differs from every text. */
  @Override
  Optional<String> hash(List<String> values) {
    return Optional.of(
        "CAST(CONV(LEFT(SHA2(CONCAT(%s), 256), 15), 16, 10) AS SIGNED)"
            .formatted(
                values.stream()
                    .map(value -> "QUOTE(CAST(" + value + " AS BINARY))")
                    .collect(joining(", "))));
  }

  @Override
  Optional<String> quickHash(List<String> values) {
    return Optional.of(
        values.stream()
            .map(value -> "CAST(" + value + " AS BINARY)")
            .collect(joining(", ", "CRC32(CONCAT_WS(',', ", "))")));
  }

  /** MySQL's own driver holds a whole answer unless it is given this number. */
  @Override
  int fetchSize() {
    return mariaDbDriver ? super.fetchSize() : Integer.MIN_VALUE;
  }

  @Override
  boolean givesUtf8() {
    return mariaDbDriver;
  }
}
