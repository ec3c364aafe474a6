package io.kylinmr.server.build;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Bytes;
import io.kylinmr.cube.block.CuboidReader;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.query.QueryEngine;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.spi.storage.SegmentTable;
import io.kylinmr.storage.hbase.HBaseStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Whatever happens to a segment's storage, a query gives the right answer or names the segment. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(300)
class DamagedSegmentTest {
  private static final String SQL =
      "select d, who, name, sum(v), count(*) from visits left join shops on shop = id"
          + " where d >= date '2024-01-01' and d < date '2024-01-03' group by d, who, name order by 4";
  private static final String ANSWER =
      "[[2024-01-01, ann, open, 1, 1], [2024-01-01, bob, closed, 2, 1], [2024-01-02, cy, open, 4, 1]]";

  private Path folder;
  private Installation site;
  private Segment merged;

  /** A merged segment has every kind of file. */
  @BeforeAll
  void build(@TempDir Path temporary) throws Exception {
    folder = temporary;
    site = new Installation(folder);
    site.hive(
        """
        create table visits(d date, shop int, who string, v int) row format delimited fields terminated by ',';
        create table shops(id int, name string) row format delimited fields terminated by ',';
        """);
    rows("visits", "2024-01-01,1,ann,1", "2024-01-01,2,bob,2", "2024-01-02,1,cy,4");
    rows("shops", "1,open", "2,closed");
    site.define(
        "visits",
        ", 'partition_desc': {'partition_date_column': 'D'}, 'lookups': [{'table': 'DEFAULT.SHOPS',"
            + " 'join': {'type': 'left', 'primary_key': ['ID'], 'foreign_key': ['SHOP']}}]",
        "'dimensions': ['D', 'WHO', {'table': 'SHOPS', 'derived': ['NAME']}], 'measures': ['SUM(V)']",
        "visits",
        "shops");
    site.build(range("2024-01-01", "2024-01-02"));
    rows("shops", "1,open");
    site.build(range("2024-01-02", "2024-01-03"));
    site.kylin().jobs().await(site.kylin().merges().submit(range(null, null)).id());
    merged = Iterables.getOnlyElement(site.segments("visits"));
    assertThat(answer()).isEqualTo(ANSWER);
  }

  @AfterAll
  void close() throws IOException {
    site.close();
  }

  @Test
  void aMissingShortOrChangedFileIsNamed() throws Exception {
    List<String> needed = new ArrayList<>();
    Random random = new Random(5);
    for (Path file : filesIn(folder.resolve("cubes/segments").resolve(merged.id()))) {
      String name = file.getFileName().toString();
      byte[] whole = Files.readAllBytes(file);
      Files.delete(file);
      if (isRefused(name)) {
        needed.add(name);
      }
      Files.write(file, Arrays.copyOf(whole, whole.length / 2));
      assertThat(isRefused(name)).as(name).isEqualTo(needed.contains(name));
      for (int round = 0; round < 2; round++) {
        byte[] changed = whole.clone();
        changed[random.nextInt(whole.length)] ^= 1;
        Files.write(file, changed);
        isRefused(name);
      }
      Files.write(file, whole);
    }
    assertThat(needed)
        .contains("columns.json", "definition.json", "plan.json", "statistics.json", "totals.json")
        .contains("snapshot-DEFAULT.SHOPS.bin", "former-snapshot-DEFAULT.SHOPS.bin")
        .anyMatch(name -> name.startsWith("dictionary-"));
  }

  @Test
  void aChangedNumberThatStillParsesIsNoticed() throws Exception {
    Path file = folder.resolve("cubes/segments").resolve(merged.id()).resolve("totals.json");
    String whole = Files.readString(file);
    Files.writeString(file, whole.replace("\"cells\":3", "\"cells\":0"));
    assertThat(isRefused("totals.json is damaged")).isTrue();
    Files.writeString(file, whole);
  }

  @Test
  void damagedTablesAreRefusedAndCanStillBeDropped() throws Exception {
    HBaseStorage storage = site.kylin().storage();
    List<MeasureGroup> groups =
        site.kylin().workspace().files(merged.id()).definition().measureGroups();
    Map<String, String> tables = new HashMap<>();
    for (String damage : List.of("dropped", "no summaries", "no keys", "short", "flipped")) {
      try (CuboidReader.Blocks blocks = baseCuboid()) {
        storage.copyIn(
            // With two regions it has a table, and files, of its own.
            new SegmentTable(damage, 2, groups, Settings.DEFAULTS),
            blocks,
            site.kylin().workspace().workFolder(damage));
      }
      tables.put(damage, storage.tableName(damage));
    }
    byte[] measures;
    try (CuboidReader.Blocks blocks = baseCuboid()) {
      measures = blocks.next().measureGroups().get(0);
    }
    assertThat(answerFrom(tables.get("dropped"))).isEqualTo(ANSWER);
    storage.dropTable("dropped");

    site.close();
    Files.delete(hfile(tables.get("no summaries"), "s"));
    Files.delete(hfile(tables.get("no keys"), "k"));
    Path cut = hfile(tables.get("short"), "k");
    Files.write(cut, Arrays.copyOf(Files.readAllBytes(cut), 100));
    Path flipped = hfile(tables.get("flipped"), groups.get(0).family());
    byte[] bytes = Files.readAllBytes(flipped);
    bytes[Bytes.indexOf(bytes, measures) + measures.length - 1] ^= 1;
    Files.write(flipped, bytes);
    site = new Installation(folder);

    for (Map.Entry<String, String> table : tables.entrySet()) {
      assertThatThrownBy(() -> answerFrom(table.getValue()), table.getKey())
          .isInstanceOf(IOException.class)
          .hasMessageContainingAll(merged.name(), merged.id(), table.getValue());
    }
    site.kylin().storage().dropTable("short");
    assertThat(answerFrom(merged.contents().table())).isEqualTo(ANSWER);
  }

  private CuboidReader.Blocks baseCuboid() throws IOException {
    SegmentFiles files = site.kylin().workspace().files(merged.id());
    CubeDefinition definition = files.definition();
    return site.kylin()
        .storage()
        .read(
            merged.contents().table(),
            files.plan().shard(definition.cuboids().base(), 0),
            definition.measureGroups());
  }

  private boolean isRefused(String file) throws Exception {
    try {
      assertThat(answer()).as(file).isEqualTo(ANSWER);
      return false;
    } catch (IOException e) {
      assertThat(e).hasMessageContainingAll(merged.name(), merged.id(), file);
      return true;
    }
  }

  private String answerFrom(String table) throws Exception {
    storeIn(table);
    try {
      return answer();
    } finally {
      storeIn(merged.contents().table());
    }
  }

  private void storeIn(String table) throws IOException {
    site.kylin()
        .cubes()
        .update(
            "visits",
            cube -> new Cube(cube.name(), true, List.of(merged.storedIn(table)), cube.history()));
  }

  /** From a new engine, which has nothing in its caches. */
  private String answer() throws Exception {
    Kylin kylin = site.kylin();
    try (QueryEngine engine =
        new QueryEngine(
            kylin.catalog(),
            kylin.cubes(),
            kylin.workspace()::files,
            kylin.storage(),
            (sql, maxRows) -> fail("Pushed down: " + sql),
            Settings.DEFAULTS)) {
      return engine.execute(QueryRequest.of("test", SQL)).rows().toString();
    }
  }

  private Path hfile(String table, String family) throws IOException {
    return Iterables.getOnlyElement(
        filesIn(folder.resolve("hbase/data/data/default").resolve(table)).stream()
            .filter(file -> file.getParent().endsWith(family))
            .toList());
  }

  private static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.filter(Files::isRegularFile).sorted().toList();
    }
  }

  private void rows(String table, String... lines) throws IOException {
    Files.write(folder.resolve("hive/warehouse").resolve(table).resolve("rows"), List.of(lines));
  }

  private static BuildRequest range(String start, String end) {
    return new BuildRequest("visits", start, end, false, Map.of(), "ann");
  }
}
