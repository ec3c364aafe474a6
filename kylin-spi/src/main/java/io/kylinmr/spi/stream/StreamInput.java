package io.kylinmr.spi.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.cube.segment.EventTimes;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.Partitioning;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.FactRows;
import io.kylinmr.spi.source.FlatTable;
import io.kylinmr.spi.source.StreamSource;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.task.TaskInput;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A range of offsets for tasks to read: a split for each partition, or several if it is long. A
 * source extends it only to say more to an engine, as with secrets.
 */
public class StreamInput implements TaskInput<RowBatch> {
  /** Nobody knows the messages' sizes before they are read, so splits are measured in this. */
  public static final long BYTES_PER_OFFSET = 100;

  static final Json<OffsetRange> SPLIT = new Json<>("stream-split", 1, OffsetRange.class);
  private static final Json<Plan> PLAN = new Json<>("stream-scan", 1, Plan.class);
  private static final String PLAN_KEY = "kylinmr.stream.scan";

  /** {@code reports} is the location of the folder for each task's {@link SplitReport}. */
  record Plan(List<String> columns, @Nullable Partitioning partitioning, String reports) {
    static Plan of(TaskContext task) throws IOException {
      byte[] json = Base64.getDecoder().decode(task.setting(PLAN_KEY));
      return PLAN.read(new String(json, UTF_8), "The plan of a stream's task");
    }
  }

  private final OffsetRange range;
  private final Plan plan;
  private final Class<? extends StreamSplitReader> reader;
  private final Map<String, String> settings;

  /** {@code settings} are those that {@code reader} needs. */
  public StreamInput(
      FlatTable table,
      SharedFolder work,
      Class<? extends StreamSplitReader> reader,
      Map<String, String> settings) {
    range = (OffsetRange) table.extent();
    plan =
        new Plan(
            StreamSource.columnsOf(table).stream().map(Column::name).toList(),
            EventTimes.partitioningOf(table.model()),
            work.describe(SplitReport.FOLDER));
    this.reader = reader;
    this.settings = Map.copyOf(settings);
  }

  public FactRows asFactRows() {
    return new FactRows(plan.columns(), this);
  }

  @Override
  public Class<? extends SplitReader<RowBatch>> reader() {
    return reader;
  }

  @Override
  public Map<String, String> settings() {
    Map<String, String> all = new HashMap<>(settings);
    all.put(PLAN_KEY, Base64.getEncoder().encodeToString(PLAN.write(plan).getBytes(UTF_8)));
    return all;
  }

  @Override
  public List<Split> splits(long bytesEach) {
    List<Split> splits = new ArrayList<>();
    long most = bytesEach / BYTES_PER_OFFSET + 1;
    TopicOffsets none = new TopicOffsets(range.end().topicId(), List.of());
    for (int partition = 0; partition < range.end().offsets().size(); partition++) {
      long from = range.start().of(partition);
      long end = range.end().of(partition);
      for (long pieces = Math.max(1, Math.round((double) (end - from) / most));
          from < end;
          pieces--) {
        long to = from + (end - from + pieces - 1) / pieces;
        OffsetRange part = new OffsetRange(none.with(partition, from), none.with(partition, to));
        splits.add(new Split(SPLIT.write(part), part.length() * BYTES_PER_OFFSET, List.of()));
        from = to;
      }
    }
    return splits;
  }
}
