package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.SOURCE;
import static io.kylinmr.source.hive.Fixtures.described;
import static io.kylinmr.source.hive.Fixtures.flat;
import static io.kylinmr.source.hive.Fixtures.folder;
import static io.kylinmr.source.hive.Fixtures.join;
import static io.kylinmr.source.hive.Fixtures.lookupRows;
import static io.kylinmr.source.hive.Fixtures.model;
import static io.kylinmr.source.hive.Fixtures.ref;
import static io.kylinmr.source.hive.Fixtures.refs;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.rows;
import static io.kylinmr.source.hive.Fixtures.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.hive.files.FileCheck;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.source.hive.sample.RowSampler;
import io.kylinmr.source.hive.stamp.HiveStamps;
import io.kylinmr.spi.source.FlatTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files in subfolders are read once on every path, and those in hidden folders never. */
class SubfoldersTest {
  private static final List<String> SEEN =
      List.of("000000_0", "HIVE_UNION_SUBDIR_1/000000_0", "HIVE_UNION_SUBDIR_2/deeper/000000_0");
  private static final List<String> HIDDEN =
      List.of(
          ".hive-staging_1/-ext-10000/000000_0",
          "_temporary/0/000000_0",
          "HIVE_UNION_SUBDIR_1/_tmp.000001_0",
          "HIVE_UNION_SUBDIR_2/.trash/000000_0");

  @BeforeAll
  static void createDatabase() throws Exception {
    HIVE.run("CREATE DATABASE sub");
  }

  private static Path folderOf(String table) throws Exception {
    return folder(TableName.parse(table));
  }

  private static void put(byte[] rows, Path folder, List<String> names) throws Exception {
    for (String name : names) {
      MoreFiles.createParentDirectories(folder.resolve(name));
      Files.write(folder.resolve(name), rows);
    }
  }

  private static List<String> values(String sql) throws Exception {
    return FileCheck.select(HIVE, sql, 99).rows().stream().map(row -> row.get(0)).toList();
  }

  /** The lookup has its only file in a subfolder, and so has the second partition of the facts. */
  @ParameterizedTest
  @ValueSource(strings = {"textfile", "orc", "parquet"})
  void everyPathReadsThem(String format) throws Exception {
    String lookupName = "sub.lookup_" + format;
    String factName = "sub.fact_" + format;
    HIVE.runScript(
        """
        CREATE TABLE %2$s (id int) STORED AS %1$s;
        INSERT INTO %2$s VALUES (7);
        CREATE TABLE %3$s (id int) PARTITIONED BY (p string) STORED AS %1$s;
        ALTER TABLE %3$s ADD PARTITION (p='a') PARTITION (p='b') PARTITION (p='c');
        CREATE VIEW %3$s_view AS SELECT * FROM %3$s
        """
            .formatted(format, lookupName, factName),
        0);
    Path written = folderOf(lookupName).resolve("000000_0");
    byte[] seven = Files.readAllBytes(written);
    Files.delete(written);
    put(seven, folderOf(lookupName), SEEN.subList(2, 3));
    put(seven, folderOf(lookupName), HIDDEN);
    put(seven, folderOf(factName).resolve("p=a"), SEEN);
    put(seven, folderOf(factName).resolve("p=b"), SEEN.subList(1, 2));
    for (String partition : List.of("p=a", "p=b", "p=c")) {
      put(seven, folderOf(factName).resolve(partition), HIDDEN);
    }
    Table fact = described(factName);
    Table lookup = described(lookupName);
    Join join = join(Join.Type.INNER, Join.Kind.LOOKUP, "L", lookup, ref("F", fact, "ID"));
    FlatTable table = flat(model(fact, "", join), refs("F", fact));
    List<List<Object>> expected = List.of(row(7L, "a"), row(7L, "a"), row(7L, "a"), row(7L, "b"));

    assertThat(SOURCE.createFlatTable(table, new Fixtures.Report()).factRows()).isEqualTo(4);
    assertThat(rows(table)).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(DirectRows.read(table, 99)).isPresent();
    assertThat(RowSampler.sample(HIVE, table, 99, Fixtures::plainSql).rows())
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(lookupRows(with(table, HiveSettings.INPUT.key(), "hcatalog"), lookup))
        .containsExactly(row(7L));
    assertThat(values("SELECT p FROM " + factName)).containsExactly("a", "a", "a", "b");
    assertThat(values("SELECT SUM(id) FROM " + factName + "_view")).containsExactly("28");
    assertThat(HIVE.runScript("SELECT * FROM " + lookupName, 9).get(0).rows())
        .containsExactly(List.of("7"));
  }

  @Test
  void aPartitionInsideAnothersFolderIsRefusedNotReadTwice() throws Exception {
    HIVE.run("CREATE EXTERNAL TABLE sub.nested (id int) PARTITIONED BY (p string)");
    Path root = folderOf("sub.nested");
    HIVE.run("ALTER TABLE sub.nested ADD PARTITION (p='old') LOCATION '%s'".formatted(root));
    HIVE.run("ALTER TABLE sub.nested ADD PARTITION (p='new')");
    put("1\n".getBytes(UTF_8), root, List.of("rows", "p=new/rows"));
    Table nested = described("sub.nested");
    FlatTable table = flat(model(nested, ""), refs("F", nested));

    String reason = "p=new of SUB.NESTED lies in the folder of its partition p=old";
    assertThatThrownBy(() -> DirectRows.read(table, 99)).hasMessageContaining(reason);
    assertThatThrownBy(() -> SOURCE.createFlatTable(table, new Fixtures.Report()))
        .hasMessageContaining(reason);
    assertThatThrownBy(() -> values("SELECT id FROM sub.nested"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(reason);
    assertThat(values("SELECT id FROM sub.nested WHERE p = 'new'")).containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"rows", "HIVE_UNION_SUBDIR_1/rows"})
  void theFirstReleasesStampIsStaleWhereItsBuildMissedAFile(String file) throws Exception {
    String name = "SUB.STAMPED_" + file.length();
    HIVE.run("CREATE TABLE %s (id int)".formatted(name));
    put("1\n".getBytes(UTF_8), folderOf(name), List.of(file));
    Model model = model(described(name), "");
    long time = Files.getLastModifiedTime(folderOf(name).resolve(file)).toMillis();
    String listed = String.join("\0", name, "", file, "2", Long.toString(time));
    String hash = Long.toHexString(Hashing.murmur3_128().hashString(listed, UTF_8).asLong());
    SourceStamp now = SOURCE.stamp(flat(model, List.of()), new Fixtures.Report());
    SourceStamp then =
        new SourceStamp(now.extent(), Map.of("F", new SourceStamp.OfTable(hash, null, Map.of())));

    var changes = new HiveStamps(HIVE).changes(model, "F", List.of(then, now));
    assertThat(changes.get(now)).isEmpty();
    assertThat(changes.get(then)).hasSize(file.contains("/") ? 1 : 0);
  }
}
