package io.kylinmr.engine.spark.driver;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.TaskInfo;

/**
 * Runs the jobs that come on standard input, and ends with that input. So it never outlives its
 * server, however that dies.
 */
public final class Driver {
  /** Spark may drop an event, and then only a step's figures are short. */
  private static final int EVENT_WAIT_SECONDS = 5;

  private Driver() {}

  public static void main(String[] arguments) {
    BlockingQueue<Submission> jobs = new LinkedBlockingQueue<>();
    Thread reader = new Thread(() -> readUntilEnd(jobs), "kylin-server");
    reader.setDaemon(true);
    reader.start();
    try {
      serve(new JavaSparkContext(new SparkConf()), jobs);
    } catch (Exception e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      System.err.print(trace);
      new Reply(Reply.Kind.FAILED, trace.toString()).send();
    }
    System.exit(1);
  }

  private static void readUntilEnd(BlockingQueue<Submission> jobs) {
    try {
      while (true) {
        jobs.add((Submission) new ObjectInputStream(System.in).readObject());
      }
    } catch (IOException | ClassNotFoundException ended) {
      System.exit(0);
    }
  }

  private static void serve(JavaSparkContext spark, BlockingQueue<Submission> jobs)
      throws InterruptedException {
    Events events = new Events();
    spark.sc().addSparkListener(events);
    new Reply(Reply.Kind.STARTED, spark.sc().applicationId()).send();
    while (!spark.sc().isStopped()) {
      Submission job = jobs.poll(100, TimeUnit.MILLISECONDS);
      if (job != null) {
        List<String> reports = Stages.run(spark, job);
        events.jobsEnded.tryAcquire(EVENT_WAIT_SECONDS, TimeUnit.SECONDS);
        reports.forEach(report -> new Reply(Reply.Kind.REPORT, report).send());
        new Reply(Reply.Kind.SUCCEEDED, "").send();
      }
    }
  }

  private static final class Events extends SparkListener {
    final Semaphore jobsEnded = new Semaphore(0);

    @Override
    public void onTaskEnd(SparkListenerTaskEnd event) {
      TaskInfo task = event.taskInfo();
      if (task.successful() || task.failed()) {
        String text =
            String.join(
                " ",
                Boolean.toString(event.taskType().equals("ShuffleMapTask")),
                Boolean.toString(task.successful()),
                Long.toString(task.launchTime()),
                Long.toString(task.duration()));
        new Reply(Reply.Kind.TASK_ENDED, text).send();
      }
    }

    @Override
    public void onJobEnd(SparkListenerJobEnd event) {
      jobsEnded.release();
    }
  }
}
