package io.kylinmr.hive.driver;

import com.google.common.collect.ImmutableMap;
import io.kylinmr.hive.HiveZone;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.io.HiveInputFormat;
import org.apache.hadoop.hive.serde2.SerDeUtils;
import org.apache.hadoop.hive.serde2.thrift.ThriftFormatter;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;

/** The settings under which Hive's driver gives right answers in this process, in any runtime. */
public final class DriverConf {
  /** These beat overrides and SET, since sites and their scripts often name another engine. */
  private static final Map<String, String> FIXED =
      Map.of(
          "hive.execution.engine",
          "mr",
          "hive.exec.parallel",
          "false",
          "hive.exec.submitviachild",
          "false",
          "hive.exec.submit.local.task.via.child",
          "false",
          "hive.session.silent",
          "true",
          // Tez reads subfolders, and writes them for UNION ALL. MapReduce would pass them by.
          FileInputFormat.INPUT_DIR_RECURSIVE,
          "true");

  private DriverConf() {}

  /** The settings that nothing may change, with a runtime's own. */
  public static Map<String, String> fixedWith(Map<String, String> own) {
    return ImmutableMap.<String, String>builder().putAll(FIXED).putAll(own).buildOrThrow();
  }

  /** {@code scratch} is a local folder for temporary files. */
  public static void tune(HiveConf conf, Map<String, String> overrides, ZoneId zone, Path scratch) {
    tuneQueries(conf);
    overrides.forEach(conf::set);
    FIXED.forEach(conf::set);
    conf.set(HiveZone.KEY, zone.getId());
    SiteHooks.dropMissing(conf);
    conf.set("hive.exec.local.scratchdir", scratch.resolve("local").toString());
    conf.set("hive.querylog.location", scratch.resolve("history").toString());
    conf.set("hive.downloaded.resources.dir", scratch.resolve("resources").toString());
    // The default formatter joins a row's values with tabs and spells out NULL.
    conf.set(SerDeUtils.LIST_SINK_OUTPUT_FORMATTER, ThriftFormatter.class.getName());
  }

  private static void tuneQueries(HiveConf conf) {

    conf.setBoolean("orc.proleptic.gregorian", true);
    conf.setBoolean("hive.stats.autogather", false);
    conf.setBoolean("hive.stats.column.autogather", false);
    conf.setBoolean("hive.stats.fetch.column.stats", false);
    // Statistics go stale when files are put into a table's folder.
    conf.setBoolean("hive.compute.query.using.stats", false);
    conf.setBoolean("hive.query.results.cache.enabled", false);
    conf.setBoolean("hive.materializedview.rewriting", false);
    conf.setBoolean("hive.materializedview.rewriting.sql", false);
    // A failed job is never run again unasked, but a failed plan is tried with the simpler planner.
    conf.set("hive.query.reexecution.strategies", "recompile_without_cbo");
    conf.set("hive.query.reexecution.stats.persist.scope", "query");
    // With this cache Hive holds a whole result before the row limit can act.
    conf.setBoolean("hive.fetch.task.caching", false);
    // The debugger asks a cluster for task logs, and prints on the console.
    conf.setBoolean("hive.exec.show.job.failure.debug.info", false);
    conf.setBoolean("hive.exec.job.debug.capture.stacktraces", false);
    // The default, which combines small files, reads a text table's header line as a row.
    conf.set("hive.input.format", HiveInputFormat.class.getName());
    // Vectorized, trunc() of any date gives 1970-01-01; and joins on MapReduce are no faster.
    conf.setBoolean("hive.vectorized.execution.enabled", false);
    // A plan in a file would be written under its escaped path, outside a home that has spaces.
    conf.setBoolean("hive.rpc.query.plan", true);
    conf.setBoolean("hive.merge.mapfiles", false);
    conf.setBoolean("hive.resultset.use.unique.column.names", false);
    // This check reads the whole heap's use, other jobs' garbage included. Bound the input instead.
    conf.setFloat("hive.mapjoin.localtask.max.memory.usage", 1);
    conf.setFloat("hive.mapjoin.followby.gby.localtask.max.memory.usage", 1);
    long smallTableBytes = Runtime.getRuntime().maxMemory() / 300;
    conf.setLong("hive.mapjoin.smalltable.filesize", smallTableBytes);
    conf.setLong("hive.auto.convert.join.noconditionaltask.size", smallTableBytes);
    conf.setFloat("hive.map.aggr.hash.percentmemory", 0.1f);
  }
}
