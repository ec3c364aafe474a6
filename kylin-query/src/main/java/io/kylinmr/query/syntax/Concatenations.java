package io.kylinmr.query.syntax;

import java.util.Set;

/**
 * The pass that puts arithmetic beside {@code ||} in parentheses. In PostgreSQL and Hive it comes
 * first, whereas to Calcite {@code '1' || 9 + 2} is 21.
 */
final class Concatenations {
  private static final Set<String> ARITHMETIC = Words.of("+ - * / %");
  private static final Set<String> CONTINUING = Words.of(". ( [ OVER WITHIN");

  private final Tokens tokens;

  private Concatenations(Tokens tokens) {
    this.tokens = tokens;
  }

  static void apply(Tokens tokens) {
    Concatenations pass = new Concatenations(tokens);
    for (int i = 0; i < tokens.size(); i++) {
      if (tokens.is(i, "||") && tokens.endsOperand(i - 1)) {
        pass.groupBefore(i);
        pass.groupAfter(i);
      }
    }
  }

  private void groupBefore(int operator) {
    int last = startOfTerm(operator - 1);
    int start = last;
    while (isBinary(start - 1)) {
      start = startOfTerm(start - 2);
    }
    if (start < last && !tokens.is(start - 1, "||")) {
      group(start, operator);
    }
  }

  private int startOfTerm(int last) {
    int at = last;
    while (isOfUnit(at)) {
      at--;
    }
    at = tokens.startOfOperand(at);
    while (tokens.is(at - 1, "INTERVAL")
        || ((tokens.is(at - 1, "-") || tokens.is(at - 1, "+")) && !isBinary(at - 1))) {
      at--;
    }
    return at;
  }

  private void groupAfter(int operator) {
    boolean arithmetic = false;
    int end = operator + 1;
    for (; end < tokens.size() && goesOn(end); end = Math.max(end, tokens.partner(end)) + 1) {
      arithmetic |= isBinary(end);
    }
    if (arithmetic) {
      group(operator + 1, end);
    }
  }

  private boolean goesOn(int at) {
    if (!tokens.endsOperand(at - 1)) {
      return !tokens.is(at, "||") && !tokens.closes(at);
    }
    return isBinary(at)
        || CONTINUING.contains(tokens.word(at))
        || tokens.is(at, "FILTER", "(")
        || isOfUnit(at)
        || (tokens.get(at).isText()
            && (tokens.get(at - 1).isText() || Words.BEFORE_LITERAL.contains(tokens.word(at - 1))));
  }

  private boolean isBinary(int at) {
    return ARITHMETIC.contains(tokens.word(at)) && tokens.endsOperand(at - 1);
  }

  /** Whether this is a word of an interval's DAY TO SECOND or the like. */
  private boolean isOfUnit(int at) {
    return tokens.is(at, "TO")
        ? Words.UNITS.contains(tokens.word(at - 1))
        : Words.UNITS.contains(tokens.word(at)) && Names.isUnit(tokens, at);
  }

  private void group(int start, int end) {
    tokens.insert(start, "(");
    tokens.insert(end, ")");
    if (Words.UNITS.contains(tokens.word(end))) {
      // After a parenthesis, an alias such as DAYS would pass for a unit.
      tokens.replace(end, tokens.get(end).asName());
    }
  }
}
