package io.kylinmr.engine.spark.task;

import com.google.common.base.Throwables;
import com.google.common.io.ByteStreams;
import io.kylinmr.engine.spark.driver.JobTasks;
import io.kylinmr.engine.spark.driver.Submission.MapInput;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ReflectionUtils;
import org.jspecify.annotations.Nullable;

/** Gives each attempt of an executor its configuration, its user and its credentials. */
public final class HadoopTasks implements JobTasks {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(10);
  private static final Duration GRACE = Duration.ofMinutes(1);

  @FunctionalInterface
  private interface Work {
    TaskReport run(Runnable progress)
        throws IOException, InterruptedException, ClassNotFoundException;
  }

  /**
   * One for all tasks, since Hadoop keeps a connection to each file system for each user object.
   */
  private @Nullable UserGroupInformation user;

  /** What {@link #map} takes. */
  public static List<MapInput> inputs(List<InputSplit> splits, Credentials credentials)
      throws IOException {
    byte[] secrets = Writables.toBytes(credentials);
    List<MapInput> inputs = new ArrayList<>();
    for (InputSplit split : splits) {
      Text type = new Text(split.getClass().getName());
      inputs.add(new MapInput(Writables.toBytes(type, (Writable) split), secrets));
    }
    return inputs;
  }

  @Override
  public String map(Attempt attempt, MapInput input, Consumer<Shuffled> shuffle)
      throws IOException, InterruptedException {
    JobConf conf = configurationOf(attempt);
    conf.getCredentials().readFields(ByteStreams.newDataInput(input.credentials()));
    return run(
        conf,
        attempt,
        progress -> {
          DataInput in = ByteStreams.newDataInput(input.split());
          Object split =
              ReflectionUtils.newInstance(conf.getClassByName(Text.readString(in)), conf);
          ((Writable) split).readFields(in);
          return new TaskRun(conf, idOf(attempt, TaskType.MAP), progress)
              .map((InputSplit) split, shuffle);
        });
  }

  @Override
  public String reduce(Attempt attempt, Iterator<Shuffled> sorted)
      throws IOException, InterruptedException {
    JobConf conf = configurationOf(attempt);
    return run(
        conf,
        attempt,
        progress -> new TaskRun(conf, idOf(attempt, TaskType.REDUCE), progress).reduce(sorted));
  }

  @Override
  public Comparator<byte[]> keyOrder(Map<String, String> conf) {
    RawComparator<?> order = configurationOf(conf).getOutputKeyComparator();
    int from = Integer.BYTES;
    return (left, right) ->
        order.compare(left, from, left.length - from, right, from, right.length - from);
  }

  private static TaskAttemptID idOf(Attempt attempt, TaskType type) {
    return new TaskAttemptID("spark", 0, type, attempt.task(), attempt.id());
  }

  private static JobConf configurationOf(Attempt attempt) {
    JobConf conf = configurationOf(attempt.conf());
    conf.setInt(MRJobConfig.TASK_PARTITION, attempt.task());
    // It lies in the container's folder, or the application's, and goes with that.
    conf.set(MRConfig.LOCAL_DIR, System.getProperty("java.io.tmpdir"));
    return conf;
  }

  private static JobConf configurationOf(Map<String, String> values) {
    JobConf conf = new JobConf(false);
    conf.setClassLoader(HadoopTasks.class.getClassLoader());
    values.forEach(conf::set);
    return conf;
  }

  private String run(JobConf conf, Attempt attempt, Work work)
      throws IOException, InterruptedException {
    Thread thread = Thread.currentThread();
    ClassLoader sparks = thread.getContextClassLoader();
    thread.setContextClassLoader(HadoopTasks.class.getClassLoader());
    Duration limit =
        Duration.ofMillis(conf.getLong(MRJobConfig.TASK_TIMEOUT, DEFAULT_TIMEOUT.toMillis()));
    TaskTimeout timeout = new TaskTimeout(limit, GRACE, HadoopTasks::endExecutor);
    PrivilegedExceptionAction<TaskReport> task = () -> work.run(timeout::progress);
    try {
      return userWithTokens(conf, attempt).doAs(task).write();
    } finally {
      thread.setContextClassLoader(sparks);
      timeout.end();
    }
  }

  /** Nothing else stops a thread that ignores interrupts. YARN then starts another executor. */
  private static void endExecutor(IOException hang) {
    System.err.print(Throwables.getStackTraceAsString(hang));
    Runtime.getRuntime().halt(1);
  }

  private synchronized UserGroupInformation userWithTokens(JobConf conf, Attempt attempt)
      throws IOException {
    if (user == null) {
      UserGroupInformation.setConfiguration(conf);
      SecurityUtil.setConfiguration(conf);
      user = UserGroupInformation.createRemoteUser(conf.getUser());
    }
    Credentials renewed = new Credentials();
    renewed.readTokenStorageStream(new DataInputStream(new ByteArrayInputStream(attempt.tokens())));
    // Spark's replace the job's own for the same service, which nobody renews.
    Credentials tokens = new Credentials();
    conf.getCredentials().getTokenMap().forEach(tokens::addToken);
    renewed.getTokenMap().forEach(tokens::addToken);
    user.addCredentials(tokens);
    return user;
  }
}
