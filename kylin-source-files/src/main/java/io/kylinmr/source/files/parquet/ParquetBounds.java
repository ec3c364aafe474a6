package io.kylinmr.source.files.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import io.kylinmr.metadata.type.DataType;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.Statistics;

/**
 * Bounds on a column's values in a row group, from its statistics.
 *
 * @param ends a lower and an upper one, as text; none where every value is NULL
 */
public record ParquetBounds(List<String> ends, boolean nulls) {
  private static final int LAST_NANO = 999_999_999;

  /** Empty where the statistics say nothing that holds for the values as they are read. */
  public static Optional<ParquetBounds> of(
      ParquetFile file, ParquetFile.Group group, TableColumn column) {
    StoredColumn stored = file.find(column);
    if (stored == null) {
      return Optional.of(new ParquetBounds(List.of(), true));
    }
    try {
      Conversion conversion = Conversion.of(stored, column, file).orElse(null);
      ColumnMetaData chunk = conversion == null ? null : group.chunk(stored);
      if (conversion == null || chunk == null || !chunk.isSetStatistics()) {
        return Optional.empty();
      }
      Statistics known = chunk.statistics;
      if (known.isSetNull_count() && known.null_count == group.rows()) {
        return Optional.of(new ParquetBounds(List.of(), true));
      }
      // The older pair of fields compared bytes as signed, which is right only for integers.
      boolean newer = known.isSetMin_value() && file.ordersByType(stored);
      byte[] min = newer ? known.getMin_value() : stored.isInteger() ? known.getMin() : null;
      byte[] max = newer ? known.getMax_value() : stored.isInteger() ? known.getMax() : null;
      if (min == null || max == null) {
        return Optional.empty();
      }
      List<?> ends =
          stored.isInteger()
              ? numbers(numberOf(min), numberOf(max), stored, column.type(), conversion)
              : texts(new String(min, ISO_8859_1), new String(max, ISO_8859_1), column);
      boolean nulls = !known.isSetNull_count() || known.null_count != 0;
      return ends.isEmpty()
          ? Optional.empty()
          : Optional.of(new ParquetBounds(ends.stream().map(String::valueOf).toList(), nulls));
    } catch (DateTimeException | IndexOutOfBoundsException e) {
      return Optional.empty();
    }
  }

  private static long numberOf(byte[] bytes) {
    return bytes.length == Integer.BYTES
        ? LittleEndian.intAt(bytes, 0)
        : LittleEndian.longAt(bytes, 0);
  }

  private static List<?> numbers(
      long min, long max, StoredColumn stored, DataType type, Conversion conversion) {
    if (min > max || stored.kind() == StoredColumn.Kind.UNSIGNED) {
      return List.of();
    } else if (conversion instanceof Timestamps times) {
      return List.of(
          LocalDateTime.ofEpochSecond(times.lowestFrom(min), 0, ZoneOffset.UTC),
          LocalDateTime.ofEpochSecond(times.highestUpTo(max), LAST_NANO, ZoneOffset.UTC));
    } else if (type.kind() == DataType.Kind.DATE && min >= Conversion.FIRST_GREGORIAN_DAY) {
      return List.of(LocalDate.ofEpochDay(min), LocalDate.ofEpochDay(max));
    }
    // A value that does not fit is a NULL which the statistics do not count.
    long most = Conversion.largest(type);
    return type.isInteger() && min >= -1 - most && max <= most ? List.of(min, max) : List.of();
  }

  /** Only ASCII sorts as bytes the way that it does as Java's text. */
  private static List<?> texts(String min, String max, TableColumn column) {
    return column.type().kind() == DataType.Kind.VARCHAR
            && min.length() <= column.maxLength()
            && min.compareTo(max) <= 0
            && CharMatcher.ascii().matchesAllOf(min + max)
        ? List.of(min, max)
        : List.of();
  }
}
