package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.DirectRows.assertSameAsHive;
import static io.kylinmr.source.hive.DirectRows.reasonFor;
import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.SOURCE;
import static io.kylinmr.source.hive.Fixtures.declared;
import static io.kylinmr.source.hive.Fixtures.described;
import static io.kylinmr.source.hive.Fixtures.flat;
import static io.kylinmr.source.hive.Fixtures.folder;
import static io.kylinmr.source.hive.Fixtures.join;
import static io.kylinmr.source.hive.Fixtures.model;
import static io.kylinmr.source.hive.Fixtures.range;
import static io.kylinmr.source.hive.Fixtures.ref;
import static io.kylinmr.source.hive.Fixtures.refs;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.textTable;
import static io.kylinmr.source.hive.Fixtures.whole;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.DirectReading;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.workspace.Workspace;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reading tables' own files must give the rows and the counts of Hive's flat table. */
class DirectReadingTest {
  private static final List<String> TYPES =
      List.of(
          "tinyint",
          "smallint",
          "int",
          "bigint",
          "decimal(5,2)",
          "decimal(18,0)",
          "decimal(2,2)",
          "decimal(30,4)",
          "float",
          "double",
          "boolean",
          "date",
          "timestamp",
          "string",
          "varchar(4)",
          "char(4)");
  private static final List<String> SPELLINGS =
      List.of(
          "",
          " ",
          "\\N",
          "\\n",
          "NULL",
          "0",
          "-0",
          "7",
          "+7",
          " 7",
          "7 ",
          "007",
          "-",
          ".",
          "7.",
          ".5",
          "-.5",
          "1.5",
          "1.005",
          "-1.995",
          "1.2.3",
          "99",
          "127",
          "128",
          "-128",
          "-129",
          "999.99",
          "999.995",
          "1000",
          "32768",
          "2147483647",
          "2147483648",
          "999999999999999999",
          "9223372036854775807",
          "9223372036854775808",
          "-9223372036854775808",
          "12345678901234567890123.45678",
          "1e2",
          "0x10",
          "1,5",
          "NaN",
          "Infinity",
          "true",
          "FALSE",
          "t",
          "2024-02-29",
          "2023-02-29",
          "2024-13-01",
          "2024-1-2",
          "0001-01-01",
          "0000-01-01",
          "1582-10-10",
          "9999-12-31",
          "2024-03-10 02:30:00",
          "2024-03-10T02:30:00.123456789",
          "1969-12-31 23:59:59.5",
          "abcd",
          "abcde",
          "ab  ",
          "żółć!",
          "日本語",
          "\"q\"");

  @Test
  void everySpellingOfEveryTypeIsReadAsHiveReadsIt() throws Exception {
    Table text =
        textTable(
            "direct_spellings",
            IntStream.range(0, TYPES.size())
                .mapToObj(i -> "c" + i + " " + TYPES.get(i))
                .collect(joining(", ")),
            SPELLINGS.stream().map(one -> Collections.nCopies(TYPES.size(), one)).toList());
    // A byte-order mark, other line ends, short and long lines, bytes that are not UTF-8.
    byte[] odd =
        ("\u00ef\u00bb\u00bf1|2\r\n\n3\r4|\n" + "caf\u00e9|".repeat(20) + "\n5|6")
            .getBytes(ISO_8859_1);
    Files.write(folder(text.name()).resolve("odd"), odd);
    try (OutputStream out =
        new GZIPOutputStream(Files.newOutputStream(folder(text.name()).resolve("odd.gz")))) {
      out.write(odd);
    }
    Files.writeString(folder(text.name()).resolve("_SUCCESS"), "1|1");
    HIVE.run("CREATE TABLE direct_spellings_orc STORED AS ORC AS SELECT * FROM direct_spellings");

    HIVE.run(
        "CREATE TABLE direct_spellings_parquet STORED AS PARQUET AS SELECT * FROM direct_spellings");
    assertSameAsHive(whole(text), 333);
    assertSameAsHive(whole(described("direct_spellings_parquet")), 333);
    assertSameAsHive(whole(described("direct_spellings_orc")), 333);
  }

  @Test
  void aSnowflakeOfInnerAndLeftJoinsKeepsAndDropsHivesRows() throws Exception {
    Random random = new Random(1);
    Supplier<Object> number = () -> random.nextInt(12) == 0 ? null : random.nextInt(30);
    Supplier<Object> code = () -> row("a", "A", "a ", "", "n/a", null).get(random.nextInt(6));
    Table facts =
        textTable(
            "direct_facts",
            "day string, shop int, item smallint, code string, note string",
            Stream.generate(
                    () ->
                        row(
                            "2024-01-0" + random.nextInt(1, 6),
                            number.get(),
                            number.get(),
                            code.get(),
                            code.get()))
                .limit(5000)
                .toList());
    Table shops =
        textTable(
            "direct_shops",
            "id bigint, city int, name string",
            IntStream.range(0, 25)
                .mapToObj(id -> row(id == 3 ? null : id, number.get(), code.get()))
                .toList());
    Table cities =
        textTable(
            "direct_cities",
            "id int, name varchar(9)",
            IntStream.range(5, 28).mapToObj(id -> row(id, "city " + id)).toList());
    Table items =
        textTable(
            "direct_items",
            "id int, code string, price decimal(20,2)",
            Lists.<Object>cartesianProduct(
                    List.of(1, 2, 3, 5, 8, 13, 21), List.of("a", "a ", "", "n/a", "\\N"))
                .stream()
                .map(key -> row(key.get(0), key.get(1), number.get()))
                .toList());
    for (Join.Type toCities : Join.Type.values()) {
      Model model =
          new Model(
              "m",
              "F",
              facts,
              List.of(
                  join(
                      toCities == Join.Type.LEFT ? Join.Type.INNER : Join.Type.LEFT,
                      Join.Kind.LOOKUP,
                      "S",
                      shops,
                      ref("F", facts, "SHOP")),
                  new Join(
                      "I",
                      items,
                      Join.Kind.LOOKUP,
                      Join.Type.LEFT,
                      refs("I", items).subList(0, 2),
                      refs("F", facts).subList(2, 4)),
                  join(toCities, Join.Kind.LOOKUP, "C", cities, ref("S", shops, "CITY")),
                  join(Join.Type.INNER, Join.Kind.LOOKUP, "D", cities, ref("F", facts, "ITEM"))),
              "",
              false,
              new Partitioning(List.of(ref("F", facts, "DAY")), "yyyy-MM-dd", null, "HH:mm:ss"));
      List<ColumnRef> columns =
          Stream.of(
                  refs("F", facts),
                  refs("S", shops),
                  refs("I", items),
                  refs("C", cities),
                  refs("D", cities))
              .flatMap(List::stream)
              .toList();

      assertSameAsHive(
          flat(model, columns, range("2024-01-02", "2024-01-05"), List.of("n/a")), 40_000);
    }
  }

  @Test
  void hivePartitionsGiveTheirValuesAndOnlyThoseInRangeAreOpened() throws Exception {
    HIVE.run("CREATE TABLE direct_days (v int) PARTITIONED BY (day date, site string)");
    for (String partition :
        List.of("'2024-01-01', site='x'", "'2024-01-02', site='n/a'", "'2024-01-02', site='a=b'")) {
      HIVE.run("ALTER TABLE direct_days ADD PARTITION (day=" + partition + ")");
    }
    Table days = described("direct_days");
    try (Stream<Path> folders = Files.walk(folder(days.name()))) {
      for (Path each :
          folders.filter(path -> path.getFileName().toString().startsWith("site")).toList()) {
        Files.writeString(
            each.resolve(each.toString().contains("01-01") ? "rows.bz2" : "rows"),
            "1\n2\n".repeat(700));
      }
    }
    Model model =
        new Model(
            "m",
            "F",
            days,
            List.of(),
            "",
            false,
            new Partitioning(List.of(ref("F", days, "DAY")), "yyyy-MM-dd", null, "HH:mm:ss"));

    assertSameAsHive(
        flat(model, refs("F", days), range("2024-01-02", "2024-01-03"), List.of("n/a")), 1000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "1; ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '#'; escape.delim",
        "2; TBLPROPERTIES ('skip.header.line.count'='1'); skip.header",
        "3; TBLPROPERTIES ('serialization.encoding'='GBK'); serialization.encoding",
        "4; STORED AS SEQUENCEFILE; not in plain text",
        "5; ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'; not in plain text"
      })
  void anyOtherFormatIsLeftToHive(int number, String clause, String reason, @TempDir Path scratch)
      throws Exception {
    HIVE.run("CREATE TABLE direct_other_%d (v string) %s".formatted(number, clause));

    assertThat(reasonFor(whole(described("direct_other_" + number)), scratch)).contains(reason);
  }

  @Test
  void soAreConversionsAndFiltersThatHaveNoFormula(@TempDir Path scratch) throws Exception {
    Table plain = textTable("direct_plain", "id int, code string", List.of(row(1, "1")));

    assertThat(reasonFor(flat(model(plain, "id > 0"), refs("F", plain)), scratch))
        .contains("filter");
    assertThat(reasonFor(whole(declared("direct_plain", "ID string")), scratch))
        .contains("is int in Hive");
    assertThat(
            reasonFor(
                flat(
                    model(
                        plain,
                        "",
                        join(
                            Join.Type.INNER,
                            Join.Kind.LOOKUP,
                            "L",
                            plain,
                            ref("F", plain, "CODE"))),
                    refs("F", plain)),
                scratch))
        .contains("converts the keys");
  }

  @Test
  void aFileThatChangesAfterItWasListedStopsTheBuild(@TempDir Path scratch) throws Exception {
    FlatTable table = whole(textTable("direct_changing", "v int", List.of(row(1))));
    Workspace workspace = EmbeddedHadoop.workspace(scratch);
    DirectReading reading =
        SOURCE
            .planDirectReading(table, workspace.workFolder("s"), new Fixtures.Report())
            .orElseThrow();
    Files.writeString(folder(table.model().fact().name()).resolve("rows"), "22\n");

    assertThatThrownBy(() -> DirectRows.read(table, reading, workspace, 100))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("rows changed while");
  }
}
