package io.kylinmr.postgres.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.kylinmr.postgres.catalog.Execution.Tracked;
import io.kylinmr.postgres.catalog.Expr.Cursor;
import io.kylinmr.postgres.catalog.Syntax.Ordered;
import io.kylinmr.postgres.catalog.Syntax.Query;
import io.kylinmr.postgres.catalog.Syntax.SetOperation;
import io.kylinmr.postgres.type.PgColumn;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns queries into relations.
 *
 * @param parameters the values of $1 and so on
 * @param named the tables that WITH has defined
 */
record QueryBinder(
    Execution execution, List<Expr> parameters, Map<String, Tracked<QueryBinder.Relation>> named) {
  record Relation(List<PgColumn> columns, Supplier<Rows> rows) {}

  static Relation bind(Execution execution, Query query, List<Expr> parameters) {
    return new QueryBinder(execution, parameters, Map.of()).bind(query, new Scope(List.of(), null));
  }

  /** A query that reads no row from outside itself runs only once. */
  Relation bind(Query query, Scope outer) {
    Tracked<Relation> bound = execution.track(() -> bindAnew(query, outer));
    Relation relation = bound.value();
    return bound.reads().isEmpty()
        ? new Relation(relation.columns(), Suppliers.memoize(relation.rows()::get))
        : relation;
  }

  Expr parameter(Syntax.Parameter parameter) {
    if (parameter.number() < 1 || parameter.number() > parameters.size()) {
      throw SqlState.UNDEFINED_PARAMETER
          .error("There is no parameter $%s. Send a value for it.", parameter.number())
          .at(parameter.at());
    }
    Expr value = parameters.get(parameter.number() - 1);
    if (value instanceof Expr.Field argument) {
      execution.read(argument.cursor());
    }
    return value;
  }

  private Relation bindAnew(Query query, Scope outer) {
    if (query instanceof Syntax.With with) {
      Tracked<Relation> table = execution.track(() -> definition(with, outer));
      return with(with.alias().name(), table).bind(with.rest(), outer);
    } else if (query instanceof SetOperation operation) {
      return combine(operation, operation.parts().stream().map(it -> bind(it, outer)).toList());
    } else if (query instanceof Ordered ordered) {
      return limited(ordered, outer);
    }
    return select((Syntax.Select) query, List.of(), outer);
  }

  private QueryBinder with(String name, Tracked<Relation> table) {
    Map<String, Tracked<Relation>> more = new HashMap<>(named);
    more.put(name, table);
    return new QueryBinder(execution, parameters, more);
  }

  private Relation definition(Syntax.With with, Scope outer) {
    if (!with.recursive()
        || !(with.definition() instanceof SetOperation union)
        || !union.operator().equals("union")
        || union.parts().size() != 2) {
      return FromBinder.renamed(bind(with.definition(), outer), with.alias());
    }
    Relation seed = FromBinder.renamed(bind(union.parts().get(0), outer), with.alias());
    List<@Nullable Object[]> latest = new ArrayList<>();
    Cursor round = execution.newCursor();
    Relation working = new Relation(seed.columns(), () -> new Rows(latest));
    QueryBinder inner = with(with.alias().name(), new Tracked<>(working, Set.of(round)));
    Tracked<Relation> step = execution.track(() -> inner.bind(union.parts().get(1), outer));
    if (!step.reads().contains(round)) {
      return combine(union, List.of(seed, step.value()));
    }
    Supplier<List<@Nullable Object[]>> next = converted(step.value(), seed.columns());
    return new Relation(
        seed.columns(),
        () -> {
          List<@Nullable Object[]> all = new ArrayList<>();
          Set<@Nullable Object> seen = new HashSet<>();
          for (var rows = seed.rows().get().all(); !rows.isEmpty(); rows = next.get()) {
            latest.clear();
            rows.stream()
                .filter(row -> union.all() || seen.add(Values.key(row)))
                .forEach(latest::add);
            if (!all.addAll(latest)) {
              break;
            }
          }
          return new Rows(all);
        });
  }

  private Relation combine(SetOperation operation, List<Relation> parts) {
    List<PgColumn> columns = new ArrayList<>();
    for (PgColumn first : parts.get(0).columns()) {
      List<PgType> types =
          parts.stream()
              .map(it -> requireNonNull(Iterables.get(it.columns(), columns.size(), first)).type())
              .toList();
      columns.add(new PgColumn(first.name(), Casts.common(types)));
    }
    var inputs = parts.stream().map(part -> converted(part, columns)).toList();
    return new Relation(
        columns,
        () -> {
          List<@Nullable Object[]> rows = new ArrayList<>(inputs.get(0).get());
          for (var input : inputs.subList(1, inputs.size())) {
            if (operation.operator().equals("union")) {
              rows.addAll(input.get());
              continue;
            }
            Multiset<@Nullable Object> others = HashMultiset.create();
            input.get().forEach(row -> others.add(Values.key(row)));
            boolean except = operation.operator().equals("except");
            Predicate<@Nullable Object> isThere =
                operation.all() ? others::remove : others::contains;
            rows.removeIf(row -> isThere.test(Values.key(row)) == except);
          }
          Set<@Nullable Object> seen = new HashSet<>();
          rows.removeIf(row -> !operation.all() && !seen.add(Values.key(row)));
          return new Rows(rows);
        });
  }

  private Supplier<List<@Nullable Object[]>> converted(Relation relation, List<PgColumn> wanted) {
    if (relation.columns().size() != wanted.size()) {
      throw SqlState.SYNTAX_ERROR.error(
          "The parts of a UNION or the like differ in their numbers of columns. Make them equal.");
    }
    Cursor cursor = new Cursor();
    List<Expr> values = new ArrayList<>();
    for (int i = 0; i < wanted.size(); i++) {
      Expr own = new Expr.Field(relation.columns().get(i).type(), cursor, i);
      values.add(execution.casts.implicit(own, wanted.get(i).type()));
    }
    return () -> {
      List<@Nullable Object[]> rows = new ArrayList<>();
      for (@Nullable Object[] row : relation.rows().get().all()) {
        cursor.row = row;
        rows.add(execution.budget.keep(Expr.valuesOf(values)));
      }
      return rows;
    };
  }

  private Relation limited(Ordered ordered, Scope outer) {
    Syntax.Select select =
        ordered.query() instanceof Syntax.Select own
            ? own
            : Syntax.Select.of(
                List.of(new Syntax.Item(new Syntax.Name(List.of(), true, 0), "")),
                List.of(
                    new Syntax.QueryItem(ordered.query(), false, new Syntax.Alias("", List.of()))));
    Relation all = select(select, ordered.order(), outer);
    Supplier<Long> offset = count(ordered.offset(), 0, outer);
    Supplier<Long> limit = count(ordered.limit(), Long.MAX_VALUE, outer);
    return new Relation(
        all.columns(),
        () ->
            new Rows(
                all.rows().get().all().stream().skip(offset.get()).limit(limit.get()).toList()));
  }

  private Supplier<Long> count(@Nullable Syntax given, long otherwise, Scope outer) {
    Expr value = given == null ? null : new Binder(this, outer, null).bind(given, PgType.INT8);
    return () -> {
      long count = value != null && value.get() instanceof Long number ? number : otherwise;
      if (count < 0) {
        throw SqlState.INVALID_PARAMETER_VALUE.error("LIMIT or OFFSET is negative. Correct it.");
      }
      return count;
    };
  }

  private Relation select(Syntax.Select select, List<Syntax.Order> orderBy, Scope outer) {
    JoinPlan from = new JoinPlan(execution.budget);
    Scope scope = new FromBinder(this, outer).bind(select.from(), from);
    if (select.where() != null) {
      new Binder(this, scope, null).addConditions(select.where(), from);
    }
    SelectPlan plan = new SelectPlan(execution.budget, from);
    Binder binder = new Binder(this, scope, plan);
    List<PgColumn> columns = new ArrayList<>();
    List<Expr> values = new ArrayList<>();
    for (Syntax.Item item : select.items()) {
      if (item.value() instanceof Syntax.Name name && name.star()) {
        for (Scope.Entry column : scope.resolve(name)) {
          execution.budget.hold(200);
          values.add(binder.read(column));
          columns.add(new PgColumn(column.name(), column.field().type()));
        }
      } else {
        values.add(binder.bind(item.value()));
        columns.add(new PgColumn(item.name(), values.get(columns.size()).type()));
      }
    }
    Function<Syntax, Expr> key =
        node -> {
          int output = outputOf(node, columns);
          return output < 0 ? binder.bind(node) : values.get(output);
        };
    plan.group(
        select.groupBy().stream()
            .map(
                it ->
                    it instanceof Syntax.Name name && !scope.find(name).isEmpty()
                        ? binder.bind(it)
                        : key.apply(it))
            .toList(),
        select.having() == null ? null : binder.bind(select.having(), PgType.BOOL));
    List<SelectPlan.SortKey> order =
        orderBy.stream().map(it -> new SelectPlan.SortKey(key.apply(it.key()), it)).toList();
    List<Syntax> on = select.distinct();
    List<Expr> distinct =
        on == null ? List.of() : on.isEmpty() ? values : on.stream().map(key).toList();
    return new Relation(columns, () -> new Rows(plan.rows(values, order, distinct)));
  }

  /** The selected column that a key names by its number or name, or -1. */
  private static int outputOf(Syntax key, List<PgColumn> columns) {
    if (key instanceof Syntax.Literal literal && literal.value() instanceof Long number) {
      if (number < 1 || number > columns.size()) {
        throw SqlState.UNDEFINED_COLUMN.error(
            "The query selects no column %s. Correct it.", number);
      }
      return number.intValue() - 1;
    }
    return key instanceof Syntax.Name name && name.parts().size() == 1
        ? Lists.transform(columns, PgColumn::name).indexOf(name.parts().get(0))
        : -1;
  }
}
