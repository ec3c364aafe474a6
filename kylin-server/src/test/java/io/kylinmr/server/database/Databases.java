package io.kylinmr.server.database;

import io.kylinmr.cube.encoding.Values;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.jdbc.JdbcSource;
import io.kylinmr.spi.source.RowSource;
import io.kylinmr.spi.source.TableScan;
import io.kylinmr.trial.database.TrialDatabase;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** One server of each kind for all the tests of this process, which stops them when it ends. */
public final class Databases {
  private static final Map<TrialDatabase.Kind, TrialDatabase> STARTED =
      new EnumMap<>(TrialDatabase.Kind.class);

  private Databases() {}

  public static synchronized TrialDatabase of(TrialDatabase.Kind kind) {
    try {
      if (!STARTED.containsKey(kind)) {
        STARTED.put(kind, new TrialDatabase(kind));
      }
      return STARTED.get(kind);
    } catch (IOException | InterruptedException | SQLException e) {
      throw new AssertionError(e);
    }
  }

  /** {@code more} has the ends of further keys, each before its value. */
  static Settings settings(TrialDatabase.Kind kind, String... more) {
    Map<String, String> all = new HashMap<>(of(kind).settings());
    for (int i = 0; i < more.length; i += 2) {
      all.put("kylin.source.jdbc." + more[i], more[i + 1]);
    }
    return Settings.of(all);
  }

  static JdbcSource source(TrialDatabase.Kind kind, String... more) {
    return new JdbcSource(settings(kind, more));
  }

  static Table described(TrialDatabase.Kind kind, String name) throws Exception {
    return source(kind)
        .browser()
        .orElseThrow()
        .describe(TableName.parse("shop." + name), null)
        .table();
  }

  static TableScan all(Table table) {
    return TableScan.ofAll("id", table, Settings.DEFAULTS);
  }

  static List<String> values(RowSource source, TableScan scan) throws Exception {
    List<String> values = new ArrayList<>();
    Consumer<RowBatch> range = scan.newRangeFilter();
    source.read(
        scan,
        range.andThen(
            batch ->
                IntStream.range(0, batch.size())
                    .forEach(row -> values.add(Values.show(batch.column(0).get(row))))));
    return values;
  }

  /** A table of one column V. */
  static Table holding(TrialDatabase.Kind kind, String type, String values) throws Exception {
    String name = "t" + UUID.randomUUID().toString().replace("-", "");
    of(kind)
        .execute(
            kind == TrialDatabase.Kind.POSTGRES
                ? "SET TIME ZONE 'Asia/Tokyo'"
                : "SET time_zone = '+09:00', sql_mode = ''",
            "CREATE TABLE %s (v %s)".formatted(name, type),
            "INSERT INTO %s VALUES (%s)".formatted(name, values.replace(";", "), (")));
    return described(kind, name);
  }
}
