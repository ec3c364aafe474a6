package io.kylinmr.hadoop.jobs.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.JobOutcome;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskInput;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JobRunnerTest {
  @TempDir Path folder;

  /** Its jobs succeed after the server that began them has stopped. */
  private static final class Outliving implements Launcher {
    @Override
    public Map<String, String> overrides(Settings settings) {
      return Map.of();
    }

    @Override
    public JobOutcome run(Job job, String owner, String attempt, StepContext context)
        throws IOException, InterruptedException {
      FileOutputFormat.getOutputPath(job)
          .getFileSystem(job.getConfiguration())
          .mkdirs(FileOutputFormat.getOutputPath(job));
      throw new InterruptedException();
    }

    @Override
    public Optional<JobOutcome> rejoin(String attempt, StepContext context) {
      return Optional.of(JobOutcome.succeeded(new Counters(), 1));
    }

    @Override
    public void stop(String owner) {}
  }

  private HadoopFolder work() {
    return HadoopFolder.of(EmbeddedHadoop.workspace(folder).workFolder("w"));
  }

  private JobRunner runner() {
    return new JobRunner(new Outliving(), work(), work(), Settings.DEFAULTS);
  }

  @Test
  void aJobIsRejoinedThoughItsInputHasChangedSince() throws Exception {
    HadoopFolder output = work().child("out");
    JobInput files = job -> job.getConfiguration().set("kylinmr.input", "as it was");
    assertThatThrownBy(
            () -> runner().run(runner().newJob("job", output), files, StepContext.unwatched()))
        .isInstanceOf(InterruptedException.class);

    runner()
        .run(
            runner().newJob("job", output),
            job -> fail("The input was looked at again"),
            StepContext.unwatched());

    assertThat(work().exists("out")).isTrue();
  }

  @Test
  void theJobOfAVersionWithOtherClassesIsRunAgain() throws Exception {
    for (String mapper : List.of("earlier.Mapper", "later.Mapper")) {
      Job job = runner().newJob("job", work().child("out"));
      job.getConfiguration().set(MRJobConfig.MAP_CLASS_ATTR, mapper);

      assertThatThrownBy(() -> runner().run(job, fed -> {}, StepContext.unwatched()))
          .isInstanceOf(InterruptedException.class);
    }
  }

  @Test
  void tasksThatWereStoppedDoNotHideWhy() {
    TaskFailures failures = TaskFailures.in(work());
    failures.record(new CancellationException("The task was stopped"));
    failures.record(new UncheckedIOException(new InterruptedIOException("The task was stopped")));
    failures.record(new ClosedByInterruptException());
    failures.record(new IOException(new InterruptedException()));

    assertThatThrownBy(() -> failures.rethrow("job", "No space left on device"))
        .hasMessageStartingWith("The job 'job' failed: No space left on device.");

    failures.record(new SocketTimeoutException("Read timed out"));

    assertThatThrownBy(() -> failures.rethrow("job", "A task failed"))
        .hasMessageContaining("Read timed out");
  }

  @Test
  void aSplitMayListVeryManyFiles() throws Exception {
    Split vast = new Split("x".repeat(21_000_000), 7, List.of());
    Job job = runner().newJob("job", work().child("out"));

    SplitInputFormat.configure(job, new OneSplit(vast), 1);

    assertThat(new SplitInputFormat<>().getSplits(job).get(0).getLength()).isEqualTo(7);
  }

  private interface Unread extends SplitReader<RowBatch> {}

  private record OneSplit(Split split) implements TaskInput<RowBatch> {
    @Override
    public Class<? extends SplitReader<RowBatch>> reader() {
      return Unread.class;
    }

    @Override
    public Map<String, String> settings() {
      return Map.of();
    }

    @Override
    public List<Split> splits(long bytesEach) {
      return List.of(split);
    }
  }
}
