package io.kylinmr.cube.stored;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.MemoryFolder;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class DaysHeldTest {
  private static final ColumnRef D = TestCube.column("D", "string");

  @Test
  void theDaysAreThoseOfTheDictionary() throws IOException {
    assertThat(daysOf("dd/MM/yyyy", "03/01/1970", "05/01/1970").orElseThrow().days())
        .containsExactly(2L, 4L);
  }

  /** To hold no days would let a rebuild drop any. */
  @Test
  void aFormatThatOnlyHiveReadsDoesNotTell() throws IOException {
    assertThat(daysOf("yyyy-MM-dd HH:mmXXX", "1970-01-03 10:00+01:00")).isEmpty();
  }

  private static Optional<DaysHeld> daysOf(String format, Object... values) throws IOException {
    CubeDefinition plain = TestCube.define(List.of(TestCube.key(D)), null, List.of());
    Partitioning byD = new Partitioning(List.of(D), format, null, "");
    CubeDefinition cube =
        plain.over(new Model("test", "F", plain.model().fact(), List.of(), "", false, byD));
    return DaysHeld.of(
        new KernelBuild(TestCube.of(cube, values), 1, Settings.DEFAULTS, new MemoryFolder())
            .files());
  }
}
