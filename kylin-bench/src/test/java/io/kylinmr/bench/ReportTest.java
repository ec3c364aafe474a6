package io.kylinmr.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReportTest {
  private static final Results RESULTS =
      new Results(
          "a machine",
          2,
          1,
          List.of(
              wide(Side.MR, "auto", 4),
              wide(Side.MR, "auto", 9),
              wide(Side.MR, "auto", 5),
              wide(Side.MR, "layer", 20),
              wide(Side.KYLIN, "layer", 150),
              wide(Side.KYLIN, "inmem", 125),
              wide(Side.DUCKDB, "one plan", 6),
              wide(Side.DUCKDB, "another", 4),
              wide(Side.ONE_CORE, "auto", 8),
              result(Workload.TENFOLD, Side.MR, "auto", 400, 30),
              result(Workload.STAR, Side.MR, "auto", 100, 7),
              result(Workload.TEXT, Side.MR, "auto", 100, 10),
              result(Workload.PARQUET, Side.MR, "auto", 100, 12),
              result(Workload.PARQUET, Side.DUCKDB, "one plan", 100, 5),
              result(Workload.FLAT, Side.MR, "auto", 100, 30)));

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          wide: times faster than Apache Kylin                     | 25   | MET
          wide: time over DuckDB's                                 | 1.25 | MISSED
          wide: layer, times faster than Apache Kylin's own        | 7.5  | MISSED
          wide: inmem, times faster than Apache Kylin's own        |      | NOT_MEASURED
          wide: bytes of HFile for each cell                       | 7    | MET
          star: the whole build over its steps after the flat table | 1.25 | MET
          tenfold: cost for each cell over wide's                  | 1.5  | MISSED
          wide: wall time on one core over that on two             | 1.6  | MISSED
          wide: % of cuboids whose rows are estimated within 2%    | 96   | MET
          wide: auto over the best algorithm                       |      | NOT_MEASURED
          parquet: time over text's                                | 1.2  | MET
          parquet: time over DuckDB's                              | 2.4  | MISSED
          flat: microseconds for each row of Hive's flat table     | 0.33 | MET
          tall: times faster than Apache Kylin                     |      | NOT_MEASURED
          """)
  void aTargetIsJudgedByMediansAndThePeersBest(
      String name, Double measured, Target.Verdict verdict) {
    assertThat(Report.of(RESULTS).targets())
        .filteredOn(target -> target.name().equals(name))
        .singleElement()
        .satisfies(
            target -> {
              assertThat(target.verdict()).isEqualTo(verdict);
              assertThat(target.measured() == null ? null : Report.number(target.measured()))
                  .isEqualTo(measured == null ? null : Report.number(measured));
            });
  }

  @Test
  void aContendersLineHasTheMedianAndRangeOfItsComparedSteps() {
    assertThat(Report.of(RESULTS).lines())
        .map(line -> line.replaceAll(" +", " "))
        .contains("Kylin MR, auto x3 5.00 (4.00-9.00) 2.50 (2.00-4.50) 3.0 4.0 0.0");
  }

  @Test
  void aReportIsReadAsItWasWritten(@TempDir Path folder) throws IOException {
    Report report = Report.of(RESULTS);
    report.write(folder.resolve("results.json"));
    assertThat(Report.read(folder.resolve("results.json"))).isEqualTo(report);
  }

  @Test
  void aReportOfAnotherVersionIsRefusedWhateverItsFields(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("results.json"), "{\"version\": 2, \"new\": 1}");

    assertThatThrownBy(() -> Report.read(file)).hasMessageContaining("Run without --resume");
  }

  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource({
    "10 50 9.50 40 1000 2000000, true",
    "10 50 9.5000 40 1030 2000001, true",
    "11 50 9.50 40 1000 2000000, false",
    "10 49 9.50 40 1000 2000000, false",
    "10 50 9.51 40 1000 2000000, false",
    "10 50 9.50 41 1000 2000000, false",
    "10 50 9.50 40 960 2000000, false",
    "10 50 9.50 40 1000 2000010, false",
    "10 50 9.50 40 1000, false"
  })
  void onlyApproximateMeasuresMayDifferFromTheExactTotals(String totals, boolean agree) {
    Totals exact = Totals.parse("10 50 9.50 40 1000 2000000");
    assertThat(Totals.parse(totals).agreeWith(exact, Workload.DISTINCT.shape())).isEqualTo(agree);
  }

  private static Results.Result wide(Side side, String variant, double cpu) {
    return result(Workload.WIDE, side, variant, 100, cpu);
  }

  private static Results.Result result(
      Workload workload, Side side, String variant, long cells, double cpu) {
    List<Run.Stage> stages =
        List.of(
            new Run.Stage("Start", false, 11, 6, 9_000_000, 0, 0),
            new Run.Stage("Flat table", false, 2, 2, 9_000_000, 0, 0),
            new Run.Stage("Survey", true, 1, 0.5, 2_000_000, 1_000_000, 0),
            new Run.Stage("Cube", true, cpu - 1, (cpu - 1) / 2, 3_000_000, 3_000_000, 0),
            new Run.Stage("Load", false, 1, 1, 9_000_000, 0, 0));
    Run run = new Run(Totals.parse(cells + " 1"), 700, stages, Map.of(Run.GOOD_ESTIMATES, "96"));
    return new Results.Result(workload, side, variant, 1, run);
  }
}
