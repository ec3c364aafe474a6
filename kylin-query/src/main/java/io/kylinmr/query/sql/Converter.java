package io.kylinmr.query.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import io.kylinmr.query.api.InvalidQueryException.Kind;
import io.kylinmr.query.api.QueryLimitException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelRoot;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.validate.SqlQualified;
import org.apache.calcite.sql.validate.SqlValidatorNamespace;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Turns a validated query into algebra, in which each subquery is a call of a {@link Subquery}. */
final class Converter extends SqlToRelConverter {
  private static final int MAX_SELECTS = 1000;

  /** A subquery that is being converted, with the values that it has so far taken from outside. */
  private record Nesting(Blackboard outside, Map<RexNode, OuterValue> arguments) {}

  private final Validator names;
  private final Placeholders placeholders;
  private final Deque<Nesting> nestings = new ArrayDeque<>();
  private final Set<Blackboard> grouped = new HashSet<>();
  private boolean passing;
  private int selects;

  Converter(
      Validator validator,
      CalciteCatalogReader tables,
      RelOptCluster cluster,
      Placeholders placeholders) {
    super(
        (rowType, sql, schemaPath, viewPath) -> {
          throw new IllegalStateException("A project has no views");
        },
        validator,
        tables,
        cluster,
        Convertlets::convertletOf,
        SqlToRelConverter.config()
            // Merging projections misplaces the columns that LATERAL refers to.
            .addRelBuilderConfigTransform(builder -> builder.withBloat(-1))
            .withExpand(false)
            .withInSubQueryThreshold(Integer.MAX_VALUE));
    names = validator;
    this.placeholders = placeholders;
  }

  /** Counts SELECTs. Each use of a WITH is converted again, so a short query can expand greatly. */
  @Override
  protected RelRoot convertQueryRecursive(SqlNode part, boolean top, @Nullable RelDataType target) {
    if (!part.isA(SqlKind.SET_QUERY) && ++selects > MAX_SELECTS) {
      throw new QueryLimitException(
          "The query has more than %d SELECTs, counting each use of a WITH. Split it."
              .formatted(MAX_SELECTS));
    }
    return super.convertQueryRecursive(part, top, target);
  }

  @Override
  protected @Nullable RexNode convertExtendedExpression(SqlNode node, Blackboard context) {
    SqlNode expansion = names.expansions().of(node, context.scope);
    if (expansion != null) {
      return context.convertExpression(expansion);
    } else if (node instanceof SqlIdentifier column) {
      return names.makeNullaryCall(column) == null ? column(column, context) : null;
    } else if (node instanceof SqlCall call && hasSubquery(call)) {
      return subquery(call, context);
    } else if (node instanceof SqlCall call && placeholders.areIn(call)) {
      RexNode converted = requireNonNull(Convertlets.convertletOf(call)).convertCall(context, call);
      return placeholders.putInto(call, converted, new Rex(rexBuilder));
    }
    return Convertlets.convert(node, context);
  }

  @Override
  protected RelNode createAggregate(
      Blackboard context,
      ImmutableBitSet keys,
      ImmutableList<ImmutableBitSet> sets,
      List<AggregateCall> calls) {
    grouped.add(context);
    return super.createAggregate(context, keys, sets, calls);
  }

  /**
   * Calcite has already replaced the keys of GROUP BY, but does not look for other columns in
   * subqueries.
   */
  private @Nullable RexNode column(SqlIdentifier name, Blackboard context) {
    RexNode argument = nestings.isEmpty() ? null : fromOutside(name, context.scope);
    if (argument == null && passing && grouped.contains(context)) {
      throw Mistakes.at(
          name,
          Kind.GROUPING,
          "The column %s is neither a key of GROUP BY nor in an aggregate. Group by it."
              .formatted(name));
    }
    return argument;
  }

  private static boolean hasSubquery(SqlCall call) {
    return switch (call.getKind()) {
      case EXISTS, SCALAR_QUERY -> true;
      case IN, NOT_IN, SOME, ALL -> !(call.operand(1) instanceof SqlNodeList);
      default -> false;
    };
  }

  private RexNode subquery(SqlCall call, Blackboard context) {
    Nesting nesting = new Nesting(context, new LinkedHashMap<>());
    nestings.push(nesting);
    RelNode rel = convertQueryRecursive(Util.last(call.getOperandList()), false, null).project();
    nestings.pop();
    Map<OuterValue, RexNode> values = new LinkedHashMap<>();
    nesting.arguments().forEach((value, argument) -> values.put(argument, value));
    return switch (call.getKind()) {
      case EXISTS -> Subquery.exists(rel, values);
      case SCALAR_QUERY -> Subquery.scalar(rel, values);
      default -> {
        RexNode test =
            new QuantifiedComparison(Rex.of(rel), RowLimits.withoutTies(rel), values)
                .of(
                    call.getOperator(),
                    RowValues.fieldsOf(call.operand(0)).stream()
                        .map(context::convertExpression)
                        .toList());
        RelDataType type = names.getValidatedNodeTypeIfKnown(call);
        yield type == null || type.isNullable()
            ? test
            : rexBuilder.makeCall(SqlStdOperatorTable.IS_TRUE, test);
      }
    };
  }

  /** Null for a column of the innermost subquery's own tables. */
  private @Nullable RexNode fromOutside(SqlIdentifier column, SqlValidatorScope scope) {
    SqlQualified qualified = scope.fullyQualify(column);
    SqlValidatorNamespace table = names.tableOf(qualified, scope);
    return nestings.stream().anyMatch(nesting -> sees(nesting, qualified, table))
        ? passedIn(qualified, table)
        : null;
  }

  /** Hands the column in through each subquery between its table and its use. */
  private RexNode passedIn(SqlQualified column, @Nullable SqlValidatorNamespace table) {
    Nesting nesting = nestings.pop();
    passing = true;
    RexNode value =
        sees(nesting, column, table)
            ? nesting.outside().convertExpression(column.identifier)
            : passedIn(column, table);
    passing = false;
    nestings.push(nesting);
    return nesting
        .arguments()
        .computeIfAbsent(value, same -> new OuterValue(cluster, value.getType()));
  }

  private boolean sees(
      Nesting nesting, SqlQualified column, @Nullable SqlValidatorNamespace table) {
    return table != null && table.equals(names.tableOf(column, nesting.outside().scope));
  }
}
