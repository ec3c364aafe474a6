package io.kylinmr.source.jdbc;

import com.google.common.math.LongMath;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** PostgreSQL, which can lend a transaction's snapshot to other connections. */
final class PostgresDialect extends Dialect {
  /** Before this version, each range of pages would take a scan of the whole table. */
  private static final int SCANS_RANGES = 14;

  /** The first version with a hash of 64 bits, and with a compiler of expressions. */
  private static final int HASHES_AND_COMPILES = 11;

  private static final double SAMPLED_ROWS = 40_000;
  private static final double SAMPLED_PAGES = 5000;
  private static final Pattern ESTIMATE = Pattern.compile("rows=(\\d{1,18}) width=(\\d{1,9})");
  private static final String BEGIN =
      "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY; SET LOCAL TIME ZONE 'UTC';"
          + " SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL synchronize_seqscans = off;"
          // Every row is fetched, so a plan for the first few would be the wrong one.
          + " SET LOCAL cursor_tuple_fraction = 1";
  private static final String FIELDS =
      """
      SELECT a.attname,
        CASE b.typtype WHEN 'e' THEN 'enum'
          ELSE format_type(b.oid, CASE t.typtype WHEN 'd' THEN t.typtypmod ELSE a.atttypmod END) END,
        col_description(a.attrelid, a.attnum)
      FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
        JOIN pg_type b ON b.oid = CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.oid END
      WHERE a.attrelid = ?::regclass AND a.attnum > 0 AND NOT a.attisdropped
        AND has_column_privilege(a.attrelid, a.attnum, 'SELECT')
      ORDER BY a.attnum""";
  private static final String PARTS =
      """
      WITH RECURSIVE parts(id) AS (
        SELECT ?::regclass::oid UNION SELECT inhrelid FROM pg_inherits JOIN parts ON inhparent = id)
      SELECT bool_and(relkind IN ('r', 'p', 'm'))::text,
        coalesce(max(pg_relation_size(id)), 0) / current_setting('block_size')::int,
        string_agg(id::text, ', ')
      FROM parts JOIN pg_class ON oid = id""";

  private final int version;

  PostgresDialect(DatabaseMetaData database) throws SQLException {
    super(database);
    version = database.getDatabaseMajorVersion();
  }

  @Override
  void prepare(Connection connection) throws SQLException {
    connection.setReadOnly(true);
    connection.setAutoCommit(false);
  }

  /** The locks come before the snapshot, to which a table that was truncated later looks empty. */
  @Override
  void begin(Session session, Collection<Relation> tables) throws SQLException {
    List<String> statements = new ArrayList<>(List.of(BEGIN));
    if (version >= HASHES_AND_COMPILES) {
      // A tally's expression grows with the segments, and a row meets little of it.
      statements.add("SET LOCAL jit = off");
    }
    for (Relation table : tables) {
      if (!table.kind().matches("(MATERIALIZED|FOREIGN) .*") && mayReadWhole(session, table)) {
        statements.add("LOCK TABLE " + table.sql(this) + " IN ACCESS SHARE MODE");
      }
    }
    session.connection().rollback();
    session.execute(String.join("; ", statements), "SELECT 1");
  }

  /** A right to some columns is not enough for a lock, or for a row's place. */
  private boolean mayReadWhole(Session session, Relation table) throws SQLException {
    return Boolean.parseBoolean(
        session.value("SELECT has_table_privilege(?, 'SELECT')::text", table.sql(this)));
  }

  @Override
  Optional<Dialect.Sharing> share(Session session, Relation table, Select select)
      throws SQLException {
    List<String> parts = session.rows(PARTS, table.sql(this)).get(0);
    Matcher estimate = ESTIMATE.matcher(session.value("EXPLAIN " + select.sql()));
    if (version < SCANS_RANGES
        || !Boolean.parseBoolean(parts.get(0))
        || !mayReadWhole(session, table)
        || !estimate.find()) {
      return Optional.empty();
    }
    long rows = Math.max(1, Long.parseLong(estimate.group(1)));
    long pages = Long.parseLong(parts.get(1));
    return Optional.of(
        new Dialect.Sharing(
            session.rows("SELECT pg_export_snapshot(), txid_current_snapshot()::text").get(0),
            pages,
            wantedPages(session, select, rows, pages),
            // No lock of a reader keeps a partition from being attached.
            parts.get(2).contains(",") ? "tableoid IN (" + parts.get(2) + ")" : "",
            rows,
            LongMath.saturatedMultiply(rows, Long.parseLong(estimate.group(2)) + 1)));
  }

  /** Rows mostly come in the order of time, so a recent range lies in a table's last few pages. */
  private static List<Long> wantedPages(Session session, Select select, long rows, long pages)
      throws SQLException {
    if (select.range().sql().isEmpty() || pages < 2 || rows < SAMPLED_ROWS / 2) {
      return List.of();
    }
    double share = Math.min(1, Math.min(SAMPLED_ROWS / rows, SAMPLED_PAGES / pages));
    String sql =
        "SELECT DISTINCT (ctid::text::point)[0]::int8 FROM %s TABLESAMPLE SYSTEM (%s) REPEATABLE (0) WHERE %s ORDER BY 1";
    return session.rows(sql.formatted(select.from(), 100 * share, select.range().sql())).stream()
        .map(row -> Long.parseLong(row.get(0)))
        .toList();
  }

  /** A writer that waits for the first transaction's lock would keep this one waiting for ever. */
  @Override
  boolean join(Session session, List<String> snapshot) throws SQLException {
    session.connection().rollback();
    session.execute(BEGIN + "; SET LOCAL lock_timeout = '60s'");
    try {
      session.execute("SET TRANSACTION SNAPSHOT '" + snapshot.get(0) + "'");
    } catch (SQLException gone) {
      return false;
    }
    // A restarted server could give another snapshot the same name.
    return session.value("SELECT txid_current_snapshot()::text").equals(snapshot.get(1));
  }

  @Override
  List<Field> fields(Session session, Relation table) throws SQLException {
    return session.rows(FIELDS, table.sql(this)).stream()
        .map(row -> exactly(Field.of(row.get(0), row.get(1), row.get(2), quoted(row.get(0)))))
        .toList();
  }

  private static Field exactly(Field field) {
    return switch (Field.kindOf(field.spelling())) {
      case "timestamp with time zone" -> field.asInstant("%s AT TIME ZONE 'UTC'");
      case "real" -> field.as("float", "%s::float8");
      case "money" -> field.as(Field.ANY_NUMBER.toString(), "%s::numeric");
      case "oid" -> field.as("bigint", "%s::int8");
      case "bytea" -> field.as("binary", "%s");
      case "time without time zone" -> field.as("time", "%s::text");
      case "bit" ->
          field.spelling().equals("bit(1)")
              ? field.as("boolean", "%s::int")
              : field.as("string", "%s::text");
      case "enum",
          "uuid",
          "name",
          "bpchar",
          "\"char\"",
          "citext",
          "json",
          "jsonb",
          "xml",
          "inet",
          "cidr",
          "macaddr",
          "interval",
          "bit varying",
          "time with time zone" ->
          field.as("string", "%s::text");
      default -> field;
    };
  }

  @Override
  String isNoTime(String column) {
    return "(%1$s IS NULL OR %1$s < '0001-01-01' OR %1$s >= '10000-01-01')".formatted(column);
  }

  @Override
  Optional<String> sample(Session session, double chance) throws SQLException {
    session.execute("SELECT setseed(0)");
    return Optional.of("random() < " + chance);
  }

  @Override
  Optional<String> hash(List<String> values) {
    return Optional.of(
            "hashtextextended(ROW(%s)::text COLLATE \"C\", 0)".formatted(String.join(", ", values)))
        .filter(sql -> version >= HASHES_AND_COMPILES);
  }

  @Override
  boolean givesUtf8() {
    return true;
  }
}
