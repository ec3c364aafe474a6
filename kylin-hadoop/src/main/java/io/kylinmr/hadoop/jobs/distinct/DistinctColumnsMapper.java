package io.kylinmr.hadoop.jobs.distinct;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import io.kylinmr.cube.definition.CubeDefinition;
import io.kylinmr.cube.definition.KeyColumn;
import io.kylinmr.cube.encoding.DistinctValues;
import io.kylinmr.cube.expression.ComputedColumns;
import io.kylinmr.cube.join.JoinPlan;
import io.kylinmr.cube.join.LookupJoins;
import io.kylinmr.cube.kept.RowWriter;
import io.kylinmr.cube.rows.SavedRowWriter;
import io.kylinmr.cube.statistics.CuboidCounter;
import io.kylinmr.cube.statistics.KeySampler;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.hadoop.jobs.kept.RunFiles;
import io.kylinmr.hadoop.jobs.task.ReportingMapper;
import io.kylinmr.hadoop.jobs.task.SourceInput;
import io.kylinmr.hadoop.jobs.task.TaskEnvironment;
import io.kylinmr.hadoop.jobs.task.TaskOutput;
import io.kylinmr.metadata.model.ColumnRef;
import io.kylinmr.metadata.model.Formula;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.BuildSettings;
import io.kylinmr.spi.source.FieldLimit;
import java.io.IOException;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.function.ObjLongConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.jspecify.annotations.Nullable;

/**
 * Collects the values of the key columns, counts and samples their keys, and saves them for cubing.
 * It also encodes the rows that the cube keeps.
 */
public final class DistinctColumnsMapper
    extends ReportingMapper<NullWritable, RowBatch, LongWritable, BytesWritable> {
  /** What the mappers read. Bytes are those of the values, not of their compressed files. */
  public enum InputCounter {
    ROWS,
    BYTES,
    MAPPERS
  }

  static final String JOIN_COUNTERS = "Source rows";
  static final String PARTS = "kylinmr.distinct.parts";
  static final String ALL_ROWS = "kylinmr.distinct.all-rows";

  private static final String FACT_COLUMNS = "kylinmr.distinct.fact-columns";
  private static final String FILTER = "kylinmr.distinct.filter";
  private static final Json<Formula> FORMULA = new Json<>("formula", 1, Formula.class);

  private final long[] fingerprints = new long[RowBatch.CAPACITY];
  private final BitSet columnsWithNulls = new BitSet();
  private CubeDefinition definition;
  private List<DistinctValues> distinct;
  private List<ColumnRef> flatColumns;
  private int[] flatIndexes;
  private CuboidCounter counter;
  private KeySampler sampler;
  private SavedRowWriter saver;
  private SequenceFile.Writer saved;
  private int mapper;
  private int parts;
  private long budgetBytes;
  private List<String> factColumns;
  private @Nullable JoinPlan joinPlan;
  private @Nullable LookupJoins joins;
  private @Nullable RowWriter kept;
  private UnaryOperator<RowBatch> toFlat;
  private ComputedColumns computed;

  /** Tells the mappers that they get these columns of the fact table; with none, joined rows. */
  static void joinLookups(Job job, List<String> factColumns, @Nullable Formula filter) {
    // No column's name has a dot.
    job.getConfiguration().set(FACT_COLUMNS, String.join(".", factColumns));
    if (filter != null) {
      // Hadoop's XML cannot hold every text.
      byte[] json = FORMULA.write(filter).getBytes(UTF_8);
      job.getConfiguration().set(FILTER, Base64.getEncoder().encodeToString(json));
    }
  }

  private static @Nullable Formula filterIn(Configuration conf) throws IOException {
    String encoded = conf.getRaw(FILTER);
    return encoded == null
        ? null
        : FORMULA.read(new String(Base64.getDecoder().decode(encoded), UTF_8), "The filter");
  }

  @Override
  protected void setup(Context context) throws IOException, InterruptedException {
    TaskEnvironment environment = new TaskEnvironment(context.getConfiguration());
    definition = environment.segment().definition();
    distinct =
        definition.keyColumns().stream()
            .map(key -> new DistinctValues(key, definition.model().partitioning()))
            .toList();
    flatColumns = definition.flatColumns();
    toFlat = SourceInput.toFlat(context.getConfiguration(), definition);
    computed = new ComputedColumns(flatColumns);
    flatIndexes =
        definition.keyColumns().stream()
            .map(KeyColumn::column)
            .mapToInt(flatColumns::indexOf)
            .toArray();
    counter =
        new CuboidCounter(
            definition.cuboids(),
            CuboidCounter.affordablePrecision(
                definition.cuboids(), environment.get(BuildSettings.SAMPLING_PRECISION)),
            environment.get(BuildSettings.SAMPLING_PERCENTAGE),
            Math.min(environment.get(BuildSettings.STATISTICS_THREADS), environment.cores()));
    Configuration conf = context.getConfiguration();
    mapper = conf.getInt(MRJobConfig.TASK_PARTITION, 0);
    parts = conf.getInt(PARTS, 1);
    factColumns =
        Splitter.on('.')
            .omitEmptyStrings()
            .splitToList(Strings.nullToEmpty(conf.getRaw(FACT_COLUMNS)));
    if (!factColumns.isEmpty()) {
      joinPlan =
          environment.shared(
              JoinPlan.class, () -> JoinPlan.of(environment.segment(), filterIn(conf)));
    }
    sampler = new KeySampler(definition, conf.getLong(ALL_ROWS, 1), mapper);
    saver = new SavedRowWriter(definition, distinct);
    saved = closedAtEnd(SavedRows.create(context));
    // Growing and draining a set of values each copy it.
    budgetBytes = environment.budgetBytes() / 3;
    if (definition.keptRows() != null) {
      // The values and the kept rows have half of the task's budget each.
      budgetBytes /= 2;
      SequenceFile.Writer blocks = closedAtEnd(RunFiles.create(context));
      kept =
          new RowWriter(
              definition,
              flatColumns,
              RunFiles.numberOf(context),
              environment.budgetBytes() / 2,
              RowWriter.Sizes.DEFAULT,
              block -> blocks.append(NullWritable.get(), new BytesWritable(block.toBytes())));
      for (int column = 0; column < distinct.size(); column++) {
        kept.reuse(flatIndexes[column], distinct.get(column));
      }
    }
    context.getCounter(InputCounter.MAPPERS).increment(1);
  }

  @Override
  protected void map(NullWritable unused, RowBatch batch, Context context)
      throws IOException, InterruptedException {
    if (joinPlan != null && joins == null) {
      joins = new LookupJoins(joinPlan, factColumns, batch);
    }
    ObjLongConsumer<String> counters =
        (counter, count) -> context.getCounter(JOIN_COUNTERS, counter).increment(count);
    ObjIntConsumer<String> rejects = batch.rejects();
    RowBatch rows;
    if (joins == null) {
      rows = toFlat.apply(batch);
    } else if (rejects == null) {
      joins.join(counters);
      rows = toFlat.apply(joins.flat());
    } else {
      rows = joins.join(counters, computed, rejects);
    }
    if (rows.size() > 0) {
      add(rows, context);
    }
  }

  private void add(RowBatch rows, Context context) throws IOException {
    FieldLimit.check(rows, flatColumns);
    for (int column = 0; column < distinct.size(); column++) {
      ColumnVector values = rows.column(flatIndexes[column]);
      Fingerprints.of(values, rows.size(), fingerprints);
      distinct.get(column).add(values, rows.size(), fingerprints);
      if (column < definition.rowKey().size()) {
        counter.setColumn(column, values, rows.size(), fingerprints);
      }
    }
    saved.append(NullWritable.get(), new BytesWritable(saver.write(rows)));
    if (kept != null) {
      kept.add(rows);
    }
    sampler.add(rows, counter.keyHashes());
    counter.addBatch(rows.size());
    IntStream.range(0, rows.columnCount())
        .filter(column -> rows.column(column).hasNulls(rows.size()))
        .forEach(columnsWithNulls::set);
    context.getCounter(InputCounter.ROWS).increment(rows.size());
    context.getCounter(InputCounter.BYTES).increment(valueBytes(rows));
    if (distinct.stream().mapToLong(DistinctValues::memoryBytes).sum() > budgetBytes) {
      sendValues(context);
    }
  }

  @Override
  protected void cleanup(Context context) throws IOException, InterruptedException {
    sendValues(context);
    if (kept != null) {
      RunFiles.finish(kept, context);
    }
    for (int cuboid = 0; cuboid <= definition.cuboids().parents().size(); cuboid++) {
      context.write(
          DistinctColumnsKeys.of(DistinctColumnsKeys.COUNTERS, cuboid),
          new BytesWritable(counter.registers(cuboid)));
    }
    context.write(
        DistinctColumnsKeys.of(DistinctColumnsKeys.NULLS, 0),
        new BytesWritable(columnsWithNulls.toByteArray()));
    context.write(
        DistinctColumnsKeys.of(DistinctColumnsKeys.SAMPLE, mapper),
        new BytesWritable(sampler.toBytes()));
  }

  private void sendValues(Context context) {
    for (int column = 0; column < distinct.size(); column++) {
      int subject = column;
      distinct
          .get(column)
          .drain(
              parts,
              DistinctValues.PIECE_BYTES,
              (record, part) ->
                  TaskOutput.write(
                      context, DistinctColumnsKeys.of(subject, part), new BytesWritable(record)));
    }
  }

  /** Text counts as its length, and any other value as eight bytes. */
  private static long valueBytes(RowBatch rows) {
    long bytes = 0;
    for (int column = 0; column < rows.columnCount(); column++) {
      int[] lengths = rows.column(column).length();
      boolean[] nulls = rows.column(column).nulls();
      if (lengths.length == 0) {
        bytes += (long) Long.BYTES * rows.size();
        continue;
      }
      for (int row = 0; row < rows.size(); row++) {
        bytes += nulls[row] ? 0 : lengths[row];
      }
    }
    return bytes;
  }
}
