package io.kylinmr.imports;

import static io.kylinmr.imports.CsvDialectsTest.NO_OPTIONS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.spi.imports.ImportOptions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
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
        "Sales,March,2024~Made on,2024-04-01,by me~~id,name,price,day~1,Zoë,1234.50,2024-03-04~2,Bob,-0.25,2024-03-25",
        "id,name,price,day~1,Zoë,\"$1,234.50\",\"Monday, March 4, 2024\"~2,Bob,($0.25),25th March 2024",
        "id,name,price,day~1,Zoë,\" ¥1,234.50 \",2024年3月4日~2,Bob, ¥-0.25 ,2024年03月25日",
        "id;name;price;day~1;Zoë;1.234,50\u00A0€;4. März 2024~2;Bob;-0,25 €;25. Mrz 2024",
        "id;name;price;day~1;Zoë;R$ 1.234,50;4 de março de 2024~2;Bob;-R$ 0,25;25 mars 2024",
        "id,name,price,day~1,Zoë,1234.50,2024. 3. 4.~2,Bob,0.25-,2024년 3월 25일",
        "id,name,price,day~1,Zoë,123450%,2024-03-04~2,Bob,-25%,2024-03-25",
      })
  void everyWayOfSavingGivesTheCleanResult(String text) throws IOException {
    CsvTable inferred = table(text, "", NO_OPTIONS);
    assertThat(inferred.columns()).isEqualTo(columns(DEFINITION));
    assertThat(rows(inferred)).isEqualTo(CLEAN);
    assertThat(rows(table(text, DEFINITION, NO_OPTIONS))).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1,Zoë,1234.5,2024-03-04~2.0,Bob,-0.2500,20240325",
        "1;Zoë;1234,5;2024-03-04 00:00:00~2;Bob;-0,25;2024-03-25",
        "Day,Remark,Price,Name,Id~2024-03-04,x,1234.5,Zoë,1~2024-03-25,y,-0.25,Bob,2"
      })
  void aDefinitionFindsItsColumnsByNameOrPosition(String text) throws IOException {
    assertThat(rows(table(text, DEFINITION, NO_OPTIONS))).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          007~12                        | varchar(256)   | [007] [12]
          +4912~+3345                   | varchar(256)   | [+4912] [+3345]
          12E3~4E5                      | varchar(256)   | [12E3] [4E5]
          (1)~(2)                       | varchar(256)   | [(1)] [(2)]
          (030)~12                      | varchar(256)   | [(030)] [12]
          (5)~12                        | bigint         | [-5] [12]
          $(5.10)~$ -                   | decimal(18,2)  | [-5.10] [0.00]
          7.5%~100 %                    | decimal(18,3)  | [0.075] [1.000]
          7.5%~0.5                      | varchar(256)   | [7.5%] [0.5]
          5 M€~7 M€                     | varchar(256)   | [5 M€] [7 M€]
          K$5~K$7                       | varchar(256)   | [K$5] [K$7]
          -%                            | varchar(256)   | [-%]
          US$5~US$ 7                    | bigint         | [5] [7]
          $5~€5                         | varchar(256)   | [$5] [€5]
          $5$~5$5~(-5)~%5               | varchar(256)   | [$5$] [5$5] [(-5)] [%5]
          "₹12,34,567.50"               | decimal(18,2)  | [1234567.50]
          1.23.456                      | varchar(256)   | [1.23.456]
          192.168.100.101               | varchar(256)   | [192.168.100.101]
          4 jui 2024                    | varchar(256)   | [4 jui 2024]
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
    CsvTable table = table("v~" + values, "", NO_OPTIONS);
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
          integer      | 5 kg                | is not of type
          integer      | 5%                  | does not fit
          boolean      | maybe               | is not of type
          date         | 2023-02-29          | is not of type
          date         | 13/12/24            | has no century. If it ends in its year, pass --earliest-year
          date         | 45355               | is not of type
          timestamp    | 2024-01-01 10:00+02 | is not of type
          timestamp    | 1969-12-31 23:59:59.001 | is within the last second
          binary       | *                   | is not of type
          """)
  void aValueThatItsTypeCannotHoldIsRefused(String type, String value, String cause) {
    assertThatThrownBy(() -> rows(table("\"a~b\",~~x," + value, "k string/v " + type, NO_OPTIONS)))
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
          a;b~192.168.100.101;1.234  |                   | line 2, column B  | --decimal-mark
          x,"1,234"                  | a string/b int    | line 1, column B  | --decimal-mark
          a,b~x,"1,2"                |                   | line 2, column B  | --decimal-mark
          1;2,5~2;3,5                | a int/b double    | line 1            | --delimiter
          1,x~2,y                    |                   | line 1            | --header
          tags~a;b~c;d               |                   | line 2            | --header
          nr,text~1,x                | a int/b string    | line 1, column A  | --header
          a,text~x,y                 | a string/b string | line 1            | lacks B
          a,A~1,2                    |                   | line 1            | two columns are named A
          x,$1~y,€2                  | a string/b int    | line 2, column B  | another unit
          Sales~x,1~y,2              | a string/b int    | line 1            | --skip-lines
          Made,2024~a,b~1,2          |                   | line 1            | --skip-lines
          a,b~1,2~3~4,5              |                   | line 3            | found 1 fields
          a,b,c~1,x,~2,y,z,~3,x,     |                   | line 3            | found 4 fields
          a,b~1,2~3,"x~4,5           |                   | line 3            | not closed
          a,b~1,2~a,b~3,4            |                   | line 3            | header appears again
          a,b~x,1~y,#DIV/0!          |                   | line 3, column B  | is not a number
          a,b~x,1.1~y,2.2~Total,3.3  |                   | line 4, column A  | adds up
          a,b~x,1~x,2~x Total,3~y,4  |                   | line 4, column A  | adds up
          a,b~x,1~Subtotal,1~y,4     |                   | line 3, column A  | adds up
          """)
  void aDoubtfulFileIsRefusedWithPlaceAndCause(
      String text, @Nullable String definition, String place, String cause) {
    assertThatThrownBy(() -> rows(table(text, Objects.toString(definition, ""), NO_OPTIONS)))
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
          a;b~192.168.100.101;x~1.000;y |                 |   |     |   |       | [192168100101, x] [1000, y]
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
      @Nullable String header,
      String rows)
      throws IOException {
    FileOptions options =
        options("delimiter", delimiter, "dateOrder", order, "decimalMark", mark, "header", header);
    assertThat(rows(table(text, Objects.toString(definition, ""), options))).isEqualTo(rows);
  }

  @Test
  void whatIsLeftOutOrStaysTextIsNoted() throws IOException {
    assertThat(table("Report~a,b~1,3/25/24", "", NO_OPTIONS).notes())
        .containsExactly(
            "f.csv: skipped the title above line 2.",
            "f.csv, line 3, column B: '3/25/24' is not a plain number or date, so the column is text."
                + " If it ends in its year, pass --earliest-year: with 1950, 50 is 1950 and 49 is 2049.");
    assertThat(table("a,b~1,\uFF11\uFF12\uFF0E\uFF15", "", NO_OPTIONS).notes())
        .singleElement()
        .asString()
        .contains("column B", "so the column is text");
    assertThat(table("a,b~1,2", "b int", NO_OPTIONS).notes())
        .containsExactly("f.csv: left out A, which the table does not have.");
    assertThat(table("x~y", "b string", NO_OPTIONS).notes())
        .singleElement()
        .asString()
        .contains("first line as data");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          a,b~x,12%~y,5%          | line 2, column B: '12%' is read as 0.12
          a,b~x,1~y,(5)           | line 3, column B: '(5)' is read as -5
          a,b~x,$1~y,€5           | line 3, column B: '€5' has another unit
          a,b~x,1.23457E+15       | line 2, column B: '1.23457E+15' may have lost digits
          Sales,March~a,b~x,1~y,2 | If this line is the header, pass --skip-lines.
          """)
  void aReadingThatMaySurpriseIsNoted(String text, String note) throws IOException {
    CsvTable table = table(text, "", NO_OPTIONS);
    rows(table);
    assertThat(table.notes()).singleElement().asString().contains(note);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Shops,,~,,~", "Shops,,~", "Shops~~", "# Exported today~"})
  void aTitleAboveOnlyTextIsSkipped(String title) throws IOException {
    CsvTable table = table(title + "code,name,area~A1,Deli,West", "", NO_OPTIONS);
    assertThat(table.columns()).isEqualTo(columns("code string/name string/area string"));
    assertThat(rows(table)).isEqualTo("[A1, Deli, West]");
  }

  @Test
  void aTitleThatLooksLikeTheTableIsSkippedOnRequest() throws IOException {
    assertThat(rows(table("Sales,March~a,b~x,1", "", options("skipLines", "1"))))
        .isEqualTo("[x, 1]");
    assertThat(rows(table("Sales~~x,1", "a string/b int", options("skipLines", "2"))))
        .isEqualTo("[x, 1]");
  }

  @Test
  void yearsOfTwoDigitsStartAtTheEarliestYear() throws IOException {
    assertThat(
            rows(table("d~3/25/50~4/1/49~25-Mar-24~1/2/1900", "", options("earliestYear", "1950"))))
        .isEqualTo("[1950-03-25] [2049-04-01] [2024-03-25] [1900-01-02]");
    assertThatThrownBy(() -> table("d~3/4/24", "", options("earliestYear", "1950")))
        .hasMessageContaining("--date-order");
  }

  @ParameterizedTest
  @CsvSource({
    "504b0304, is a workbook or a zip archive",
    "d0cf11e0a1b11ae1, is a workbook or a zip archive",
    "28b52ffd, but not with gzip",
    "425a6839314159265359, but not with gzip",
    "5041523115, cannot be read as Parquet"
  })
  void aFileOfAnotherKindIsCalledWhatItIs(String start, String cause) {
    assertThatThrownBy(() -> table("f.csv", HexFormat.of().parseHex(start + "0000"), null))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void textIsTextWhateverItsNameOrFirstWord() throws IOException {
    assertThat(rows(table("f.csv.gz", "PAR1\tPAR2\n1\t2".getBytes(UTF_8), null)))
        .isEqualTo("[1, 2]");
  }

  @Test
  void anUploadIsToldOfFieldsAndNotOfFlags() {
    FileOptions form = FileOptions.parse(new ImportOptions(Map.of(), ImportOptions.Wording.FIELDS));
    assertThatThrownBy(() -> table("a,b~1,03/04/2024", "", form))
        .hasMessageEndingWith("To say which, set Date order.");
    assertThat(Remedy.values())
        .noneMatch(remedy -> remedy.in(form.wording()).contains("--"))
        .noneMatch(remedy -> remedy.in(ImportOptions.Wording.PARAMETERS).contains("--"));
  }

  @Test
  void otherEncodingsAreReadOnlyWhenNamed() throws IOException {
    byte[] latin = ("a,b\n" + "1,x\n".repeat(5000) + "2,é\n").getBytes(ISO_8859_1);
    assertThatThrownBy(() -> table("f.csv", latin, null))
        .hasMessageContainingAll("line 5002", "--encoding");
    assertThat(rows(table("f.csv", latin, "windows-1252"))).endsWith("[2, é]");

    // As Excel saves "Unicode Text".
    byte[] wide = "\uFEFFa\tb\r\n2\t李\r\n".getBytes(UTF_16LE);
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
    for (String name : List.of("f.CSV.GZ", "f.csv")) {
      assertThat(table(name, packed.toByteArray(), null).copyTo(row -> {})).isEqualTo(50_000);
    }
    byte[] cut = Arrays.copyOf(packed.toByteArray(), packed.size() - 20);
    assertThatThrownBy(() -> table("f.csv.gz", cut, null)).hasMessageContaining("cut short");
  }

  @Test
  void aSheetOfEmptyRowsIsPassedByButMillionsMoreAreRefused() throws IOException {
    String above = "a,b~" + "1,x~".repeat(200);
    assertThat(
            table(above + "~".repeat(1_048_576) + "2,y", "a int/b string", NO_OPTIONS)
                .copyTo(row -> {}))
        .isEqualTo(201);
    assertThatThrownBy(() -> table("~".repeat(2_100_000) + above, "", NO_OPTIONS))
        .hasMessageContainingAll("f.csv, line 2000001", "empty rows", "limit of 2000000");
  }

  @Test
  void emptyAndOversizedFilesAreRefused() {
    assertThatThrownBy(() -> table("~~", "a int", NO_OPTIONS)).hasMessageContaining("is empty");
    assertThatThrownBy(() -> table("a,b~1,\"" + "x".repeat(4_100_000), "", NO_OPTIONS))
        .hasMessageContainingAll("line 2", "limit of 4000000 characters");
    assertThatThrownBy(() -> table("a,".repeat(2001), "", NO_OPTIONS))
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
            "$",
            "%",
            "(",
            ")",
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
        CsvTable table = table(text, run % 2 == 0 ? "" : "a double/b date", NO_OPTIONS);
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
    "sales.parquet, DEFAULT.SALES",
    "shop.sales.snappy.parquet, SHOP.SALES",
    "sales.dat.gzip, DEFAULT.SALES",
    "sales.2024.csv, DEFAULT.SALES_2024",
    "Ventes d’été (2).tsv, DEFAULT.VENTES_D_ETE_2"
  })
  void aTableIsNamedAfterItsFile(String file, String table) {
    assertThat(new SourceFile(dir, file, NO_OPTIONS, () -> false).tableName()).hasToString(table);
  }

  @Test
  void aNameInAnotherScriptAsksForATable() {
    assertThatThrownBy(
            () -> new SourceFile(dir, "销售 2024.csv", NO_OPTIONS, () -> false).tableName())
        .hasMessageContaining("--table");
  }

  @ParameterizedTest
  @CsvSource({
    "encoding, ?, encoding",
    "delimiter, ab, delimiter",
    "dateOrder, x, date order",
    "earliestYear, 50, earliest year",
    "decimalMark, ;, decimal mark",
    "skipLines, -1, lines to skip"
  })
  void aBadOptionIsNamed(String option, String value, String subject) {
    assertThatThrownBy(() -> options(option, value))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(subject + " must be", "'" + value + "'");
  }

  private static FileOptions options(@Nullable String... namesAndValues) {
    Map<String, @Nullable String> given = new HashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      given.put(namesAndValues[i], namesAndValues[i + 1]);
    }
    return FileOptions.parse(new ImportOptions(given, ImportOptions.Wording.FLAGS));
  }

  private CsvTable table(String text, String definition, FileOptions options) throws IOException {
    Path path = Files.writeString(dir.resolve("upload"), text.replace('~', '\n'));
    return new CsvTable(new SourceFile(path, "f.csv", options, () -> false), columns(definition));
  }

  private FileTable table(String name, byte[] bytes, @Nullable String encoding) throws IOException {
    Path path = Files.write(dir.resolve("upload"), bytes);
    return FileFormat.open(
        new SourceFile(path, name, options("encoding", encoding), () -> false), List.of());
  }

  static List<Column> columns(String definition) {
    return Stream.of(definition.split("/"))
        .filter(column -> !column.isEmpty())
        .map(column -> column.split(" "))
        .map(parts -> new Column(parts[0], DataType.parse(parts[1])))
        .toList();
  }

  static String rows(FileTable table) throws IOException {
    StringJoiner rows = new StringJoiner(" ");
    table.copyTo(row -> rows.add(row.toString()));
    return rows.toString();
  }
}
