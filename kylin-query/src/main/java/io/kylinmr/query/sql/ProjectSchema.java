package io.kylinmr.query.sql;

import static java.util.stream.Collectors.toSet;

import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.query.api.PostgresDialect;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.calcite.config.CalciteConnectionConfig;
import org.apache.calcite.config.CalciteConnectionProperty;
import org.apache.calcite.jdbc.CalciteSchema;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.schema.impl.AbstractSchema;
import org.apache.calcite.sql.validate.SqlNameMatchers;
import org.jspecify.annotations.Nullable;

/** All that a project's queries can name. Safe for many threads. */
public final class ProjectSchema {
  private final CalciteSchema root = CalciteSchema.createRootSchema(false, false);

  private final List<Table> tables;

  /** A table needs no database in its name if it is in DEFAULT, or the only one of that name. */
  public ProjectSchema(List<Table> tables) {
    this.tables = List.copyOf(tables);
    SqlTypes types = new SqlTypes();
    Map<String, Long> namesakes =
        tables.stream()
            .collect(Collectors.groupingBy(table -> table.name().name(), Collectors.counting()));
    Map<String, CalciteSchema> databases = new HashMap<>();
    for (Table table : tables) {
      TableName name = table.name();
      SourceTable source = new SourceTable(table, types);
      databases
          .computeIfAbsent(name.database(), database -> root.add(database, new AbstractSchema()))
          .add(name.name(), source);
      if (name.database().equals("DEFAULT") || namesakes.getOrDefault(name.name(), 0L) == 1) {
        root.add(name.name(), source);
      }
    }
  }

  List<Table> tables() {
    return tables;
  }

  /** PostgreSQL's search path is looked in first. */
  CalciteCatalogReader reader(
      SqlTypes types, boolean caseSensitive, @Nullable PostgresDialect postgres) {
    List<List<String>> paths = new ArrayList<>();
    if (postgres != null) {
      postgres
          .onPath(
              tables.stream()
                  .map(table -> PostgresDialect.otherCase(table.name().database()))
                  .collect(toSet()))
          .forEach(schema -> paths.add(List.of(PostgresDialect.otherCase(schema))));
    }
    paths.add(List.of());
    return new CalciteCatalogReader(
        root,
        SqlNameMatchers.withCaseSensitive(caseSensitive),
        paths,
        types,
        CalciteConnectionConfig.DEFAULT.set(
            CalciteConnectionProperty.CASE_SENSITIVE, Boolean.toString(caseSensitive))) {};
  }
}
