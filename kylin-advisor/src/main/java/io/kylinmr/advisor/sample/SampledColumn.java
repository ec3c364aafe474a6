package io.kylinmr.advisor.sample;

import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One column of a sample.
 *
 * @param ids for each row, the place of its value
 * @param values the distinct values, boxed as {@link ColumnVector} has them
 * @param counts for each value, its rows
 */
public record SampledColumn(int[] ids, List<@Nullable Object> values, int[] counts) {
  static SampledColumn parse(List<List<@Nullable String>> rows, int index, DataType type) {
    Map<@Nullable String, Integer> places = new HashMap<>();
    List<@Nullable Object> values = new ArrayList<>();
    int[] ids = new int[rows.size()];
    for (int row = 0; row < ids.length; row++) {
      String text = rows.get(row).get(index);
      Integer known = places.putIfAbsent(text, values.size());
      ids[row] = known == null ? values.size() : known;
      if (known == null) {
        values.add(text == null ? null : valueOf(text, type));
      }
    }
    int[] counts = new int[values.size()];
    Arrays.stream(ids).forEach(id -> counts[id]++);
    return new SampledColumn(ids, values, counts);
  }

  private static Object valueOf(String text, DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.parseBoolean(text);
      case TINYINT, SMALLINT, INTEGER, BIGINT -> Long.parseLong(text);
      case FLOAT, DOUBLE -> Double.parseDouble(text);
      case DECIMAL -> new BigDecimal(text);
      case DATE -> LocalDate.parse(text);
      case TIMESTAMP -> LocalDateTime.parse(text.replace(' ', 'T'));
      case CHAR, VARCHAR, TIME -> text;
      case BINARY -> ByteBuffer.wrap(HexFormat.of().parseHex(text));
    };
  }

  public boolean hasNulls() {
    return values.contains(null);
  }

  /** The share of the rows that have the commonest value. */
  public double commonest() {
    return (double) Arrays.stream(counts).max().orElse(0) / Math.max(1, ids.length);
  }
}
