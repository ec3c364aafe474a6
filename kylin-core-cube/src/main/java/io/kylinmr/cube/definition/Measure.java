package io.kylinmr.cube.definition;

import com.google.common.collect.Lists;
import io.kylinmr.metadata.model.ColumnRef;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate kept in every cell.
 *
 * @param columns its column parameters in order, without a TOP_N's grouping columns
 * @param constant the first parameter where that is a number; {@code columns} is then empty
 * @param groupBy a TOP_N's grouping columns; otherwise empty
 * @param size the number in {@code hllc(p)}, {@code topn(n)}, {@code percentile(c)} or {@code
 *     extendedcolumn(bytes)}; otherwise 0
 */
public record Measure(
    String name,
    Kind kind,
    List<ColumnRef> columns,
    @Nullable Long constant,
    List<KeyColumn> groupBy,
    int size) {
  /** Kylin's measure functions. */
  public enum Kind {
    COUNT,
    SUM,
    MIN,
    MAX,
    APPROXIMATE_COUNT_DISTINCT,
    TOP_N,
    EXACT_COUNT_DISTINCT,
    PERCENTILE,
    EXTENDED_COLUMN,
    RAW,
    STDDEV_SUM
  }

  public Measure {
    columns = List.copyOf(columns);
    groupBy = List.copyOf(groupBy);
  }

  public List<ColumnRef> groupByColumns() {
    return groupBy.stream().map(KeyColumn::column).toList();
  }

  public boolean countsRows() {
    return kind == Kind.COUNT && columns.isEmpty();
  }

  /** Whether both have the same cells, whatever their names, and their columns' declared types. */
  public boolean holdsTheSameAs(Measure other) {
    return kind == other.kind
        && size == other.size
        && (countsRows() || Objects.equals(constant, other.constant))
        && inputs().equals(other.inputs());
  }

  private String inputs() {
    return Lists.transform(columns, ColumnRef::identity)
        + " "
        + Lists.transform(groupByColumns(), ColumnRef::identity);
  }
}
