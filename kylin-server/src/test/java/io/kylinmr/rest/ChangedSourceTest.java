package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.service.query.TableOutline;
import io.kylinmr.service.security.Caller;
import io.kylinmr.spi.CleanupTarget;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** An operator's nights with late rows and a schema that moves, on real Hive and HBase. */
@Timeout(300)
class ChangedSourceTest {
  private static final String BY_NAME =
      "select name, sum(v) from sales join shops on shop = id group by name order by 1";

  private TestServer server;

  @BeforeEach
  void start(@TempDir Path data) throws IOException {
    server = new TestServer(data, Map.of());
  }

  @AfterEach
  void stop() throws IOException {
    server.close();
  }

  @Test
  void staleSegmentsAreRefreshedAndSchemaChangesNameTheirCubes() throws Exception {
    hive("create table sales(shop int, spare int, v int) partitioned by (d string)");
    addRows("2024-01-01", "1,0,1");
    addRows("2024-01-02", "1,0,2\n2,0,50");
    replaceShops("id int, phone string, name string", "1,555,old");
    load().ok();
    define("'SUM(V)'");
    hivesCommentsAreLoaded();
    finish(put("backfill", Map.of("start", "2024-01-01", "end", "2024-01-03", "every", "1d")));
    addRows("2024-01-03", "1,0,100");
    assertThat(stale()).containsExactly("[]", "[]");
    assertThat(put("refresh_stale", Map.of()).ok()).isEmpty();

    // Columns move, and an unused one goes, without the definitions being loaded again.
    addRows("2024-01-02", "1,0,4");
    assertThat(stale()).containsExactly("[]", "[\"DEFAULT.SALES has changed\"]");
    hive("alter table sales change spare renamed int cascade");
    hive("alter table shops replace columns (id int, other string, name string)");
    assertThat(notes())
        .contains("Column PHONE of DEFAULT.SHOPS is gone from Hive, which affects no cube.");
    TestServer.Answer refresh = put("refresh_stale", Map.of());
    assertThat(refresh.ok().findValuesAsText("operation")).containsExactly("refresh");
    assertThat(refresh.ok().at("/0/reason").asText()).isEqualTo("DEFAULT.SALES has changed");
    assertThat(put("refresh_stale", Map.of()).ok())
        .map(job -> job.path("uuid").asText())
        .containsExactly(refresh.ok().at("/0/uuid").asText());
    finish(refresh);
    assertThat(stale()).containsExactly("[]", "[]");
    assertThat(answer(BY_NAME)).isEqualTo("[[old, 7]]");

    replaceShops("name string, city string, id int", "new,Oslo,1");
    assertThat(load().ok().path("notes").valueStream().map(JsonNode::asText))
        .containsExactly(
            "Column SPARE of DEFAULT.SALES is removed, which affects no cube.",
            "Column RENAMED of DEFAULT.SALES is added as integer, which affects no cube.",
            "Column PHONE of DEFAULT.SHOPS is removed, which affects no cube.",
            "Column CITY of DEFAULT.SHOPS is added as %s, which affects no cube."
                .formatted(DataType.parse("string")));
    assertThat(answer(BY_NAME)).isEqualTo("[[old, 7]]");

    // A merge keeps the stamps, so it cannot pass old rows off as fresh.
    assertThat(stale()).containsExactly("[]", "[]");
    Path extra = write("shops", "late,Rome,2");
    String arrived = "[\"DEFAULT.SHOPS has changed, and the cells depend on SHOPS.ID\"]";
    assertThat(stale()).as("only the second day dropped a row").containsExactly("[]", arrived);
    assertThat(put("refresh_stale", Map.of("factsOnly", true)).ok()).isEmpty();
    JsonNode merge = put("build", Map.of("buildType", "MERGE")).ok();
    put("refresh_stale", Map.of()).refused(409, "[2024-01-02, 2024-01-03) is stale", "merge job");
    assertThat(server.kylin.jobs().await(merge.path("uuid").asText()).failure()).isNull();
    assertThat(stale()).containsExactly(arrived);
    assertThat(answer(BY_NAME)).isEqualTo("[[old, 7]]");
    Files.delete(extra);

    hive("alter table shops change name title string");
    String affected = "which affects the cubes 'by_name', 'twin'.";
    assertThat(notes()).contains("NAME of DEFAULT.SHOPS is gone from Hive, " + affected, "--load");
    load().refused(400, "NAME of DEFAULT.SHOPS is removed, " + affected, "Nothing was saved");
    hive("alter table shops change title name string");
    String table = aNewSnapshotNeedsNoRebuild();
    aSegmentOutlivesItsPartitions();
    assertThat(tablesAfterCleanup()).hasSize(1).doesNotContain(table);

    hive("alter table sales change v v bigint");
    assertThat(load().ok().at("/notes/0").asText())
        .isEqualTo(
            "Column V of DEFAULT.SALES changes from integer to bigint, which affects the cube 'by_name'.");
    hive("alter table shops rename to away");
    assertThat(stale()).containsExactly("null");
    assertThat(notes()).contains("Hive has no table DEFAULT.SHOPS");
    put("refresh_stale", Map.of()).refused(409, "Hive has no table DEFAULT.SHOPS");

    hive("alter table away rename to shops");
    String id = server.kylin.cubes().get("by_name").readySegments().get(0).id();
    Files.delete(server.kylin.folder().resolve("cubes/segments/" + id + "/sources.json"));
    assertThat(stale()).containsExactly("null");

    ((Closeable) server.kylin.hive()).close();
    assertThat(notes()).contains("Cannot tell which segments are stale. Hive has been shut down.");
  }

  /** Returns the table, which the segment has taken over from one that is gone. */
  private String aNewSnapshotNeedsNoRebuild() throws Exception {
    String behind = "DEFAULT.SHOPS has changed since the cube's latest snapshot";
    String table = server.get("/cubes/by_name/hbase").at("/0/tableName").asText();
    assertThat(stale()).containsExactly("[]");
    assertThat(notes()).contains(behind);
    put("refresh_lookup", Map.of("lookupTableName", "sales")).refused(400, "DEFAULT.SHOPS");
    JsonNode job =
        put(
                "refresh_lookup",
                Map.of("lookupTableName", "default.shops", "segmentIDs", List.of("any")))
            .ok();
    assertThat(server.kylin.jobs().await(job.path("uuid").asText()).failure()).isNull();
    assertThat(answer(BY_NAME)).isEqualTo("[[new, 7]]");
    assertThat(notes()).doesNotContain(behind);

    put("rollback", Map.of()).ok();
    assertThat(answer(BY_NAME)).isEqualTo("[[old, 7]]");
    TestServer.Answer again = put("refresh_stale", Map.of());
    assertThat(again.ok().findValuesAsText("operation")).containsExactly("refresh_lookup");
    finish(again);
    assertThat(tablesAfterCleanup()).containsExactly(table);
    assertThat(answer(BY_NAME)).isEqualTo("[[new, 7]]");
    assertThat(put("refresh_stale", Map.of()).ok()).isEmpty();
    return table;
  }

  private List<String> tablesAfterCleanup() throws Exception {
    server.kylin.cubes().update("by_name", cube -> cube.expireUpTo(Long.MAX_VALUE));
    server.kylin.cleanup().deleteDue();
    return server.kylin.storage().list().stream().map(CleanupTarget.Item::name).toList();
  }

  private void aSegmentOutlivesItsPartitions() throws Exception {
    String sql =
        server.get("/cubes/by_name/segs/20240101000000_20240103000000/sql").path("sql").asText();
    assertThat(server.kylin.hive().run(sql).rows()).as("all but the third day").hasSize(3);

    hive("alter table sales drop partition (d='2024-01-01')");
    assertThat(stale()).singleElement().asString().contains("d=2024-01-01", "--force");
    assertThat(put("refresh_stale", Map.of()).ok()).isEmpty();

    define("'SUM(V)', 'MIN(V)'");
    String optimize = put("optimize", Map.of()).ok().path("uuid").asText();
    assertThat(server.kylin.jobs().await(optimize).failure())
        .asString()
        .contains("4 source rows with only 3", "--force");
    server.kylin.jobs().cancel(optimize);
    assertThat(answer(BY_NAME)).isEqualTo("[[new, 7]]");

    finish(put("refresh_stale", Map.of("force", true)));
    assertThat(answer(BY_NAME)).isEqualTo("[[new, 6]]");
  }

  private void define(String measures) throws IOException {
    String derived =
        "'model_name': 'm', 'dimensions': ['D', {'table': 'SHOPS', 'derived': ['NAME']}]";
    List<DefinitionFile> files =
        Stream.of(
                """
                {'name': 'm', 'fact_table': 'DEFAULT.SALES', 'partition_desc': {'partition_date_column': 'D'},
                 'lookups': [{'table': 'DEFAULT.SHOPS', 'join': {'type': 'inner', 'primary_key': ['ID'], 'foreign_key': ['SHOP']}}]}
                """,
                "{'name': 'by_name', " + derived + ", 'measures': [" + measures + "]}",
                "{'name': 'twin', " + derived + ", 'measures': ['MAX(SHOP)']}")
            .map(text -> new DefinitionFile(text.length() + ".json", text.replace('\'', '"')))
            .toList();
    server.kylin.catalog().apply(files, "test", false);
  }

  private void hive(String script) throws Exception {
    server.kylin.hive().runScript(script, 0);
  }

  private void addRows(String day, String row) throws Exception {
    hive("alter table sales add if not exists partition (d='%s')".formatted(day));
    write("sales/d=" + day, row);
  }

  private void replaceShops(String columns, String row) throws Exception {
    hive("drop table if exists shops; create table shops(%s)".formatted(columns));
    write("shops", row);
  }

  private void hivesCommentsAreLoaded() throws Exception {
    hive("alter table sales set tblproperties ('comment' = 'Sold')");
    hive("alter table sales change v v int comment 'Value'");
    load().ok();
    TableOutline sales = server.kylin.queryService().outline(Caller.OWNER, "test").get(0);
    assertThat(sales.comments()).isEqualTo(Map.of("", "Sold", "V", "Value"));
  }

  private Path write(String folder, String row) throws IOException {
    return Files.writeString(
        server.kylin.folder().resolve("hive/warehouse/" + folder + "/" + UUID.randomUUID()),
        row.replace(',', '\1'));
  }

  private TestServer.Answer load() {
    return server.call("ADMIN", "POST /tables/sales,shops/test", Map.of());
  }

  private TestServer.Answer put(String action, Map<String, ?> body) {
    return server.call("ADMIN", "PUT /cubes/by_name/" + action, body);
  }

  private void finish(TestServer.Answer jobs) throws Exception {
    for (JsonNode job : jobs.ok()) {
      assertThat(server.kylin.jobs().await(job.path("uuid").asText()).failure()).isNull();
    }
  }

  private List<String> stale() {
    return server.get("/cubes/by_name/segments").findValues("stale").stream()
        .map(JsonNode::toString)
        .toList();
  }

  private String notes() {
    return server.get("/cubes/by_name/segments").path("notes").toString();
  }

  private String answer(String sql) throws Exception {
    return server.kylin.queries().execute(QueryRequest.of("test", sql)).rows().toString();
  }
}
