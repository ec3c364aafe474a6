package io.kylinmr.query.plan;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.query.api.QueryPart;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.filter.Computations;
import io.kylinmr.query.plan.JoinGraph.Leaf;
import io.kylinmr.query.scan.CubeScan;
import io.kylinmr.query.sql.Rels;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexNode;

/** A join graph and its aggregate, which the advisor tries on cubes that are not built. */
public final class JoinGraphPart implements QueryPart {
  private final JoinQuery query;
  private final JoinGraph graph;
  private final PlanContext context;
  private final List<Leaf> tables;

  private JoinGraphPart(JoinQuery query, PlanContext context) {
    this.query = query;
    this.context = context;
    graph = query.graph();
    tables = graph.leaves().stream().filter(leaf -> leaf.table().isPresent()).toList();
  }

  /** The join graphs with tables that {@link QueryPlanner} would plan. */
  public static List<QueryPart> allOf(RelNode node, PlanContext context) {
    if (node instanceof Aggregate || JoinGraph.takes(node)) {
      JoinGraphPart own = new JoinGraphPart(JoinQuery.of(node, TopNLimit.NONE), context);
      if (own.graph.isContradictory(context.expressions())) {
        return List.of();
      }
      List<QueryPart> parts = new ArrayList<>(own.tables.isEmpty() ? List.of() : List.of(own));
      own.graph.leaves().stream()
          .filter(leaf -> leaf.table().isEmpty())
          .forEach(subquery -> parts.addAll(allOf(subquery.rel(), context)));
      return parts;
    } else if (node instanceof Project project) {
      WindowInputs split = new WindowInputs(Rex.of(node));
      split.apply(project.getProjects());
      return allOf(Rels.projectUnnamed(project.getInput(), split.inputs()), context);
    } else if (node instanceof Values || QueryPlanner.passesThrough(node)) {
      return node.getInputs().stream().flatMap(input -> allOf(input, context).stream()).toList();
    }
    throw QueryPlanner.unsupported(node);
  }

  @Override
  public List<Use> uses() {
    return tables.stream()
        .map(leaf -> new Use(leaf.table().orElseThrow(), leaf.on() != null))
        .toList();
  }

  @Override
  public List<Equality> equalities() {
    List<Equality> found = new ArrayList<>();
    for (RexNode condition : Iterables.concat(graph.conditions(), JoinGraph.onConditions(tables))) {
      List<Integer> sides = StarJoin.equated(condition).stream().sorted().toList();
      List<Integer> uses =
          sides.stream()
              .map(side -> Iterables.indexOf(tables, leaf -> leaf.columns().get(side)))
              .filter(use -> use >= 0)
              .distinct()
              .toList();
      if (uses.size() == 2) {
        String left = nameOf(uses.get(0), sides.get(0));
        String right = nameOf(uses.get(1), sides.get(1));
        found.add(new Equality(uses.get(0), left, uses.get(1), right));
      }
    }
    return found;
  }

  private String nameOf(int use, int index) {
    Leaf leaf = tables.get(use);
    return leaf.table().orElseThrow().columns().get(index - leaf.offset()).name();
  }

  @Override
  public Optional<Needs> needs(Model model, Traits traits) {
    return starOf(model).map(star -> needs(star, traits));
  }

  private Needs needs(StarJoin star, Traits traits) {
    ColumnNeeds needs = new ColumnNeeds(star, traits, new Computations(context.expressions()));
    star.conditions().forEach(needs::condition);
    JoinGraph.onConditions(star.others()).forEach(needs::dimensions);
    Aggregate aggregate = query.aggregate();
    if (aggregate == null) {
      needs.rows(graph.outputs());
    } else {
      aggregate.getGroupSet().forEach(key -> needs.dimensions(graph.outputs().get(key)));
      aggregate.getAggCallList().forEach(call -> needs.aggregate(call, graph.outputs()));
    }

    return needs.with(
        star.others().stream().filter(leaf -> leaf.table().isPresent()).map(this::rowsOf).toList());
  }

  @Override
  public List<QueryPart> tables() {
    return tables.stream().map(this::rowsOf).toList();
  }

  private QueryPart rowsOf(Leaf leaf) {
    List<RexNode> joinedOn = JoinGraph.onConditions(graph.leaves());
    List<Integer> used =
        leaf.usedBy(Iterables.concat(graph.outputs(), graph.conditions(), joinedOn));
    List<RexNode> values = used.stream().<RexNode>map(leaf.asInner()::ref).toList();
    return new JoinGraphPart(query.rowsOf(new JoinSource(leaf), List.of(), values), context);
  }

  @Override
  public Set<ColumnRef> dimensionsRead(CubeDefinition cube) {

    try {
      StarJoin star =
          starOf(cube.model()).orElseThrow(() -> new CubeMismatch("has another fact table"));
      CubeView unbuilt = CubeView.unbuilt(context, cube, star);
      CubeScan scan = new CubeMatcher(context, unbuilt, query).match().scan();
      return scan.hosts().collect(ImmutableSet.toImmutableSet());
    } catch (CubeMismatch mismatch) {
      throw new UnanswerableException("The cube " + mismatch.getMessage() + ".");
    }
  }

  /** Of several uses of the fact table, the one from which the model joins the most. */
  private Optional<StarJoin> starOf(Model model) {
    return tables.stream()
        .filter(leaf -> leaf.on() == null && leaf.scans(model.fact()))
        .map(leaf -> new StarJoin(graph, model, leaf))
        .max(Comparator.comparingInt(StarJoin::tableCount));
  }
}
