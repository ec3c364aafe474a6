package io.kylinmr.bench.kylin;

import io.kylinmr.bench.Shape;
import java.io.File;
import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;
import org.apache.kylin.common.KylinConfig;
import org.apache.kylin.engine.mr.IMRInput;
import org.apache.kylin.job.execution.DefaultChainedExecutable;
import org.apache.kylin.metadata.model.IBuildable;
import org.apache.kylin.metadata.model.IJoinedFlatTableDesc;
import org.apache.kylin.metadata.model.ISegment;
import org.apache.kylin.metadata.model.TableDesc;
import org.apache.kylin.source.IReadableTable;
import org.apache.kylin.source.ISampleDataDeployer;
import org.apache.kylin.source.ISource;
import org.apache.kylin.source.ISourceMetadataExplorer;
import org.apache.kylin.source.SourcePartition;

/** Stands where Hive would: the flat table is a text file, split evenly among the cores. */
public final class TextSource implements ISource, IMRInput {
  /** The system property that names the file. */
  static final String FILE = "bench.rows";

  /** Kylin calls this by reflection. */
  public TextSource(KylinConfig config) {}

  @Override
  public <I> I adaptToBuildEngine(Class<I> engine) {
    return engine.cast(this);
  }

  @Override
  public IMRBatchCubingInputSide getBatchCubingInputSide(IJoinedFlatTableDesc flat) {
    return new FlatFile(
        flat.getAllColumns().stream()
            .mapToInt(column -> column.getColumnDesc().getZeroBasedIndex())
            .toArray());
  }

  @Override
  public IReadableTable createReadableTable(TableDesc table, String uuid) {
    throw new UnsupportedOperationException();
  }

  @Override
  public SourcePartition enrichSourcePartitionBeforeBuild(IBuildable cube, SourcePartition range) {
    return range;
  }

  @Override
  public IMRTableInputFormat getTableInputFormat(TableDesc table, String uuid) {
    throw new UnsupportedOperationException();
  }

  @Override
  public IBatchMergeInputSide getBatchMergeInputSide(ISegment segment) {
    throw new UnsupportedOperationException();
  }

  /** The jobs ask it only for a table's further resources, of which there are none. */
  @Override
  public ISourceMetadataExplorer getSourceMetadataExplorer() {
    return (ISourceMetadataExplorer)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {ISourceMetadataExplorer.class},
            (explorer, method, arguments) -> List.of());
  }

  @Override
  public ISampleDataDeployer getSampleDataDeployer() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void unloadTable(String table, String project) {}

  @Override
  public void close() {}

  /** {@code fields} has the place in a line of each of the flat table's columns. */
  private record FlatFile(int[] fields) implements IMRBatchCubingInputSide, IMRTableInputFormat {
    @Override
    public IMRTableInputFormat getFlatTableInputFormat() {
      return this;
    }

    @Override
    public void configureJob(Job job) {
      File file = new File(System.getProperty(FILE));
      job.setInputFormatClass(TextInputFormat.class);
      job.getConfiguration().set(FileInputFormat.INPUT_DIR, "file://" + file);
      long split = file.length() / ApacheKylinRun.CORES + 1;
      FileInputFormat.setMinInputSplitSize(job, split);
      FileInputFormat.setMaxInputSplitSize(job, split);
    }

    @Override
    public Collection<String[]> parseMapperInput(Object line) {
      String[] values = line.toString().split("\\|", -1);
      String[] row = new String[fields.length];
      for (int column = 0; column < row.length; column++) {
        String value = values[fields[column]];
        row[column] = value.equals(Shape.NULL) ? null : value;
      }
      return Collections.singletonList(row);
    }

    @Override
    public String getInputSplitSignature(InputSplit split) {
      return Long.toString(((FileSplit) split).getStart());
    }

    @Override
    public void addStepPhase1_CreateFlatTable(DefaultChainedExecutable job) {}

    @Override
    public void addStepPhase_ReplaceFlatTableGlobalColumnValue(DefaultChainedExecutable job) {}

    @Override
    public void addStepPhase4_Cleanup(DefaultChainedExecutable job) {}
  }
}
