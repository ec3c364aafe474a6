package io.kylinmr.service.query;

import io.kylinmr.query.api.QueryResult;
import io.kylinmr.query.api.QueryResult.ResultColumn;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One row of an answer. {@code texts} has its values as {@link QueryResult} spells them. */
public record ResultRow(List<ResultColumn> columns, List<@Nullable String> texts) {
  /**
   * By the column's type: a Boolean, Long, BigDecimal, Double, LocalDate, LocalTime, LocalDateTime
   * or String, as for a query's parameters. A protocol that sends text does not pay for this.
   */
  public @Nullable Object value(int column) {
    String text = texts.get(column);
    if (text == null) {
      return null;
    }
    return switch (columns.get(column).type()) {
      case BOOLEAN -> Boolean.valueOf(text);
      case TINYINT, SMALLINT, INTEGER, BIGINT -> Long.valueOf(text);
      case DECIMAL -> new BigDecimal(text);
      case DOUBLE -> Double.valueOf(text);
      case DATE -> LocalDate.parse(text);
      case TIME -> LocalTime.parse(text);
      case TIMESTAMP -> LocalDateTime.parse(text.replace(' ', 'T'));
      default -> text;
    };
  }
}
