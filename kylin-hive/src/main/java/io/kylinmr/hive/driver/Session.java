package io.kylinmr.hive.driver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.kylinmr.hive.Hive.MetastoreCall;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.spi.source.TextResult;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import org.apache.hadoop.hive.common.io.SessionStream;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.DriverFactory;
import org.apache.hadoop.hive.ql.IDriver;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.hooks.ReadEntity;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.processors.CommandProcessor;
import org.apache.hadoop.hive.ql.processors.CommandProcessorException;
import org.apache.hadoop.hive.ql.processors.CommandProcessorFactory;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** A Hive session, which belongs to the thread that opens it. */
public final class Session implements AutoCloseable {
  private final HiveConf conf;
  private final SessionState state;
  private final Lock metastore;
  private final JobRuntime jobs;
  private final Cancellation cancellation;

  public Session(HiveConf base, Lock metastore, JobRuntime jobs, Cancellation cancellation)
      throws IOException {
    this.metastore = metastore;
    this.jobs = jobs;
    this.cancellation = cancellation;
    conf = new HiveConf(base);
    String id = UUID.randomUUID().toString();
    // Hive prints any id that it has to make up.
    conf.setVar(HiveConf.ConfVars.HIVE_SESSION_ID, id);
    conf.setVar(
        HiveConf.ConfVars.DOWNLOADED_RESOURCES_DIR,
        conf.getVar(HiveConf.ConfVars.DOWNLOADED_RESOURCES_DIR) + "-" + id);
    state = new SessionState(conf);
    // Otherwise DESCRIBE pads its values for a terminal, and sessions share a cache of plans.
    state.setIsHiveServerQuery(true);
    SessionStream nowhere = new SessionStream(OutputStream.nullOutputStream());
    state.out = nowhere;
    state.err = nowhere;
    state.info = nowhere;
    state.childOut = nowhere;
    state.childErr = nowhere;
    conf.setVar(HiveConf.ConfVars.HIVE_SESSION_ID, jobs.folderName(conf, id));
    SessionState.start(state);
    conf.setVar(HiveConf.ConfVars.HIVE_SESSION_ID, id);
  }

  public void set(String key, String value) {
    conf.set(key, value);
  }

  /** Runs SQL, or one of the commands that are not SQL, such as SET. */
  TextResult runCommand(String text, int maxRows) throws IOException, InterruptedException {
    String[] words = text.split("\\s+");
    try {
      CommandProcessor command = CommandProcessorFactory.getForHiveCommand(words, conf);
      if (command == null) {
        return runSql(text, maxRows);
      }
      ByteArrayOutputStream printed = new ByteArrayOutputStream();
      state.out = new SessionStream(printed, true, UTF_8.name());
      command.run(text.substring(words[0].length()).strip());
      List<List<@Nullable String>> lines = new ArrayList<>();
      printed.toString(UTF_8).lines().forEach(line -> lines.add(List.of(line)));
      return lines.isEmpty() ? TextResult.NONE : limited(List.of(words[0]), lines, maxRows);
    } catch (CommandProcessorException | SQLException e) {
      throw HiveErrors.refusal(e);
    }
  }

  TextResult runSql(String sql, int maxRows) throws IOException, InterruptedException {
    jobs.fixedSettings().forEach(conf::set);
    try (IDriver driver = DriverFactory.newDriver(conf)) {
      if (!compileAndRunIfNoJobs(driver, sql)) {
        jobs.run(driver, cancellation);
      }
      return fetch(driver, maxRows);
    } catch (CommandProcessorException e) {
      throw HiveErrors.refusal(e);
    }
  }

  /** EXPLAIN would tell the same, but needs Tez's classes for some plans. */
  Set<String> inputsOf(String sql) throws IOException, InterruptedException {
    jobs.fixedSettings().forEach(conf::set);
    cancellation.acquire(metastore);
    try (IDriver driver = DriverFactory.newDriver(conf)) {
      driver.compileAndRespond(sql);
      return driver.getPlan().getInputs().stream().map(ReadEntity::getName).collect(toSet());
    } catch (CommandProcessorException e) {
      throw HiveErrors.refusal(e);
    } finally {
      metastore.unlock();
    }
  }

  private boolean compileAndRunIfNoJobs(IDriver driver, String sql)
      throws CommandProcessorException, InterruptedException {
    cancellation.acquire(metastore);
    try {
      driver.compileAndRespond(sql);
      boolean noJobs = Utilities.getMRTasks(driver.getPlan().getRootTasks()).isEmpty();
      if (noJobs) {
        driver.run();
      }
      return noJobs;
    } finally {
      metastore.unlock();
    }
  }

  private TextResult fetch(IDriver driver, int maxRows) throws IOException {
    // MSCK gives lines of text, and names no column for them.
    List<FieldSchema> columns =
        Objects.requireNonNullElse(
            driver.getSchema().getFieldSchemas(), List.of(new FieldSchema("result", "string", "")));
    List<List<@Nullable String>> rows = new ArrayList<>();
    List<Object> page = new ArrayList<>();
    try {
      while (rows.size() <= maxRows && driver.getResults(page)) {
        // EXPLAIN and MSCK give lines of text.
        page.forEach(
            row ->
                rows.add(
                    asText(row instanceof Object[] values ? values : new Object[] {row}, columns)));
        page.clear();
        cancellation.check();
      }
    } catch (IOException | RuntimeException e) {
      HiveErrors.throwIfOutage(e);
      throw new InvalidInputException("Hive cannot read the rows: " + HiveErrors.rootMessage(e), e);
    }
    if (driver.getFetchTask() == null && rows.isEmpty()) {
      return TextResult.NONE;
    }
    return limited(columns.stream().map(FieldSchema::getName).toList(), rows, maxRows);
  }

  private static List<@Nullable String> asText(Object[] row, List<FieldSchema> columns) {
    List<@Nullable String> values = new ArrayList<>(row.length);
    for (int i = 0; i < row.length; i++) {
      if (row[i] instanceof HiveDecimal decimal) {
        values.add(decimal.toFormatString(DataType.parse(columns.get(i).getType()).scale()));
      } else {
        values.add(Objects.toString(row[i], null));
      }
    }
    return values;
  }

  private static TextResult limited(
      List<String> columns, List<List<@Nullable String>> rows, int maxRows) {
    return new TextResult(
        columns, rows.subList(0, Math.min(maxRows, rows.size())), rows.size() > maxRows);
  }

  public <T> T ask(MetastoreCall<T> call) throws IOException, InterruptedException {
    cancellation.acquire(metastore);
    try {
      return call.apply(Hive.get(conf));
    } catch (HiveException | TException e) {
      throw HiveErrors.ofMetastore(e);
    } finally {
      metastore.unlock();
    }
  }

  @Override
  public void close() throws IOException {
    try {
      state.close();
    } finally {
      Hive.closeCurrent();
    }
  }
}
