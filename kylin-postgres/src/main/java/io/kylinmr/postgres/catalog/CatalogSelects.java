package io.kylinmr.postgres.catalog;

import com.google.common.base.Suppliers;
import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Lists;
import io.kylinmr.postgres.catalog.QueryBinder.Relation;
import io.kylinmr.postgres.sql.Lexer;
import io.kylinmr.postgres.sql.Selects;
import io.kylinmr.postgres.sql.Session;
import io.kylinmr.postgres.sql.Token;
import io.kylinmr.postgres.type.PgColumn;
import io.kylinmr.postgres.type.PgException;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import io.kylinmr.service.query.QueryService;
import io.kylinmr.service.security.AccessPolicy;
import io.kylinmr.service.security.Role;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Answers the queries of system tables and system functions, and hands all other statements on. */
public final class CatalogSelects implements Selects {
  private static final int MAX_LENGTH = 200_000;
  private static final int MAX_COLUMNS = 1664;
  private static final int COLUMNS_KEPT = 100_000;
  private static final int COLUMNS_OF_SYSTEM = 2000;

  /** Names that the cubes' SQL lacks, by which a statement without a system table may be ours. */
  private static final Pattern SYSTEM_NAME =
      Pattern.compile(
          "(pg_(?!catalog)|has_|current_(?!date|time)|array|generate_s|quote_|to_reg|json_).*|.*_description"
              + "|reg(class|type|proc|role|namespace)|(session_)?user|version|format_type|set_config"
              + "|getdatabaseencoding|string_to_array|unnest|oid");

  @FunctionalInterface
  private interface Work<T> {
    T with(Relation query, Execution execution) throws IOException;
  }

  private final QueryService queries;
  private final Selects others;
  private final Semaphore cores;
  private final Ticker clock;
  private final AtomicLong freeBytes = new AtomicLong(Runtime.getRuntime().maxMemory() / 8);
  private final Supplier<Definitions> definitions = Suppliers.memoize(Definitions::new);
  private final Cache<SystemTables.Content, SystemTables> catalogs =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .expireAfterAccess(Duration.ofMinutes(10))
          .maximumWeight(COLUMNS_KEPT)
          .<SystemTables.Content, SystemTables>weigher(
              (content, tables) ->
                  COLUMNS_OF_SYSTEM
                      + content.tables().stream().mapToInt(it -> it.table().columns().size()).sum())
          .build();

  public CatalogSelects(QueryService queries, Selects others) {
    this(
        queries,
        others,
        new Semaphore(Math.max(1, Runtime.getRuntime().availableProcessors() / 2), true),
        Ticker.systemTicker());
  }

  CatalogSelects(QueryService queries, Selects others, Semaphore cores, Ticker clock) {
    this.queries = queries;
    this.others = others;
    this.cores = cores;
    this.clock = clock;
  }

  @Override
  public Description describe(Session session, String sql, List<PgType> parameters)
      throws IOException, InterruptedException {
    Optional<Description> own = describeOwn(session, sql, parameters);
    return own.isPresent() ? own.get() : others.describe(session, sql, parameters);
  }

  @Override
  public List<PgType> parameterTypes(Session session, String sql, List<PgType> parameters)
      throws IOException, InterruptedException {
    Optional<Description> own = describeOwn(session, sql, parameters);
    return own.isPresent()
        ? own.get().parameters()
        : others.parameterTypes(session, sql, parameters);
  }

  private Optional<Description> describeOwn(Session session, String sql, List<PgType> parameters)
      throws IOException, InterruptedException {
    List<PgType> types = new ArrayList<>(Lists.transform(parameters, Types::known));
    List<Expr> values = new ArrayList<>();
    for (PgType type : parameters) {
      int index = values.size();
      values.add(
          type == PgType.UNKNOWN
              // A text takes any name, and a client can send it.
              ? new Expr.Untyped(used -> types.set(index, Types.isText(used) ? PgType.TEXT : used))
              : new Expr.Constant(type, null));
    }
    return attempt(
        session,
        sql,
        execution -> values,
        () -> false,
        (query, execution) -> new Description(types, columnsOf(query)));
  }

  @Override
  public void run(Session session, String sql, List<Parameter> parameters, Sink sink)
      throws IOException, InterruptedException {
    Work<Boolean> answer =
        (query, execution) -> {
          List<@Nullable Object[]> rows = query.rows().get().all();
          execution.budget.endTurn();
          sink.columns(columnsOf(query));
          for (@Nullable Object[] row : rows) {
            List<@Nullable String> texts = new ArrayList<>();
            for (Object value : row) {
              PgType type = query.columns().get(texts.size()).type();
              texts.add(value == null ? null : execution.casts.text(value, type));
            }
            sink.row(texts);
          }
          return true;
        };
    Function<Execution, List<Expr>> values =
        execution -> parameters.stream().map(it -> valueOf(it, execution)).toList();
    if (attempt(session, sql, values, sink::isAbandoned, answer).isEmpty()) {
      others.run(session, sql, parameters, sink);
    }
  }

  private static Expr valueOf(Parameter parameter, Execution execution) {
    Object value = parameter.value();
    return new Expr.Constant(
        parameter.type(),
        value == null
            ? null
            : execution.casts.convert(value.toString(), PgType.UNKNOWN, parameter.type()));
  }

  private static List<PgColumn> columnsOf(Relation query) {
    if (query.columns().size() > MAX_COLUMNS) {
      throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
          "The catalog query has more than %s columns. Select fewer.", MAX_COLUMNS);
    }
    return FromBinder.renamed(query, new Syntax.Alias("", List.of())).columns();
  }

  /** Empty if the statement is for the others. */
  private <T> Optional<T> attempt(
      Session session,
      String sql,
      Function<Execution, List<Expr>> parameters,
      BooleanSupplier abandoned,
      Work<T> work)
      throws IOException, InterruptedException {
    Subject subject = subjectOf(sql);
    if (subject == Subject.DATA) {
      return Optional.empty();
    }
    AccessPolicy.requireRole(session.caller(), Role.QUERY, session.project());
    try (Budget budget = new Budget(freeBytes, cores, clock, abandoned)) {
      Execution execution = new Execution(definitions.get(), session, budget, this::tablesOf);
      Relation query;
      try {
        if (sql.length() > MAX_LENGTH) {
          throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
              "The catalog query has more than %s characters. Split it.", MAX_LENGTH);
        }
        budget.hold(100L * sql.length());
        query = QueryBinder.bind(execution, QueryParser.parse(sql), parameters.apply(execution));
      } catch (PgException e) {
        if (subject == Subject.CATALOG) {
          throw e;
        }
        return Optional.empty();
      }
      return Optional.of(work.with(query, execution));
    } catch (StackOverflowError e) {
      throw Budget.tooDeep();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (CancellationException e) {
      Thread.interrupted();
      throw new InterruptedException("The query was cancelled");
    }
  }

  /** What a statement's words say it is about. EITHER is the catalog's only if that can bind it. */
  private enum Subject {
    CATALOG,
    DATA,
    EITHER
  }

  private Subject subjectOf(String sql) {
    Lexer lexer = new Lexer(sql);
    boolean system = false;
    String before = "";
    for (Token token = lexer.next(); token.kind() != Token.Kind.END; token = lexer.next()) {
      boolean table =
          token.isName()
              && token.text().startsWith("pg_")
              && Set.of("from", "join", "pg_catalog").contains(before)
              && definitions.get().table(token.text()) != null;
      boolean cast = token.is("regclass") && before.equals(":");
      if (table || cast || (token.is(".") && before.equals("information_schema"))) {
        return Subject.CATALOG;
      }
      before = token.is(".") ? before : token.kind() == Token.Kind.STRING ? "" : token.text();
      system |=
          token.isName()
              && (SYSTEM_NAME.matcher(token.text()).matches()
                  || definitions.get().table(token.text()) != null);
    }
    return system ? Subject.EITHER : Subject.DATA;
  }

  private SystemTables tablesOf(Execution execution) {
    Session session = execution.session;
    // The store may be slow to answer.
    execution.budget.endTurn();
    try {
      SystemTables.Content content =
          new SystemTables.Content(
              session.caller().name(),
              session.project().toLowerCase(Locale.ROOT),
              queries.projects(session.caller()).stream()
                  .map(it -> it.toLowerCase(Locale.ROOT))
                  .toList(),
              queries.outline(session.caller(), session.project()));
      SystemTables tables = catalogs.getIfPresent(content);
      if (tables == null) {
        tables = new SystemTables(content, execution);
        catalogs.put(content, tables);
      }
      return tables;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
