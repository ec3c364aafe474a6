package io.kylinmr.service.sample;

import io.kylinmr.catalog.Catalog;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TopicJson;
import io.kylinmr.spi.source.Topics;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** The streaming example: made-up orders in a topic, and a cube on it, in a project of its own. */
public record StreamSample(Catalog catalog, Topics topics, Clock clock) {
  public static final String PROJECT = "sample_stream";
  public static final String CUBE = "sample_orders";
  public static final String TOPIC = "kylin_sample_orders";
  public static final int MESSAGES = 10_000;

  private static final Duration SPAN = Duration.ofMinutes(10);
  private static final List<String> CATEGORIES = List.of("Books", "Garden", "Music", "Toys");
  private static final List<String> COUNTRIES =
      List.of("Brazil", "China", "India", "Kenya", "Spain");
  private static final String TABLE =
      """
      {
        "database": "KYLIN_SAMPLE",
        "name": "ORDERS",
        "kafka": {"brokers": "%s", "topic": "%s", "timestampField": "order_time"},
        "columns": [
          {"name": "ORDER_TIME", "datatype": "timestamp"},
          {"name": "CATEGORY", "datatype": "varchar"},
          {"name": "AMOUNT", "datatype": "decimal(12,2)"},
          {"name": "USER_ID", "datatype": "bigint"},
          {"name": "COUNTRY", "datatype": "varchar", "comment": "user|country"},
          {"name": "MINUTE_START", "datatype": "timestamp"},
          {"name": "HOUR_START", "datatype": "timestamp"},
          {"name": "DAY_START", "datatype": "date"}
        ]
      }
      """;
  private static final String MODEL =
      """
      {
        "name": "orders_model",
        "fact_table": "KYLIN_SAMPLE.ORDERS",
        "partition_desc": {"partition_date_column": "MINUTE_START"}
      }
      """;
  private static final String CUBE_DESC =
      """
      {
        "name": "%s",
        "model_name": "orders_model",
        "dimensions": ["DAY_START", "HOUR_START", "MINUTE_START", "CATEGORY", "COUNTRY"],
        "measures": ["SUM(AMOUNT)", "COUNT(DISTINCT USER_ID)"],
        "aggregation_groups": [{
          "includes": ["DAY_START", "HOUR_START", "MINUTE_START", "CATEGORY", "COUNTRY"],
          "select_rule": {"hierarchy_dims": [["DAY_START", "HOUR_START", "MINUTE_START"]]}
        }]
      }
      """;

  /** Sends more orders of the last minutes, and saves the definitions once that has worked. */
  public void feed(String brokers) throws IOException, InterruptedException {
    String checked = String.join(",", TopicJson.parseBrokers(brokers));
    List<DefinitionFile> files =
        List.of(
            new DefinitionFile("table", TABLE.formatted(checked, TOPIC)),
            new DefinitionFile("model", MODEL),
            new DefinitionFile("cube", CUBE_DESC.formatted(CUBE)));
    Table table =
        catalog.inTransaction(
            true,
            trial -> {
              trial.apply(files, PROJECT, proposed -> {});
              return trial.cube(CUBE).definition().model().fact();
            });
    topics.feed(table, orders(clock.millis()));
    catalog.apply(files, PROJECT, false);
  }

  private static List<String> orders(long now) {
    Random random = new Random(now);
    List<String> orders = new ArrayList<>();
    for (int left = MESSAGES - 1; left >= 0; left--) {
      int user = random.nextInt(2000);
      orders.add(
          String.format(
              Locale.ROOT,
              "{\"order_time\":%d,\"category\":\"%s\",\"amount\":%d.%02d,\"user\":{\"id\":%d,\"country\":\"%s\"}}",
              now - SPAN.toMillis() * left / MESSAGES,
              CATEGORIES.get(random.nextInt(CATEGORIES.size())),
              random.nextInt(1, 200),
              random.nextInt(100),
              user,
              COUNTRIES.get(user % COUNTRIES.size())));
    }
    return orders;
  }
}
