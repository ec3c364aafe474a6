package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.plan.JoinGraph.Leaf;
import io.kylinmr.query.runtime.Input;
import io.kylinmr.query.runtime.InputRel;
import io.kylinmr.query.runtime.PlanCompiler;
import io.kylinmr.query.scan.CubeInput;
import io.kylinmr.query.scan.CubeScan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalValues;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Replaces every table of one query with an input from a cube or a snapshot. */
public final class Rewriter {
  private final Planning planning;
  private final Rex rex;
  private final List<Input> inputs = new ArrayList<>();

  private Rewriter(Planning planning, Rex rex) {
    this.planning = planning;
    this.rex = rex;
  }

  /** Throws an {@link UnanswerableException} that says what each cube lacks. */
  public static QueryPlan plan(RelNode query, Planning planning) {
    Rewriter rewriter = new Rewriter(planning, new Rex(query.getCluster().getRexBuilder()));
    return new QueryPlan(rewriter.rewrite(query, TopCount.NONE), rewriter.inputs);
  }

  private RelNode rewrite(RelNode node, TopCount top) {
    planning.reading().budget().check();
    if (node instanceof Sort sort
        && sort.fetch instanceof RexLiteral fetch
        && RexLiteral.intValue(fetch) == 0) {
      return rewrite(noRows(node), TopCount.NONE);
    } else if (node instanceof Aggregate aggregate) {
      JoinGraph block = JoinGraph.of(aggregate.getInput());
      return block.isContradictory(planning.reading().expressions())
          ? rewrite(
              aggregate.copy(aggregate.getTraitSet(), List.of(noRows(aggregate.getInput()))),
              TopCount.NONE)
          : plan(block, new Demand(aggregate, aggregate.getRowType(), top));
    } else if (node instanceof Project project && top.count() > 0) {
      return rex.project(rewrite(project.getInput(), top), project.getProjects());
    } else if (node instanceof Project project && !JoinGraph.takes(project)) {
      WindowInputs split = new WindowInputs(rex);
      List<RexNode> values = split.apply(project.getProjects());
      return rex.project(
          rewrite(rex.project(project.getInput(), split.inputs()), TopCount.NONE), values);
    } else if (JoinGraph.takes(node)) {
      JoinGraph block = JoinGraph.of(node);
      return block.isContradictory(planning.reading().expressions())
          ? rewrite(noRows(node), TopCount.NONE)
          : plan(block, new Demand(null, node.getRowType(), TopCount.NONE));
    } else if (node instanceof Values values) {
      List<RelDataType> types = RelOptUtil.getFieldTypeList(values.getRowType());
      return LogicalValues.create(
          node.getCluster(),
          rex.types().createStructType(types, PlanCompiler.anonymous(types.size())),
          values.getTuples());
    } else if (passesThrough(node)) {
      TopCount taken = node instanceof Sort sort ? TopCount.of(sort) : TopCount.NONE;
      return node.copy(
          node.getTraitSet(),
          node.getInputs().stream().map(input -> rewrite(input, taken)).toList());
    }
    throw unsupported(node);
  }

  /** Whether a node that is in no block stays as it is, over its rewritten inputs. */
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

  private RelNode plan(JoinGraph block, Demand demand) {
    List<CubeAnswer> answers = new ArrayList<>();
    Map<String, String> lacks = new TreeMap<>();
    for (Planning.Offer offer : planning.cubes()) {
      CubeDefinition cube = offer.cube().definition();
      for (Leaf leaf : block.leaves()) {
        try {
          if (leaf.table().map(Table::name).equals(Optional.of(cube.model().fact().name()))) {
            if (leaf.on() != null) {
              throw new CubeMismatch(
                  "offers only its dimensions on the optional side of an outer join, so aggregate that side in a subquery");
            }
            answers.add(new CubeVersions(planning, offer, block, leaf, demand, rex).answer());
          }
        } catch (CubeMismatch lack) {
          lacks.putIfAbsent(cube.name(), cube.name() + " " + lack.getMessage());
        }
      }
    }
    try {
      return answers.isEmpty()
          ? withoutCube(block, demand)
          : fromCube(block, CubeAnswer.best(answers));
    } catch (UnanswerableException e) {
      throw lacks.isEmpty() || !answers.isEmpty()
          ? e
          : new UnanswerableException(
              "No cube can answer this exactly: " + String.join("; ", lacks.values()) + ".");
    }
  }

  private RelNode fromCube(JoinGraph block, CubeAnswer answer) {
    // Only now, as a cube that has less of the time would be no better for having no hole.
    if (answer.coverage().refusal() != null) {
      throw new UnanswerableException(
          "No cube can answer this exactly: %s %s."
              .formatted(answer.cube(), answer.coverage().refusal()));
    }
    Input input =
        new CubeInput(
            answer.cube(),
            answer.scan(),
            answer.segments(),
            answer.segmentCount(),
            answer.coverage().unbuilt(),
            planning.reading());
    Joined start =
        new Joined(
            add(
                input,
                block.leaves().get(0),
                answer.scan().fields().stream().map(CubeScan.Field::type).toList()),
            answer.fieldColumns());
    return finish(
        start, answer.star().others(), answer.conditions(), answer.output(), block.width());
  }

  /** Joins the leaves one by one: subqueries, lookup tables, and the single rows of cubes. */
  private RelNode withoutCube(JoinGraph block, Demand demand) {
    Output output = demand.fromRows(block.outputs(), rex);
    Leaf only = block.leaves().get(0);
    if (block.leaves().size() > 1 || only.table().isEmpty()) {
      return finish(null, block.leaves(), block.conditions(), output, block.width());
    }
    List<Integer> used =
        usedOf(only, Stream.concat(output.values().stream(), block.conditions().stream()));
    List<Integer> read = used.isEmpty() ? List.of(only.offset()) : used;
    Table table = only.table().orElseThrow();
    List<Column> columns =
        read.stream().map(index -> table.columns().get(index - only.offset())).toList();
    List<RelDataType> types = read.stream().map(index -> only.ref(index).getType()).toList();
    Input input = planning.newestSnapshot(table, columns, types);
    return finish(
        new Joined(add(input, only, types), read),
        List.of(),
        block.conditions(),
        output,
        block.width());
  }

  private RelNode add(Input input, Leaf any, List<RelDataType> types) {
    inputs.add(input);
    return new InputRel(any.rel().getCluster(), inputs.size() - 1, types);
  }

  /** A node, and which of the block's columns its own are. */
  private record Joined(RelNode rel, List<Integer> columns) {
    RexNode resolve(RexNode expression) {
      return JoinGraph.substitute(
          expression,
          column -> RexInputRef.of(columns.indexOf(column.getIndex()), rel.getRowType()));
    }
  }

  private RelNode finish(
      @Nullable Joined start,
      List<Leaf> leaves,
      List<RexNode> allConditions,
      Output output,
      int width) {
    // A table's own conditions go down with it, where a cube may need them, or use them to skip.
    BiFunction<Leaf, RexNode, Boolean> isOwn =
        (leaf, condition) ->
            leaf.table().isPresent() && leaf.columns().contains(JoinGraph.columnsOf(condition));
    List<RexNode> conditions =
        allConditions.stream()
            .filter(
                condition ->
                    leaves.stream()
                        .noneMatch(leaf -> leaf.on() == null && isOwn.apply(leaf, condition)))
            .toList();
    Function<Leaf, List<RexNode>> sharedOn =
        leaf ->
            Stream.ofNullable(leaf.on())
                .flatMap(List::stream)
                .filter(condition -> !isOwn.apply(leaf, condition))
                .toList();
    List<RexNode> shared =
        Stream.of(
                output.values(),
                conditions,
                leaves.stream().flatMap(leaf -> sharedOn.apply(leaf).stream()).toList())
            .flatMap(List::stream)
            .toList();

    Joined joined = start;
    for (Leaf leaf :
        leaves.stream().sorted(Comparator.comparing(leaf -> leaf.on() != null)).toList()) {
      List<RexNode> own =
          Objects.requireNonNullElse(leaf.on(), allConditions).stream()
              .filter(condition -> isOwn.apply(leaf, condition))
              .toList();
      Joined next =
          leaf.table().isEmpty()
              ? new Joined(rewrite(leaf.rel(), TopCount.NONE), leaf.columns().asList())
              : tableRows(leaf, own, usedOf(leaf, shared.stream()), width);
      joined =
          joined == null
              ? next
              : join(
                  joined,
                  next,
                  sharedOn.apply(leaf),
                  leaf.on() == null ? JoinRelType.INNER : JoinRelType.LEFT);
    }
    Joined all = requireNonNull(joined);
    RelNode filtered =
        conditions.isEmpty()
            ? all.rel()
            : LogicalFilter.create(
                all.rel(),
                RexUtil.flatten(
                    rex.builder(),
                    RexUtil.composeConjunction(
                        rex.builder(), conditions.stream().map(all::resolve).toList())));
    return output
        .finish()
        .apply(rex.project(filtered, output.values().stream().map(all::resolve).toList()));
  }

  private Joined tableRows(Leaf leaf, List<RexNode> conditions, List<Integer> used, int width) {
    List<RexNode> values =
        used.isEmpty()
            ? List.of(rex.builder().makeLiteral(true))
            : used.stream().<RexNode>map(leaf::ref).toList();
    RelDataType rowType =
        rex.types().createStructType(RexUtil.types(values), PlanCompiler.anonymous(values.size()));
    JoinGraph alone =
        new JoinGraph(
            List.of(new Leaf(leaf.rel(), leaf.offset(), null)), conditions, values, width);
    return new Joined(
        plan(alone, new Demand(null, rowType, TopCount.NONE)), used.isEmpty() ? List.of(-1) : used);
  }

  private Joined join(Joined left, Joined right, List<RexNode> on, JoinRelType type) {
    List<Integer> columns =
        Stream.concat(left.columns().stream(), right.columns().stream()).toList();
    Joined product =
        new Joined(
            LogicalJoin.create(
                left.rel(),
                right.rel(),
                List.of(),
                rex.builder().makeLiteral(true),
                Set.of(),
                JoinRelType.INNER),
            columns);
    RexNode condition =
        RexUtil.composeConjunction(rex.builder(), on.stream().map(product::resolve).toList());
    return new Joined(
        LogicalJoin.create(left.rel(), right.rel(), List.of(), condition, Set.of(), type), columns);
  }

  private static List<Integer> usedOf(Leaf leaf, Stream<RexNode> expressions) {
    return ImmutableBitSet.union(expressions.map(JoinGraph::columnsOf).toList())
        .intersect(leaf.columns())
        .asList();
  }
}
