package io.kylinmr.dist;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A small star with a cube, and its totals by a plain group-by. Each file is a mapper's input. */
final class Orders {
  static final String CUBE = "orders";
  static final String PROJECT = "shop";
  static final LocalDate FIRST_DAY = LocalDate.of(2024, 3, 8);
  static final int DAYS = 4;

  /** The query that {@link #totals} answers. */
  static final String TOTALS =
      "select placed, city, count(*), sum(price), count(distinct buyer) from orders"
          + " join shops on orders.shop = shops.shop group by placed, city order by placed, city";

  private static final int ROWS_PER_FILE = 1500;
  private static final List<String> CITIES = List.of("Lima", "Łódź", "Oslo", "東京");

  /** Orders also name the shop after these, which the join drops. */
  private static final int SHOPS = 20;

  private record Order(LocalDate placed, int shop, String buyer, BigDecimal price) {}

  private final String database;
  private final List<List<Order>> files = new ArrayList<>();

  /** Tests that share a Hive each name a database of their own. */
  Orders(String database, int fileCount) {
    this.database = database;
    Random random = new Random(fileCount);
    for (int file = 0; file < fileCount; file++) {
      files.add(
          Stream.generate(
                  () ->
                      new Order(
                          FIRST_DAY.plusDays(random.nextInt(DAYS)),
                          random.nextInt(SHOPS + 1),
                          "buyer " + random.nextInt(300),
                          BigDecimal.valueOf(random.nextInt(100_000), 2)))
              .limit(ROWS_PER_FILE)
              .toList());
    }
  }

  /** Imports the rows, and applies the definitions with these overrides of the cube. */
  void install(Shell shell, Map<String, String> overrides)
      throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory(shell.data().getParent(), "orders");
    Stream<String> shops = IntStream.range(0, SHOPS).mapToObj(shop -> shop + "," + cityOf(shop));
    shell.run(
        "import",
        csv(folder, "shop,city", shops),
        "--project",
        PROJECT,
        "--table",
        database + ".SHOPS");
    List<Object> command =
        new ArrayList<>(List.of("import", "--project", PROJECT, "--table", database + ".ORDERS"));
    for (List<Order> orders : files) {
      command.add(
          csv(
              folder,
              "placed,shop,buyer,price",
              orders.stream().map(o -> o.placed + "," + o.shop + "," + o.buyer + "," + o.price)));
    }
    shell.run(command.toArray());
    define(shell, overrides);
  }

  void define(Shell shell, Map<String, String> overrides) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory(shell.data().getParent(), "definitions");
    Files.writeString(
        folder.resolve("model.json"),
        """
        {"name": "orders", "fact_table": "%1$s.ORDERS",
         "lookups": [{"table": "%1$s.SHOPS",
                      "join": {"type": "inner", "primary_key": ["SHOP"], "foreign_key": ["SHOP"]}}],
         "partition_desc": {"partition_date_column": "PLACED"}}
        """
            .formatted(database));
    Files.writeString(
        folder.resolve("cube.json"),
        """
        {"name": "orders", "model_name": "orders", "partition_date_start": "%s",
         "dimensions": ["PLACED", "CITY"],
         "measures": ["SUM(PRICE)", "MAX(PRICE)", "COUNT(DISTINCT BUYER)", "TOP_N(PRICE, BUYER)",
                      "APPROX_COUNT_DISTINCT(BUYER, ORDERS.SHOP)", "PERCENTILE_APPROX(ORDERS.SHOP)"],
         "override_kylin_properties": %s}
        """
            .formatted(FIRST_DAY, new ObjectMapper().writeValueAsString(overrides)));
    shell.run("apply", folder, "--project", PROJECT);
  }

  /** The answer to {@link #TOTALS} once the first {@code days} days are built. */
  List<List<String>> totals(int days) {
    Map<String, List<Order>> groups =
        files.stream()
            .flatMap(List::stream)
            .filter(order -> order.shop < SHOPS && order.placed.isBefore(FIRST_DAY.plusDays(days)))
            .collect(
                Collectors.groupingBy(
                    order -> order.placed + cityOf(order.shop), TreeMap::new, Collectors.toList()));
    return groups.values().stream()
        .map(
            group ->
                Stream.of(
                        group.get(0).placed,
                        cityOf(group.get(0).shop),
                        group.size(),
                        group.stream().map(Order::price).reduce(BigDecimal::add).orElseThrow(),
                        group.stream().map(Order::buyer).distinct().count())
                    .map(Object::toString)
                    .toList())
        .toList();
  }

  BigDecimal lowestPrice() {
    return files.stream()
        .flatMap(List::stream)
        .map(Order::price)
        .reduce(BigDecimal::min)
        .orElseThrow();
  }

  static List<List<String>> query(Shell shell, String sql)
      throws IOException, InterruptedException {
    return shell
        .json("query", PROJECT, sql)
        .path("results")
        .valueStream()
        .map(row -> row.valueStream().map(JsonNode::asText).toList())
        .toList();
  }

  private static String cityOf(int shop) {
    return CITIES.get(shop % CITIES.size());
  }

  private static Path csv(Path folder, String header, Stream<String> rows) throws IOException {
    return Files.write(
        Files.createTempFile(folder, "rows", ".csv"),
        Stream.concat(Stream.of(header), rows).toList());
  }
}
