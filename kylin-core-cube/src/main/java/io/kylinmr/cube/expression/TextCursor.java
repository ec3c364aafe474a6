package io.kylinmr.cube.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import io.kylinmr.metadata.type.ColumnVector;
import java.util.Arrays;

/** The text of one row of a vector at a time, as well-formed UTF-8. */
final class TextCursor {
  byte[] bytes = {};
  int start;
  int end;

  private final ColumnVector values;

  TextCursor(ColumnVector values) {
    this.values = values;
  }

  static boolean startsCharacter(byte part) {
    return (part & 0xC0) != 0x80;
  }

  /** Bytes that are no UTF-8 become the replacement characters that a query sees. */
  TextCursor at(int row) {
    bytes = values.bytes()[row];
    start = values.start()[row];
    end = start + values.length()[row];
    if (!Utf8.isWellFormed(bytes, start, end - start)) {
      bytes = toString().getBytes(UTF_8);
      start = 0;
      end = bytes.length;
    }
    return this;
  }

  /** Only spaces count, as in SQL. */
  TextCursor trimStart() {
    while (start < end && bytes[start] == ' ') {
      start++;
    }
    return this;
  }

  TextCursor trimEnd() {
    while (start < end && bytes[end - 1] == ' ') {
      end--;
    }
    return this;
  }

  /** The place so many characters after {@code from}, or the end. */
  int skip(int from, long characters) {
    int at = from;
    for (long left = characters; left > 0 && at < end; left--) {
      do {
        at++;
      } while (at < end && !startsCharacter(bytes[at]));
    }
    return at;
  }

  /** The first place of a part, at {@code from} or later; -1 if there is none. */
  int find(byte[] part, int partStart, int partEnd, int from) {
    int length = partEnd - partStart;
    for (int at = from; at + length <= end; at++) {
      if (length == 0
          || (bytes[at] == part[partStart]
              && Arrays.equals(bytes, at, at + length, part, partStart, partEnd))) {
        return at;
      }
    }
    return -1;
  }

  @Override
  public String toString() {
    return new String(bytes, start, end - start, UTF_8);
  }
}
