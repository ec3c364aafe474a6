package io.kylinmr.bench;

import io.kylinmr.bench.Shape.Kind;
import io.kylinmr.bench.Shape.Measure;
import io.kylinmr.bench.SiteStar.Layout;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The cubes that are built. {@link WorkloadFiles} makes their rows. */
public enum Workload {
  /** TPC-H line items, whose cost follows the cells. */
  WIDE,
  /** More rows, with year, region and manufacturer for month, nation and brand. */
  TALL,
  /** A shop's orders, most of which have the same few values. */
  SKEWED,
  /** A million customers, and row keys of 78 bits. */
  MILLION,
  /** Exact and approximate distinct counts, and TOP_N. */
  DISTINCT,
  /** Wide's cube from a fact table and three lookups. */
  STAR,
  /** Ten times Wide's rows. */
  TENFOLD,
  /** A {@link SiteStar} of 6 million rows in plain text. Those below have the same cube. */
  TEXT,
  /** In 80 partitions. */
  PARQUET,
  /** Parquet in 2,400 partitions. */
  PARTITIONS,
  ORC,
  /** Text, with a filter in the model. */
  FILTER,
  /** Text, through a view. */
  VIEW,
  /** Text with an escape character, which only Hive can read. */
  ESCAPED,
  /** Text, of which Hive is told to make the whole flat table. */
  FLAT,
  /** Ten times Parquet's rows. It runs only when it is named. */
  SIXTY;

  private static final List<Shape.Column> FACTS =
      Shape.columns("price decimal(15,2), discount decimal(15,2), quantity int");
  private static final List<Measure> PLAIN =
      List.of(
          Measure.of(Kind.COUNT),
          Measure.of(Kind.SUM, "price"),
          Measure.of(Kind.SUM, "discount"),
          Measure.of(Kind.MAX, "quantity"));

  public Shape shape() {
    return switch (this) {
      case WIDE, TALL, STAR, TENFOLD ->
          plain("shipped, return_flag, line_status, ship_mode, priority, segment, place, maker");
      case SKEWED -> plain("ordered, channel, ship_mode, payment, segment, country, seller");
      case TEXT, PARQUET, PARTITIONS, ORC, FILTER, VIEW, ESCAPED, FLAT, SIXTY ->
          plain("shipped, ship_mode, segment, place, maker");
      case MILLION ->
          new Shape(
              Shape.columns("ordered date, customer, city, product int, supplier int, ship_mode"),
              FACTS,
              PLAIN,
              List.of("ordered"),
              List.of(List.of("customer", "city"), List.of("product", "supplier")));
      case DISTINCT ->
          new Shape(
              Shape.columns("shipped, return_flag, ship_mode, segment, place"),
              Shape.columns("price decimal(15,2), customer int, order_key bigint, supplier int"),
              List.of(
                  Measure.of(Kind.COUNT),
                  Measure.of(Kind.SUM, "price"),
                  Measure.of(Kind.DISTINCT, "customer"),
                  Measure.of(Kind.APPROXIMATE_DISTINCT, "order_key"),
                  Measure.of(Kind.TOP_N, "price", "supplier")),
              List.of(),
              List.of());
    };
  }

  /** Whether both peers build it too. */
  boolean isCompared() {
    return this != STAR && this != TENFOLD && !isSite();
  }

  /** Whether it is a {@link SiteStar}, whose whole build is timed. */
  boolean isSite() {
    return compareTo(TEXT) >= 0;
  }

  /** The workload whose files this one reads. */
  Workload source() {
    return this == FILTER || this == VIEW || this == ESCAPED || this == FLAT ? TEXT : this;
  }

  SiteStar siteIn(Path tables) {
    return new SiteStar(
        switch (source()) {
          case TEXT -> Layout.TEXT;
          case ORC -> Layout.ORC;
          case PARQUET, SIXTY -> Layout.PARQUET_BY_MONTH;
          case PARTITIONS -> Layout.PARQUET_BY_DAY;
          default -> throw new IllegalStateException(this + " is not a site's star.");
        },
        tables);
  }

  static List<Workload> where(Predicate<Workload> test) {
    return Stream.of(values()).filter(test).toList();
  }

  String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  private static Shape plain(String dimensions) {
    return new Shape(Shape.columns(dimensions), FACTS, PLAIN, List.of(), List.of());
  }
}
