package io.kylinmr.source.files;

import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.PartitionTime;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.io.sarg.PredicateLeaf;
import org.apache.hadoop.hive.ql.io.sarg.SearchArgumentFactory;
import org.apache.orc.Reader;
import org.jspecify.annotations.Nullable;

/**
 * The rows whose value in one column is a date between two others, or else the undated rows.
 *
 * @param start as {@link FileScan#parse} reads it, like {@code end}; both null for the undated rows
 * @param realDates finds the values that are dates; null where all but NULL are
 */
public record RangeFilter(
    String column,
    @Nullable String start,
    @Nullable String end,
    boolean withEnd,
    @Nullable String realDates) {
  private static final int MOST_REMEMBERED = 100_000;

  /** Empty unless the partition column can be compared as it is stored. */
  public static Optional<RangeFilter> of(String column, PartitionTime times, Extent extent) {
    if (!times.comparesAsStored()) {
      return Optional.empty();
    }
    String realDates = times.form() == PartitionTime.Form.SORTED ? times.realDates() : null;
    return Optional.of(
        extent instanceof TimeRange range
            ? new RangeFilter(
                column,
                times.valuesAt(range.start()).get(0).toString(),
                times.valuesAt(range.end()).get(0).toString(),
                range.end() > PartitionTime.LAST,
                realDates)
            : new RangeFilter(column, null, null, false, realDates));
  }

  /** Tells whether a row of {@code values} is in the range. */
  public IntPredicate over(ColumnVector values) {
    IntPredicate isDate = isDate(values);
    if (start == null || end == null) {
      return row -> values.nulls()[row] || !isDate.test(row);
    }
    ColumnVector first = bound(values.type(), start);
    ColumnVector last = bound(values.type(), end);
    int past = withEnd ? 1 : 0;
    return row ->
        !values.nulls()[row]
            && compare(values, row, first) >= 0
            && compare(values, row, last) < past
            && isDate.test(row);
  }

  /** A table has far fewer dates than rows, so each is matched once. */
  private IntPredicate isDate(ColumnVector values) {
    if (realDates == null) {
      return row -> true;
    }
    Predicate<String> matches = Pattern.compile(realDates).asPredicate();
    Map<Object, Boolean> known = new HashMap<>();
    return row -> {
      if (known.size() == MOST_REMEMBERED) {
        known.clear();
      }
      return known.computeIfAbsent(values.get(row), value -> matches.test(value.toString()));
    };
  }

  private static ColumnVector bound(DataType type, String text) {
    return ColumnVector.of(type, FileScan.parse(type, text).orElseThrow());
  }

  private static int compare(ColumnVector values, int row, ColumnVector bound) {
    if (values.type().layout() == DataType.Layout.BYTES) {
      int from = values.start()[row];
      byte[] text = bound.bytes()[0];
      return Arrays.compareUnsigned(
          values.bytes()[row], from, from + values.length()[row], text, 0, text.length);
    }
    int order = values.high().length == 0 ? 0 : Long.compare(values.high()[row], bound.high()[0]);
    return order != 0 ? order : Long.compare(values.low()[row], bound.low()[0]);
  }

  /** Lets ORC skip by its indexes. Not for timestamps, whose bounds depend on the writer's zone. */
  void narrow(DataType type, String nameInFile, Reader.Options options) {
    if (type.kind() == DataType.Kind.TIMESTAMP || start == null || end == null) {
      return;
    }
    PredicateLeaf.Type kind =
        type.isInteger()
            ? PredicateLeaf.Type.LONG
            : type.isText() ? PredicateLeaf.Type.STRING : PredicateLeaf.Type.DATE;
    options.searchArgument(
        SearchArgumentFactory.newBuilder()
            .between(nameInFile, kind, literal(type, start), literal(type, end))
            .build(),
        new String[0]);
  }

  private static Object literal(DataType type, String text) {
    Object value = FileScan.parse(type, text).orElseThrow();
    return value instanceof LocalDate day ? java.sql.Date.valueOf(day) : value;
  }
}
