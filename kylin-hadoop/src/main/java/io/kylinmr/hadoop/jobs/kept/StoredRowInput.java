package io.kylinmr.hadoop.jobs.kept;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.kept.RowBatches;
import io.kylinmr.cube.rewrite.RowLookups;
import io.kylinmr.cube.rewrite.RowOrigins;
import io.kylinmr.cube.rewrite.RowRewrite;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hadoop.NeedsTokens;
import io.kylinmr.hadoop.jobs.task.TaskEnvironment;
import io.kylinmr.metadata.error.Interrupts;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.storage.SegmentBlock;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.task.TaskInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.util.ReflectionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Gives tasks the rows that stored segments keep. A split may have those of many.
 *
 * @param blocks each of its splits has one whole run, or cells with RAW measures
 * @param flat whether batches have all that a build reads, rather than the columns that it keeps
 */
record StoredRowInput(TaskInput<SegmentBlock> blocks, boolean flat)
    implements TaskInput<RowBatch>, NeedsTokens {
  private static final String BLOCK_READER = "kylinmr.stored-rows.reader";
  private static final String FLAT = "kylinmr.stored-rows.flat";
  private static final Json<Parts> PARTS = new Json<>("stored-rows", 1, Parts.class);

  private record Parts(List<String> splits) {}

  @Override
  public Class<RowReader> reader() {
    return RowReader.class;
  }

  @Override
  public Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>(blocks.settings());
    settings.put(BLOCK_READER, blocks.reader().getName());
    settings.put(FLAT, Boolean.toString(flat));
    return settings;
  }

  @Override
  public List<Split> splits(long bytesEach) throws IOException, InterruptedException {
    List<Split> splits = new ArrayList<>();
    List<String> parts = new ArrayList<>();
    long bytes = 0;
    for (Iterator<Split> all = blocks.splits(bytesEach).iterator(); all.hasNext(); ) {
      Split part = all.next();
      parts.add(part.descriptor());
      bytes += part.bytes();
      if (bytes + part.bytes() / 2 >= bytesEach || !all.hasNext()) {
        splits.add(new Split(PARTS.write(new Parts(parts)), bytes, List.of()));
        parts.clear();
        bytes = 0;
      }
    }
    return splits;
  }

  @Override
  public void addTokens(Credentials credentials, Configuration job) throws IOException {
    if (blocks instanceof NeedsTokens secured) {
      secured.addTokens(credentials, job);
    }
  }

  static final class RowReader implements SplitReader<RowBatch> {
    @Override
    public Records<RowBatch> open(String split, TaskContext task) throws IOException {
      return new PartRows(
          PARTS.read(split, "A split of stored rows").splits(), HadoopTask.of(task));
    }
  }

  private static final class PartRows implements SplitReader.Records<RowBatch> {
    private final List<String> parts;
    private final HadoopTask task;
    private final TaskEnvironment environment;
    private final CubeDefinition made;
    private final List<ColumnRef> columns;
    private final RowBatch batch;
    private int opened;
    private SplitReader.@Nullable Records<SegmentBlock> blocks;
    private @Nullable RowRewrite rows;

    PartRows(List<String> parts, HadoopTask task) throws IOException {
      this.parts = parts;
      this.task = task;
      environment = new TaskEnvironment(task.conf());
      made = environment.segment().definition();
      columns = Boolean.parseBoolean(task.setting(FLAT)) ? made.flatColumns() : made.rowColumns();
      batch = new RowBatch(columns.stream().map(ColumnRef::type).toList());
    }

    @Override
    public @Nullable RowBatch next() throws IOException, InterruptedException {
      while (rows == null || !rows.next()) {
        close();
        if (opened == parts.size()) {
          return null;
        }
        rows = open(parts.get(opened++));
      }
      return batch;
    }

    private @Nullable RowRewrite open(String part) throws IOException, InterruptedException {
      @SuppressWarnings("unchecked") // The settings name the reader of the blocks.
      SplitReader<SegmentBlock> reader =
          (SplitReader<SegmentBlock>)
              ReflectionUtils.newInstance(task.conf().getClass(BLOCK_READER, null), null);
      SplitReader.Records<SegmentBlock> records = reader.open(part, task);
      blocks = records;
      SegmentBlock first = records.next();
      if (first == null) {
        return null;
      }
      SegmentFiles stored = environment.otherSegment(first.segmentId());
      RowOrigins origins = RowOrigins.of(stored.definition(), made, columns).orElseThrow();
      return new RowRewrite(
          origins,
          origins.lookedUp().isEmpty()
              ? new RowLookups(Map.of())
              : environment.shared(
                  RowLookups.class, () -> RowLookups.read(origins, environment.work())),
          RowBatches.inBlocks(stored, first.block(), () -> nextOf(records), origins.read()),
          batch);
    }

    private static @Nullable Block nextOf(SplitReader.Records<SegmentBlock> records)
        throws IOException {
      try {
        SegmentBlock next = records.next();
        return next == null ? null : next.block();
      } catch (InterruptedException e) {
        throw Interrupts.asIoException("Stopped while reading kept rows");
      }
    }

    @Override
    public float progress() {
      return (float) Math.max(0, opened - 1) / parts.size();
    }

    @Override
    public void close() throws IOException {
      rows = null;
      if (blocks != null) {
        blocks.close();
        blocks = null;
      }
    }
  }
}
