package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.SOURCE;
import static io.kylinmr.source.hive.Fixtures.declared;
import static io.kylinmr.source.hive.Fixtures.flat;
import static io.kylinmr.source.hive.Fixtures.join;
import static io.kylinmr.source.hive.Fixtures.model;
import static io.kylinmr.source.hive.Fixtures.range;
import static io.kylinmr.source.hive.Fixtures.ref;
import static io.kylinmr.source.hive.Fixtures.refs;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.textTable;
import static io.kylinmr.source.hive.Fixtures.with;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.FlatTableCounts;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Joining Hive's copy of the fact rows must give the rows and the counts of its flat table. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class FactCopyTest {
  private Table facts;
  private Table shops;

  @BeforeAll
  void createTables() throws Exception {
    Random random = new Random(3);
    Supplier<Object> number = () -> random.nextInt(12) == 0 ? null : random.nextInt(30);
    Supplier<Object> code = () -> row("a", "b#|c", "", "n/a", null).get(random.nextInt(5));
    textTable(
        "copied_facts",
        "day string, shop int, other smallint, code string, qty int, seen timestamp",
        Stream.generate(
                () ->
                    row(
                        random.nextInt(1, 6) + "/01/2024",
                        number.get(),
                        number.get(),
                        code.get(),
                        number.get(),
                        "1969-12-31 23:59:5%d.5".formatted(random.nextInt(8, 10))))
            .limit(3000)
            .toList());
    HIVE.run("ALTER TABLE copied_facts SET SERDEPROPERTIES ('escape.delim'='#')");
    facts =
        declared(
            "copied_facts",
            "DAY string",
            "SHOP bigint",
            "OTHER smallint",
            "CODE string",
            "QTY decimal(14,2)",
            "SEEN timestamp");
    shops =
        textTable(
            "copied_shops",
            "id int, name string",
            IntStream.range(2, 25)
                .mapToObj(id -> row(id, id % 5 == 0 ? "n/a" : "shop " + id))
                .toList());
  }

  private FlatTable table(String filter) {
    return table(filter, shops);
  }

  private FlatTable table(String filter, Table lookup) {
    Model model =
        new Model(
            "m",
            "F",
            facts,
            List.of(
                join(Join.Type.LEFT, Join.Kind.LOOKUP, "O", lookup, ref("F", facts, "OTHER")),
                join(Join.Type.INNER, Join.Kind.LOOKUP, "S", lookup, ref("F", facts, "SHOP"))),
            filter,
            false,
            new Partitioning(List.of(ref("F", facts, "DAY")), "dd/MM/yyyy", null, "HH:mm:ss"));
    List<ColumnRef> columns =
        Stream.of(refs("F", facts).subList(3, 6), refs("S", lookup), refs("O", lookup))
            .flatMap(List::stream)
            .toList();
    return flat(model, columns, range("2024-01-02", "2024-01-05"), List.of("n/a"));
  }

  /** These tests' filters have no formula, so Hive works them out. */
  @ParameterizedTest
  @ValueSource(strings = {"", "F.OTHER > 9 OR F.CODE = 'a'"})
  void theRowsAndCountsAreThoseOfTheFlatTable(String filter, @TempDir Path folder)
      throws Exception {
    assertSameAsFlatTable(table(filter), folder);
  }

  @Test
  void aLookupThatOnlyHiveCanReadIsJoinedFromItsCopy(@TempDir Path folder) throws Exception {
    HIVE.run(
        """
        CREATE VIEW copied_groups AS
        SELECT shop AS id, MIN(code) AS least, MAX(code) AS most, MAX(seen) AS seen, SUM(qty) AS qty,
          CAST(MAX(code) AS char(6)) AS padded, DATE_ADD('1582-10-01', shop) AS old
        FROM copied_facts WHERE shop > 3 OR shop IS NULL GROUP BY shop
        """);
    Table groups =
        declared(
            "copied_groups",
            "ID bigint",
            "LEAST string",
            "MOST string",
            "SEEN timestamp",
            "QTY decimal(22,2)",
            "PADDED string",
            "OLD date");
    assertSameAsFlatTable(table("", groups), folder);
  }

  private void assertSameAsFlatTable(FlatTable table, Path folder) throws Exception {
    FlatTableCounts made = SOURCE.createFlatTable(table, new Fixtures.Report());
    List<List<Object>> expected = Fixtures.flatRows(table);
    DirectRows joined = DirectRows.ofCopy(SOURCE, table, folder);

    assertThat(HashMultiset.create(joined.rows()))
        .isNotEmpty()
        .isEqualTo(HashMultiset.create(expected));
    assertThat(joined.counts()).usingRecursiveComparison().ignoringFields("bytes").isEqualTo(made);
    assertThat(made.droppedByJoin().get("S")).isPositive();
    SOURCE.drop(table.id(), table.settings());
    assertThat(HIVE.describe(new WorkTables(HIVE, "ours", table).flat())).isEmpty();
  }

  @Test
  void hiveStillJoinsWhereTheMappersMightGiveOtherRowsOrAreToldNotTo() throws Exception {
    Table textKey = declared("copied_facts", "SHOP string");
    Table escaped = declared("copied_facts", "SHOP int");
    Join toEscaped =
        new Join(
            "E", escaped, Join.Kind.LOOKUP, Join.Type.LEFT, refs("E", escaped), refs("F", escaped));

    for (FlatTable table :
        List.of(
            table("S.NAME = 'shop 3'"),
            flat(
                model(
                    textKey,
                    "",
                    join(Join.Type.INNER, Join.Kind.LOOKUP, "S", shops, ref("F", textKey, "SHOP"))),
                refs("F", textKey)),
            flat(model(escaped, "", toEscaped), refs("F", escaped)),
            with(table(""), HiveSettings.INPUT.key(), "orc"),
            with(table(""), HiveSettings.KEEP_FLAT_TABLE.key(), "true"))) {
      assertThat(SOURCE.planFactCopy(table)).as("%s", table).isEmpty();
    }
  }
}
