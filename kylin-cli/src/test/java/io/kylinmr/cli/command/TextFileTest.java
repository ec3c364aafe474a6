package io.kylinmr.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.cli.client.CommandException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TextFileTest {
  @TempDir Path folder;

  @Test
  void aReplacementCharacterThatWasWrittenOnPurposeIsText() throws IOException {
    Path file = Files.writeString(folder.resolve("find.sql"), "\uFEFFselect '\uFFFD'");

    assertThat(TextFile.read(file).text()).isEqualTo("select '\uFFFD'");
  }

  @Test
  void aFileWithoutAnEndIsRefusedAtTheLimit() {
    assertThatThrownBy(() -> TextFile.read(Path.of("/dev/zero")))
        .isInstanceOf(CommandException.class)
        .hasMessageContaining("is over 16.0 MB");
  }
}
