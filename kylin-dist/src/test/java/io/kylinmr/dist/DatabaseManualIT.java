package io.kylinmr.dist;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.kylinmr.trial.database.TrialDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * The manual's way from a database to a cube, word for word, with MariaDB's driver as a site jar.
 */
@Timeout(300)
class DatabaseManualIT {
  private static final String QUERY =
      "select country, count(*) as n, sum(amount) as revenue from shop.orders o join shop.customers c on o.customer = c.id group by country order by country";

  @TempDir Path folder;

  @Test
  void itsCommandsGiveTheDatabasesOwnTotalsAndLeaveThePasswordInNoFile() throws Exception {
    try (TrialDatabase database = new TrialDatabase(TrialDatabase.Kind.MARIADB)) {
      database.execute(
          "CREATE TABLE customers AS SELECT seq id, concat('Land ', seq % 5) country FROM seq_1_to_50",
          "CREATE TABLE orders (day date, customer bigint unsigned, amount decimal(10,2))",
          "INSERT INTO orders SELECT if(seq % 999, DATE '2024-01-01' + INTERVAL seq % 60 DAY, '0000-00-00'), seq % 50 + 1, seq % 977 / 4 FROM seq_1_to_20000",
          "SET GLOBAL sql_select_limit = 1000");
      Path conf = Files.createDirectories(folder.resolve("conf"));
      Files.copy(
          database.driverJar(),
          Files.createDirectory(conf.resolve("site-jars")).resolve("driver.jar"));
      Files.writeString(
          conf.resolve("kylin.properties"),
          "kylin.server.port=0%nkylin.source.jdbc.connection-url=%s?user=reader&password=%s%n"
              .formatted(database.url(), database.password()));
      Files.writeString(
          folder.resolve("queries.sql"),
          QUERY
              + "; select day, count(*) from shop.orders where day >= date '2024-02-01' group by day");
      Shell shell =
          new Shell(folder.resolve("data"), List.of("env", "KYLIN_CONF=" + conf, Shell.KYLIN));
      List<String> commands =
          Files.readString(Shell.ROOT.resolve("docs/databases.md"))
              .replaceFirst("(?s).*?```sh\n(.*?)```.*", "$1")
              .lines()
              .toList();
      assertThat(commands).hasSize(4);

      shell.run("start");
      try {
        for (String command : commands) {
          shell.run(Splitter.on(' ').splitToStream(command).skip(1).toArray());
        }
        assertThat(shell.run("query", "shop", QUERY, "--format", "csv").lines().skip(1))
            .containsExactlyElementsOf(expected(database));
      } finally {
        shell.run("stop");
      }

      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file :
            files.filter(it -> Files.isRegularFile(it) && !it.startsWith(conf)).toList()) {
          assertThat(new String(Files.readAllBytes(file), ISO_8859_1).contains(database.password()))
              .as("%s", file)
              .isFalse();
        }
      }
    }
  }

  private static List<String> expected(TrialDatabase database) throws SQLException {
    try (Connection connection = database.admin();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(QUERY)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        rows.add(String.join(",", result.getString(1), result.getString(2), result.getString(3)));
      }
      return rows;
    }
  }
}
