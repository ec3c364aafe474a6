package io.kylinmr.query.runtime;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.api.QueryLimitException;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.apache.calcite.runtime.SqlFunctions;
import org.junit.jupiter.api.Test;

/** Calcite's and Java's own functions are the oracle, on text too short to make them slow. */
class TextSearchTest {
  private static final int CASES = 5000;

  private final Random random = new Random(1);
  private final Meter meter = new Meter(new QueryBudget(Settings.DEFAULTS));

  private String some(int most, String... parts) {
    return random
        .ints(random.nextInt(most + 1), 0, parts.length)
        .mapToObj(part -> parts[part])
        .collect(joining());
  }

  private static String outcome(BooleanSupplier test, Class<? extends Exception> refusal) {
    try {
      return Boolean.toString(test.getAsBoolean());
    } catch (RuntimeException e) {
      assertThat(e).isInstanceOf(refusal);
      return "refused";
    }
  }

  private static void assertAgree(BooleanSupplier ours, BooleanSupplier theirs, String... input) {
    assertThat(outcome(ours, InvalidInputException.class))
        .as(() -> String.join(" and ", input))
        .isEqualTo(outcome(theirs, RuntimeException.class));
  }

  @Test
  void likeMatchesAsARegularExpressionDoes() {
    SqlFunctions.LikeFunction oracle = new SqlFunctions.LikeFunction();
    for (int i = 0; i < CASES; i++) {
      String text = some(5, "a", "a", "b", "😀", "%", "_", "!", ".");
      String pattern = some(5, "a", "b", "😀", "%", "%", "_", "!", ".");
      String escape = random.nextInt(4) == 0 ? "%" : "!";
      assertAgree(
          () -> TextSearch.like(meter, text, pattern),
          () -> oracle.like(text, pattern),
          text,
          pattern);
      assertAgree(
          () -> TextSearch.likeEscaped(meter, text, pattern, escape),
          () -> oracle.like(text, pattern, escape),
          text,
          pattern,
          escape);
    }
  }

  @Test
  void similarToMatchesAsCalcitesDoes() {
    SqlFunctions.SimilarEscapeFunction oracle = new SqlFunctions.SimilarEscapeFunction();
    String[] parts =
        "a b 😀 _ % . $ \\ | a* b+ _? a{2} b{0,2} (a|b) (ab)* (a%){1,} [ab] [^a] [0-9!%] [[:ALPHA:]] [[:digit:][:WHITESPACE:]] !% !! !( !a ( ] [%]"
            .split(" ");
    for (int i = 0; i < CASES; i++) {
      String text = some(3, "a", "a", "b", "7", "😀", "%", " ", "$", "\\", "(", ".");
      String pattern = some(3, parts);
      assertAgree(
          () -> TextSearch.similarEscaped(meter, text, pattern, "!"),
          // Calcite takes a dot for any character.
          () -> oracle.similar(text, pattern.replace(".", "[.]"), "!"),
          text,
          pattern);
    }
  }

  @Test
  void whatOnlyRegularExpressionsHaveIsPlainTextOrRefused() {
    assertThat(TextSearch.similar(meter, "a.c", "a.c")).isTrue();
    assertThat(TextSearch.similar(meter, "abc", "a.c")).isFalse();
    assertThat(TextSearch.similar(meter, "\\d", "[\\d]+")).isTrue();
    assertThat(TextSearch.similar(meter, "7", "[\\d]")).isFalse();
    assertThat(TextSearch.similarEscaped(meter, "^a", "!^a", "!")).isTrue();
    for (String pattern : List.of("^a", "(?i)A", "(?:a)")) {
      assertThatThrownBy(() -> TextSearch.similar(meter, "a", pattern))
          .isInstanceOf(InvalidInputException.class);
    }
  }

  @Test
  void anUnderscoreMatchesALineBreakToo() {
    assertThat(TextSearch.like(meter, "a\nb", "a_b")).isTrue();
    assertThat(TextSearch.similar(meter, "a\nb", "a_b")).isTrue();
  }

  @Test
  void repeatsOfRepeatsAreRefusedBeforeTheyAreWrittenOut() {
    assertThat(TextSearch.similar(meter, "ab", "a{1,900}b{0,900}c{0,900}")).isTrue();
    assertThatThrownBy(() -> TextSearch.similar(meter, "a", "((a{1000}){1,1000}b){1000,}"))
        .isInstanceOf(QueryLimitException.class);
  }

  @Test
  void searchesFindWhatJavasDo() {
    String many = "a".repeat(9);
    for (int i = 0; i < CASES; i++) {
      String text = some(9, "a", "b", many);
      String part = some(3, "a", "b", many);
      int number = random.nextInt(9) - 4;
      assertThat(TextSearch.position(meter, part, text)).isEqualTo(text.indexOf(part) + 1);
      assertThat(TextSearch.replace(meter, text, part, "ab"))
          .isEqualTo(SqlFunctions.replace(text, part, "ab", true));
      assertThat(TextSearch.splitPart(meter, text, part, number))
          .isEqualTo(SqlFunctions.splitPart(text, part, number));
    }
  }

  @Test
  void longTextChangesItsCaseAsIfInOnePiece() {
    for (int i = 0; i < 100; i++) {
      String text = some(900, "ß", "İ", "Σ", "Α", "a", " ", ",", "𐐀", "𐐨");
      assertThat(TextFunctions.upper(meter, text)).isEqualTo(text.toUpperCase(Locale.ROOT));
      assertThat(TextFunctions.lower(meter, text)).isEqualTo(text.toLowerCase(Locale.ROOT));
    }
  }
}
