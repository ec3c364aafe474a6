package io.kylinmr.hive.embedded;

import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.driver.Cancellation;
import io.kylinmr.hive.driver.DriverConf;
import io.kylinmr.hive.driver.DriverHive;
import io.kylinmr.hive.driver.JobRuntime;
import io.kylinmr.hive.driver.Session;
import io.kylinmr.hive.metastore.MetastoreService;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;

/** Reaches a metastore service as a cluster's Hive does, but runs its jobs in this process. */
public final class LocalJobsHive extends DriverHive {
  private final MetastoreService service = new MetastoreService();
  private final JobRuntime jobs = new LocalJobs();
  private final Lock metastore = new ReentrantLock(true);
  private final ThreadGroup threads = new ThreadGroup("hive");
  private final HiveConf conf;

  /** {@code site} is what hive-site.xml would have. */
  public LocalJobsHive(Path scratch, Map<String, String> site) {
    super(ZoneId.of("UTC"));
    conf = new HiveConf(EmbeddedHadoop.configuration(scratch), HiveConf.class);
    site.forEach(conf::set);
    DriverConf.tune(conf, Map.of("hive.exec.counters.pull.interval", "20"), timeZone(), scratch);
    jobs.fixedSettings().forEach(conf::set);
    conf.set("hive.exec.scratchdir", scratch.resolve("jobs").toString());
  }

  @Override
  protected ThreadGroup threadGroup() {
    return threads;
  }

  @Override
  protected Session open(Cancellation cancellation) throws IOException {
    return new Session(service.adapt(conf), metastore, jobs, cancellation);
  }

  @Override
  public Hive forStep(String owner, Settings settings, StepContext context) {
    return this;
  }

  @Override
  public Configuration configuration() {
    return new Configuration(conf);
  }
}
