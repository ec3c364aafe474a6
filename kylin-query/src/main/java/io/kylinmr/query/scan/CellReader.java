package io.kylinmr.query.scan;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.encoding.Values;
import io.kylinmr.cube.measure.ExtendedColumnValue;
import io.kylinmr.query.api.UnanswerableException;
import io.kylinmr.query.runtime.CalciteValues;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.scan.CubeScan.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Works out columns and conditions for one cell of a segment, or one of its entries, at a time. For
 * one thread.
 */
final class CellReader {
  private final OpenSegment segment;
  private final List<Measure> measures;

  /**
   * The values of the row key's columns, by position. The caller sets those in use for each cell.
   */
  private final @Nullable Object[] keys;

  private final @Nullable Object[] states;
  private int rawPosition;
  private List<@Nullable Object> topEntry = List.of();

  CellReader(OpenSegment segment, List<Measure> measures) {
    this.segment = segment;
    this.measures = measures;
    keys = new Object[segment.definition().rowKey().size()];
    states = new Object[measures.size()];
  }

  void setKey(int position, @Nullable Object value) {
    keys[position] = value;
  }

  void setState(int measure, @Nullable Object state) {
    states[measure] = state;
  }

  void setRawPosition(int position) {
    rawPosition = position;
  }

  /** The grouping columns' values, then the sum. */
  void setTopEntry(List<@Nullable Object> entry) {
    topEntry = entry;
  }

  /** Gives these fields at the present position, in Calcite's forms. */
  Supplier<@Nullable Object[]> row(List<Field> fields) {
    List<Supplier<@Nullable Object>> values =
        fields.stream().map(field -> valueOf(field.source())).toList();
    return () -> {
      @Nullable Object[] row = new Object[values.size()];
      for (int i = 0; i < row.length; i++) {
        row[i] = CalciteValues.of(values.get(i).get(), fields.get(i).type());
      }
      return row;
    };
  }

  BooleanSupplier test(CubeScan.Condition condition, Expressions expressions) {
    Supplier<@Nullable Object[]> inputs = row(condition.inputs());
    ValueRanges ranges = condition.ranges();
    if (ranges != null) {
      return () -> ranges.contains(inputs.get()[0]);
    }
    Function<@Nullable Object[], @Nullable Object> code =
        expressions.compile(
            condition.expression(), condition.inputs().stream().map(Field::type).toList());
    return () -> Objects.equals(code.apply(inputs.get()), true);
  }

  private Supplier<@Nullable Object> valueOf(ColumnSource source) {
    if (source instanceof ColumnSource.Key key) {
      int position = segment.positionOf(key.column());
      return () -> keys[position];
    } else if (source instanceof ColumnSource.Lookup lookup) {
      return valueOf(lookup);
    } else if (source instanceof ColumnSource.Extended extended) {
      return valueOf(extended);
    }
    ColumnSource.Stored stored = (ColumnSource.Stored) source;
    int index = measures.indexOf(stored.measure());
    return switch (stored.measure().kind()) {
      case RAW -> () -> ((List<?>) requireNonNull(states[index])).get(rawPosition);
      case TOP_N -> () -> topEntry.get(stored.part());
      default -> () -> states[index];
    };
  }

  private Supplier<@Nullable Object> valueOf(ColumnSource.Lookup lookup) {
    Function<List<@Nullable Object>, @Nullable Object> finder =
        lookup
            .lookups()
            .of(lookup.join().table().name())
            .orElseThrow()
            .finder(lookup.join(), lookup.column());
    List<Supplier<@Nullable Object>> parts = lookup.key().stream().map(this::valueOf).toList();
    List<@Nullable Object> key = Arrays.asList(new Object[parts.size()]);
    return () -> {
      for (int i = 0; i < parts.size(); i++) {
        key.set(i, parts.get(i).get());
      }
      return finder.apply(key);
    };
  }

  private Supplier<@Nullable Object> valueOf(ColumnSource.Extended extended) {
    int index = measures.indexOf(extended.measure());
    int host = segment.positionOf(extended.host());
    return () -> {
      ExtendedColumnValue carried = (ExtendedColumnValue) requireNonNull(states[index]);
      if (!carried.single()) {
        throw new UnanswerableException(
            "%s has several values where %s is %s, so the measure %s cannot carry it. Make it a dimension."
                .formatted(
                    extended.measure().columns().get(1),
                    extended.host(),
                    Values.show(keys[host]),
                    extended.measure().name()));
      }
      return carried.value();
    };
  }
}
