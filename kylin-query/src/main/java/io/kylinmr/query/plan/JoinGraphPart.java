package io.kylinmr.query.plan;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.query.api.QueryPart;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.plan.JoinGraph.Leaf;
import io.kylinmr.query.runtime.PlanCompiler;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;

/** A block and what is above it, to be tried on cubes that need not exist. */
public final class JoinGraphPart implements QueryPart {
  private final JoinGraph block;
  private final Demand demand;
  private final Planning planning;
  private final Rex rex;
  private final List<Leaf> tables;

  private JoinGraphPart(JoinGraph block, Demand demand, Planning planning, Rex rex) {
    this.block = block;
    this.demand = demand;
    this.planning = planning;
    this.rex = rex;
    tables = block.leaves().stream().filter(leaf -> leaf.table().isPresent()).toList();
  }

  /** The blocks with tables that {@link Rewriter} would plan. */
  public static List<QueryPart> allOf(RelNode node, Planning planning) {
    Rex rex = new Rex(node.getCluster().getRexBuilder());
    if (node instanceof Aggregate || JoinGraph.takes(node)) {
      Aggregate aggregate = node instanceof Aggregate found ? found : null;
      JoinGraph block = JoinGraph.of(aggregate == null ? node : aggregate.getInput());
      JoinGraphPart own =
          new JoinGraphPart(
              block, new Demand(aggregate, node.getRowType(), TopCount.NONE), planning, rex);
      return block.isContradictory(planning.reading().expressions())
          ? List.of()
          : Stream.concat(
                  Stream.of(own).filter(part -> !part.tables.isEmpty()),
                  block.leaves().stream()
                      .filter(leaf -> leaf.table().isEmpty())
                      .flatMap(leaf -> allOf(leaf.rel(), planning).stream()))
              .toList();
    } else if (node instanceof Project project) {
      WindowInputs split = new WindowInputs(rex);
      split.apply(project.getProjects());
      return allOf(rex.project(project.getInput(), split.inputs()), planning);
    } else if (node instanceof Values || Rewriter.passesThrough(node)) {
      return node.getInputs().stream().flatMap(input -> allOf(input, planning).stream()).toList();
    }
    throw Rewriter.unsupported(node);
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
    for (RexNode condition :
        Stream.concat(block.conditions().stream(), joinedOn(tables)).toList()) {
      List<Integer> sides = Star.equated(condition).stream().sorted().toList();
      List<Integer> uses =
          sides.stream()
              .map(side -> Iterables.indexOf(tables, leaf -> leaf.columns().get(side)))
              .filter(use -> use >= 0)
              .distinct()
              .toList();
      if (uses.size() == 2) {
        found.add(
            new Equality(
                uses.get(0),
                nameOf(uses.get(0), sides.get(0)),
                uses.get(1),
                nameOf(uses.get(1), sides.get(1))));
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

  private Needs needs(Star star, Traits traits) {
    ColumnNeeds needs = new ColumnNeeds(star, traits);
    star.conditions().forEach(needs::condition);
    joinedOn(star.others()).forEach(needs::dimensions);
    Aggregate aggregate = demand.aggregate();
    if (aggregate == null) {
      block.outputs().forEach(needs::dimensions);
    } else {
      aggregate.getGroupSet().forEach(key -> needs.dimensions(block.outputs().get(key)));
      aggregate.getAggCallList().forEach(call -> needs.aggregate(call, block.outputs()));
    }

    return needs.with(
        star.others().stream().filter(leaf -> leaf.table().isPresent()).map(this::rowsOf).toList());
  }

  @Override
  public List<QueryPart> tables() {
    return tables.stream().map(this::rowsOf).toList();
  }

  private QueryPart rowsOf(Leaf leaf) {
    ImmutableBitSet used =
        ImmutableBitSet.union(
            Stream.of(
                    block.outputs().stream(), block.conditions().stream(), joinedOn(block.leaves()))
                .flatMap(some -> some)
                .map(JoinGraph::columnsOf)
                .toList());
    Leaf alone = new Leaf(leaf.rel(), leaf.offset(), null);
    List<RexNode> values =
        used.intersect(leaf.columns()).asList().stream().<RexNode>map(alone::ref).toList();
    RelDataType rowType =
        rex.types().createStructType(RexUtil.types(values), PlanCompiler.anonymous(values.size()));
    return new JoinGraphPart(
        new JoinGraph(List.of(alone), List.of(), values, block.width()),
        new Demand(null, rowType, TopCount.NONE),
        planning,
        rex);
  }

  @Override
  public Set<ColumnRef> dimensionsRead(CubeDefinition cube) {
    Coverage all = Coverage.complete(List.of());
    try {
      Star star =
          starOf(cube.model()).orElseThrow(() -> new CubeMismatch("has another fact table"));
      return new CubeMatcher(
              planning,
              new CubeMatcher.Holdings(
                  cube,
                  0,
                  all,
                  List.of(),
                  List.of(),
                  planning.reading().store().lookups(List.of())),
              star,
              block,
              demand,
              rex)
          .answer()
          .scan()
          .hosts()
          .collect(ImmutableSet.toImmutableSet());
    } catch (CubeMismatch lack) {
      throw new UnanswerableException("The cube " + lack.getMessage() + ".");
    }
  }

  /** Of several uses of the fact table, the one from which the model joins the most. */
  private Optional<Star> starOf(Model model) {
    return tables.stream()
        .filter(
            leaf ->
                leaf.on() == null && leaf.table().orElseThrow().name().equals(model.fact().name()))
        .map(leaf -> new Star(block, model, leaf))
        .max(Comparator.comparingInt(Star::tableCount));
  }

  private static Stream<RexNode> joinedOn(List<Leaf> leaves) {
    return leaves.stream().flatMap(leaf -> Stream.ofNullable(leaf.on())).flatMap(List::stream);
  }
}
