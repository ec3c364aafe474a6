package io.kylinmr.engine.spark;

import com.google.common.base.Splitter;
import io.kylinmr.engine.spark.driver.Submission;
import io.kylinmr.job.StepContext;
import java.util.List;

/** Tells a step how far its job is and what it cost, from the attempts that end. */
final class JobProgress {
  private final StepContext context;
  private final boolean mapsOnly;
  private final int tasks;
  private final long submitted = System.currentTimeMillis();
  private long firstLaunch = Long.MAX_VALUE;
  private int succeeded;
  private int failed;
  private long mapMillis;
  private long reduceMillis;

  JobProgress(Submission job, StepContext context) {
    this.context = context;
    mapsOnly = job.reducers() == 0;
    tasks = job.inputs().size() + job.reducers();
  }

  /** Takes the text of a reply of the kind TASK_ENDED. */
  void add(String attempt) {
    List<String> words = Splitter.on(' ').splitToList(attempt);
    if (Boolean.parseBoolean(words.get(1))) {
      context.progress(Math.min(1, (double) ++succeeded / tasks));
    } else {
      failed++;
    }
    firstLaunch = Math.min(firstLaunch, Long.parseLong(words.get(2)));
    if (mapsOnly || Boolean.parseBoolean(words.get(0))) {
      mapMillis += Long.parseLong(words.get(3));
    } else {
      reduceMillis += Long.parseLong(words.get(3));
    }
  }

  /** Under the keys that MapReduce's jobs have, but for the wait. */
  void finish() {
    if (succeeded > 0) {
      context.info("executor_wait_millis", firstLaunch - submitted);
    }
    context.info("map_millis", mapMillis);
    context.info("reduce_millis", reduceMillis);
    context.info("failed_attempts", failed);
  }
}
