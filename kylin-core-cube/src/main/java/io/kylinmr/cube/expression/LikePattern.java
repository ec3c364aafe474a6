package io.kylinmr.cube.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.metadata.type.ColumnVector;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * A pattern of LIKE. It goes back only to the last %, so for any one pattern its time is linear in
 * the text.
 */
final class LikePattern {
  private static final int ONE = 1 << Byte.SIZE;
  private static final int ANY = ONE + 1;

  /** Bytes and wildcards. */
  private final int[] parts;

  /** {@code constants} are the pattern and any escape character. */
  LikePattern(List<String> constants) {
    int escape = constants.size() > 1 ? constants.get(1).codePointAt(0) : -1;
    IntArrayList all = new IntArrayList();
    boolean escaped = false;
    for (int character : constants.get(0).codePoints().toArray()) {
      if (!escaped && character == escape) {
        escaped = true;
        continue;
      } else if (!escaped && (character == '%' || character == '_')) {
        all.add(character == '%' ? ANY : ONE);
      } else {
        for (byte part : Character.toString(character).getBytes(UTF_8)) {
          all.add(part);
        }
      }
      escaped = false;
    }
    parts = all.toIntArray();
  }

  IntPredicate over(ColumnVector values) {
    TextCursor text = new TextCursor(values);
    return row -> matches(text.at(row));
  }

  private boolean matches(TextCursor text) {
    int next = 0;
    int afterAny = -1;
    int tried = 0;
    for (int at = text.start; at < text.end && afterAny < parts.length; ) {
      int part = next < parts.length ? parts[next++] : Integer.MIN_VALUE;
      if (part == ANY) {
        afterAny = next;
        tried = at;
      } else if (part == ONE) {
        at = text.skip(at, 1);
      } else if (part == text.bytes[at]) {
        at++;
      } else if (afterAny < 0) {
        return false;
      } else {
        next = afterAny;
        tried = text.skip(tried, 1);
        at = tried;
      }
    }
    while (next < parts.length && parts[next] == ANY) {
      next++;
    }
    return next == parts.length;
  }
}
