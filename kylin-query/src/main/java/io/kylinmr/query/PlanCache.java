package io.kylinmr.query;

import static java.util.Objects.requireNonNullElse;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Sets;
import io.kylinmr.catalog.Audience;
import io.kylinmr.catalog.ProjectView;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QuerySettings;
import io.kylinmr.query.plan.PlanContext;
import io.kylinmr.query.plan.QueryPlan;
import io.kylinmr.query.plan.QueryPlanner;
import io.kylinmr.query.plan.ReusablePlan;
import io.kylinmr.query.scan.CubeSegments;
import io.kylinmr.query.sql.LogicalOptimizer;
import io.kylinmr.query.sql.LogicalPlan;
import io.kylinmr.query.sql.Parameters;
import io.kylinmr.query.sql.Placeholders;
import io.kylinmr.query.sql.ProjectSchema;
import io.kylinmr.query.sql.SqlShape;
import io.kylinmr.query.sql.SqlText;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParser;
import org.jspecify.annotations.Nullable;

/**
 * Plans by the shape of their SQL, so that a statement which differs from an earlier one only in
 * the constants of its conditions is not parsed, validated or matched again. What goes wrong in
 * planning is left to the usual path, which has the statement as its user wrote it.
 */
final class PlanCache {
  private static final int PLANS_PER_SHAPE = 16;
  private static final int BYTES_PER_PLAN = 60_000;
  private static final int BYTES_PER_CHARACTER = 200;

  /** Runs a plan. */
  interface Runner {
    QueryResult run(LogicalPlan query, QueryPlan plan);
  }

  /** It has the day, since planning may work out CURRENT_DATE. */
  private record Key(
      String project,
      Audience audience,
      Map<String, String> dialect,
      LocalDate day,
      String text,
      List<String> kinds) {}

  /**
   * One plan of a shape.
   *
   * @param project what its caller could see, and the cubes' definitions
   * @param free the numbers of those of {@code values} that may be others
   * @param kept the numbers of those whose placeholders the plan could not take
   */
  private record Entry(
      ProjectView project,
      List<@Nullable Object> values,
      Set<Integer> free,
      Set<Integer> kept,
      LogicalPlan query,
      ReusablePlan plan) {
    boolean fits(List<@Nullable Object> others) {
      return IntStream.range(0, values.size())
          .allMatch(
              number ->
                  free.contains(number) || Objects.equals(values.get(number), others.get(number)));
    }
  }

  private record Planned(Entry entry, QueryPlan plan) {}

  private final Cache<Key, List<Entry>> entries;
  private final Function<ProjectView, ProjectSchema> schemas;
  private final boolean enabled;
  private final LongAdder hits = new LongAdder();

  PlanCache(Settings settings, Function<ProjectView, ProjectSchema> schemas) {
    long bytes = (long) settings.get(QuerySettings.PLAN_CACHE_MB) << 20;
    this.schemas = schemas;
    enabled = bytes > 0;
    entries =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(bytes)
            // A plan holds on to its cubes' states, also once they have been dropped.
            .expireAfterAccess(Duration.ofHours(1))
            .<Key, List<Entry>>weigher(
                (key, plans) ->
                    plans.size() * (BYTES_PER_PLAN + BYTES_PER_CHARACTER * key.text().length()))
            .build();
  }

  /** How many queries have used an earlier one's plan. */
  long hits() {
    return hits.sum();
  }

  long shapes() {
    return entries.size();
  }

  /** A shape that is not asked again would keep a cube's old state, which the weights leave out. */
  void forgetOtherStatesThan(CubeSegments state) {
    entries
        .asMap()
        .values()
        .removeIf(plans -> plans.stream().anyMatch(old -> old.plan().hasOtherStateThan(state)));
  }

  /** Empty if the statement is to take the usual path. Nothing has then been sent. */
  Optional<QueryResult> answer(
      QueryRequest request,
      SqlParser.Config dialect,
      LocalDate today,
      ProjectView project,
      PlanContext context,
      Runner runner) {
    SqlShape shape =
        enabled && request.pruning()
            ? SqlShape.of(request.sql(), request.parameters(), dialect).orElse(null)
            : null;
    if (shape == null) {
      return Optional.empty();
    }
    Key key =
        new Key(
            request.project(),
            request.audience(),
            request.dialect(),
            today,
            shape.text(),
            shape.kinds());
    List<Entry> current = new ArrayList<>();
    Planned known =
        attempt(
            context,
            () -> {
              for (Entry entry : requireNonNullElse(entries.getIfPresent(key), List.<Entry>of())) {
                if (entry.project().equals(project) && entry.plan().isCurrent(context)) {
                  current.add(entry);
                }
              }
              return reuse(current, shape, context);
            });
    Planned planned =
        known != null
            ? known
            : plan(
                shape,
                current.isEmpty() ? Set.of() : current.get(0).kept(),
                dialect,
                project,
                context);
    if (planned == null) {
      return Optional.empty();
    }
    QueryResult result = runner.run(planned.entry().query(), planned.plan());
    if (known != null) {
      hits.increment();
    } else {
      // Only now, since the first run compiles the plan within its own query's budget.
      current.add(0, planned.entry());
      entries.put(key, List.copyOf(current.subList(0, Math.min(PLANS_PER_SHAPE, current.size()))));
    }
    return Optional.of(result);
  }

  private static @Nullable Planned reuse(List<Entry> current, SqlShape shape, PlanContext context) {
    for (Entry entry : current) {
      Optional<QueryPlan> plan =
          entry.fits(shape.values())
              ? entry.plan().bind(binding(context, entry.query(), shape))
              : Optional.empty();
      if (plan.isPresent()) {
        return new Planned(entry, plan.get());
      }
    }
    return null;
  }

  /**
   * Null if the statement has no plan. {@code kept} are the numbers of the values that get no
   * placeholders.
   */
  private @Nullable Planned plan(
      SqlShape shape,
      Set<Integer> kept,
      SqlParser.Config dialect,
      ProjectView project,
      PlanContext context) {
    record Validated(LogicalPlan query, Set<Integer> free) {}
    Validated valid =
        attempt(
            context,
            () -> {
              SqlNode parsed = SqlText.parse(shape.text(), dialect);
              Placeholders placeholders = Placeholders.of(parsed, shape.values(), kept);
              LogicalPlan query =
                  LogicalPlan.of(
                      Parameters.bind(parsed, shape.values()),
                      schemas.apply(project),
                      dialect,
                      context.expressions(),
                      placeholders);
              return new Validated(query, placeholders.made());
            });
    if (valid == null) {
      return null;
    }
    QueryPlanner.Prepared prepared =
        attempt(
            context,
            () ->
                QueryPlanner.prepare(
                    LogicalOptimizer.optimize(valid.query().rel(), project.visible()),
                    binding(context, valid.query(), shape)));
    Set<Integer> unbound = prepared == null ? valid.free() : prepared.reusable().unbound();
    if (!unbound.isEmpty()) {
      return plan(shape, Set.copyOf(Sets.union(kept, unbound)), dialect, project, context);
    }
    return prepared == null
        ? null
        : new Planned(
            new Entry(
                project, shape.values(), valid.free(), kept, valid.query(), prepared.reusable()),
            prepared.plan());
  }

  private static PlanContext binding(PlanContext context, LogicalPlan query, SqlShape shape) {
    return context.binding(query.rel().getCluster().getRexBuilder(), shape.values());
  }

  /** Null if it fails. */
  private static <T> @Nullable T attempt(PlanContext context, Supplier<@Nullable T> work) {
    try {
      return work.get();
    } catch (RuntimeException | AssertionError e) {
      context.budget().check();
      return null;
    }
  }
}
