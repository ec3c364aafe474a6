package io.kylinmr.query.plan;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Iterables;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.filter.Expression;
import io.kylinmr.metadata.filter.Filter;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.query.filter.FilterRex;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.scan.ValueRanges;
import io.kylinmr.query.sql.Rex;
import io.kylinmr.query.sql.SqlTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptPredicateList;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSimplify;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Lets a filtered model's cubes answer only the queries that imply its filter. */
public final class ModelFilters {
  /**
   * A filter as queries see it.
   *
   * @param statable those of its conditions that a query can have
   * @param obstacle why a query cannot have the others, if there are any
   * @param fault why it has no meaning at all, which an earlier release did not check
   */
  private record Parsed(
      List<FilterRex> statable, @Nullable String obstacle, @Nullable String fault) {}

  private final Cache<Model, Parsed> parsed = CacheBuilder.newBuilder().weakKeys().build();

  /**
   * Whether a query implies the filter, and its conditions less those that every row of the cube
   * meets.
   */
  record Residual(boolean stated, List<RexNode> conditions) {}

  /** The conditions that it returns keep their placeholders. */
  Residual residualOf(StarJoin star, UnaryOperator<RexNode> bind, Expressions constants) {
    Model model = star.model();
    if (model.filter().isEmpty()) {
      return new Residual(true, star.conditions());
    }
    Parsed filter = parsed.asMap().computeIfAbsent(model, same -> parse(model, constants));
    if (filter.fault() != null) {
      throw new CubeMismatch(
          "has a model that must be mended and applied again (%s)".formatted(filter.fault()));
    }
    List<RexNode> held = new ArrayList<>();
    boolean stated = filter.obstacle() == null;
    for (FilterRex condition : filter.statable()) {
      List<ColumnRef> columns =
          condition.inputs().stream().map(input -> ((Expression.Column) input).column()).toList();
      // One branch of an OR may be stated without the tables that the others read.
      IntFunction<RexNode> inQuery =
          i ->
              star.indexOf(columns.get(i)) != null
                  ? star.refTo(columns.get(i))
                  : new RexInputRef(
                      star.width() + i, condition.rex().types().of(columns.get(i).type()));
      held.addAll(condition.rex().conjuncts(Rex.substitute(condition.written(), inQuery)));
    }
    List<RexNode> facts = star.bound(bind).conditions();
    stated &= held.stream().allMatch(conjunct -> implies(facts, conjunct, constants));
    if (!stated && !model.implicitFilter()) {
      throw new CubeMismatch(
          "holds only the rows where %s, %s, or give the model `filter_implicit`"
              .formatted(
                  model.filter(),
                  filter.obstacle() == null
                      ? "so add that condition to the query" + respelled(model)
                      : filter.obstacle() + ", so put it in a view"));
    }
    List<RexNode> rest = new ArrayList<>(star.conditions());
    rest.removeIf(condition -> implies(held, bind.apply(condition), constants));
    return new Residual(stated, rest);
  }

  private static boolean implies(List<RexNode> facts, RexNode claim, Expressions constants) {
    return impliesByCases(facts, facts, claim, constants);
  }

  /** Also if each branch of one of the ORs among {@code cases} does, beside the facts. */
  private static boolean impliesByCases(
      List<RexNode> facts, List<RexNode> cases, RexNode claim, Expressions constants) {
    Predicate<RexNode> inBranch =
        branch -> {
          List<RexNode> own = RelOptUtil.conjunctions(branch);
          return impliesByCases(
              Stream.concat(facts.stream(), own.stream()).toList(), own, claim, constants);
        };
    ImmutableBitSet columns = Rex.columnsOf(claim);
    return impliesByParts(facts, claim, constants)
        || cases.stream()
            .filter(fact -> fact.isA(SqlKind.OR) && Rex.columnsOf(fact).intersects(columns))
            .anyMatch(fact -> RelOptUtil.disjunctions(fact).stream().allMatch(inBranch));
  }

  private static boolean impliesByParts(List<RexNode> facts, RexNode claim, Expressions constants) {
    constants.checkBudget();
    Predicate<RexNode> implied = part -> impliesByParts(facts, part, constants);
    return impliesWhole(facts, claim, constants)
        || (claim.isA(SqlKind.OR) && RelOptUtil.disjunctions(claim).stream().anyMatch(implied))
        || (claim.isA(SqlKind.AND) && RelOptUtil.conjunctions(claim).stream().allMatch(implied));
  }

  private static boolean impliesWhole(List<RexNode> facts, RexNode claim, Expressions constants) {
    if (facts.contains(claim)) {
      return true;
    }
    ImmutableBitSet columns = Rex.columnsOf(claim);
    ValueRanges wanted = columns.cardinality() == 1 ? ValueRanges.of(claim, constants) : null;
    return wanted == null
        ? excludesOpposite(facts, claim, constants)
        : rangesOf(facts, columns.nth(0), constants)
            .filter(known -> known.implies(wanted))
            .isPresent();
  }

  /**
   * For types that have no ranges. Calcite may have merged the stated filter with other conditions.
   */
  private static boolean excludesOpposite(
      List<RexNode> facts, RexNode claim, Expressions constants) {
    ImmutableBitSet columns = Rex.columnsOf(claim);
    List<RexNode> related =
        facts.stream().filter(fact -> columns.contains(Rex.columnsOf(fact))).toList();
    if (related.isEmpty()) {
      return false;
    }
    RexBuilder rex = new RexBuilder(new SqlTypes());
    RexSimplify simplifier = new RexSimplify(rex, RelOptPredicateList.EMPTY, constants);
    return Stream.of(SqlStdOperatorTable.NOT, SqlStdOperatorTable.IS_NULL)
        .map(
            opposite ->
                RexUtil.composeConjunction(
                    rex, Iterables.concat(related, List.of(rex.makeCall(opposite, claim)))))
        .allMatch(both -> simplifier.simplifyUnknownAsFalse(both).isAlwaysFalse());
  }

  /** What some conditions together say of one column. */
  static Optional<ValueRanges> rangesOf(
      List<RexNode> conditions, int column, Expressions constants) {
    return ValueRanges.allOf(
        conditions.stream()
            .filter(condition -> Rex.columnsOf(condition).equals(ImmutableBitSet.of(column)))
            .flatMap(condition -> Stream.ofNullable(ValueRanges.of(condition, constants)))
            .toList());
  }

  /** The filter as a query must spell it, if that differs from the model's text. */
  private static String respelled(Model model) {
    return CharMatcher.anyOf("\"`\\").matchesAnyOf(model.filter())
        ? Filter.of(model).conditions().stream()
            .map(Expression::show)
            .collect(joining(" AND ", ", which spells it ", ""))
        : "";
  }

  private static Parsed parse(Model model, Expressions constants) {
    try {
      List<FilterRex> conditions =
          Filter.of(model).conditions().stream()
              .map(condition -> FilterRex.of(model, condition, constants))
              .toList();
      if (Filter.hasVariables(model)) {
        return new Parsed(List.of(), "which differs from segment to segment", null);
      }
      List<FilterRex> statable = conditions.stream().filter(FilterRex::isOfColumnsAlone).toList();
      return new Parsed(
          statable,
          statable.size() < conditions.size() ? "which means something only to Hive" : null,
          null);
    } catch (InvalidInputException e) {
      // The end of this query must not be remembered as a fault of the model.
      constants.checkBudget();
      return new Parsed(List.of(), null, e.getMessage());
    }
  }
}
