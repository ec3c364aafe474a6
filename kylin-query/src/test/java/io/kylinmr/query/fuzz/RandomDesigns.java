package io.kylinmr.query.fuzz;

import io.kylinmr.cube.segment.SegmentSettings;
import java.time.LocalDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Designs cubes over a model. */
final class RandomDesigns {
  private static final int MOST_COLUMNS = 7;

  private final Dice dice;
  private final Star star;
  private final Set<Field> rowKey = new LinkedHashSet<>();
  private final List<Field> derived = new ArrayList<>();
  private final Set<String> measures = new LinkedHashSet<>();

  private RandomDesigns(Dice dice, Star star) {
    this.dice = dice;
    this.star = star;
  }

  static Design generate(Dice dice, Star star, String name, boolean keepsRows) {
    return new RandomDesigns(dice, star).design(name, keepsRows);
  }

  private Design design(String name, boolean keepsRows) {
    chooseDimensions();
    chooseMeasures();
    List<Field> order = dice.shuffled(rowKey);
    Field shardBy = dice.percent(40) ? dice.pick(order) : null;
    List<Object> dimensions = new ArrayList<>(names(order));
    for (Field field : derived) {
      dimensions.add(Map.of("table", field.alias(), "derived", List.of(field.column().name())));
    }
    Map<String, Object> cube = new TreeMap<>();
    cube.put("name", name);
    cube.put("model_name", Star.NAME);
    cube.put("dimensions", dimensions);
    // Every row is built, so a query about other times has DuckDB's answer too.
    cube.put("override_kylin_properties", Map.of(SegmentSettings.ACCEPT_HOLES.key(), "true"));
    cube.put(
        "measures",
        measures.stream().map(call -> call.replace("DISTINCT_OF(", "COUNT(DISTINCT ")).toList());
    cube.put(
        "rowkey",
        Map.of(
            "rowkey_columns",
            order.stream().map(field -> keyColumn(field, field.equals(shardBy))).toList()));
    if (order.size() > 5 || dice.percent(60)) {
      cube.put("aggregation_groups", dice.times(1, 2, this::group));
    }
    if (keepsRows) {
      cube.put("keep_rows", true);
      if (dice.percent(50)) {
        cube.put("sort_rows_by", List.of(dice.of("BUYER", "SELLER", "M0", "A1")));
      }
    }
    return new Design(name, order, derived, measures, cube, List.of());
  }

  private void chooseDimensions() {
    if (star.partition() != null && dice.percent(85)) {
      rowKey.add(star.partition());
    }
    dice.some(1, 3, star.fact().attributes()).forEach(c -> rowKey.add(new Field(Star.FACT, c)));
    for (Link link : dice.shuffled(star.links())) {
      if (rowKey.size() >= MOST_COLUMNS) {
        break;
      }
      List<Field> attributes =
          dice.shuffled(link.table().attributes()).stream()
              .map(column -> new Field(link.alias(), column))
              .toList();
      if (link.lookup() && dice.percent(55)) {
        rowKey.addAll(link.foreignKey());
        derived.addAll(attributes.subList(0, dice.between(1, attributes.size() - 1)));
      }
      if (dice.percent(45)) {
        rowKey.add(attributes.get(attributes.size() - 1));
      } else if (dice.percent(40)) {
        rowKey.addAll(dice.of(link.primaryKey(), link.foreignKey()));
      }
    }
  }

  private void chooseMeasures() {
    List<Field> summed = new ArrayList<>(star.fields(SourceTable::metrics));
    rowKey.stream().filter(field -> field.type().isNumber()).limit(1).forEach(summed::add);
    measures.add(Design.measure("SUM", star.factField("M0")));
    for (Field field : summed) {
      maybe(75, "SUM", field);
      maybe(45, "COUNT", field);
      maybe(40, "MIN", field);
      maybe(40, "MAX", field);
    }
    maybe(70, "DISTINCT_OF", star.factField("BUYER"));
    // A sketch that must lose to the exact answer which the cuboids hold.
    maybe(30, "APPROX_COUNT_DISTINCT", dice.pick(List.copyOf(rowKey)));
    maybe(50, "TOP_N", star.factField("M0"), star.factField("SELLER"));
    maybe(40, "RAW", star.factField("M1"));
    if (rowKey.contains(star.factField("A0"))) {
      maybe(70, "EXTENDED_COLUMN", star.factField("A0"), star.factField("REMARK"));
    }
  }

  private void maybe(int percent, String function, Field... arguments) {
    if (dice.percent(percent)) {
      measures.add(Design.measure(function, arguments));
    }
  }

  private Map<String, Object> keyColumn(Field field, boolean shardBy) {
    String encoding = dice.percent(40) ? "dict" : encoding(field.column());
    return Map.of("column", field.toString(), "encoding", encoding, "isShardBy", shardBy);
  }

  private String encoding(SourceColumn column) {
    List<Object> values = column.samples();
    return switch (column.type()) {
      case BOOLEAN -> "boolean";
      case INTEGER -> values.stream().allMatch(v -> (Long) v >= 0) ? "int:8" : "integer:8";
      case TEXT ->
          values.stream().allMatch(v -> v.toString().matches("[0-9a-f]+"))
              ? "fixed_length_hex:4"
              : "fixed_length:12";
      case DATE -> "date";
      case TIMESTAMP ->
          values.stream().allMatch(v -> ((LocalDateTime) v).getNano() == 0) ? "time" : "dict";
      default -> "dict";
    };
  }

  private Map<String, Object> group() {
    List<String> includes = names(dice.some(2, 6, rowKey));
    Deque<String> free = new ArrayDeque<>(includes);
    Map<String, Object> rules = new TreeMap<>();
    if (free.size() > 1 && dice.percent(40)) {
      rules.put("mandatory_dims", List.of(free.pop()));
    }
    for (String rule : dice.shuffled(List.of("hierarchy_dims", "joint_dims"))) {
      if (free.size() >= 2 && dice.percent(60)) {
        rules.put(rule, List.of(List.of(free.pop(), free.pop())));
      }
    }
    return Map.of("includes", includes, "select_rule", rules);
  }

  private static List<String> names(List<Field> fields) {
    return fields.stream().map(Field::toString).toList();
  }
}
