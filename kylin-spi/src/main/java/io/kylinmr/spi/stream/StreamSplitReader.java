package io.kylinmr.spi.stream;

import io.kylinmr.cube.segment.EventTimes;
import io.kylinmr.cube.stored.BadMessage;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.MessageReader;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskContext;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a split of a {@link StreamInput}, and leaves a {@link SplitReport} at its end. */
public abstract class StreamSplitReader implements SplitReader<RowBatch> {
  private static final Duration WAIT = Duration.ofSeconds(1);

  /**
   * Reads just the one partition whose start and end differ, and no message from its end on. It
   * must fail if the broker stays silent for too long, since it is polled until it gets there.
   */
  protected abstract MessageReader messages(OffsetRange part, TaskContext task)
      throws IOException, InterruptedException;

  @Override
  public final Records<RowBatch> open(String split, TaskContext task)
      throws IOException, InterruptedException {
    OffsetRange part = StreamInput.SPLIT.read(split, "A stream's split");
    StreamInput.Plan plan = StreamInput.Plan.of(task);
    return new Rows(part, plan, task, messages(part, task));
  }

  private static final class Rows implements Records<RowBatch> {
    private final OffsetRange part;
    private final int partition;
    private final StreamInput.Plan plan;
    private final TaskContext task;
    private final MessageReader messages;
    private final Function<RowBatch, EventTimes> timesOf;
    private final List<BadMessage> kept = new ArrayList<>();
    private EventTimes times = EventTimes.NONE;
    private long reached;
    private long rows;
    private long bad;

    Rows(OffsetRange part, StreamInput.Plan plan, TaskContext task, MessageReader messages) {
      this.part = part;
      this.plan = plan;
      this.task = task;
      this.messages = messages;
      partition = part.end().offsets().size() - 1;
      reached = part.start().of(partition);
      timesOf = EventTimes.finder(plan.partitioning(), plan.columns());
    }

    @Override
    public @Nullable RowBatch next() throws IOException, InterruptedException {
      while (reached < part.end().of(partition)) {
        MessageReader.Batch batch = messages.poll(WAIT);
        reached = batch.reached().of(partition);
        batch.bad().forEach(this::count);
        if (batch.rows().size() > 0) {
          rows += batch.rows().size();
          times = times.plus(timesOf.apply(batch.rows()));
          batch.rows().setRejects(this::reject);
          return batch.rows();
        }
      }
      kept.sort(Comparator.comparingLong(BadMessage::offset));
      new SplitReport(part.length(), rows, times, bad, kept)
          .write(task.folderAt(plan.reports()), partition, part.start().of(partition));
      return null;
    }

    private void reject(String reason, int row) {
      rows--;
      count(messages.asBad(row, reason));
    }

    private void count(BadMessage message) {
      bad++;
      if (kept.size() < BadMessage.MOST_KEPT) {
        kept.add(message);
      }
    }

    @Override
    public float progress() {
      return Math.min(1, (float) (reached - part.start().of(partition)) / part.length());
    }

    @Override
    public void close() throws IOException {
      messages.close();
    }
  }
}
