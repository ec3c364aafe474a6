package io.kylinmr.cube.segment;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cube.definition.Upkeep;
import io.kylinmr.cube.testing.Cubes;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AutoMergeTest {
  private static Upkeep rules(long volatileDays) {
    return new Upkeep(
        List.of(28 * Cubes.DAY, 7 * Cubes.DAY), volatileDays * Cubes.DAY, 0, List.of(), Set.of());
  }

  private static AutoMerge autoMerge(Cube cube) {
    return new AutoMerge(cube, rules(0), run -> true);
  }

  private static Cube settled(Cube cube, Upkeep rules) {
    return new AutoMerge(cube, rules, run -> true)
        .next()
        .map(run -> settled(Cubes.after(cube, Operation.Kind.MERGE, Segment.span(run)), rules))
        .orElse(cube);
  }

  private static Cube built(String bounds) {
    return Cubes.built(Stream.of(bounds.split(" ")).mapToLong(Long::parseLong).toArray());
  }

  @ParameterizedTest(name = "{0}, {1} volatile")
  @CsvSource(
      textBlock =
          """
          0 28 35 36 37 38 39 40 41 42,  0, 0-28 28-35 35-42
          0 7 14 21 22 23 24 25 26 27 28, 0, 0-28
          0 1 2 3 4 5 6,                 0, 0-1 1-2 2-3 3-4 4-5 5-6
          0 3 6 9 12,                    0, 0-9 9-12
          -4 -2 0 2 3,                   0, -4-3
          0 4 7 8,                       2, 0-4 4-7 7-8
          0 4 7 8 9,                     2, 0-7 7-8 8-9
          0 1 41 42,                     0, 0-1 1-41 41-42
          """)
  void runsThatFillAThresholdMerge(String bounds, long volatileDays, String layout) {
    assertThat(Cubes.layout(settled(built(bounds), rules(volatileDays)))).isEqualTo(layout);
  }

  @Test
  void whatStandsInTheWayIsNamed() {
    Cube week = built("0 2 4 7");
    Cube holed =
        new CubeChange(week, new Actor("ann", 0)).delete(week.segments().get(1).name(), true);
    Map<String, AutoMerge> cases =
        Map.of(
            "holes [1970-01-03, 1970-01-05)", autoMerge(holed),
            "is disabled", autoMerge(week.withEnabled(false)),
            "job busy holds it", autoMerge(week.reserve(Cubes.building(Cubes.days(2, 4)))),
            "volatile_range of 1 day", new AutoMerge(week, rules(1), run -> true),
            "no auto_merge_time_ranges", new AutoMerge(week, Upkeep.NONE, run -> true),
            "different definitions", new AutoMerge(week, rules(0), run -> false),
            "fills 7 days or 28 days", autoMerge(built("0 2 4")));

    cases.forEach(
        (reason, merge) -> {
          assertThat(merge.next()).as(reason).isEmpty();
          assertThat(String.join("\n", merge.explain())).contains(reason);
        });
  }

  @Test
  void aCancelledMergeIsNotBegunAgainButLaterOnesAre() {
    Segment merging = Cubes.building(Cubes.days(0, 7));
    Cube cancelled = built("0 4 7").reserve(merging).releaseAutoMerge(merging.id());
    Cube later =
        Cubes.after(
            Cubes.after(cancelled, Operation.Kind.BUILD, Cubes.days(7, 9)),
            Operation.Kind.BUILD,
            Cubes.days(9, 14));

    assertThat(autoMerge(cancelled).explain()).anyMatch(line -> line.contains("was cancelled"));
    assertThat(Cubes.layout(settled(later, rules(0)))).isEqualTo("0-4 4-7 7-14");
  }

  @Test
  void anUndoneMergeIsNotDoneAgainUntilItsSegmentsChange() {
    Cube undone = Rollback.of(settled(built("0 4 7"), rules(0)), "p", null, new Actor("ann", 9));
    Cube refreshed = Cubes.after(undone, Operation.Kind.REFRESH, Cubes.days(4, 7));

    assertThat(Cubes.layout(settled(undone, rules(0)))).isEqualTo("0-4 4-7");
    assertThat(Cubes.layout(settled(refreshed, rules(0)))).isEqualTo("0-7");
  }

  @ParameterizedTest(name = "{0}, keeping {1}")
  @CsvSource({
    "0 1 2 3 4, 2, 2-3 3-4",
    "0 1 2 3 4, 0, 0-1 1-2 2-3 3-4",
    "0 3 4, 2, 0-3 3-4",
    "-31 -1 0 1, 1, 0-1"
  })
  void retentionCountsBackFromTheLastSegment(String bounds, long days, String layout) {
    assertThat(Cubes.layout(built(bounds).retain(days * Cubes.DAY, 0))).isEqualTo(layout);
  }

  @Test
  void retentionSparesWhatAJobHoldsAndWhatWasBroughtBack() {
    Cube four = built("0 1 2 3 4");
    Cube undone = Rollback.of(four.retain(3 * Cubes.DAY, 0), "p", null, new Actor("ann", 9));
    Cube refreshed = Cubes.after(undone, Operation.Kind.REFRESH, Cubes.days(0, 1));

    assertThat(Cubes.layout(four.reserve(Cubes.building(Cubes.days(0, 2))).retain(Cubes.DAY, 0)))
        .isEqualTo("0-1 1-2 3-4");
    assertThat(Cubes.layout(refreshed.retain(Cubes.DAY, 0))).isEqualTo("0-1 3-4");
  }
}
