package io.kylinmr.source.jdbc;

import static java.util.stream.Collectors.joining;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.source.SourceCatalog;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A table or a view, as the database spells it. A cube's names have no case, so it is found in any.
 *
 * @param schema in MySQL, the database
 * @param kind JDBC's, such as TABLE or VIEW
 */
record Relation(String schema, String name, String kind, String comment) {
  private static final Pattern USABLE = Pattern.compile("\\w+");
  private static final Pattern OF_THE_SYSTEM =
      Pattern.compile("(?i)information_schema|pg_.*|mysql|performance_schema|sys");
  private static final List<String> KINDS =
      List.of("TABLE", "VIEW", "PARTITIONED TABLE", "MATERIALIZED VIEW", "FOREIGN TABLE");

  static List<String> schemas(Session session) throws SQLException {
    DatabaseMetaData database = session.connection().getMetaData();
    return Session.texts(
            database.supportsSchemasInTableDefinitions()
                ? database.getSchemas()
                : database.getCatalogs())
        .stream()
        .map(row -> row.get(0))
        .filter(name -> USABLE.matcher(name).matches() && !OF_THE_SYSTEM.matcher(name).matches())
        .distinct()
        .toList();
  }

  static List<Relation> allIn(Session session, String wanted) throws SQLException {
    DatabaseMetaData database = session.connection().getMetaData();
    boolean bySchema = database.supportsSchemasInTableDefinitions();
    List<Relation> found = new ArrayList<>();
    for (String schema : schemas(session).stream().filter(wanted::equalsIgnoreCase).toList()) {
      ResultSet tables =
          database.getTables(
              bySchema ? null : schema,
              bySchema ? schema : null,
              "%",
              KINDS.toArray(String[]::new));
      for (List<String> row : Session.texts(tables)) {
        // The schema was taken for a pattern, in which _ is any character.
        if (row.get(bySchema ? 1 : 0).equals(schema) && USABLE.matcher(row.get(2)).matches()) {
          found.add(new Relation(schema, row.get(2), row.get(3), row.get(4)));
        }
      }
    }
    return found;
  }

  static Optional<Relation> find(Session session, TableName name) throws SQLException {
    List<Relation> found =
        allIn(session, name.database()).stream()
            .filter(it -> it.name.equalsIgnoreCase(name.name()))
            .toList();
    if (found.size() > 1) {
      throw new InvalidInputException(
          "%s could be %s, since names have no case here. Make a view with a name of its own, and use that."
              .formatted(
                  name,
                  found.stream().map(it -> it.schema + "." + it.name).collect(joining(" or "))));
    }
    return found.stream().findFirst();
  }

  static String missing(TableName name) {
    return "The database has no table %s that this user can see. Write SCHEMA.TABLE, or in MySQL DATABASE.TABLE."
        .formatted(name);
  }

  String sql(Dialect dialect) {
    return dialect.quoted(schema) + "." + dialect.quoted(name);
  }

  /**
   * By their names in upper case. Several that differ only in case count as one that is unusable.
   */
  Map<String, Field> fields(Session session) throws SQLException {
    Map<String, Field> fields = new LinkedHashMap<>();
    for (Field field : session.dialect().fields(session, this)) {
      fields.merge(
          field.name().toUpperCase(Locale.ROOT),
          field,
          (one, other) ->
              new Field(
                  one.name(),
                  "one of several columns whose names differ only in case",
                  "",
                  null,
                  "",
                  false));
    }
    return fields;
  }

  static List<SourceCatalog.IncompatibleColumn> incompatibleColumns(
      Table declared, Map<String, Field> fields) {
    List<SourceCatalog.IncompatibleColumn> found = new ArrayList<>();
    for (Column column : declared.columns()) {
      Field field = fields.get(column.name());
      if (field == null || !field.fits(column.type())) {
        found.add(
            new SourceCatalog.IncompatibleColumn(
                column,
                field == null ? null : field.spelling(),
                field != null && field.type() != null));
      }
    }
    return found;
  }
}
