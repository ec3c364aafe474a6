package io.kylinmr.query.runtime;

import io.kylinmr.query.sql.Rex;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Compiles parts of a large expression apart, and puts calls in their places. Calcite would write
 * all of it into one Java method, which holds only 64 KB.
 */
public final class Subroutines extends RexShuttle {
  private static final int MAX_NODES = 400;

  /** Calls whose last operands can be replaced by one call of the same kind. */
  private static final Set<SqlKind> CHAINS = Set.of(SqlKind.CASE, SqlKind.AND, SqlKind.OR);

  private static final SqlOperator WITH =
      Operators.scalar(Subroutines.class, "with", ReturnTypes.ARG0);
  private static final SqlOperator RUN =
      Operators.scalar(Subroutines.class, "run", ReturnTypes.ARG0);

  private record Arguments(@Nullable Arguments earlier, @Nullable Object last, int count) {}

  private record Bound(Function<@Nullable Object[], @Nullable Object> code) {}

  private final Rex rex;
  private final Expressions expressions;
  private final ValueLists variables;
  private final Map<RexNode, RexNode> done = new HashMap<>();

  /** The parts are added to {@code variables}, each after those that it calls. */
  Subroutines(Rex rex, Expressions expressions, ValueLists variables) {
    this.rex = rex;
    this.expressions = expressions;
    this.variables = variables;
  }

  /** Makes the parts among some variables ready for one thread, in a context that has them all. */
  static Variables bind(Map<String, Object> variables, Variables context) {
    Variables all = context;
    for (Map.Entry<String, Object> variable : variables.entrySet()) {
      if (variable.getValue() instanceof Expressions.Prepared part) {
        all = all.with(Map.of(variable.getKey(), new Bound(part.in(all))));
      }
    }
    return all;
  }

  /** Shortens a step's expressions. A join's equalities stay in sight, since they are its keys. */
  RelNode applyTo(RelNode step) {
    RexShuttle belowKeys =
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            return call.isA(Set.of(SqlKind.AND, SqlKind.EQUALS, SqlKind.IS_NOT_DISTINCT_FROM))
                ? super.visitCall(call)
                : Subroutines.this.visitCall(call);
          }
        };
    return step.accept(step instanceof Join ? belowKeys : this);
  }

  @Override
  public RexNode visitCall(RexCall call) {
    RexNode shorter = call.nodeCount() <= MAX_NODES ? call : done.get(call);
    if (shorter == null) {
      shorter = shorten(call, visitList(call.getOperands()));
      done.put(call, shorter);
    }
    return shorter;
  }

  private RexNode shorten(RexCall call, List<RexNode> operands) {
    int last = operands.size() - 1;
    int step = call.isA(SqlKind.CASE) ? 2 : 1;
    List<RexNode> tail = new ArrayList<>(operands);
    for (int at = last - step; call.isA(CHAINS) && at > 0; at -= step) {
      List<RexNode> end = tail.subList(at, tail.size());
      RexNode part = call.clone(call.getType(), end);
      if (isWorthACall(part)) {
        end.clear();
        tail.add(callOf(part));
      }
    }
    RexNode whole = call.clone(call.getType(), tail);
    return isWorthACall(whole) ? callOf(whole) : whole;
  }

  /** A call takes two nodes for each column that it passes. */
  private static boolean isWorthACall(RexNode part) {
    return part.nodeCount() > MAX_NODES + 2 * Rex.columnsOf(part).cardinality()
        && RexUtil.isDeterministic(part)
        && !RexOver.containsOver(part);
  }

  private RexNode callOf(RexNode part) {
    Map<Integer, RexNode> columns = new TreeMap<>();
    part.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef column) {
            columns.put(column.getIndex(), column);
            return column;
          }
        });
    RelDataType any = rex.types().nullable(SqlTypeName.ANY);
    RexNode arguments = rex.builder().makeNullLiteral(any);
    for (RexNode column : columns.values()) {
      arguments = rex.call(any, WITH, arguments, column);
    }
    Expressions.Prepared code =
        expressions.generate(
            Rex.renumber(part, List.copyOf(columns.keySet())),
            RexUtil.types(List.copyOf(columns.values())),
            Map.of(),
            true);
    return rex.call(part.getType(), RUN, variables.variableOf(code), arguments);
  }

  public static Object with(@Nullable Object arguments, @Nullable Object next) {
    Arguments earlier = (Arguments) arguments;
    return new Arguments(earlier, next, earlier == null ? 1 : earlier.count() + 1);
  }

  public static @Nullable Object run(Object part, @Nullable Object arguments) {
    Arguments rest = (Arguments) arguments;
    @Nullable Object[] row = new Object[rest == null ? 0 : rest.count()];
    for (; rest != null; rest = rest.earlier()) {
      row[rest.count() - 1] = rest.last();
    }
    return ((Bound) part).code().apply(row);
  }
}
