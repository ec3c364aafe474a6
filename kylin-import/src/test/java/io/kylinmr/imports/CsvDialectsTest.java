package io.kylinmr.imports;

import static io.kylinmr.imports.CsvTableTest.columns;
import static io.kylinmr.imports.CsvTableTest.rows;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.spi.imports.ImportOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Quotes, NULLs and stated types. In these tables ~ is a line break, and ^ a tab. */
class CsvDialectsTest {
  static final FileOptions NO_OPTIONS = FileOptions.parse(ImportOptions.DEFAULTS);

  @TempDir Path dir;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          v~999.9~1e3~5                  |                  | v decimal(18,1) | [999.9] [1000.0] [5.0]
          v~999~1e3                      |                  | v bigint        | [999] [1000]
          v~0.5~12E3~+7~1 234            |                  | v decimal(18,1) | [0.5] [12000.0] [7.0] [1234.0]
          v~+5~-3                        |                  | v bigint        | [5] [-3]
          v~1234~12E3                    |                  | v string        | [1234] [12E3]
          v~1E3~2E4                      |                  | v string        | [1E3] [2E4]
          v~250.1~001.0                  |                  | v string        | [250.1] [001.0]
          n,c~NA,"NA"~2,NA~"NA",\\N      | null=NA          | n bigint/c string | [null, NA] [2, null] [null, \\N]
          n,c~1,""~2,~,                  | null=empty       | n bigint/c string | [1, ] [2, null] [null, null]
          n,c~"\\N","\\N"~2,\\N          |                  | n bigint/c string | [null, \\N] [2, null]
          n,c~1,"say \\"hi\\""           | escape=\\        | n bigint/c string | [1, say "hi"]
          n,c~1,C:\\new\\~2,"a,\\\\"     | escape=\\        | n bigint/c string | [1, C:\\new\\] [2, a,\\]
          n,c~1,5"\\\\~2,"a""b\\n"       | escape=\\        | n bigint/c string | [1, 5"\\\\] [2, a"b\\n]
          n,c~1,'a,''b'                  | quote='          | n bigint/c string | [1, a,'b]
          n^c~1^"Big pipe~2^x~3^pipe 5"  | quote=none       | n bigint/c string | [1, "Big pipe] [2, x] [3, pipe 5"]
          n^c~1^"a~2^b"                  | quote="          | n bigint/c string | [1, a~2^b]
          n,c~1,"Main St~Bern, CH"       |                  | n bigint/c string | [1, Main St~Bern, CH]
          n^c~1^"two~lines"              |                  | n bigint/c string | [1, two~lines]
          version~1.10~1.1               | type=version=string | version string | [1.10] [1.1]
          day~45293~2024-01-03           | type=Day=date    | day date        | [2024-01-02] [2024-01-03]
          at~45292.5~45292.54167         | type=at=timestamp | at timestamp   | [2024-01-01T12:00] [2024-01-01T13:00]
          Unit price,z~007,n/a~8,5       | type=unit price=decimal(9, 2),z=string | unit_price decimal(9,2)/z string | [7.00, n/a] [8.00, 5]
          """)
  void aFileIsReadAsItsWriterMeantIt(
      String text, @Nullable String options, String columns, String rows) throws IOException {
    CsvTable table = table(text, "", options);
    assertThat(table.columns()).isEqualTo(columns(columns));
    assertThat(rows(table)).isEqualTo(unfolded(rows));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          n^c~1^"Big pipe~2^x~3^pipe 5"   |                |               | line 2: a quote opens here and closes 2 lines on
          n,c,v~1,"Big,2~3,5",4           |                |               | --quote none
          c^n~"Big^1~pipe 5"^2            | c string/n int |               | --quote none
          c~"Big~pipe 5"                  |                |               | --quote none
          n,c~1,"say \\"hi\\""            |                |               | --escape '\\'
          n,c~1,x~NA,y                    |                |               | --null 'NA'
          n,c~1,x~NA,y                    | n int/c string |               | --null 'NA'
          n~1.5~-inf                      |                |               | --type N=double
          App version~1.10~1.1            |                |               | --type APP_VERSION=string
          day~45293                       | day date       |               | --type DAY=date
          day~45293.5                     |                | type=day=date | does not fit
          n~1                             |                | type=m=int    | a type is given for M, but the columns are N
          n~1                             | n int          | type=n=string | the table has it as integer
          n~1                             |                | type=n        | must be COLUMN=TYPE
          n~1                             |                | type=n=money  | 'money' is not a type
          n~1                             |                | escape=ab     | escape must be one character
          n~1                             |                | start=2024-01-01 | needs both
          n~1                             |                | start=01/02/2024&end=2024-03-01 | start must be a date
          n~1                             |                | start=2024-01-01&end=2024-01-01 | must end after it starts
          """)
  void aDoubtIsRefusedWithTheWayOut(
      String text, @Nullable String definition, @Nullable String options, String message) {
    assertThatThrownBy(() -> rows(table(text, Objects.toString(definition, ""), options)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          v~1234~12E3       | may be a code, so the column is text. If it is a number, pass --type V=bigint.
          v~1.5~002.5       | --type V=decimal(18,1)
          v~1.10~1.1        | --type V=string
          Order date~45293  | --type ORDER_DATE=date
          a,b~1,2~,~3,4     | skipped 1 of its rows
          """)
  void aReadingThatCouldBeWrongNamesTheOther(String text, String note) throws IOException {
    CsvTable table = table(text, "", null);
    rows(table);
    assertThat(table.notes()).singleElement().asString().contains(note);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          NULLSTR '\\N'                 | quote="
          NULLSTR 'NA', ESCAPE '\\'     | null=NA&escape=\\
          NULLSTR '', DELIMITER ';'     | null=empty&quote="&delimiter=;
          NULLSTR 'NA', FORCE_QUOTE *   | null=NA&quote="
          """)
  void whatDuckDbWritesComesBack(String dialect, String options) throws Exception {
    List<String> pieces = List.of("\"", "\\", "\\N", "NA", ",", ";", "\n", "\r\n", "n", " ");
    Random random = new Random(1);
    List<List<@Nullable Object>> rows = new ArrayList<>();
    Path path = dir.resolve("written.csv");
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = duck.createStatement()) {
      sql.execute("CREATE TABLE t (n BIGINT, c VARCHAR)");
      try (PreparedStatement insert = duck.prepareStatement("INSERT INTO t VALUES (?, ?)")) {
        for (long n = 0; n < 300; n++) {
          String text =
              random
                  .ints(random.nextInt(4), 0, pieces.size())
                  .mapToObj(pieces::get)
                  .collect(joining());
          rows.add(Arrays.asList(n, n % 7 == 0 ? null : text));
          insert.setLong(1, n);
          insert.setString(2, n % 7 == 0 ? null : text);
          insert.execute();
        }
      }
      sql.execute("COPY t TO '%s' (%s)".formatted(path, dialect));
    }
    List<List<@Nullable Object>> read = new ArrayList<>();
    new CsvTable(new SourceFile(path, "f.csv", options(options), () -> false), List.of())
        .copyTo(row -> read.add(new ArrayList<>(row)));
    assertThat(read).isEqualTo(rows);
  }

  @Test
  void aLoneEmptyFieldIsToldFromAnEmptyLineThroughoutALongFile() throws IOException {
    assertThat(table("c~" + "word~\"\"~~".repeat(30_000), "", null).copyTo(row -> {}))
        .isEqualTo(60_000);
  }

  /** {@code query} is as in an upload's address. */
  static ImportOptions given(@Nullable String query) {
    Map<String, String> given =
        Splitter.on('&')
            .omitEmptyStrings()
            .withKeyValueSeparator(Splitter.on('=').limit(2))
            .split(Objects.toString(query, ""));
    return new ImportOptions(given, ImportOptions.Wording.FLAGS);
  }

  static FileOptions options(@Nullable String query) {
    return FileOptions.parse(given(query));
  }

  private CsvTable table(String text, String definition, @Nullable String options)
      throws IOException {
    Path path = Files.writeString(dir.resolve("upload"), unfolded(text));
    return new CsvTable(
        new SourceFile(path, "f.csv", options(options), () -> false), columns(definition));
  }

  private static String unfolded(String text) {
    return text.replace('~', '\n').replace('^', '\t');
  }
}
