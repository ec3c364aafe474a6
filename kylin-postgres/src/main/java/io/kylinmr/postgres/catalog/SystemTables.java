package io.kylinmr.postgres.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.hash.Hashing;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.postgres.catalog.Definitions.SystemTable;
import io.kylinmr.postgres.catalog.Values.Array;
import io.kylinmr.postgres.type.PgColumn;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.query.QueryEngine;
import io.kylinmr.query.api.PostgresDialect;
import io.kylinmr.service.query.TableOutline;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of the system tables for one caller's view of a project. Safe for many threads. */
final class SystemTables {
  /** All that the rows are made from. */
  record Content(String user, String database, List<String> projects, List<TableOutline> tables) {}

  private static final long FIRST_OID = 16_384;
  private static final long OWNER = 6171;
  private static final long HEAP = 2;
  private static final long BTREE = 403;
  private static final Set<String> OF_THE_SESSION = Set.of("pg_settings", "pg_stat_activity");

  private final Definitions definitions;
  private final String database;
  private final Map<String, Long> schemas = new LinkedHashMap<>();
  private final Map<List<String>, Long> relations = new HashMap<>();
  private final Map<String, Long> oids = new HashMap<>();
  private final Set<Long> taken = new HashSet<>();
  private final Set<String> constraintNames = new HashSet<>();
  private final Map<String, List<@Nullable Object[]>> given = new HashMap<>();
  private final Map<String, @Nullable Object[]> blankRows = new HashMap<>();
  private final Map<String, int[]> placesOf = new HashMap<>();
  private final Map<String, Rows> known = new ConcurrentHashMap<>();

  SystemTables(Content content, Execution execution) {
    definitions = execution.definitions;
    database = content.database();
    for (SystemTable table : definitions.tables()) {
      @Nullable Object[] blank = new Object[table.columns().size()];
      for (int i = 0; i < blank.length; i++) {
        PgType type = table.columns().get(i).type();
        blank[i] = execution.casts.convert(table.defaults().get(i), PgType.UNKNOWN, type);
      }
      blankRows.put(table.name(), blank);
    }
    add("pg_authid", "oid rolname", OWNER, "pg_database_owner");
    add("pg_authid", "oid rolname rolcanlogin", oid("role"), content.user(), true);
    content
        .projects()
        .forEach(name -> add("pg_database", "oid datname", oid("database " + name), name));
    Stream.of(PgType.values()).forEach(this::addType);
    schemas.putAll(Map.of("pg_catalog", 11L, "information_schema", 13_000L));
    for (SystemTable table : definitions.tables()) {
      addRelation(
          table.schema(),
          table.name(),
          table.oid(),
          table.isView() ? "v" : "r",
          table.columns(),
          false);
    }
    content.tables().forEach(this::addTable);
    Map<List<Object>, Long> indexes = new HashMap<>();
    content.tables().forEach(table -> addKeys(table, indexes));
    content.tables().forEach(table -> addForeignKeys(table, content.tables(), indexes));
    schemas.forEach((name, oid) -> add("pg_namespace", "oid nspname", oid, name));
    given.forEach((table, rows) -> known.put(table, new Rows(rows)));
  }

  String database() {
    return database;
  }

  Set<String> schemas() {
    return schemas.keySet();
  }

  /** That of a table or an index, or null. */
  @Nullable Long oidOf(String schema, String name) {
    return relations.get(List.of(schema, name));
  }

  /** A column of the first row that has this key, or null. */
  @Nullable Object find(String table, String keyColumn, Object key, String wanted) {
    SystemTable columns = requireNonNull(definitions.table(table));
    List<@Nullable Object[]> rows =
        requireNonNull(known.get(table)).with(columns.indexOf(keyColumn), key);
    return rows.isEmpty() ? null : rows.get(0)[columns.indexOf(wanted)];
  }

  /** A view is worked out by the first query that reads it. */
  Rows rows(SystemTable table, Execution execution) {
    Rows rows = known.get(table.name());
    if (rows == null) {
      rows = new Rows(table.query() == null ? List.of() : run(table, table.query(), execution));
      if (!OF_THE_SESSION.contains(table.name())) {
        known.put(table.name(), rows);
      }
    }
    return rows;
  }

  private List<@Nullable Object[]> run(SystemTable table, Syntax.Query query, Execution execution) {
    QueryBinder.Relation result = QueryBinder.bind(execution, query, List.of());
    int[] places = result.columns().stream().mapToInt(it -> table.indexOf(it.name())).toArray();
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (@Nullable Object[] values : result.rows().get().all()) {
      @Nullable Object[] row = requireNonNull(blankRows.get(table.name())).clone();
      for (int i = 0; i < values.length; i++) {
        int place = places[i] < 0 ? i : places[i];
        PgType type = table.columns().get(place).type();
        row[place] = execution.casts.convert(values[i], result.columns().get(i).type(), type);
      }
      rows.add(row);
    }
    return rows;
  }

  private void addType(PgType type) {
    PgType element = Types.elementOf(type);
    boolean pseudo = type == PgType.UNKNOWN || type == PgType.RECORD;
    // Drivers tell arrays by the names of these functions.
    String stem = type.element() == null ? type.typeName() : "array_";
    add(
        "pg_type",
        "oid typname typlen typbyval typtype typcategory typelem typarray typstorage typcollation typinput typoutput typreceive typsend",
        type.oid(),
        type.typeName(),
        type.length(),
        type.length() > 0 && type.length() <= Long.BYTES,
        pseudo ? "p" : "b",
        categoryOf(type),
        element == null ? 0 : element.oid(),
        Types.findArrayOf(type).map(PgType::oid).orElse(0),
        storageOf(type),
        collationOf(type),
        function(stem + "in"),
        function(stem + "out"),
        function(stem + "recv"),
        function(stem + "send"));
  }

  private long function(String name) {
    if (!oids.containsKey("function " + name)) {
      add("pg_proc", "oid proname prosrc", oid("function " + name), name, name);
    }
    return oid("function " + name);
  }

  private static String categoryOf(PgType type) {
    return switch (type) {
      case BOOL -> "B";
      case CHAR -> "Z";
      case BYTEA, JSON -> "U";
      case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> "D";
      case UNKNOWN -> "X";
      case RECORD -> "P";
      default -> Types.elementOf(type) != null ? "A" : Types.isText(type) ? "S" : "N";
    };
  }

  private static String storageOf(PgType type) {
    return type == PgType.NUMERIC ? "m" : type.length() == -1 ? "x" : "p";
  }

  private static long collationOf(PgType type) {
    return type == PgType.NAME ? 950 : categoryOf(type).equals("S") ? 100 : 0;
  }

  private void addTable(TableOutline outline) {
    TableName name = outline.table().name();
    long oid = oid("table " + name);
    List<PgColumn> columns = columnsOf(outline.table());
    addRelation(schemaOf(name), shown(name.name()), oid, "r", columns, !outline.keys().isEmpty());
    outline
        .comments()
        .forEach(
            (column, text) ->
                add(
                    "pg_description",
                    "objoid objsubid description",
                    oid,
                    numberOf(column, outline.table()),
                    text));
  }

  private void addRelation(
      String schema, String name, long oid, String kind, List<PgColumn> columns, boolean indexed) {
    relations.putIfAbsent(List.of(schema, name), oid);
    add(
        "pg_class",
        "oid relname relnamespace relkind relam relnatts relhasindex relhastriggers",
        oid,
        name,
        schemas.computeIfAbsent(schema, same -> oid("schema " + schema)),
        kind,
        kind.equals("r") ? HEAP : kind.equals("i") ? BTREE : 0,
        columns.size(),
        indexed,
        // Foreign keys are triggers in PostgreSQL, and psql looks for none without this.
        kind.equals("r") && oid >= FIRST_OID);
    for (int i = 0; i < columns.size(); i++) {
      PgColumn column = columns.get(i);
      add(
          "pg_attribute",
          "attrelid attnum attname atttypid atttypmod attlen attstorage attcollation",
          oid,
          i + 1,
          column.name(),
          column.type().oid(),
          column.modifier(),
          column.type().length(),
          storageOf(column.type()),
          collationOf(column.type()));
    }
  }

  /** A key is also an index, which is where many tools look for it. */
  private void addKeys(TableOutline outline, Map<List<Object>, Long> indexes) {
    Table table = outline.table();
    String schema = schemaOf(table.name());
    for (List<String> key : outline.keys()) {
      boolean primary = key.equals(outline.keys().get(0));
      String name = constraintName(table, primary ? List.of() : key, primary ? "pkey" : "key");
      long index = oid("index " + schema + "." + name);
      indexes.put(List.of(table.name(), key), index);
      List<PgColumn> columns = columnsOf(table);
      addRelation(
          schema,
          name,
          index,
          "i",
          Lists.transform(key, it -> columns.get(numberOf(it, table) - 1)),
          false);
      Array zeros = new Array(Collections.nCopies(key.size(), 0L), 0);
      add(
          "pg_index",
          "indexrelid indrelid indnatts indnkeyatts indisprimary indkey indcollation indclass indoption",
          index,
          oid("table " + table.name()),
          key.size(),
          key.size(),
          primary,
          new Array(numbersOf(key, table).items(), 0),
          zeros,
          zeros,
          zeros);
      addConstraint(table, name, primary ? "p" : "u", key, index, 0, null);
    }
  }

  private void addForeignKeys(
      TableOutline outline, List<TableOutline> all, Map<List<Object>, Long> indexes) {
    for (TableOutline.ForeignKey key : outline.foreignKeys()) {
      Table lookup =
          all.stream()
              .map(TableOutline::table)
              .filter(it -> it.name().equals(key.lookup()))
              .findAny()
              .orElseThrow();
      addConstraint(
          outline.table(),
          constraintName(outline.table(), key.columns(), "fkey"),
          "f",
          key.columns(),
          requireNonNull(indexes.get(List.of(key.lookup(), key.key()))),
          oid("table " + key.lookup()),
          numbersOf(key.key(), lookup));
    }
  }

  /** A foreign key is NOT VALID, since a row may have no match. */
  private void addConstraint(
      Table table,
      String name,
      String kind,
      List<String> key,
      long index,
      long lookup,
      @Nullable Array its) {
    String schema = schemaOf(table.name());
    add(
        "pg_constraint",
        "oid conname connamespace contype convalidated conrelid conkey conindid confrelid confkey confupdtype confdeltype confmatchtype",
        oid("constraint " + schema + "." + name),
        name,
        schemas.get(schema),
        kind,
        its == null,
        oid("table " + table.name()),
        numbersOf(key, table),
        index,
        lookup,
        its,
        its == null ? " " : "a",
        its == null ? " " : "a",
        its == null ? " " : "s");
  }

  private String constraintName(Table table, List<String> columns, String suffix) {
    String stem =
        Stream.concat(Stream.of(table.name().name()), columns.stream())
            .map(SystemTables::shown)
            .collect(joining("_", "", "_" + suffix));
    String schema = schemaOf(table.name());
    String name = stem;
    for (int i = 1; oidOf(schema, name) != null || !constraintNames.add(schema + "." + name); i++) {
      name = stem + i;
    }
    return name;
  }

  private static List<PgColumn> columnsOf(Table table) {
    return table.columns().stream()
        .map(column -> PgColumn.of(shown(column.name()), QueryEngine.columnOf(column)))
        .toList();
  }

  /** It counts only visible columns, and is 0 for the table itself. */
  private static int numberOf(String column, Table table) {
    return Iterables.indexOf(table.columns(), it -> it.name().equals(column)) + 1;
  }

  private static Array numbersOf(List<String> columns, Table table) {
    return Array.of(columns.stream().map(column -> (long) numberOf(column, table)));
  }

  private static String schemaOf(TableName table) {
    return shown(table.database());
  }

  private static String shown(String name) {
    return PostgresDialect.otherCase(name);
  }

  /**
   * A hash of the name, so that it stays the same as others come and go, and tells nothing of them.
   */
  private long oid(String object) {
    return oids.computeIfAbsent(
        object,
        same -> {
          long oid =
              FIRST_OID + (Hashing.murmur3_32_fixed().hashString(object, UTF_8).asInt() >>> 2);
          while (!taken.add(oid)) {
            oid++;
          }
          return oid;
        });
  }

  private void add(String table, String columns, @Nullable Object... values) {
    SystemTable definition = requireNonNull(definitions.table(table));
    int[] places =
        placesOf.computeIfAbsent(
            columns,
            same ->
                Splitter.on(' ').splitToStream(columns).mapToInt(definition::indexOf).toArray());
    @Nullable Object[] row = requireNonNull(blankRows.get(table)).clone();
    for (int i = 0; i < values.length; i++) {
      row[places[i]] =
          values[i] instanceof Integer number ? (Object) number.longValue() : values[i];
    }
    given.computeIfAbsent(table, same -> new ArrayList<>()).add(row);
  }
}
