package io.kylinmr.server.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.kylinmr.catalog.ApplyResult;
import io.kylinmr.catalog.DefinitionKind;
import io.kylinmr.metadata.settings.OverridesReader;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.SourceType;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.build.Times;
import io.kylinmr.service.migration.Migration;
import io.kylinmr.service.migration.Rebuild;
import io.kylinmr.service.migration.Skipped;
import io.kylinmr.service.security.Authenticator;
import io.kylinmr.service.security.Caller;
import io.kylinmr.service.security.Role;
import io.kylinmr.service.security.Rule;
import io.kylinmr.service.security.Rules;
import io.kylinmr.service.security.Users;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Backups in Kylin's layout, applied to one installation. Each test has projects of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MigrationTest {
  private static final Clock NOW =
      Clock.fixed(Instant.parse("2024-06-15T10:00:00Z"), ZoneOffset.UTC);

  private Kylin kylin;
  private Users users;
  private Path backup;

  @BeforeAll
  void open(@TempDir Path data) throws IOException {
    kylin = Kylin.open(data, Settings.DEFAULTS);
    users = new Users(kylin.metadata(), 1);
  }

  @BeforeEach
  void chooseFolder(@TempDir Path folder) {
    backup = folder;
  }

  @AfterAll
  void close() throws IOException {
    kylin.close();
  }

  @Test
  void whatCannotMoveIsSkippedWithAllThatNeedsIt() throws IOException {
    project("site", "'m', 'live', 'rdb'");
    project("other", "'om'");
    table("DB.T", "", 0);
    table("DB.CLICKS", "--site", 20);
    table("DB.PLUGIN", "--site", 9);
    table("DB.T", "--deleted", 0);
    model("m", "DB.T");
    model("om", "DB.T");
    model("live", "DB.CLICKS");
    model("rdb", "DB.PLUGIN");
    cube("good", "m", "READY", "");
    cube("others", "om", "READY", "");
    cube("clicks", "live", "READY", "");
    cube("broken", "m", "DESCBROKEN", "");
    cube("wrong", "m", "READY", "");
    write(
        "cube_desc/wrong.json",
        "{'name': 'wrong', 'model_name': 'm', 'dimensions': ['GONE'], 'measures': []}");
    cube("cut", "m", "READY", "");
    write("cube/cut.json", "{'name': 'cut',\n'segments': [{");
    write("cube_desc/._good.json", "\0\5");
    write("hybrid/both.json", "{}");
    write("user/ANN", "{'password': 'hash'}");
    write("dict/DB.T/CITY/1.dict", "\0");
    write("acl/id-site", "{}");

    Migration.Report tried = apply(null, true);
    assertThat(kylin.catalog().projects()).doesNotContain("site", "other");
    Migration.Report report = apply(null, false);
    assertThat(report).isEqualTo(tried);
    assertThat(kylin.catalog().cubes("site"))
        .extracting(cube -> cube.definition().name())
        .containsExactly("good");
    assertThat(kylin.catalog().cube("others").project()).isEqualTo("other");
    assertThat(kylin.catalog().projects()).doesNotContain("deleted");
    Map<String, String> expected =
        Map.ofEntries(
            Map.entry("table DB.CLICKS", "It is a stream"),
            Map.entry("model live", "needs the table 'DB.CLICKS'"),
            Map.entry("cube clicks", "needs the model 'live'"),
            Map.entry("table DB.PLUGIN", "not Hive"),
            Map.entry("model rdb", "needs the table 'DB.PLUGIN'"),
            Map.entry("table DB.T", "No project of the backup"),
            Map.entry("cube broken", "Kylin has it as broken"),
            Map.entry("cube wrong", "cube_desc/wrong.json: dimensions[0]"),
            Map.entry("cube cut", "cube/cut.json: line 2"),
            Map.entry("hybrid both", "no hybrids"),
            Map.entry("user ANN", "user add"),
            Map.entry("access list site", "user grant"),
            Map.entry("folder dict", "Builds make"));
    assertThat(reasons(report)).containsOnlyKeys(expected.keySet());
    expected.forEach((thing, words) -> assertThat(reasons(report).get(thing)).contains(words));
    assertThat(apply(null, false).applied().items())
        .allMatch(item -> item.outcome() == ApplyResult.Outcome.UNCHANGED);

    assertThat(apply("OTHER", true).applied().items())
        .allMatch(item -> item.project().equals("other"));
    assertThatThrownBy(() -> apply("sight", true)).hasMessageContaining("name one of: other, site");
    assertThatThrownBy(
            () -> migration().apply(new Migration.Request(backup, "", null, false, true)))
        .hasMessageStartingWith("Nothing was saved");
  }

  @Test
  void aLineBreakInANameCannotImitateALineOfTheReport() throws IOException {
    String name = "x\\n  kylin.sh drop sales";
    project("crafted", "'" + name + "'");
    write(
        "model_desc/x\n  kylin.sh drop sales.json",
        "{'name': '" + name + "', 'fact_table': 'DB.GONE'}");
    write(
        "cube_desc/forged.json",
        "{'name': 'forged', 'model_name': '" + name + "', 'dimensions': ['D'], 'measures': []}");
    write("cube/y\nz.json", "{");
    write("table_acl/y\nz", "{}");
    Map<String, String> reasons = reasons(apply(null, true));
    assertThat(reasons.get("cube forged")).contains("It needs the model");
    assertThat(reasons).containsKeys("cube y\nz", "table access list y\nz");
    assertThat(reasons.values()).noneMatch(reason -> reason.contains("\n"));
  }

  @Test
  void accessListsBecomeRolesAndRules() throws IOException {
    project("hr", "'hm'");
    table("DB.WAGES", "--hr", 0);
    model("hm", "DB.WAGES");
    write(
        "user/EVE",
        "{'username': 'EVE', 'authorities': [{'authority': 'ALL_USERS'}, {'authority': 'temps'}]}");
    write("user/MAX", "{'username': 'MAX', 'authorities': []}");
    write("user/OLD", "{'username': 'OLD', 'authorities': [], 'disabled': true}");
    write(
        "acl/id-hr",
        """
        {'allAceInfo': {'MAX': {'sidInfo': {'sid': 'MAX', 'principal': true}, 'permissionMask': 32}},
         'entries': [{'a': 'temps', 'm': 64}, {'p': 'OLD', 'm': 1}, {'p': 'ADMIN', 'm': 16}]}""");
    write(
        "table_acl/hr",
        "{'userTableBlackList': {}, 'groupTableBlackList': {'temps': {'tables': ['db.wages', 'DB.LATER']}}}");
    Rules rules = new Rules(users, kylin.catalog());

    Migration.Report tried = apply("people", true);
    assertThat(users.list()).noneMatch(user -> user.name().equals("EVE"));
    Migration.Report report = apply("people", false);

    assertThat(report).isEqualTo(tried);
    assertThat(reasons(report)).containsOnlyKeys("user OLD", "role OLD");
    assertThat(report.applied().notes())
        .contains("group temps: Kylin's list gives the role operate in people.");
    assertThat(logIn("MAX").roles()).isEqualTo(Map.of("people", Role.ADMIN));
    Caller eve = logIn("EVE");
    assertThat(eve.roles()).isEqualTo(Map.of("people", Role.QUERY));
    assertThat(kylin.catalog().view("people", eve.audienceIn("people")).visible().tables())
        .isEmpty();
    List<Rule> made = rules.list();
    assertThat(made).map(rule -> rule.access().table().name()).contains("WAGES", "LATER");

    users.grant("MAX", "people", Role.QUERY);
    apply("people", false);
    assertThat(rules.list()).isEqualTo(made);
    assertThat(logIn("MAX").roles()).isEqualTo(Map.of("people", Role.QUERY));
  }

  @Test
  void aTableListThatCannotBeReadGivesNoRolesAndADirectoryKeepsItsUsers() throws IOException {
    project("lab", "'lm'");
    table("DB.PROBES", "--lab", 0);
    model("lm", "DB.PROBES");
    write("user/zoe", "{'authorities': [{'authority': 'stale'}]}");
    write("acl/id-lab", "{'entries': [{'p': 'zoe', 'm': 1}]}");
    write("table_acl/lab", "{'userTableBlackList': {'zoe': ['DB.PROBES']}}");
    Migration.Request whole = new Migration.Request(backup, "", null, true, false);

    assertThat(reasons(migration(true).apply(whole)))
        .containsOnlyKeys("access list lab", "table access list lab");
    assertThat(users.list()).noneMatch(user -> user.name().equals("zoe"));

    write("table_acl/lab", "{'userTableBlackList': {}}");
    migration(true).apply(whole);
    assertThat(users.list())
        .contains(
            new Caller(
                "zoe",
                Caller.Rank.USER,
                Map.of("lab", Role.QUERY),
                List.of("ALL_USERS"),
                Map.of(),
                true));
  }

  private Caller logIn(String user) throws IOException {
    users.setPassword(user, "not a secret");
    return new Authenticator(users)
        .byPassword(user, "not a secret", InetAddress.getLoopbackAddress(), null)
        .orElseThrow()
        .caller();
  }

  @Test
  void accessListsAreNeverLostInSilence() throws IOException {
    project("pay", "'pm'");
    table("DB.SALARY", "--pay", 0);
    model("pm", "DB.SALARY");
    write("table_acl/pay", "{'denied': {'ANN': ['DB.SALARY']}}");
    users.add("ann", "not a secret", false);
    users.grant("ann", "pay", Role.QUERY);

    Map<String, String> reasons = reasons(apply(null, false));
    assertThat(reasons.get("table DB.SALARY")).contains("would be open to", "ann");
    assertThat(reasons.get("table access list pay")).contains("DB.SALARY");
    assertThat(kylin.catalog().tables("pay")).isEmpty();

    users.revoke("ann", "pay");
    apply(null, false);
    users.grant("ann", "pay", Role.QUERY);
    assertThat(reasons(apply(null, false))).containsOnlyKeys("table access list pay");
    assertThat(kylin.catalog().models("pay")).hasSize(1);
  }

  @Test
  void anOverrideThatIsRefusedOrSecretCostsOnlyItself() throws IOException {
    write(
        "project/tuned.json",
        """
        {'name': 'tuned', 'override_kylin_properties': {'kylin.source.jdbc.pass': 'hunter2',
         'kylin.storage.hbase.compression-codec': 'lzo', 'kylin.job.priority': '5',
         'kylin.storage.hbase.owner-tag': 'ann@example.org'}}""");
    Migration.Report report = apply("renamed", false);
    assertThat(reasons(report))
        .containsOnlyKeys(
            "setting kylin.source.jdbc.pass of project/tuned.json",
            "setting kylin.storage.hbase.compression-codec of project/tuned.json");
    assertThat(report + kylin.catalog().text("renamed", DefinitionKind.PROJECT, "renamed"))
        .contains("kylin.job.priority")
        .doesNotContain("hunter2");
  }

  @Test
  void aTableThatWouldBreakACubeHereStaysAsItIs() throws IOException {
    project("kept", "'km'");
    table("DB.T", "--kept", 0);
    model("km", "DB.T");
    cube("mine", "km", "READY", "");
    apply(null, false);
    Files.delete(backup.resolve("cube/mine.json"));
    Files.delete(backup.resolve("cube_desc/mine.json"));
    write(
        "table/DB.T--kept.json",
        "{'name': 'DB.T', 'columns': [{'name': 'DAY', 'datatype': 'date'}]}");
    table("DB.NEW", "--kept", 0);
    assertThat(reasons(apply(null, false)).get("table DB.T")).contains("clashes", "cube 'mine'");
    assertThat(kylin.catalog().tables("kept"))
        .hasSize(2)
        .allMatch(table -> table.columns().size() == 2);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2024-01-01 2024-01-02 2024-01-03                | --start 2024-01-01 --end 2024-01-03
          2024-01-01 2024-01-02, 2024-01-05 2024-01-06    | --start 2024-01-01 --end 2024-01-02, --start 2024-01-05 --end 2024-01-06
          2024-01-01 2024-01-29 2024-02-26 2024-03-04     | --start 2024-01-01 --end 2024-03-04 --every 1mo
          2021-01-01 2022-01-01 2023-01-01 2023-01-02     | --start 2021-01-01 --end 2023-01-02 --every 12mo
          1970-01-01 2024-01-01 2024-01-02                | --start 1970-01-01 --end 2024-01-01, --start 2024-01-01 --end 2024-01-02
          2023-12-31T16:00 2024-01-01T16:00               | --start 2023-12-31 --end 2024-01-01
          2024-06-01 2099-01-01 2100-01-01                | --start 2024-06-01 --end 2024-06-15
          """)
  void segmentsBecomeCommands(String runs, String commands) throws IOException {
    List<String> segments = new ArrayList<>(List.of(segment("NEW", "2020-01-01", "2020-01-02")));
    for (String run : runs.split(", ")) {
      String[] bounds = run.split(" ");
      for (int i = 1; i < bounds.length; i++) {
        segments.add(segment("READY", bounds[i - 1], bounds[i]));
      }
    }
    project("ranges", "'rm'");
    table("DB.T", "", 0);
    model("rm", "DB.T");
    cube("c", "rm", "READY", String.join(",", segments));
    assertThat(apply(null, true).rebuilds())
        .extracting(Rebuild::command)
        .isEqualTo(Stream.of(commands.split(", ")).map("kylin.sh build c "::concat).toList());
  }

  @Test
  void aSegmentWithoutBoundsIsCutToThoseThatABuildTakes() throws IOException {
    project("endless", "'em'");
    table("DB.T", "", 0);
    model("em", "DB.T");
    cube(
        "e",
        "em",
        "READY",
        "{'status': 'READY', 'date_range_start': %d, 'date_range_end': %d}"
            .formatted(Long.MIN_VALUE, Long.MAX_VALUE));
    assertThat(apply(null, true).rebuilds())
        .extracting(Rebuild::command)
        .containsExactly("kylin.sh build e --start 0001-01-01 --end 2024-06-15");
  }

  @Test
  void aDisabledCubeWithoutPartitionsIsBuiltWholeAndDisabledAgain() throws IOException {
    project("whole", "'wm'");
    table("DB.T", "", 0);
    write("model_desc/wm.json", "{'name': 'wm', 'fact_table': 'DB.T'}");
    cube(
        "w",
        "wm",
        "DISABLED",
        "{'status': 'READY', 'date_range_start': 0, 'date_range_end': " + Long.MAX_VALUE + "}");
    assertThat(apply(null, false).rebuilds())
        .extracting(Rebuild::command)
        .containsExactly("kylin.sh build w && kylin.sh disable w");
    assertThat(kylin.catalog().text("whole", DefinitionKind.CUBE, "w")).doesNotContain("segments");
  }

  @Test
  void aStreamsCubeIsBuiltFromWhatItsTopicStillHas() throws IOException {
    project("topics", "'km'");
    table("DB.EVENTS", "--topics", 1);
    write("streaming/DB.EVENTS.json", "{'name': 'DB.EVENTS', 'type': 'kafka'}");
    write(
        "kafka/DB.EVENTS.json",
        "{'name': 'DB.EVENTS', 'topic': 'events', 'clusters': [{'brokers': [{'id': 0, 'host': '127.0.0.1', 'port': 9092}]}]}");
    model("km", "DB.EVENTS");
    cube("k", "km", "READY", segment("READY", "2024-01-01", "2024-01-02"));

    Migration.Report report = apply(null, true);

    assertThat(report.rebuilds()).extracting(Rebuild::command).containsExactly("kylin.sh build k");
    assertThat(report.applied().notes()).anyMatch(it -> it.contains("that the topic still has"));
  }

  @Test
  void aDisabledCubeIsDisabledOnceAndStaysSo() throws IOException {
    project("off", "'om'");
    table("DB.T", "", 0);
    model("om", "DB.T");
    cube(
        "o",
        "om",
        "DISABLED",
        segment("READY", "2024-01-01", "2024-01-02")
            + ","
            + segment("READY", "2024-03-01", "2024-03-02"));
    assertThat(apply(null, true).rebuilds())
        .extracting(Rebuild::command)
        .containsExactly(
            "kylin.sh build o --start 2024-01-01 --end 2024-01-02 && kylin.sh disable o",
            "kylin.sh build o --start 2024-03-01 --end 2024-03-02");
  }

  private Migration migration() {
    return migration(false);
  }

  private Migration migration(boolean directory) {
    return new Migration(
        kylin.catalog(),
        kylin.cubes(),
        users,
        new OverridesReader(Kylin.SETTINGS.forDefinitions()),
        NOW,
        directory);
  }

  private Migration.Report apply(String project, boolean dryRun) throws IOException {
    return migration().apply(new Migration.Request(backup, "", project, true, dryRun));
  }

  private static Map<String, String> reasons(Migration.Report report) {
    return report.skipped().stream()
        .collect(Collectors.toMap(it -> it.kind() + " " + it.name(), Skipped::reason));
  }

  private static String segment(String status, String start, String end) {
    return "{'status': '%s', 'date_range_start': %d, 'date_range_end': %d, 'dictionaries': {'A': '/dict/a'}}"
        .formatted(status, Times.parse(start, NOW), Times.parse(end, NOW));
  }

  @Test
  void aTableOfADatabaseIsTakenAsOne() throws IOException {
    project("rdb", "'rdb_model'");
    table("DB.MYSQL", "--rdb", 8);
    model("rdb_model", "DB.MYSQL");

    apply(null, false);

    assertThat(kylin.catalog().models("rdb"))
        .singleElement()
        .returns(SourceType.JDBC, model -> model.fact().sourceType());
  }

  private void project(String name, String models) throws IOException {
    write(
        "project/" + name + ".json",
        "{'uuid': 'id-%1$s', 'name': '%1$s', 'models': [%2$s]}".formatted(name, models));
  }

  private void table(String name, String suffix, int sourceType) throws IOException {
    write(
        "table/" + name + suffix + ".json",
        "{'name': '%s', 'source_type': %d, 'columns': [{'name': 'DAY', 'datatype': 'date'}, {'name': 'CITY', 'datatype': 'string'}]}"
            .formatted(name, sourceType));
  }

  private void model(String name, String table) throws IOException {
    write(
        "model_desc/" + name + ".json",
        "{'name': '%s', 'fact_table': '%s', 'partition_desc': {'partition_date_column': 'DAY'}}"
            .formatted(name, table));
  }

  private void cube(String name, String model, String status, String segments) throws IOException {
    write(
        "cube_desc/" + name + ".json",
        "{'name': '%s', 'model_name': '%s', 'dimensions': ['CITY'], 'measures': []}"
            .formatted(name, model));
    write(
        "cube/" + name + ".json",
        "{'name': '%s', 'descriptor': '%s', 'status': '%s', 'segments': [%s]}"
            .formatted(name, name, status, segments));
  }

  private void write(String path, String json) throws IOException {
    Path file = backup.resolve(path);
    Files.createDirectories(file.getParent());
    Files.writeString(file, json.replace('\'', '"'));
  }
}
