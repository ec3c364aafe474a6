package io.kylinmr.cube.stored;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.encoding.ColumnCodec;
import io.kylinmr.cube.encoding.DictionaryCodec;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.dict.Dictionary;
import io.kylinmr.dict.Snapshot;
import io.kylinmr.dict.bytes.BinaryFormat;
import io.kylinmr.metadata.store.Damage;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.type.ColumnVector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every file of the pinned segment, damaged or from a later release. */
class UnreadableFilesTest {
  private static final Path COPY =
      Path.of(
          System.getProperty("kylin.test.root"), "kylin-core-cube/src/test/resources/segment-v1");

  private final Folder folder = new MemoryFolder();

  UnreadableFilesTest() throws IOException {
    for (String name : names()) {
      folder.write(name, Files.readAllBytes(COPY.resolve(name)));
    }
  }

  static List<String> names() {
    return Stream.of(COPY.toFile().list()).filter(name -> !name.endsWith(".txt")).sorted().toList();
  }

  @ParameterizedTest
  @MethodSource("names")
  void damageIsNoticedAndNamed(String name) throws Exception {
    Damage.assertNoticed(folder.read(name), 150, bytes -> everythingWith(name, bytes), name);
  }

  @ParameterizedTest
  @MethodSource("names")
  void aNewerVersionIsRefused(String name) throws IOException {
    String format = name.split("[-.]", 2)[0];
    int known = Map.of("definition", 3, "totals", 2, "sources", 4).getOrDefault(format, 1);
    byte[] newer =
        name.endsWith(".bin")
            ? new BinaryFormat(format, known + 1).write(out -> {})
            : new Json<>(format, known + 1, String.class).writeFile("").getBytes(UTF_8);

    assertThatThrownBy(() -> everythingWith(name, newer))
        .hasMessageContaining(
            "%s has format version %d, but this release reads version %d", name, known + 1, known);
  }

  private List<Object> everythingWith(String name, byte[] bytes) throws IOException {
    folder.write(name, bytes);
    SegmentFiles files = new SegmentFiles(folder);
    CubeDefinition definition = files.definition();
    List<Object> all =
        new ArrayList<>(
            List.of(definition, files.statistics(), files.plan(), files.totals(), files.stamps()));
    for (ColumnCodec codec : files.codecs(definition)) {
      all.add(codec.domain());
      if (codec instanceof DictionaryCodec stored) {
        Dictionary dictionary = stored.dictionary().get();
        ColumnVector value = new ColumnVector(stored.column().type(), 1);
        for (int id = 0; id < dictionary.size(); id++) {
          dictionary.copyTo(id, value, 0);
          all.add(value.get(0));
        }
      }
    }
    Snapshot shops = files.snapshot(definition.model().joins().get(0).table());
    for (int row = 0; row < shops.rowCount(); row++) {
      all.add(shops.row(row, List.of("ID", "NAME")));
    }
    return all;
  }
}
