package io.kylinmr.cli.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.cli.output.Terminal;
import io.kylinmr.cli.shell.Statements;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files as people save them, as far as the command line reads them itself. */
class DefinitionFilesTest {
  @TempDir Path folder;

  @Test
  void oddSpacesInSqlAreSpacesExceptInQuotes() throws IOException {
    Path file = folder.resolve("q.sql");
    Files.writeString(
        file,
        "\uFEFF-- Ann’s, it's\r\nselect\u00a0\"a\u00a0b\"\u3000from t where c = '“\u00a0”';\u00a0\r\n");
    assertThat(Statements.of(DesignFiles.readSql(file)))
        .containsExactly("-- Ann’s, it's\r\nselect \"a\u00a0b\" from t where c = '“\u00a0”'");
  }

  @Test
  void curlyQuotesAndOtherEncodingsGetTheirLine() throws IOException {
    Path file = Files.writeString(folder.resolve("q.sql"), "select 1;\nselect ‘a’");
    assertThatThrownBy(() -> DesignFiles.readSql(file))
        .hasMessageContaining("q.sql: line 2: ‘ is a curly quote");
    Files.writeString(file, "\n\nselect 'é'", ISO_8859_1);
    assertThatThrownBy(() -> DesignFiles.readSql(file))
        .hasMessageContaining("line 3: This is not UTF-8");
    Files.writeString(file, "select 1", UTF_16LE);
    assertThatThrownBy(() -> DesignFiles.readSql(file))
        .hasMessageContaining("line 1: This is not UTF-8");
  }

  @Test
  void whatEditorsLeaveIsNoDefinition() throws IOException {
    for (String name :
        List.of("._a.json", ".DS_Store", "a.json~", "#a.json#", "a.json.bak", "a.json.txt")) {
      Files.writeString(folder.resolve(name), "{}");
    }
    StringWriter said = new StringWriter();
    Terminal terminal = new Terminal(new PrintWriter(said), new PrintWriter(said), false);
    assertThatThrownBy(() -> new DefinitionFiles().add(folder, terminal))
        .hasMessageContaining("There is no .json file");
    assertThat(said.toString()).contains("a.json.txt is passed over");
    Files.createDirectories(folder.resolve("meta/project"));
    Files.createFile(folder.resolve("meta/UUID"));
    assertThatThrownBy(() -> new DefinitionFiles().add(folder, terminal))
        .hasMessageContaining("meta is a metadata backup");
  }
}
