package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.flat;
import static io.kylinmr.source.hive.Fixtures.model;
import static io.kylinmr.source.hive.Fixtures.refs;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.textTable;
import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.hive.jdbc.HiveServer;
import io.kylinmr.hive.jdbc.JdbcHive;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.FlatTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who may read files past a HiveServer2, whose masks and row filters they do not have. */
class HiveServerSitesTest {
  private static final String DIRECT = HiveSettings.DIRECT_WITH_HIVESERVER2.key();

  private static Table people;
  private static FlatTable table;

  @TempDir Path scratch;

  @BeforeAll
  static void create() throws Exception {
    HIVE.run("CREATE DATABASE served");
    people = textTable("served.people", "id int, name string", List.of(row(1, "secret")));
    table = flat(model(people, ""), refs("F", people));
  }

  /** No statement is sent, so nothing need listen. */
  private static Hive served(Map<String, String> serverSettings) {
    HiveServer server = new HiveServer("jdbc:hive2://127.0.0.1:0/", "", "", Map.of());
    return new JdbcHive(server, HIVE, null, Settings.of(serverSettings));
  }

  /** Why the table is not read directly; empty if it is. */
  private List<String> reasons(Hive hive, FlatTable flat) throws Exception {
    Fixtures.Report report = new Fixtures.Report();
    boolean direct =
        new HiveSource(hive, "ours", Fixtures.SOURCE.filters())
            .planDirectReading(flat, EmbeddedHadoop.workspace(scratch).workFolder("s"), report)
            .isPresent();
    return direct ? List.of() : List.of(String.join("\n", report.log));
  }

  @Test
  void filesAreReadOnlyIfTheServersOwnSettingsSaySo() throws Exception {
    assertThat(reasons(served(Map.of()), table)).singleElement().asString().contains(DIRECT);
    assertThat(reasons(served(Map.of()), Fixtures.with(table, DIRECT, "true"))).hasSize(1);
    assertThat(reasons(served(Map.of(DIRECT, "true")), table)).isEmpty();
  }

  @Test
  void theEmbeddedHiveIgnoresTheSettingsOfHiveServer2() throws Exception {
    assertThat(reasons(HIVE, Fixtures.with(table, HiveSettings.CLIENT.key(), "beeline"))).isEmpty();
    assertThat(reasons(HIVE, Fixtures.with(table, HiveSettings.JDBC_URL.key(), "jdbc:hive2://a")))
        .isEmpty();
  }
}
