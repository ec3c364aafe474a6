package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.flat;
import static io.kylinmr.source.hive.Fixtures.join;
import static io.kylinmr.source.hive.Fixtures.model;
import static io.kylinmr.source.hive.Fixtures.ref;
import static io.kylinmr.source.hive.Fixtures.refs;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.textTable;
import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.hive.jdbc.HiveServer;
import io.kylinmr.hive.jdbc.JdbcHive;
import io.kylinmr.metadata.model.Join;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.FlatTable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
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
    HIVE.run("CREATE VIEW served.masked AS SELECT id, 'xxx' AS name FROM served.people");
    table =
        flat(
            model(
                people,
                "",
                join(Join.Type.LEFT, Join.Kind.LOOKUP, "P", people, ref("F", people, "ID"))),
            refs("F", people));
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

  private static HiveSource masking() {
    Hive closed = served(Map.of());
    // It decides as the real one does, and runs each statement on the embedded Hive, under a mask.
    InvocationHandler masking =
        (proxy, method, arguments) -> {
          if (method.getName().equals("forStep")) {
            return proxy;
          } else if (method.getName().equals("run")) {
            arguments[0] = ((String) arguments[0]).replace("`people`", "`masked`");
          }
          return method.invoke(method.getReturnType() == boolean.class ? closed : HIVE, arguments);
        };
    Hive hive =
        (Hive)
            Proxy.newProxyInstance(
                Hive.class.getClassLoader(), new Class<?>[] {Hive.class}, masking);
    return new HiveSource(hive, "ours", Fixtures.SOURCE.filters());
  }

  @Test
  void theMappersJoinTheRowsThatHiveServer2Shows() throws Exception {
    FlatTable both =
        flat(table.model(), List.of(ref("F", people, "NAME"), ref("P", people, "NAME")));
    HiveSource source = masking();

    DirectRows joined = DirectRows.ofCopy(source, both, scratch);
    source.drop(both.id(), both.settings());

    assertThat(joined.rows()).containsExactly(row("xxx", "xxx"));
  }

  @Test
  void aLookupHasTheValuesThatHiveServer2Shows() throws Exception {
    HiveSource source = masking();
    List<Object> names = new ArrayList<>();

    source.readLookup(table, people, batch -> names.add(batch.column(1).get(0)));
    source.drop(table.id(), table.settings());

    assertThat(names).containsExactly("xxx");
  }

  @Test
  void theEmbeddedHiveIgnoresTheSettingsOfHiveServer2() throws Exception {
    assertThat(reasons(HIVE, Fixtures.with(table, HiveSettings.CLIENT.key(), "beeline"))).isEmpty();
    assertThat(reasons(HIVE, Fixtures.with(table, HiveSettings.JDBC_URL.key(), "jdbc:hive2://a")))
        .isEmpty();
  }
}
