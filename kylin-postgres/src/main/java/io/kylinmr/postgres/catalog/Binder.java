package io.kylinmr.postgres.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.kylinmr.postgres.catalog.Execution.Tracked;
import io.kylinmr.postgres.catalog.Expr.Computed;
import io.kylinmr.postgres.catalog.Expr.Constant;
import io.kylinmr.postgres.catalog.Syntax.Call;
import io.kylinmr.postgres.catalog.Values.Array;
import io.kylinmr.postgres.type.PgException;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the names in expressions, and gives them types.
 *
 * @param select takes aggregates, windows and sets; null where those cannot stand
 */
record Binder(QueryBinder queries, Scope scope, @Nullable SelectPlan select) {
  private Execution execution() {
    return queries.execution();
  }

  private Casts casts() {
    return execution().casts;
  }

  Expr bind(Syntax node) {
    // Each call of a function that is written in SQL is bound anew, so a short text can grow.
    execution().budget.hold(200);
    execution().budget.step();
    if (node instanceof Syntax.Literal literal) {
      return new Constant(literal.type(), literal.value());
    } else if (node instanceof Syntax.Parameter parameter) {
      return queries.parameter(parameter);
    } else if (node instanceof Syntax.Name name) {
      if (name.star()) {
        throw SqlState.SYNTAX_ERROR.error("A * cannot stand here. Name a column.").at(name.at());
      }
      return read(scope.resolve(name).get(0));
    } else if (node instanceof Syntax.Cast cast) {
      return cast(cast);
    } else if (node instanceof Syntax.Quantified quantified) {
      return quantified(quantified);
    } else if (node instanceof Syntax.Subquery subquery) {
      return subquery(subquery);
    } else if (node instanceof Syntax.Invocation invocation) {
      return invocation(invocation);
    }
    return call((Call) node);
  }

  Expr bind(Syntax node, PgType type) {
    return casts().implicit(bind(node), type);
  }

  List<Expr> bind(List<Syntax> nodes) {
    return nodes.stream().map(this::bind).toList();
  }

  Expr read(Scope.Entry column) {
    execution().read(column.field().cursor());
    return column.field();
  }

  /** Adds each part of a WHERE or an ON. */
  void addConditions(Syntax node, JoinPlan plan) {
    if (node instanceof Call call && call.name().equals("AND")) {
      call.arguments().forEach(part -> addConditions(part, plan));
    } else if (node instanceof Call call && call.name().equals("=")) {
      addEquality(
          execution().track(() -> bind(call.arguments().get(0))),
          execution().track(() -> bind(call.arguments().get(1))),
          call.at(),
          plan);
    } else {
      Tracked<Expr> test = execution().track(() -> bind(node, PgType.BOOL));
      plan.add(new JoinPlan.Condition(test.value(), test.reads(), List.of()));
    }
  }

  void addEquality(Tracked<Expr> left, Tracked<Expr> right, int at, JoinPlan plan) {
    Routine.Match equality = match("=", List.of(left.value(), right.value()), at);
    List<JoinPlan.Key> keys = new ArrayList<>();
    for (int side = 0; side < 2; side++) {
      if (equality.arguments().get(side) instanceof Expr.Field column) {
        Expr other = equality.arguments().get(1 - side);
        keys.add(new JoinPlan.Key(column, other, (side == 0 ? right : left).reads()));
      }
    }
    plan.add(
        new JoinPlan.Condition(
            new Computed(PgType.BOOL, equality::call),
            Set.copyOf(Sets.union(left.reads(), right.reads())),
            keys));
  }

  Routine.Match match(String name, List<Expr> arguments, int at) {
    for (Routine routine : execution().definitions.routines(name)) {
      Routine.Match match = routine.match(execution(), arguments);
      if (match != null) {
        return match;
      }
    }
    throw SqlState.UNDEFINED_FUNCTION
        .error(
            "Catalog queries have no %s for (%s). Check the name, or add casts.",
            name, arguments.stream().map(it -> it.type().sqlName()).collect(joining(", ")))
        .at(at);
  }

  private Expr call(Call call) {
    List<Syntax> arguments = call.arguments();
    if (execution().definitions.routines(call.name()).stream()
        .anyMatch(routine -> routine.kind() == Routine.Kind.AGGREGATE)) {
      return invocation(new Syntax.Invocation(call, false, List.of(), null, null));
    } else if (call.name().equals("AND") || call.name().equals("OR")) {
      List<Expr> terms = arguments.stream().map(term -> bind(term, PgType.BOOL)).toList();
      return new Computed(PgType.BOOL, () -> decide(call.name().equals("OR"), terms, Expr::get));
    } else if (call.name().equals("CASE")) {
      return choice(bind(arguments));
    } else if (call.name().equals("coalesce") && !arguments.isEmpty()) {
      List<Expr> values = casts().unify(bind(arguments));
      return new Computed(
          values.get(0).type(),
          () -> values.stream().map(Expr::get).filter(Objects::nonNull).findFirst().orElse(null));
    } else if (call.name().equals("ARRAY") && arguments.isEmpty()) {
      return new Constant(PgType.UNKNOWN, "{}");
    }
    Routine.Match match = match(call.name(), bind(arguments), call.at());
    if (match.routine().kind() != Routine.Kind.SET) {
      return new Computed(match.type(), match::call);
    } else if (match.type() == PgType.RECORD && !call.name().equals("_pg_expandarray")) {
      throw misplaced(call);
    }
    return selectFor(call).addSet(match);
  }

  /** OR if {@code decisive} is true, and otherwise AND. */
  private static <T extends @Nullable Object> @Nullable Boolean decide(
      boolean decisive, List<T> terms, Function<T, @Nullable Object> value) {
    boolean unknown = false;
    for (T term : terms) {
      Object result = value.apply(term);
      if (result != null && result.equals(decisive)) {
        return decisive;
      }
      unknown |= result == null;
    }
    return unknown ? null : !decisive;
  }

  private Expr choice(List<Expr> parts) {
    List<Expr> compared = new ArrayList<>(List.of(parts.get(0)));
    List<Expr> given = new ArrayList<>(List.of(parts.get(parts.size() - 1)));
    for (int i = 1; i < parts.size() - 1; i += 2) {
      compared.add(parts.get(i));
      given.add(parts.get(i + 1));
    }
    List<Expr> tests = casts().unify(compared);
    List<Expr> results = casts().unify(given);
    return new Computed(
        results.get(0).type(),
        () -> {
          Object operand = tests.get(0).get();
          for (int i = 1; i < tests.size() && operand != null; i++) {
            execution().budget.step();
            if (Values.compare(operand, tests.get(i).get()) == 0) {
              return results.get(i).get();
            }
          }
          return results.get(0).get();
        });
  }

  private Expr cast(Syntax.Cast cast) {
    Expr value = bind(cast.value());
    PgType to = requireNonNullElse(cast.type().element(), cast.type());
    boolean exact =
        Types.isText(to) || Types.isInteger(to) || to == PgType.NUMERIC || to == PgType.BOOL;
    if (!exact
        && Types.elementOf(to) == null
        && value.type() != to
        && !value.equals(new Constant(PgType.UNKNOWN, null))) {
      throw Casts.unsupported(value.type(), cast.type()).at(cast.at());
    }
    Expr result = casts().cast(value, cast.type());
    if (cast.length() < 0) {
      return result;
    }
    List<Expr> bounds =
        List.of(
            result, new Constant(PgType.INT4, 1L), new Constant(PgType.INT4, (long) cast.length()));
    return new Computed(cast.type(), match("substr", bounds, cast.at())::call);
  }

  private Expr quantified(Syntax.Quantified test) {
    Expr left = bind(test.left());
    Expr array;
    if (test.array() instanceof Call list && list.name().equals("IN")) {
      List<Expr> all =
          casts().unify(Lists.asList(left, bind(list.arguments()).toArray(Expr[]::new)));
      left = all.get(0);
      Routine.Match items = match("ARRAY", all.subList(1, all.size()), test.at());
      array =
          items.arguments().stream().allMatch(Constant.class::isInstance)
              ? new Constant(items.type(), items.call())
              : new Computed(items.type(), items::call);
    } else {
      array = bind(test.array());
    }
    Expr values =
        Types.elementOf(array.type()) == null
            ? casts().implicit(array, Types.arrayOf(left.type()))
            : array;
    Expr.Cursor item = new Expr.Cursor();
    Expr right = new Expr.Field(requireNonNull(Types.elementOf(values.type())), item, 0);
    Routine.Match operator = match(test.operator(), List.of(left, right), test.at());
    if (operator.type() != PgType.BOOL) {
      throw SqlState.DATATYPE_MISMATCH.error("ANY and ALL need a comparison.").at(test.at());
    }
    return new Computed(
        PgType.BOOL,
        () -> {
          Object one = operator.arguments().get(0).get();
          return values.get() instanceof Array all
              ? decide(
                  !test.all(),
                  all.items(),
                  value -> {
                    execution().budget.step();
                    item.row = new Object[] {value};
                    Object other = operator.arguments().get(1).get();
                    return one == null || other == null
                        ? null
                        : operator.apply(List.of(one, other));
                  })
              : null;
        });
  }

  private Expr subquery(Syntax.Subquery subquery) {
    QueryBinder.Relation relation = queries.bind(subquery.query(), scope);
    if (subquery.use() == Syntax.Use.EXISTS) {
      return new Computed(PgType.BOOL, () -> !relation.rows().get().all().isEmpty());
    } else if (relation.columns().size() != 1) {
      throw SqlState.SYNTAX_ERROR
          .error("The subquery has several columns. Select only one.")
          .at(subquery.at());
    }
    PgType type = Types.known(relation.columns().get(0).type());
    if (subquery.use() == Syntax.Use.ARRAY) {
      return new Computed(
          Types.arrayOf(type),
          () -> new Array(Lists.transform(relation.rows().get().all(), row -> row[0]), 1));
    }
    return new Computed(
        type,
        () -> {
          List<@Nullable Object[]> rows = relation.rows().get().all();
          if (rows.size() > 1) {
            throw SqlState.CARDINALITY_VIOLATION.error(
                "A subquery that stands for one value has several rows. Add LIMIT 1.");
          }
          return rows.isEmpty() ? null : rows.get(0)[0];
        });
  }

  private Expr invocation(Syntax.Invocation invocation) {
    Call call = invocation.call();
    Binder inner = invocation.partition() == null ? new Binder(queries, scope, null) : this;
    List<SelectPlan.SortKey> order =
        invocation.order().stream()
            .map(key -> new SelectPlan.SortKey(inner.bind(key.key()), key))
            .toList();
    if (invocation.partition() != null) {
      if (!Set.of("row_number", "rank").contains(call.name())) {
        throw SqlState.FEATURE_NOT_SUPPORTED
            .error("The windows of a catalog query can only be row_number and rank.")
            .at(call.at());
      }
      return selectFor(call)
          .addWindow(call.name().equals("rank"), bind(invocation.partition()), order);
    }
    List<Expr> arguments =
        call.name().equals("count") && call.arguments().isEmpty()
            ? List.of(new Constant(PgType.BOOL, true))
            : inner.bind(call.arguments());
    Routine.Match match = match(call.name(), arguments, call.at());
    if (match.routine().kind() != Routine.Kind.AGGREGATE) {
      throw misplaced(call);
    }
    Syntax filter = requireNonNullElse(invocation.filter(), new Syntax.Literal(PgType.BOOL, true));
    return selectFor(call)
        .addAggregate(match, invocation.distinct(), order, inner.bind(filter, PgType.BOOL));
  }

  private SelectPlan selectFor(Call call) {
    if (select == null) {
      throw misplaced(call);
    }
    return select;
  }

  private static PgException misplaced(Call call) {
    return SqlState.GROUPING_ERROR
        .error("%s cannot be used in this way here. Move it into a subquery.", call.name())
        .at(call.at());
  }
}
