package io.kylinmr.query.scan;

import com.google.common.primitives.Doubles;
import io.kylinmr.cube.encoding.Values;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot whose columns are boxed, and whose keys are indexed, when a query first needs them.
 */
final class LookupRows {
  private final Snapshot snapshot;
  private final Map<String, List<@Nullable Object>> columns = new ConcurrentHashMap<>();
  private final Map<Join, Map<List<Object>, Integer>> indexes = new ConcurrentHashMap<>();

  LookupRows(Snapshot snapshot) {
    this.snapshot = snapshot;
  }

  Snapshot snapshot() {
    return snapshot;
  }

  int size() {
    return snapshot.rowCount();
  }

  List<@Nullable Object> column(String name) {
    return columns.computeIfAbsent(
        name,
        same -> {
          List<String> just = List.of(name);
          return IntStream.range(0, snapshot.rowCount())
              .<@Nullable Object>mapToObj(row -> snapshot.row(row, just).get(0))
              .toList();
        });
  }

  /** Finds the row whose key equals the values of a join's foreign key. */
  Function<List<@Nullable Object>, @Nullable Integer> index(Join join) {
    Map<List<Object>, Integer> rows =
        indexes.computeIfAbsent(
            join,
            same -> {
              List<List<@Nullable Object>> key =
                  join.primaryKey().stream().map(column -> column(column.name())).toList();
              Map<List<Object>, Integer> built = new HashMap<>();
              for (int i = 0; i < snapshot.rowCount(); i++) {
                int row = i;
                comparable(
                        join,
                        key.stream().<@Nullable Object>map(column -> column.get(row)).toList())
                    .ifPresent(found -> built.putIfAbsent(found, row));
              }
              return built;
            });
    return key -> comparable(join, key).map(rows::get).orElse(null);
  }

  /** A key in the form in which Hive compared the two sides; empty if it can match nothing. */
  private static Optional<List<Object>> comparable(Join join, List<@Nullable Object> key) {
    List<Object> parts = new ArrayList<>(key.size());
    for (int i = 0; i < key.size(); i++) {
      Object value = key.get(i);
      Object part =
          value == null
              ? null
              : comparable(value, join.primaryKey().get(i).type(), join.foreignKey().get(i).type());
      if (part == null) {
        return Optional.empty();
      }
      parts.add(part);
    }
    return Optional.of(parts);
  }

  private static @Nullable Object comparable(Object value, DataType left, DataType right) {
    if (left.equals(right)
        || (left.isInteger() && right.isInteger())
        || (left.isText() && right.isText())) {
      return value;
    }
    if (!left.isNumeric() && !right.isNumeric()) {
      String text = value instanceof String same ? same : Values.show(value);
      return text.endsWith(" 00:00:00") ? text.substring(0, text.indexOf(' ')) : text;
    }
    if (left.isText() || right.isText() || left.isFloatingPoint() || right.isFloatingPoint()) {
      return Doubles.tryParse(value.toString().strip());
    }
    return new BigDecimal(value.toString()).stripTrailingZeros();
  }
}
