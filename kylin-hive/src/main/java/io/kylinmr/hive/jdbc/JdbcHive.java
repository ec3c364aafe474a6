package io.kylinmr.hive.jdbc;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.util.concurrent.Uninterruptibles;
import io.kylinmr.hadoop.cluster.Yarn;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveSettings;
import io.kylinmr.hive.HiveZone;
import io.kylinmr.hive.driver.HiveErrors;
import io.kylinmr.hive.driver.HiveScript;
import io.kylinmr.hive.driver.SessionThread;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.source.TextResult;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.io.HiveInputFormat;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Hive whose statements each get a session of HiveServer2. */
public final class JdbcHive implements Hive {
  private static final Logger LOG = LoggerFactory.getLogger(JdbcHive.class);

  /** The values without which answers could be stale or wrong. The rest is the site's choice. */
  private static final Map<String, String> NEEDED =
      Map.of(
          "hive.compute.query.using.stats",
          "false",
          "hive.query.results.cache.enabled",
          "false",
          "hive.materializedview.rewriting",
          "false",
          "hive.vectorized.execution.enabled",
          "false",
          "hive.resultset.use.unique.column.names",
          "false",
          "hive.stats.column.autogather",
          "false",
          FileInputFormat.INPUT_DIR_RECURSIVE,
          "true");

  private static final String JVM_ZONE = "system:user.timezone";
  private static final Duration PATIENCE_WITH_CANCEL = Duration.ofSeconds(30);

  private final HiveServer server;
  private final Hive metastore;
  private final Yarn yarn;
  private final boolean direct;
  private final Map<String, String> overrides;
  private final List<String> owners;
  private final Consumer<String> log;

  /** Calls to the metastore go to {@code metastore}, and statements to {@code server}. */
  public JdbcHive(HiveServer server, Hive metastore, Yarn yarn, Settings settings) {

    this(
        server,
        metastore,
        yarn,
        settings.get(HiveSettings.DIRECT_WITH_HIVESERVER2),
        HiveZone.overridesOf(settings),
        List.of(),
        line -> {});
  }

  private JdbcHive(
      HiveServer server,
      Hive metastore,
      Yarn yarn,
      boolean direct,
      Map<String, String> overrides,
      List<String> owners,
      Consumer<String> log) {
    this.server = server;
    this.metastore = metastore;
    this.yarn = yarn;
    this.direct = direct;
    this.overrides = overrides;
    this.owners = owners;
    this.log = log;
  }

  /** HiveServer2's version. Fails if it refuses a setting that a build needs. */
  public String version() throws IOException, InterruptedException {
    return inSession(
        Map.of("hive.input.format", HiveInputFormat.class.getName()), ServerSession::version);
  }

  @Override
  public TextResult run(String statement, Map<String, String> settings)
      throws IOException, InterruptedException {
    Map<String, String> own = new HashMap<>(settings);
    own.put("hive.variable.substitute", "false");
    return inSession(own, session -> session.run(statement, Integer.MAX_VALUE));
  }

  @Override
  public TextResult select(String query, int maxRows) throws IOException, InterruptedException {
    return inSession(
        Map.of("hive.variable.substitute", "false", "hive.remove.orderby.in.subquery", "false"),
        session -> session.run(query, maxRows));
  }

  @Override
  public Set<String> inputsOf(String statement, Map<String, String> settings)
      throws IOException, InterruptedException {
    try {
      JsonNode inputs =
          new ObjectMapper()
              .readTree(run("EXPLAIN DEPENDENCY " + statement, settings).rows().get(0).get(0));
      return Stream.of("tablename", "partitionName")
          .flatMap(field -> inputs.findValuesAsText(field).stream())
          .collect(toSet());
    } catch (InvalidInputException e) {
      // Without Tez's classes, Hive can run some statements that it cannot explain.
      LOG.warn("HiveServer2 cannot say what a statement reads: {}", e.getMessage());
      return Set.of();
    }
  }

  @Override
  public List<TextResult> runScript(String script, int maxRows)
      throws IOException, InterruptedException {
    HiveScript statements = new HiveScript(script);
    String tag = UUID.randomUUID().toString();
    return inSession(
        Map.of(),
        tag,
        session -> statements.run(sql -> explained(session, tag, same -> same.run(sql, maxRows))));
  }

  @Override
  public Hive forStep(String owner, Settings settings, StepContext context) throws IOException {
    yarn.kill(owner);
    Map<String, String> own = new HashMap<>(overrides);
    own.putAll(HiveSettings.OVERRIDES.ofCube(settings));
    return new JdbcHive(
        server, metastore, yarn, direct, own, List.of(owner), new StatementLog(context));
  }

  @FunctionalInterface
  private interface Work<T> {
    T run(ServerSession session) throws SQLException, IOException, InterruptedException;
  }

  private <T> T inSession(Map<String, String> settings, Work<T> work)
      throws IOException, InterruptedException {
    return inSession(settings, UUID.randomUUID().toString(), work);
  }

  /** Works on a new thread, because a socket that has gone silent takes no interrupt. */
  private <T> T inSession(Map<String, String> settings, String tag, Work<T> work)
      throws IOException, InterruptedException {
    return SessionThread.call(
        () -> {
          try (ServerSession session = new ServerSession(server, log)) {
            return explained(
                session,
                tag,
                same -> {
                  same.set(withDefaults(settings, tag), overrides.keySet());
                  return work.run(same);
                });
          }
        },
        task -> new Thread(task, "hiveserver2-session"),
        (worker, interrupt) -> {
          worker.interrupt();
          Uninterruptibles.joinUninterruptibly(worker, PATIENCE_WITH_CANCEL);
          killLeftovers(tag, interrupt);
        });
  }

  private <T> T explained(ServerSession session, String tag, Work<T> work)
      throws IOException, InterruptedException {
    try {
      return work.run(session);
    } catch (SQLException e) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      // Of a MapReduce job, HiveServer2 gives only a number.
      if (String.valueOf(e.getMessage()).contains("MapRedTask")) {
        HiveErrors.throwIfLost(yarn.tagged(tag));
      }
      throw session.explain(e);
    }
  }

  /** HiveServer2 kills its jobs in its own time, and a cancelled step must leave none. */
  private void killLeftovers(String tag, Exception cancel) {
    try {
      yarn.kill(tag);
    } catch (IOException e) {
      cancel.addSuppressed(e);
    }
  }

  private Map<String, String> withDefaults(Map<String, String> settings, String tag) {
    Map<String, String> all = new TreeMap<>(NEEDED);
    all.putAll(overrides);
    all.putAll(settings);
    Stream.of(MRJobConfig.QUEUE_NAME, "mapred.job.queue.name")
        .filter(all::containsKey)
        .forEach(key -> all.putIfAbsent("tez.queue.name", all.get(key)));
    // Only its older name is on HiveServer2's usual whitelist.
    Optional.ofNullable(all.remove(MRJobConfig.NUM_REDUCES))
        .ifPresent(count -> all.put("mapred.reduce.tasks", count));
    String tags =
        Stream.concat(Stream.of(tag), owners.stream()).map(Yarn::tag).collect(joining(","));
    // Hive 4 replaces a job's tags with its own setting, which older versions lack.
    for (String key : List.of(MRJobConfig.JOB_TAGS, "hive.query.tag")) {
      all.merge(key, tags, (theirs, ours) -> theirs + "," + ours);
    }
    return all;
  }

  @Override
  public boolean usesHiveServer() {
    return true;
  }

  @Override
  public boolean allowsDirectReading() {
    return direct;
  }

  @Override
  public void warmUp() throws IOException, InterruptedException {
    metastore.databases();
  }

  @Override
  public <T> T askMetastore(MetastoreCall<T> call) throws IOException, InterruptedException {
    return metastore.askMetastore(call);
  }

  @Override
  public ZoneId timeZone() throws IOException, InterruptedException {
    return zoneIn(List.of(HiveZone.KEY, JVM_ZONE));
  }

  @Override
  public ZoneId jvmZone() throws IOException, InterruptedException {
    return zoneIn(List.of(JVM_ZONE));
  }

  /** The first of these that a session has. It is asked each time, since it may be restarted. */
  private ZoneId zoneIn(List<String> keys) throws IOException, InterruptedException {
    Optional<ZoneId> said =
        inSession(
            Map.of(),
            session -> {
              Optional<ZoneId> found = Optional.empty();
              for (String key : keys) {
                found =
                    found.isPresent()
                        ? found
                        : HiveZone.parse(session.valueOf(key), "HiveServer2's " + key);
              }
              return found;
            });
    return said.isPresent() ? said.get() : metastore.timeZone();
  }

  @Override
  public Configuration configuration() {
    return metastore.configuration();
  }
}
