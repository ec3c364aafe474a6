package io.kylinmr.query;

import com.google.common.base.Ticker;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.ProjectView;
import io.kylinmr.catalog.Redactor;
import io.kylinmr.catalog.VisibleTables;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.tail.Tails;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.Detail;
import io.kylinmr.query.api.InvalidQueryException;
import io.kylinmr.query.api.PostgresDialect;
import io.kylinmr.query.api.QueryFailedException;
import io.kylinmr.query.api.QueryPart;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.api.RowSink;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.plan.JoinGraphPart;
import io.kylinmr.query.plan.ModelFilters;
import io.kylinmr.query.plan.PlanContext;
import io.kylinmr.query.plan.QueryPlan;
import io.kylinmr.query.plan.QueryPlanner;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.runtime.PlanCompiler;
import io.kylinmr.query.runtime.QueryBudget;
import io.kylinmr.query.runtime.QueryBudgets;
import io.kylinmr.query.runtime.Variables;
import io.kylinmr.query.scan.CubeCache;
import io.kylinmr.query.scan.IncompleteMeasureException;
import io.kylinmr.query.sql.DetailQuery;
import io.kylinmr.query.sql.LogicalOptimizer;
import io.kylinmr.query.sql.LogicalPlan;
import io.kylinmr.query.sql.ParameterTypes;
import io.kylinmr.query.sql.Parameters;
import io.kylinmr.query.sql.ProjectSchema;
import io.kylinmr.query.sql.SqlText;
import io.kylinmr.query.sql.SqlTypes;
import io.kylinmr.spi.source.SourceQueries;
import java.io.Closeable;
import java.io.IOException;
import java.sql.JDBCType;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.sql.SqlExplain;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParser;
import org.jspecify.annotations.Nullable;

/** Answers SQL. Safe for many threads; interrupting one cancels its query. */
public final class QueryEngine implements Closeable {
  private static final int SCHEMAS_KEPT = 200;

  private final Catalog catalog;
  private final CubeRepository cubes;
  private final Tails tails;
  private final PushDown pushDown;
  private final Settings settings;
  private final CubeCache cache;
  private final PlanCache plans;
  private final QueryBudgets budgets;
  private final Expressions expressions = new Expressions();
  private final PlanCompiler compiler = new PlanCompiler(expressions);
  private final ModelFilters filters = new ModelFilters();

  /** Keyed by the tables that a caller may see, so that no caller gets another's schema. */
  private final Cache<List<Table>, ProjectSchema> schemas =
      CacheBuilder.newBuilder().maximumSize(SCHEMAS_KEPT).build();

  private record Statement(LogicalPlan query, boolean explain, VisibleTables visible) {
    Redactor redactor() {
      return visible.redactor();
    }

    RelNode optimized() {
      return LogicalOptimizer.optimize(query.rel(), visible);
    }
  }

  @FunctionalInterface
  private interface Work<T> {
    T within(QueryBudget budget) throws IOException, InterruptedException;
  }

  /** {@code files} gives the files of the segment with an id. */
  public QueryEngine(
      Catalog catalog,
      CubeRepository cubes,
      Function<String, SegmentFiles> files,
      CuboidReader storage,
      SourceQueries source,
      Settings settings) {
    this(catalog, cubes, Tails.none(), files, storage, source, settings, Ticker.systemTicker());
  }

  /** The same where cubes may have live tails. */
  public QueryEngine(
      Catalog catalog,
      CubeRepository cubes,
      Tails tails,
      Function<String, SegmentFiles> files,
      CuboidReader storage,
      SourceQueries source,
      Settings settings,
      Ticker clock) {
    this.tails = tails;
    budgets = new QueryBudgets(settings, clock);
    this.catalog = catalog;
    this.cubes = cubes;
    pushDown = new PushDown(source);
    this.settings = settings;
    plans = new PlanCache(settings, this::schemaOf);
    cache = new CubeCache(files, storage, settings, plans::forgetOtherStatesThan);
  }

  /** A source column as queries return it. */
  public static ResultColumn columnOf(Column column) {
    return ResultColumns.of(column.name(), new SqlTypes().of(column.type()), false);
  }

  /** The columns that a statement would return. It has {@code waited} for its turn. */
  public List<ResultColumn> describe(QueryRequest request, Duration waited)
      throws IOException, InterruptedException {
    return withBudget(
        waited,
        budget -> {
          List<@Nullable Object> values = request.parameters();
          Statement statement = validate(request, values.isEmpty() ? null : values, budget);
          return statement.explain()
              ? ResultColumns.explanation(List.of(), false).columns()
              : ResultColumns.of(statement.query().rowType(), column -> false);
        });
  }

  /** See {@link ParameterTypes#in}. The request has no values. */
  public Map<Integer, JDBCType> parameterTypes(QueryRequest request, Duration waited)
      throws IOException, InterruptedException {
    return withBudget(
        waited, budget -> ParameterTypes.in(validate(request, null, budget).query().rel()));
  }

  /**
   * What a statement asks of tables, in parts that one cube each would answer. It reads no cube.
   */
  public List<QueryPart> parts(QueryRequest request) throws IOException, InterruptedException {
    try {
      return parts(request, Map.of());
    } catch (InvalidQueryException mistake) {
      // It may come from a client of PostgreSQL's, which quotes names in lower case.
      try {
        return parts(request, new PostgresDialect(request.project(), "").toMap());
      } catch (InvalidQueryException another) {
        throw mistake;
      }
    }
  }

  private List<QueryPart> parts(QueryRequest request, Map<String, String> given)
      throws IOException, InterruptedException {
    return withBudget(
        Duration.ZERO,
        budget -> {
          // The parts outlive the budget, so their expressions are not bound to it.
          Expressions now = expressions.at(Variables.at(System.currentTimeMillis()));
          RelNode query = validate(request.sql(), given, null, viewOf(request), now).optimized();
          return JoinGraphPart.allOf(query, context(List.of(), now, budget, true));
        });
  }

  /** See {@link UnanswerableException#nearestCubes}. None if the cubes can answer. */
  public List<String> nearestCubes(QueryRequest request) throws IOException, InterruptedException {
    ProjectView project = viewOf(request);
    try (Lease lease = cubes.lease()) {
      withBudget(
          Duration.ZERO, budget -> plan(request.sql(), project, project.cubes(), lease, budget));
      return List.of();
    } catch (UnanswerableException refusal) {
      return refusal.nearestCubes();
    }
  }

  /** The query for the rows behind {@code row}, which is one of this query's answer. */
  public Detail detail(QueryRequest request, List<@Nullable String> row, Duration waited)
      throws IOException, InterruptedException {
    ProjectView project = viewOf(request);
    try (Lease lease = cubes.lease()) {
      return withBudget(
          waited,
          budget -> {
            validate(request.sql(), Map.of(), List.of(), project, expressions.within(budget));
            return new DetailColumns(
                    new DetailQuery(request.sql(), row, schemaOf(project)),
                    project.cubes(),
                    (sql, some) -> plan(sql, project, some, lease, budget))
                .choose(settings.get(QuerySettings.PUSH_DOWN));
          });
    }
  }

  private QueryPlan plan(
      String sql, ProjectView project, List<DeclaredCube> some, Lease lease, QueryBudget budget) {
    Expressions now = expressions.at(Variables.at(System.currentTimeMillis())).within(budget);
    return QueryPlanner.plan(
        validate(sql, Map.of(), List.of(), project, now).optimized(),
        context(candidates(some, lease), now, budget, true));
  }

  /** Loads the planner and the compiler, by running a query that needs no cube. */
  public void warmUp() {
    String sql =
        "select a, count(*), sum(b) from (values ('x', 1.5), ('y', 2)) t(a, b) join (values ('x'), ('z')) u(c) on a = c where b > 0 group by a order by 3 desc limit 1";
    SqlParser.Config dialect = SqlText.dialect(Map.of());
    LogicalPlan query =
        LogicalPlan.of(
            SqlText.parse(sql, dialect), new ProjectSchema(List.of()), dialect, expressions);
    try (QueryBudget budget = new QueryBudget(settings)) {
      QueryPlan plan =
          QueryPlanner.plan(query.rel(), context(List.of(), expressions, budget, true));
      new QueryExecution(plan, cache, budget)
          .run(compiler, Variables.at(0), query.rowType(), new ResultPage(0, 1, 1));
    }
  }

  /**
   * The whole answer, an {@link InvalidInputException} or a {@link QueryFailedException}: never
   * part of an answer.
   */
  public QueryResult execute(QueryRequest request) throws IOException, InterruptedException {
    return execute(request, Duration.ZERO, null);
  }

  /**
   * The same, but a large answer goes to the sink as it is made, and the result then has no rows.
   *
   * @param waited how much of the query's time has gone already
   */
  public QueryResult execute(QueryRequest request, Duration waited, @Nullable RowSink sink)
      throws IOException, InterruptedException {
    try (Lease lease = cubes.lease()) {
      return withBudget(waited, budget -> answer(request, lease, budget, sink));
    }
  }

  private QueryResult answer(
      QueryRequest request, Lease lease, QueryBudget budget, @Nullable RowSink sink)
      throws IOException, InterruptedException {
    Instant start = Instant.now();
    Variables variables = Variables.at(start.toEpochMilli());
    Expressions now = expressions.at(variables).within(budget);
    SqlParser.Config dialect = SqlText.dialect(request.dialect());
    ProjectView project = viewOf(request);
    PlanContext context =
        context(candidates(project.cubes(), lease), now, budget, request.pruning());
    Supplier<Statement> validated =
        () -> validate(request.sql(), request.dialect(), request.parameters(), project, now);
    PlanCache.Runner runner =
        (valid, plan) -> {
          tellTables(valid, sink);
          return new QueryExecution(plan, cache, budget)
              .run(
                  compiler,
                  variables,
                  valid.rowType(),
                  ResultPage.of(request, valid.rel(), settings, sink).forPlan(plan))
              .from(valid.tables());
        };
    try {
      try {
        LocalDate today = LocalDate.ofInstant(start, ZoneOffset.UTC);
        Optional<QueryResult> answer =
            plans.answer(request, dialect, today, project, context, runner);
        if (answer.isPresent()) {
          return answer.get();
        }
      } catch (RuntimeException e) {
        // A plan for these very constants may never meet that value, or leave the query to Hive.
        if (!Failures.isOnValue(e) || (sink != null && sink.hasBegun())) {
          throw e;
        }
      }
      return withOwnPlan(request, validated.get(), context, runner, sink);
    } catch (RuntimeException e) {
      throw new HiddenInputs(project.visible())
          .withheldFrom(e, () -> validated.get().query().rel());
    }
  }

  private QueryResult withOwnPlan(
      QueryRequest request,
      Statement statement,
      PlanContext context,
      PlanCache.Runner runner,
      @Nullable RowSink sink)
      throws IOException, InterruptedException {
    RelNode query = statement.optimized();
    try {
      return fromCubes(
          query,
          context,
          sink,
          plan ->
              statement.explain()
                  ? ResultColumns.explanation(plan.explain(statement.redactor()), false)
                  : runner.run(statement.query(), plan));
    } catch (UnanswerableException e) {
      if (!settings.get(QuerySettings.PUSH_DOWN)
          || !PushDown.canRun(query)
          || (sink != null && sink.hasBegun())) {
        throw e;
      }
      tellTables(statement.query(), sink);
      return statement.explain()
          ? PushDown.explain(query, e, statement.redactor())
          : pushDown
              .run(
                  query,
                  statement.query().rowType(),
                  ResultPage.of(request, statement.query().rel(), settings, sink),
                  context.budget(),
                  statement.redactor())
              .from(statement.query().tables());
    }
  }

  private static void tellTables(LogicalPlan query, @Nullable RowSink sink) {
    if (sink != null) {
      sink.tables(query.tables());
    }
  }

  private <T> T withBudget(Duration waited, Work<T> work) throws IOException, InterruptedException {
    try (QueryBudget budget = budgets.open(waited)) {
      try {
        return explained(work, budget);
      } catch (IOException | InterruptedException | RuntimeException e) {
        // A refusal interrupts the query, which surfaces as any exception.
        budget.checkNotRefused();
        throw e;
      }
    }
  }

  private static <T> T explained(Work<T> work, QueryBudget budget)
      throws IOException, InterruptedException {
    try {
      budget.check();
      return work.within(budget);
    } catch (RuntimeException
        | StackOverflowError
        | OutOfMemoryError
        | AssertionError
        | LinkageError e) {
      throw Failures.explain(e);
    }
  }

  private PlanContext context(
      List<PlanContext.Candidate> candidates,
      Expressions now,
      QueryBudget budget,
      boolean pruning) {
    return new PlanContext(
        candidates, filters, cache, now, budget, pruning, UnaryOperator.identity(), Set.of());
  }

  /** A measure may turn out to be incomplete. The query is then planned again without it. */
  private static QueryResult fromCubes(
      RelNode query,
      PlanContext context,
      @Nullable RowSink sink,
      Function<QueryPlan, QueryResult> answer) {
    try {
      return answer.apply(QueryPlanner.plan(query, context));
    } catch (IncompleteMeasureException lost) {
      if ((sink != null && sink.hasBegun()) || context.failedMeasures().contains(lost.measure())) {
        throw lost;
      }
      try {
        return fromCubes(query, context.without(lost.measure()), sink, answer);
      } catch (UnanswerableException noOtherWay) {
        throw lost;
      }
    }
  }

  private Statement validate(
      QueryRequest request, @Nullable List<@Nullable Object> values, QueryBudget budget)
      throws IOException {
    return validate(
        request.sql(), request.dialect(), values, viewOf(request), expressions.within(budget));
  }

  /** If {@code values} is null, the parameters stay open. */
  private Statement validate(
      String sql,
      Map<String, String> options,
      @Nullable List<@Nullable Object> values,
      ProjectView project,
      Expressions constants) {
    SqlParser.Config dialect = SqlText.dialect(options);
    SqlNode written = SqlText.parse(sql, dialect);
    SqlNode parsed = values == null ? written : Parameters.bind(written, values);
    return new Statement(
        LogicalPlan.of(
            parsed instanceof SqlExplain explain ? explain.getExplicandum() : parsed,
            schemaOf(project),
            dialect,
            constants),
        parsed instanceof SqlExplain,
        project.visible());
  }

  private ProjectView viewOf(QueryRequest request) throws IOException {
    return catalog.view(request.project(), request.audience());
  }

  private ProjectSchema schemaOf(ProjectView project) {
    return schemas.asMap().computeIfAbsent(project.visible().queried(), ProjectSchema::new);
  }

  /** How many queries have used an earlier one's plan. */
  public long plansReused() {
    return plans.hits();
  }

  private List<PlanContext.Candidate> candidates(List<DeclaredCube> declared, Lease lease) {
    return declared.stream()
        .map(cube -> new PlanContext.Candidate(cube, lease, tails, cache))
        .toList();
  }

  long planShapes() {
    return plans.shapes();
  }

  @Override
  public void close() {
    budgets.close();
    cache.close();
  }
}
