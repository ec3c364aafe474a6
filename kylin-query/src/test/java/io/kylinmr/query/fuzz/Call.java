package io.kylinmr.query.fuzz;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.io.Resources;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A use of a function in both dialects, with placeholders such as $s for its arguments. */
record Call(String ours, String duckDb, Type type) {
  private static final Pattern CHOICE = Pattern.compile("‹([^›]*)›");
  private static final Pattern PLACEHOLDER = Pattern.compile("\\$([a-z])\\b");

  static final List<Call> FUNCTIONS = read("functions.txt");
  static final List<Call> AGGREGATES = read("aggregates.txt");

  static List<String> lines(String resource) {
    try {
      return Resources.readLines(
              Resources.getResource(Call.class, resource), StandardCharsets.UTF_8)
          .stream()
          .filter(line -> !line.isBlank() && !line.startsWith("#"))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<Call> read(String resource) {
    List<Call> calls = new ArrayList<>();
    Type type = Type.INTEGER;
    for (String line : lines(resource)) {
      if (line.startsWith("[")) {
        type = Type.valueOf(line.substring(1, line.length() - 1));
        continue;
      }
      Matcher first = CHOICE.matcher(line);
      for (int i = 0, count = first.find() ? wordsOf(first).size() : 1; i < count; i++) {
        List<String> sides = Splitter.on(" ¦ ").splitToList(chosen(line, i));
        calls.add(new Call(sides.get(0), Iterables.getLast(sides), type));
      }
    }
    return calls;
  }

  private static String chosen(String line, int index) {
    return CHOICE
        .matcher(line)
        .replaceAll(found -> Matcher.quoteReplacement(wordsOf(found).get(index)));
  }

  private static List<String> wordsOf(MatchResult choice) {
    return Splitter.on('|').splitToList(choice.group(1));
  }

  /** The letters of its placeholders. */
  List<String> placeholders() {
    return PLACEHOLDER.matcher(ours).results().map(found -> found.group(1)).distinct().toList();
  }

  /** In the form of {@link Spelling}. */
  String with(UnaryOperator<String> argumentOfLetter) {
    UnaryOperator<String> fill =
        text ->
            PLACEHOLDER
                .matcher(text)
                .replaceAll(
                    found -> Matcher.quoteReplacement(argumentOfLetter.apply(found.group(1))));
    return Spelling.differs("%s", "%2$s", fill.apply(ours), fill.apply(duckDb));
  }
}
