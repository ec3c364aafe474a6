package io.kylinmr.hive.cluster;

import com.google.common.base.Suppliers;
import io.kylinmr.hadoop.cluster.ClusterHadoop;
import io.kylinmr.hadoop.cluster.SiteFolder;
import io.kylinmr.hadoop.cluster.Yarn;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.hive.HiveZone;
import io.kylinmr.hive.driver.Cancellation;
import io.kylinmr.hive.driver.DriverConf;
import io.kylinmr.hive.driver.DriverHive;
import io.kylinmr.hive.driver.Session;
import io.kylinmr.hive.driver.SiteHooks;
import io.kylinmr.hive.jdbc.HiveServer;
import io.kylinmr.hive.metastore.MetastoreService;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.mapreduce.Counters;

/** Compiles statements in this process, against the metastore service, and runs them on YARN. */
public final class ClusterHive extends DriverHive {
  private static final String SCRATCH_KEY = "hive.exec.scratchdir";
  private static final String SITE_FILE = "hive-site.xml";

  private final Supplier<HiveConf> conf;
  private final MetastoreService service;
  private final Lock metastore;
  private final Yarn yarn;
  private final Workspace workspace;
  private final Optional<YarnJobs.Step> step;

  /** {@code scratch} is a local folder for temporary files. */
  public static ClusterHive of(
      ClusterHadoop hadoop,
      Map<String, String> environment,
      java.nio.file.Path scratch,
      Settings settings,
      ZoneId machineZone) {
    SiteFolder folder = SiteFolder.named("HIVE_CONF_DIR", environment, SITE_FILE);
    Map<String, String> site = new TreeMap<>(folder.read(SITE_FILE));
    Map<String, String> overrides = HiveSettings.OVERRIDES.ofServer(settings);
    String key = HiveConf.ConfVars.METASTORE_URIS.varname;
    String uris =
        overrides.getOrDefault(
            key, site.getOrDefault("metastore.thrift.uris", site.getOrDefault(key, "")));
    // Without them Hive would open the metastore's database itself.
    if (uris.isBlank()) {
      throw folder.lacks("the metastore service's address as " + key);
    }
    site.remove("metastore.thrift.uris");
    site.put(key, uris);
    ZoneId zone =
        HiveZone.chosen(settings)
            .or(() -> HiveZone.parse(site.get(HiveZone.KEY), HiveZone.KEY + " in " + SITE_FILE))
            .orElse(HiveZone.plain(machineZone));
    return new ClusterHive(
        zone,
        Suppliers.memoize(
            () -> {
              HiveConf conf = configure(hadoop, site, overrides, zone, scratch);
              if (HiveServer.isWanted(settings)) {
                SiteHooks.leaveGuardsToHiveServer(conf);
              } else {
                SiteHooks.checkGuards(conf);
              }
              return conf;
            }),
        new MetastoreService(),
        new ReentrantLock(true),
        hadoop.yarn(),
        hadoop.workspace(),
        Optional.empty());
  }

  private ClusterHive(
      ZoneId zone,
      Supplier<HiveConf> conf,
      MetastoreService service,
      Lock metastore,
      Yarn yarn,
      Workspace workspace,
      Optional<YarnJobs.Step> step) {
    super(zone);
    this.conf = conf;
    this.service = service;
    this.metastore = metastore;
    this.yarn = yarn;
    this.workspace = workspace;
    this.step = step;
  }

  private static HiveConf configure(
      ClusterHadoop hadoop,
      Map<String, String> site,
      Map<String, String> overrides,
      ZoneId zone,
      java.nio.file.Path scratch) {
    HiveConf conf = new HiveConf(hadoop.configuration(), HiveConf.class);
    site.forEach(conf::set);
    DriverConf.tune(conf, overrides, zone, scratch);
    conf.set(SCRATCH_KEY, new Path(hadoop.root(), "hive").toString());
    return conf;
  }

  @Override
  public Hive forStep(String owner, Settings settings, StepContext context) throws IOException {
    // Jobs of an earlier server have lost their driver, so nothing could use their output.
    yarn.kill(owner);
    HiveConf own = new HiveConf(conf.get());
    HiveSettings.OVERRIDES.ofCube(settings).forEach(own::set);
    // In the work folder, what a crash leaves is deleted with the job's other files.
    own.set(SCRATCH_KEY, workspace.workFolder(owner).describe("hive"));
    return new ClusterHive(
        timeZone(),
        () -> own,
        service,
        metastore,
        yarn,
        workspace,
        Optional.of(new YarnJobs.Step(owner, context, new Counters())));
  }

  @Override
  public Configuration configuration() {
    return new Configuration(conf.get());
  }

  @Override
  protected Session open(Cancellation cancellation) throws IOException, InterruptedException {
    Session session =
        new Session(service.adapt(conf.get()), metastore, new YarnJobs(yarn, step), cancellation);
    try {
      // The compiler would report a metastore that is down as a fault of the statement.
      session.ask(hive -> hive.getDatabase("default"));
      return session;
    } catch (IOException | InterruptedException | RuntimeException e) {
      session.close();
      throw e;
    }
  }
}
