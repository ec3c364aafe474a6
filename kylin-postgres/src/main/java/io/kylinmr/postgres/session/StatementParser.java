package io.kylinmr.postgres.session;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.primitives.Longs;
import io.kylinmr.postgres.session.Statement.Kind;
import io.kylinmr.postgres.session.Statement.Result;
import io.kylinmr.postgres.sql.Selects;
import io.kylinmr.postgres.sql.Selects.Parameter;
import io.kylinmr.postgres.sql.SessionSettings;
import io.kylinmr.postgres.sql.Token;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Reads a statement, and gives what it does to a session. Queries are only cut out. */
record StatementParser(SessionState state, Tokens tokens) {
  /** All that a statement without rows does. */
  interface Action {
    void run() throws IOException;
  }

  private static final Set<String> WRITING =
      words(
          """
          alter analyze call cluster comment create delete do drop grant import insert lock merge
          notify reassign refresh reindex revoke truncate update upsert vacuum""");
  private static final Set<String> CURSOR_OPTIONS =
      words("binary insensitive asensitive no scroll");
  private static final Map<String, PgType> TYPE_ALIASES =
      Map.of(
          "int", PgType.INT4,
          "decimal", PgType.NUMERIC,
          "float", PgType.FLOAT8,
          "char", PgType.BPCHAR);

  static Statement command(String tag, Action action) {
    return new Statement(
        Kind.COMMAND,
        0,
        null,
        parameters -> {
          action.run();
          return Result.done(tag);
        });
  }

  Statement parse() {
    Statement statement = tokens.hasStatement() ? statement() : Statement.EMPTY;
    if (!tokens.isAtEnd()) {
      throw tokens.unexpected();
    }
    return statement;
  }

  private Statement statement() {
    Token first = tokens.peek();
    SettingStatements settings = new SettingStatements(state, tokens);
    String word = first.kind() == Token.Kind.WORD ? tokens.take().text() : "";
    if (WRITING.contains(word)) {
      throw SqlState.READ_ONLY_SQL_TRANSACTION.error(
          "%s cannot be run, because this server only reads. Use SELECT.", Ascii.toUpperCase(word));
    }
    return switch (word) {
      case "begin", "start" -> begin(settings);
      case "commit", "end" -> end(true);
      case "rollback", "abort" -> end(false);
      case "savepoint" -> named("SAVEPOINT", state.transaction::save);
      case "release" -> {
        tokens.skip("savepoint");
        yield named("RELEASE", state.transaction::release);
      }
      case "set" -> settings.set();
      case "reset" -> settings.reset();
      case "show" -> settings.show(first.start());
      case "prepare" -> prepare();
      case "execute" -> execute();
      case "deallocate" -> {
        tokens.skip("prepare");
        yield remove("DEALLOCATE", state.statements);
      }
      case "discard" -> discard();
      case "declare" -> declare();
      case "fetch", "move" -> fetch(word.equals("move"));
      case "close" -> remove("CLOSE CURSOR", state.portals);
      // Pools send it when they take a connection back.
      case "unlisten" -> {
        tokens.query(first.start());
        yield command("UNLISTEN", () -> {});
      }
      case "copy", "listen" ->
          throw SqlState.FEATURE_NOT_SUPPORTED.error(
              "This server has no %s. Use SELECT.", Ascii.toUpperCase(word));
      default -> state.select(tokens.query(first.start()));
    };
  }

  private Statement named(String tag, Consumer<String> action) {
    String name = tokens.name();
    return command(tag, () -> action.accept(name));
  }

  private Statement remove(String tag, Named<?> kept) {
    if (tokens.skip("all")) {
      return command(tag + " ALL", kept::clear);
    }
    return named(
        tag,
        name -> {
          kept.get(name);
          kept.remove(name);
        });
  }

  private Statement begin(SettingStatements settings) {
    tokens.skip("work", "transaction");
    UnaryOperator<SessionSettings> modes = settings.modes(false);
    return command(
        "BEGIN",
        () -> {
          if (state.transaction.isOpen()) {
            state.notice(SqlState.ACTIVE_SQL_TRANSACTION, "A transaction is open already.");
          }
          state.transaction.begin();
          state.transaction.change(true, modes);
        });
  }

  private Statement end(boolean commit) {
    tokens.skip("work", "transaction");
    if (!commit && tokens.skip("to")) {
      tokens.skip("savepoint");
      return new Statement(
          Kind.RECOVERY, 0, null, named("ROLLBACK", state.transaction::rollBackTo).runner());
    }
    boolean mentionsChain = tokens.skip("and");
    boolean chain = mentionsChain && !tokens.skip("no");
    if (mentionsChain) {
      tokens.expect("chain");
    }
    return new Statement(
        Kind.RECOVERY,
        0,
        null,
        parameters -> {
          if (!state.transaction.isOpen()) {
            state.notice(SqlState.NO_ACTIVE_SQL_TRANSACTION, "No transaction is open.");
          }
          boolean commits = commit && !state.transaction.hasFailed();
          state.endTransaction(commits);
          if (chain) {
            state.transaction.begin();
          }
          return Result.done(commits ? "COMMIT" : "ROLLBACK");
        });
  }

  private Statement discard() {
    if (tokens.skip("plans", "sequences", "temp", "temporary")) {
      return command("DISCARD", () -> {});
    }
    tokens.expect("all");
    return command(
        "DISCARD ALL",
        () -> {
          if (state.transaction.isOpen()) {
            throw SqlState.ACTIVE_SQL_TRANSACTION.error("End the transaction before DISCARD ALL.");
          }
          state.portals.clear();
          state.statements.clear();
          state.transaction.change(false, settings -> state.initialSettings());
        });
  }

  private Statement prepare() {
    String name = tokens.name();
    List<PgType> types = list(this::type);
    tokens.expect("as");
    Statement query = query();
    return command(
        "PREPARE",
        () -> {
          Prepared prepared = Prepared.of(tokens.text(), query, types);
          prepared.describe();
          state.statements.put(name, prepared, prepared.bytes());
        });
  }

  private Statement execute() {
    String name = tokens.name();
    List<Optional<String>> arguments = list(this::argument);
    Supplier<Prepared> target =
        () -> {
          Prepared prepared = state.statements.get(name);
          if (prepared.statement().kind() != Kind.QUERY) {
            throw SqlState.FEATURE_NOT_SUPPORTED.error("EXECUTE can run only a query.");
          } else if (prepared.parameters().size() != arguments.size()) {
            throw SqlState.SYNTAX_ERROR.error(
                "The statement '%s' takes %d values.", name, prepared.parameters().size());
          }
          return prepared;
        };
    return new Statement(
        Kind.OTHER_ROWS,
        0,
        (types, columns) -> new Selects.Description(types, requireNonNull(target.get().describe())),
        parameters -> {
          Prepared prepared = target.get();
          List<Parameter> values = new ArrayList<>();
          for (PgType type : prepared.parameters()) {
            values.add(state.parameter(type, arguments.get(values.size()).orElse(null)));
          }
          return prepared.statement().runner().run(values);
        });
  }

  /** A constant, perhaps as in {@code DATE '2024-02-29'} or {@code '7'::int}. Empty is NULL. */
  private Optional<String> argument() {
    Token first = tokens.peek();
    PgType prefix =
        tokens.skip("date", "time", "timestamp") ? typeNamed(first.text(), 0) : PgType.TEXT;
    if (tokens.peek().isName() && !tokens.peek().text().matches("null|true|false")) {
      throw tokens.unexpected();
    }
    Optional<String> value =
        tokens.skip("null") ? Optional.empty() : cast(Optional.of(tokens.constant()), prefix);
    if (!tokens.skip(":")) {
      return value;
    }
    tokens.expect(":");
    // Without sizes, which would have to round or cut it.
    return cast(value, bareType());
  }

  private Optional<String> cast(Optional<String> value, PgType type) {
    return value.map(text -> String.valueOf(state.parameter(type, text).value()));
  }

  /** PostgreSQL too ignores the sizes of a parameter's type. */
  private PgType type() {
    PgType type = bareType();
    list(tokens::constant);
    return type;
  }

  private PgType bareType() {
    int start = tokens.peek().start();
    StringBuilder words = new StringBuilder(tokens.name());
    while (tokens.peek().isName()) {
      words.append(' ').append(tokens.name());
    }
    return typeNamed(words.toString(), start);
  }

  private static PgType typeNamed(String name, int start) {
    return Optional.ofNullable(TYPE_ALIASES.get(name))
        .or(
            () ->
                Stream.of(PgType.values())
                    .filter(type -> name.equals(type.typeName()) || name.equals(type.sqlName()))
                    .findAny())
        .orElseThrow(
            () ->
                SqlState.UNDEFINED_OBJECT
                    .error("There is no type %s.", Ascii.truncate(name, 60, "..."))
                    .at(start));
  }

  /** In parentheses, or none. */
  private <T> List<T> list(Supplier<T> item) {
    if (!tokens.skip("(")) {
      return List.of();
    }
    List<T> items = tokens.list(item);
    tokens.expect(")");
    return items;
  }

  private Statement query() {
    if (tokens.isAtEnd()) {
      throw tokens.unexpected();
    }
    return state.select(tokens.query(tokens.peek().start()));
  }

  /** SCROLL is accepted, since most who ask for it only read forwards. */
  private Statement declare() {
    String name = tokens.name();
    Set<String> options = new HashSet<>();
    while (CURSOR_OPTIONS.contains(tokens.peek().text())) {
      options.add(tokens.take().text());
    }
    tokens.expect("cursor");
    boolean hold = tokens.peek().is("with");
    if (tokens.skip("with", "without")) {
      tokens.expect("hold");
    }
    tokens.expect("for");
    Statement query = query();
    Statement.Describer types = requireNonNull(query.describer());
    return new Statement(
        Kind.COMMAND,
        query.parameters(),
        (given, columns) ->
            new Selects.Description(types.describe(given, false).parameters(), List.of()),
        parameters -> {
          if (!hold && !state.transaction.isOpen()) {
            throw SqlState.NO_ACTIVE_SQL_TRANSACTION.error(
                "A cursor needs a transaction. BEGIN one, or declare it WITH HOLD.");
          }
          Portal cursor =
              new Portal(
                  Prepared.bound(tokens.text(), query),
                  parameters,
                  List.of(options.contains("binary")),
                  hold ? Portal.Lifetime.SESSION_ONCE_COMMITTED : Portal.Lifetime.TRANSACTION);
          state.portals.put(name, cursor, cursor.bytes());
          try {
            cursor.start(state.caller());
            cursor.columns(state, true);
          } catch (RuntimeException e) {
            state.portals.remove(name);
            throw e;
          }
          return Result.done("DECLARE CURSOR");
        });
  }

  private Statement fetch(boolean move) {
    long count = count();
    tokens.skip("from", "in");
    String name = tokens.name();
    Statement.Runner fetch =
        parameters -> {
          Portal cursor = state.portals.get(name);
          if (cursor.prepared().statement().kind() != Kind.QUERY) {
            throw SqlState.INVALID_CURSOR_NAME.error("'%s' is no query's cursor.", name);
          }
          cursor.start(state.caller());
          return new Result("FETCH", cursor.rows(), cursor, count);
        };
    if (!move) {
      return new Statement(
          Kind.OTHER_ROWS,
          0,
          (types, columns) ->
              new Selects.Description(
                  types, requireNonNull(fetch.run(List.of()).rows()).awaitColumns(state)),
          fetch);
    }
    return new Statement(
        Kind.COMMAND,
        0,
        null,
        parameters -> {
          Portal cursor = requireNonNull(fetch.run(parameters).cursor());
          long moved = 0;
          try {
            while (moved < count && cursor.nextRow(state) != null) {
              moved++;
            }
          } catch (RuntimeException e) {
            cursor.fail();
            throw e;
          }
          return Result.done("MOVE " + moved);
        });
  }

  private long count() {
    if (Stream.of("prior", "first", "last", "absolute", "relative", "backward", "-")
        .anyMatch(tokens.peek()::is)) {
      throw SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE.error(
          "A cursor moves only forwards here. Use NEXT, FORWARD or ALL.");
    }
    tokens.skip("next", "forward");
    if (tokens.skip("all")) {
      return Long.MAX_VALUE;
    } else if (tokens.peek().kind() != Token.Kind.NUMBER) {
      return 1;
    }
    Long count = Longs.tryParse(tokens.peek().text());
    // FETCH 0 asks for the last row again.
    if (count == null || count == 0) {
      throw tokens.unexpected();
    }
    tokens.take();
    return count;
  }

  private static Set<String> words(String text) {
    return Set.of(text.split("\\s+"));
  }
}
