package io.kylinmr.source.kafka.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a message is one JSON object, and notes in the wanted fields where their values lie.
 * Unlike a general parser, it allocates nothing and leaves texts as UTF-8.
 */
final class JsonScanner {
  static final int MAX_BYTES = 8 << 20;
  static final int MAX_DEPTH = 100;
  private static final int END = Integer.MIN_VALUE;
  private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);
  private static final String ESCAPES = "\"\\/bfnrt";
  private static final String ESCAPED = "\"\\/\b\f\n\r\t";

  private final Field root;
  private long message;
  private byte[] bytes = {};
  private int first;
  private int at;
  private int end;
  private boolean anyNonAscii;

  /** Of the text that was scanned last. */
  private boolean escaped;

  private boolean nonAscii;

  JsonScanner(Field root) {
    this.root = root;
  }

  void scan(byte[] text, int start, int length) throws BadMessageException {
    if (length > MAX_BYTES) {
      throw new BadMessageException(
          "It has %d bytes, and the limit is %d MB.".formatted(length, MAX_BYTES >> 20));
    }
    message++;
    bytes = text;
    first = start;
    end = start + length;
    at = start + (hasByteOrderMark() ? BYTE_ORDER_MARK.length : 0);
    anyNonAscii = false;
    if (peek() != '{') {
      throw new BadMessageException("It is not a JSON object.");
    }
    object(root, 1);
    if (peek() != END) {
      throw malformed();
    }
    if (anyNonAscii && !Utf8.isWellFormed(text, start, length)) {
      throw new BadMessageException("It is not UTF-8 text.");
    }
  }

  private boolean hasByteOrderMark() {
    int length = BYTE_ORDER_MARK.length;
    return end - first >= length
        && bytes[first] < 0
        && Arrays.equals(bytes, first, first + length, BYTE_ORDER_MARK, 0, length);
  }

  /** Whether the latest message has this field. */
  boolean has(Field field) {
    return field.message == message;
  }

  /** The next byte that is not white space. */
  private int peek() {
    for (; at < end; at++) {
      int next = bytes[at];
      if (next > ' ' || (next != ' ' && next != '\n' && next != '\r' && next != '\t')) {
        return next;
      }
    }
    return END;
  }

  private boolean take(char wanted) {
    boolean found = peek() == wanted;
    at += found ? 1 : 0;
    return found;
  }

  private void expect(char wanted) throws BadMessageException {
    if (!take(wanted)) {
      throw malformed();
    }
  }

  private void object(@Nullable Field field, int depth) throws BadMessageException {
    enter(depth);
    if (take('}')) {
      return;
    }
    do {
      expect('"');
      int name = at;
      text();
      Field child = null;
      if (field != null && field.hasChildren()) {
        child =
            escaped || nonAscii
                ? field.child(decode(bytes, name, at - 1))
                : field.child(bytes, name, at - 1);
      }
      expect(':');
      value(child, depth);
    } while (take(','));
    expect('}');
  }

  private void array(int depth) throws BadMessageException {
    enter(depth);
    if (take(']')) {
      return;
    }
    do {
      value(null, depth);
    } while (take(','));
    expect(']');
  }

  private void enter(int depth) throws BadMessageException {
    if (depth > MAX_DEPTH) {
      throw new BadMessageException("It is nested more than %d deep.".formatted(MAX_DEPTH));
    }
    at++;
  }

  private void value(@Nullable Field field, int depth) throws BadMessageException {
    if (field != null && has(field)) {
      field.forgetChildren();
    }
    int next = peek();
    int start = at;
    int quotes = 0;
    Field.Kind kind;
    switch (next) {
      case '"' -> {
        at++;
        text();
        quotes = 1;
        kind = escaped ? Field.Kind.ESCAPED_TEXT : Field.Kind.TEXT;
      }
      case '{' -> {
        object(field, depth + 1);
        kind = Field.Kind.OBJECT;
      }
      case '[' -> {
        array(depth + 1);
        kind = Field.Kind.ARRAY;
      }
      case 't' -> kind = word("true", Field.Kind.BOOLEAN);
      case 'f' -> kind = word("false", Field.Kind.BOOLEAN);
      case 'n' -> kind = word("null", Field.Kind.NULL);
      default -> kind = number();
    }
    if (field != null) {
      field.message = message;
      field.kind = kind;
      field.start = start + quotes;
      field.end = at - quotes;
    }
  }

  /** Goes from after the opening quote to after the closing one. */
  private void text() throws BadMessageException {
    escaped = false;
    nonAscii = false;
    byte[] text = bytes;
    int limit = end;
    for (int i = at; i < limit; i++) {
      int next = text[i];
      if (next == '"') {
        at = i + 1;
        return;
      }
      if (next < 0) {
        nonAscii = true;
        anyNonAscii = true;
      } else if (next < ' ' || next == '\\') {
        at = i;
        i += escapeLength() - 1;
      }
    }
    at = end;
    throw malformed();
  }

  private int escapeLength() throws BadMessageException {
    escaped = true;
    if (bytes[at] == '\\' && at + 1 < end) {
      if (ESCAPES.indexOf(bytes[at + 1]) >= 0) {
        return 2;
      }
      if (bytes[at + 1] == 'u' && at + 6 <= end && hex(bytes, at + 2) >= 0) {
        return 6;
      }
    }
    throw malformed();
  }

  /** Negative unless the four bytes are hex digits. */
  private static int hex(byte[] text, int from) {
    int value = 0;
    for (int i = from; i < from + 4; i++) {
      value = value << 4 | Character.digit(text[i], 16);
    }
    return value;
  }

  private Field.Kind word(String word, Field.Kind kind) throws BadMessageException {
    for (int i = 0; i < word.length(); i++, at++) {
      if (at == end || bytes[at] != word.charAt(i)) {
        throw malformed();
      }
    }
    return kind;
  }

  private Field.Kind number() throws BadMessageException {
    adjoins('-');
    if (!adjoins('0')) {
      digits();
    }
    if (adjoins('.')) {
      digits();
    }
    if (adjoins('e') || adjoins('E')) {
      if (!adjoins('+')) {
        adjoins('-');
      }
      digits();
    }
    return Field.Kind.NUMBER;
  }

  private boolean adjoins(char wanted) {
    boolean found = at < end && bytes[at] == wanted;
    at += found ? 1 : 0;
    return found;
  }

  private void digits() throws BadMessageException {
    int i = at;
    while (i < end && bytes[i] >= '0' && bytes[i] <= '9') {
      i++;
    }
    if (i == at) {
      throw malformed();
    }
    at = i;
  }

  private BadMessageException malformed() {
    return new BadMessageException(
        at >= end
            ? "Its JSON ends too early."
            : "It is not valid JSON, at byte " + (at - first + 1) + ".");
  }

  /** A text that has been scanned, without its escapes. */
  static String decode(byte[] text, int from, int to) {
    StringBuilder decoded = new StringBuilder(to - from);
    int plain = from;
    for (int i = from; i < to; i = Math.max(i + 1, plain)) {
      if (text[i] == '\\') {
        decoded.append(new String(text, plain, i - plain, UTF_8));
        boolean unicode = text[i + 1] == 'u';
        decoded.append(
            unicode ? (char) hex(text, i + 2) : ESCAPED.charAt(ESCAPES.indexOf(text[i + 1])));
        plain = i + (unicode ? 6 : 2);
      }
    }
    return decoded.append(new String(text, plain, to - plain, UTF_8)).toString();
  }
}
