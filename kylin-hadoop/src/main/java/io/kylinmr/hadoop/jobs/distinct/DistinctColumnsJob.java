package io.kylinmr.hadoop.jobs.distinct;

import io.kylinmr.cube.block.CellSchema;
import io.kylinmr.cube.cell.Cells;
import io.kylinmr.cube.cell.KeySchema;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.encoding.ColumnValues;
import io.kylinmr.cube.encoding.DictionaryBudget;
import io.kylinmr.cube.encoding.DistinctValues;
import io.kylinmr.cube.plan.Workload;
import io.kylinmr.cube.statistics.CuboidCounter;
import io.kylinmr.cube.statistics.KeySampler;
import io.kylinmr.cube.statistics.Statistics;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.dict.bytes.ByteReader;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.jobs.task.JobInput;
import io.kylinmr.hadoop.jobs.task.JobRunner;
import io.kylinmr.hadoop.jobs.task.Launcher;
import io.kylinmr.hadoop.jobs.task.RecordFiles;
import io.kylinmr.hadoop.jobs.task.SourceInput;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.spi.BuildSettings;
import io.kylinmr.spi.engine.DistinctColumns;
import io.kylinmr.spi.engine.SegmentWork;
import io.kylinmr.spi.engine.SourceRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;

/** Finds the distinct values of key columns by a job, and reads its output. */
public final class DistinctColumnsJob implements DistinctColumns {
  private static final Json<Summary> SUMMARY = new Json<>("survey", 3, Summary.class);
  private static final String SUMMARY_FILE = "summary.json";

  /** So a reducer holds no more of a column's values than this many mappers do. */
  private static final int MAPPERS_PER_PART = 4;

  /**
   * What the mappers read, and how they counted.
   *
   * @param parts how many each column's values were dealt into
   * @param sorted whether the reducers sorted those
   */
  record Summary(
      long rows,
      long bytes,
      long savedBytes,
      int mappers,
      int precision,
      int samplingPercentage,
      int parts,
      int reducers,
      boolean sorted) {}

  private final SegmentWork work;
  private final Launcher launcher;
  private final HadoopFolder output;

  public DistinctColumnsJob(SegmentWork work, Launcher launcher) {
    this.work = work;
    this.launcher = launcher;
    output = HadoopFolder.of(work.folder()).child("survey");
  }

  @Override
  public Map<String, Long> extract(SourceRows source, StepContext context)
      throws IOException, InterruptedException {
    JobRunner runner = JobRunner.of(work, launcher);
    Job job = runner.newJob("Distinct columns of " + work.definition().name(), output);
    Settings settings = work.settings();
    SourceInput input = new SourceInput(source, settings);
    int parts = partsFor(source.rows(), settings);
    int reducers = reducersFor(parts, input.mappers(job));
    Counters counters = new Counters();
    if (source.rows() > 0) {

      DistinctColumnsMapper.joinLookups(job, source.factColumns(), source.filter());
      job.getConfiguration().setInt(DistinctColumnsMapper.PARTS, parts);
      job.getConfiguration().setLong(DistinctColumnsMapper.ALL_ROWS, source.rows());
      job.setMapperClass(DistinctColumnsMapper.class);
      job.setPartitionerClass(DistinctColumnsKeys.class);
      job.setReducerClass(DistinctColumnsReducer.class);
      job.setNumReduceTasks(reducers);
      job.setOutputKeyClass(LongWritable.class);
      job.setOutputValueClass(BytesWritable.class);
      job.setOutputFormatClass(RecordFiles.class);
      counters = runner.run(job, input, context);
    }
    Summary summary =
        new Summary(
            counters.findCounter(DistinctColumnsMapper.InputCounter.ROWS).getValue(),
            counters.findCounter(DistinctColumnsMapper.InputCounter.BYTES).getValue(),
            SavedRows.bytesIn(output),
            (int) counters.findCounter(DistinctColumnsMapper.InputCounter.MAPPERS).getValue(),
            CuboidCounter.affordablePrecision(
                work.definition().cuboids(), settings.get(BuildSettings.SAMPLING_PRECISION)),
            settings.get(BuildSettings.SAMPLING_PERCENTAGE),
            parts,
            reducers,
            settings.get(BuildSettings.DICTIONARIES_IN_REDUCER));

    context.info("source_records_count", summary.rows());
    context.info("source_records_size", summary.bytes());
    output.writeJson(SUMMARY_FILE, SUMMARY, summary);
    Map<String, Long> joins = new HashMap<>();
    counters
        .getGroup(DistinctColumnsMapper.JOIN_COUNTERS)
        .forEach(counter -> joins.put(counter.getName(), counter.getValue()));
    return joins;
  }

  @Override
  public long rows() throws IOException {
    return summary().rows();
  }

  @Override
  public long bytes() throws IOException {
    return summary().bytes();
  }

  /** The rows that it read, once the segment has its dictionaries. */
  public JobInput savedRows() throws IOException {
    return SavedRows.in(output, summary().savedBytes());
  }

  /** The folder of its files, which has the blocks of kept rows too. */
  public HadoopFolder output() {
    return output;
  }

  private Summary summary() throws IOException {
    return output.readJson(SUMMARY_FILE, SUMMARY);
  }

  /** Every column is hashed into this many parts, since any may have as many values as rows. */
  private static int partsFor(long rows, Settings settings) {
    long rowsPerPart = (long) MAPPERS_PER_PART * settings.get(BuildSettings.MAPPER_ROWS);
    return (int)
        Math.min(
            settings.get(BuildSettings.REDUCERS_PER_COLUMN),
            Math.max(0, rows - 1) / rowsPerPart + 1);
  }

  /** No reducer has two parts of one column, and each has the work of at least one mapper. */
  private int reducersFor(int parts, long mappers) {
    return (int) Math.max(parts, Math.min(mappers, work.definition().keyColumns().size() + 1L));
  }

  private DistinctColumnsOutput open(Summary summary) {
    return new DistinctColumnsOutput(output, summary.reducers());
  }

  @Override
  public void saveColumns() throws IOException {
    Summary summary = summary();
    try (DistinctColumnsOutput records = open(summary)) {
      DictionaryBudget room = DictionaryBudget.inServer();
      work.files().writeColumns(column -> join(column, summary, records, room));
    }
  }

  private ColumnValues join(
      int column, Summary summary, DistinctColumnsOutput records, DictionaryBudget room)
      throws IOException {
    KeyColumn key = work.definition().keyColumns().get(column);
    List<DistinctValues.Records> parts =
        IntStream.range(0, summary.rows() == 0 ? 0 : summary.parts())
            .<DistinctValues.Records>mapToObj(part -> () -> records.next(column, part))
            .toList();
    if (summary.sorted()) {
      return DistinctValues.join(key, parts, room);
    }
    DistinctValues values = new DistinctValues(key);
    for (DistinctValues.Records part : parts) {
      values.merge(part.next(), room);
    }
    return values.finish(room);
  }

  @Override
  public Statistics statistics() throws IOException {
    Summary summary = summary();
    BitSet columnsWithNulls = new BitSet();
    Map<Long, Statistics.Count> counts = Map.of();
    if (summary.rows() > 0) {
      try (DistinctColumnsOutput records = open(summary)) {
        columnsWithNulls = BitSet.valueOf(records.next(DistinctColumnsKeys.NULLS, 0));
        counts = counts(records);
      }
    }
    return Statistics.of(
        work.definition().cuboids(),
        counts,
        columnsWithNulls,
        summary.rows(),
        summary.precision(),
        summary.samplingPercentage(),
        summary.mappers());
  }

  /** The work of cubing the rows, of which there must be some. */
  public Workload workload() throws IOException {
    SegmentFiles files = work.files();
    CellSchema schema = files.schema();
    KeySchema base = schema.key(work.definition().cuboids().base());
    List<Cells> sample = new ArrayList<>();
    try (DistinctColumnsOutput records = open(summary())) {
      return Workload.ofRows(
          schema,
          files.statistics(),
          counts(records),
          cuboid -> {
            if (sample.isEmpty()) {
              // Under a schema of its own, so that the dictionaries are not held while the job
              // runs.
              sample.addAll(sample(files.schema()));
            }
            return sample.stream().map(keys -> base.project(keys, schema.key(cuboid))).toList();
          });
    }
  }

  private List<Cells> sample(CellSchema schema) throws IOException {
    Summary summary = summary();
    List<Cells> keys = new ArrayList<>();
    try (DistinctColumnsOutput records = open(summary)) {
      for (int mapper = 0; mapper < summary.mappers(); mapper++) {
        keys.addAll(KeySampler.read(schema, records.next(DistinctColumnsKeys.SAMPLE, mapper)));
      }
    }
    return keys.isEmpty() ? keys : List.of(Cells.concat(keys));
  }

  private Map<Long, Statistics.Count> counts(DistinctColumnsOutput records) throws IOException {
    List<Long> cuboids = work.definition().cuboids().ids();
    Map<Long, Statistics.Count> counts = new HashMap<>();
    for (int place = 0; place < cuboids.size(); place++) {
      ByteReader in = new ByteReader(records.next(DistinctColumnsKeys.COUNTERS, place));
      counts.put(cuboids.get(place), new Statistics.Count(in.readVarint(), in.readVarint()));
    }
    return counts;
  }
}
