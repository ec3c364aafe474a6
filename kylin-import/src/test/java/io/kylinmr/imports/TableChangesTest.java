package io.kylinmr.imports;

import static io.kylinmr.imports.CsvDialectsTest.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.SharedHive;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.imports.ImportFile;
import io.kylinmr.spi.imports.Importer;
import io.kylinmr.spi.imports.Importer.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Imports that leave some of a table's rows. In their files ~ is a line break. */
class TableChangesTest {
  private static final String DAY_2 = "start=2024-01-02&end=2024-01-03";

  /** How many more renames and deletions there are before the process counts as killed. */
  private static final AtomicInteger LIFE = new AtomicInteger();

  /** Hadoop makes it by its name. */
  public static final class Mortal extends RawLocalFileSystem {
    @Override
    public boolean rename(org.apache.hadoop.fs.Path from, org.apache.hadoop.fs.Path to)
        throws IOException {
      checkAlive(LIFE.getAndDecrement());
      // As from another disk: file by file, and the list of changes may come first.
      org.apache.hadoop.fs.Path list = new org.apache.hadoop.fs.Path(from, "_change.json");
      if (from.getParent().getName().endsWith("-import") && mkdirs(to)) {
        super.rename(list, new org.apache.hadoop.fs.Path(to, list.getName()));
        checkAlive(LIFE.getAndDecrement());
        for (FileStatus file : listStatus(from)) {
          super.rename(file.getPath(), new org.apache.hadoop.fs.Path(to, file.getPath().getName()));
        }
        return super.delete(from, true);
      }
      return super.rename(from, to);
    }

    @Override
    public boolean delete(org.apache.hadoop.fs.Path path, boolean recursive) throws IOException {
      checkAlive(LIFE.getAndDecrement());
      return super.delete(path, recursive);
    }
  }

  private final Hive hive = SharedHive.get();

  @TempDir Path dir;

  @Test
  void aFileThatATableHasIsRefusedUnlessForced() throws Exception {
    String first = "d,n~2024-01-01,1~2024-01-02,2";
    assertThatThrownBy(() -> load("twice", Mode.CREATE, "", first, first))
        .hasMessageContaining("--force");
    load("twice", Mode.CREATE, "", first);
    for (String again : List.of(first, "n;d~1;2024/1/1~2;2024/1/2~")) {
      assertThatThrownBy(() -> load("twice", Mode.APPEND, "", "d,n~2024-01-05,5", again))
          .isInstanceOf(ConflictException.class)
          .hasMessageContaining("--force");
    }
    load("twice", Mode.REPLACE_RANGE, DAY_2, "d,n~2024-01-02,20");
    for (String again : List.of(first, first.replace(',', ';'))) {
      assertThatThrownBy(() -> load("twice", Mode.APPEND, "", again))
          .hasMessageContaining("--force");
    }
    load("twice", Mode.APPEND, "", "d,n", "d,n");
    load("twice", Mode.APPEND, "force=true", first);
    assertThat(numbers("twice")).isEqualTo("[1, 1, 2, 20]");

    load("twice", Mode.REPLACE, "", "d,n~2024-01-05,5");
    load("twice", Mode.APPEND, "", first);
    assertThat(numbers("twice")).isEqualTo("[1, 2, 5]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2024-01-01              | 2024-01-02          | 2024-01-03          | \\N  |
          2024-01-01 23:59:59.999 | 2024-01-02 00:00:00 | 2024-01-03 00:00:00 | \\N  |
          20240101                | 20240102            | 20240103            | 0    | &dateColumn=d
          01/01/2024              | 02/01/2024          | 01/02/2024          | soon | &dateColumn=d&dateOrder=dmy
          """)
  void aRangeLosesItsRowsAndNoOthers(
      String before, String in, String after, String undated, String more) throws Exception {
    String options = DAY_2 + (more == null ? "" : more);
    load(
        "days",
        Mode.REPLACE,
        "",
        "d,n~%s,1~%s,2~%s,3~%s,4".formatted(before, in, after, undated),
        "d,n~%s,5".formatted(in),
        "d,n~%s,6".formatted(before));
    for (String outside : List.of(after, undated)) {
      assertThatThrownBy(
              () ->
                  load("days", Mode.REPLACE_RANGE, options, "d,n~%s,7~%s,8".formatted(in, outside)))
          .hasMessageContaining("not in the range [2024-01-02, 2024-01-03)");
    }
    assertThat(load("days", Mode.REPLACE_RANGE, options, "d,n~%s,9".formatted(in)).notes())
        .singleElement()
        .asString()
        .endsWith("of which it had 2.");
    assertThat(numbers("days")).isEqualTo("[1, 3, 4, 6, 9]");
  }

  @ParameterizedTest
  @EnumSource(names = {"APPEND", "REPLACE_RANGE"})
  void rowsForATableThatIsNotThereSayThatTheyMadeIt(Mode mode) throws Exception {
    String table = "stray_" + mode;
    assertThat(load(table, mode, mode == Mode.APPEND ? "" : DAY_2, "d,n~2024-01-02,1").notes())
        .singleElement()
        .asString()
        .contains("There was no table " + name(table), "--table");
    assertThat(load(table, Mode.APPEND, "", "d,n~2024-01-03,2").notes()).isEmpty();
    assertThatThrownBy(() -> load(table, Mode.REPLACE_RANGE, DAY_2, "d,n~,3"))
        .hasMessageEndingWith("append them from a file of their own.");
    assertThat(numbers(table)).isEqualTo("[1, 2]");
  }

  @Test
  void theRowsBesideARangeKeepEveryValue() throws Exception {
    List<String> times =
        List.of(
            "0001-01-01 00:00:00",
            "1582-10-10 12:00:00",
            "1969-12-31 23:59:58.5",
            "2024-03-10 02:30:00.123456789",
            "\\N");
    StringBuilder text = new StringBuilder("d,at,old,t,x,n");
    for (int n = 0; n < 3000; n++) {
      String at = times.get(n % times.size());
      text.append(
          "~2024-01-0%d,%s,%s,%s,%d.25,%d"
              .formatted(
                  1 + n / 7 % 3,
                  at,
                  at.replaceFirst(" .*", ""),
                  n % 4 == 0 ? "\\N" : "é".repeat(n % 3),
                  -n,
                  n));
    }
    load("beside", Mode.CREATE, "", text.toString());
    List<List<String>> expected = new ArrayList<>(hive.run("SELECT * FROM changes.beside").rows());
    expected.removeIf(row -> row.get(0).equals("2024-01-02"));

    assertThatThrownBy(() -> load("beside", Mode.REPLACE_RANGE, DAY_2, "d,at,old,t,x,n"))
        .hasMessageContainingAll("3 date or timestamp columns", "--date-column");
    load("beside", Mode.REPLACE_RANGE, DAY_2 + "&dateColumn=d", "d,at,old,t,x,n");

    assertThat(hive.run("SELECT * FROM changes.beside").rows()).isEqualTo(expected);
  }

  @ParameterizedTest
  @EnumSource(names = {"CREATE", "APPEND", "REPLACE"})
  void aRangeIsNeverIgnored(Mode mode) {
    assertThatThrownBy(() -> load("never", mode, DAY_2, "d~2024-01-02"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("No other import takes a range");
  }

  @ParameterizedTest
  @EnumSource(names = {"APPEND", "REPLACE_RANGE"})
  void aKillAtAnyStepLeavesAllOfAnImportOrNone(Mode mode) throws Exception {
    String table = "killed_" + mode;
    load(table, Mode.CREATE, "", "d,n~2024-01-01,1~2024-01-02,2");
    List<Integer> rows = new ArrayList<>(List.of(1, 2));
    int life = 0;
    int undone = 0;
    do {
      int first = 10 + 2 * life;
      LIFE.set(life++);
      try {
        load(
            mortalHive(),
            table,
            mode,
            mode == Mode.APPEND ? "" : DAY_2,
            "d,n~2024-01-02," + first,
            "d,n~2024-01-02," + (first + 1));
      } catch (IllegalStateException e) {
        assertThat(e).hasMessage("Killed");
      }
      Optional<String> meanwhile =
          hive.describe(name(table)).isPresent() ? Optional.of(numbers(table)) : Optional.empty();
      new HiveImporter(hive, dir.resolve("unfinished")).recover();
      String found = numbers(table);
      if (found.equals(rows.toString())) {
        undone++;
      } else {
        rows.removeIf(n -> mode == Mode.REPLACE_RANGE && n > 1);
        rows.addAll(List.of(first, first + 1));
        assertThat(found).as("with %d steps", life).isEqualTo(rows.toString());
      }
      // Until the next start, nobody can read old and new rows of the range together.
      if (mode == Mode.REPLACE_RANGE) {
        assertThat(meanwhile.orElse(found)).isEqualTo(found);
      }
    } while (LIFE.get() < 0);
    assertThat(undone).isBetween(1, life - 4);
    FileUtils.deleteDirectory(SharedHive.HOME.resolve("scratch/jobs-import").toFile());
    assertThat(hive.tables("changes")).noneMatch(other -> other.name().contains("_REPLACED_"));
  }

  private static void checkAlive(int life) {
    if (life <= 0) {
      throw new IllegalStateException("Killed");
    }
  }

  private Hive mortalHive() {
    return Reflection.newProxy(
        Hive.class,
        (proxy, method, arguments) -> {
          checkAlive(LIFE.get() + 1);
          Object result = method.invoke(hive, arguments);
          if (result instanceof Configuration conf) {
            conf.setClass("fs.file.impl", Mortal.class, FileSystem.class);
            conf.setBoolean("fs.file.impl.disable.cache", true);
          }
          return result;
        });
  }

  private Importer.Result load(String table, Mode mode, String options, String... texts)
      throws Exception {
    return load(hive, table, mode, options, texts);
  }

  private Importer.Result load(
      Hive reached, String table, Mode mode, String options, String... texts) throws Exception {
    List<ImportFile> files = new ArrayList<>();
    for (String text : texts) {
      Path path = Files.writeString(Files.createTempFile(dir, "f", null), text.replace('~', '\n'));
      files.add(new ImportFile(path, "f.csv", given(options)));
    }
    return new HiveImporter(reached, dir.resolve("unfinished"))
        .load(files, name(table), Optional.empty(), mode)
        .get(0);
  }

  private String numbers(String table) throws Exception {
    Stream<List<String>> rows = hive.run("SELECT n FROM changes." + table).rows().stream();
    return rows.map(row -> Integer.valueOf(row.get(0))).sorted().toList().toString();
  }

  private static TableName name(String table) {
    return new TableName("changes", table);
  }
}
