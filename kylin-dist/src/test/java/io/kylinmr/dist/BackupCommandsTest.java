package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Definitions go from one installation to another, by each kind of backup. */
@Timeout(300)
class BackupCommandsTest {
  private static final List<String> PROJECTS = List.of("east", "north", "west");

  @TempDir Path folder;
  private Shell source;
  private Shell target;

  @BeforeEach
  void chooseDataFolders() {
    source = new Shell(folder.resolve("source"));
    target = new Shell(folder.resolve("target"));
  }

  @AfterEach
  void stopServers() throws Exception {
    source.run("stop");
    target.run("stop");
  }

  @Test
  void projectsThatShareAModelsNameComeBackApart() throws Exception {
    source.run("-Dkylin.server.port=0", "start");
    target.run("-Dkylin.server.port=0", "start");
    define("east", "orders");
    define("north", "returns");
    define("west", "orders");
    Path definitions = Path.of(source.run("metastore", "backup").strip());
    assertThat(definitions.toString()).matches(".*/meta_backups/meta_\\d{4}(_\\d\\d){5}");
    // A backup that Kylin wrote has such files too.
    write(definitions.resolve("table_exd/DEFAULT.ORDERS--east.json"), "{'cardinality': '3'}");
    write(definitions.resolve("execute/0b1c"), "{'name': 'a job'}");

    source.run("backup", "full");
    assertThat(source.start("restore", "full").exits(2).err()).contains("overwrites nothing");
    assertThat(target.run("restore", "full")).contains("Restored");
    assertThat(target.run("cubes")).isEqualTo(source.run("cubes")).contains("west_cube");

    write(folder.resolve("changed.json"), model("orders", "changed"));
    target.run("apply", "changed.json", "--project", "west");
    assertThat(target.run("metastore", "restore", definitions, "/model_desc/orders.json"))
        .containsPattern("east +orders +unchanged")
        .containsPattern("west +orders +changed");
    assertThat(target.run("metastore", "restore", definitions))
        .contains(PROJECTS.stream().map(project -> project + "_cube").toList())
        .doesNotContain("created");

    write(definitions.resolve("hybrid/both.json"), "{}");
    write(
        definitions.resolve("cube/live.json"),
        "{'name': 'live', 'descriptor': 'east_cube', 'segments': [{'status': 'READY', 'date_range_end': 1}]}");
    assertThat(target.run("apply", definitions))
        .contains("north_cube", "west_cube", "hybrid both", "  kylin.sh build live\n");
    target.run("drop", "live");
    assertThat(target.run("apply", target.data().resolve("dropped/live.json"), "--project=east"))
        .containsPattern("east +live +created");
  }

  private void define(String project, String model) throws Exception {
    Path files = folder.resolve(project);
    write(
        files.resolve("table.json"),
        "{'database': 'DEFAULT', 'name': 'ORDERS', 'columns': [{'id': '1', 'name': 'CITY', 'datatype': 'string'}]}");
    write(files.resolve("model.json"), model(model, project));
    write(
        files.resolve("cube.json"),
        "{'name': '%s_cube', 'model_name': '%s', 'dimensions': ['CITY'], 'measures': ['COUNT(*)']}"
            .formatted(project, model));
    source.run("apply", files, "--project", project);
  }

  private static String model(String name, String description) {
    return "{'name': '%s', 'description': '%s', 'fact_table': 'DEFAULT.ORDERS'}"
        .formatted(name, description);
  }

  private static void write(Path file, String json) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, json.replace('\'', '"'));
  }
}
