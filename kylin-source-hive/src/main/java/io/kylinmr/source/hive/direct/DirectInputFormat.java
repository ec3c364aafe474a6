package io.kylinmr.source.hive.direct;

import static java.util.Objects.requireNonNull;

import io.kylinmr.engine.source.DirectReading;
import io.kylinmr.engine.task.BatchRecordReader;
import io.kylinmr.engine.task.TaskEnvironment;
import io.kylinmr.engine.workspace.HadoopFolder;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.type.RowBatch;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.jspecify.annotations.Nullable;

/** The flat table's rows, from the fact table's own files and the segment's snapshots. */
public final class DirectInputFormat extends InputFormat<NullWritable, RowBatch> {
  private static final Json<FileScan> SCAN =
      new Json<>("file-scan", 2, FileScan.class, List.of(withoutRealDates -> {}));
  private static final Json<Pieces> PIECES = new Json<>("file-pieces", 1, Pieces.class);
  private static final String SCAN_FILE = "file-scan.json";
  private static final String PIECES_FILE = "file-pieces.json";
  private static final String FOLDER = "kylin.direct-input.folder";

  private record Pieces(List<FilePiece> pieces) {}

  /** Saves what to read in a folder, and returns the settings of a job that reads it. */
  public static Map<String, String> prepare(
      FileScan scan, List<FilePiece> pieces, HadoopFolder work) throws IOException {
    work.writeJson(SCAN_FILE, SCAN, scan);
    work.writeJson(PIECES_FILE, PIECES, new Pieces(pieces));
    return Map.of(
        MRJobConfig.INPUT_FORMAT_CLASS_ATTR,
        DirectInputFormat.class.getName(),
        FOLDER,
        work.path().toString());
  }

  private static HadoopFolder folder(Configuration conf) {
    return new HadoopFolder(conf, new Path(conf.getRaw(FOLDER)));
  }

  @Override
  public List<InputSplit> getSplits(JobContext job) throws IOException {
    Configuration conf = job.getConfiguration();
    List<FilePiece> pieces = folder(conf).readJson(PIECES_FILE, PIECES).pieces();
    // With Kerberos, tasks need a token for each file system that the table's partitions are on.
    TokenCache.obtainTokensForNamenodes(
        job.getCredentials(),
        pieces.stream()
            .map(piece -> new Path(piece.path()).getParent())
            .distinct()
            .toArray(Path[]::new),
        conf);
    List<InputSplit> splits = new ArrayList<>();
    for (List<FilePiece> group : FilePiece.group(pieces, FileInputFormat.getMaxSplitSize(job))) {
      FilePiece largest = Collections.max(group, Comparator.comparingLong(FilePiece::length));
      largest.checkUnchanged(conf);
      Path file = new Path(largest.path());
      splits.add(
          new Split(
              group,
              file.getFileSystem(conf)
                  .getFileBlockLocations(file, largest.start(), largest.length())[0]
                  .getHosts()));
    }
    return splits;
  }

  @Override
  public RecordReader<NullWritable, RowBatch> createRecordReader(
      InputSplit split, TaskAttemptContext task) {
    return new JoinedRows();
  }

  private static final class Split extends InputSplit implements Writable {
    private final String[] hosts;
    private List<FilePiece> pieces;

    /** For Hadoop, which then reads the fields. */
    @SuppressWarnings("unused")
    Split() {
      this(List.of(), new String[0]);
    }

    Split(List<FilePiece> pieces, String[] hosts) {
      this.pieces = pieces;
      this.hosts = hosts;
    }

    @Override
    public long getLength() {
      return pieces.stream().mapToLong(FilePiece::length).sum();
    }

    @Override
    public String[] getLocations() {
      return hosts;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      Text.writeString(out, PIECES.write(new Pieces(pieces)));
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      pieces = PIECES.read(Text.readString(in), "A split").pieces();
    }
  }

  /** It opens its files at the first row, by when a failure is the mapper's to report. */
  private static final class JoinedRows extends BatchRecordReader {
    private @Nullable TaskAttemptContext task;
    private List<FilePiece> pieces = List.of();
    private @Nullable TableReader facts;
    private @Nullable LookupJoins joins;

    @Override
    public void initialize(InputSplit split, TaskAttemptContext context) {
      task = context;
      pieces = ((Split) split).pieces;
    }

    @Override
    public boolean nextKeyValue() throws IOException {
      TaskAttemptContext context = requireNonNull(task);
      if (facts == null || joins == null) {
        Configuration conf = context.getConfiguration();
        FileScan scan = folder(conf).readJson(SCAN_FILE, SCAN);
        facts = new TableReader(scan, pieces, context);
        TaskEnvironment environment = new TaskEnvironment(conf);
        JoinPlan plan =
            environment.shared(JoinPlan.class, () -> JoinPlan.of(environment.segment()));
        joins = new LookupJoins(plan, scan, facts.batch());
      }
      while (facts.next()) {
        joins.join(
            (counter, rows) -> context.getCounter(DirectReading.COUNTERS, counter).increment(rows));
        if (joins.flat().size() > 0) {
          return true;
        }
        // A long stretch of rows that are all out of range is still work.
        context.progress();
      }
      return false;
    }

    @Override
    public RowBatch getCurrentValue() {
      return requireNonNull(joins).flat();
    }

    @Override
    public float getProgress() throws IOException {
      return facts == null ? 0 : facts.progress();
    }

    @Override
    public void close() throws IOException {
      if (facts != null) {
        facts.close();
      }
    }
  }
}
