package io.kylinmr.service.query;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.api.PostgresDialect;
import io.kylinmr.query.api.QueryResult;
import java.sql.JDBCType;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SHOW DATABASES, SHOW TABLES and DESCRIBE, in their usual spellings. Names match in any case. */
final class Listing {
  private static final int MAX_LENGTH = 2000;
  private static final String COMMENT = "--[^\\r\\n]*+|/\\*.*?\\*/";
  private static final Pattern START =
      Pattern.compile("(?is)(?:\\s++|" + COMMENT + ")*+(?:SHOW|DESC|DESCRIBE)\\b");
  private static final Pattern NOISE = Pattern.compile("(?s)('[^']*+')|" + COMMENT + "|[\"`]|;");
  private static final String LIKE = "(?: LIKE '(?<like>[^']*+)')?";
  private static final Pattern DATABASES = Pattern.compile("(?i)SHOW (?:DATABASES|SCHEMAS)" + LIKE);
  private static final Pattern TABLES =
      Pattern.compile("(?i)SHOW TABLES(?: (?:FROM|IN) (?<database>\\w+))?" + LIKE);
  private static final Pattern COLUMNS =
      Pattern.compile(
          "(?i)(?:SHOW COLUMNS (?:FROM|IN)|DESC(?:RIBE)?(?: TABLE)?) (?:(?<before>\\w+)\\.)?(?<table>\\w+)"
              + "(?: (?:FROM|IN) (?<database>\\w+))?"
              + LIKE);

  private final ClientQuery query;
  private final List<TableOutline> tables;

  /** {@code tables} are those that the caller sees, in order of name. */
  Listing(ClientQuery query, List<TableOutline> tables) {
    this.query = query;
    this.tables = tables;
  }

  static boolean isOne(String sql) {
    return sql.length() <= MAX_LENGTH && START.matcher(sql).lookingAt();
  }

  QueryResult answer() {
    String bare =
        NOISE
            .matcher(query.sql())
            .replaceAll(
                found -> found.group(1) != null ? "$0" : found.group().length() > 1 ? " " : "");
    String sql = CharMatcher.whitespace().trimAndCollapseFrom(bare, ' ');
    Matcher form = DATABASES.matcher(sql);
    if (form.matches()) {
      Stream<List<String>> rows =
          tables.stream().map(it -> List.of(shown(databaseOf(it)))).distinct();
      return result(form, 0, rows, "DATABASE_NAME");
    } else if (form.usePattern(TABLES).matches()) {
      Stream<List<String>> rows =
          in(form.group("database")).stream()
              .map(
                  it ->
                      List.of(
                          shown(databaseOf(it)),
                          shown(it.table().name().name()),
                          commentOf(it, "")));
      return result(form, 1, rows, "DATABASE_NAME", "TABLE_NAME", "COMMENT");
    } else if (form.usePattern(COLUMNS).matches()) {
      String database = form.group(form.group("before") != null ? "before" : "database");
      TableOutline table = find(database, form.group("table"));
      Stream<List<String>> rows =
          table.table().columns().stream()
              .map(
                  it ->
                      List.of(shown(it.name()), it.type().toString(), commentOf(table, it.name())));
      return result(form, 0, rows, "COLUMN_NAME", "DATA_TYPE", "COMMENT");
    }
    throw new InvalidInputException(
        "The SQL cannot be read. Write SHOW DATABASES, SHOW TABLES [FROM database] or DESCRIBE table, and LIKE 'pattern' to see fewer.");
  }

  private List<TableOutline> in(@Nullable String database) {
    List<TableOutline> found =
        tables.stream()
            .filter(it -> database == null || databaseOf(it).equalsIgnoreCase(database))
            .toList();
    if (database != null && found.isEmpty()) {
      throw new InvalidInputException(
          "There is no database %s. SHOW DATABASES lists them.".formatted(database));
    }
    return found;
  }

  /** As a query finds it: by the search path, in DEFAULT, or as the only one of its name. */
  private TableOutline find(@Nullable String database, String name) {
    List<TableOutline> namesakes =
        in(database).stream()
            .filter(it -> it.table().name().name().equalsIgnoreCase(name))
            .toList();
    if (namesakes.size() == 1) {
      return namesakes.get(0);
    }
    List<String> path =
        PostgresDialect.of(query.dialect())
            .map(
                session ->
                    session.onPath(
                        tables.stream().map(it -> shown(databaseOf(it))).collect(toSet())))
            .orElse(List.of());
    return Stream.concat(path.stream(), Stream.of("DEFAULT"))
        .flatMap(wanted -> namesakes.stream().filter(it -> databaseOf(it).equalsIgnoreCase(wanted)))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    (namesakes.isEmpty()
                            ? "There is no table %s to query. SHOW TABLES lists those that cubes are made of."
                            : "Several databases have a table %s. Put the database before its name.")
                        .formatted(name)));
  }

  /** LIKE tests the column {@code named}. */
  private QueryResult result(Matcher form, int named, Stream<List<String>> rows, String... labels) {
    String like = Ascii.toUpperCase(requireNonNullElse(form.group("like"), "%"));
    Stream<List<String>> page =
        rows.filter(row -> isLike(Ascii.toUpperCase(row.get(named)), like))
            .skip(Math.max(0, query.offset()));
    for (int most : new int[] {query.limit(), query.maxRows()}) {
      page = most > 0 ? page.limit(most) : page;
    }
    DataType text = DataType.parse("string");
    return new QueryResult(
        Stream.of(labels)
            .map(
                label ->
                    new QueryResult.ResultColumn(
                        shown(label), JDBCType.VARCHAR, text.precision(), 0, false, false))
            .toList(),
        page.<List<@Nullable String>>map(ArrayList::new).toList(),
        List.of(),
        false,
        false);
  }

  /** Hive's * is taken for a %. Each part goes to its first place, so no choice is tried twice. */
  private static boolean isLike(String name, String pattern) {
    List<String> parts =
        Splitter.on(CharMatcher.anyOf("%*"))
            .splitToStream(pattern)
            .map(
                part ->
                    Splitter.on('_').splitToStream(part).map(Pattern::quote).collect(joining(".")))
            .toList();
    String middle =
        parts.stream()
            .skip(1)
            .limit(Math.max(0, parts.size() - 2))
            .map("(?>.*?%s)"::formatted)
            .collect(joining());
    return name.matches(
        parts.get(0) + middle + (parts.size() > 1 ? ".*" + Iterables.getLast(parts) : ""));
  }

  private String shown(String name) {
    return PostgresDialect.of(query.dialect()).isPresent() ? PostgresDialect.otherCase(name) : name;
  }

  private static String databaseOf(TableOutline table) {
    return table.table().name().database();
  }

  private static String commentOf(TableOutline table, String column) {
    return table.comments().getOrDefault(column, "");
  }
}
