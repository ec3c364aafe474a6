package io.kylinmr.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class QueryReportTest {
  private static final QueryLoad DUCKDB = load(21, 50, 2);

  @Test
  void judgesEachTargetByItself() {
    QueryReport report =
        new QueryReport(Map.of(QuerySide.HTTP, load(1, 1950, 2), QuerySide.DUCKDB, DUCKDB));

    assertThat(report.targets())
        .extracting(Target::verdict)
        .containsExactly(Target.Verdict.MET, Target.Verdict.MISSED);
  }

  @Test
  void holdsPostgresToHttpInTimeAndRate() {
    QueryReport report =
        new QueryReport(
            Map.of(
                QuerySide.HTTP,
                load(2, 900, 2),
                QuerySide.POSTGRES,
                load(1, 800, 2),
                QuerySide.DUCKDB,
                DUCKDB));

    assertThat(report.postgresTargets())
        .extracting(Target::verdict)
        .containsExactly(Target.Verdict.MET, Target.Verdict.MISSED);
  }

  @Test
  void namesTheSideAndTheQueryOfAWrongAnswer() {
    QueryReport report =
        new QueryReport(Map.of(QuerySide.PINOT, load(1, 1, 3), QuerySide.DUCKDB, DUCKDB));

    assertThatThrownBy(report::checkAnswers)
        .hasMessageContaining("Pinot")
        .hasMessageEndingWith(StarQueries.round(0).get(1));
  }

  private static QueryLoad load(double millis, double perSecond, double secondAnswer) {
    List<Double> times = Collections.nCopies(StarQueries.NAMES.size(), millis);
    return new QueryLoad(times, times, perSecond, List.of(1.0, secondAnswer));
  }
}
