package io.kylinmr.build.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.common.collect.HashMultiset;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.Measure;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Untimed;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.DirectReading;
import io.kylinmr.spi.source.FactRows;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.source.Source;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.Closeable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What builds may expect of any {@link Source}. */
public abstract class SourceContract {
  private static final CubeDefinition IN_HIVE =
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

  protected SourceType sourceType() {
    return SourceType.HIVE;
  }

  private CubeDefinition cube() {
    Table fact = IN_HIVE.model().fact();
    Table own = new Table(fact.name(), fact.columns(), false, sourceType(), Map.of());
    return IN_HIVE.over(new Model("test", "F", own, List.of(), "", false, null));
  }

  private TestCube rows(int count) {
    return new TestCube(
        cube(),
        LongStream.range(0, count)
            .mapToObj(i -> Arrays.<Object>asList(i % 7, i % 5 == 0 ? null : "é" + i % 3, i))
            .toList());
  }

  private FlatTable newTable() {
    return FlatTable.of(UUID.randomUUID().toString(), cube(), Untimed.WHOLE, Settings.DEFAULTS);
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
    FlatTable table = newTable();
    try (Closeable ignored = source.freeze(table)) {
      Optional<DirectReading> plan = source.planDirectReading(table, work, UNWATCHED);
      assumeTrue(plan.isPresent());

      FactRows facts = source.factRows(table, work);

      assertThat(plan.get().rows()).isPositive();
      assertThat(facts.columns()).containsExactly("K", "NAME", "V");
      assertThat(HashMultiset.create(Tasks.rows(facts.input(), 1000, this::task)))
          .isEqualTo(HashMultiset.create(rows(3000).rows()));
    }
  }

  @Test
  void changedRowsAreNeverSaidToBeAsTheyWere() throws Exception {
    Source source = fill(rows(10));
    SourceStamp stamp = source.stamp(newTable(), UNWATCHED);
    assertThat(
            source
                .versions()
                .changes(cube().model(), "F", List.of(stamp))
                .getOrDefault(stamp, List.of()))
        .isEmpty();

    Source changed = fill(rows(11));

    assertThat(changed.versions().changes(cube().model(), "F", List.of(stamp)))
        .doesNotContainEntry(stamp, List.of());
  }
}
