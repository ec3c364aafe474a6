package io.kylinmr.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The stream benchmark's messages and cube, and the totals of what has been sent. */
final class Clicks {
  static final String NAME = "clicks";

  /** A device is a partition, so its count says exactly which messages an answer has. */
  static final int DEVICES = 4;

  static final String BY_DEVICE = "select device, count(*) from clicks group by device";
  static final String TOTALS =
      "select category, count(*), sum(cents), count(distinct visitor) from clicks left join products on product = id group by category";
  static final List<String> SMALL_QUERIES =
      List.of("countries of a device", "one product", "a category's devices");

  private static final int COUNTRIES = 50;
  private static final int PRODUCTS = 1000;
  private static final int CATEGORIES = 20;
  private static final int VISITORS = 100_000;
  private static final long FIRST_MILLIS = 1_704_067_200_000L;
  private static final int PER_MILLISECOND = 50;

  private final SplittableRandom random = new SplittableRandom(21);
  private final long[] counts = new long[CATEGORIES];
  private final long[] sums = new long[CATEGORIES];
  private final List<BitSet> visitors = Stream.generate(BitSet::new).limit(CATEGORIES).toList();
  private final StringBuilder text = new StringBuilder();
  private long sent;

  static List<String> products() {
    return Stream.concat(
            Stream.of("id,category"),
            IntStream.range(0, PRODUCTS).mapToObj(id -> id + ",kind" + id % CATEGORIES))
        .toList();
  }

  static String table(String broker) {
    return """
        {"name": "DEFAULT.CLICKS", "kafka": {"brokers": "%s", "topic": "clicks", "timestampField": "at"},
         "columns": [{"name": "MINUTE_START", "datatype": "timestamp"}, {"name": "COUNTRY", "datatype": "varchar(20)"},
           {"name": "DEVICE", "datatype": "varchar(20)"}, {"name": "PRODUCT", "datatype": "int"},
           {"name": "VISITOR", "datatype": "varchar(20)"}, {"name": "CENTS", "datatype": "int"}]}"""
        .formatted(broker);
  }

  static List<String> modelAndCube() {
    return List.of(
        """
        {"name": "clicks", "fact_table": "DEFAULT.CLICKS", "partition_desc": {"partition_date_column": "MINUTE_START"},
         "lookups": [{"table": "DEFAULT.PRODUCTS", "join": {"type": "left", "primary_key": ["ID"], "foreign_key": ["PRODUCT"]}}]}""",
        """
        {"name": "clicks", "model_name": "clicks",
         "dimensions": ["MINUTE_START", "DEVICE", "COUNTRY", "PRODUCTS.CATEGORY", "PRODUCT"],
         "measures": ["SUM(CENTS)", "COUNT(DISTINCT VISITOR)"]}""");
  }

  /** One of {@link #SMALL_QUERIES}, with a constant that follows from the round. */
  static String smallQuery(int query, int round) {
    return switch (query) {
      case 0 ->
          "select country, sum(cents) from clicks where device = 'device%d' group by country"
              .formatted(round % DEVICES);
      case 1 -> "select count(*), sum(cents) from clicks where product = " + round % PRODUCTS;
      default ->
          "select device, count(*) from clicks left join products on product = id where category = 'kind%d' group by device"
              .formatted(round % CATEGORIES);
    };
  }

  long sent() {
    return sent;
  }

  /** One in a hundred is up to ten minutes late. One that is lost shows in the totals. */
  @SuppressWarnings("FutureReturnValueIgnored")
  void send(Producer<byte[], byte[]> producer, long messages) {
    for (long end = sent + messages; sent < end; sent++) {
      int device = (int) (sent % DEVICES);
      int product = random.nextInt(PRODUCTS);
      int visitor = random.nextInt(VISITORS);
      int cents = random.nextInt(10_000);
      long late = random.nextInt(100) == 0 ? random.nextInt(600_000) : 0;
      text.setLength(0);
      text.append("{\"at\":").append(FIRST_MILLIS + sent / PER_MILLISECOND - late);
      text.append(",\"country\":\"country").append(random.nextInt(COUNTRIES));
      text.append("\",\"device\":\"device").append(device);
      text.append("\",\"product\":").append(product);
      text.append(",\"visitor\":\"v").append(visitor);
      text.append("\",\"cents\":").append(cents);
      text.append(",\"page\":\"/shop/item/").append(product).append("\"}");
      producer.send(new ProducerRecord<>(NAME, device, null, text.toString().getBytes(UTF_8)));
      counts[product % CATEGORIES]++;
      sums[product % CATEGORIES] += cents;
      visitors.get(product % CATEGORIES).set(visitor);
    }
  }

  /** The answer to {@link #TOTALS}, sorted. */
  List<String> totals() {
    List<String> rows = new ArrayList<>();
    for (int kind = 0; kind < CATEGORIES; kind++) {
      rows.add(
          "kind%d,%d,%d,%d"
              .formatted(kind, counts[kind], sums[kind], visitors.get(kind).cardinality()));
    }
    return rows.stream().sorted().toList();
  }
}
