package io.kylinmr.query.scan;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeyLayout;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.cube.measure.ExtendedColumnValue;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.query.runtime.CalciteValues;
import io.kylinmr.query.runtime.Expressions;
import io.kylinmr.query.scan.CubeScan.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Works out columns and conditions for one cell of a segment, or one of its entries, at a time. For
 * one thread.
 */
final class CellReader {
  private final OpenSegment segment;
  private final long cuboid;
  private final List<Measure> measures;
  private final Map<Integer, Supplier<@Nullable Object>> states = new HashMap<>();
  private Cells cells = new Cells(new long[1][0], List.of());
  private int cell;
  private long moves;

  private List<@Nullable Object> topEntry = List.of();

  /** Its cells have the key of {@code cuboid}, and these measures. */
  CellReader(OpenSegment segment, long cuboid, List<Measure> measures) {
    this.segment = segment;
    this.cuboid = cuboid;
    this.measures = measures;
  }

  void moveTo(Cells run, int index) {
    cells = run;
    cell = index;
    moves++;
  }

  /** Gives a measure's state in the present cell. */
  Supplier<@Nullable Object> stateOf(Measure measure) {
    return states.computeIfAbsent(
        measures.indexOf(measure), index -> oncePerCell(() -> cells.measure(index).state(cell)));
  }

  private Supplier<@Nullable Object> keyOf(ColumnRef column) {
    int position = segment.positionOf(column);
    KeyLayout layout = segment.schema().key(cuboid).layout();
    int[] fields = segment.fieldsOf(position, cuboid);
    if (fields.length == 1) {
      LongFunction<@Nullable Object> decoder = segment.decoder(position);
      return oncePerCell(() -> decoder.apply(layout.field(cells.keys(), fields[0], cell)));
    }
    ColumnCodec codec = segment.codecOf(position);
    return oncePerCell(
        () -> {
          long[] ids = new long[fields.length];
          Arrays.setAll(ids, i -> layout.field(cells.keys(), fields[i], cell));
          return codec.decode(ids);
        });
  }

  private Supplier<@Nullable Object> oncePerCell(Supplier<@Nullable Object> source) {
    return new Supplier<@Nullable Object>() {
      private long readAt = -1;
      private @Nullable Object value;

      @Override
      public @Nullable Object get() {
        if (readAt != moves) {
          value = source.get();
          readAt = moves;
        }
        return value;
      }
    };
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

  /** Gives a column at the present position, boxed as a source column is. */
  Supplier<@Nullable Object> valueOf(ColumnSource source) {
    if (source instanceof ColumnSource.Key key) {
      return keyOf(key.column());
    } else if (source instanceof ColumnSource.Lookup lookup) {
      return valueOf(lookup);
    } else if (source instanceof ColumnSource.Extended extended) {
      return valueOf(extended);
    }
    ColumnSource.Stored stored = (ColumnSource.Stored) source;
    Supplier<@Nullable Object> state = stateOf(stored.measure());
    return stored.measure().kind() == Measure.Kind.TOP_N
        ? () -> topEntry.get(stored.part())
        : state;
  }

  private Supplier<@Nullable Object> valueOf(ColumnSource.Lookup lookup) {
    Function<List<@Nullable Object>, @Nullable Object> finder =
        lookup.table().finder(lookup.join(), lookup.column());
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
    Supplier<@Nullable Object> state = stateOf(extended.measure());
    return () -> {
      ExtendedColumnValue carried = (ExtendedColumnValue) requireNonNull(state.get());
      if (!carried.single()) {
        // It quotes no value, since a rule may hide the host.
        throw new IncompleteMeasureException(
            "%s has several values for one %s, so the measure %s cannot carry it. Make it a dimension."
                .formatted(
                    extended.measure().columns().get(1),
                    extended.host(),
                    extended.measure().name()),
            segment.definition().name(),
            extended.measure());
      }
      return carried.value();
    };
  }
}
