package io.kylinmr.metadata.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PassThroughSettingsTest {
  private static final PassThroughSettings KEYS =
      new PassThroughSettings(
          List.of("new.", "old."), Map.of("memory", PassThroughSettings.Form.COUNT));

  @Test
  void theServerSetsAnyKeyAndThePresentPrefixWins() {
    Settings settings =
        Settings.of(Map.of("new.class", "a", "old.class", "b", "old.memory", "lots", "other", "c"));
    assertThat(KEYS.ofServer(settings)).isEqualTo(Map.of("class", "a", "memory", "lots"));
    assertThat(KEYS.ofCube(settings)).isEmpty();
  }

  @Test
  void aCubeBeatsItsProjectAndReachesOnlyTheListedKeys() {
    Settings settings =
        Settings.DEFAULTS
            .overriddenBy(Map.of("new.memory", "1"))
            .overriddenBy(Map.of("old.memory", "2", "new.class", "a"));
    assertThat(KEYS.ofCube(settings)).isEqualTo(Map.of("memory", "2"));
    assertThat(KEYS.ofServer(settings)).isEmpty();
  }

  @Test
  void aValueOfAnotherFormIsRefused() {
    assertThatThrownBy(
            () -> KEYS.ofCube(Settings.DEFAULTS.overriddenBy(Map.of("new.memory", "${x}"))))
        .hasMessage("The setting new.memory is '${x}', but must be a whole number above 0.");
  }
}
