package io.kylinmr.service.home;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFolderTest {
  @TempDir Path root;

  @Test
  void aNewFolderIsPrivateAndKeepsItsOwnIdWhenMoved() throws IOException {
    String id = idOf(root.resolve("a"));
    Path moved = Files.move(root.resolve("a"), root.resolve("b"));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(moved)))
        .isEqualTo("rwx------");
    assertThat(idOf(moved)).isEqualTo(id).isNotEqualTo(idOf(root.resolve("c")));
  }

  @Test
  void theFirstFormatOpensAndALaterOneIsRefusedUntouched() throws IOException {
    String mark =
        "{\"format\":\"installation\",\"format_version\":%s,\"content\":{\"id\":\"abc\"},\"crc32c\":\"a406a7ff\"}";
    Files.writeString(root.resolve("installation.json"), mark.formatted(1));
    assertThat(idOf(root)).isEqualTo("abc");

    Files.writeString(root.resolve("installation.json"), mark.formatted(2));
    Path scratch = Files.createFile(root.resolve("tmp/file"));
    assertThatThrownBy(() -> idOf(root)).hasMessageContaining("format version 2");
    assertThat(scratch).exists();
  }

  @Test
  void aFolderOfOtherFilesIsLeftAlone() throws IOException {
    Path letter = Files.createFile(Files.createDirectory(root.resolve("tmp")).resolve("letter"));
    assertThatThrownBy(() -> idOf(root))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("KYLIN_DATA");
    assertThat(letter).exists();
  }

  private static String idOf(Path path) throws IOException {
    try (DataFolder folder = DataFolder.open(path)) {
      return folder.installationId();
    }
  }
}
