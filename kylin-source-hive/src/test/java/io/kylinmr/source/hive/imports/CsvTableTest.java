package io.kylinmr.source.hive.imports;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.DataType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In these tables ~ is a line break, and a definition is a list of names and types. */
class CsvTableTest {
  private static final String CLEAN = "[1, Zoë, 1234.50, 2024-03-04] [2, Bob, -0.25, 2024-03-25]";
  private static final String DEFINITION = "id bigint/name string/price decimal(18,2)/day date";

  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name,price,day~1,Zoë,1234.50,2024-03-04~2,Bob,-.25,2024-03-25",
        "\uFEFF\"id\",name,price,day\r\n1,Zoë,1234.50,2024-03-04\r2,Bob,-0.25,2024-03-25\r\n",
        "id;name;price;day~1;Zoë;1.234,50;04.03.2024~2;Bob;-0,25;25.03.2024~",
        "id\tname\tprice\tday~1\tZoë\t1\u00A0234,50\t4 Mar 2024~2\tBob\t\u22120,25\tMarch 25, 2024",
        "id|name|price|day~1|Zoë|1.2345E+03|2024/3/4~2|Bob|-2.5e-1|25-MAR-2024",
        "id,name,price,day~1,Zoë,\"1,234.50\",3/4/2024~2,Bob,-0.25,3/25/2024",
        "sep=;~ID ;Name ;PRICE ;Day ~1;Zoë;1234.50;2024-03-04~2;Bob;-0.25;2024-03-25",
        "id, name, price, day~1, \"Zoë\", 1234.50, 2024-03-04~2, Bob, -0.25, 2024-03-25",
        "Sales,,,~,,,~id,name,price,day~1,Zoë,1234.50,2024-03-04~~  ~2,Bob,-0.25,2024-03-25~,,,~",
        "# Sales~# March~# Net~id,name,price,day~1,Zoë,1234.50,2024-03-04~2,Bob,-0.25,2024-03-25",
        "id,name,price,day,~1,Zoë,1234.50,2024-03-04,~2,Bob,-0.25,2024-03-25,",
        "id,name,price,day~1,Zoë,1234.50,2024-03-04,~2,Bob,-0.25,2024-03-25,",
      })
  void everyWayOfSavingGivesTheCleanResult(String text) throws IOException {
    CsvTable inferred = table(text, "", ImportOptions.DEFAULTS);
    assertThat(inferred.columns()).isEqualTo(columns(DEFINITION));
    assertThat(rows(inferred)).isEqualTo(CLEAN);
    assertThat(rows(table(text, DEFINITION, ImportOptions.DEFAULTS))).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1,Zoë,1234.5,2024-03-04~2.0,Bob,-0.2500,20240325",
        "1;Zoë;1234,5;2024-03-04 00:00:00~2;Bob;-0,25;2024-03-25",
        "Day,Remark,Price,Name,Id~2024-03-04,x,1234.5,Zoë,1~2024-03-25,y,-0.25,Bob,2"
      })
  void aDefinitionFindsItsColumnsByNameOrPosition(String text) throws IOException {
    assertThat(rows(table(text, DEFINITION, ImportOptions.DEFAULTS))).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          007~12                        | varchar(256)   | [007] [12]
          +4912~+3345                   | varchar(256)   | [+4912] [+3345]
          12E3~4E5                      | varchar(256)   | [12E3] [4E5]
          12~A7                         | varchar(256)   | [12] [A7]
          0~-0.5~\\N                    | decimal(18,1)  | [0.0] [-0.5] [null]
          1.234~2                       | decimal(18,3)  | [1.234] [2.000]
          89490200001234567890~1        | decimal(38,0)  | [89490200001234567890] [1]
          1.5e300~1                     | double         | [1.5E300] [1.0]
          TRUE~false                    | boolean        | [true] [false]
          2024-02-30~2024-02-28         | varchar(256)   | [2024-02-30] [2024-02-28]
          1/13/2024 12:05 AM~2024-01-02 | timestamp      | [2024-01-13T00:05] [2024-01-02T00:00]
          2024-01-02T13:00:01.25Z       | timestamp      | [2024-01-02T13:00:01.250]
          a ~""~\\N~5" disk             | varchar(256)   | [a ] [] [null] [5" disk]
          """)
  void theInferredTypeKeepsEveryValue(String values, String type, String rows) throws IOException {
    CsvTable table = table("v~" + values, "", ImportOptions.DEFAULTS);
    assertThat(table.columns()).isEqualTo(columns("v " + type));
    assertThat(rows(table)).isEqualTo(rows);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tinyint      | 128                 | does not fit
          integer      | 1.5                 | does not fit
          bigint       | 9223372036854775808 | does not fit
          decimal(4,2) | 100                 | does not fit
          decimal(4,2) | 0.001               | does not fit
          decimal(4,2) | 1e999               | does not fit
          float        | 16777217            | does not fit
          double       | 9007199254740993    | does not fit
          double       | 1e-999              | does not fit
          double       | 1e999               | does not fit
          date         | 2024-01-01 10:00    | does not fit
          double       | 1.5d                | is not of type
          integer      | n/a                 | is not of type
          integer      | (5)                 | is not of type
          boolean      | maybe               | is not of type
          date         | 2023-02-29          | is not of type
          date         | 13/12/24            | is not of type
          date         | 45355               | is not of type
          timestamp    | 2024-01-01 10:00+02 | is not of type
          timestamp    | 1969-12-31 23:59:59.001 | is within the last second
          binary       | *                   | is not of type
          """)
  void aValueThatItsTypeCannotHoldIsRefused(String type, String value, String cause) {
    assertThatThrownBy(
            () -> rows(table("\"a~b\",~~x," + value, "k string/v " + type, ImportOptions.DEFAULTS)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageStartingWith("f.csv, line 4, column V: '" + value + "' " + cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a,b~1,03/04/2024           |                   | line 2, column B  | --date-order
          03/04/2024                 | a date            | line 1, column A  | --date-order
          13/04/2024~04/13/2024      | a date            | line 2, column A  | day first
          a;b~x;1.234                |                   | line 2, column B  | --decimal-mark
          x,"1,234"                  | a string/b int    | line 1, column B  | --decimal-mark
          a,b~x,"1,2"                |                   | line 2, column B  | --decimal-mark
          1;2,5~2;3,5                | a int/b double    | line 1            | --delimiter
          1,x~2,y                    |                   | line 1            | --header
          tags~a;b~c;d               |                   | line 2            | --header
          nr,text~1,x                | a int/b string    | line 1, column A  | --header
          a,text~x,y                 | a string/b string | line 1            | lacks B
          a,A~1,2                    |                   | line 1            | two columns are named A
          a,b~1,2~3~4,5              |                   | line 3            | found 1 fields
          a,b,c~1,x,~2,y,z,~3,x,     |                   | line 3            | found 4 fields
          a,b~1,2~3,"x~4,5           |                   | line 3            | not closed
          a,b~1,2~a,b~3,4            |                   | line 3            | header appears again
          a,b~x,1~y,#DIV/0!          |                   | line 3, column B  | is not a number
          a,b~x,1.1~y,2.2~Total,3.3  |                   | line 4, column A  | adds up
          """)
  void aDoubtfulFileIsRefusedWithPlaceAndCause(
      String text, @Nullable String definition, String place, String cause) {
    assertThatThrownBy(
            () -> rows(table(text, Objects.toString(definition, ""), ImportOptions.DEFAULTS)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageStartingWith("f.csv, " + place + ":")
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a~03/04/2024                |                   |   | dmy |   |       | [2024-04-03]
          03/04/2024                  | a date            |   | mdy |   |       | [2024-03-04]
          a,b~03/04/2024,03/13/2024   |                   |   |     |   |       | [2024-03-04, 2024-03-13]
          a;b~x;1.234                 |                   |   |     | , |       | [x, 1234]
          a;b~0,5;1.234               |                   |   |     |   |       | [0.5, 1234]
          a,b~x,"1,2"                 |                   |   |     | . |       | [x, 1,2]
          1;2,5                       | a int/b double    | ; |     |   |       | [1, 2.5]
          nr,text~1,x                 | a int/b string    |   |     |   | true  | [1, x]
          a,b                         | a string/b string |   |     |   | false | [a, b]
          region,2024~x,5             |                   |   |     |   | true  | [x, 5]
          1,2,N                       | m int/k int/n string | | |    |       | [1, 2, N]
          \\N~1                       | n int             |   |     |   |       | [null] [1]
          a;b~c;d                     | tags string       |   |     |   |       | [a;b] [c;d]
          a,b~Shell,1~BP,2~Total,4    |                   |   |     |   |       | [Shell, 1] [BP, 2] [Total, 4]
          long,,                      | a char(2)/b char(2)/c int | | | |       | [long, , null]
          """)
  void anOptionOrTheRestOfTheFileSettlesIt(
      String text,
      @Nullable String definition,
      @Nullable String delimiter,
      @Nullable String order,
      @Nullable String mark,
      @Nullable Boolean header,
      String rows)
      throws IOException {
    ImportOptions options = ImportOptions.parse(null, delimiter, order, mark, header);
    assertThat(rows(table(text, Objects.toString(definition, ""), options))).isEqualTo(rows);
  }

  @Test
  void whatIsLeftOutOrStaysTextIsNoted() throws IOException {
    assertThat(table("Report~a,b~1,$5", "", ImportOptions.DEFAULTS).notes())
        .containsExactly(
            "f.csv: skipped the title above line 2.",
            "f.csv, line 3, column B: '$5' is not a plain number or date, so the column is text.");
    assertThat(table("a,b~1,2", "b int", ImportOptions.DEFAULTS).notes())
        .containsExactly("f.csv: left out A, which the table does not have.");
    assertThat(table("x~y", "b string", ImportOptions.DEFAULTS).notes())
        .singleElement()
        .asString()
        .contains("first line as data");
  }

  @Test
  void otherEncodingsAreReadOnlyWhenNamed() throws IOException {
    byte[] latin = ("a,b\n" + "1,x\n".repeat(5000) + "2,é\n").getBytes(ISO_8859_1);
    assertThatThrownBy(() -> table("f.csv", latin, null))
        .hasMessageContainingAll("line 5002", "--encoding");
    assertThat(rows(table("f.csv", latin, "windows-1252"))).endsWith("[2, é]");

    byte[] wide = "a\tb\n2\t李".getBytes(UTF_16);
    assertThatThrownBy(() -> table("f.csv", wide, null))
        .hasMessageContainingAll("line 1", "--encoding");
    assertThat(rows(table("f.csv", wide, "UTF-16"))).isEqualTo("[2, 李]");
  }

  @Test
  void aGzippedFileIsReadWholeOrNotAtAll() throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(("a,b\n" + "1,x\n".repeat(50_000)).getBytes(UTF_8));
    }
    assertThat(table("f.csv.GZ", packed.toByteArray(), null).copyTo(row -> {})).isEqualTo(50_000);
    byte[] cut = Arrays.copyOf(packed.toByteArray(), packed.size() - 20);
    assertThatThrownBy(() -> table("f.csv.gz", cut, null)).hasMessageContaining("cut short");
  }

  @Test
  void emptyAndOversizedFilesAreRefused() {
    assertThatThrownBy(() -> table("~~", "a int", ImportOptions.DEFAULTS))
        .hasMessageContaining("is empty");
    assertThatThrownBy(() -> table("a,b~1,\"" + "x".repeat(4_100_000), "", ImportOptions.DEFAULTS))
        .hasMessageContainingAll("line 2", "limit of 4000000 characters");
    assertThatThrownBy(() -> table("a,".repeat(2001), "", ImportOptions.DEFAULTS))
        .hasMessageContaining("1 to 2000 columns");
  }

  @Test
  void damagedTextGivesRowsOrAnErrorThatNamesTheFile() throws IOException {
    Random random = new Random(1);
    List<String> pieces =
        List.of(
            ",",
            ",",
            ";",
            "~",
            "~",
            "\"",
            " ",
            "a",
            "b",
            "1",
            "234",
            ".",
            "-",
            "e",
            "\\N",
            "1/2/2024",
            "sep=");
    for (int run = 0; run < 1000; run++) {
      String text =
          random
              .ints(random.nextInt(12), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(joining());
      try {
        CsvTable table = table(text, run % 2 == 0 ? "" : "a double/b date", ImportOptions.DEFAULTS);
        assertThat(table.copyTo(row -> {})).as(text).isLessThanOrEqualTo(text.split("~").length);
      } catch (RuntimeException e) {
        assertThat(e)
            .as(text)
            .isInstanceOf(InvalidInputException.class)
            .hasMessageStartingWith("f.csv");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "edw.Sites.csv, EDW.SITES",
    "data/sales.CSV.gz, DEFAULT.SALES",
    "My Sales 2024.csv, DEFAULT.MY_SALES_2024",
    "sales.2024.csv, DEFAULT.SALES_2024",
    "Ventes d’été (2).tsv, DEFAULT.VENTES_D_ETE_2"
  })
  void aTableIsNamedAfterItsFile(String file, String table) {
    assertThat(ImportFile.tableNamedAfter(file)).hasToString(table);
  }

  @Test
  void badNamesAndOptionsNameTheFlag() {
    assertThatThrownBy(() -> ImportFile.tableNamedAfter("销售 2024.csv"))
        .hasMessageContaining("--table");
    assertThatThrownBy(() -> ImportOptions.parse("?", null, null, null, null))
        .hasMessageStartingWith("--encoding");
    assertThatThrownBy(() -> ImportOptions.parse(null, "ab", null, null, null))
        .hasMessageStartingWith("--delimiter");
    assertThatThrownBy(() -> ImportOptions.parse(null, null, "x", null, null))
        .hasMessageStartingWith("--date-order");
    assertThatThrownBy(() -> ImportOptions.parse(null, null, null, ";", null))
        .hasMessageStartingWith("--decimal-mark");
  }

  private CsvTable table(String text, String definition, ImportOptions options) throws IOException {
    Path path = Files.writeString(dir.resolve("upload"), text.replace('~', '\n'));
    return new CsvTable(new ImportFile(path, "f.csv", options), columns(definition));
  }

  private CsvTable table(String name, byte[] bytes, @Nullable String encoding) throws IOException {
    Path path = Files.write(dir.resolve("upload"), bytes);
    return new CsvTable(
        new ImportFile(path, name, ImportOptions.parse(encoding, null, null, null, null)),
        List.of());
  }

  static List<Column> columns(String definition) {
    return Stream.of(definition.split("/"))
        .filter(column -> !column.isEmpty())
        .map(column -> column.split(" "))
        .map(parts -> new Column(parts[0], DataType.parse(parts[1])))
        .toList();
  }

  private static String rows(CsvTable table) throws IOException {
    StringJoiner rows = new StringJoiner(" ");
    table.copyTo(row -> rows.add(row.toString()));
    return rows.toString();
  }
}
