package io.kylinmr.bench;

import static java.util.stream.Collectors.joining;

import io.trino.tpch.Part;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;

/**
 * Reshapes TPC-H into a star like the Star Schema Benchmark's: 250 cities, 25 categories and 1,000
 * brands.
 */
final class StarFiles {
  private StarFiles() {}

  static void write(double scale, Path folder) throws IOException {
    Tpch tpch = new Tpch(scale);
    List<Part> parts = tpch.parts();
    for (StarTable table : StarTable.values()) {
      Files.createDirectories(folder.resolve(table.name()));
    }
    write(
        StarTable.CUSTOMER.file(folder),
        tpch.customers().stream()
            .map(customer -> place(tpch, customer.getCustomerKey(), customer.getNationKey())));
    write(
        StarTable.SUPPLIER.file(folder),
        tpch.suppliers().stream()
            .map(supplier -> place(tpch, supplier.getSupplierKey(), supplier.getNationKey())));
    write(
        StarTable.PART.file(folder),
        parts.stream()
            .map(
                part -> {
                  String category = part.getBrand().replace("Brand", "MFGR");
                  return TextTable.line(
                      part.getPartKey(),
                      category.substring(0, category.length() - 1),
                      category,
                      category + (10 + part.getPartKey() % 40));
                }));
    write(
        StarTable.DATES.file(folder),
        StarTable.FIRST_DAY
            .datesUntil(StarTable.END_DAY)
            .map(
                day ->
                    TextTable.line(
                        day,
                        day.getYear(),
                        day.getYear() * 100 + day.getMonthValue(),
                        (day.getDayOfYear() + 6) / 7)));
    try (Writer all = Files.newBufferedWriter(StarTable.LINEORDER.file(folder));
        Writer early = Files.newBufferedWriter(StarTable.EARLY.file(folder))) {
      tpch.forEachItem(
          (item, order) -> {
            LocalDate day = LocalDate.ofEpochDay(order.getOrderDate());
            long price = item.getExtendedPriceInCents();
            String line =
                TextTable.line(
                    day,
                    order.getCustomerKey(),
                    item.getSupplierKey(),
                    item.getPartKey(),
                    item.getQuantity(),
                    item.getDiscountPercent(),
                    price,
                    price * (100 - item.getDiscountPercent()) / 100,
                    parts.get((int) item.getPartKey() - 1).getRetailPriceInCents() * 6 / 10);
            all.write(line);
            if (day.isBefore(StarTable.FIRST_DAY.plusDays(StarTable.EARLY_DAYS))) {
              early.write(line);
            }
          });
    }
  }

  private static String place(Tpch tpch, long key, long nation) {
    return TextTable.line(
        key, tpch.nation(nation) + key % 10, tpch.nation(nation), tpch.region(nation));
  }

  private static void write(Path file, Stream<String> lines) throws IOException {
    Files.writeString(file, lines.collect(joining()));
  }
}
