package io.kylinmr.source.hive;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.io.ByteStreams;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hadoop.NeedsTokens;
import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.ColumnVector;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.source.files.HiveValues;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.task.TaskInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.io.IOConstants;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.Credentials;
import org.apache.hive.hcatalog.common.HCatConstants;
import org.apache.hive.hcatalog.data.HCatRecord;
import org.apache.hive.hcatalog.data.schema.HCatFieldSchema;
import org.apache.hive.hcatalog.data.schema.HCatSchema;
import org.apache.hive.hcatalog.mapreduce.HCatInputFormat;
import org.apache.hive.hcatalog.mapreduce.HCatSplit;
import org.jspecify.annotations.Nullable;

/** Reads a Hive table of any format through HCatalog, a row at a time. */
record HCatalogInput(Map<String, String> settings, Path location, Configuration conf)
    implements TaskInput<RowBatch>, NeedsTokens {
  private static final String TYPES = "kylinmr.hcatalog.types";

  /** Each of the {@code columns} must have a type that holds the table's values exactly. */
  static HCatalogInput of(Hive hive, HiveTable table, List<Column> columns)
      throws IOException, InterruptedException {
    Job job = Job.getInstance(new Configuration(false));
    Configuration conf = job.getConfiguration();
    conf.set(HCatConstants.HCAT_KEY_JOB_INFO, jobInfo(hive, table.name()));
    // By default HCatalog skips a few rows that it cannot read.
    conf.setFloat(HCatConstants.HCAT_INPUT_BAD_RECORD_THRESHOLD_KEY, 0);
    FileInputFormat.setInputDirRecursive(job, true);
    HCatSchema all = HCatInputFormat.getTableSchema(conf);
    // Without these, a Parquet file's columns would be taken for the table's in the file's order.
    conf.set(IOConstants.COLUMNS, String.join(",", all.getFieldNames()));
    conf.set(
        IOConstants.COLUMNS_TYPES,
        all.getFields().stream().map(HCatFieldSchema::getTypeString).collect(joining(",")));
    List<HCatFieldSchema> wanted = new ArrayList<>();
    for (Column column : columns) {
      wanted.add(all.get(Hive.lower(column.name())));
    }
    HCatInputFormat.setOutputSchema(job, new HCatSchema(wanted));
    conf.set(TYPES, columns.stream().map(column -> column.type().toString()).collect(joining(";")));

    return new HCatalogInput(
        ImmutableMap.copyOf(conf), new Path(table.location()), hive.configuration());
  }

  /** What lets tasks read a table, not a view, without the metastore. */
  private static String jobInfo(Hive hive, TableName name)
      throws IOException, InterruptedException {
    return hive.askMetastore(
        metastore -> {
          // HCatalog makes a client of its own, and only a session's settings suit every metastore.
          Configuration input = new Configuration(metastore.getConf());
          input.setBoolean(HCatConstants.HCAT_HIVE_CLIENT_DISABLE_CACHE, true);
          HCatInputFormat.setInput(input, Hive.lower(name.database()), Hive.lower(name.name()));
          return input.getRaw(HCatConstants.HCAT_KEY_JOB_INFO);
        });
  }

  @Override
  public Class<RowReader> reader() {
    return RowReader.class;
  }

  @Override
  public List<Split> splits(long bytesEach) throws IOException, InterruptedException {
    Job job = Job.getInstance(HadoopTask.with(conf, settings).conf());
    FileInputFormat.setMaxInputSplitSize(job, bytesEach);
    List<Split> splits = new ArrayList<>();
    for (InputSplit split : new HCatInputFormat().getSplits(job)) {
      splits.add(
          new Split(
              Base64.getEncoder().encodeToString(WritableUtils.toByteArray((HCatSplit) split)),
              split.getLength(),
              List.of(split.getLocations())));
    }
    return splits;
  }

  @Override
  public void addTokens(Credentials credentials, Configuration job) throws IOException {
    TokenCache.obtainTokensForNamenodes(credentials, new Path[] {location}, job);
  }

  static final class RowReader implements SplitReader<RowBatch> {
    @Override
    public Records<RowBatch> open(String text, TaskContext task)
        throws IOException, InterruptedException {
      HCatSplit split = new HCatSplit();
      split.readFields(ByteStreams.newDataInput(Base64.getDecoder().decode(text)));
      TaskAttemptContext attempt = HadoopTask.of(task).attempt();
      RecordReader<?, HCatRecord> rows = new HCatInputFormat().createRecordReader(split, attempt);
      rows.initialize(split, attempt);
      return new Batches(
          rows,
          new RowBatch(
              Splitter.on(';').splitToStream(task.setting(TYPES)).map(DataType::parse).toList()));
    }
  }

  private static final class Batches implements SplitReader.Records<RowBatch> {
    private final RecordReader<?, HCatRecord> rows;
    private final RowBatch batch;
    private boolean exhausted;

    Batches(RecordReader<?, HCatRecord> rows, RowBatch batch) {
      this.rows = rows;
      this.batch = batch;
    }

    @Override
    public @Nullable RowBatch next() throws IOException, InterruptedException {
      batch.setSize(0);
      while (!batch.isFull() && !exhausted) {
        if (rows.nextKeyValue()) {
          add(rows.getCurrentValue());
        } else {
          exhausted = true;
        }
      }
      return batch.size() > 0 ? batch : null;
    }

    private void add(HCatRecord row) {
      for (int index = 0; index < batch.columnCount(); index++) {
        ColumnVector column = batch.column(index);
        Object value = row.get(index);
        column.set(batch.size(), value == null ? null : HiveValues.convert(value, column.type()));
      }
      batch.setSize(batch.size() + 1);
    }

    @Override
    public float progress() throws IOException, InterruptedException {
      return rows.getProgress();
    }

    @Override
    public void close() throws IOException {
      rows.close();
    }
  }
}
