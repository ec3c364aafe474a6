package io.kylinmr.query;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterators;
import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.ProjectView;
import io.kylinmr.catalog.Redactor;
import io.kylinmr.catalog.VisibleTables;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.definition.DeclaredCube;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.CubeRepository;
import io.kylinmr.cube.segment.Lease;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.QueryFailedException;
import io.kylinmr.query.api.QueryPart;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.plan.JoinGraphPart;
import io.kylinmr.query.plan.ModelFilters;
import io.kylinmr.query.plan.Planning;
import io.kylinmr.query.plan.QueryPlan;
import io.kylinmr.query.plan.Rewriter;
import io.kylinmr.query.runtime.CalciteValues;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.runtime.PlanCompiler;
import io.kylinmr.query.runtime.QueryBudget;
import io.kylinmr.query.runtime.Variables;
import io.kylinmr.query.scan.CubeInput;
import io.kylinmr.query.scan.CubeStore;
import io.kylinmr.query.scan.LostKeysException;
import io.kylinmr.query.sql.Algebra;
import io.kylinmr.query.sql.Parameters;
import io.kylinmr.query.sql.ProjectSchema;
import io.kylinmr.query.sql.SqlText;
import io.kylinmr.query.sql.SqlTypes;
import io.kylinmr.query.sql.Subqueries;
import io.kylinmr.spi.source.SourceQueries;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.linq4j.Enumerator;
import org.apache.calcite.linq4j.Linq4j;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlExplain;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParser;
import org.jspecify.annotations.Nullable;

/** Answers SQL. Safe for many threads; interrupting one cancels its query. */
public final class QueryEngine implements Closeable {
  private static final int SCHEMAS_KEPT = 200;

  private final Catalog catalog;
  private final CubeRepository cubes;
  private final PushDown pushDown;
  private final Settings settings;
  private final CubeStore store;
  private final Expressions expressions = new Expressions();
  private final PlanCompiler compiler = new PlanCompiler(expressions);
  private final ModelFilters filters = new ModelFilters();

  /** By the very tables that a caller sees, so that none gets another's. */
  private final Cache<List<Table>, ProjectSchema> schemas =
      CacheBuilder.newBuilder().maximumSize(SCHEMAS_KEPT).build();

  private record Statement(
      Algebra query, boolean explain, Redactor redactor, List<DeclaredCube> cubes) {}

  /** {@code files} gives the files of the segment with an id. */
  public QueryEngine(
      Catalog catalog,
      CubeRepository cubes,
      Function<String, SegmentFiles> files,
      CuboidReader storage,
      SourceQueries source,
      Settings settings) {
    this.catalog = catalog;
    this.cubes = cubes;
    pushDown = new PushDown(source);
    this.settings = settings;
    store = new CubeStore(files, storage, settings);
  }

  /** A source column as queries return it. */
  public static ResultColumn columnOf(Column column) {
    return ResultColumns.of(column.name(), new SqlTypes().of(column.type()), false);
  }

  /** The columns that a statement would return. */
  public List<ResultColumn> describe(QueryRequest request)
      throws IOException, InterruptedException {
    try {
      SqlParser.Config dialect = SqlText.dialect(request.dialect());
      SqlNode parsed = SqlText.parse(request.sql(), dialect);
      Statement statement =
          validate(
              request.parameters().isEmpty()
                  ? parsed
                  : Parameters.bind(parsed, request.parameters()),
              request,
              dialect,
              expressions);
      return statement.explain()
          ? Explanations.ofLines(List.of(), false).columns()
          : ResultColumns.of(statement.query().rowType(), column -> false);
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError | AssertionError e) {
      throw Failures.explain(e);
    }
  }

  /**
   * What a statement asks of tables, in parts that one cube each would answer. It reads no cube.
   */
  public List<QueryPart> parts(QueryRequest request) throws IOException, InterruptedException {
    try (QueryBudget budget = new QueryBudget(settings)) {
      Expressions now = expressions.at(Variables.at(System.currentTimeMillis()));
      SqlParser.Config dialect = SqlText.dialect(Map.of());
      Statement statement = validate(SqlText.parse(request.sql(), dialect), request, dialect, now);
      return JoinGraphPart.allOf(
          Subqueries.flatten(statement.query().rel()),
          new Planning(List.of(), filters, new CubeInput.Reading(store, now, budget, true)));
    } catch (RuntimeException | StackOverflowError | OutOfMemoryError | AssertionError e) {
      throw Failures.explain(e);
    }
  }

  /** Loads the planner and the compiler, by running a query that needs no cube. */
  public void warmUp() {
    String sql =
        "select a, count(*), sum(b) from (values ('x', 1.5), ('y', 2)) t(a, b) join (values ('x'), ('z')) u(c) on a = c where b > 0 group by a order by 3 desc limit 1";
    SqlParser.Config dialect = SqlText.dialect(Map.of());
    Algebra query =
        Algebra.of(SqlText.parse(sql, dialect), new ProjectSchema(List.of()), dialect, expressions);
    try (QueryBudget budget = new QueryBudget(settings)) {
      QueryPlan plan =
          Rewriter.plan(
              query.rel(),
              new Planning(
                  List.of(), filters, new CubeInput.Reading(store, expressions, budget, true)));
      run(plan, query.rowType(), new RowWindow(0, 1, 1), Variables.at(0), budget);
    }
  }

  /**
   * The whole answer, an {@link InvalidInputException} or a {@link QueryFailedException}: never
   * part of an answer.
   */
  public QueryResult execute(QueryRequest request) throws IOException, InterruptedException {
    try (Lease lease = cubes.lease();
        QueryBudget budget = new QueryBudget(settings)) {
      Variables variables = Variables.at(System.currentTimeMillis());
      Expressions now = expressions.at(variables);
      SqlParser.Config dialect = SqlText.dialect(request.dialect());
      Statement statement =
          validate(
              Parameters.bind(SqlText.parse(request.sql(), dialect), request.parameters()),
              request,
              dialect,
              now);
      RowWindow window = RowWindow.of(request, statement.query().rel(), settings);
      RelNode query = Subqueries.flatten(statement.query().rel());
      try {
        return fromCubes(
            query,
            offers(statement.cubes(), lease),
            new CubeInput.Reading(store, now, budget, request.pruning()),
            plan ->
                statement.explain()
                    ? Explanations.of(plan, statement.redactor())
                    : run(plan, statement.query().rowType(), window, variables, budget));
      } catch (UnanswerableException e) {
        if (!settings.get(QuerySettings.PUSH_DOWN)) {
          throw e;
        }
        return statement.explain()
            ? PushDown.explain(query, e)
            : pushDown.run(
                query, statement.query().rowType(), window, budget, statement.redactor());
      }
    } catch (RuntimeException
        | StackOverflowError
        | OutOfMemoryError
        | AssertionError
        | LinkageError e) {
      throw Failures.explain(e);
    }
  }

  /** Only reading a TOP_N shows what it has lost, so the query is then planned without it. */
  private QueryResult fromCubes(
      RelNode query,
      List<Planning.Offer> offers,
      CubeInput.Reading reading,
      Function<QueryPlan, QueryResult> answer) {
    try {
      return answer.apply(Rewriter.plan(query, new Planning(offers, filters, reading)));
    } catch (LostKeysException lost) {
      try {
        return fromCubes(query, offers, reading.without(lost.list()), answer);
      } catch (UnanswerableException noOtherWay) {
        throw lost;
      }
    }
  }

  private Statement validate(
      SqlNode parsed, QueryRequest request, SqlParser.Config dialect, Expressions constants)
      throws IOException {
    ProjectView project = catalog.view(request.project(), request.audience());
    VisibleTables visible = project.visible();
    return new Statement(
        Algebra.of(
            parsed instanceof SqlExplain explain ? explain.getExplicandum() : parsed,
            schemas.asMap().computeIfAbsent(visible.tables(), ProjectSchema::new),
            dialect,
            constants),
        parsed instanceof SqlExplain,
        visible.redactor(),
        project.cubes());
  }

  private List<Planning.Offer> offers(List<DeclaredCube> declared, Lease lease) throws IOException {
    List<Planning.Offer> offers = new ArrayList<>();
    for (DeclaredCube cube : declared) {
      Cube state = lease.get(cube.definition().name());
      store.keepOnly(cube.definition().name(), state.segments());
      offers.add(Planning.Offer.of(cube, state));
    }
    return offers;
  }

  private QueryResult run(
      QueryPlan plan,
      RelDataType rowType,
      RowWindow window,
      Variables variables,
      QueryBudget budget) {
    List<RelDataType> types = RelOptUtil.getFieldTypeList(plan.rel().getRowType());
    List<List<@Nullable String>> rows;
    try (Enumerator<?> results =
        compiler.run(plan.rel(), plan.inputs(), variables, budget).enumerator()) {
      rows =
          window.take(
              Iterators.transform(
                  Linq4j.enumeratorIterator(results),
                  row -> {
                    @Nullable String[] texts = new String[types.size()];
                    Arrays.setAll(
                        texts,
                        i ->
                            CalciteValues.toText(
                                types.size() == 1 ? row : ((Object[]) row)[i], types.get(i)));
                    budget.countRow(texts);
                    return Arrays.asList(texts);
                  }));
    }
    List<QueryResult.Scan> scans =
        plan.inputs().stream()
            .flatMap(
                input ->
                    input instanceof CubeInput cube ? Stream.of(cube.report()) : Stream.empty())
            .toList();
    boolean approximate = plan.isApproximate();
    return new QueryResult(
        ResultColumns.of(rowType, approximate ? plan.approximateColumns()::get : column -> false),
        rows,
        scans,
        approximate,
        false);
  }

  @Override
  public void close() {
    store.close();
  }
}
