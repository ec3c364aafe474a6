package io.kylinmr.query.syntax;

import com.google.common.base.Ascii;
import io.kylinmr.metadata.error.Suggestions;
import io.kylinmr.query.api.InvalidQueryException;
import io.kylinmr.query.api.InvalidQueryException.Kind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Words a syntax error. What was expected, and any advice, is found by changing a token and seeing
 * whether the parser gets further.
 *
 * @param at the first token that cannot stand where it does
 */
record SyntaxErrors(Tokens tokens, int at) {
  /** In a longer statement the trials would take too long. */
  private static final int MOST_TOKENS_TRIED = 10_000;

  private static final int MOST_NAMED = 5;

  /** The likeliest first. */
  private static final List<String> TRIED =
      List.of(
          "SELECT", "BY", "THEN", "END", "WHEN", ")", "]", "}", ",", "FROM", "ON", "WHERE", "AS",
          "JOIN", "NULL", "(", "DAY", "1", "''", "=", "GROUP", "ORDER", ";");

  private static final Map<String, String> DESCRIPTIONS =
      Map.of(
          "DAY", "a unit such as DAY",
          "1", "a number",
          "''", "text in quotes",
          "=", "an operator",
          "GROUP", "GROUP BY",
          "ORDER", "ORDER BY",
          ";", "the end");

  /** Where one of these is out of place, something before it is missing. */
  private static final Set<String> NO_NAMES =
      Words.of("SELECT FROM WHERE AND OR AS BY ON NOT THEN");

  private static final Set<String> OTHER_STATEMENTS =
      Words.of(
          "ALTER CREATE DELETE DESCRIBE DROP GRANT INSERT MERGE REVOKE SET SHOW TRUNCATE UPDATE USE");

  InvalidQueryException explain() {
    if (OTHER_STATEMENTS.contains(tokens.word(0))) {
      return tokens.error(
          Kind.NOT_SUPPORTED,
          0,
          "Only SELECT and EXPLAIN can be run, not %s.".formatted(tokens.word(0)));
    }
    String found = at < tokens.size() ? shown(tokens.written(at)) : "the end";
    String message =
        switch (tokens.word(at)) {
          case "'", "\"" -> "This quote is not closed, or quotes an empty name.";
          case "/*" -> "This comment is not closed.";
          case "`" -> "Found a backtick. Put a name in double quotes.";
          default ->
              at > MOST_TOKENS_TRIED
                  ? "Did not expect %s.".formatted(found)
                  : "Expected %s, but found %s.%s"
                      .formatted(
                          expected(), found, tokens.size() > MOST_TOKENS_TRIED ? "" : advice());
        };
    return tokens.error(Kind.SYNTAX, at, message);
  }

  /** Calcite reads an expression in the place of a query, and only then objects. */
  InvalidQueryException explainNoQuery() {
    return OTHER_STATEMENTS.contains(tokens.word(0))
        ? explain()
        : tokens.error(
            Kind.SYNTAX,
            at,
            "Expected SELECT, but found %s.%s"
                .formatted(
                    shown(tokens.written(at)),
                    Suggestions.nearest(tokens.word(at), List.of("SELECT", "WITH", "EXPLAIN"))
                        .map(" Did you mean %s?"::formatted)
                        .orElse("")));
  }

  private static String shown(String text) {
    return (text.endsWith("'") ? "%s" : "'%s'").formatted(Ascii.truncate(text, 40, "..."));
  }

  private String expected() {
    if (fits("1") && fits("X1")) {
      return "an expression";
    }
    boolean name = fits("X1");
    if (name && !tokens.endsOperand(at - 1)) {
      return "a name";
    }
    List<String> words =
        TRIED.stream()
            .filter(word -> !(name && word.equals("''")) && fits(word))
            .limit(MOST_NAMED)
            .map(word -> DESCRIPTIONS.getOrDefault(word, word.length() == 1 ? shown(word) : word))
            .toList();
    if (words.size() < 2) {
      return words.isEmpty() ? "a keyword" : words.get(0);
    }
    int last = words.size() - 1;
    return String.join(", ", words.subList(0, last)) + " or " + words.get(last);
  }

  private boolean fits(String text) {
    tokens.insert(Math.min(at, tokens.size()), text + " ::");
    return Parser.reach(tokens.edited()) > at;
  }

  /** A misspelt keyword passes for an alias, and a keyword may start what the name was not. */
  private String advice() {
    return IntStream.of(at, at - 1)
        .boxed()
        .flatMap(index -> Stream.concat(keyword(index).stream(), misspelt(index).stream()))
        .findFirst()
        .orElse("");
  }

  private Optional<String> keyword(int index) {
    Token token = tokens.get(index);
    if (!token.isKeyword() || NO_NAMES.contains(token.word()) || tokens.endsOperand(index - 1)) {
      return Optional.empty();
    }
    tokens.replace(index, token.asName());
    return ifCured(" %1$s is a keyword. As a name, write it \"%1$s\".".formatted(token.word()));
  }

  private Optional<String> misspelt(int index) {
    String word = tokens.word(index);
    if (!tokens.get(index).isWord() || word.length() < 3 || Words.RESERVED.contains(word)) {
      return Optional.empty();
    }
    return Words.RESERVED.stream()
        .sorted()
        .filter(keyword -> Suggestions.nearest(word, List.of(keyword)).isPresent())
        .flatMap(
            keyword -> {
              tokens.replace(index, keyword);
              return ifCured(" Did you mean %s?".formatted(keyword)).stream();
            })
        .findFirst();
  }

  private Optional<String> ifCured(String advice) {
    return Parser.reach(tokens.edited()) > at + 1 ? Optional.of(advice) : Optional.empty();
  }
}
