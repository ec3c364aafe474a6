package io.kylinmr.bench;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The number of cells in all cuboids, and the sum of each measure over them. */
public record Totals(List<BigDecimal> values) {
  /** Adds up cells as they are read. */
  public static final class Adder {
    private final BigDecimal[] sums;

    public Adder(int measures) {
      sums = new BigDecimal[1 + measures];
      Arrays.fill(sums, BigDecimal.ZERO);
    }

    public void addCells(long count) {
      sums[0] = sums[0].add(BigDecimal.valueOf(count));
    }

    /** Takes a decimal or a whole number. */
    public void add(int measure, Number value) {
      sums[1 + measure] =
          sums[1 + measure].add(
              value instanceof BigDecimal decimal
                  ? decimal
                  : BigDecimal.valueOf(value.longValue()));
    }

    /** A TOP_N cell counts with the largest of its keys' sums, as many as were asked for. */
    public void addTop(int measure, Stream<BigDecimal> sumsOfKeys) {
      sumsOfKeys
          .sorted(Comparator.reverseOrder())
          .limit(Shape.TOP)
          .forEach(sum -> add(measure, sum));
    }

    public Totals totals() {
      return new Totals(List.of(sums));
    }
  }

  static Totals parse(String text) {
    return new Totals(Pattern.compile(" ").splitAsStream(text).map(BigDecimal::new).toList());
  }

  public Totals plus(Totals other) {
    return new Totals(
        IntStream.range(0, values.size())
            .mapToObj(at -> values.get(at).add(other.values.get(at)))
            .toList());
  }

  long cells() {
    return values.get(0).longValueExact();
  }

  /** Whether these are the exact totals, or for an approximate measure close enough to them. */
  boolean agreeWith(Totals exact, Shape shape) {
    return values.size() == exact.values.size()
        && cells() == exact.cells()
        && IntStream.range(1, values.size())
            .allMatch(
                at ->
                    values.get(at).subtract(exact.values.get(at)).abs().doubleValue()
                        <= shape.measures().get(at - 1).kind().tolerance
                            * exact.values.get(at).abs().doubleValue());
  }

  @Override
  public String toString() {
    return values.stream().map(BigDecimal::toPlainString).collect(joining(" "));
  }
}
