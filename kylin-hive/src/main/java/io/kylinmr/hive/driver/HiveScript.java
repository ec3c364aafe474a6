package io.kylinmr.hive.driver;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.spi.source.TextResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Cuts a script into statements, which Hive takes only one at a time. */
public final class HiveScript {
  /** A statement without its comments, and the line of the script on which it begins. */
  private record Statement(String sql, int line) {}

  /** Runs one statement. */
  @FunctionalInterface
  public interface Runner {
    TextResult run(String sql) throws IOException, InterruptedException;
  }

  private final List<Statement> statements;

  public HiveScript(String text) {
    statements = split(text);
  }

  /** Runs up to the first failure, and says on which line that was. */
  public List<TextResult> run(Runner runner) throws IOException, InterruptedException {
    List<TextResult> results = new ArrayList<>();
    for (Statement statement : statements) {
      try {
        results.add(runner.run(statement.sql()));
      } catch (InvalidInputException e) {
        throw statements.size() == 1
            ? e
            : new InvalidInputException(
                "The script stopped at the statement on line %d. %s"
                    .formatted(statement.line(), e.getMessage()),
                e);
      }
    }
    return results;
  }

  private static List<Statement> split(String text) {
    String script = text.startsWith("\uFEFF") ? text.substring(1) : text;
    List<Statement> statements = new ArrayList<>();
    StringBuilder sql = new StringBuilder();
    int line = 1;
    int firstLine = 1;
    int at = 0;
    while (at < script.length()) {
      String token = script.substring(at, endOfToken(script, at, line));
      int lineBreaks = (int) token.chars().filter(c -> c == '\n').count();
      boolean comment =
          token.startsWith("--") || (token.startsWith("/*") && !token.startsWith("/*+"));
      if (token.equals(";")) {
        add(statements, sql, firstLine);
      } else if (!sql.isEmpty()) {
        sql.append(comment ? " " + "\n".repeat(lineBreaks) : token);
      } else if (!comment && !token.isBlank()) {
        firstLine = line;
        sql.append(token);
      }
      line += lineBreaks;
      at += token.length();
    }
    add(statements, sql, firstLine);
    return statements;
  }

  private static void add(List<Statement> statements, StringBuilder sql, int line) {
    if (!sql.isEmpty()) {
      statements.add(new Statement(sql.toString().strip(), line));
      sql.setLength(0);
    }
  }

  /** A token is a comment, a quoted text or name, or else one character. */
  private static int endOfToken(String script, int start, int line) {
    if (script.startsWith("--", start)) {
      int end = script.indexOf('\n', start);
      return end < 0 ? script.length() : end;
    }
    if (script.startsWith("/*", start)) {
      int end = script.indexOf("*/", start + 2);
      if (end < 0) {
        throw unclosed("/*", line);
      }
      return end + 2;
    }
    char quote = script.charAt(start);
    if (quote != '\'' && quote != '"' && quote != '`') {
      return start + 1;
    }
    int at = start + 1;
    while (at < script.length() && script.charAt(at) != quote) {
      at += script.charAt(at) == '\\' && quote != '`' ? 2 : 1;
    }
    if (at >= script.length()) {
      throw unclosed(String.valueOf(quote), line);
    }
    return at + 1;
  }

  private static InvalidInputException unclosed(String opening, int line) {
    return new InvalidInputException(
        "The %s on line %d is never closed, so nothing was run. Close it and try again."
            .formatted(opening, line));
  }
}
