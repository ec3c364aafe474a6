package io.kylinmr.hadoop.jobs.task;

import java.io.IOException;
import org.apache.hadoop.mapreduce.Job;

/** What a job reads: batches of rows, or blocks. */
@FunctionalInterface
public interface JobInput {
  /** Gives the job an input format whose values are those that its mapper takes. */
  void feed(Job job) throws IOException, InterruptedException;
}
