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

/** How a request asks for PostgreSQL's rules, and how names look under them. */
public final class PostgresDialect {
  private static final String SEARCH_PATH = "postgresSearchPath";
  private static final Pattern NAME = Pattern.compile("\"((?:[^\"]++|\"\")*+)\"|[^\\s,\"]++");
  private static final Set<String> SYSTEM = Set.of("pg_catalog", "information_schema");

  private PostgresDialect() {}

  /** For {@link QueryRequest#dialect}. {@code searchPath} is as SHOW gives it. */
  public static Map<String, String> of(String searchPath) {
    return Map.of(SEARCH_PATH, searchPath);
  }

  /** Empty unless the dialect is PostgreSQL's. */
  public static Optional<String> searchPathOf(Map<String, String> dialect) {
    return Optional.ofNullable(dialect.get(SEARCH_PATH));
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
   * Those of the schemas that a search path names, in its order and in PostgreSQL's case. Where
   * there is no {@code public}, that stands for all of the project's, with {@code default} first.
   */
  public static List<String> schemasOn(String searchPath, Set<String> schemas) {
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
