package io.kylinmr.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.task.TaskInput;
import java.io.IOException;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.util.ReflectionUtils;

/** A task that has Hadoop's configuration, with the plug-ins' settings in it. */
public record HadoopTask(Configuration conf, Credentials credentials) implements TaskContext {
  public HadoopTask(Configuration conf) {
    this(conf, new Credentials());
  }

  /** Hadoop hands a job's credentials to its tasks apart from its configuration. */
  public static void addSecrets(TaskInput<?> input, Credentials credentials) throws IOException {
    input
        .secrets()
        .forEach((key, secret) -> credentials.addSecretKey(new Text(key), secret.getBytes(UTF_8)));
  }

  /** Plug-ins that read Hadoop's files run only on engines that give their tasks this context. */
  public static HadoopTask of(TaskContext task) {
    return (HadoopTask) task;
  }

  /** A task in this process, with a copy of {@code conf}. */
  public static HadoopTask with(Configuration conf, Map<String, String> settings) {
    Configuration own = new Configuration(conf);
    settings.forEach(own::set);
    return new HadoopTask(own);
  }

  /** Reads all of an input on the calling thread. */
  public static <T> void read(TaskInput<T> input, Configuration conf, Consumer<T> records)
      throws IOException, InterruptedException {
    HadoopTask task = with(conf, input.settings());
    addSecrets(input, task.credentials());
    SplitReader<T> reader = ReflectionUtils.newInstance(input.reader(), null);
    for (Split split : input.splits(Long.MAX_VALUE)) {
      try (SplitReader.Records<T> open = reader.open(split.descriptor(), task)) {
        for (T record = open.next(); record != null; record = open.next()) {
          if (Thread.interrupted()) {
            throw new InterruptedException();
          }
          records.accept(record);
        }
      }
    }
  }

  /** The raw value, without Hadoop's expansion of variables. */
  @Override
  public String setting(String key) {
    return requireNonNull(conf.getRaw(key), key);
  }

  @Override
  public String secret(String key) {
    return new String(requireNonNull(credentials.getSecretKey(new Text(key)), key), UTF_8);
  }

  @Override
  public HadoopFolder folderAt(String location) {
    return new HadoopFolder(conf, new Path(location));
  }

  /** For Hadoop's own record readers. */
  public TaskAttemptContext attempt() {
    return new TaskAttemptContextImpl(conf, new TaskAttemptID());
  }
}
