package io.kylinmr.source.jdbc;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.stored.Tally;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.settings.SettingKeys;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.DirectReading;
import io.kylinmr.spi.source.RowSource;
import io.kylinmr.spi.source.SourceBrowser;
import io.kylinmr.spi.source.SourceCatalog;
import io.kylinmr.spi.source.TableScan;
import io.kylinmr.spi.task.TaskInput;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.Closeable;
import java.io.IOException;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/**
 * The one database that the server's settings name. It connects only when it is asked for
 * something.
 */
public final class JdbcSource implements RowSource {
  /** Somebody is waiting for the work that is not a build's. */
  private static final Duration BRIEFLY = Duration.ofSeconds(30);

  /** Work in a transaction. */
  @FunctionalInterface
  interface Work<T> {
    T in(Transaction transaction) throws SQLException, IOException, InterruptedException;
  }

  private final Settings settings;
  private final Semaphore free;
  private final Map<Thread, Transaction> frozen = new ConcurrentHashMap<>();

  public JdbcSource(Settings settings) {
    this.settings = settings;
    free = new Semaphore(settings.get(JdbcSettings.MAX_CONNECTIONS), true);
  }

  @Override
  public boolean isLive() {
    return true;
  }

  @Override
  public Closeable freeze(List<Table> tables) throws IOException, InterruptedException {
    Thread thread = Thread.currentThread();
    if (frozen.containsKey(thread)) {
      return () -> {};
    }
    Duration patience = Duration.ofSeconds(settings.get(JdbcSettings.TIMEOUT_SECONDS));
    Transaction transaction =
        new Transaction(
            Login.of(settings), free, patience, tables.stream().map(Table::name).toList());
    frozen.put(thread, transaction);
    return () -> {
      frozen.remove(thread, transaction);
      transaction.close();
    };
  }

  /** In this thread's frozen transaction, or else in one of its own. */
  <T> T run(List<TableName> tables, Work<T> work) throws IOException, InterruptedException {
    String subject =
        tables.isEmpty()
            ? "Cannot ask the database"
            : "Cannot read %s from the database".formatted(tables.get(0));
    Transaction open = frozen.get(Thread.currentThread());
    if (open != null) {
      return open.session().run(subject, () -> work.in(open));
    }
    try (Transaction own = new Transaction(Login.of(settings), free, BRIEFLY, tables)) {
      return own.session().run(subject, () -> work.in(own));
    }
  }

  private <T> T run(TableScan scan, Work<T> work) throws IOException, InterruptedException {
    return run(List.of(scan.table().name()), work);
  }

  @Override
  public void read(TableScan scan, Consumer<RowBatch> batches)
      throws IOException, InterruptedException {
    run(scan, transaction -> read(transaction, scan, transaction.select(scan), "", batches));
  }

  private static Select read(
      Transaction transaction,
      TableScan scan,
      Select select,
      String condition,
      Consumer<RowBatch> batches)
      throws IOException, InterruptedException {
    new ResultBatches(transaction.session(), scan, select.fields(), select.sql(condition))
        .forEach(batches);
    return select;
  }

  @Override
  public Optional<DirectReading> planFacts(TableScan scan, SharedFolder work, StepContext context)
      throws IOException, InterruptedException {
    Transaction transaction = frozen();
    context.log(run(scan, same -> transaction.select(scan)).sql());
    Optional<JdbcInput> input = run(scan, same -> transaction.share(scan));
    input.ifPresent(
        it ->
            context.log("Up to %d tasks read it under one snapshot.".formatted(it.connections())));
    return input.map(it -> new DirectReading(it.sharing().rows(), it.sharing().bytes(), null));
  }

  @Override
  public TaskInput<RowBatch> facts(TableScan scan, SharedFolder work) {
    return frozen().shared();
  }

  private Transaction frozen() {
    return requireNonNull(
        frozen.get(Thread.currentThread()), "Tasks read only while the tables are frozen");
  }

  @Override
  public double sample(TableScan scan, long wanted, Consumer<RowBatch> batches)
      throws IOException, InterruptedException {
    return run(
        scan,
        transaction -> {
          Session session = transaction.session();
          Select select = transaction.select(scan);
          double chance = wanted / Double.parseDouble(session.value(select.countSql()));
          Optional<String> condition =
              chance < 0.5 ? session.dialect().sample(session, chance) : Optional.empty();
          read(transaction, scan, select, condition.orElse(""), batches);
          return condition.isPresent() ? chance : 1;
        });
  }

  @Override
  public Optional<List<Tally>> tally(TableScan scan, List<Extent> parts, boolean checksums)
      throws IOException, InterruptedException {
    return run(
        scan,
        transaction -> {
          Session session = transaction.session();
          Select select = transaction.select(scan);
          Optional<String> hash =
              checksums
                  ? session.dialect().hash(select.fields().stream().map(Field::select).toList())
                  : Optional.of("0");
          return hash.isEmpty()
              ? Optional.empty()
              : Optional.of(new TallyQuery(session, scan, select, hash.get()).of(parts));
        });
  }

  @Override
  public List<SourceCatalog.IncompatibleColumn> incompatibleColumns(Table declared)
      throws IOException, InterruptedException {
    return run(
        List.of(),
        transaction -> {
          Optional<Relation> table = transaction.find(declared.name());
          return table.isEmpty()
              ? List.of()
              : Relation.incompatibleColumns(declared, table.get().fields(transaction.session()));
        });
  }

  @Override
  public Optional<SourceBrowser> browser() {
    return Optional.of(new JdbcBrowser(this, settings.get(JdbcSettings.TIME_ZONE)));
  }

  /** For doctor: logs in, and says what it finds. */
  public String check() throws IOException, InterruptedException {
    return run(
        List.of(),
        transaction -> {
          DatabaseMetaData database = transaction.session().connection().getMetaData();
          return "%s %d.%d lets this user in. Schemas or databases in sight: %d.%s"
              .formatted(
                  database.getDatabaseProductName(),
                  database.getDatabaseMajorVersion(),
                  database.getDatabaseMinorVersion(),
                  Relation.schemas(transaction.session()).size(),
                  SettingKeys.maySetSecret("", settings.get(JdbcSettings.URL))
                          || !settings.get(JdbcSettings.PASS).isEmpty()
                      ? " kylin.properties seems to hold a password. Keep it only in the file of %s."
                          .formatted(JdbcSettings.PASSWORD_FILE.key())
                      : "");
        });
  }
}
