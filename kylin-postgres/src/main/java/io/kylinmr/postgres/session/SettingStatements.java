package io.kylinmr.postgres.session;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import io.kylinmr.postgres.session.Statement.Kind;
import io.kylinmr.postgres.session.Statement.Result;
import io.kylinmr.postgres.sql.Selects;
import io.kylinmr.postgres.sql.SessionSettings;
import io.kylinmr.postgres.type.PgColumn;
import io.kylinmr.postgres.type.PgType;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads SET, RESET and SHOW, each after its first word. */
record SettingStatements(SessionState state, Tokens tokens) {
  private static final String ISOLATION = "transaction_isolation";
  private static final Pattern PLAIN_NAME = Pattern.compile("[a-z_][a-z_0-9]*");

  Statement set() {
    boolean local = tokens.skip("local");
    boolean session = !local && tokens.skip("session");
    if (tokens.skip("characteristics")) {
      tokens.expect("as", "transaction");
      return change("SET", false, modes(true));
    } else if (tokens.skip("transaction")) {
      return change("SET", true, modes(false));
    }
    String name = session && tokens.skip("authorization") ? "session_authorization" : name();
    tokens.skip("to", "=");
    if (tokens.skip("default", "local")) {
      return change("SET", local, reset(name));
    }
    String value =
        tokens.list(tokens::constant).stream()
            .map(
                item ->
                    name.equals("search_path") && !PLAIN_NAME.matcher(item).matches()
                        ? '"' + item.replace("\"", "\"\"") + '"'
                        : item)
            .collect(joining(", "));
    return change("SET", local, settings -> settings.with(name, value));
  }

  Statement reset() {
    return change(
        "RESET", false, tokens.skip("all") ? settings -> state.initialSettings() : reset(name()));
  }

  /** {@code start} is that of the statement, which may be one that lists tables. */
  Statement show(int start) {
    if (Stream.of("tables", "schemas", "databases", "columns").anyMatch(tokens.peek()::is)) {
      return state.select(tokens.query(start));
    } else if (tokens.skip("all")) {
      return rows(
          List.of("name", "setting", "description"),
          settings ->
              settings.values().entrySet().stream()
                  .map(
                      entry ->
                          Arrays.<@Nullable String>asList(entry.getKey(), entry.getValue(), ""))
                  .toList());
    }
    String name = name();
    String label =
        SessionSettings.REPORTED.stream().filter(name::equalsIgnoreCase).findAny().orElse(name);
    return rows(
        List.of(label),
        settings -> List.of(Collections.<@Nullable String>singletonList(settings.get(name))));
  }

  /** Of a transaction, or with {@code lasting} of all later ones. Only the level is kept. */
  UnaryOperator<SessionSettings> modes(boolean lasting) {
    String found = null;
    while (!tokens.isAtEnd()) {
      if (tokens.skip("isolation")) {
        tokens.expect("level");
        found = tokens.skip("serializable") ? "serializable" : tokens.name() + " " + tokens.name();
        if (!found.matches("serializable|repeatable read|read (un)?committed")) {
          throw tokens.unexpected();
        }
      } else if (!tokens.skip("read", "only", "write", "not", "deferrable", ",")) {
        throw tokens.unexpected();
      }
    }
    String level = found;
    if (level == null) {
      return settings -> settings;
    }
    return settings ->
        (lasting ? settings.with("default_" + ISOLATION, level) : settings).with(ISOLATION, level);
  }

  private String name() {
    if (tokens.skip("time")) {
      tokens.expect("zone");
      return "timezone";
    } else if (tokens.skip("transaction")) {
      tokens.expect("isolation", "level");
      return ISOLATION;
    } else if (tokens.skip("session")) {
      tokens.expect("authorization");
      return "session_authorization";
    } else if (tokens.skip("names")) {
      return "client_encoding";
    } else if (tokens.skip("schema")) {
      return "search_path";
    }
    String name = tokens.name();
    return Ascii.toLowerCase(tokens.skip(".") ? name + "." + tokens.name() : name);
  }

  private UnaryOperator<SessionSettings> reset(String name) {
    return settings -> settings.with(name, state.initialSettings().values().getOrDefault(name, ""));
  }

  private Statement change(String tag, boolean local, UnaryOperator<SessionSettings> change) {
    return StatementParser.command(tag, () -> state.transaction.change(local, change));
  }

  private Statement rows(
      List<String> labels, Function<SessionSettings, List<List<@Nullable String>>> rows) {
    List<PgColumn> all = labels.stream().map(label -> new PgColumn(label, PgType.TEXT)).toList();
    return new Statement(
        Kind.OTHER_ROWS,
        0,
        (types, columns) -> new Selects.Description(types, all),
        parameters ->
            Result.of("SHOW", state.spoolOf(all, rows.apply(state.transaction.settings()))));
  }
}
