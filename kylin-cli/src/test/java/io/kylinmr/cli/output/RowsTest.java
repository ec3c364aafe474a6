package io.kylinmr.cli.output;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class RowsTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final Terminal terminal = new Terminal(new PrintWriter(out), new PrintWriter(err), false);

  @Test
  void csvKeepsTextAsTextAndNumbersAsNumbers() {
    Rows rows = new Rows("=name", "n");
    rows.add("=1+1", "-5.25");
    rows.add("-2+3", new Rows.Quantity(1234, "1,234"));
    rows.add(" @cmd", null);
    rows.add("say \"a,b\"\nthen", "");
    terminal.data(Format.CSV, JsonNodeFactory.instance.nullNode(), rows);
    assertThat(out.toString())
        .isEqualTo(
            """
            '=name,n
            '=1+1,-5.25
            '-2+3,1234
            ' @cmd,
            "say ""a,b""
            then",""
            """);
  }

  @Test
  void aTableAlignsNumbersAndSpellsOutControlCharacters() {
    Rows rows = new Rows("name", "size");
    rows.add("a\u001b[2J\nb", Rows.Quantity.bytes(1536));
    rows.add("c", null);
    terminal.data(Format.TABLE, JsonNodeFactory.instance.nullNode(), rows);
    assertThat(out.toString().lines())
        .containsExactly("name           size", "a\\x1b[2J\\nb  1.5 KB", "c              NULL");
  }

  @Test
  void aTableAlignsWideLettersAndCombiningAccents() {
    Rows rows = new Rows("city", "n");
    rows.add("서울", 1);
    rows.add("なら", 2);
    rows.add("Le\u0301on", 3);

    terminal.data(Format.TABLE, JsonNodeFactory.instance.nullNode(), rows);

    assertThat(out.toString().lines())
        .containsExactly("city  n", "서울  1", "なら  2", "Le\u0301on  3");
  }

  @Test
  void withoutAPersonOnlyNotesAreWritten() {
    terminal.status("working");
    terminal.aside("nothing to do");
    terminal.note("bad\rvalue");
    assertThat(err.toString()).isEqualTo("bad\\x0dvalue\n");
    assertThat(out.toString()).isEmpty();
  }
}
