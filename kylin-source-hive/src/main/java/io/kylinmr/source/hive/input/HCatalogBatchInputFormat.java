package io.kylinmr.source.hive.input;

import static java.util.stream.Collectors.joining;

import io.kylinmr.metadata.table.Column;
import io.kylinmr.metadata.type.RowBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.io.IOConstants;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hive.hcatalog.common.HCatConstants;
import org.apache.hive.hcatalog.data.schema.HCatFieldSchema;
import org.apache.hive.hcatalog.data.schema.HCatSchema;
import org.apache.hive.hcatalog.mapreduce.HCatInputFormat;

/** Reads a Hive table of any format through HCatalog, a row at a time. */
public final class HCatalogBatchInputFormat extends InputFormat<NullWritable, RowBatch> {
  private final HCatInputFormat hcatalog = new HCatInputFormat();

  /**
   * Makes a table the job's input.
   *
   * @param table from {@code Hive.hcatalogSettings}
   * @param columns those to read, each with a type that holds the table's values exactly
   */
  public static void configure(Job job, Map<String, String> table, List<Column> columns)
      throws IOException {
    Configuration conf = job.getConfiguration();
    table.forEach(conf::set);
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
      wanted.add(all.get(column.name().toLowerCase(Locale.ROOT)));
    }
    HCatInputFormat.setOutputSchema(job, new HCatSchema(wanted));
    BatchTypes.write(conf, columns.stream().map(Column::type).toList());
    job.setInputFormatClass(HCatalogBatchInputFormat.class);
  }

  @Override
  public List<InputSplit> getSplits(JobContext job) throws IOException, InterruptedException {
    return hcatalog.getSplits(job);
  }

  @Override
  public RecordReader<NullWritable, RowBatch> createRecordReader(
      InputSplit split, TaskAttemptContext task) throws IOException, InterruptedException {
    return new HCatalogBatchReader(
        hcatalog.createRecordReader(split, task), BatchTypes.read(task.getConfiguration()));
  }
}
