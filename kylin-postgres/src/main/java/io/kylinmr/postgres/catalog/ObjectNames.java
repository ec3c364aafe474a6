package io.kylinmr.postgres.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import io.kylinmr.postgres.sql.Token;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the names of tables, types and the like into their numbers and back, by the search path.
 */
final class ObjectNames {
  private static final Pattern PLAIN = Pattern.compile("[a-z_][a-z0-9_$]*");

  private final Execution execution;
  private @Nullable List<String> path;

  ObjectNames(Execution execution) {
    this.execution = execution;
  }

  /** As quote_ident gives it. */
  static String quoted(String name) {
    return PLAIN.matcher(name).matches() && !Tokens.RESERVED.contains(name)
        ? name
        : '"' + name.replace("\"", "\"\"") + '"';
  }

  /** The schemas of the search path that exist. */
  List<String> path() {
    if (path == null) {
      path = execution.session.dialect().onPath(execution.tables().schemas());
    }
    return path;
  }

  /** A session's setting. The search path is spelled out, since some tools list tables by it. */
  String setting(String name) {
    return name.equalsIgnoreCase("search_path")
        ? path().stream().map(ObjectNames::quoted).collect(joining(", "))
        : execution.session.settings().get(name);
  }

  /** Null if there is no such table. */
  @Nullable Long table(List<String> parts) {
    String name = parts.get(parts.size() - 1);
    if (parts.size() > 2 && !parts.get(0).equals(execution.tables().database())) {
      return null;
    }
    Stream<String> schemas =
        parts.size() > 1
            ? Stream.of(parts.get(parts.size() - 2))
            : Stream.concat(Stream.of("pg_catalog"), path().stream());
    return schemas
        .map(schema -> execution.tables().oidOf(schema, name))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** Whether its name alone finds this table. Null if there is no such table. */
  @Nullable Boolean isVisible(long table) {
    Object name = execution.tables().find("pg_class", "oid", table, "relname");
    return name == null ? null : Objects.equals(table(List.of((String) name)), table);
  }

  /** Null if there is no such object. {@code kind} is regclass or one of its kin. */
  @Nullable Long find(String text, PgType kind) {
    if (kind == PgType.REGTYPE) {
      String name = Ascii.toLowerCase(text).replaceAll("^pg_catalog\\.|\"|\\([\\d, ]*+\\)", "");
      return Types.find(name.replace("[]", ""))
          .flatMap(type -> name.endsWith("[]") ? Types.findArrayOf(type) : Optional.of(type))
          .map(type -> (long) type.oid())
          .orElse(null);
    }
    Tokens tokens = new Tokens(text);
    List<String> parts = new ArrayList<>();
    do {
      parts.add(tokens.peek().isName() ? tokens.label() : "");
    } while (tokens.accept("."));
    if (tokens.peek().kind() != Token.Kind.END) {
      return null;
    }
    List<String> place = placeOf(kind);
    return kind == PgType.REGCLASS
        ? table(parts)
        : (Long)
            execution.tables().find(place.get(0), place.get(1), parts.get(parts.size() - 1), "oid");
  }

  long require(String text, PgType kind) {
    Long oid = find(text, kind);
    if (oid == null) {
      throw (kind == PgType.REGCLASS ? SqlState.UNDEFINED_TABLE : SqlState.UNDEFINED_OBJECT)
          .error(
              "There is no '%s' in %s. Check the name and the search_path.",
              Ascii.truncate(text, 100, "..."), placeOf(kind).get(0));
    }
    return oid;
  }

  String nameOf(long oid, PgType kind) {
    SystemTables tables = execution.tables();
    Object name = tables.find(placeOf(kind).get(0), "oid", oid, placeOf(kind).get(1));
    if (name == null) {
      return oid == 0 ? "-" : Long.toString(oid);
    } else if (kind == PgType.REGCLASS && !Boolean.TRUE.equals(isVisible(oid))) {
      Object schema = requireNonNull(tables.find("pg_class", "oid", oid, "relnamespace"));
      return nameOf((Long) schema, PgType.REGNAMESPACE) + "." + quoted((String) name);
    }
    return kind == PgType.REGTYPE ? Types.format(oid, -1) : quoted((String) name);
  }

  /** The table that lists such objects, and its column of names. */
  private static List<String> placeOf(PgType kind) {
    return switch (kind) {
      case REGCLASS -> List.of("pg_class", "relname");
      case REGNAMESPACE -> List.of("pg_namespace", "nspname");
      case REGPROC -> List.of("pg_proc", "proname");
      case REGROLE -> List.of("pg_authid", "rolname");
      default -> List.of("pg_type", "typname");
    };
  }
}
