package io.kylinmr.build.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.HashMultiset;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.source.DirectReading;
import io.kylinmr.spi.source.FactRows;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.workspace.SharedFolder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What builds may expect of any {@link Source}. */
public abstract class SourceContract {
  private static final CubeDefinition CUBE =
      TestCube.define(
          List.of(
              TestCube.key(TestCube.column("K", "int")),
              TestCube.key(TestCube.column("NAME", "varchar(20)"))),
          null,
          List.of(TestCube.measure(Measure.Kind.SUM, TestCube.column("V", "bigint"))));
  private static final StepContext UNWATCHED = StepContext.unwatched();

  /**
   * Gives the cube's fact table these rows, in place of any, and returns the source that has it.
   */
  protected abstract Source fill(TestCube cube) throws Exception;

  protected abstract SharedFolder newFolder();

  /** What an engine's task with these settings would be given. */
  protected abstract TaskContext task(Map<String, String> settings);

  private static TestCube rows(int count) {
    return new TestCube(
        CUBE,
        LongStream.range(0, count)
            .mapToObj(i -> Arrays.<Object>asList(i % 7, i % 5 == 0 ? null : "é" + i % 3, i))
            .toList());
  }

  private static FlatTable newTable() {
    return FlatTable.of(UUID.randomUUID().toString(), CUBE, Untimed.WHOLE, Settings.DEFAULTS);
  }

  @Test
  void aFlatTableThatIsMadeAgainHasTheNewRowsOnceInSplitsOfAnySize() throws Exception {
    FlatTable table = newTable();
    assertThat(fill(rows(0)).createFlatTable(table, UNWATCHED).rows()).isZero();
    Source source = fill(rows(3000));

    FlatTableCounts counts = source.createFlatTable(table, UNWATCHED);
    source.redistribute(table, UNWATCHED);

    assertThat(List.of(counts.rows(), counts.factRows())).containsOnly(3000L);
    for (long bytesEach : List.of(1000L, Long.MAX_VALUE)) {
      assertThat(HashMultiset.create(Tasks.rows(source.flatRows(table), bytesEach, this::task)))
          .isEqualTo(HashMultiset.create(rows(3000).rows()));
    }
    source.drop(table.id(), Settings.DEFAULTS);
    source.drop(table.id(), Settings.DEFAULTS);
  }

  @Test
  void directReadingGivesTheSameRowsWhereTheSourceOffersIt() throws Exception {
    Source source = fill(rows(3000));
    SharedFolder work = newFolder();
    Optional<DirectReading> plan = source.planDirectReading(newTable(), work, UNWATCHED);
    assumeTrue(plan.isPresent());

    FactRows facts = source.factRows(work);

    assertThat(plan.get().rows()).isPositive();
    assertThat(facts.columns()).containsExactly("K", "NAME", "V");
    assertThat(HashMultiset.create(Tasks.rows(facts.input(), 1000, this::task)))
        .isEqualTo(HashMultiset.create(rows(3000).rows()));
  }

  @Test
  void changedRowsAreNeverSaidToBeAsTheyWere() throws Exception {
    Source source = fill(rows(10));
    SourceStamp stamp = source.stamp(newTable(), UNWATCHED);
    assertThat(
            source
                .versions()
                .changes(CUBE.model(), "F", List.of(stamp))
                .getOrDefault(stamp, List.of()))
        .isEmpty();

    Source changed = fill(rows(11));

    assertThat(changed.versions().changes(CUBE.model(), "F", List.of(stamp)))
        .doesNotContainEntry(stamp, List.of());
  }
}
