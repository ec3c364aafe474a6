package io.kylinmr.bench;

import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Queries that make many groups, or that the row key does not help, and the orders that they read:
 * twelve million at scale 1, of a million customers, 200,000 products and five channels, all evenly
 * spread over a year.
 */
record HeavyQueries(double scale) {
  static final String TABLE = "ORDERS";
  static final String COLUMNS =
      "sold date, product int, channel string, customer string, amount decimal(12,2)";
  static final LocalDate FIRST_DAY = LocalDate.of(2024, 1, 1);

  /** The first six are the heavy ones. The seventh has a tenth of the groups of the fourth. */
  static final List<String> NAMES =
      List.of(
          "Equality on the last row-key column",
          "Top 10 of 200,000 groups",
          "Top 10 of 1 million",
          "Top 10 of 4.5 million",
          "A join of two aggregates of 900,000",
          "RANK over 1 million groups",
          "Top 10 of 450,000");

  static final int HEAVY = 6;
  static final int TENFOLD = 3;

  static final List<String> DEFINITIONS =
      List.of(
          """
          {"name": "orders", "fact_table": "DEFAULT.ORDERS", "partition_desc": {"partition_date_column": "SOLD"}}
          """,
          """
          {"name": "orders", "model_name": "orders", "partition_date_start": "2024-01-01", "auto_merge_time_ranges": [],
           "dimensions": ["SOLD", "PRODUCT", "CHANNEL", "CUSTOMER"], "measures": ["SUM(AMOUNT)"],
           "rowkey": {"rowkey_columns": ["SOLD", "PRODUCT", "CHANNEL", "CUSTOMER"]},
           "aggregation_groups": [{"includes": ["SOLD", "CHANNEL", "CUSTOMER"]}, {"includes": ["PRODUCT", "CHANNEL"]}]}
          """);

  private static final List<String> CHANNELS = List.of("app", "mail", "phone", "shop", "web");

  private int customers() {
    return (int) Math.max(10, 1_000_000 * scale);
  }

  private static String customer(int number) {
    return "Customer#" + (100_000_000 + number);
  }

  void write(Path file) throws IOException {
    SplittableRandom random = new SplittableRandom(18);
    long rows = 12L * customers();
    try (Writer out = Files.newBufferedWriter(file)) {
      for (long row = 0; row < rows; row++) {
        out.write(
            TextTable.line(
                FIRST_DAY.plusDays(row * FIRST_DAY.lengthOfYear() / rows),
                random.nextInt(customers() / 5),
                CHANNELS.get(random.nextInt(CHANNELS.size())),
                customer(random.nextInt(customers())),
                BigDecimal.valueOf(random.nextInt(100, 100_000), 2)));
      }
    }
  }

  /** The query with this place in {@link #NAMES}. The seed chooses the first one's customer. */
  String sql(int query, long seed) {
    String byChannel =
        "(select customer, sum(amount) total from orders where channel = '%s' group by customer)";
    return switch (query) {
      case 0 -> ofOneCustomer(seed);
      case 1 -> top("product", "");
      case 2 -> top("customer", "");
      case 3 -> top("customer, channel", "");
      case 4 ->
          "select a.customer, a.total - b.total as gap from %s a join %s b on a.customer = b.customer order by gap desc, a.customer limit 10"
              .formatted(byChannel.formatted("web"), byChannel.formatted("shop"));
      case 5 ->
          "select * from (select customer, rank() over (order by sum(amount) desc) as place from orders group by customer) t where place <= 10";
      default ->
          top("customer, channel", "where customer < '%s' ".formatted(customer(customers() / 10)));
    };
  }

  private String ofOneCustomer(long seed) {
    return "select sold, sum(amount) from orders where customer = '%s' group by sold"
        .formatted(customer(new SplittableRandom(seed).nextInt(customers())));
  }

  private static String top(String keys, String where) {
    return "select %s, sum(amount) as total from orders %sgroup by %s order by total desc, %s limit 10"
        .formatted(keys, where, keys, keys);
  }
}
