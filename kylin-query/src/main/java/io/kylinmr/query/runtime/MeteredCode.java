package io.kylinmr.query.runtime;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableList;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.DataContext;
import org.apache.calcite.adapter.enumerable.EnumerableRel;
import org.apache.calcite.adapter.enumerable.EnumerableRelImplementor;
import org.apache.calcite.linq4j.function.EqualityComparer;
import org.apache.calcite.linq4j.function.Function;
import org.apache.calcite.linq4j.tree.BlockStatement;
import org.apache.calcite.linq4j.tree.DeclarationStatement;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.FieldDeclaration;
import org.apache.calcite.linq4j.tree.ForStatement;
import org.apache.calcite.linq4j.tree.FunctionExpression;
import org.apache.calcite.linq4j.tree.MemberDeclaration;
import org.apache.calcite.linq4j.tree.MethodCallExpression;
import org.apache.calcite.linq4j.tree.MethodDeclaration;
import org.apache.calcite.linq4j.tree.ParameterExpression;
import org.apache.calcite.linq4j.tree.Shuttle;
import org.apache.calcite.linq4j.tree.Statement;
import org.apache.calcite.linq4j.tree.Types;
import org.apache.calcite.linq4j.tree.WhileStatement;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.util.BuiltInMethod;
import org.jspecify.annotations.Nullable;

/**
 * The root of a plan that is compiled. It rewrites the code below it to use {@link RowOperators},
 * and to check the query's limits in each loop and callback.
 */
final class MeteredCode extends SingleRel implements EnumerableRel {
  private static final Set<Method> REPLACED =
      Stream.of(
              BuiltInMethod.HASH_JOIN,
              BuiltInMethod.NESTED_LOOP_JOIN,
              BuiltInMethod.AGGREGATE,
              BuiltInMethod.GROUP_BY2,
              BuiltInMethod.GROUP_BY_MULTIPLE,
              BuiltInMethod.ORDER_BY,
              BuiltInMethod.ORDER_BY_WITH_FETCH_AND_OFFSET,
              BuiltInMethod.DISTINCT,
              BuiltInMethod.UNION,
              BuiltInMethod.EXCEPT,
              BuiltInMethod.INTERSECT,
              BuiltInMethod.SORTED_MULTI_MAP_PUT_MULTI,
              BuiltInMethod.INTO,
              BuiltInMethod.MAP_CLEAR)
          .map(builtIn -> builtIn.method)
          .collect(Collectors.toUnmodifiableSet());

  /** These are replaced only on the list of a window's output. */
  private static final Set<Method> REPLACED_ON_LISTS =
      Set.of(BuiltInMethod.COLLECTION_ADD.method, BuiltInMethod.AS_ENUMERABLE.method);

  /** The place of a hash join's comparer of keys, which is always null. */
  private static final int JOIN_COMPARER = 5;

  MeteredCode(RelNode plan) {
    super(plan.getCluster(), plan.getTraitSet(), plan);
    checkJoins(plan);
  }

  private static void checkJoins(RelNode node) {
    checkState(
        !(node instanceof Join join) || join.getJoinType().projectsRight(),
        "Only inner and outer joins can be run");
    node.getInputs().forEach(MeteredCode::checkJoins);
  }

  @Override
  public Result implement(EnumerableRelImplementor implementor, Prefer prefer) {
    Result plain = implementor.visitChild(this, 0, (EnumerableRel) getInput(), prefer);
    ParameterExpression operators = Expressions.parameter(RowOperators.class, "rowOperators");
    Expression meter =
        Expressions.call(
            DataContext.ROOT,
            BuiltInMethod.DATA_CONTEXT_GET.method,
            Expressions.constant(Meter.VARIABLE));
    Statement declaration =
        Expressions.declare(Modifier.FINAL, operators, Expressions.new_(RowOperators.class, meter));
    return implementor.result(
        plain.physType, startingWith(declaration, plain.block.accept(new Rewriter(operators))));
  }

  private static BlockStatement startingWith(Statement first, Statement rest) {
    List<Statement> others =
        rest instanceof BlockStatement block ? block.statements : List.of(rest);
    return Expressions.block(
        rest.getType(), ImmutableList.<Statement>builder().add(first).addAll(others).build());
  }

  private static final class Rewriter extends Shuttle {
    private final Expression operators;
    private final Statement check;

    Rewriter(Expression operators) {
      this.operators = operators;
      check =
          Expressions.statement(
              Expressions.call(operators, Types.lookupMethod(RowOperators.class, "nextRow")));
    }

    @Override
    public Expression visit(
        MethodCallExpression call, @Nullable Expression target, List<Expression> given) {
      List<Expression> arguments = new ArrayList<>(given);
      if (target != null) {
        arguments.add(0, target);
      }
      if (!REPLACED.contains(call.method)
          && !(REPLACED_ON_LISTS.contains(call.method)
              && arguments.get(0).getType().equals(ArrayList.class))) {
        return super.visit(call, target, given);
      }
      if (call.method.equals(BuiltInMethod.HASH_JOIN.method)) {
        arguments.remove(JOIN_COMPARER);
      }
      arguments.removeIf(argument -> argument.getType().equals(EqualityComparer.class));
      // Only its name is written out, and the compiler then picks among the methods so named.
      Method replacement =
          Stream.of(RowOperators.class.getMethods())
              .filter(method -> method.getName().equals(call.method.getName()))
              .filter(method -> method.getParameterCount() == arguments.size())
              .findFirst()
              .orElseThrow();
      return Expressions.call(operators, replacement, arguments);
    }

    @Override
    public Statement visit(WhileStatement loop, Expression condition, Statement body) {
      return Expressions.while_(condition, startingWith(check, body));
    }

    @Override
    public ForStatement visit(
        ForStatement loop,
        List<DeclarationStatement> declarations,
        @Nullable Expression condition,
        @Nullable Expression post,
        Statement body) {
      return Expressions.for_(declarations, condition, post, startingWith(check, body));
    }

    @Override
    @SuppressWarnings({"rawtypes", "unchecked"}) // As Calcite declares it.
    public Expression visit(FunctionExpression lambda, BlockStatement body) {
      return Expressions.lambda(
          (Class<Function<?>>) lambda.getType(), startingWith(check, body), lambda.parameterList);
    }

    @Override
    public MemberDeclaration visit(MethodDeclaration method, BlockStatement body) {
      boolean forEachRow = method.name.equals("compare") || method.name.equals("current");
      return super.visit(method, forEachRow ? startingWith(check, body) : body);
    }

    /** A static field's value is worked out once, where it cannot see the operators. */
    @Override
    public MemberDeclaration visit(FieldDeclaration field, @Nullable Expression value) {
      return Modifier.isStatic(field.modifier) ? field : super.visit(field, value);
    }
  }
}
