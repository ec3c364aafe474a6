package io.kylinmr.postgres.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Preconditions;
import com.google.common.base.Splitter;
import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import com.google.common.io.Resources;
import io.kylinmr.postgres.type.PgColumn;
import io.kylinmr.postgres.type.PgType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The system tables' columns and the functions, which are the same for every caller. */
final class Definitions {
  private static final Pattern TABLE =
      Pattern.compile("(?:table|view) (?:(\\w+)\\.)?(\\w+)(?: (\\d+))?: (.+?)(?: AS (.+))?");
  private static final Pattern COLUMN = Pattern.compile("(\\w+) (\\w+)(?:=(.+))?");
  private static final long FIRST_VIEW = 12_000;

  /**
   * @param defaults the text of each column's value where a row gives none
   * @param query gives its rows, if {@link SystemTables} does not
   */
  record SystemTable(
      String schema,
      String name,
      long oid,
      List<PgColumn> columns,
      List<@Nullable String> defaults,
      Syntax.@Nullable Query query) {
    boolean isView() {
      return oid >= FIRST_VIEW;
    }

    /** -1 if it has none of that name. */
    int indexOf(String column) {
      return Iterables.indexOf(columns, it -> it.name().equals(column));
    }
  }

  private final Map<String, SystemTable> tables = new LinkedHashMap<>();
  private final Map<String, List<Routine>> routines = new HashMap<>();

  Definitions() {
    entries("tables.txt").forEach(this::addTable);
    Builtins.all().forEach(this::add);
    for (String entry : entries("functions.txt")) {
      List<String> parts = Splitter.on(" AS ").limit(2).splitToList(entry);
      Supplier<Syntax.Query> body =
          Suppliers.memoize(() -> QueryParser.parse("SELECT " + parts.get(1)));
      Routine.of(parts.get(0), (execution, arguments) -> inSql(body.get(), execution, arguments))
          .forEach(this::add);
    }
  }

  Collection<SystemTable> tables() {
    return tables.values();
  }

  @Nullable SystemTable table(String name) {
    return tables.get(name);
  }

  List<Routine> routines(String name) {
    return routines.getOrDefault(name, List.of());
  }

  private void add(Routine routine) {
    routines.computeIfAbsent(routine.name(), name -> new ArrayList<>()).add(routine);
  }

  private static Function<Routine.Arguments, @Nullable Object> inSql(
      Syntax.Query body, Execution execution, List<Expr> arguments) {
    Expr.Cursor values = execution.newCursor();
    List<Expr> parameters = new ArrayList<>();
    arguments.forEach(it -> parameters.add(new Expr.Field(it.type(), values, parameters.size())));
    QueryBinder.Relation result = QueryBinder.bind(execution, body, parameters);
    return call -> {
      values.row = call.values().toArray();
      List<@Nullable Object[]> rows = result.rows().get().all();
      return rows.isEmpty() ? null : rows.get(0)[0];
    };
  }

  private void addTable(String entry) {
    Matcher table = TABLE.matcher(entry);
    Preconditions.checkArgument(table.matches(), entry);
    boolean view = table.group(3) == null;
    List<PgColumn> columns = new ArrayList<>();
    List<@Nullable String> defaults = new ArrayList<>();
    for (String text : Splitter.onPattern(", (?=\\w)").split(table.group(4))) {
      Matcher column = COLUMN.matcher(text);
      Preconditions.checkArgument(column.matches(), text);
      PgType type = Types.named(column.group(2));
      String zero =
          type == PgType.CHAR ? "" : type.length() > 0 && type != PgType.TIMESTAMPTZ ? "0" : null;
      columns.add(new PgColumn(column.group(1), type));
      defaults.add(column.group(3) != null || view ? column.group(3) : zero);
    }
    tables.put(
        table.group(2),
        new SystemTable(
            requireNonNullElse(table.group(1), "pg_catalog"),
            table.group(2),
            view ? FIRST_VIEW + tables.size() : Long.parseLong(table.group(3)),
            columns,
            defaults,
            table.group(5) == null ? null : QueryParser.parse(table.group(5))));
  }

  private static List<String> entries(String resource) {
    try {
      String text = Resources.toString(Resources.getResource(Definitions.class, resource), UTF_8);
      return text.replaceAll("\n +", " ")
          .lines()
          .filter(line -> !line.isEmpty() && !line.startsWith("#"))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
