package io.kylinmr.cube.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import io.kylinmr.cube.definition.Encoding;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.PartitionTime;
import io.kylinmr.metadata.model.Partitioning;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What each declared encoding can hold. Kylin cuts or wraps anything else; a build here fails. */
record EncodingLimits(KeyColumn key, @Nullable Partitioning partitioning) {
  private static final Pattern HEX = Pattern.compile("\\p{XDigit}*");
  private static final Pattern BOOLEAN = Pattern.compile("(?i)true|false|t|f|yes|no|y|n|1|0|");
  private static final Pattern DATE =
      Pattern.compile("\\d{8}|\\d{4}([-/])\\d\\d?\\1\\d\\d?([ T].*)?");
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

  /** Checks a value that is not NULL. */
  void check(Object value) {
    int length = key.encoding().length();
    String text =
        value instanceof BigDecimal number
            ? number.stripTrailingZeros().toPlainString()
            : value.toString();
    boolean fits =
        switch (key.encoding().kind()) {
          case DICT -> true;
          case FIXED_LENGTH -> !(value instanceof String) || text.getBytes(UTF_8).length <= length;
          case FIXED_LENGTH_HEX ->
              !(value instanceof String)
                  || (text.length() <= length && HEX.matcher(text).matches());
          case INTEGER, INT -> holds(Longs.tryParse(text));
          case DATE ->
              value instanceof LocalDate day
                  ? day.toEpochDay() <= LAST_DAY
                  : !(value instanceof String) || DATE.matcher(text).matches();
          case TIME -> !(value instanceof LocalDateTime time) || time.equals(time.withNano(0));
          case BOOLEAN -> BOOLEAN.matcher(text).matches();
        };
    if (!fits && !mayBeUndated(value)) {
      throw new InvalidInputException(
          "Column %s has the value %s, which its encoding %s cannot hold: it takes %s. Correct the value, or give the column a wider encoding or dict."
              .formatted(key.column(), Values.show(value), key.encoding(), range()));
    }
  }

  /** A partition value that is no date need not fit the encoding, since its row is kept too. */
  private boolean mayBeUndated(Object value) {
    return partitioning != null
        && partitioning.columns().contains(key.column())
        && (!partitioning.dateColumns().equals(List.of(key.column()))
            || new PartitionTime(partitioning).timeOf(List.of(value)).isEmpty());
  }

  private boolean holds(@Nullable Long number) {
    return number != null && smallest() <= number && number <= largest();
  }

  private long smallest() {
    return key.encoding().kind() == Encoding.Kind.INT ? 0 : ~largest();
  }

  private long largest() {
    int bits =
        Byte.SIZE * key.encoding().length() - (key.encoding().kind() == Encoding.Kind.INT ? 0 : 1);
    return bits >= Long.SIZE - 1 ? Long.MAX_VALUE : (1L << bits) - 1;
  }

  private String range() {
    return switch (key.encoding().kind()) {
      case DICT -> "anything";
      case FIXED_LENGTH -> "at most " + key.encoding().length() + " bytes";
      case FIXED_LENGTH_HEX -> "at most " + key.encoding().length() + " hex digits";
      case INTEGER, INT -> "whole numbers from " + smallest() + " to " + largest();
      case DATE -> "dates up to 9999-12-31";
      case TIME -> "whole seconds";
      case BOOLEAN -> "true/false, t/f, yes/no, y/n, 1/0 or empty text";
    };
  }
}
