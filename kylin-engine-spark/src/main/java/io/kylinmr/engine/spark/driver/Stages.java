package io.kylinmr.engine.spark.driver;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.engine.spark.driver.JobTasks.Attempt;
import io.kylinmr.engine.spark.driver.JobTasks.Shuffled;
import io.kylinmr.engine.spark.driver.Submission.MapInput;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Spliterators;
import java.util.stream.StreamSupport;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.Partitioner;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * One job as Spark's stages: the mappers, and after a sorting shuffle, any reducers. Its result is
 * one report for each task, however often that ran. A mapper's goes through the shuffle to the
 * first reducer, since Spark keeps the output of one attempt, whereas accumulators would count them
 * all.
 */
record Stages(Broadcast<Submission.Job> job) implements Serializable {
  /** The key of a mapper's report has only its reducer's number. */
  private static final int REPORT_KEY_BYTES = Integer.BYTES;

  static List<String> run(JavaSparkContext spark, Submission submission) {
    if (submission.inputs().isEmpty() && submission.reducers() == 0) {
      return List.of();
    }
    spark.setJobGroup("kylin", submission.name(), true);
    Stages stages = new Stages(spark.broadcast(submission.job()));
    JavaRDD<MapInput> inputs =
        spark.parallelize(submission.inputs(), Math.max(1, submission.inputs().size()));
    JavaRDD<String> reports =
        submission.reducers() == 0
            ? inputs.map(stages::mapOnly)
            : inputs
                .flatMapToPair(stages::map)
                .repartitionAndSortWithinPartitions(
                    new ByPrefix(submission.reducers()), new KeyOrder(stages))
                .mapPartitions(stages::reduce);
    List<String> all = reports.collect();
    // Spark would keep them until a garbage collection, which an idle driver never has.
    reports.rdd().cleanShuffleDependencies(false);
    stages.job.destroy();
    return all;
  }

  private JobTasks tasks() {
    return IsolatedLoader.tasks(job.value().classPath());
  }

  private Attempt attempt() throws IOException {
    ByteArrayOutputStream tokens = new ByteArrayOutputStream();
    UserGroupInformation.getCurrentUser()
        .getCredentials()
        .writeTokenStorageToStream(new DataOutputStream(tokens));
    TaskContext task = TaskContext.get();
    return new Attempt(
        job.value().conf(),
        task.partitionId(),
        Math.toIntExact(task.taskAttemptId()),
        tokens.toByteArray());
  }

  private String mapOnly(MapInput input) throws IOException, InterruptedException {
    return tasks().map(attempt(), input, none -> {});
  }

  private Iterator<Tuple2<byte[], byte[]>> map(MapInput input) throws IOException {
    Attempt attempt = attempt();
    JobTasks tasks = tasks();
    Pipe<Tuple2<byte[], byte[]>> records =
        new Pipe<>(
            out -> {
              String report =
                  tasks.map(
                      attempt, input, made -> out.accept(new Tuple2<>(made.key(), made.value())));
              out.accept(new Tuple2<>(new byte[REPORT_KEY_BYTES], report.getBytes(UTF_8)));
            });
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) ended -> records.close());
    return records;
  }

  private Iterator<String> reduce(Iterator<Tuple2<byte[], byte[]>> sorted)
      throws IOException, InterruptedException {
    List<String> reports = new ArrayList<>();
    Iterator<Shuffled> records =
        StreamSupport.stream(Spliterators.spliteratorUnknownSize(sorted, 0), false)
            .<Shuffled>mapMulti(
                (record, out) -> {
                  if (record._1().length == REPORT_KEY_BYTES) {
                    reports.add(new String(record._2(), UTF_8));
                  } else {
                    out.accept(new Shuffled(record._1(), record._2()));
                  }
                })
            .iterator();
    String own = tasks().reduce(attempt(), records);
    reports.add(own);
    return reports.iterator();
  }

  private static final class ByPrefix extends Partitioner {
    private static final long serialVersionUID = 1L;

    private final int reducers;

    ByPrefix(int reducers) {
      this.reducers = reducers;
    }

    @Override
    public int numPartitions() {
      return reducers;
    }

    @Override
    public int getPartition(Object key) {
      return ByteBuffer.wrap((byte[]) key).getInt();
    }
  }

  /** Reports come first. */
  private static final class KeyOrder implements Comparator<byte[]>, Serializable {
    private static final long serialVersionUID = 1L;

    private final Stages stages;
    private transient @Nullable Comparator<byte[]> ofJob;

    KeyOrder(Stages stages) {
      this.stages = stages;
    }

    @Override
    public int compare(byte[] left, byte[] right) {
      if (left.length == REPORT_KEY_BYTES || right.length == REPORT_KEY_BYTES) {
        return Integer.compare(left.length, right.length);
      }
      if (ofJob == null) {
        ofJob = stages.tasks().keyOrder(stages.job.value().conf());
      }
      return ofJob.compare(left, right);
    }
  }
}
