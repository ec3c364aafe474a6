package io.kylinmr.server.lifecycle;

import static java.util.stream.Collectors.joining;

import io.kylinmr.catalog.DefinitionFile;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * What a definition makes segments hold. With a join, the shop's name is a derived dimension.
 *
 * @param sparse whether the first dimension is mandatory, which removes cuboids
 */
record Shape(Set<Dimension> dimensions, Set<Total> totals, Joined join, boolean sparse) {
  static final Shape FULL =
      new Shape(EnumSet.allOf(Dimension.class), EnumSet.allOf(Total.class), Joined.LEFT, false);

  enum Dimension {
    D,
    SHOP,
    CHANNEL
  }

  enum Joined {
    NONE,
    LEFT,
    INNER
  }

  enum Total {
    ROWS("count(*)", "'COUNT(*)'"),
    SUM("sum(v)", "'SUM(V)'"),
    MAX("max(v)", "'MAX(V)'"),
    USERS(
        "count(distinct who)",
        "{'name': 'users', 'function': {'expression': 'COUNT_DISTINCT', 'parameter': {'type': 'column', 'value': 'WHO'}, 'returntype': 'bitmap'}}");

    final String sql;
    private final String json;

    Total(String sql, String json) {
      this.sql = sql;
      this.json = json;
    }
  }

  /** Adds or removes a dimension, a measure, cuboids or the join. */
  Shape changed(Random random) {
    Set<Dimension> keys = EnumSet.copyOf(dimensions);
    Set<Total> measures = EnumSet.copyOf(totals);
    int what = random.nextInt(7);
    if (what < 2) {
      toggle(keys, Dimension.values()[random.nextInt(3)]);
    } else if (what < 4) {
      toggle(measures, Total.values()[random.nextInt(1, 4)]);
    }
    Joined joined = what > 4 ? Joined.values()[random.nextInt(3)] : join;
    if (joined != Joined.NONE) {
      keys.add(Dimension.SHOP);
    }
    Shape next = new Shape(keys, measures, joined, sparse ^ what == 4);
    return keys.size() < 2 || next.equals(this) ? changed(random) : next;
  }

  private static <T> void toggle(Set<T> set, T member) {
    if (!set.remove(member)) {
      set.add(member);
    }
  }

  /** The tables, the model and a cube, whose JSON ends with {@code moreFields}. */
  List<DefinitionFile> files(String cube, String moreFields) {
    List<String> keys = dimensions.stream().map(key -> "'" + key + "'").toList();
    return List.of(
        file(
            "table/DEFAULT.VISITS",
            "{'database': 'DEFAULT', 'name': 'VISITS', 'columns': [{'name': 'D', 'datatype': 'date'}, {'name': 'SHOP', 'datatype': 'int'},"
                + " {'name': 'CHANNEL', 'datatype': 'string'}, {'name': 'WHO', 'datatype': 'string'}, {'name': 'V', 'datatype': 'int'}]}"),
        file(
            "table/DEFAULT.SHOPS",
            "{'database': 'DEFAULT', 'name': 'SHOPS', 'columns': [{'name': 'ID', 'datatype': 'int'}, {'name': 'NAME', 'datatype': 'string'}]}"),
        file(
            "model_desc/m",
            "{'name': 'm', 'fact_table': 'DEFAULT.VISITS', 'partition_desc': {'partition_date_column': 'D'}, 'lookups': [%s]}"
                .formatted(
                    join == Joined.NONE
                        ? ""
                        : "{'table': 'DEFAULT.SHOPS', 'join': {'type': '%s', 'primary_key': ['ID'], 'foreign_key': ['SHOP']}}"
                            .formatted(join))),
        file(
            "cube_desc/" + cube,
            ("{'name': '%s', 'model_name': 'm', 'partition_date_start': '%s', 'dimensions': [%s%s], 'measures': [%s],"
                    + " 'aggregation_groups': [{'includes': %s, 'select_rule': {'mandatory_dims': [%s]}}] %s}")
                .formatted(
                    cube,
                    Days.date(Days.ALL.from()),
                    String.join(", ", keys),
                    join == Joined.NONE ? "" : ", {'table': 'SHOPS', 'derived': ['NAME']}",
                    totals.stream().map(total -> total.json).collect(joining(", ")),
                    keys,
                    sparse ? keys.get(0) : "",
                    moreFields)));
  }

  private static DefinitionFile file(String path, String json) {
    return new DefinitionFile(path + ".json", json.replace('\'', '"'));
  }
}
