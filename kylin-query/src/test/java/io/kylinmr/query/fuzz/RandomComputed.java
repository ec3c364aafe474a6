package io.kylinmr.query.fuzz;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.kylinmr.cube.expression.ComputedColumns;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.query.filter.DefinitionSql;
import io.kylinmr.query.testing.Warehouse;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Gives a cube computed dimensions, and measures over expressions. */
final class RandomComputed {
  private static final int TRIES = 12;
  private static final int MOST = 2;

  private final Dice dice;
  private final Star star;
  private final Warehouse warehouse;
  private final Model model;
  private final Set<ColumnRef> taken = new HashSet<>();

  /** The warehouse has the star's tables and its model. */
  RandomComputed(Dice dice, Star star, Warehouse warehouse) throws IOException {
    this.dice = dice;
    this.star = star;
    this.warehouse = warehouse;
    model = warehouse.catalog().models(Warehouse.PROJECT).get(0);
  }

  Design addTo(Design cube) throws SQLException {
    List<Computed> all = new ArrayList<>();
    for (boolean dimension : List.of(true, false)) {
      int wanted = all.size() + dice.between(1, MOST);
      for (int tries = 0; tries < TRIES && all.size() < wanted; tries++) {
        Computed next = next(dimension);
        if (isUsable(next)) {
          all.add(next);
        }
      }
    }
    List<String> dimensions = all.stream().filter(Computed::dimension).map(Computed::name).toList();
    List<String> measures = new ArrayList<>();
    for (Computed each : all) {
      each.measures()
          .forEach(
              call -> measures.add(call.formatted(each.name() == null ? each.sql() : each.name())));
    }
    Map<String, Object> definition = new TreeMap<>(cube.definition());
    definition.put("dimensions", joined(definition.get("dimensions"), dimensions));
    definition.put("measures", joined(definition.get("measures"), measures));
    Object rowKey = ((Map<?, ?>) definition.get("rowkey")).get("rowkey_columns");
    definition.put("rowkey", Map.of("rowkey_columns", joined(rowKey, dimensions)));
    return cube.with(all, definition);
  }

  private static List<Object> joined(Object list, List<String> more) {
    return Stream.concat(((List<?>) list).stream(), more.stream()).map(Object.class::cast).toList();
  }

  private Computed next(boolean dimension) {
    List<Field> fields =
        dice.some(2, 3, star.fields(dimension ? SourceTable::attributes : SourceTable::metrics));
    List<Term> columns =
        fields.stream().map(field -> field.column().as(Computed.placeOf(field))).toList();
    Expressions expressions = new Expressions(new Draft(dice, dice, false), columns);
    List<Term> spellings =
        dimension || dice.percent(50)
            ? List.of(expressions.over(expressions.any()))
            : inEitherOrder(columns.get(0), Iterables.getLast(columns));
    return new Computed(
        dimension || dice.percent(50) ? "CC" + taken.size() : null,
        spellings,
        fields.stream()
            .filter(field -> spellings.get(0).sql().contains(Computed.placeOf(field)))
            .toList(),
        dimension);
  }

  private List<Term> inEitherOrder(Term x, Term y) {
    Type type = Collections.max(List.of(x.type(), y.type()));
    return dice
        .of(
            List.of("(%s + %s)", "(%2$s + %1$s)"),
            List.of("(%s * (1 - %s))", "((1 - %2$s) * %1$s)"),
            List.of(
                "(CASE WHEN %s <= 15 THEN %s ELSE 0 * %1$s END)",
                "(CASE WHEN 15 >= %s THEN %s ELSE %1$s * 0 END)"))
        .stream()
        .map(form -> new Term(form.formatted(x, y), type, (type == x.type() ? x : y).samples()))
        .toList();
  }

  /** Whether it is new, and a build can compute it for every row. */
  private boolean isUsable(Computed candidate) throws SQLException {
    if (!candidate.dimension() && !candidate.spellings().get(0).type().isNumber()) {
      return false;
    }
    try {
      ColumnRef column =
          ColumnRef.of(new DefinitionSql().compile(candidate.sql(), null, model::column));
      new ComputedColumns(List.of(column)).of(rowsOf(column.inputs()));
      return column.computation().formula().parts().size() > 2 && taken.add(column);
    } catch (InvalidInputException e) {
      return false;
    }
  }

  private List<List<Object>> rowsOf(List<ColumnRef> columns) throws SQLException {
    StringBuilder sql =
        new StringBuilder("SELECT " + Spelling.list(columns) + " FROM " + Star.FACT);
    for (Link link : star.links()) {
      String on =
          Streams.zip(link.primaryKey().stream(), link.foreignKey().stream(), "%s = %s"::formatted)
              .collect(joining(" AND "));
      sql.append(" LEFT JOIN %s %s ON %s".formatted(link.table().name(), link.alias(), on));
    }
    return warehouse.duckDb().rows(sql.toString());
  }
}
