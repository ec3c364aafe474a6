package io.kylinmr.hive.driver;

import com.google.common.util.concurrent.Uninterruptibles;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.source.TextResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hive.hcatalog.common.HCatConstants;
import org.apache.hive.hcatalog.mapreduce.HCatInputFormat;

/** A Hive whose every call is a session of Hive's driver, on a thread of its own. */
public abstract class DriverHive implements Hive {
  private static final long STACK_BYTES = 16 << 20;

  /** Tells the threads of Hive's local tasks from those of our own. */
  private static final ThreadGroup THREADS = new ThreadGroup("hive");

  /** Opens a session for the calling thread. */
  protected abstract Session open(Cancellation cancellation)
      throws IOException, InterruptedException;

  @Override
  public void warmUp() throws IOException, InterruptedException {
    run("USE default");
  }

  @Override
  public TextResult run(String statement, Map<String, String> settings)
      throws IOException, InterruptedException {
    return inSession(
        session -> withSettings(session, settings).runSql(statement, Integer.MAX_VALUE));
  }

  @Override
  public Set<String> inputsOf(String statement, Map<String, String> settings)
      throws IOException, InterruptedException {
    return inSession(session -> withSettings(session, settings).inputsOf(statement));
  }

  private static Session withSettings(Session session, Map<String, String> settings) {
    // The cost-based planner takes seconds to load, and plain statements gain nothing by it.
    session.set("hive.cbo.enable", "false");
    settings.forEach(session::set);
    session.set("hive.variable.substitute", "false");
    return session;
  }

  @Override
  public TextResult select(String query, int maxRows) throws IOException, InterruptedException {
    return inSession(
        session -> {
          session.set("hive.variable.substitute", "false");
          // Generated SQL may sort in a subquery, and only rename or drop columns outside it.
          session.set("hive.remove.orderby.in.subquery", "false");
          return session.runSql(query, maxRows);
        });
  }

  @Override
  public List<TextResult> runScript(String script, int maxRows)
      throws IOException, InterruptedException {
    HiveScript statements = new HiveScript(script);
    return inSession(session -> statements.run(sql -> session.runCommand(sql, maxRows)));
  }

  @Override
  public Optional<HiveTable> describe(TableName name) throws IOException, InterruptedException {
    return ask(
        hive ->
            Optional.ofNullable(hive.getTable(lower(name.database()), lower(name.name()), false))
                .map(table -> describe(name, table)));
  }

  private static HiveTable describe(TableName name, Table table) {
    List<HiveTable.Field> fields = new ArrayList<>();
    table.getCols().forEach(column -> fields.add(field(column, false)));
    table.getPartCols().forEach(column -> fields.add(field(column, true)));
    String location = table.isView() ? "" : table.getDataLocation().toString();
    return new HiveTable(name, fields, table.isView(), location, table.getParameters());
  }

  private static HiveTable.Field field(FieldSchema column, boolean partition) {
    return new HiveTable.Field(upper(column.getName()), column.getType(), partition);
  }

  @Override
  public <T> T askMetastore(Question<T> question) throws IOException, InterruptedException {
    return ask(question::ask);
  }

  @Override
  public List<String> databases() throws IOException, InterruptedException {
    return ask(hive -> hive.getAllDatabases().stream().map(DriverHive::upper).sorted().toList());
  }

  @Override
  public List<TableName> tables(String database) throws IOException, InterruptedException {
    String name = lower(database);
    List<String> all = ask(hive -> hive.databaseExists(name) ? hive.getAllTables(name) : List.of());
    // Hive also allows names with punctuation, which no definition can use.
    return all.stream()
        .filter(table -> table.matches("\\w+"))
        .sorted()
        .map(table -> new TableName(database, table))
        .toList();
  }

  @Override
  public Map<String, String> hcatalogSettings(TableName name)
      throws IOException, InterruptedException {
    Configuration input = configuration();
    input.setBoolean(HCatConstants.HCAT_HIVE_CLIENT_DISABLE_CACHE, true);
    ask(hive -> HCatInputFormat.setInput(input, lower(name.database()), lower(name.name())));
    return Map.of(HCatConstants.HCAT_KEY_JOB_INFO, input.getRaw(HCatConstants.HCAT_KEY_JOB_INFO));
  }

  @FunctionalInterface
  private interface Work<T> {
    T run(Session session) throws IOException, InterruptedException;
  }

  private <T> T ask(Session.Lookup<T> lookup) throws IOException, InterruptedException {
    return inSession(session -> session.ask(lookup));
  }

  /** Works on a new thread, so that neither Hive's thread-locals nor our interrupts get across. */
  private <T> T inSession(Work<T> work) throws IOException, InterruptedException {
    Cancellation cancellation = new Cancellation();
    return SessionThread.call(
        () -> {
          try (Session session = open(cancellation)) {
            return work.run(session);
          }
        },
        task -> new Thread(THREADS, task, "hive-session", STACK_BYTES),
        (worker, interrupt) -> {
          cancellation.request();
          Uninterruptibles.joinUninterruptibly(worker);
        });
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  private static String upper(String name) {
    return name.toUpperCase(Locale.ROOT);
  }
}
