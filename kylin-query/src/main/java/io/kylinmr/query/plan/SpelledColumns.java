package io.kylinmr.query.plan;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.filter.Computations;
import io.kylinmr.query.sql.ColumnRex;
import io.kylinmr.query.sql.Placeholders;
import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;

/** Finds a cube's computed columns among the expressions of a query. */
final class SpelledColumns {
  private final StarJoin star;
  private final Computations computations;
  private final UnaryOperator<RexNode> bind;
  private final List<ColumnRef> computed;
  private final Map<RexNode, List<ColumnRef>> found = new HashMap<>();

  /** What the planner has made of an expression, and that expression. */
  private final Map<RexNode, RexNode> written = new HashMap<>();

  SpelledColumns(CubeView view) {
    star = view.star();
    computations = new Computations(view.premises().expressions());
    bind = view.premises().bind();
    computed = computedIn(view.cube()).toList();
  }

  List<ColumnRef> all() {
    return computed;
  }

  private static Stream<ColumnRef> computedIn(CubeDefinition cube) {
    return cube.flatColumns().stream().filter(ColumnRef::isComputed);
  }

  private static boolean isCondition(ColumnRef column) {
    return column.type().kind() == DataType.Kind.BOOLEAN;
  }

  /** The placeholders whose values decide whether a condition is one of a cube's columns. */
  static Set<Integer> placeholdersIn(StarJoin star, CubeDefinition cube) {
    List<ColumnRef> inputs =
        ColumnRef.inputsOf(computedIn(cube).filter(SpelledColumns::isCondition).toList());
    Set<Integer> placeholders = new HashSet<>();
    // Those beside other columns count too, as some values let Calcite drop that part.
    for (RexNode condition : inputs.isEmpty() ? List.<RexNode>of() : star.conditions()) {
      if (!Collections.disjoint(inputs, star.columnsIn(condition))) {
        placeholders.addAll(Placeholders.in(condition));
      }
    }
    return placeholders;
  }

  /** Notes that {@code rewritten} has the same value in every row, and gives it back. */
  RexNode rewrote(RexNode expression, RexNode rewritten) {
    boolean plain =
        rewritten instanceof RexLiteral
            || (rewritten instanceof RexInputRef column
                && star.columnAt(column.getIndex()) != null);
    if (!plain && !rewritten.equals(expression)) {
      written.putIfAbsent(rewritten, expression);
    }
    return rewritten;
  }

  /** Those that have the expression's value in every row. They may differ in type. */
  List<ColumnRef> of(RexNode expression) {
    if (computed.isEmpty() || expression.nodeCount() > ColumnRex.MAX_PARTS) {
      return List.of();
    }
    List<ColumnRef> known = found.get(expression);
    if (known == null) {
      known =
          Stream.of(expression, asWritten(expression))
              .distinct()
              .flatMap(this::match)
              .distinct()
              .toList();
      found.put(expression, known);
    }
    return known;
  }

  private Stream<ColumnRef> match(RexNode expression) {
    List<ColumnRef> inputs = star.columnsIn(expression);
    // Calcite may have simplified an input away in the definition.
    List<ColumnRef> alike =
        computed.stream()
            .filter(
                column ->
                    column.inputs().stream()
                        .allMatch(input -> inputs.stream().anyMatch(input::isNamedAs)))
            .toList();
    if (alike.isEmpty()
        || !(expression instanceof RexCall)
        || inputs.size() < Rex.columnsOf(expression).cardinality()) {
      return Stream.of();
    }
    Set<String> keys =
        computations.keysOf(bind.apply(expression), index -> requireNonNull(star.columnAt(index)));
    return alike.stream()
        .filter(column -> keys.stream().anyMatch(requireNonNull(column.computation())::gives));
  }

  /** The column that a definition could have for an expression. */
  Optional<ColumnRef> possible(RexNode expression) {
    return computations.columnFor(bind.apply(asWritten(expression)), star::columnAt, star.model());
  }

  /** The conditions, with those that together make one column joined by AND again. */
  List<RexNode> regrouped(List<RexNode> conditions, Predicate<ColumnRef> usable, Rex rex) {
    List<RexNode> rest = new ArrayList<>(conditions);
    for (ColumnRef column : computed) {
      List<RexNode> own =
          isCondition(column) && usable.test(column)
              ? rest.stream().filter(it -> column.inputs().containsAll(star.columnsIn(it))).toList()
              : List.of();
      if (own.size() > 1 && of(rex.and(own)).contains(column)) {
        rest.removeAll(own);
        rest.add(rex.and(own));
      }
    }
    return rest;
  }

  private RexNode asWritten(RexNode expression) {
    return expression.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef column) {
            return written.getOrDefault(column, column);
          }

          @Override
          public RexNode visitCall(RexCall call) {
            RexNode original = written.get(call);
            return original != null ? original : super.visitCall(call);
          }
        });
  }
}
