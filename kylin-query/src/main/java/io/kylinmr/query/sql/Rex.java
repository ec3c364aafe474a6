package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/** Shorthand for building and taking apart Calcite's expressions. */
public record Rex(RexBuilder builder) {
  public static Rex of(RelNode node) {
    return new Rex(node.getCluster().getRexBuilder());
  }

  public SqlTypes types() {
    return (SqlTypes) builder.getTypeFactory();
  }

  public RexNode call(SqlOperator operator, RexNode... operands) {
    return builder.makeCall(operator, operands);
  }

  public RexNode call(RelDataType type, SqlOperator operator, RexNode... operands) {
    return builder.makeCall(type, operator, List.of(operands));
  }

  public RexNode literal(boolean value) {
    return builder.makeLiteral(value);
  }

  public RexNode integer(long value) {
    return builder.makeExactLiteral(BigDecimal.valueOf(value));
  }

  /** A constant in the type that counts have. */
  public RexNode count(long value) {
    return builder.makeLiteral(value, types().nullable(SqlTypeName.BIGINT), true);
  }

  public RexNode cast(RexNode value, RelDataType type) {
    return value.getType().equals(type) ? value : builder.makeCast(type, value, true, false);
  }

  /** Casts to exactly this type, nullability included, and folds no constant. */
  public RexNode retype(RexNode value, RelDataType type) {
    return value.getType().equals(type) ? value : builder.makeAbstractCast(type, value, false);
  }

  /** Casts to a type, but keeps the value's own nullability. */
  public RexNode coerce(RexNode value, RelDataType type) {
    return builder.ensureType(type, value, true);
  }

  /** Casts a number to a type in which its sums and products cannot wrap round. */
  public RexNode widen(RexNode number) {
    return cast(number, types().total(number.getType()));
  }

  /**
   * Compares the keys of a model's join as a build does. Text that is no value of the other's type
   * matches nothing, so this fails on no row.
   */
  public RexNode keysEqual(RexNode one, RexNode other) {
    boolean isText = SqlTypeUtil.isCharacter(one.getType());
    if (isText == SqlTypeUtil.isCharacter(other.getType())) {
      RelDataType common =
          requireNonNull(types().leastRestrictive(List.of(one.getType(), other.getType())));
      return call(SqlStdOperatorTable.EQUALS, coerce(one, common), coerce(other, common));
    } else if (!isText) {
      return keysEqual(other, one);
    }
    RelDataType type =
        types()
            .nullable(SqlTypeUtil.isDate(other.getType()) ? SqlTypeName.DATE : SqlTypeName.BIGINT);
    return call(
        SqlStdOperatorTable.EQUALS, builder.makeAbstractCast(type, one, true), coerce(other, type));
  }

  public RexNode isNotNull(RexNode value) {
    return call(SqlStdOperatorTable.IS_NOT_NULL, value);
  }

  public RexNode squareRoot(RexNode value) {
    return call(SqlStdOperatorTable.POWER, value, builder.makeApproxLiteral(new BigDecimal("0.5")));
  }

  public RexNode ifElse(RexNode condition, RexNode then, RexNode otherwise) {
    return call(
        types().nullable(then.getType()), SqlStdOperatorTable.CASE, condition, then, otherwise);
  }

  /** The value where the condition holds, and NULL elsewhere. */
  public RexNode onlyIf(RexNode condition, RexNode value) {
    return ifElse(condition, value, builder.makeNullLiteral(value.getType()));
  }

  public RexNode orZero(RexNode number) {
    return ifElse(isNotNull(number), number, builder.makeZeroLiteral(number.getType()));
  }

  public RexNode and(List<RexNode> conditions) {
    return RexUtil.composeConjunction(builder, conditions);
  }

  public RexNode or(List<RexNode> conditions) {
    return RexUtil.composeDisjunction(builder, conditions);
  }

  /** True only if both are, and never NULL; null stands for no condition. */
  public @Nullable RexNode both(@Nullable RexNode left, @Nullable RexNode right) {
    List<RexNode> parts = Stream.of(left, right).filter(Objects::nonNull).toList();
    return parts.isEmpty() ? null : call(SqlStdOperatorTable.IS_TRUE, and(parts));
  }

  /** The parts of a condition that must all hold, with what an OR's branches share taken out. */
  public List<RexNode> conjuncts(RexNode condition) {
    List<RexNode> all = new ArrayList<>();
    for (RexNode part : RelOptUtil.conjunctions(condition)) {
      if (!part.isA(SqlKind.OR) || !RexUtil.isDeterministic(part)) {
        all.add(part);
        continue;
      }
      List<List<RexNode>> branches =
          RelOptUtil.disjunctions(part).stream().map(this::conjuncts).toList();
      Set<RexNode> common = new LinkedHashSet<>(Iterables.getFirst(branches, List.of()));
      branches.forEach(branch -> common.retainAll(new HashSet<>(branch)));
      branches.forEach(branch -> branch.removeAll(common));
      all.addAll(common);
      if (common.isEmpty()) {
        all.add(part);
      } else if (branches.stream().noneMatch(List::isEmpty)) {
        all.add(or(branches.stream().map(this::and).toList()));
      }
    }
    return all;
  }

  /** Writes out as comparisons the ranges into which Calcite has packed them. */
  public RexNode expandSearch(RexNode expression) {
    return RexUtil.expandSearch(builder, null, expression);
  }

  public static ImmutableBitSet columnsOf(RexNode expression) {
    return RelOptUtil.InputFinder.bits(expression);
  }

  public static ImmutableBitSet columnsOf(Iterable<RexNode> expressions) {
    return RelOptUtil.InputFinder.bits(Lists.newArrayList(expressions), null);
  }

  /** The expression with each column replaced. */
  public static RexNode substitute(RexNode expression, IntFunction<RexNode> replacement) {
    return expression.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef column) {
            return replacement.apply(column.getIndex());
          }
        });
  }

  /** The same expression over a row that has only these columns, in this order. */
  public static RexNode renumber(RexNode expression, List<Integer> columns) {
    return expression.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef column) {
            return new RexInputRef(columns.indexOf(column.getIndex()), column.getType());
          }
        });
  }

  /** A shuttle that rewrites each call after its operands. */
  public static RexShuttle rewritingCalls(Function<RexCall, RexNode> rewrite) {
    return new RexShuttle() {
      @Override
      public RexNode visitCall(RexCall call) {
        return rewrite.apply((RexCall) super.visitCall(call));
      }
    };
  }

  /** The expression under any casts that lose nothing. */
  public static RexNode uncast(RexNode expression) {
    return expression instanceof RexCall cast && RexUtil.isLosslessCast(cast)
        ? uncast(cast.getOperands().get(0))
        : expression;
  }
}
