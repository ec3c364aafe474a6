package io.kylinmr.query.plan;

import com.google.common.collect.Iterables;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.plan.JoinGraph.Leaf;
import io.kylinmr.query.plan.JoinQuery.Output;
import io.kylinmr.query.runtime.InputRel;
import io.kylinmr.query.scan.PlanInput;
import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Replaces every table of one query with an input from a cube or a snapshot. */
public final class QueryPlanner {
  /** Gives some columns of those of a source's rows that pass its own conditions. */
  private interface SourceReader {
    Joined read(JoinSource source, List<RexNode> conditions, List<Integer> used);
  }

  private final PlanContext context;
  private final RelOptCluster cluster;
  private final Rex rex;
  private final List<PlanInput> inputs = new ArrayList<>();
  private final SizeEstimates sizes = new SizeEstimates(inputs);
  private final List<ReusablePlan.Step> steps = new ArrayList<>();

  private QueryPlanner(PlanContext context, RelOptCluster cluster) {
    this.context = context;
    this.cluster = cluster;
    rex = new Rex(cluster.getRexBuilder());
  }

  /** Throws an {@link UnanswerableException} that says what each cube lacks. */
  public static QueryPlan plan(RelNode query, PlanContext context) {
    QueryPlanner planner = new QueryPlanner(context, query.getCluster());
    return new QueryPlan(planner.rewrite(query, TopNLimit.NONE), planner.inputs);
  }

  /** A plan for the context's values, and its form for others. */
  public record Prepared(QueryPlan plan, ReusablePlan reusable) {}

  public static Prepared prepare(RelNode query, PlanContext context) {
    QueryPlanner planner = new QueryPlanner(context, query.getCluster());
    QueryPlan plan = new QueryPlan(planner.rewrite(query, TopNLimit.NONE), planner.inputs);
    return new Prepared(plan, new ReusablePlan(plan, planner.steps, context));
  }

  private RelNode rewrite(RelNode node, TopNLimit top) {
    context.budget().check();
    if (node instanceof Sort sort
        && sort.fetch instanceof RexLiteral fetch
        && RexLiteral.intValue(fetch) == 0) {
      return rewrite(noRows(node), TopNLimit.NONE);

    } else if (node instanceof Project project && top.count() > 0) {
      return Rels.projectUnnamed(rewrite(project.getInput(), top), project.getProjects());
    } else if (node instanceof Project project && !JoinGraph.takes(project)) {
      WindowInputs split = new WindowInputs(rex);
      List<RexNode> values = split.apply(project.getProjects());
      return Rels.projectUnnamed(
          rewrite(Rels.projectUnnamed(project.getInput(), split.inputs()), TopNLimit.NONE), values);
    } else if (node instanceof Aggregate || JoinGraph.takes(node)) {
      JoinQuery part = JoinQuery.of(node, top);
      if (!part.graph().isContradictory(context.expressions())) {
        return plan(part);
      }
      // An aggregate of no rows may still have a row.
      RelNode empty =
          node instanceof Aggregate
              ? Rels.over(node, List.of(noRows(node.getInput(0))))
              : noRows(node);
      return rewrite(empty, TopNLimit.NONE);
    } else if (node instanceof Values values) {
      RelDataType row = rex.types().row(RelOptUtil.getFieldTypeList(values.getRowType()));
      return LogicalValues.create(node.getCluster(), row, values.getTuples());
    } else if (node instanceof Join join) {
      return inPlace(join);
    } else if (node instanceof Filter filter && !filter.containsOver()) {
      return belowRandom(filter);
    } else if (passesThrough(node)) {
      TopNLimit taken = node instanceof Sort sort ? TopNLimit.of(sort) : TopNLimit.NONE;
      return node.copy(
          node.getTraitSet(), Refusal.afterAll(node.getInputs(), input -> rewrite(input, taken)));
    }
    throw unsupported(node);
  }

  /** Whether a node that is in no join graph stays as it is, over its rewritten inputs. */
  static boolean passesThrough(RelNode node) {
    return node instanceof Sort
        || node instanceof SetOp
        || node instanceof Filter
        || node instanceof Join;
  }

  static UnanswerableException unsupported(RelNode node) {
    return new UnanswerableException(
        "The query needs the operator %s, which cubes do not offer."
            .formatted(node.getRelTypeName().replace("Logical", "")));
  }

  private static RelNode noRows(RelNode like) {
    return LogicalValues.createEmpty(like.getCluster(), like.getRowType());
  }

  private RelNode plan(JoinQuery part) {
    CubeChoice choice = new CubeChoice(part);
    CubeChoice.Outcome outcome = choice.choose(context);
    CubeAnswer best = outcome.best();
    Supplier<RelNode> whole =
        () -> {
          steps.add(
              new ReusablePlan.Step(choice, best == null ? null : best.match(), inputs.size()));
          return best == null ? withoutCube(part, outcome.mismatches()) : fromCube(part, best);
        };
    PartialAggregates partial = PartialAggregates.of(part, context::isFact).orElse(null);
    if (partial == null) {
      return whole.get();
    }
    Supplier<RelNode> inTwoSteps = () -> inTwoSteps(part, partial, outcome.mismatches());
    return best == null ? either(inTwoSteps, whole) : either(whole, inTwoSteps);
  }

  /** If both are refused, it is for the first one's reason. */
  private RelNode either(Supplier<RelNode> first, Supplier<RelNode> second) {
    int inputCount = inputs.size();
    int stepCount = steps.size();
    try {
      return first.get();
    } catch (UnanswerableException refusal) {
      inputs.subList(inputCount, inputs.size()).clear();
      steps.subList(stepCount, steps.size()).clear();
      try {
        return second.get();
      } catch (UnanswerableException again) {
        throw refusal;
      }
    }
  }

  private RelNode inTwoSteps(
      JoinQuery part, PartialAggregates partial, Map<String, CubeMismatch> mismatches) {
    JoinGraph graph = part.graph();
    SourceReader others = readerOf(part, mismatches);
    List<Leaf> leaves =
        graph.leaves().stream().filter(leaf -> !leaf.equals(partial.leaf())).toList();
    List<JoinSource> sources =
        JoinSource.allOf(graph, leaves, graph.conditions(), context.models());
    sources.add(new JoinSource(partial.leaf()));
    return finish(
        graph,
        null,
        sources,
        graph.conditions(),
        partial.output(),
        (source, conditions, used) ->
            source.first().equals(partial.leaf())
                ? partial.grouped(conditions, used, node -> rewrite(node, TopNLimit.NONE))
                : others.read(source, conditions, used));
  }

  /** Where some cubes have come close, what they lack says more than any later refusal. */
  private static <T> T blaming(Map<String, CubeMismatch> mismatches, Supplier<T> work) {
    try {
      return work.get();
    } catch (UnanswerableException e) {
      throw mismatches.isEmpty() ? e : new Refusal(List.of(mismatches));
    }
  }

  private RelNode fromCube(JoinQuery part, CubeAnswer answer) {
    // Checked after the choice: a cube that covers less time is no better just for having no
    // hole.
    if (answer.coverage().refusal() != null) {
      throw new UnanswerableException(
          "No cube can answer this exactly: %s %s."
              .formatted(answer.cube(), answer.coverage().refusal()));
    }
    CubeMatcher.Match match = answer.match();
    Joined start =
        new Joined(add(answer.input(context), match.scan().types()), match.fieldColumns());
    return finish(
        part.graph(),
        start,
        JoinSource.allOf(part.graph(), match.star().others(), match.conditions(), context.models()),
        match.conditions(),
        match.output(),
        readerOf(part, Map.of()));
  }

  /** Joins the leaves one by one: subqueries, lookup tables, and the single rows of cubes. */
  private RelNode withoutCube(JoinQuery part, Map<String, CubeMismatch> mismatches) {
    JoinGraph graph = part.graph();
    Output output = blaming(mismatches, () -> part.fromRows(graph.outputs()));
    SourceReader reader = readerOf(part, mismatches);
    Leaf only = graph.leaves().get(0);
    if (graph.leaves().size() > 1 || only.table().isEmpty()) {
      List<JoinSource> sources =
          JoinSource.allOf(graph, graph.leaves(), graph.conditions(), context.models());
      return finish(graph, null, sources, graph.conditions(), output, reader);
    }
    List<Integer> used = only.usedBy(Iterables.concat(output.values(), graph.conditions()));
    List<Integer> read = used.isEmpty() ? List.of(only.offset()) : used;
    Table table = only.table().orElseThrow();
    List<Column> columns =
        read.stream().map(index -> table.columns().get(index - only.offset())).toList();
    List<RelDataType> types = read.stream().map(index -> only.ref(index).getType()).toList();
    PlanInput snapshot = blaming(mismatches, () -> context.newestSnapshot(table, columns, types));
    return finish(
        graph,
        new Joined(add(snapshot, types), read),
        List.of(),
        graph.conditions(),
        output,
        reader);
  }

  private RelNode add(PlanInput input, List<RelDataType> types) {
    inputs.add(input);
    return new InputRel(cluster, inputs.size() - 1, types);
  }

  /**
   * Joins the remaining leaves to {@code start}, filters the rows, and builds the output on them.
   */
  private RelNode finish(
      JoinGraph graph,
      @Nullable Joined start,
      List<JoinSource> sources,
      List<RexNode> allConditions,
      Output output,
      SourceReader reader) {
    // A table's own conditions go down with it, where a cube may need them, or use them to skip.
    Function<JoinSource, List<RexNode>> own =
        source ->
            Objects.requireNonNullElse(source.first().on(), allConditions).stream()
                .filter(source::owns)
                .filter(condition -> source.first().on() != null || !graph.holdsBack(condition))
                .toList();
    List<RexNode> conditions = new ArrayList<>(allConditions);
    List<RexNode> shared = new ArrayList<>(output.values());
    for (JoinSource source : sources) {
      conditions.removeAll(source.first().on() == null ? own.apply(source) : List.of());
      shared.addAll(source.sharedOn());
    }
    shared.addAll(conditions);
    JoinOrder order = new JoinOrder(sizes, conditions, graph::holdsBack);
    if (start != null) {
      order.addInner(start);
    }
    List<JoinSource> innerFirst = new ArrayList<>(sources);
    innerFirst.sort(
        Comparator.comparing((JoinSource source) -> source.first().on() != null)
            .thenComparing(source -> source.first().offset()));
    Iterator<Joined> rows =
        Refusal.afterAll(innerFirst, one -> reader.read(one, own.apply(one), one.usedBy(shared)))
            .iterator();
    for (JoinSource source : innerFirst) {
      if (source.first().on() == null) {
        order.addInner(rows.next());
      } else {
        order.addOuter(rows.next(), source.sharedOn());
      }
    }
    Joined all = order.joinAll();
    return output.finish().apply(Rels.projectUnnamed(all.rel(), all.resolve(output.values())));
  }

  private SourceReader readerOf(JoinQuery whole, Map<String, CubeMismatch> mismatches) {
    return (source, conditions, used) -> {
      Leaf leaf = source.first();
      if (!JoinGraph.takes(leaf.rel())) {
        return new Joined(rewrite(leaf.rel(), TopNLimit.NONE), leaf.columns().asList());
      }
      List<RexNode> values =
          used.isEmpty() ? List.of(rex.literal(true)) : used.stream().map(source::ref).toList();
      RelNode rows =
          leaf.table().isEmpty()
              ? rewrite(leaf.select(leaf.rel(), conditions, values), TopNLimit.NONE)
              : blaming(
                  leaf.on() == null ? mismatches : Map.of(),
                  () -> plan(whole.rowsOf(source, conditions, values)));
      return new Joined(rows, used.isEmpty() ? List.of(-1) : used);
    };
  }

  /** A full join, or one on RAND(), stays where it is. Only its sides may change places. */
  private RelNode inPlace(Join join) {
    int width = join.getLeft().getRowType().getFieldCount();
    List<Integer> columns = ImmutableBitSet.range(join.getRowType().getFieldCount()).asList();
    List<RelNode> sides = Refusal.afterAll(join.getInputs(), side -> rewrite(side, TopNLimit.NONE));
    Joined both =
        JoinOrder.smallerOnTheRight(
            sizes,
            new Joined(sides.get(0), columns.subList(0, width)),
            new Joined(sides.get(1), columns.subList(width, columns.size())),
            join.getJoinType(),
            rex.conjuncts(rex.expandSearch(join.getCondition())));
    return Rels.projectUnnamed(both.rel(), both.resolve(Rels.columns(join)));
  }

  /** Lets the conditions beside a RAND() into the join graph, where they may be its keys. */
  private RelNode belowRandom(Filter filter) {
    List<RexNode> random = rex.conjuncts(filter.getCondition());
    List<RexNode> others = random.stream().filter(RexUtil::isDeterministic).toList();
    random.removeAll(others);
    return Rels.filter(rewrite(Rels.filter(filter.getInput(), others), TopNLimit.NONE), random);
  }
}
