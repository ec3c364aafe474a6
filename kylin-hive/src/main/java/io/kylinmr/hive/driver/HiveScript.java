package io.kylinmr.hive.driver;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.spi.source.TextResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts a script into statements, which Hive takes only one at a time. */
public final class HiveScript {
  /** A statement without its comments, and the line of the script on which it begins. */
  private record Statement(String sql, int line) {}

  /** Runs one statement. */
  @FunctionalInterface
  public interface Runner {
    TextResult run(String sql) throws IOException, InterruptedException;
  }

  /** A comment, a quoted text or name, the start of an unclosed comment, or else one character. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "--[^\\r\\n]*+|/\\*.*?\\*/|'(?:[^'\\\\]|\\\\.)*+'|\"(?:[^\"\\\\]|\\\\.)*+\"|`[^`]*+`|/\\*|.",
          Pattern.DOTALL);

  private static final Set<String> OPENINGS = Set.of("/*", "'", "\"", "`");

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
    Matcher tokens = TOKEN.matcher(script);
    while (tokens.find()) {
      String token = tokens.group();
      if (OPENINGS.contains(token)) {
        throw new InvalidInputException(
            "The %s on line %d is never closed, so nothing was run. Close it and try again."
                .formatted(token, line));
      }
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
}
