package io.kylinmr.service.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Writes six weeks of a tea and coffee shop's sales, with their regions and products. */
public final class SampleData {
  public static final String PROJECT = "sample";
  public static final String CUBE = "sample_sales";

  /** The first day with sales, a Monday. */
  public static final LocalDate START = LocalDate.of(2024, 1, 1);

  /** The day after the last. */
  public static final LocalDate END = START.plusWeeks(6);

  public static final int SALES = 20_000;

  private static final long SEED = 20240101;
  private static final int CUSTOMERS = 3000;
  private static final int SELLERS = 200;
  private static final String NULL = "\\N";
  private static final List<String> CHANNELS = List.of("store", "store", "web", "web", "phone");
  private static final List<String> REGIONS =
      List.of(
          "Americas,Brazil,São Paulo",
          "Americas,Canada,Montréal",
          "Americas,Canada,Vancouver",
          "Americas,United States,Chicago",
          "Americas,United States,Seattle",
          "Asia,China,Chengdu",
          "Asia,China,Shanghai",
          "Asia,Japan,Osaka",
          "Europe,Germany,Berlin",
          "Europe,Germany,München",
          "Europe,Poland,Łódź",
          "Europe,Spain,Málaga");
  private static final List<Product> PRODUCTS =
      List.of(
          new Product("Espresso beans", "Coffee", 1290),
          new Product("Filter blend", "Coffee", 950),
          new Product("Café de olla", "Coffee", 1175),
          new Product("Sencha", "Tea", 840),
          new Product("Earl Grey", "Tea", 590),
          new Product("Yerba maté", "Tea", 725),
          new Product("Crème brûlée fudge", "Sweets", 450),
          new Product("Almond biscotti", "Sweets", 399),
          new Product("Hand grinder", "Equipment", 4900),
          new Product("Kettle", "Equipment", 6450));

  private record Product(String name, String category, int cents) {}

  private SampleData() {}

  /** Returns the files, each with a header and named after its table. */
  public static List<Path> write(Path dir) throws IOException {
    Files.createDirectories(dir);
    return List.of(
        write(dir, "DIM_REGION", "regionid,continent,country,regionname", REGIONS),
        write(
            dir,
            "DIM_PRODUCT",
            "productid,productname,category",
            PRODUCTS.stream().map(product -> product.name() + "," + product.category()).toList()),
        write(
            dir,
            "DW_SALES",
            "saleid,date1,regionid,productid,channel,sellerid,customerid,price,amount",
            sales()));
  }

  /** Numbers the rows from 1, in the first column. */
  private static Path write(Path dir, String table, String header, List<String> rows)
      throws IOException {
    List<String> lines = new ArrayList<>(List.of(header));
    for (String row : rows) {
      lines.add(lines.size() + "," + row);
    }
    return Files.write(dir.resolve("KYLIN_SAMPLE." + table + ".csv"), lines, UTF_8);
  }

  private static List<String> sales() {
    Random random = new Random(SEED);
    long days = END.toEpochDay() - START.toEpochDay();
    return IntStream.range(0, SALES)
        .mapToObj(sale -> sale(START.plusDays(sale * days / SALES), random))
        .toList();
  }

  private static String sale(LocalDate day, Random random) {
    int product = skewed(PRODUCTS.size(), random);
    int amount = 1 + skewed(6, random);
    return String.join(
        ",",
        day.toString(),
        Integer.toString(1 + random.nextInt(REGIONS.size())),
        rarelyNull(Integer.toString(1 + product), random),
        rarelyNull(CHANNELS.get(random.nextInt(CHANNELS.size())), random),
        Integer.toString(1 + skewed(SELLERS, random)),
        rarelyNull(Integer.toString(1 + random.nextInt(CUSTOMERS)), random),
        BigDecimal.valueOf((long) amount * PRODUCTS.get(product).cents(), 2).toPlainString(),
        Integer.toString(amount));
  }

  /** Small numbers come up most, so that there are best sellers. */
  private static int skewed(int bound, Random random) {
    return random.nextInt(1 + random.nextInt(bound));
  }

  private static String rarelyNull(String value, Random random) {
    return random.nextInt(100) == 0 ? NULL : value;
  }
}
