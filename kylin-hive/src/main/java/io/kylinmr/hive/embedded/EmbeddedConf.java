package io.kylinmr.hive.embedded;

import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.hive.driver.DriverConf;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;

/** The settings under which Hive runs in this process. */
final class EmbeddedConf {
  private EmbeddedConf() {}

  static HiveConf create(HiveHome home, Map<String, String> overrides) {
    HiveConf conf = new HiveConf(EmbeddedHadoop.configuration(home.scratch()), HiveConf.class);
    tuneMetastore(conf);
    conf.setInt("hive.exec.counters.pull.interval", 20);
    DriverConf.tune(conf, overrides, home.scratch());
    new LocalJobs().fixedSettings().forEach(conf::set);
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
}
