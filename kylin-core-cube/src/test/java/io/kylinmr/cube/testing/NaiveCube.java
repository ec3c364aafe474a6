package io.kylinmr.cube.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.Maps;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.measure.ExtendedColumnValue;
import io.kylinmr.cube.measure.MeasureState;
import io.kylinmr.cube.measure.TopTotals;
import io.kylinmr.metadata.model.ColumnRef;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The oracle: a plain group-by on boxed values, sharing no code with the kernels. */
public final class NaiveCube {
  private final CubeDefinition definition;
  private final List<ColumnRef> columns;
  private final List<List<Object>> rows;

  public NaiveCube(TestCube cube) {
    definition = cube.definition();
    columns = definition.flatColumns();
    rows = cube.rows();
  }

  /** Asserts that every cuboid, and nothing else, is stored as SQL would compute it. */
  public void assertEquals(StoredCells stored) {
    assertThat(stored.cuboids().keySet()).isSubsetOf(definition.cuboids().ids());
    for (long cuboid : definition.cuboids().ids()) {
      List<ColumnRef> key =
          Arrays.stream(definition.cuboids().columnsOf(cuboid))
              .mapToObj(i -> definition.rowKey().get(i).column())
              .toList();
      Map<List<Object>, List<List<Object>>> groups = groupBy(rows, key);
      Map<List<Object>, List<Object>> cells = stored.cuboid(cuboid);
      assertThat(cells.keySet()).as("keys of cuboid %d", cuboid).isEqualTo(groups.keySet());
      groups.forEach(
          (values, group) -> {
            Supplier<String> where = () -> " of cuboid " + cuboid + " at " + values;
            List<Object> results = cells.get(values);
            for (int m = 0; m < definition.measures().size(); m++) {
              Measure measure = definition.measures().get(m);
              if (measure.kind() == Measure.Kind.RAW
                  ? key.size() < definition.rowKey().size()
                  : measure.kind() == Measure.Kind.EXTENDED_COLUMN
                      && !key.contains(measure.columns().get(0))) {
                assertSame(results.get(m), null, () -> measure.name() + where.get());
              } else if (measure.kind() != Measure.Kind.RAW) {
                assertMeasure(measure, group, results.get(m), () -> measure.name() + where.get());
              }
            }
            if (key.size() == definition.rowKey().size()) {
              assertRawRows(group, results, () -> "RAW" + where.get());
            }
          });
    }
  }

  /** Asserts that a state, however it was merged, gives what SQL does on all the rows. */
  public void assertState(Measure measure, MeasureState state) {
    List<Object> values = valuesOf(measure, rows);
    if (state instanceof MeasureState.Quantiles quantiles) {
      for (double fraction : new double[] {0, 0.01, 0.25, 0.5, 0.9, 0.999, 1}) {
        assertQuantile(
            measure, values, fraction, quantiles.quantile(fraction), () -> "quantile " + fraction);
      }
    } else if (state instanceof MeasureState.Variance spread) {
      assertVariance(values, false, spread.variance(false), measure::name);
      assertVariance(values, true, spread.variance(true), measure::name);
    } else {
      assertMeasure(measure, rows, ((MeasureState.Distinct) state).count(), measure::name);
    }
  }

  /** The RAW measures, read across, must be the source's rows. */
  private void assertRawRows(
      List<List<Object>> group, List<Object> results, Supplier<String> where) {
    List<ColumnRef> raw = new ArrayList<>();
    List<List<?>> lists = new ArrayList<>();
    for (int m = 0; m < results.size(); m++) {
      if (definition.measures().get(m).kind() == Measure.Kind.RAW) {
        raw.add(definition.measures().get(m).columns().get(0));
        lists.add((List<?>) results.get(m));
      }
    }
    lists.forEach(list -> assertSame(list.size(), group.size(), where));
    assertSame(
        IntStream.range(0, group.size())
            .mapToObj(row -> lists.stream().map(list -> list.get(row)).toList())
            .collect(Collectors.groupingBy(row -> row, Collectors.summingInt(row -> 1))),
        Maps.transformValues(groupBy(group, raw), List::size),
        where);
  }

  private void assertMeasure(
      Measure measure, List<List<Object>> group, Object actual, Supplier<String> where) {
    switch (measure.kind()) {
      case APPROXIMATE_COUNT_DISTINCT -> {
        long exact = countDistinct(measure, group);
        double standardError = 1.04 / Math.sqrt(1 << measure.size());
        assertClose(
            (Long) actual, exact, exact < 2 ? 0 : 2 + Math.round(4 * standardError * exact), where);
      }
      case PERCENTILE -> assertQuantile(measure, valuesOf(measure, group), 0.5, actual, where);
      case STDDEV_SUM -> assertVariance(valuesOf(measure, group), false, actual, where);
      default -> assertSame(actual, aggregate(measure, group), where);
    }
  }

  /** Exact for few distinct values; otherwise each is within one size-th of itself. */
  private static void assertQuantile(
      Measure measure,
      List<Object> values,
      double fraction,
      Object actual,
      Supplier<String> where) {
    double[] sorted =
        values.stream().mapToDouble(value -> ((Number) value).doubleValue()).sorted().toArray();
    if (sorted.length == 0) {
      assertSame(actual, null, where);
      return;
    }
    double rank = fraction * (sorted.length - 1);
    double below = sorted[(int) Math.floor(rank)];
    double above = sorted[(int) Math.ceil(rank)];
    boolean exact = fraction % 1 == 0 || Set.copyOf(values).size() <= 10 * measure.size();
    assertClose(
        (Double) actual,
        below + (above - below) * (rank % 1),
        Math.max(Math.abs(below), Math.abs(above)) * (exact ? 1e-14 : 1.0 / measure.size()),
        where);
  }

  /** From exact sums of the values as doubles. */
  private static void assertVariance(
      List<Object> values, boolean ofSample, Object actual, Supplier<String> where) {
    long count = values.size();
    long divisor = count * (ofSample ? count - 1 : count);
    if (divisor == 0) {
      assertSame(actual, null, where);
      return;
    }
    BigDecimal sum = BigDecimal.ZERO;
    BigDecimal squares = BigDecimal.ZERO;
    for (Object value : values) {
      BigDecimal number = new BigDecimal(((Number) value).doubleValue());
      sum = sum.add(number);
      squares = squares.add(number.pow(2));
    }
    double expected =
        squares.multiply(BigDecimal.valueOf(count)).subtract(sum.pow(2)).doubleValue() / divisor;
    assertClose((Double) actual, expected, 1e-11 * expected, where);
  }

  /** These two reach AssertJ only to fail, because there are millions of values. */
  private static void assertSame(Object actual, Object expected, Supplier<String> where) {
    if (!Objects.equals(actual, expected)) {
      assertThat(actual).as(where).isEqualTo(expected);
    }
  }

  private static void assertClose(
      double actual, double expected, double error, Supplier<String> where) {
    if (!(Math.abs(actual - expected) <= error)) {
      assertThat(actual).as(where).isCloseTo(expected, within(error));
    }
  }

  private long countDistinct(Measure measure, List<List<Object>> group) {
    return groupBy(group, measure.columns()).keySet().stream()
        .filter(values -> values.stream().allMatch(Objects::nonNull))
        .count();
  }

  private Object aggregate(Measure measure, List<List<Object>> group) {
    List<Object> values = valuesOf(measure, group);
    Comparator<Object> byValue = Comparator.comparing(NaiveCube::exactly);
    return switch (measure.kind()) {
      case COUNT -> (long) values.size();
      case SUM -> sum(values);
      case MIN -> values.stream().min(byValue).orElse(null);
      case MAX -> values.stream().max(byValue).orElse(null);
      case TOP_N -> {
        Map<List<Object>, Object> totals = new HashMap<>();
        groupBy(group, measure.groupBy().stream().map(KeyColumn::column).toList())
            .forEach((key, some) -> totals.put(key, sum(valuesOf(measure, some))));
        yield new TopTotals(totals);
      }
      case EXACT_COUNT_DISTINCT -> countDistinct(measure, group);
      case EXTENDED_COLUMN -> {
        Set<List<Object>> carried = groupBy(group, measure.columns().subList(1, 2)).keySet();
        yield carried.size() == 1
            ? new ExtendedColumnValue(carried.iterator().next().get(0), true)
            : new ExtendedColumnValue(null, false);
      }
      default -> throw new AssertionError(measure.kind());
    };
  }

  private List<Object> valuesOf(Measure measure, List<List<Object>> group) {
    int index = measure.columns().isEmpty() ? -1 : columns.indexOf(measure.columns().get(0));
    return group.stream()
        .map(row -> index < 0 ? measure.constant() : row.get(index))
        .filter(Objects::nonNull)
        .toList();
  }

  private static Object sum(List<Object> values) {
    if (values.isEmpty()) {
      return null;
    }
    BigDecimal total =
        values.stream().map(NaiveCube::exactly).reduce(BigDecimal::add).orElseThrow();
    if (values.get(0) instanceof Long) {
      return total.longValueExact();
    }
    return values.get(0) instanceof Double ? (Object) total.doubleValue() : total;
  }

  private static BigDecimal exactly(Object number) {
    if (number instanceof Double value) {
      return new BigDecimal(value);
    }
    return number instanceof Long value ? BigDecimal.valueOf(value) : (BigDecimal) number;
  }

  private Map<List<Object>, List<List<Object>>> groupBy(
      List<List<Object>> some, List<ColumnRef> key) {
    int[] indexes = key.stream().mapToInt(columns::indexOf).toArray();
    return some.stream()
        .collect(Collectors.groupingBy(row -> Arrays.stream(indexes).mapToObj(row::get).toList()));
  }
}
