package io.kylinmr.hive.driver;

import com.google.common.util.concurrent.Uninterruptibles;
import io.kylinmr.hadoop.site.SiteJars;
import io.kylinmr.hive.Hive;
import io.kylinmr.spi.source.TextResult;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A Hive whose every call is a session of Hive's driver, on a thread of its own. */
public abstract class DriverHive implements Hive {
  private static final long STACK_BYTES = 16 << 20;

  private final ZoneId zone;

  protected DriverHive(ZoneId zone) {
    this.zone = zone;
  }

  @Override
  public ZoneId timeZone() {
    return zone;
  }

  /** Tasks on a cluster are given this JVM's. */
  @Override
  public ZoneId jvmZone() {
    return ZoneId.systemDefault();
  }

  /** The group in which sessions run; null for the caller's. */
  protected @Nullable ThreadGroup threadGroup() {
    return null;
  }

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
  public <T> T askMetastore(MetastoreCall<T> call) throws IOException, InterruptedException {
    return inSession(session -> session.ask(call));
  }

  @FunctionalInterface
  private interface Work<T> {
    T run(Session session) throws IOException, InterruptedException;
  }

  /** Works on a new thread, to keep Hive's thread-locals from us and our interrupts from Hive. */
  private <T> T inSession(Work<T> work) throws IOException, InterruptedException {
    Cancellation cancellation = new Cancellation();
    return SessionThread.call(
        () -> {
          try (Session session = open(cancellation)) {
            return work.run(session);
          } catch (IOException | RuntimeException | NoClassDefFoundError e) {
            SiteJars.throwIfLacking(e);
            throw e;
          }
        },
        task -> new Thread(threadGroup(), task, "hive-session", STACK_BYTES),
        (worker, interrupt) -> {
          cancellation.request();
          Uninterruptibles.joinUninterruptibly(worker);
        });
  }
}
