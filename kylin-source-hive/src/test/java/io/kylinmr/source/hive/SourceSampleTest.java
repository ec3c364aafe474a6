package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.flat;
import static io.kylinmr.source.hive.Fixtures.join;
import static io.kylinmr.source.hive.Fixtures.range;
import static io.kylinmr.source.hive.Fixtures.ref;
import static io.kylinmr.source.hive.Fixtures.refs;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.textTable;
import static io.kylinmr.source.hive.Fixtures.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.kylinmr.hive.HiveSettings;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.source.hive.sample.RowSampler;
import io.kylinmr.source.hive.sample.UniqueKeys;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.SourceSample;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A sample has a build's rows, and tells how many those are. */
class SourceSampleTest {
  private static Table facts;
  private static Table kinds;

  @BeforeAll
  static void createTables() throws Exception {
    HIVE.run("CREATE DATABASE sampled");
    facts =
        textTable(
            "sampled.facts",
            "id int, kind int, dt date, ts timestamp, bin binary, s string",
            IntStream.range(0, 10_000)
                .mapToObj(
                    i ->
                        row(
                            i,
                            i % 3,
                            LocalDate.ofEpochDay(i % 10),
                            "1969-12-31 23:59:58.5",
                            "AAH/",
                            "n/a"))
                .toList());
    kinds =
        textTable("sampled.kinds", "id int, label string", List.of(row(0, "zero"), row(1, "one")));
  }

  @Test
  void aFewRowsComeWholeWithTheirTypes() throws Exception {
    SourceSample sample =
        RowSampler.sample(
            HIVE,
            flat(
                model("F.ID = 3"),
                refs("F", facts),
                range("1970-01-01", "1971-01-01"),
                List.of("n/a")),
            500,
            Fixtures::plainSql);
    assertThat(sample.fraction()).isEqualTo(1);
    assertThat(sample.rows())
        .containsExactly(
            row(
                3L,
                0L,
                LocalDate.ofEpochDay(3),
                LocalDateTime.parse("1969-12-31T23:59:58.5"),
                ByteBuffer.wrap(new byte[] {0, 1, -1}),
                null));
  }

  @ParameterizedTest
  @CsvSource({"direct, INNER, 5333", "direct, LEFT, 8000", "orc, INNER, 5333"})
  void manyRowsAreJoinedAndThinnedEvenlyWithinTheRange(String input, Join.Type type, int rows)
      throws Exception {
    Model model = model("", join(type, Join.Kind.LOOKUP, "K", kinds, ref("F", facts, "KIND")));
    FlatTable table =
        flat(
            model,
            List.of(ref("F", facts, "ID"), ref("K", kinds, "LABEL")),
            range("1970-01-01", "1970-01-09"),
            List.of());
    SourceSample sample =
        RowSampler.sample(
            HIVE, with(table, HiveSettings.INPUT.key(), input), 1000, Fixtures::plainSql);

    assertThat(sample.rows())
        .hasSizeBetween(333, 3000)
        .allMatch(row -> (Long) row.get(0) % 10 < 8)
        .allMatch(
            row ->
                Objects.equals(
                    row.get(1), row("zero", "one", null).get((int) ((Long) row.get(0) % 3))))
        .anyMatch(row -> (Long) row.get(0) > 9900);
    assertThat(sample.rows().size() / sample.fraction()).isCloseTo(rows, withinPercentage(12));
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct", "orc"})
  void aKeyIsUniqueUnlessItRepeatsWithoutNulls(String input) throws Exception {
    Table table =
        textTable(
            "sampled.keys_" + input,
            "a int, b string",
            List.of(row(1, "x"), row(1, "y"), row(null, "z"), row(null, "z"), row(2, "x")));
    Model model = Fixtures.model(table, "");
    List<ColumnRef> both = refs(model.factAlias(), table);
    String key = HiveSettings.INPUT.key();

    assertThat(UniqueKeys.isUnique(HIVE, with(flat(model, both), key, input))).isTrue();
    assertThat(UniqueKeys.isUnique(HIVE, with(flat(model, both.subList(0, 1)), key, input)))
        .isFalse();
  }

  private static Model model(String filter, Join... joins) {
    Partitioning byDay = new Partitioning(List.of(ref("F", facts, "DT")), "yyyy-MM-dd", null, "");
    return new Model("m", "F", facts, List.of(joins), filter, false, byDay);
  }
}
