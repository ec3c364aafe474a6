package io.kylinmr.cli.shell;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StatementsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a; b                 | [a, b]
          ;; a ;;              | [a]
          a ';' "x;y"; b       | [a ';' "x;y", b]
          a 'it''s;'; b        | [a 'it''s;', b]
          a '\\'; b            | [a '\\', b]
          a /* ; ' */; b       | [a /* ; ' */, b]
          a /*/ ; */ b         | [a /*/ ; */ b]
          a '--'; b            | [a '--', b]
          a; -- it's; done     | [a]
          a; /* done */        | [a]
          a; /* never closed   | [a, /* never closed]
          a 'open; b           | [a 'open; b]
          """)
  void onlyASemicolonOutsideQuotesAndCommentsEndsAStatement(String text, String statements) {
    assertThat(Statements.of(text)).hasToString(statements);
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void anyLineEndClosesAComment(String end) {
    assertThat(Statements.of("-- first" + end + "a; b // it's" + end + "c; d"))
        .containsExactly("-- first" + end + "a", "b // it's" + end + "c", "d");
  }

  @Test
  void aStatementEndsAsSoonAsItsLineArrives() {
    Statements statements = new Statements();
    assertThat(statements.add("-- don't;")).isEmpty();
    assertThat(statements.isOpen()).isFalse();
    assertThat(statements.add("select 'a;")).isEmpty();
    assertThat(statements.isOpen()).isTrue();
    assertThat(statements.add("b'; select")).containsExactly("-- don't;\nselect 'a;\nb'");
    assertThat(statements.finish()).isEqualTo(List.of("select"));
  }
}
