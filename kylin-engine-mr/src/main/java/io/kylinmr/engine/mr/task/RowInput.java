package io.kylinmr.engine.mr.task;

import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import org.apache.hadoop.mapreduce.Job;

/** Rows, as the input of a job. */
@FunctionalInterface
public interface RowInput {
  /** Gives the job an input format whose values are {@link RowBatch}es of the flat columns. */
  void feed(Job job) throws IOException, InterruptedException;
}
