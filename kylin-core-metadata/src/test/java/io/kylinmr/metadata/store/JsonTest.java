package io.kylinmr.metadata.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
  private record Thing(String name, long rows, List<Integer> days) {}

  private static final Json<Thing> FORMAT = new Json<>("thing", 2, Thing.class);
  private static final Thing THING = new Thing("größe", 1234567, List.of(1, 22, 333));

  @Test
  void aDamagedFileIsNamed() throws Exception {
    Damage.assertNoticed(
        FORMAT.writeFile(THING).getBytes(UTF_8),
        2000,
        bytes -> FORMAT.readFile(bytes, "thing.json", ""),
        "thing.json");
  }

  @Test
  void aFileWithoutItsChecksumIsDamaged() {
    assertThatThrownBy(
            () ->
                FORMAT.readFile(
                    FORMAT.write(THING).getBytes(UTF_8), "thing.json", "Make it again."))
        .hasMessage("thing.json is damaged (wrong checksum). Make it again.");
  }

  @Test
  void anOlderVersionGoesThroughEveryLaterUpgrade() throws Exception {
    Json<Thing> later =
        new Json<>(
            "thing",
            4,
            Thing.class,
            List.of(
                from1 -> from1.put("name", "skipped"),
                from2 -> from2.put("rows", 1),
                from3 -> from3.put("rows", from3.get("rows").asLong() + 1)));

    assertThat(later.readFile(FORMAT.writeFile(THING).getBytes(UTF_8), "thing.json", ""))
        .isEqualTo(new Thing(THING.name(), 2, THING.days()));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void anOlderOrANewerVersionIsRefused(int version) {
    assertThatThrownBy(
            () -> FORMAT.read(new Json<>("thing", version, Thing.class).write(THING), "thing.json"))
        .hasMessageContaining(
            "thing.json has format version %d, but this release reads version 2", version);
  }
}
