package io.kylinmr.cube.testing;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Encoding.Kind;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Seeded cubes over every type, encoding and measure, with NULLs and extreme values. */
public final class RandomCubes {
  private static final List<String> TYPES =
      List.of(
          "boolean",
          "tinyint",
          "smallint",
          "int",
          "bigint",
          "float",
          "double",
          "decimal(9,2)",
          "decimal(19,4)",
          "decimal(38,6)",
          "char(40)",
          "varchar(40)",
          "binary",
          "date",
          "timestamp");
  private static final List<String> TEXTS =
      List.of("", "\\N", "a,b", "tab\t", "two\nlines", "\"'", "\1", "\177", "é", "日本語", "a", "a\0");

  private final Random random;
  private final Map<ColumnRef, Supplier<Object>> values = new HashMap<>();

  private RandomCubes(long seed) {
    random = new Random(Fingerprints.mix(seed));
  }

  /**
   * Odd seeds have keys of well over 64 bits. Types are dealt in turn, so a few seeds cover them
   * all.
   */
  public static TestCube generate(long seed, int maxRows) {
    return new RandomCubes(seed).cube(seed, maxRows);
  }

  private TestCube cube(long seed, int maxRows) {
    List<KeyColumn> rowKey = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      rowKey.add(dimension("D" + i, TYPES.get((int) ((seed * 3 + i) % TYPES.size()))));
    }
    if (seed % 2 == 1) {
      rowKey.add(
          random.nextInt(4), TestCube.key(column("BIG", "bigint", true, 60), Kind.INTEGER, 8));
      rowKey.add(
          random.nextInt(5),
          TestCube.key(column("LONG_TEXT", "varchar(40)", true, 30), Kind.FIXED_LENGTH, 40));
    }
    List<Measure> measures = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      ColumnRef column = column("M" + i, TYPES.get(1 + (int) ((seed * 3 + i) % 9)), false, 500);
      Stream.of(Measure.Kind.SUM, Measure.Kind.MIN, Measure.Kind.MAX, Measure.Kind.COUNT)
          .forEach(kind -> measures.add(TestCube.measure(kind, column)));
    }
    ColumnRef item = column("ITEM", pick(TYPES), true, 40);
    List<KeyColumn> topKey =
        random.nextBoolean()
            ? List.of(TestCube.key(item))
            : List.of(pick(rowKey), TestCube.key(item));
    measures.add(
        new Measure("TOP", Measure.Kind.TOP_N, measures.get(0).columns(), null, topKey, 100));
    measures.add(
        new Measure(
            "ITEMS",
            Measure.Kind.APPROXIMATE_COUNT_DISTINCT,
            topKey.stream().map(KeyColumn::column).toList(),
            null,
            List.of(),
            14));
    measures.add(new Measure("TWOS", Measure.Kind.SUM, List.of(), 2L, List.of(), 0));
    ColumnRef number = measures.get(4).columns().get(0);
    measures.add(TestCube.measure(Measure.Kind.EXACT_COUNT_DISTINCT, item));
    measures.add(TestCube.measure(Measure.Kind.EXACT_COUNT_DISTINCT, pick(rowKey).column()));
    // Size 10 is exact only up to 100 values, so the larger cells are approximate.
    measures.add(
        new Measure("MIDDLE", Measure.Kind.PERCENTILE, List.of(number), null, List.of(), 10));
    measures.add(TestCube.measure(Measure.Kind.STDDEV_SUM, number));
    measures.add(
        new Measure(
            "LABEL",
            Measure.Kind.EXTENDED_COLUMN,
            List.of(pick(rowKey).column(), column("LABEL", pick(TYPES), true, 2)),
            null,
            List.of(),
            1));

    CubeDefinition definition =
        TestCube.define(rowKey, random.nextBoolean() ? pick(rowKey).column() : null, measures);
    List<ColumnRef> columns = definition.flatColumns();
    return new TestCube(
        definition,
        Stream.generate(() -> columns.stream().map(column -> values.get(column).get()).toList())
            .limit(maxRows / 2 + random.nextInt(maxRows / 2))
            .toList());
  }

  private KeyColumn dimension(String name, String type) {
    ColumnRef column = column(name, type, true, 1 + random.nextInt(14));
    if (random.nextInt(3) == 0) {
      return TestCube.key(column);
    }
    return switch (column.type().kind()) {
      case BOOLEAN -> TestCube.key(column, Kind.BOOLEAN, 0);
      case TINYINT, SMALLINT, INTEGER, BIGINT -> TestCube.key(column, Kind.INTEGER, 8);
      case CHAR, VARCHAR -> TestCube.key(column, Kind.FIXED_LENGTH, 40);
      case DATE -> TestCube.key(column, Kind.DATE, 0);
      default -> TestCube.key(column);
    };
  }

  /** {@code extreme} allows values that would overflow if they were summed. */
  private ColumnRef column(String name, String type, boolean extreme, int cardinality) {
    ColumnRef column = TestCube.column(name, type);
    List<Object> pool =
        Stream.generate(() -> value(column.type(), extreme)).limit(cardinality).toList();
    double nullShare = pick(List.of(0.0, 0.1, 0.1, 0.7));
    values.put(column, () -> random.nextDouble() < nullShare ? null : pick(pool));
    return column;
  }

  private Object value(DataType type, boolean extreme) {
    return switch (type.kind()) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT -> (long) (byte) random.nextInt();
      case SMALLINT -> (long) (short) random.nextInt();
      case INTEGER -> (long) random.nextInt();
      case BIGINT ->
          extreme
              ? pick(List.of(Long.MIN_VALUE, Long.MAX_VALUE, random.nextLong(), random.nextLong()))
              : random.nextLong() >> 16;
      case FLOAT -> (double) (float) random.nextGaussian();
      case DOUBLE -> random.nextGaussian() * 1e6;
      case DECIMAL -> {
        int bits = (int) (type.precision() * 3.3) - (extreme || type.precision() < 38 ? 0 : 16);
        BigInteger unscaled = new BigInteger(pick(List.of(10, bits, bits)), random);
        yield new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), type.scale());
      }
      case CHAR, VARCHAR, TIME ->
          random.nextBoolean()
              ? pick(TEXTS)
              : "shop " + Long.toHexString(random.nextLong() >>> random.nextInt(64));
      case BINARY ->
          ByteBuffer.wrap(
              BigInteger.valueOf(random.nextLong() >> random.nextInt(64)).toByteArray());
      case DATE -> LocalDate.ofEpochDay(random.nextInt(-30_000, 30_000));
      case TIMESTAMP ->
          LocalDateTime.ofEpochSecond(
              random.nextInt(),
              random.nextBoolean() ? 0 : random.nextInt(1_000_000_000),
              ZoneOffset.UTC);
    };
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
