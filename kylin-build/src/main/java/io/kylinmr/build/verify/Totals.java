package io.kylinmr.build.verify;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Running totals of the measures that plain SQL works out exactly. */
final class Totals {
  /** Hive's sums have 38 digits, and this leaves room for ten billion rows. */
  private static final int MOST_DIGITS = 28;

  private static final Set<Measure.Kind> PLAIN =
      Set.of(Measure.Kind.COUNT, Measure.Kind.SUM, Measure.Kind.MIN, Measure.Kind.MAX);

  private final List<Measure> measures;
  private final List<@Nullable BigDecimal> values = new ArrayList<>();

  Totals(List<Measure> measures) {
    this.measures = measures;
    measures.forEach(it -> values.add(it.kind() == Measure.Kind.COUNT ? BigDecimal.ZERO : null));
  }

  static List<Measure> measuresOf(CubeDefinition cube) {
    return cube.measures().stream()
        .filter(measure -> measure.countsRows() || isPlain(measure))
        .toList();
  }

  private static boolean isPlain(Measure measure) {
    if (!PLAIN.contains(measure.kind())
        || measure.columns().isEmpty()
        || measure.columns().get(0).isComputed()) {
      return false;
    }
    DataType type = measure.columns().get(0).type();
    return type.isInteger()
        || (type.kind() == DataType.Kind.DECIMAL && type.precision() <= MOST_DIGITS);
  }

  void add(List<@Nullable BigDecimal> more) {
    for (int i = 0; i < measures.size(); i++) {
      BigDecimal old = values.get(i);
      BigDecimal next = more.get(i);
      if (next != null) {
        values.set(i, old == null ? next : combine(measures.get(i), old, next));
      }
    }
  }

  private static BigDecimal combine(Measure measure, BigDecimal left, BigDecimal right) {
    return switch (measure.kind()) {
      case MIN -> left.min(right);
      case MAX -> left.max(right);
      default -> left.add(right);
    };
  }

  long rows() {
    return requireNonNull(values.get(Iterables.indexOf(measures, Measure::countsRows)))
        .longValueExact();
  }

  /** In words, for these totals of a segment. */
  List<String> differencesFrom(Totals source) {
    List<String> differences = new ArrayList<>();
    for (int i = 0; i < measures.size(); i++) {
      if (!text(i).equals(source.text(i))) {
        differences.add(
            "The total of %s is %s, but plain SQL over the whole source gives %s."
                .formatted(measures.get(i).name(), text(i), source.text(i)));
      }
    }
    return differences;
  }

  private String text(int measure) {
    BigDecimal value = values.get(measure);
    return value == null ? "NULL" : value.stripTrailingZeros().toPlainString();
  }
}
