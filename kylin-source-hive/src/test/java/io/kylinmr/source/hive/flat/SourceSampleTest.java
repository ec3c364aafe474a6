package io.kylinmr.source.hive.flat;

import static io.kylinmr.source.hive.flat.Fixtures.HIVE;
import static io.kylinmr.source.hive.flat.Fixtures.range;
import static io.kylinmr.source.hive.flat.Fixtures.ref;
import static io.kylinmr.source.hive.flat.Fixtures.refs;
import static io.kylinmr.source.hive.flat.Fixtures.row;
import static io.kylinmr.source.hive.flat.Fixtures.textTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.table.Table;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A sample has a build's rows, and tells how many those are. */
class SourceSampleTest {
  private static Table facts;

  @BeforeAll
  static void createTable() throws Exception {
    HIVE.run("CREATE DATABASE drawn");
    facts =
        textTable(
            "drawn.facts",
            "id int, dt date, ts timestamp, bin binary, s string",
            IntStream.range(0, 10_000)
                .mapToObj(
                    i ->
                        row(
                            i,
                            LocalDate.ofEpochDay(i % 10),
                            "1969-12-31 23:59:59.5",
                            "AAH/",
                            "n/a"))
                .toList());
  }

  @Test
  void valuesComeAsTextAndAFewRowsComeWhole() throws Exception {
    SourceSample sample =
        SourceSample.of(
            HIVE,
            model("F.ID = 3"),
            refs("F", facts),
            range("1970-01-01", "1971-01-01"),
            List.of("n/a"),
            500);
    assertThat(sample.fraction()).isEqualTo(1);
    assertThat(sample.rows())
        .containsExactly(Arrays.asList("3", "1970-01-04", "1969-12-31 23:59:59.5", "0001FF", null));
  }

  @Test
  void manyRowsAreThinnedEvenlyWithinTheRange() throws Exception {
    SourceSample sample =
        SourceSample.of(
            HIVE,
            model(""),
            List.of(ref("F", facts, "ID")),
            range("1970-01-01", "1970-01-09"),
            List.of(),
            1000);
    List<Integer> ids = sample.rows().stream().map(row -> Integer.parseInt(row.get(0))).toList();
    assertThat(ids).hasSizeBetween(333, 3000).allMatch(id -> id % 10 < 8).anyMatch(id -> id > 9900);
    assertThat(ids.size() / sample.fraction()).isCloseTo(8000, withinPercentage(12));
  }

  private static Model model(String filter) {
    Partitioning byDay = new Partitioning(List.of(ref("F", facts, "DT")), "yyyy-MM-dd", null, "");
    return new Model("m", "F", facts, List.of(), filter, false, byDay);
  }
}
