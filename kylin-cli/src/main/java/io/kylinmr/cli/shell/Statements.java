package io.kylinmr.cli.shell;

import java.util.ArrayList;
import java.util.List;

/** Cuts SQL into statements as its lines arrive. One that has only comments is left out. */
public final class Statements {
  private final StringBuilder pending = new StringBuilder();

  /** What ends the quotes or the comment that the text so far is in; empty outside them. */
  private String closer = "";

  private boolean hasCode;

  /** All of a text's statements. The last needs no semicolon. */
  public static List<String> of(String text) {
    Statements statements = new Statements();
    List<String> all = new ArrayList<>(statements.add(text));
    all.addAll(statements.finish());
    return all;
  }

  /** Takes whole lines, without the last one's end, and returns the statements that they end. */
  public List<String> add(String lines) {
    List<String> ended = new ArrayList<>();
    String text = lines + "\n";
    int at = 0;
    while (at < text.length()) {
      if (closer.isEmpty() && text.charAt(at) == ';') {
        ended.addAll(finish());
        at++;
      } else {
        int next = at + step(text, at);
        pending.append(text, at, next);
        at = next;
      }
    }
    return ended;
  }

  /** Whether a statement or a comment has begun and not ended. */
  public boolean isOpen() {
    return hasCode || !closer.isEmpty();
  }

  /** Ends the statement that has begun, if one has. */
  public List<String> finish() {
    List<String> last = isOpen() ? List.of(pending.toString().strip()) : List.of();
    pending.setLength(0);
    closer = "";
    hasCode = false;
    return last;
  }

  /** Returns how many characters it has read. A doubled quote closes and opens again. */
  private int step(String text, int at) {
    if (!closer.isEmpty()) {
      // The server's parser ends a line's comment at a lone carriage return too.
      if (!text.startsWith(closer, at) && !(closer.equals("\n") && text.charAt(at) == '\r')) {
        return 1;
      }
      int length = closer.length();
      closer = "";
      return length;
    }
    if (text.startsWith("--", at) || text.startsWith("//", at) || text.startsWith("/*", at)) {
      closer = text.charAt(at + 1) == '*' ? "*/" : "\n";
      return 2;
    }
    char c = text.charAt(at);
    if (c == '\'' || c == '"') {
      closer = String.valueOf(c);
    }
    hasCode |= !Character.isWhitespace(c);
    return 1;
  }
}
