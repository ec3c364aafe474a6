package io.kylinmr.query.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The clauses of a valid statement's outer SELECT, as the user wrote them. */
public final class Clauses {
  private static final Set<String> KEYWORDS =
      Words.of("SELECT FROM WHERE GROUP HAVING WINDOW QUALIFY ORDER LIMIT OFFSET FETCH ;");

  private final String sql;
  private final Tokens tokens;
  private final int select;

  public Clauses(String sql, Tokens tokens) {
    this.sql = sql;
    this.tokens = tokens;
    select = clause("SELECT");
  }

  /** False for a query that stands in brackets, or has no tables. */
  public boolean hasFrom() {
    return clause("FROM") < tokens.size();
  }

  /** Any WITH, or else nothing. */
  public String with() {
    return select == 0 ? "" : text(0, select);
  }

  /** An item of the select list, or null if the list has another length than {@code count}. */
  public @Nullable String item(int position, int count, boolean hasAlias) {
    int from = clause("FROM");
    List<Integer> bounds = new ArrayList<>();
    boolean quantified = tokens.is(select + 1, "DISTINCT") || tokens.is(select + 1, "ALL");
    for (int at = quantified ? select + 1 : select; at < from; at = next(at, ",")) {
      bounds.add(at);
    }
    if (bounds.size() != count) {
      return null;
    }
    bounds.add(from);
    int end = bounds.get(position + 1);
    if (hasAlias) {
      end -= tokens.is(end - 2, "AS") ? 2 : 1;
    }
    return text(bounds.get(position) + 1, end);
  }

  /** What follows FROM or WHERE, up to the next clause. */
  public String after(String keyword) {
    int start = clause(keyword);
    return text(start + 1, outer(start + 1, this::startsClause));
  }

  private int clause(String keyword) {
    return outer(0, at -> tokens.is(at, keyword) && startsClause(at));
  }

  private int next(int after, String word) {
    return outer(after + 1, at -> tokens.is(at, word));
  }

  private boolean startsClause(int at) {
    boolean isName = tokens.is(at - 1, ".") || tokens.is(at + 1, ".") || tokens.is(at - 1, "AS");
    return (KEYWORDS.contains(tokens.word(at)) || tokens.is(at, "{", "LIMIT"))
        && !isName
        && !tokens.is(at - 1, "WITHIN", "GROUP")
        && !tokens.is(at - 1, "DISTINCT", "FROM");
  }

  /** The first such token outside all brackets, or the end. */
  private int outer(int start, IntPredicate wanted) {
    int at = start;
    while (at < tokens.size() && !(tokens.enclosing(at) < 0 && wanted.test(at))) {
      at++;
    }
    return at;
  }

  private String text(int first, int end) {
    return sql.substring(tokens.get(first).start(), tokens.get(end - 1).end());
  }
}
