package io.kylinmr.postgres.sql;

/**
 * A piece of a statement, from {@code start} up to {@code end}.
 *
 * @param text a word in lower case; a name or a string without its quotes and escapes; a
 *     parameter's number
 */
public record Token(Kind kind, String text, int start, int end) {
  /** An operator of several characters is a SYMBOL for each. */
  public enum Kind {
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    PARAMETER,
    SYMBOL,
    END
  }

  /** Whether it is this keyword, given in lower case, or this symbol. */
  public boolean is(String word) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equals(word);
  }

  public boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }
}
