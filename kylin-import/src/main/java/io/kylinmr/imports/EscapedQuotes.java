package io.kylinmr.imports;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;

/**
 * Rewrites {@code "a \" b \\ c"} as {@code "a "" b \ c"}. Commons CSV's own escapes also apply
 * outside quotes, and would put a line break into the {@code C:\new} that Spark writes.
 */
final class EscapedQuotes extends Reader {
  private static final int NONE = -1;

  private final BufferedReader text;
  private final CsvReader.Dialect dialect;
  private final char quote;
  private final char escape;
  private boolean quoted;

  /** At the start of a field, or between two quotes that stand for one. */
  private boolean quoteOpens = true;

  private int pending = NONE;

  EscapedQuotes(Reader text, CsvReader.Dialect dialect, char quote, char escape) {
    this.text = new BufferedReader(text);
    this.dialect = dialect;
    this.quote = quote;
    this.escape = escape;
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    for (int count = 0; count < length; count++) {
      int next = next();
      if (next < 0) {
        return count == 0 ? -1 : count;
      }
      buffer[offset + count] = (char) next;
    }
    return length;
  }

  private int next() throws IOException {
    if (pending != NONE) {
      int held = pending;
      pending = NONE;
      return held;
    }
    int next = text.read();
    if (quoted && next == escape) {
      int escaped = text.read();
      pending = escaped == escape ? NONE : escaped;
      return escaped == quote ? quote : escape;
    }
    if (next == quote && (quoted || quoteOpens)) {
      quoted = !quoted;
      quoteOpens = true;
    } else {
      quoteOpens =
          next == dialect.delimiter()
              || next == '\n'
              || next == '\r'
              || (quoteOpens && dialect.padded() && Character.isWhitespace(next));
    }
    return next;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
