package io.kylinmr.source.jdbc;

import static java.util.Objects.requireNonNull;

import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.source.TableScan;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One state of some tables, and the connections that are counted for it. For one thread. */
final class Transaction implements Closeable {
  private final Semaphore free;
  private final Session session;
  private final Map<TableName, Relation> tables = new HashMap<>();
  private int held = 1;
  private @Nullable JdbcInput input;

  /** Waits this long for one of the {@code free} connections. */
  Transaction(Login login, Semaphore free, Duration patience, Collection<TableName> names)
      throws IOException, InterruptedException {
    this.free = free;
    if (!free.tryAcquire(patience.toMillis(), TimeUnit.MILLISECONDS)) {
      throw new ConflictException(
          "All this server's connections to the database have been in use for %d seconds. Try again after the running builds, or raise %s."
              .formatted(patience.toSeconds(), JdbcSettings.MAX_CONNECTIONS.key()));
    }
    try {
      session = new Session(login);
    } catch (IOException | RuntimeException e) {
      free.release();
      throw e;
    }
    try {
      session.run("Cannot begin a transaction in the database", () -> begin(names));
    } catch (IOException | InterruptedException | RuntimeException e) {
      close();
      throw e;
    }
  }

  private Transaction begin(Collection<TableName> names) throws SQLException {
    for (TableName name : names) {
      Relation.find(session, name).ifPresent(found -> tables.put(name, found));
    }
    session.dialect().begin(session, tables.values());
    return this;
  }

  Session session() {
    return session;
  }

  Optional<Relation> find(TableName name) throws SQLException {
    return tables.containsKey(name) ? Optional.of(tables.get(name)) : Relation.find(session, name);
  }

  private Relation existing(TableScan scan) throws SQLException {
    return find(scan.table().name())
        .orElseThrow(() -> new InvalidInputException(Relation.missing(scan.table().name())));
  }

  Select select(TableScan scan) throws SQLException {
    return Select.of(session, existing(scan), scan);
  }

  /** Takes as many connections for tasks as are wanted and free. Empty if tasks cannot read. */
  Optional<JdbcInput> share(TableScan scan) throws SQLException {
    Select select = select(scan);
    Optional<Dialect.Sharing> sharing = session.dialect().share(session, existing(scan), select);
    int wanted = sharing.isEmpty() ? 0 : scan.settings().get(JdbcSettings.MAPPERS);
    while (held <= wanted && free.tryAcquire()) {
      held++;
    }
    input =
        held == 1 || wanted == 0
            ? null
            : new JdbcInput(session.login(), scan, select, sharing.orElseThrow(), held - 1);
    return Optional.ofNullable(input);
  }

  JdbcInput shared() {
    return requireNonNull(input);
  }

  @Override
  public void close() {
    session.close();
    free.release(held);
    held = 0;
  }
}
