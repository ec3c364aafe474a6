package io.kylinmr.bench;

import static java.util.stream.Collectors.joining;

import io.trino.tpch.Customer;
import io.trino.tpch.Part;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.List;

/** Writes a build workload's rows. */
final class TpchFile {
  private TpchFile() {}

  static void write(double scale, boolean coarse, Path file) throws IOException {
    Tpch tpch = new Tpch(scale);
    List<Customer> customers = tpch.customers();
    List<Part> parts = tpch.parts();
    try (Writer out = Files.newBufferedWriter(file)) {
      tpch.forEachItem(
          (item, order) -> {
            Customer customer = customers.get((int) order.getCustomerKey() - 1);
            Part part = parts.get((int) item.getPartKey() - 1);
            out.write(
                TextTable.line(
                    LocalDate.ofEpochDay(item.getShipDate())
                        .toString()
                        .substring(0, coarse ? "yyyy".length() : "yyyy-MM".length()),
                    item.getReturnFlag(),
                    item.getStatus(),
                    item.getShipMode(),
                    order.getOrderPriority(),
                    customer.getMarketSegment(),
                    coarse
                        ? tpch.region(customer.getNationKey())
                        : tpch.nation(customer.getNationKey()),
                    coarse ? part.getManufacturer() : part.getBrand(),
                    BigDecimal.valueOf(item.getExtendedPriceInCents(), 2),
                    BigDecimal.valueOf(item.getDiscountPercent(), 2),
                    item.getQuantity()));
          });
    }
  }

  /** Coarse dimensions, and the keys that are counted and ranked. */
  static void writeKeys(double scale, Path file) throws IOException {
    Tpch tpch = new Tpch(scale);
    List<Customer> customers = tpch.customers();
    try (Writer out = Files.newBufferedWriter(file)) {
      tpch.forEachItem(
          (item, order) -> {
            Customer customer = customers.get((int) order.getCustomerKey() - 1);
            out.write(
                TextTable.line(
                    LocalDate.ofEpochDay(item.getShipDate()).getYear(),
                    item.getReturnFlag(),
                    item.getShipMode(),
                    customer.getMarketSegment(),
                    tpch.nation(customer.getNationKey()),
                    BigDecimal.valueOf(item.getExtendedPriceInCents(), 2),
                    order.getCustomerKey(),
                    order.getOrderKey(),
                    item.getSupplierKey()));
          });
    }
  }

  /** The tables of {@link BenchCube#STAR}, whose join gives the rows of {@link #write}. */
  static void writeStar(double scale, Path folder) throws IOException {
    Tpch tpch = new Tpch(scale);
    Files.writeString(
        TextTable.newFile("days", folder),
        StarTable.FIRST_DAY
            .datesUntil(StarTable.END_DAY)
            .map(day -> TextTable.line(day, YearMonth.from(day), day.getYear()))
            .collect(joining()));
    Files.writeString(
        TextTable.newFile("customers", folder),
        tpch.customers().stream()
            .map(
                customer ->
                    TextTable.line(
                        customer.getCustomerKey(),
                        customer.getName(),
                        customer.getMarketSegment(),
                        tpch.nation(customer.getNationKey())))
            .collect(joining()));
    Files.writeString(
        TextTable.newFile("parts", folder),
        tpch.parts().stream()
            .map(part -> TextTable.line(part.getPartKey(), part.getName(), part.getBrand()))
            .collect(joining()));
    try (Writer out = Files.newBufferedWriter(TextTable.newFile(BenchCube.FACT, folder))) {
      tpch.forEachItem(
          (item, order) ->
              out.write(
                  TextTable.line(
                      LocalDate.ofEpochDay(item.getShipDate()),
                      order.getCustomerKey(),
                      item.getPartKey(),
                      item.getReturnFlag(),
                      item.getStatus(),
                      item.getShipMode(),
                      order.getOrderPriority(),
                      BigDecimal.valueOf(item.getExtendedPriceInCents(), 2),
                      BigDecimal.valueOf(item.getDiscountPercent(), 2),
                      item.getQuantity())));
    }
  }
}
