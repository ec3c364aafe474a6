package io.kylinmr.catalog.reader;

import com.google.common.base.Enums;
import io.kylinmr.cube.definition.Encoding;
import io.kylinmr.metadata.document.Node;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.type.DataType;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads encodings such as {@code dict} and {@code integer:4}. */
final class EncodingReader {
  private static final Pattern SPELLING = Pattern.compile("([A-Z_]+)(?:\\s*:\\s*(\\d{1,9}))?");
  private static final int MAX_TEXT_LENGTH = 65_535;

  private EncodingReader() {}

  static Encoding read(Node node, Optional<ColumnRef> column) {
    Encoding encoding = node.parse(EncodingReader::parse).orElse(Encoding.DICT);
    if (column.isPresent() && !canHold(encoding.kind(), column.get().type().kind())) {
      node.error(
          "%s cannot hold %s, which is %s. Use dict.", encoding, column.get(), column.get().type());
    }
    return encoding;
  }

  private static Encoding parse(String text) {
    Matcher parts = SPELLING.matcher(text.toUpperCase(Locale.ROOT));
    Encoding.Kind kind =
        parts.matches() ? Enums.getIfPresent(Encoding.Kind.class, parts.group(1)).orNull() : null;
    if (kind == null) {
      throw new InvalidInputException(
          ("'%s' is not an encoding. Use dict, integer:N, int:N, fixed_length:N,"
                  + " fixed_length_hex:N, date, time or boolean.")
              .formatted(text));
    }
    int length = parts.group(2) == null ? 0 : Integer.parseInt(parts.group(2));
    int max =
        switch (kind) {
          case INTEGER, INT -> Long.BYTES;
          case FIXED_LENGTH, FIXED_LENGTH_HEX -> MAX_TEXT_LENGTH;
          case DICT, DATE, TIME, BOOLEAN -> 0;
        };
    Encoding bare = new Encoding(kind, 0);
    if (max == 0 && parts.group(2) != null) {
      throw new InvalidInputException("'%s' takes no length. Write %s.".formatted(text, bare));
    }
    if (max > 0 && (length < 1 || length > max)) {
      throw new InvalidInputException(
          "'%s' needs a length from 1 to %d, as in %s:4.".formatted(text, max, bare));
    }
    return new Encoding(kind, length);
  }

  /** Whether any value of the type could fit. The build checks each one. */
  private static boolean canHold(Encoding.Kind encoding, DataType.Kind type) {
    return switch (encoding) {
      case DICT, FIXED_LENGTH -> true;
      case FIXED_LENGTH_HEX, INTEGER, INT, BOOLEAN ->
          type != DataType.Kind.DATE
              && type != DataType.Kind.TIMESTAMP
              && (type != DataType.Kind.BOOLEAN || encoding == Encoding.Kind.BOOLEAN);
      case DATE, TIME ->
          type != DataType.Kind.BOOLEAN
              && type != DataType.Kind.FLOAT
              && type != DataType.Kind.DOUBLE
              && type != DataType.Kind.BINARY;
    };
  }
}
