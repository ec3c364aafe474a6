package io.kylinmr.query.api;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.collect.Sets;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * PostgreSQL's rules for a query, with what they need to know of its session.
 *
 * @param searchPath as SHOW gives it
 */
public record PostgresDialect(String database, String searchPath) {
  private static final String DATABASE = "postgresDatabase";
  private static final String SEARCH_PATH = "postgresSearchPath";
  private static final Pattern NAME = Pattern.compile("\"((?:[^\"]++|\"\")*+)\"|[^\\s,\"]++");
  private static final Set<String> SYSTEM = Set.of("pg_catalog", "information_schema");

  /** Empty unless a {@link QueryRequest#dialect} is PostgreSQL's. */
  public static Optional<PostgresDialect> of(Map<String, String> dialect) {
    return Optional.ofNullable(dialect.get(DATABASE))
        .map(database -> new PostgresDialect(database, dialect.getOrDefault(SEARCH_PATH, "")));
  }

  public Map<String, String> toMap() {
    return Map.of(DATABASE, database, SEARCH_PATH, searchPath);
  }

  /**
   * Turns one of our names into PostgreSQL's, or back. We fold names to upper case, and it to
   * lower. So swapping the two, and keeping a name that has both, gives exactly its rules.
   */
  public static String otherCase(String name) {
    String upper = name.toUpperCase(Locale.ROOT);
    String lower = name.toLowerCase(Locale.ROOT);
    if (name.equals(upper) && name.equals(lower.toUpperCase(Locale.ROOT))) {
      return lower;
    }
    return name.equals(lower) && name.equals(upper.toLowerCase(Locale.ROOT)) ? upper : name;
  }

  /**
   * Those of the schemas that the search path names, in its order and in PostgreSQL's case. Where
   * there is no {@code public}, that stands for all of the project's, with {@code default} first.
   */
  public List<String> onPath(Set<String> schemas) {
    Set<String> path = new LinkedHashSet<>();
    for (Matcher name = NAME.matcher(searchPath); name.find(); ) {
      String schema = requireNonNullElse(name.group(1), Ascii.toLowerCase(name.group()));
      if (schema.equals("public") && !schemas.contains(schema)) {
        path.add("default");
        path.addAll(new TreeSet<>(Sets.difference(schemas, SYSTEM)));
      }
      path.add(schema);
    }
    return path.stream().filter(schemas::contains).toList();
  }
}
