package io.kylinmr.query.syntax;

import io.kylinmr.query.api.InvalidQueryException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.jspecify.annotations.Nullable;

/**
 * A statement's tokens, as one pass sees them. Its edits show only in {@link #edited}, so indexes
 * hold still. Any index may be asked about: beyond the ends there is the end of the text.
 */
public final class Tokens {
  private static final Pattern LINE_BREAK = Pattern.compile("\r\n?|\n");
  private static final Set<String> VALUE_WORDS =
      Words.of(
          "? NULL TRUE FALSE UNKNOWN CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP");
  private static final Set<String> RESERVED_FUNCTIONS =
      Words.of("CAST LEFT RIGHT EXISTS ARRAY CURRENT_TIME CURRENT_TIMESTAMP LOCALTIMESTAMP");

  private final String sql;
  private final int[] lineStarts;
  private final SqlParser.Config dialect;
  private final List<Token> list;

  /** For a bracket, a CASE or an END, the index of its other end; otherwise negative. */
  private final int[] partners;

  private final int[] enclosing;
  private final Map<Integer, List<Token>> inserted = new HashMap<>();
  private final Map<Integer, List<Token>> replaced = new HashMap<>();

  private Tokens(String sql, int[] lineStarts, SqlParser.Config dialect, List<Token> list) {
    this.sql = sql;
    this.lineStarts = lineStarts;
    this.dialect = dialect;
    this.list = list;
    partners = new int[list.size()];
    enclosing = new int[list.size()];
    int open = -1;
    for (int i = 0; i < list.size(); i++) {
      String word = is(i - 1, ".") || (is(i - 1, "AS") && get(i).isWord()) ? "" : word(i);
      partners[i] = -1;
      if (open >= 0 && word.equals(closerOf(word(open)))) {
        partners[i] = open;
        partners[open] = i;
        open = enclosing[open];
      }
      enclosing[i] = open;
      open = closerOf(word) == null ? open : i;
    }
  }

  public static Tokens of(String sql, SqlParser.Config dialect) {
    IntStream ends = LINE_BREAK.matcher(sql).results().mapToInt(MatchResult::end);
    int[] lineStarts = IntStream.concat(IntStream.of(0), ends).toArray();
    return new Tokens(sql, lineStarts, dialect, Lexer.tokensOf(sql, dialect));
  }

  private static @Nullable String closerOf(String word) {
    return switch (word) {
      case "(" -> ")";
      case "[" -> "]";
      case "CASE" -> "END";
      default -> word.startsWith("{") ? "}" : null;
    };
  }

  SqlParser.Config dialect() {
    return dialect;
  }

  public int size() {
    return list.size();
  }

  public Token get(int index) {
    if (index >= 0 && index < list.size()) {
      return list.get(index);
    }
    int end = list.isEmpty() ? 0 : list.get(list.size() - 1).end();
    return new Token(SqlParserImplConstants.EOF, "", "", end, end);
  }

  public String word(int index) {
    return get(index).word();
  }

  /** Whether these words start here. */
  public boolean is(int index, String... words) {
    for (int i = 0; i < words.length; i++) {
      if (!word(index + i).equals(words[i])) {
        return false;
      }
    }
    return true;
  }

  /** The other end of a pair of brackets, or of CASE and END. Negative if there is none. */
  public int partner(int index) {
    return index >= 0 && index < size() ? partners[index] : -1;
  }

  /** The bracket or CASE that a token stands in. Negative if there is none. */
  public int enclosing(int index) {
    return index >= 0 && index < size() ? enclosing[index] : -1;
  }

  /** Whether the brackets that open here have this word, outside any inner ones. */
  public boolean holds(int open, String word) {
    for (int i = open + 1; i < partner(open); i = Math.max(i, partner(i)) + 1) {
      if (is(i, word)) {
        return true;
      }
    }
    return false;
  }

  /** Whether a value or a name may end with this token. */
  public boolean endsOperand(int index) {
    Token token = get(index);
    return isName(index)
        || token.isNumber()
        || token.image().endsWith("'")
        || VALUE_WORDS.contains(token.word())
        || closes(index);
  }

  boolean closes(int index) {
    return partner(index) >= 0 && partner(index) < index;
  }

  private boolean isName(int index) {
    return get(index).isWord() && (!Words.RESERVED.contains(word(index)) || is(index - 1, "."));
  }

  /** The first token of the name, literal, call or brackets that end here. */
  public int startOfOperand(int last) {
    int at = last;
    while (true) {
      int start = closes(at) ? partner(at) : at;
      if (is(start, "[") && endsOperand(start - 1)) {
        at = start - 1;
      } else if ((is(start - 2, ")", "OVER") || is(start - 2, ")", "FILTER", "("))) {
        at = start - 2;
      } else if (is(start - 2, "WITHIN", "GROUP")) {
        at = start - 3;
      } else if (is(start - 1, ".")) {
        at = start - 2;
      } else if ((is(start, "(") || is(start, "["))
          && (isName(start - 1) || RESERVED_FUNCTIONS.contains(word(start - 1)))) {
        at = start - 1;
      } else {
        return get(start).isText() && Words.BEFORE_LITERAL.contains(word(start - 1))
            ? start - 1
            : start;
      }
    }
  }

  /** Puts SQL before a token, and before what has been put there already. */
  public void insert(int index, String text) {
    inserted.computeIfAbsent(index, same -> new ArrayList<>()).addAll(0, lex(text, index, index));
  }

  /** Puts SQL in place of some tokens. */
  public void replace(int first, int last, String text) {
    IntStream.rangeClosed(first, last).forEach(index -> replaced.put(index, List.of()));
    replaced.put(last, lex(text, first, last));
  }

  public void replace(int index, String text) {
    replace(index, index, text);
  }

  void replace(int index, Token token) {
    replaced.put(index, List.of(token));
  }

  private List<Token> lex(String text, int first, int last) {
    return text.isEmpty()
        ? List.of()
        : Lexer.tokensOf(text, SqlParser.config()).stream()
            .map(token -> token.at(get(first).start(), get(last).end()))
            .toList();
  }

  /** The tokens after the edits so far, which these then forget. */
  public Tokens edited() {
    if (inserted.isEmpty() && replaced.isEmpty()) {
      return this;
    }
    List<Token> result = new ArrayList<>();
    for (int i = 0; i <= size(); i++) {
      result.addAll(inserted.getOrDefault(i, List.of()));
      result.addAll(replaced.getOrDefault(i, i < size() ? List.of(get(i)) : List.of()));
    }
    inserted.clear();
    replaced.clear();
    return new Tokens(sql, lineStarts, dialect, result);
  }

  /** What the user wrote where a token stands. */
  String written(int index) {
    return sql.substring(get(index).start(), get(index).end());
  }

  SqlParserPos placeOf(int index) {
    int start = get(index).start();
    int last = Math.max(start, get(index).end() - 1);
    int line = lineOf(start);
    int lastLine = lineOf(last);
    return new SqlParserPos(
        line, start - lineStarts[line - 1] + 1, lastLine, last - lineStarts[lastLine - 1] + 1);
  }

  private int lineOf(int offset) {
    return Math.abs(Arrays.binarySearch(lineStarts, offset) + 1);
  }

  public InvalidQueryException error(InvalidQueryException.Kind kind, int index, String message) {
    SqlParserPos at = placeOf(index);
    return new InvalidQueryException(kind, at.getLineNum(), at.getColumnNum(), message, null);
  }
}
