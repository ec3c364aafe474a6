package io.kylinmr.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.server.Kylin;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A TPC-H star with 16 dimensions, and seeded queries of it. */
final class WideStar {
  /** The most popular first. */
  static final List<String> DIMENSIONS =
      List.of(
          "ship_year",
          "c_region",
          "segment",
          "ship_month",
          "maker",
          "c_nation",
          "ship_mode",
          "brand",
          "s_region",
          "priority",
          "return_flag",
          "s_nation",
          "container",
          "line_status",
          "instruction",
          "part_size");

  private static final ImmutableMap<String, String> TABLES =
      ImmutableMap.of(
          "sales",
          "ship_date date, customer int, supplier int, part int, ship_mode string, priority string, return_flag string, line_status string, instruction string, price decimal(15,2), quantity int",
          "days",
          "ship_date date, ship_year string, ship_month string",
          "customers",
          "customer int, c_region string, c_nation string, segment string",
          "suppliers",
          "supplier int, s_region string, s_nation string",
          "parts",
          "part int, maker string, brand string, container string, part_size string");

  /** A query, and the dimensions that it needs. */
  record Query(String sql, Set<String> dimensions) {}

  private final Map<String, List<String>> rows = new HashMap<>();

  WideStar(double scale) throws IOException {
    Tpch tpch = new Tpch(scale);
    rows.put(
        "days",
        StarTable.FIRST_DAY
            .datesUntil(StarTable.END_DAY)
            .map(day -> TextTable.line(day, day.getYear(), YearMonth.from(day)))
            .toList());
    rows.put(
        "customers",
        Lists.transform(
            tpch.customers(),
            one ->
                TextTable.line(
                    one.getCustomerKey(),
                    tpch.region(one.getNationKey()),
                    tpch.nation(one.getNationKey()),
                    one.getMarketSegment())));
    rows.put(
        "suppliers",
        Lists.transform(
            tpch.suppliers(),
            one ->
                TextTable.line(
                    one.getSupplierKey(),
                    tpch.region(one.getNationKey()),
                    tpch.nation(one.getNationKey()))));
    rows.put(
        "parts",
        Lists.transform(
            tpch.parts(),
            one ->
                TextTable.line(
                    one.getPartKey(),
                    one.getManufacturer(),
                    one.getBrand(),
                    one.getContainer(),
                    one.getSize())));
    List<String> sales = new ArrayList<>();
    tpch.forEachItem(
        (item, order) ->
            sales.add(
                TextTable.line(
                    LocalDate.ofEpochDay(item.getShipDate()),
                    order.getCustomerKey(),
                    item.getSupplierKey(),
                    item.getPartKey(),
                    item.getShipMode(),
                    order.getOrderPriority(),
                    item.getReturnFlag(),
                    item.getStatus(),
                    item.getShipInstructions(),
                    BigDecimal.valueOf(item.getExtendedPriceInCents(), 2),
                    item.getQuantity())));
    rows.put("sales", sales);
  }

  /** Gives Hive the tables, and a project those and a model of its own name. */
  void define(Kylin kylin, Path folder, String project) throws IOException, InterruptedException {
    for (Map.Entry<String, String> table : TABLES.entrySet()) {
      Path file = TextTable.newFile(table.getKey(), folder);
      Files.writeString(file, String.join("", requireNonNull(rows.get(table.getKey()))));
      kylin
          .hive()
          .run(
              TextTable.createInHive(
                  table.getKey(), table.getValue(), folder.resolve(table.getKey())));
    }
    kylin.tables().load(project, TABLES.keySet().stream().map(TableName::parse).toList());
    String joins =
        lookups()
            .map(
                table ->
                    """
                    {"table": "%s", "join": {"type": "inner", "primary_key": ["%2$s"], "foreign_key": ["sales.%2$s"]}}"""
                        .formatted(table, columnsOf(table).get(0)))
            .collect(joining(", "));
    String model =
        "{\"name\": \"%s\", \"fact_table\": \"sales\", \"lookups\": [%s]}"
            .formatted(project, joins);
    kylin.catalog().apply(List.of(new DefinitionFile("model.json", model)), project, false);
  }

  /**
   * Each groups by one to three dimensions, and has up to two more equal to a value of the data.
   * The nth dimension is drawn in proportion to 1 / n.
   */
  List<Query> queries(int count, Random random) {
    return Stream.generate(() -> query(random)).limit(count).toList();
  }

  private Query query(Random random) {
    int grouped = 1 + random.nextInt(3);
    int filtered = random.nextInt(3);
    Map<String, Double> ranks = new HashMap<>();
    DIMENSIONS.forEach(
        name -> ranks.put(name, random.nextExponential() * (DIMENSIONS.indexOf(name) + 1)));
    List<String> used =
        ranks.entrySet().stream()
            .sorted(Map.Entry.comparingByValue())
            .map(Map.Entry::getKey)
            .limit(grouped + filtered)
            .collect(Collectors.toList());
    Collections.shuffle(used, random);
    String keys = String.join(", ", used.subList(0, grouped));
    String joins =
        lookups()
            .filter(table -> !Collections.disjoint(columnsOf(table), used))
            .map(
                table ->
                    " join %s on sales.%2$s = %1$s.%2$s".formatted(table, columnsOf(table).get(0)))
            .collect(joining());
    String where =
        used.stream()
            .skip(grouped)
            .map(name -> " and %s = '%s'".formatted(name, valueOf(name, random)))
            .collect(joining());
    return new Query(
        "select %s, sum(price), sum(quantity), count(*) from sales%s%s group by %1$s order by %1$s"
            .formatted(keys, joins, where.replaceFirst("and", "where")),
        Set.copyOf(used));
  }

  private String valueOf(String dimension, Random random) {
    String table =
        TABLES.keySet().stream()
            .filter(any -> columnsOf(any).contains(dimension))
            .findFirst()
            .orElseThrow();
    List<String> lines = requireNonNull(rows.get(table));
    return Splitter.on('|')
        .splitToList(lines.get(random.nextInt(lines.size())).strip())
        .get(columnsOf(table).indexOf(dimension));
  }

  private static Stream<String> lookups() {
    return TABLES.keySet().stream().skip(1);
  }

  private static List<String> columnsOf(String table) {
    return Splitter.on(", ")
        .splitToStream(requireNonNull(TABLES.get(table)))
        .map(column -> column.substring(0, column.indexOf(' ')))
        .toList();
  }
}
