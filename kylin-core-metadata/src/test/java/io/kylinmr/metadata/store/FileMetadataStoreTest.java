package io.kylinmr.metadata.store;

import static io.kylinmr.metadata.store.MetadataStore.ABSENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.InvalidInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileMetadataStoreTest extends MetadataStoreContract {
  @TempDir Path folder;

  @Override
  protected MetadataStore open() {
    return new FileMetadataStore(folder.resolve("store"));
  }

  @Test
  void readsFormatOne() throws IOException {
    write("cube/a%2Eb.txt", "kylin-mr document, format 1, version 7, crc32c f694470b\n{}");
    assertThat(open().get("cube/a.b")).contains(new MetadataStore.Entry("{}", 7));
  }

  @ParameterizedTest
  @CsvSource({"'kylin-mr document, format 2, version 1', format version 2", "{}, damaged"})
  void leavesAFileThatItCannotReadUntouched(String header, String reason) throws IOException {
    Path file = write("cube/a.txt", header + "\n");
    assertThatThrownBy(() -> open().compareAndSet("cube/a", 1, "new"))
        .hasMessageContainingAll(file.toString(), reason);
    assertThat(file).hasContent(header);
  }

  @Test
  void damageToADocumentOrItsVersionIsNoticed() throws Exception {
    open().compareAndSet("cube/a", ABSENT, "{\"rows\":1234567,\"name\":\"größe\"}");
    Path file = folder.resolve("store/cube/a.txt");
    Damage.assertNoticed(
        Files.readAllBytes(file),
        1000,
        bytes -> {
          Files.write(file, bytes);
          return open().get("cube/a");
        },
        file.toString());
  }

  @Test
  void aWriteCutShortByACrashIsInvisible() throws IOException {
    write("cube/a.txt.new", "kylin-mr document, format 1, version 1\nhalf of a longer docu");
    assertThat(open().list("cube")).isEmpty();
    assertThat(open().compareAndSet("cube/a", ABSENT, "whole")).isTrue();
    assertThat(open().get("cube/a").orElseThrow().content()).isEqualTo("whole");
  }

  @Test
  void aWriteMakesOnlyItsOwnDocumentBeReadAgain() throws IOException {
    MetadataStore store = open();
    store.compareAndSet("cube/a", ABSENT, "one");
    MetadataStore.Entry first = store.get("cube/a").orElseThrow();
    store.compareAndSet("job/b", ABSENT, "other");
    store.delete("job/b", store.get("job/b").orElseThrow().version());
    assertThat(store.get("cube/a")).containsSame(first);

    // Neither the file's size nor its time shows this change.
    Path file = folder.resolve("store/cube/a.txt");
    FileTime time = Files.getLastModifiedTime(file);
    store.compareAndSet("cube/a", first.version(), "two");
    Files.setLastModifiedTime(file, time);
    assertThat(store.get("cube/a").orElseThrow().content()).isEqualTo("two");
  }

  @Test
  void keysStayInsideTheFolder() throws IOException {
    open().compareAndSet("../outside", ABSENT, "x");
    assertThat(folder.toFile().list()).containsExactly("store");
    for (String key : List.of(folder + "/outside", "a//b", "", "x".repeat(300))) {
      assertThatThrownBy(() -> open().get(key)).isInstanceOf(InvalidInputException.class);
    }
  }

  private Path write(String name, String text) throws IOException {
    Path file = folder.resolve("store").resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }
}
