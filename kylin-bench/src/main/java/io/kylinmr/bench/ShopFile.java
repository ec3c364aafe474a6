package io.kylinmr.bench;

import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.function.Supplier;
import org.apache.commons.math3.distribution.ZipfDistribution;
import org.apache.commons.math3.random.RandomGenerator;
import org.apache.commons.math3.random.Well19937c;

/** Writes a shop's orders, for what TPC-H's even values do not test. They are always the same. */
final class ShopFile {
  private static final double ZIPF_EXPONENT = 1.2;
  private static final int PRODUCTS = 200_000;
  private static final int SUPPLIERS = 10_000;
  private static final int CITIES = 2_000;
  private static final int DAYS = 2_557;
  private static final LocalDate FIRST_DAY = LocalDate.of(2018, 1, 1);

  /** Scatters ranks, so that how common a value is has nothing to do with how it sorts. */
  private static final long PRIME = 7_919;

  private final RandomGenerator random = new Well19937c(6);

  private ShopFile() {}

  /** Half of the rows are the shop's own, and a thousand other sellers share the rest. */
  static void writeSkewed(int rows, Path file) throws IOException {
    ShopFile shop = new ShopFile();
    Supplier<String> month = shop.zipf("Month", 24);
    Supplier<String> channel = shop.zipf("Channel", 3);
    Supplier<String> mode = shop.zipf("Mode", 7);
    Supplier<String> payment = shop.zipf("Payment", 5);
    Supplier<String> segment = shop.zipf("Segment", 5);
    Supplier<String> country = shop.zipf("Country", 25);
    Supplier<String> seller = shop.zipf("Seller", 1_000);
    try (Writer out = Files.newBufferedWriter(file)) {
      for (int row = 0; row < rows; row++) {
        out.write(
            TextTable.line(
                month.get(),
                channel.get(),
                mode.get(),
                shop.orNull(2, payment.get()),
                segment.get(),
                shop.orNull(2, country.get()),
                shop.random.nextBoolean() ? "Seller#5-own" : shop.orNull(2, seller.get()),
                shop.price(),
                shop.orNull(10, shop.discount()),
                shop.quantity()));
      }
    }
  }

  /** Every customer orders once, and half as many orders again are repeats. Rows go by day. */
  static void writeCustomers(int customers, Path file) throws IOException {
    ShopFile shop = new ShopFile();
    int rows = customers / 2 * 3;
    Supplier<String> mode = shop.zipf("Mode", 7);
    long joined = 0;
    try (Writer out = Files.newBufferedWriter(file)) {
      for (long row = 0; row < rows; row++) {
        long rank = row % 3 == 2 ? shop.random.nextInt((int) joined) : joined++;
        long customer = rank * PRIME % customers;
        int product = shop.random.nextInt(PRODUCTS);
        out.write(
            TextTable.line(
                FIRST_DAY.plusDays(row * DAYS / rows),
                "Customer#" + (100_000_000 + customer),
                "City#" + customer % CITIES,
                product,
                product * PRIME % SUPPLIERS,
                mode.get(),
                shop.price(),
                shop.discount(),
                shop.quantity()));
      }
    }
  }

  private Supplier<String> zipf(String name, int values) {
    ZipfDistribution ranks = new ZipfDistribution(random, values, ZIPF_EXPONENT);
    return () -> name + "#" + ranks.sample() * PRIME % values;
  }

  private Object orNull(int percent, Object value) {
    return random.nextInt(100) < percent ? Shape.NULL : value;
  }

  private BigDecimal price() {
    return BigDecimal.valueOf(100 + random.nextInt(1_000_000), 2);
  }

  private BigDecimal discount() {
    return BigDecimal.valueOf(random.nextInt(11), 2);
  }

  private int quantity() {
    return 1 + random.nextInt(50);
  }
}
