package io.kylinmr.postgres.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.kylinmr.postgres.catalog.Execution.Tracked;
import io.kylinmr.postgres.catalog.QueryBinder.Relation;
import io.kylinmr.postgres.catalog.Scope.Entry;
import io.kylinmr.postgres.type.PgColumn;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.type.SqlState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Puts the items of a FROM into a join, and gives their columns. */
record FromBinder(QueryBinder queries, Scope outer) {
  private static final int MAX_TABLES = 100;

  private Execution execution() {
    return queries.execution();
  }

  Scope bind(List<Syntax.From> items, JoinPlan plan) {
    List<Entry> columns = new ArrayList<>();
    for (Syntax.From item : items) {
      columns.addAll(bind(item, new Scope(List.copyOf(columns), outer), plan));
      if (plan.cursors().size() > MAX_TABLES) {
        throw SqlState.PROGRAM_LIMIT_EXCEEDED.error(
            "The catalog query joins more than %s tables. Split it.", MAX_TABLES);
      }
    }
    return new Scope(columns, outer);
  }

  /** {@code before} has the columns that a function or a LATERAL query may use. */
  private List<Entry> bind(Syntax.From item, Scope before, JoinPlan plan) {
    if (item instanceof Syntax.TableItem table) {
      return add(() -> table(table.table()), table.alias(), plan);
    } else if (item instanceof Syntax.QueryItem query) {
      return add(
          () -> queries.bind(query.query(), query.lateral() ? before : outer), query.alias(), plan);
    } else if (item instanceof Syntax.FunctionItem function) {
      return add(() -> function(function, before), function.alias(), plan);
    }
    return join((Syntax.JoinItem) item, before, plan);
  }

  private List<Entry> add(Supplier<Relation> binding, Syntax.Alias alias, JoinPlan plan) {
    Tracked<Relation> bound = execution().track(binding);
    Supplier<Rows> rows = bound.value().rows();
    Expr.Cursor cursor = execution().newCursor();
    plan.add(cursor, bound.reads(), bound.reads().isEmpty() ? Suppliers.memoize(rows::get) : rows);
    List<Entry> columns = new ArrayList<>();
    for (PgColumn column : renamed(bound.value(), alias).columns()) {
      execution().budget.hold(100);
      Expr.Field field = new Expr.Field(column.type(), cursor, columns.size());
      columns.add(new Entry(alias.name(), column.name(), field, false));
    }
    return columns;
  }

  static Relation renamed(Relation relation, Syntax.Alias alias) {
    List<PgColumn> columns = new ArrayList<>();
    for (PgColumn column : relation.columns()) {
      String name = requireNonNull(Iterables.get(alias.columns(), columns.size(), column.name()));
      columns.add(new PgColumn(name, Types.known(column.type())));
    }
    return new Relation(columns, relation.rows());
  }

  private Relation table(Syntax.Name name) {
    List<String> parts = name.parts();
    String last = name.last();
    Tracked<Relation> own = parts.size() == 1 ? queries.named().get(last) : null;
    if (own != null) {
      own.reads().forEach(execution()::read);
      return own.value();
    }
    // No two system tables share a name, so this is the only one that can be meant.
    Definitions.SystemTable table = execution().definitions.table(last);
    if (table == null || !Objects.equals(execution().names.table(parts), table.oid())) {
      throw SqlState.UNDEFINED_TABLE
          .error(
              "%s is no table of pg_catalog or information_schema. A query of those can read no others.",
              String.join(".", parts))
          .at(name.at());
    }
    return new Relation(table.columns(), () -> execution().tables().rows(table, execution()));
  }

  private Relation function(Syntax.FunctionItem item, Scope before) {
    Binder binder = new Binder(queries, before, null);
    Syntax.Call call = item.call();
    Routine.Match function = binder.match(call.name(), binder.bind(call.arguments()), call.at());
    if (function.routine().kind() == Routine.Kind.AGGREGATE) {
      throw SqlState.GROUPING_ERROR.error("An aggregate cannot stand in FROM.").at(call.at());
    }
    List<PgColumn> columns = new ArrayList<>(function.routine().fields());
    boolean record = !columns.isEmpty();
    if (!record) {
      columns.add(new PgColumn(item.alias().name(), function.type()));
    }
    if (item.ordinality()) {
      columns.add(new PgColumn("ordinality", PgType.INT8));
    }
    return new Relation(
        columns,
        () -> {
          List<@Nullable Object[]> rows = new ArrayList<>();
          for (Object value : function.rows()) {
            @Nullable Object[] fields =
                record && value instanceof Values.Array all
                    ? all.items().toArray()
                    : new Object[] {value};
            @Nullable Object[] row = Arrays.copyOf(fields, columns.size());
            if (item.ordinality()) {
              row[row.length - 1] = rows.size() + 1L;
            }
            rows.add(execution().budget.keep(row));
          }
          return new Rows(rows);
        });
  }

  private List<Entry> join(Syntax.JoinItem join, Scope before, JoinPlan plan) {
    JoinPlan side = join.outer() ? new JoinPlan(execution().budget) : plan;
    List<Entry> first = bind(join.first(), before, join.right() ? side : plan);
    List<Entry> second = bind(join.second(), new Scope(first, before), join.right() ? plan : side);
    List<Entry> columns = new ArrayList<>(first);
    columns.addAll(second);
    Binder binder = new Binder(queries, new Scope(List.copyOf(columns), before), null);
    if (join.on() != null) {
      binder.addConditions(join.on(), side);
    }
    for (String name : Lists.reverse(join.using())) {
      Syntax.Name shared = new Syntax.Name(List.of(name), false, -1);
      Entry left = new Scope(first, null).resolve(shared).get(0);
      Entry right = new Scope(second, null).resolve(shared).get(0);
      binder.addEquality(
          execution().track(() -> binder.read(left)),
          execution().track(() -> binder.read(right)),
          -1,
          side);
      columns.replaceAll(
          it ->
              it.equals(left) || it.equals(right)
                  ? new Entry(it.table(), name, it.field(), true)
                  : it);
      columns.add(0, new Entry("", name, (join.right() ? right : left).field(), false));
    }
    if (join.outer()) {
      plan.addOuter(side);
    }
    return columns;
  }
}
