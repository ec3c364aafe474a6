package io.kylinmr.query.scan;

import io.kylinmr.dict.Snapshot;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.JoinKeys;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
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
  private static final DateTimeFormatter ANY_DAY =
      DateTimeFormatter.ofPattern("u-M-d", Locale.ROOT).withResolverStyle(ResolverStyle.STRICT);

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

  /**
   * Gives a column of the row whose key equals a foreign key's values, or else asks {@code other}.
   */
  Function<List<@Nullable Object>, @Nullable Object> finder(
      Join join, String column, Function<List<@Nullable Object>, @Nullable Object> other) {
    Map<List<Object>, Integer> rows = indexes.computeIfAbsent(join, this::index);
    List<@Nullable Object> values = column(column);
    return key -> {
      Integer row = comparable(join, key).map(rows::get).orElse(null);
      return row == null ? other.apply(key) : values.get(row);
    };
  }

  private Map<List<Object>, Integer> index(Join join) {
    Map<List<Object>, Integer> rows = new HashMap<>();
    List<List<@Nullable Object>> key =
        join.primaryKey().stream().map(column -> column(column.name())).toList();
    for (int i = 0; i < size(); i++) {
      int row = i;
      comparable(join, key.stream().<@Nullable Object>map(column -> column.get(row)).toList())
          .ifPresent(found -> rows.putIfAbsent(found, row));
    }
    return rows;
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

  /** For the pairs of types that {@link JoinKeys} allows. */
  private static @Nullable Object comparable(Object value, DataType left, DataType right) {
    if (ColumnSource.boxedAlike(left, right)) {
      return value;
    } else if (value instanceof LocalDate day) {
      return day.atStartOfDay();
    } else if (value instanceof LocalDateTime) {
      return value;
    }
    String text = value.toString().strip();
    try {
      return left.isNumeric() || right.isNumeric()
          ? new BigDecimal(text).stripTrailingZeros()
          : LocalDate.parse(text.split("[ T]", 2)[0], ANY_DAY).atStartOfDay();
    } catch (NumberFormatException | DateTimeException matchesNothing) {
      return null;
    }
  }
}
