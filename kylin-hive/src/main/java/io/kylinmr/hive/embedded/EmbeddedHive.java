package io.kylinmr.hive.embedded;

import com.google.common.base.Suppliers;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.hive.HiveZone;
import io.kylinmr.hive.driver.Cancellation;
import io.kylinmr.hive.driver.DriverConf;
import io.kylinmr.hive.driver.DriverHive;
import io.kylinmr.hive.driver.JobRuntime;
import io.kylinmr.hive.driver.Session;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.settings.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;

/**
 * Hive in this process, started when first needed. Statements that run MapReduce jobs take turns;
 * the others do not wait for them. Hive's metastore is static, so a process may have only one home
 * open at a time.
 */
public final class EmbeddedHive extends DriverHive implements Closeable {

  private final HiveHome home;
  private final Supplier<HiveConf> conf;
  private final JobRuntime jobs = new LocalJobs();

  /** The metastore creates its own tables on first use, which is not safe from two threads. */
  private final Lock metastore = new ReentrantLock(true);

  /** Tells the threads of Hive's local tasks from those of our own. */
  private final ThreadGroup threads = new ThreadGroup("hive");

  private volatile boolean started;
  private volatile boolean closed;

  public EmbeddedHive(Path home, Settings settings) {
    super(HiveZone.chosen(settings).orElse(ZoneId.of("UTC")));
    this.home = new HiveHome(home);
    Map<String, String> overrides = HiveSettings.OVERRIDES.ofServer(settings);
    conf = Suppliers.memoize(() -> configure(overrides));
  }

  private HiveConf configure(Map<String, String> overrides) {
    HiveConf conf = new HiveConf(EmbeddedHadoop.configuration(home.scratch()), HiveConf.class);
    tuneMetastore(conf);
    conf.setInt("hive.exec.counters.pull.interval", 20);
    DriverConf.tune(conf, overrides, timeZone(), home.scratch());
    jobs.fixedSettings().forEach(conf::set);
    conf.set("hive.metastore.uris", "");
    conf.set("javax.jdo.option.ConnectionURL", home.jdbcUrl() + ";create=true");
    conf.set("hive.metastore.warehouse.dir", home.warehouse());
    conf.set("hive.exec.scratchdir", home.scratch().resolve("jobs").toString());
    conf.set("hive.repl.rootdir", home.scratch().resolve("replication").toString());
    return conf;
  }

  private static void tuneMetastore(HiveConf conf) {
    // Hive's jars hold no schema scripts, so each table is created on first use. Direct SQL would
    // trip over those that are still missing.
    conf.setBoolean("datanucleus.schema.autoCreateAll", true);
    conf.setBoolean("hive.metastore.schema.verification", false);
    conf.setBoolean("hive.metastore.try.direct.sql", false);
    // The default one turns managed tables into external ones.
    conf.set("metastore.metadata.transformer.class", " ");
    // Nothing here is a passing network fault.
    conf.setInt("hive.hmshandler.retry.attempts", 1);
    conf.set("hive.hmshandler.retry.interval", "0ms");
    conf.setInt("hive.metastore.failure.retries", 0);
    conf.setInt("datanucleus.connectionPool.maxPoolSize", 8);
  }

  @Override
  public Hive forStep(String owner, Settings settings, StepContext context) {
    return this;
  }

  @Override
  public Map<String, Partition> partitions(Table table, List<String> names)
      throws IOException, InterruptedException {
    if (names.isEmpty()) {
      return Map.of();
    }
    // On a session's thread, since an interrupt would close Derby's files.
    return askMetastore(
        unused -> {
          try (Connection derby = DriverManager.getConnection(home.jdbcUrl())) {
            return new PartitionRows(derby).read(table.getId(), Set.copyOf(names));
          } catch (SQLException e) {
            throw new IOException("Hive's metastore failed: " + e.getMessage(), e);
          }
        });
  }

  @Override
  public Configuration configuration() {
    return new Configuration(conf.get());
  }

  /** Closes the metastore's files, if it was ever started. Stop running statements first. */
  @Override
  public void close() throws IOException {
    metastore.lock();
    try {
      closed = true;
      if (started) {
        started = false;
        home.closeDatabase();
      }
    } finally {
      metastore.unlock();
    }
  }

  @Override
  protected ThreadGroup threadGroup() {
    return threads;
  }

  @Override
  protected Session open(Cancellation cancellation) throws IOException, InterruptedException {
    start(cancellation);
    return new Session(conf.get(), metastore, jobs, cancellation);
  }

  private void start(Cancellation cancellation) throws IOException, InterruptedException {
    cancellation.acquire(metastore);
    try {
      if (closed) {
        throw new IOException("Hive has been shut down.");
      }
      if (!started) {
        home.prepare();
        try (Session session = new Session(conf.get(), metastore, jobs, new Cancellation())) {
          session.ask(hive -> hive.getDatabase("default"));
        }
        home.markComplete();
        started = true;
      }
    } finally {
      metastore.unlock();
    }
  }
}
